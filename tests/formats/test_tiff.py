"""TIFF stacks and folders of slices."""

import numpy as np
import pytest
import tifffile
from helpers import EXAMPLES, passable
from scipy import ndimage

from voxpath.formats import read_one

STACK = np.arange(5 * 6 * 7, dtype=np.uint8).reshape(5, 6, 7)
LAYOUTS = {
    "shaped": {},
    "bare": {"metadata": None},
    "lzw": {"compression": "lzw"},
    "bare lzw": {"compression": "lzw", "metadata": None},
    "tiled": {"tile": (16, 16), "compression": "zlib"},
    "big": {"bigtiff": True},
    "imagej": {"imagej": True, "metadata": {"axes": "ZYX"}},
    "imagej channels": {"imagej": True, "metadata": {"spacing": 1}},
    "imagej zlib": {"imagej": True, "compression": "zlib", "metadata": {"axes": "ZYX"}},
    "imagej past 4 GB": {"imagej": True, "truncate": True, "metadata": {"axes": "ZYX"}},
    "ome": {"ome": True, "metadata": {"axes": "ZYX"}},
    "volumetric": {"volumetric": True, "tile": (2, 16, 16), "compression": "zlib"},
}


def values_of(path):
    return read_one(path).values[:, :, :]


def write_slices(folder, names):
    for name, page in zip(names, STACK, strict=False):
        tifffile.imwrite(folder / name, page)


@pytest.mark.parametrize("layout", [*LAYOUTS, "appended"])
def test_a_stack_cut_anywhere_is_whole_or_refused(tmp_path, layout, caplog):
    path = tmp_path / "a.TIF"
    if layout == "appended":
        for page in STACK:
            tifffile.imwrite(path, page, append=True)
    else:
        tifffile.imwrite(path, STACK, **LAYOUTS[layout])
    assert np.array_equal(values_of(path), STACK)
    assert np.array_equal(read_one(path).values[1:4, 2:, :3], STACK[1:4, 2:, :3])
    whole = path.read_bytes()
    for size in range(1, len(whole), 5):
        path.write_bytes(whole[:size])
        try:
            found = values_of(path)
        except ValueError as error:
            assert str(error).startswith(f"{path}: ")
        else:
            assert np.array_equal(found, STACK), size
    assert not caplog.records


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("pages", [1, 3, 4])
@pytest.mark.parametrize("options", [{}, {"photometric": "minisblack"}, {"compression": "lzw"}])
def test_a_few_pages_are_not_colour(tmp_path, pages, options):
    tifffile.imwrite(tmp_path / "a.tif", STACK[:pages], **options)
    assert np.array_equal(values_of(tmp_path / "a.tif"), STACK[:pages])


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ((2, 5, 6, 7), {}, "4D"),
        ((6, 7, 3), {"photometric": "rgb"}, "colour"),
        ((5, 6, 7, 3), {"photometric": "rgb"}, "colour"),
        ((3, 6, 7), {"photometric": "rgb", "planarconfig": "separate", "metadata": None}, "colour"),
        (
            (2, 6, 7),
            {"imagej": True, "metadata": {"mode": "color", "ImageJ": "1.53t"}},
            "2 channels, and no depth",
        ),
    ],
)
def test_images_that_are_no_stack(tmp_path, shape, options, cause):
    tifffile.imwrite(tmp_path / "a.tif", np.resize(np.arange(11, dtype=np.uint8), shape), **options)
    with pytest.raises(ValueError, match=cause):
        read_one(tmp_path / "a.tif")


@pytest.mark.parametrize("metadata", [{}, None])
@pytest.mark.parametrize("odd", [2, 3, 9])
def test_a_page_of_another_size(tmp_path, metadata, odd):
    for index in range(10):
        page = STACK[0, :5] if index == odd else STACK[0]
        tifffile.imwrite(tmp_path / "a.tif", page, append=True, metadata=metadata)
    with pytest.raises(ValueError, match=f"different sizes: page {odd} is 5 x 7"):
        values_of(tmp_path / "a.tif")


