"""What ImageJ and OME say in a TIFF: calibration, sizes, and axes that are not depth."""

import numpy as np
import pytest
import tifffile
from helpers import passable

from voxpath import load
from voxpath.formats import read_one

pytestmark = pytest.mark.usefixtures("workspace")
STACK = np.arange(5 * 6 * 7, dtype=np.uint16).reshape(5, 6, 7)
HYPERSTACK = np.arange(2 * 5 * 3 * 6 * 7, dtype=np.uint16).reshape(2, 5, 3, 6, 7)


def imagej(values=STACK, options=None, **metadata):
    metadata = {"axes": "ZYX", **metadata}
    tifffile.imwrite("a.tif", values, imagej=True, metadata=metadata, **options or {})
    return "a.tif"


def values_of(path, **options):
    return read_one(path, **options).values[:, :, :]


def test_a_ct_that_imagej_saved_is_in_hounsfield_units(data):
    loaded = load(data / "imagej/ct.tif", open=">300")
    assert loaded.grid.passable.mean() == 0.75
    assert (loaded.grid.spacing, loaded.unit) == ((2, 0.5, 0.5), "mm")
    assert np.unique(values_of(data / "imagej/ct.tif")).tolist() == [-1000, 1000]


def test_slices_that_imagej_saved_have_no_depth(data):
    with pytest.raises(ValueError, match=r"0\.5 mm.*unknown depth.*spacing=\(DEPTH, 0\.5, 0\.5\)"):
        load(data / "imagej/sequence", open=">300")
    loaded = load(data / "imagej/sequence", open=">300", spacing=(2, 0.5, 0.5))
    assert (loaded.unit, loaded.grid.passable.mean()) == ("mm", 0.75)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_straight_line_is_applied(compression):
    line = {"cf": 0, "c0": -1, "c1": 0.1, "vunit": "HU"}
    path = imagej(options={"compression": compression}, **line)
    assert np.array_equal(values_of(path), (STACK - 10.0) / 10)
    assert passable(read_one(path), 0.3).sum() == 1
    assert values_of(imagej(**line, zeroclip=True)).min() == 0
    assert np.array_equal(values_of(imagej(STACK.astype("f4"), **line)), STACK)


@pytest.mark.parametrize(
    ("function", "coefficients", "at_0", "at_4"),
    [
        (1, (1, 2, 3), 1, 57),
        (2, (1, 2, 3, 4), 1, 313),
        (3, (1, 2, 3, 4, 5), 1, 1593),
        (4, (3, 0.25), 3, 3 * np.e),
        (5, (3, 0.5), 0, 6),
        (6, (3, 2), -3000, 3 * np.log(8)),
        (7, (11, 2, 2, 1), 11, 3),
        (8, (2, 3, 2, 2), 0, 12 / np.e),
        (9, (1, 3, 2), np.nan, 1 + 3 * np.log(2)),
        (10, (1, 0.5, 2, 5), 0, 18),
        (11, (3, 0.25, 1), 4, 1 + 3 / np.e),
        (12, (1, 3, 4, 2), 1 + 2 * np.exp(-2), 3),
        (13, (3, 0.25, 1), 1, 4 - 3 / np.e),
        (21, (), np.log10(510), np.log10(255 / 4)),
    ],
)
def test_imagejs_other_calibrations(function, coefficients, at_0, at_4):
    terms = {f"c{at}": value for at, value in enumerate(coefficients)}
    values = read_one(imagej(STACK.astype("u1"), cf=function, vunit="OD", **terms)).values
    np.testing.assert_allclose(values[:1, :1, :5:4].ravel(), [at_0, at_4])


def test_signed_values_and_optical_density_with_an_inverting_lut():
    signed = STACK.astype("i2") - 100
    assert np.array_equal(values_of(imagej(signed, cf=0, c0=-32768, c1=1, vunit="HU")), signed)
    path = imagej(STACK.astype("u1"), {"photometric": "miniswhite"}, cf=21, vunit="OD")
    assert values_of(path)[0, 0, 0] == 0


@pytest.mark.parametrize("function", [3, 17])
def test_a_calibration_that_cannot_be_applied(function):
    with pytest.raises(ValueError, match=rf"cf={function}\) is unknown or incomplete"):
        read_one(imagej(cf=function, c0=0, c1=1, vunit="OD"))


def test_slices_must_share_their_calibration(workspace):
    (workspace / "slices").mkdir()
    for number in (1, 2):
        imagej(STACK[0], axes="YX", cf=0, c0=number, c1=1, vunit="HU")
        (workspace / "a.tif").rename(f"slices/z{number}.tif")
    with pytest.raises(ValueError, match=r"z2\.tif unlike z1\.tif"):
        read_one("slices")


def test_a_resolution_per_centimetre():
    options = {"resolution": (20_000, 20_000), "resolutionunit": "CENTIMETER"}
    frame = read_one(imagej(options=options, unit="um", spacing=2)).frame
    assert (frame.spacing, frame.unit) == ((2, 0.5, 0.5), "um")
    with pytest.raises(ValueError, match="per cm, but the unit is mm"):
        read_one(imagej(options=options, unit="mm"))
    assert read_one("a.tif", spacing=2).frame.unit == "mm"


def test_other_ways_to_give_a_size():
    with pytest.raises(ValueError, match=r"width of 0.1 cm, but an unknown depth"):
        read_one(imagej(options={"resolution": (10, 10)}, unit="cm"))
    with pytest.raises(ValueError, match="per inch, but the unit is um"):
        read_one(imagej(options={"resolution": (50, 50), "resolutionunit": "INCH"}, unit="um"))
    tifffile.imwrite("a.tif", STACK, resolution=(2, 2), metadata={"spacing": 3, "unit": "um"})
    assert read_one("a.tif").frame.spacing == (3, 0.5, 0.5)


