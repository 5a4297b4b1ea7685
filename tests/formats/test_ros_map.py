"""ROS maps. The expected values are worked out from the rules in nav2's map_io.cpp."""

import math
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import pytest
import yaml
from helpers import call_voxpath
from PIL import Image

import voxpath
from voxpath import chunked
from voxpath.formats import read_one
from voxpath.pictures._stage import upright

pytestmark = pytest.mark.usefixtures("workspace")
USUAL = {"resolution": 0.5, "origin": [10, 20, 0], "negate": 0}
USUAL |= {"occupied_thresh": 0.65, "free_thresh": 0.196}
ROOM = [[254, 0, 254, 254], [254, 205, 254, 254], [254, 254, 254, 0]]


def saved(pixels=ROOM, image="map.pgm", **keys):
    if pixels is not None:
        Image.fromarray(np.array(pixels, np.uint8)).save(image)
    Path("map.yaml").write_text(yaml.safe_dump(USUAL | {"image": image} | keys))
    return "map.yaml"


def occupancy(path):
    """Return the first row, with None where it is unknown."""
    return read_one(path).values[0].tolist()


def test_a_real_map(data):
    assert voxpath.load(data / "ros/map.yaml").grid.passable.sum() == 7939
    ends = ("--world", "--from", "-1.975,-0.475", "--to", "1.975,0.525")
    status, out, err = call_voxpath("route", data / "ros/map.yaml", "--neighbours", 8, *ends)
    assert (status, err) == (0, "")
    assert "length is 4.364213562 m" in out


@pytest.mark.parametrize("image", ["map.pgm", "map.png", "map.bmp", "map.tif"])
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, [100, 100, None, None, None, 0, 0]),
        ({"negate": True}, [0, None, None, None, 100, 100, 100]),
        ({"free_thresh": 0.25}, [100, 100, None, None, 0, 0, 0]),
        ({"mode": "Scale"}, [100, 100, 99, 91, 0, 0, 0]),
        ({"mode": "raw", "negate": 1}, [0, 89, 90, 100, None, None, None]),
    ],
)
def test_modes_and_thresholds(image, keys, expected):
    assert occupancy(saved([[0, 89, 90, 100, 205, 206, 255]], image, **keys)) == expected


def test_colours_are_averaged_and_in_trinary_mode_so_is_opacity():
    assert occupancy(saved([[[0, 255, 0], [255, 255, 110]]], "map.png")) == [100, 0]
    assert occupancy(saved([[[0, 255, 0], [255, 255, 110]]], "map.ppm")) == [100, 0]
    for shades in ([[255], [205], [0]], [[255] * 3, [205] * 3, [0] * 3]):
        pixels = [np.column_stack([shades, [0, 255, 255]])]
        assert occupancy(saved(pixels, "map.png")) == [None, 0, 100]
        assert occupancy(saved(pixels, "map.png", mode="scale")) == [None, 0, 100]
        assert occupancy(saved(pixels, "map.png", mode="raw")) == [None, None, 0]


def test_white_is_the_greatest_value_that_the_file_allows():
    deep = np.array([[255, 40_000, 60_000]], np.uint16)
    Path("deep.png").write_bytes(imagecodecs.png_encode(np.dstack([deep] * 3)))
    Path("text.pgm").write_text("P2 3 1 100 34 79 81")
    for image in ("deep.pgm", "deep.tif"):
        Image.fromarray(deep).save(image)
    for image in ("deep.png", "deep.pgm", "deep.tif", "text.pgm"):
        assert occupancy(saved(None, image)) == [100, None, 0]
    for image in ("bits.png", "bits.pbm", "bits.bmp"):
        Image.fromarray(np.array([[False, True]])).save(image)
        assert occupancy(saved(None, image)) == [100, 0]
    Image.fromarray(np.array([[255, 0, 128]], np.uint8)).quantize(3).save("palette.png")
    assert occupancy(saved(None, "palette.png")) == [0, 100, None]


def test_only_free_cells_are_open_unless_told_and_unknown_ones_never():
    saved([[[255, 255], [150, 255], [0, 255], [255, 0]]], "map.png", mode="scale")
    assert voxpath.load("map.yaml").grid.passable.tolist() == [[True, False, False, False]]
    passable = voxpath.load("map.yaml", open="<100").grid.passable
    assert passable.tolist() == [[True, True, False, False]]


