"""OME-Zarr images, and the codecs and axis names of any Zarr array."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zarr
from imagecodecs.numcodecs import Lzw, register_codecs

from voxpath import load
from voxpath.formats import read_one

pytestmark = pytest.mark.usefixtures("workspace")
CUBE = np.arange(6 * 4 * 10, dtype=np.uint8).reshape(6, 4, 10)
KINDS = {"t": {"type": "time", "unit": "second"}, "c": {"type": "channel"}}


def scale(*factors):
    return {"type": "scale", "scale": factors}


def translation(*shifts):
    return {"type": "translation", "translation": shifts}


def save(levels, axes="zyx", version="0.4", path="a.zarr", units=None, **more):
    """Write an image from (values, transforms) for each level."""
    unit = dict.fromkeys("zyx", "micrometer") | (units or {})
    kinds = KINDS | {name: {"type": "space", "unit": unit[name]} for name in "zyx"}
    multiscale = {
        "axes": [{"name": name, **kinds[name]} for name in axes],
        "datasets": [
            {"path": str(number), "coordinateTransformations": transforms}
            for number, (_, transforms) in enumerate(levels)
        ],
        **more,
    }
    attributes = {"multiscales": [multiscale]}
    if version == "0.5":
        attributes = {"ome": {"version": version, **attributes}}
    group = zarr.create_group(path, zarr_format=2 + (version == "0.5"), attributes=attributes)
    for number, (values, _) in enumerate(levels):
        group.create_array(str(number), data=values)
    return path


@pytest.mark.parametrize("version", ["0.4", "0.5"])
def test_the_finest_level_is_the_default_and_each_has_its_own_scale(version):
    levels = [(CUBE, [scale(5, 0.5, 0.5)]), (CUBE[:, ::2, ::2], [scale(5, 1, 1)])]
    loaded = load(save(levels, version=version), open=">=0", neighbours=6)
    assert (loaded.grid.distance((0, 0, 0), (5, 0, 9)), loaded.unit) == (29.5, "um")
    assert loaded.axes == ("z", "y", "x")
    Path("link.zarr").symlink_to("a.zarr/1")
    for coarse in (read_one("a.zarr", array=1), read_one("link.zarr"), read_one("a.zarr/1")):
        assert (coarse.shape, coarse.frame.spacing) == ((6, 2, 5), (5, 1, 1))


def test_labels_and_images_inside_a_group():
    zarr.create_group("a.zarr", zarr_format=2)
    save([(CUBE, [scale(2, 1, 1)])], path="a.zarr/0")
    zarr.create_group("a.zarr/0/labels", zarr_format=2)
    save([(CUBE // 9, [scale(3, 1, 1)])], path="a.zarr/0/labels/cells")
    assert read_one("a.zarr").frame.spacing == (2, 1, 1)
    for name in ("0/labels/cells", "0/labels/cells/0"):
        assert read_one("a.zarr", array=name).frame.spacing == (3, 1, 1)


def test_all_transforms_apply_in_order_and_in_one_unit():
    own, shared = (
        [scale(2, 3, -4), translation(10, 20, 30)],
        [scale(0.001, 2, 2), translation(1, 1, 1)],
    )
    units = {"z": "millimeter"}
    loaded = load(save([(CUBE, own)], units=units, coordinateTransformations=shared), open=0)
    assert (loaded.grid.spacing, loaded.unit) == ((2, 6, 8), "um")
    assert loaded.to_world((1, 1, 1)) == pytest.approx([53, 47, 1012])


def test_a_transform_that_cannot_be_used():
    path = save([(CUBE, [{"type": "scale", "path": "s"}])])
    with pytest.raises(ValueError, match="cannot be used; give spacing="):
        read_one(path)
    assert read_one(path, spacing=2).frame.spacing == (2, 2, 2)


@pytest.mark.parametrize("axes", ["cyx", "tyx"])
def test_two_axes_of_space_are_no_volume(axes):
    path = save([(CUBE, [scale(9, 2, 3)])], axes)
    with pytest.raises(ValueError, match="and no depth; pick one image"):
        read_one(path)
    assert read_one(path, pick={axes[0]: 1}).frame.spacing == (2, 3)
    with pytest.raises(ValueError, match=r"spacing=\(DEPTH, 2, 3\)"):
        read_one(path, pick={axes[0]: ":"})
    volume = read_one(path, pick={axes[0]: ":"}, spacing=(5, 2, 3))
    assert (volume.frame.to_world((1, 1, 1)).tolist(), volume.frame.unit) == ([3, 2, 5], "um")


def test_time_beside_a_depth_of_one_cell():
    path = save([(CUBE[:, None, None], [scale(9, 1, 1, 2, 3)])], "tczyx")
    with pytest.raises(ValueError, match="6 time points, and no depth"):
        read_one(path)
    assert np.array_equal(read_one(path, pick="t=:", spacing=1).values, CUBE)


def test_channels_and_time_points():
    transforms = [scale(9, 1, 5, 2, 2)]
    single = read_one(save([(CUBE[None, None], transforms)], "tczyx"))
    assert (single.shape, single.frame.spacing) == (CUBE.shape, (5, 2, 2))
    path = save([(np.stack([CUBE, CUBE + 1])[None], transforms)], "tczyx", path="b.zarr")
    assert np.array_equal(read_one(path, pick="channel=1").values, CUBE + 1)
    with pytest.raises(ValueError, match=r"pick={'c': 0}"):
        read_one(path)


def test_named_dimensions():
    zarr.create_array("a.zarr", data=np.stack([CUBE, CUBE + 1]), dimension_names=["time", *"zyx"])
    volume = read_one("a.zarr", pick={"t": 1})
    assert np.array_equal(volume.values, CUBE + 1)
    assert volume.frame.axes == ("z", "y", "x")


def test_time_as_depth_and_a_spacing_for_every_axis():
    zarr.create_array("a.zarr", data=CUBE, dimension_names=["time", "y", "x"])
    with pytest.raises(ValueError, match="6 time points, and no depth"):
        read_one("a.zarr")
    assert np.array_equal(read_one("a.zarr", pick="time=:").values, CUBE)
    assert np.array_equal(read_one("a.zarr", pick="t=2").values, CUBE[2])
    zarr.create_array("b.zarr", data=CUBE[None], attributes={"spacing": [1, 5, 2, 2]})
    assert read_one("b.zarr").frame.spacing == (5, 2, 2)


def test_a_codec_of_imagecodecs_is_read_and_an_unknown_one_blocks_no_sibling(workspace):
    register_codecs(verbose=False)
    group = zarr.create_group("a.zarr", zarr_format=2)
    for name in ("lzw", "odd"):
        group.create_array(name, data=CUBE, compressors=Lzw())
    odd = workspace / "a.zarr/odd/.zarray"
    odd.write_text(json.dumps(json.loads(odd.read_text()) | {"compressor": {"id": "unheard_of"}}))
    code = "from voxpath import *; print(load('a.zarr', array='lzw', open=9).grid.passable.sum())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"1"
    with pytest.raises(ValueError, match=r"codec.*unheard_of"):
        read_one("a.zarr", array="odd")
