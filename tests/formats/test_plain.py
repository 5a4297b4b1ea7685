"""Files with no header, and folders of PNG and BMP slices."""

import pickle

import imagecodecs
import numpy as np
import pytest
from helpers import call_voxpath

import voxpath
from voxpath import chunked
from voxpath.formats import read_one

CUBE = np.arange(11 * 3 * 4, dtype=np.uint8).reshape(11, 3, 4)


@pytest.fixture
def bare(tmp_path):
    CUBE.astype("u2").tofile(tmp_path / "a.raw")
    return tmp_path / "a.raw"


def slices(folder, values, suffix="png"):
    for number, page in enumerate(values):
        encode = getattr(imagecodecs, f"{suffix}_encode")
        (folder / f"z{number}.{suffix}").write_bytes(encode(np.ascontiguousarray(page)))
    return folder


@pytest.mark.parametrize(
    ("raw", "dtype"),
    [("11,3,4:uint16", "u2"), ("11, 3, 4: >f4", ">f4"), (((11, 3, 4), "i4"), "i4")],
)
def test_a_file_with_no_header(tmp_path, raw, dtype):
    CUBE.astype(dtype).tofile(tmp_path / "a.dat")
    values = pickle.loads(pickle.dumps(read_one(tmp_path / "a.dat", raw=raw).values))
    assert np.array_equal(values[2:9, 1:, :3], CUBE[2:9, 1:, :3])


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (None, "give its shape and type"),
        ("11,3,4:uint8", "has 264 bytes, but 11 x 3 x 4 cells of uint8 take 132; .* uint16 would"),
        ("12,3,4:uint16", "cut short"),
        ("10,3,4:uint16", "other 24 bytes are a header"),
        *((text, "three sides") for text in ("11,3,4", "132:u2", "11,3,4:word", "0,3,4:u2", 7)),
        *((f"{sides}:u2", "three sides") for sides in ("x=4,3,11", "x=4,z=33", "x=4,y=3,y=11")),
    ],
)
def test_a_wrong_shape_or_type(bare, raw, cause):
    with pytest.raises(ValueError, match=rf"a\.raw: .*{cause}"):
        voxpath.load(bare, raw=raw, open=0)


def test_a_shape_copied_from_the_name(bare):
    path = bare.rename(bare.with_name("rock_4x3x11.raw"))
    read_one(path, raw="11,3,4:uint16")
    with pytest.raises(ValueError, match=r"raw='x=4,y=3,z=11:uint16' if .*'x=11,y=3,z=4:uint16'"):
        read_one(path, raw="4,3,11:uint16")


@pytest.mark.parametrize(
    "raw", ["x=4,y=3,z=11:uint16", "Z=11, x=4, y = 3:u2", ({"x": 4, "y": 3, "z": 11}, np.uint16)]
)
def test_sides_by_name(bare, raw):
    volume = read_one(bare.rename(bare.with_name("rock_4x3x11.raw")), raw=raw)
    assert np.array_equal(volume.values, CUBE)
    assert (volume.frame.axes, volume.frame.to_world((1, 2, 3)).tolist()) == (
        ("z", "y", "x"),
        [3, 2, 1],
    )


def test_sides_by_name_in_2d(bare):
    volume = read_one(bare, raw="x=4,y=33:u2")
    assert (volume.shape, volume.frame.axes) == ((33, 4), ("y", "x"))


def test_costs_need_a_header(bare):
    with pytest.raises(ValueError, match="a cost file needs a header"):
        voxpath.load(bare, raw="11,3,4:u2", open=0, cost=bare)


def test_raw_on_the_command_line(bare):
    flags = ["--raw", "11,3,4:uint16", "--open", ">=0", "--from", "0,0,0", "--to", "10,2,3"]
    status, out, _ = call_voxpath("route", bare, *flags, "--json")
    assert status == 0
    assert '"cells": [[0, 0, 0], [10, 2, 3]]' in out


def test_raw_in_chunks(bare, client):
    options = {"raw": "11,3,4:uint16", "open": ">=0", "chunk": 8}
    assert chunked.tortuosity(bare, 0, client=client, **options).mean == 1
    chunked.field(bare, (0, 0, 0), bare.with_name("f.zarr"), client=client, **options)
    assert np.allclose(
        read_one(bare.with_name("f.zarr")).values,
        np.linalg.norm(np.indices(CUBE.shape), axis=0),
        rtol=0.005,
    )


@pytest.mark.parametrize(
    ("suffix", "values"), [("png", CUBE), ("png", CUBE * np.uint16(400)), ("bmp", CUBE)]
)
def test_slices_in_natural_order(tmp_path, suffix, values):
    volume = read_one(slices(tmp_path, values, suffix))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(volume.values)), values, strict=True)
    assert volume.frame.to_world((1, 2, 3)).tolist() == [3, 2, 1]


@pytest.mark.parametrize("suffix", ["png", "bmp"])
def test_colours(tmp_path, suffix):
    assert np.array_equal(read_one(slices(tmp_path, np.stack([CUBE] * 3, -1), suffix)).values, CUBE)
    slices(tmp_path, np.stack([CUBE, CUBE + 1, CUBE + 2], -1), suffix)
    with pytest.raises(ValueError, match=r"z0\.\w+: the image is in colour"):
        voxpath.load(tmp_path, open=0)
    assert np.array_equal(read_one(tmp_path, pick="c=2").values, CUBE + 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "missing between z4.png and z6.png"),
        (b"text", "z5.png: not a PNG"),
        (imagecodecs.png_encode(CUBE[5])[:-25], "z5.png: damaged"),
        (imagecodecs.png_encode(CUBE[5, :2]), "z5.png is 2 x 4"),
        (imagecodecs.png_encode(CUBE[5].astype("u2")), "z5.png has 16 bits"),
        (imagecodecs.png_encode(np.stack([CUBE[5]] * 2, -1)), "z5.png: parts .* transparent"),
    ],
    ids=["lost", "foreign", "cut", "size", "type", "transparent"],
)
def test_one_odd_slice(tmp_path, content, cause):
    (slices(tmp_path, CUBE) / "z5.png").unlink()
    if content:
        (tmp_path / "z5.png").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        voxpath.load(tmp_path, open=0)