@pytest.mark.parametrize(
    ("yaw", "lower_left", "upper_right"),
    [(0, (10.25, 20.25), (11.75, 21.25)), (math.pi / 2, (9.75, 20.25), (8.75, 21.75))],
)
def test_the_origin_is_the_lower_left_corner(yaw, lower_left, upper_right):
    scan = voxpath.load(saved(origin=[10, 20, yaw]))
    assert (scan.unit, scan.axes, scan.grid.spacing) == ("m", ("row", "column"), (0.5, 0.5))
    assert np.allclose(scan.to_world([(2, 0), (0, 3)]), [lower_left, upper_right])


@pytest.mark.parametrize(
    ("yaw", "order", "reversals"),
    [(0, (0, 1), (False, False)), (1.5, (1, 0), (True, False)), (3, (0, 1), (True, True))],
)
def test_pictures_have_y_up_and_x_to_the_right(yaw, order, reversals):
    assert upright(read_one(saved(origin=[0, 0, yaw])).frame) == (order, reversals)


@pytest.mark.parametrize("suffix", [".tif", ".nii", ".zarr", ".npy"])
def test_saved_labels_fit_their_map(suffix):
    scan = voxpath.load(saved(origin=[10, 20, 0.3]))
    scan.save(scan.field((0, 0)), f"field{suffix}", nearest=f"labels{suffix}")
    assert np.array_equal(scan.field(seeds=f"labels{suffix}").distances == 0, scan.grid.passable)


def test_a_saved_field_lies_on_its_map(pool):
    scan = voxpath.load(saved(origin=[10, 20, 0.3]))
    field = scan.field((0, 2))
    chunked.field("map.yaml", (0, 2), "field.zarr", client=pool, chunk=2)
    assert np.array_equal(read_one("field.zarr").values, field.distances)
    assert np.array_equal(read_one("field.zarr").frame.affine, scan.affine)
    scan.save(field, "field.nii")
    image = nibabel.load("field.nii")
    source = np.argwhere(image.get_fdata() == 0)[0]
    assert (image.affine @ [*source, 0, 1])[:2] == pytest.approx(scan.to_world((0, 2)))


def test_the_image_is_an_input_and_lies_beside_the_yaml(monkeypatch):
    saved(image="map.tif")
    monkeypatch.chdir("examples")
    status, _, err = call_voxpath("field", "../map.yaml", "--from", "0,0", "-o", "../map.tif")
    assert status == 2 and "is the input" in err


def test_yaml_as_people_type_it():
    saved()
    Path("map.YML").write_bytes(
        b"\xef\xbb\xbf# caf\xe9\r\nimage:\t./map.pgm\r\nresolution: 5e-2\r\n"
        b"origin: [-1, '2', -0]\r\nnegate: 'false'\r\n"
        b"occupied_thresh: .65\r\nfree_thresh: 0.196 # usual\r\n"
    )
    assert voxpath.load("map.YML").to_world((2, 0)) == pytest.approx((-0.975, 2.025))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name: ci\non: push", "not a ROS map, since it has no image, resolution"),
        ("- image", "not a ROS map"),
        ("a: 1\nb: c: d", "line 2: not valid YAML"),
        ("a: 1\n---\nb: 2", "line 2: not valid YAML"),
        ("image: !!python/name:math.pi", "line 1: not valid YAML"),
        ({"free_thresh": None}, "the map has no free_thresh"),
        ({"resolution": 0}, "resolution must be above 0"),
        ({"resolution": "0,05"}, "resolution must be a number, not '0,05'"),
        ({"origin": [1, 2]}, "origin must be three numbers"),
        ({"origin": [1, 2, math.nan]}, "each part of origin must be a number, not 'nan'"),
        ({"negate": "maybe"}, "negate must be 0 or 1"),
        ({"mode": "binary"}, "mode must be trinary, scale or raw"),
        ({"image": "lost.pgm"}, "its image lost.pgm: No such file"),
        ({"image": "map.yaml"}, "its image map.yaml: not a PGM, PNG"),
    ],
)
def test_what_is_no_map_gets_one_line(content, cause):
    if isinstance(content, str):
        Path("map.yaml").write_text(content)
    else:
        saved(None, **content)
    status, _, err = call_voxpath("show", "map.yaml")
    assert status == 2 and f"map.yaml: {cause}" in err and err.count("\n") == 1