def test_a_known_pixel_with_no_depth_is_refused_but_a_print_resolution_is_no_size():
    tifffile.imwrite("print.tif", STACK, resolution=(300, 300), resolutionunit="INCH")
    assert read_one("print.tif").frame.spacing is None
    tifffile.imwrite("tags.tif", STACK, resolution=(5000, 5000), resolutionunit="CENTIMETER")
    sizes = {"axes": "ZYX", "PhysicalSizeX": 2, "PhysicalSizeY": 2}
    tifffile.imwrite("a.ome.tif", STACK, metadata=sizes)
    for path, size in [("tags.tif", "0.0002 cm"), ("a.ome.tif", "2 um")]:
        with pytest.raises(ValueError, match=f"width of {size}, but an unknown depth"):
            read_one(path)
        assert read_one(path, spacing=(3, 2, 2)).frame.spacing == (3, 2, 2)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_a_plain_stack_that_tifffile_labels_as_channels(kind):
    tifffile.imwrite("a.tif", np.zeros((20, 8, 10), "u1"), **{kind: True})
    assert read_one("a.tif").shape == (20, 8, 10)


@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {}])
@pytest.mark.parametrize(("axes", "meaning"), [("TYX", "4 time points"), ("CYX", "4 channels")])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_time_or_channels_are_not_the_depth(kind, axes, meaning, compression):
    options = {"compression": compression, "photometric": "minisblack", **kind}
    tifffile.imwrite("a.tif", STACK[:4], metadata={"axes": axes}, **options)
    letter = axes[0].lower()
    with pytest.raises(ValueError, match=f"{meaning}.*pick={{'{letter}': 0}}.*pick='{letter}=:'"):
        read_one("a.tif")
    assert np.array_equal(read_one("a.tif", pick={letter: 2}).values, STACK[2])
    assert np.array_equal(values_of("a.tif", pick={letter: ":"}), STACK[:4])


def test_time_kept_as_the_depth_has_no_length():
    path = imagej(HYPERSTACK[0], {"resolution": (2, 2)}, axes="TCYX", unit="um")
    with pytest.raises(ValueError, match=r"5 time points and 3 channels.*pick='t=:,c=0'"):
        read_one(path)
    assert read_one(path, pick="t=1,c=2").frame.spacing == (0.5, 0.5)
    with pytest.raises(ValueError, match="unknown depth"):
        read_one(path, pick="t=:,c=2")
    assert np.array_equal(values_of(path, pick="t=:,c=2", spacing=1), HYPERSTACK[0, :, 2])
    with pytest.raises(ValueError, match="t=: applies only where t stands in place of the depth"):
        read_one(imagej(HYPERSTACK[:, :, 0], axes="TZYX"), pick="t=:")
    with pytest.raises(ValueError, match="a cost file must hold one"):
        load(STACK > 0, cost=imagej(axes="TYX"))


def test_separate_ome_images():
    with tifffile.TiffWriter("a.ome.tif") as tiff:
        for size, page in enumerate(STACK, 1):
            tiff.write(page, metadata={"PhysicalSizeX": size, "PhysicalSizeY": size})
    with pytest.raises(ValueError, match=r"5 separate images.*pick='image=:'"):
        read_one("a.ome.tif")
    assert np.array_equal(values_of("a.ome.tif", pick="image=:", spacing=1), STACK)
    volume = read_one("a.ome.tif", pick="image=3")
    assert np.array_equal(volume.values, STACK[3])
    assert volume.frame.spacing == (4, 4)


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("TZCYX", {"imagej": True}),
        ("CTZYX", {"ome": True, "photometric": "minisblack"}),
        ("ZTCYX", {"photometric": "minisblack"}),
        ("TZYXS", {"photometric": "rgb"}),
        ("TZSYX", {"photometric": "rgb", "planarconfig": "separate"}),
    ],
)
def test_a_channel_and_a_time_point_are_picked(axes, options, compression):
    stored = HYPERSTACK.transpose(["TZCYX".index(axis) for axis in axes.replace("S", "C")])
    tifffile.imwrite("a.tif", stored, metadata={"axes": axes}, compression=compression, **options)
    values = read_one("a.tif", pick="c=2, T=1").values
    assert np.array_equal(values, HYPERSTACK[1, :, 2])
    assert np.array_equal(values[1:4, 2:, 3:5], HYPERSTACK[1, 1:4, 2, 2:, 3:5])
    for pick, cause in [({"c": 0}, "as in pick={'t': 0}"), ({"c": 3}, "c goes from 0 to 2")]:
        with pytest.raises(ValueError, match=cause):
            read_one("a.tif", pick=pick)


def test_one_bit_needs_a_choice_unless_1_is_white():
    tifffile.imwrite("a.tif", STACK < 9, photometric="minisblack")
    assert load("a.tif").grid.passable.sum() == 9
    tifffile.imwrite("a.tif", STACK < 9, photometric="miniswhite")
    with pytest.raises(ValueError, match="1 is black here; say which is open with open=1 or"):
        load("a.tif")
    assert load("a.tif", open=1).grid.passable.sum() == 9


def test_the_world_of_a_tiff():
    options = {"resolution": (4, 2)}
    loaded = load(imagej(options=options, spacing=3, unit="um", xorigin=-8, zorigin=1), open=0)
    assert loaded.axes == ("page", "row", "column")
    assert loaded.to_world((2, 4, 6)).tolist() == [3.5, 2, 3]
    assert loaded.to_index([(3.5, 2, 3), (3.625, 2, 3)]).tolist() == [[2, 4, 6], [2, 4, 6.5]]
    with pytest.raises(ValueError, match="points must be three numbers"):
        loaded.to_index((1, 2))
