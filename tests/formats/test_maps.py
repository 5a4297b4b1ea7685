"""Dungeons, MagicaVoxel models and Moving AI maps."""

import io
import struct

import numpy as np
import pytest
from helpers import peak_bytes
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from voxpath import load
from voxpath.formats import read, read_one

GRIDS = arrays(bool, array_shapes(min_dims=3, max_dims=3, max_side=4))
DUNGEONS = "1 2 3\nS#E\n..E\n\n2 1 1\nE\n\nS\n\n0 0 0\n"


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")

    def save(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


def chunk(name, content=b"", children=b""):
    return struct.pack("<4sII", name, len(content), len(children)) + content + children


def model(shape, filled):
    voxels = struct.pack("<I", len(filled)) + b"".join(bytes([*cell, 9]) for cell in filled)
    return chunk(b"SIZE", struct.pack("<3i", *shape)) + chunk(b"XYZI", voxels)


def vox(*models):
    return b"VOX \x96\0\0\0" + chunk(b"MAIN", children=b"".join(models) + chunk(b"NOTE", b"hi"))


@pytest.mark.parametrize("name", ["a.txt", "a.IN", "a.dat", "input"])
def test_dungeons_give_their_cells_start_and_exits(save, name):
    first, second = read(save(name, DUNGEONS))
    assert first.values.tolist() == [[[True, False, True], [True, True, True]]]
    assert (first.start, first.dungeon, first.exits.sum()) == ((0, 0, 0), 1, 2)
    assert load(first.source, dungeon=1).exits == ((0, 0, 2), (0, 1, 2))
    assert (second.start, second.dungeon, second.exits[0, 0, 0]) == ((1, 0, 0), 2, True)


def test_dungeons_stream_from_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"1 1 2\nSE\n1 1 2\nS?\n")))
    volumes = read("-")
    assert next(volumes).dungeon == 1
    with pytest.raises(ValueError, match=r"^standard input: line 4, dungeon 2: unknown char"):
        next(volumes)


def test_picking_a_dungeon(save):
    path = save("a.txt", DUNGEONS)
    assert read_one(path, dungeon=2).values.shape == (2, 1, 1)
    for number, cause in [(None, "pick one with dungeon=N"), (3, "from 1 to 2"), (0, "from 1")]:
        with pytest.raises(ValueError, match=cause):
            read_one(path, dungeon=number)
    with pytest.raises(ValueError, match="holds no dungeon"):
        read_one(save("a.txt", "0 0 0\n"))


@given(st.lists(GRIDS, min_size=1, max_size=3))
def test_each_vox_model_is_read_back(save, grids):
    path = save("a.vox", vox(*(model(grid.shape, np.argwhere(~grid)) for grid in grids)))
    for number, grid in enumerate(grids, 1):
        assert np.array_equal(read_one(path, array=number).values, grid)


def test_a_vox_cut_anywhere_is_refused(save):
    whole = vox(model((2, 3, 4), [(1, 2, 3)]))
    for size in range(1, len(whole)):
        with pytest.raises(ValueError, match=r"a\.vox: .*cut short"):
            read_one(save("a.vox", whole[:size]))


@given(st.data())
def test_a_vox_with_a_wrong_byte_gives_a_grid_or_one_line(save, draws):
    content = bytearray(vox(model((2, 3, 4), [(1, 2, 3), (0, 0, 0)])))
    content[draws.draw(st.integers(0, len(content) - 1))] = draws.draw(st.sampled_from([0, 1, 255]))
    path = save("a.vox", content)
    try:
        assert 1 <= np.count_nonzero(~read_one(path).values[:, :, :]) <= 2
    except ValueError as error:
        assert str(error).startswith(f"{path}: ")


def test_a_voxel_outside_its_model(save):
    with pytest.raises(ValueError, match="2,0,0 is outside its model of 2 x 3 x 4"):
        read_one(save("a.vox", vox(model((2, 3, 4), [(2, 0, 0)]))))


def test_real_vox_files(data):
    maze = read_one(data / "vox/maze.vox").values[:, :, :]
    assert (maze.shape, np.count_nonzero(~maze)) == ((100, 100, 100), 10_990)
    assert read_one(data / "vox/deer.vox", array="4").values.shape == (26, 9, 27)
    for number, cause in [(None, "holds 4 models; pick one with array=N"), (5, "from 1 to 4")]:
        with pytest.raises(ValueError, match=cause):
            read_one(data / "vox/deer.vox", array=number)


@given(
    GRIDS,
    st.sampled_from(["voxel", "rev_voxel", "VOXEL"]),
    st.sampled_from([" ", "\t", "  "]),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    st.sampled_from(["", "\ufeff", "\n"]),
)
def test_a_map_is_read_back(save, grid, keyword, space, newline, opening):
    listed = np.argwhere(grid == (keyword == "rev_voxel")).tolist()
    rows = [(keyword, *grid.shape), *listed, *listed[:1]]
    content = opening + "".join(space.join(map(str, row)) + newline for row in rows)
    volume = read_one(save("a.3DMAP", content))
    assert np.array_equal(volume.values, grid)
    assert volume.neighbours == 26


@given(
    st.integers(0, 5),
    st.sampled_from(
        ["2 0 0", "0 0 -1", "0 0", "0 0 0 0", "0 0 .5", "0 0 1.7", "a b c", "9" * 30 + " 0 0"]
    ),
)
def test_a_bad_cell_of_a_map_is_named_by_its_line(save, before, bad):
    content = "voxel 2 2 2\n" + "1 1 1\n\n" * before + bad + "\n0 0 0\n"
    with pytest.raises(ValueError, match=rf"a\.3dmap: line {2 + 2 * before}: "):
        read_one(save("a.3dmap", content))


def test_lines_are_counted_through_a_long_map(save):
    with pytest.raises(ValueError, match="line 70002: '0 2 0' is outside the map of 2 x 2 x 2"):
        read_one(save("a.3dmap", "voxel 2 2 2\n" + "1 1 1\n" * 70_000 + "0 2 0\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("voxel 2 2\n", "line 1: a map begins"),
        ("voxel 2 0 2\n", "no cells"),
        ("voxel 2 2 2\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_bad_map_headers(save, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_one(save("a.3dmap", content))


def test_a_real_map(data):
    values = read_one(data / "movingai/Simple.3dmap").values[:, :, :]
    listed = np.loadtxt(data / "movingai/Simple.3dmap", int, skiprows=1)
    assert values.shape == (105, 132, 105)
    assert np.array_equal(np.argwhere(~values), np.unique(listed, axis=0))


def test_a_huge_empty_map_takes_no_memory_until_it_is_searched(save):
    for path in (
        save("a.3dmap", "voxel 1580 1580 1580\n"),
        save("a.vox", vox(model([1580] * 3, []))),
    ):
        assert peak_bytes(lambda path=path: read_one(path)) < 10**7


@given(GRIDS, st.tuples(*[st.slices(4)] * 3))
def test_any_box_of_a_map(save, grid, box):
    path = save("a.vox", vox(model(grid.shape, np.argwhere(~grid)[::-1])))
    assert np.array_equal(read_one(path).values[box], grid[box])


def test_many_exits_take_no_more_memory_than_few(save):
    path = save("a.txt", "50 50 50\n" + "\n".join(["S" + "E" * 49] + ["E" * 50] * 2499))
    assert peak_bytes(lambda: read_one(path)) < 10 * 50**3
