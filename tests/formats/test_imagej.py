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
    with pytest.warns(UserWarning, match=r"0\.5 mm.*unknown depth.*spacing=\(DEPTH, 0\.5, 0\.5\)"):
        loaded = load(data / "imagej/sequence", open=">300")
    assert (loaded.grid.spacing, loaded.unit, loaded.grid.passable.mean()) == (
        (1, 1, 1),
        None,
        0.75,
    )
    assert load(data / "imagej/sequence", open=">300", spacing=(2, 0.5, 0.5)).unit == "mm"


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_straight_line_is_applied(compression):
    line = {"cf": 0, "c0": -1, "c1": 0.1, "vunit": "HU"}
    path = imagej(options={"compression": compression}, **line)
    assert np.array_equal(values_of(path), (STACK - 10.0) / 10)
    assert passable(read_one(path), 0.3).sum() == 1
    assert values_of(imagej(**line, zeroclip=True)).min() == 0
    assert np.array_equal(values_of(imagej(STACK.astype("f4"), **line)), STACK)


def test_any_other_calibration_gets_a_warning():
    with pytest.warns(UserWarning, match="cf=1.*not applied"):
        assert np.array_equal(values_of(imagej(cf=1, c0=0, c1=1, c2=2, vunit="OD")), STACK)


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
    with pytest.warns(UserWarning, match="per cm, but the unit is mm"):
        assert read_one(imagej(options=options, unit="mm")).frame.spacing == (1, 5e-5, 5e-5)


def test_other_ways_to_give_a_size():
    with pytest.warns(UserWarning, match="width of 0.1 cm, but an unknown depth"):
        read_one(imagej(options={"resolution": (10, 10)}, unit="cm"))
    with pytest.warns(UserWarning, match="per inch, but the unit is um"):
        read_one(imagej(options={"resolution": (50, 50), "resolutionunit": "INCH"}, unit="um"))
    tifffile.imwrite("a.tif", STACK, resolution=(2, 2), metadata={"spacing": 3, "unit": "um"})
    assert read_one("a.tif").frame.spacing == (3, 0.5, 0.5)


def test_a_known_pixel_with_no_depth_gets_a_warning_but_a_print_resolution_none():
    tifffile.imwrite("print.tif", STACK, resolution=(300, 300), resolutionunit="INCH")
    assert read_one("print.tif").frame.spacing is None
    tifffile.imwrite("tags.tif", STACK, resolution=(5000, 5000), resolutionunit="CENTIMETER")
    sizes = {"axes": "ZYX", "PhysicalSizeX": 2, "PhysicalSizeY": 2}
    tifffile.imwrite("a.ome.tif", STACK, metadata=sizes)
    for path, size in [("tags.tif", "0.0002 cm"), ("a.ome.tif", "2 um")]:
        with pytest.warns(UserWarning, match=f"width of {size}, but an unknown depth"):
            assert read_one(path).frame.spacing is None


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_a_plain_stack_that_tifffile_labels_as_channels(kind):
    tifffile.imwrite("a.tif", np.zeros((20, 8, 10), "u1"), **{kind: True})
    assert read_one("a.tif").shape == (20, 8, 10)


@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {}])
@pytest.mark.parametrize(("axes", "meaning"), [("TYX", "5 time points"), ("CYX", "5 channels")])
def test_time_or_channels_as_depth_get_a_warning(kind, axes, meaning):
    tifffile.imwrite("a.tif", STACK, metadata={"axes": axes}, **kind)
    with pytest.warns(UserWarning, match=meaning) as caught:
        assert np.array_equal(values_of("a.tif"), STACK)
    assert caught[0].filename == __file__


def test_separate_ome_images_get_a_warning():
    with tifffile.TiffWriter("a.ome.tif") as tiff:
        for page in STACK:
            tiff.write(page)
    with pytest.warns(UserWarning, match="5 separate images"):
        assert np.array_equal(values_of("a.ome.tif"), STACK)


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


@pytest.mark.parametrize(
    ("photometric", "shade"), [("minisblack", "white"), ("miniswhite", "black")]
)
def test_one_bit_gets_a_warning_unless_the_user_chooses(photometric, shade):
    tifffile.imwrite("a.tif", STACK < 9, photometric=photometric)
    with pytest.warns(UserWarning, match=f"1 is taken as open, which is {shade}"):
        assert load("a.tif").grid.passable.sum() == 9
    assert load("a.tif", open=1).grid.passable.sum() == 9


def test_the_world_of_a_tiff():
    options = {"resolution": (4, 2)}
    loaded = load(imagej(options=options, spacing=3, unit="um", xorigin=-8, zorigin=1), open=0)
    assert loaded.axes == ("page", "row", "column")
    assert loaded.to_world((2, 4, 6)).tolist() == [3.5, 2, 3]
    assert loaded.to_index([(3.5, 2, 3), (3.625, 2, 3)]).tolist() == [[2, 4, 6], [2, 4, 6.5]]
    with pytest.raises(ValueError, match="points must be three numbers"):
        loaded.to_index((1, 2))