def test_a_thumbnail_is_no_page(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK, metadata=None)
    tifffile.imwrite(tmp_path / "a.tif", STACK[0, :2], append=True, metadata=None, subfiletype=1)
    assert np.array_equal(values_of(tmp_path / "a.tif"), STACK)


@pytest.mark.parametrize(
    ("metadata", "spacing", "unit"),
    [
        ({"spacing": 3, "unit": "micron"}, (3, 0.5, 0.25), "um"),
        ({"spacing": 3, "unit": "\\u00B5m"}, (3, 0.5, 0.25), "um"),
        ({"spacing": 3000, "unit": "um", "zunit": "nm"}, (3, 0.5, 0.25), "um"),
        ({"unit": "mm"}, (1, 0.5, 0.25), "mm"),
        ({"spacing": -3, "unit": "pixel"}, (3, 0.5, 0.25), None),
    ],
)
def test_imagej_spacing(tmp_path, metadata, spacing, unit):
    metadata = {"axes": "ZYX", **metadata}
    tifffile.imwrite(tmp_path / "a.tif", STACK, imagej=True, resolution=(4, 2), metadata=metadata)
    volume = read_one(tmp_path / "a.tif")
    assert (volume.frame.spacing, volume.frame.unit) == (spacing, unit)


def test_ome_spacing(tmp_path):
    sizes = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 0.002}
    metadata = {"axes": "ZYX", "PhysicalSizeZUnit": "mm", **sizes}
    tifffile.imwrite(tmp_path / "a.ome.tif", STACK, metadata=metadata)
    volume = read_one(tmp_path / "a.ome.tif")
    assert (volume.frame.spacing, volume.frame.unit) == ((2, 0.5, 0.25), "um")


@pytest.mark.parametrize(
    "names",
    [
        ["z8.tif", "Z9.TIF", "z10.tiff", "z11.tif", "z012.tif"],
        ["0.tif", "5.tif", "10.tif", "15.tif", "20.tif"],
        ["z1_t3.tif", "z2_t9.tif", "z3_t10.tif", "z4_t17.tif", "z5_t30.tif"],
        ["z_0.25um.tif", "z_0.5um.tif", "z_0.75um.tif", "z_1um.tif", "z_1.25um.tif"],
        ["z_0,33.tif", "z_0,67.tif", "z_1,0.tif", "z_1,33.tif", "z_1,67.tif"],
        ["z_-1.0.tif", "z_-0.5.tif", "z_0.0.tif", "z_0.5.tif", "z_1.0.tif"],
        ["a1.5.tif", "a1.10.tif", "a1.15.tif", "a1.20.tif", "a1.25.tif"],
        ["z_0.0.tif", "z_0.2.tif", "z_0.5.tif", "z_0.8.tif", "z_1.0.tif"],
        ["z_0.0.tif", "z_0.1.tif", "z_0.3.tif", "z_0.4.tif", "z_0.6.tif"],
        ["z-1.tif", "z-2.tif", "z-3.tif", "z-4.tif", "z-5.tif"],
        ["rock2.8.tif", "rock2.9.tif", "rock2.10.tif", "rock2.11.tif", "rock2.12.tif"],
        ["1_at_59.tif", "2_at_04.tif", "3_at_09.tif", "4_at_15.tif", "5_at_20.tif"],
        ["a.tif", "B.tif", "c.tif", "d.tif", "e.tif"],
    ],
)
def test_slices_in_natural_order_among_other_files(tmp_path, names):
    write_slices(tmp_path, names)
    for stray in ("._z8.tif", ".DS_Store", "Thumbs.db", "notes.txt"):
        (tmp_path / stray).write_text("not a slice")
    assert np.array_equal(values_of(tmp_path), STACK)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "holds no .tif"),
        (["z1.tif", "z2.tif", "preview.tif"], "preview.tif is not named like z1.tif"),
        (["z1.tif", "z2.tif", "z2 (1).tif"], r"z2 \(1\).tif is not named like"),
        (["z1.tif", "z01.tif"], "the same number"),
        (["z1.tif", "z2.tif", "z4.tif"], "missing between z2.tif and z4.tif"),
        (["a1.8.tif", "a1.9.tif", "a1.11.tif", "a1.12.tif"], "missing between a1.9.tif"),
        (["0.1.tif", "0.2.tif", "0.4.tif", "0.5.tif"], "missing between 0.2.tif"),
        (["0.25.tif", "0.5.tif", "1.tif"], "missing between 0.5.tif and 1.tif"),
        (
            ["s_z001_c001.tif", "s_z001_c002.tif", "s_z002_c001.tif", "s_z002_c002.tif"],
            r"beside the depth; .* pick={'c': 0}",
        ),
        (
            ["s_z001_w1.tif", "s_z001_w2.tif", "s_z002_w1.tif", "s_z002_w2.tif"],
            r"2 numbers vary.*'s_z' \(1 to 2\) and the one after '_w' \(1 to 2\)",
        ),
    ],
)
def test_folders_that_are_not_one_series(tmp_path, names, cause):
    write_slices(tmp_path, names)
    with pytest.raises(ValueError, match=cause):
        read_one(tmp_path)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (STACK[0, :5], "different sizes: z3.tif is 5 x 7, but z1.tif is 6 x 7"),
        (STACK[0].astype(np.uint16), "different types"),
        (STACK, "z3.tif: holds 5 pages"),
        (np.zeros((6, 7, 3), np.uint8), "z3.tif: the image is in colour"),
    ],
)
def test_an_odd_slice_is_named(tmp_path, image, cause):
    write_slices(tmp_path, ["z1.tif", "z2.tif"])
    tifffile.imwrite(tmp_path / "z3.tif", image)
    with pytest.raises(ValueError, match=cause):
        read_one(tmp_path)


