"""MagicaVoxel files that place several models."""

import itertools
import struct

import numpy as np
import pytest
from helpers import call_voxpath, peak_bytes
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from test_maps import chunk, model, vox

import voxpath
from voxpath.formats import read_one

BRICK = model((8, 4, 2), [(0, 0, 0)])
ROTATIONS = [
    np.eye(3, dtype=int)[list(order)] * np.c_[list(signs)]
    for order in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("scenes") / "a.vox"

    def save(*chunks):
        path.write_bytes(vox(*chunks))
        return path

    return save


def integers(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


def attributes(pairs):
    texts = [str(text).encode() for pair in pairs.items() for text in pair]
    return integers(len(pairs)) + b"".join(integers(len(text)) + text for text in texts)


def transform(number, child, *frames, layer=-1, **own):
    frames = frames or [{}]
    content = integers(number) + attributes(own) + integers(child, -1, layer, len(frames))
    return chunk(b"nTRN", content + b"".join(map(attributes, frames)))


def group(number, *children):
    return chunk(b"nGRP", integers(number, 0, len(children), *children))


def shape(number, *models):
    """Each model is its number, or that and its attributes."""
    pairs = [at if isinstance(at, tuple) else (at, {}) for at in models]
    listed = b"".join(integers(at) + attributes(frame) for at, frame in pairs)
    return chunk(b"nSHP", integers(number, 0, len(models)) + listed)


def layer(number, **own):
    return chunk(b"LAYR", integers(number) + attributes(own) + integers(-1))


def scene(*frames):
    """Place the first model once for each frame."""
    numbers = range(3, 3 + len(frames))
    placed = b"".join(transform(at, 2, frame) for at, frame in zip(numbers, frames, strict=True))
    return transform(0, 1) + group(1, *numbers) + shape(2, 0) + placed


def moved(rotation, translation):
    columns, is_negative = np.abs(rotation).argmax(axis=1), rotation.sum(axis=1) < 0
    byte = columns[0] + 4 * columns[1] + is_negative @ [16, 32, 64]
    return {"_r": byte, "_t": " ".join(map(str, translation))}


def rock_in(path, **options):
    is_open = read_one(path, **options).values[:, :, :]
    return is_open.shape, np.argwhere(~is_open).tolist()


def test_a_model_placed_twice(save):
    path = save(BRICK, scene({}, {"_t": "8 0 0"}))
    assert rock_in(path) == ((16, 4, 2), [[0, 0, 0], [8, 0, 0]])
    assert voxpath.load(path).to_world((0, 0, 0)).tolist() == [-4, -2, -1]
    assert rock_in(path, array=1) == ((8, 4, 2), [[0, 0, 0]])
    status, out, _ = call_voxpath("route", path, "--from", "7,0,0", "--to", "9,0,0")
    assert (status, out.split(",")[0]) == (0, "length 4")


def test_one_placement_is_the_model_as_it_is_stored(save):
    path = save(BRICK, scene({"_r": 17, "_t": "5 5 5"}))
    assert rock_in(path) == ((8, 4, 2), [[0, 0, 0]])
    assert voxpath.load(path).to_world((0, 0, 0)).tolist() == [0, 0, 0]
    with pytest.raises(ValueError, match="holds 2 models; pick one"):
        read_one(save(BRICK, BRICK, scene({})))


def test_the_rotation_in_the_formats_own_example(save):
    # It takes x, y, z to y, -z, -x.
    turned = {"_r": (1 << 0) | (2 << 2) | (1 << 5) | (1 << 6)}
    assert rock_in(save(BRICK, scene(turned, turned))) == ((4, 2, 8), [[0, 1, 7]])


@pytest.mark.parametrize(
    ("side", "expected"), [(4, (4, [0, 3])), (3, (4, [1, 2])), (1, (2, [0, 1]))]
)
def test_a_mirror_turns_about_the_corner_of_a_cell(save, side, expected):
    found, rock = rock_in(save(model((side, 1, 1), [(0, 0, 0)]), scene({}, {"_r": 4 + 16})))
    assert (found[0], [x for x, _, _ in rock]) == expected


MOVES = st.tuples(st.sampled_from(ROTATIONS), st.tuples(*[st.integers(-5, 5)] * 3))


@given(
    st.tuples(*[arrays(bool, array_shapes(min_dims=3, max_dims=3, max_side=4))] * 2),
    st.tuples(*[MOVES] * 4),
    st.tuples(*[st.slices(12)] * 3),
)
def test_nested_groups_put_each_voxel_where_its_centre_goes(save, filled, moves, box):
    inner, other, *outers = moves
    path = save(
        *(model(voxels.shape, np.argwhere(voxels)) for voxels in filled),
        transform(0, 1) + group(1, 2, 3),
        *(transform(2 + at, 4, moved(*outer)) for at, outer in enumerate(outers)),
        group(4, 5, 6) + transform(5, 7, moved(*inner)) + transform(6, 8, moved(*other)),
        shape(7, 0) + shape(8, 1),
    )
    cells, is_rock = [], []
    for outer, (own, voxels) in itertools.product(outers, zip(moves, filled, strict=False)):
        centres = np.argwhere(np.ones(voxels.shape)) + 0.5 - np.array(voxels.shape) // 2
        for rotation, translation in (own, outer):
            centres = centres @ rotation.T + translation
        cells.extend(np.floor(centres).astype(int))
        is_rock.extend(voxels.ravel())
    cells -= np.min(cells, axis=0)
    expected = np.ones(cells.max(axis=0) + 1, bool)
    expected[tuple(cells[is_rock].T)] = False

    values = read_one(path).values
    assert np.array_equal(values, expected)
    assert np.array_equal(values[box], expected[box])


@pytest.mark.parametrize("hiding", [{"layer": 1}, {"_hidden": 1}])
def test_what_is_hidden_hides_all_that_it_holds(save, hiding):
    path = save(
        BRICK,
        transform(0, 1) + group(1, 2, 3) + shape(6, 0),
        transform(2, 6, {"_r": 1}, layer=0, _hidden=0),
        transform(3, 4, **hiding) + group(4, 5) + transform(5, 6, {"_t": "50 0 0"}, layer=0),
        layer(0, _name="shown", _hidden=0) + layer(1, _hidden=1),
    )
    assert rock_in(path) == ((4, 8, 2), [[0, 0, 0]])


def test_an_animation_needs_its_frame_picked(save):
    path = save(
        BRICK + model((8, 4, 2), [(1, 1, 1)]),
        transform(0, 1) + group(1, 2, 3) + transform(2, 4),
        transform(3, 4, {"_f": 9, "_t": "90 0 0"}, {"_f": 0, "_t": "8 0 0"}),
        shape(4, (0, {"_f": 5}), (1, {"_f": 0})),
    )
    with pytest.raises(ValueError, match=r"animation of 10 frames; pick one, as in pick={'t': 0}"):
        rock_in(path)
    assert rock_in(path, pick="t=0") == ((16, 4, 2), [[1, 1, 1], [9, 1, 1]])
    assert rock_in(path, pick="t=9")[0][0] > 90
    for pick, cause in [("t=4", "between the key frames 0 and 9"), ("t=10", "from 0 to 9")]:
        with pytest.raises(ValueError, match=cause):
            rock_in(path, pick=pick)


def doubling(times):
    return b"".join(group(at, at + 1, at + 1) for at in range(times)) + shape(times, 0)


@pytest.mark.parametrize(
    ("chunks", "cause"),
    [
        (transform(0, 1) + group(1, 0), "contains itself"),
        (doubling(200), "past the limit of 500,000 nodes"),
        (transform(0, 1), "lacks its node 1"),
        (shape(0, 0) * 2, "two nodes numbered 0"),
        (group(0, 1, 1) + shape(1, 1), "a model that the file lacks"),
        (group(0, 1, 1) + shape(1, -1), "a model that the file lacks"),
        (chunk(b"nGRP", integers(0, 0, 2**31 - 1)), "cut short"),
        (scene({}, {"_r": 0}), "0 in the scene is not a rotation"),
        (scene({}, {"_t": "1 2"}), "_t cannot be '1 2'"),
        (scene({}, {"_t": "1 2 " + "9" * 30}), "_t cannot be"),
        (transform(0, 1, _hidden=1) + group(1, 2, 2) + shape(2, 0), "is hidden"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_scene_that_cannot_be_read_still_gives_its_models(save, chunks, cause):
    path = save(BRICK, chunks)
    with pytest.raises(ValueError, match=rf"a\.vox: .*{cause}.*give array=N"):
        read_one(path)
    assert read_one(path, array=1).shape == (8, 4, 2)


def test_huge_scenes_are_refused_or_left_unread(save):
    with pytest.raises(ValueError, match="past the limit of 4,000,000,000 cells"):
        read_one(save(BRICK, scene({}, {"_t": "2000000000 -2000000000 2000000000"})))
    with pytest.raises(ValueError, match="past the limit of 1,000,000,000 placed voxels"):
        read_one(save(model((1, 1, 1), [(0, 0, 0)] * 2**16), doubling(14)))
    wide = save(BRICK, scene({}, {"_t": "1500 1500 1500"}))
    assert peak_bytes(lambda: read_one(wide)) < 10**7


def test_groups_nest_deeper_than_python_recurses(save):
    chain = b"".join(transform(at, at + 1, {"_t": "1 0 0"}) for at in range(1, 2001))
    path = save(BRICK, group(0, 1, 2001), chain, shape(2001, 0))
    assert rock_in(path) == ((2008, 4, 2), [[0, 0, 0], [2000, 0, 0]])


@given(st.data())
def test_a_scene_with_a_wrong_byte_gives_a_grid_or_one_line(save, draws):
    chunks = bytearray(scene({"_r": 17}, {"_t": "8 0 0"}) + layer(0, _hidden=0))
    chunks[draws.draw(st.integers(0, len(chunks) - 1))] = draws.draw(st.sampled_from([0, 1, 255]))
    path = save(BRICK, bytes(chunks))
    try:
        assert 1 <= len(rock_in(path)[1]) <= 2
    except ValueError as error:
        assert str(error).startswith(f"{path}: ")


def test_a_real_scene(data):
    loaded = voxpath.load(data / "vox/scene.vox")
    # Its outermost models are cubes of side 8, at x = 27 and 125, y = -10 and 88, z = 10 and 18.
    assert loaded.grid.shape == (106, 106, 16)
    assert loaded.to_world((0, 0, 0)).tolist() == [23, -14, 6]
    # The first model stands unturned at 54, 14, 10, clear of the others.
    first = read_one(data / "vox/scene.vox", array=1).values
    assert np.array_equal(loaded.grid.passable[27:35, 24:32, 0:8], first)