@pytest.mark.parametrize(
    ("names", "doubt"),
    [
        (["0_w0.tif", "1_w1.tif", "2_w0.tif", "3_w1.tif"], "after '_w' repeats"),
        (["1.tif", "2.tif", "9.tif", "10.tif", "100.tif"], "between 10.tif and 100.tif"),
        (["0.1.tif", "0.25.tif", "2.5.tif"], "between 0.25.tif and 2.5.tif"),
    ],
)
def test_slices_that_may_not_be_even_steps_in_depth(tmp_path, names, doubt):
    write_slices(tmp_path, names)
    with pytest.raises(ValueError, match=f"{doubt}.*pick='z=:'"):
        read_one(tmp_path)
    assert np.array_equal(read_one(tmp_path, pick="z=:").values, STACK[: len(names)])


def test_only_the_slices_asked_for_are_read(tmp_path):
    write_slices(tmp_path, ["z1.tif", "z2.tif", "z3.tif"])
    values = read_one(tmp_path).values
    (tmp_path / "z3.tif").write_bytes(b"junk")
    assert np.array_equal(values[:2, :, :], STACK[:2])
    with pytest.raises(ValueError, match=r"z3\.tif: damaged"):
        values[2:, :, :]


@pytest.mark.parametrize(
    ("name", "rule", "porosity"),
    [("fiberform.tif", "<90", 0.832860), ("electrode.tiff", "0", 0.449917)],
)
def test_real_scans(data, name, rule, porosity):
    volume = read_one(data / "volumes" / name)
    assert volume.frame.spacing is None
    assert passable(volume, rule).mean() == pytest.approx(porosity, abs=1e-6)


def test_the_example_is_joined_along_every_axis():
    volume = read_one(EXAMPLES / "pores.tif")
    assert (volume.frame.spacing, volume.frame.unit) == ((0.5, 0.25, 0.25), "um")
    labels, _ = ndimage.label(passable(volume, 0))
    for axis in range(3):
        assert np.intersect1d(labels.take(0, axis), labels.take(-1, axis)).any()


@pytest.mark.parametrize("shape", [(6, 7), (5, 6, 7)])
def test_white_is_zero_keeps_its_values(tmp_path, shape):
    values = np.arange(np.prod(shape), dtype=np.uint8).reshape(shape)
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="miniswhite")
    (folder := tmp_path / "slices").mkdir()
    for at, page in enumerate(values.reshape(-1, 6, 7)):
        tifffile.imwrite(folder / f"z{at}.tif", page, photometric="miniswhite")
    for path in (tmp_path / "a.tif", folder):
        assert np.array_equal(np.squeeze(read_one(path).values), values)
