"""NRRD and MetaImage."""

import gzip

import nibabel
import numpy as np
import pytest
import SimpleITK

import voxpath
from voxpath._limits import TooLargeError
from voxpath.formats import read_one

STORED = np.arange(2 * 3 * 4, dtype=np.uint8).reshape(2, 3, 4)  # k, j, i
FLIPPED, OBLIQUE = (1, 0, 0, 0, -1, 0, 0, 0, 1), (0.6, -0.48, 0.64, 0.8, 0.36, -0.48, 0, 0.8, 0.6)


def nrrd(folder, *lines, sizes="4 3 2", encoding="raw", data=None):
    opening = ["NRRD0004", "type: uchar", f"dimension: {len(sizes.split())}", f"sizes: {sizes}"]
    header = "\n".join([*opening, f"encoding: {encoding}", *lines, "", ""])
    (folder / "a.nrrd").write_bytes(header.encode() + (data or STORED.tobytes()))
    return folder / "a.nrrd"


def mha(folder, *lines, sizes="4 3 2", data=None):
    opening = ["ObjectType = Image", "NDims = 3", f"DimSize = {sizes}", "ElementType = MET_UCHAR"]
    header = "\n".join([*opening, *lines, "ElementDataFile = LOCAL", ""])
    (folder / "a.MHA").write_bytes(header.encode() + (data or STORED.tobytes()))
    return folder / "a.MHA"


@pytest.fixture(autouse=True)
def no_noise(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("suffix", [".nrrd", ".nhdr", ".mha", ".mhd"])
@pytest.mark.parametrize(("direction", "is_compressed"), [(FLIPPED, False), (OBLIQUE, True)])
def test_cells_lie_where_simpleitk_and_nibabel_put_them(tmp_path, suffix, direction, is_compressed):
    image = SimpleITK.GetImageFromArray(STORED)
    image.SetSpacing((0.25, 0.5, 3))
    image.SetOrigin((10, -20, 30))
    image.SetDirection(direction)
    path, twin = tmp_path / f"a{suffix}", tmp_path / "a.nii"
    SimpleITK.WriteImage(image, twin)
    SimpleITK.WriteImage(image, path, is_compressed)
    loaded = voxpath.load(path, open=">=0")
    assert np.array_equal(read_one(path).values, nibabel.load(twin).dataobj)
    assert loaded.grid.spacing == (0.25, 0.5, 3)
    assert loaded.affine == pytest.approx(nibabel.load(twin).affine, abs=1e-5)
    left, posterior, superior = image.TransformIndexToPhysicalPoint((3, 2, 1))
    assert loaded.to_world((3, 2, 1)) == pytest.approx([-left, -posterior, superior])


@pytest.mark.parametrize(
    ("space", "signs"), [("RAS", (1, 1, 1)), ("LAS", (-1, 1, 1)), ("LPS", (-1, -1, 1))]
)
def test_nrrd_spaces(tmp_path, space, signs):
    lines = ["space directions: (1,0,0) (0,2,0) (0,0,3)", "space origin: (5,6,7)"]
    frame = read_one(nrrd(tmp_path, f"space: {space}", *lines, 'space units: "um" "um" "um"')).frame
    assert frame.to_world((1, 1, 1)).tolist() == list(np.multiply(signs, (6, 8, 10)))
    assert frame.unit == "um"


def test_a_nrrd_space_with_time(tmp_path):
    lines = ["space: RAST", "space directions: (1,0,0,0) (0,2,0,0) (0,0,3,0) (0,0,0,1)"]
    volume = read_one(nrrd(tmp_path, *lines, sizes="2 2 3 2"), pick="t=1")
    assert volume.frame.to_world((1, 1, 1)).tolist() == [1, 2, 3]
    assert np.array_equal(volume.values, STORED[1].reshape(3, 2, 2).T)


def test_spacings_and_units(tmp_path):
    frame = read_one(nrrd(tmp_path, "spacings: 500 -500 2", 'units: "nm" "nm" "microns"')).frame
    assert (frame.spacing, frame.unit, "".join(nibabel.aff2axcodes(frame.affine))) == (
        (0.5, 0.5, 2),
        "um",
        "LAS",
    )
    frame = read_one(mha(tmp_path, "ElementSize = 2 3 4", "DistanceUnits = um")).frame
    assert (frame.spacing, frame.unit) == ((2, 3, 4), "um")
    assert read_one(nrrd(tmp_path)).frame.spacing is read_one(mha(tmp_path)).frame.spacing is None


@pytest.mark.parametrize(
    ("write", "lines", "doubt"),
    [
        (nrrd, ["spacings: 2 2 nan"], "only 2 of the 3 spacings"),
        (nrrd, ["space: RAS", "space directions: (1,0,0) (0,1,0) (0,1,3)"], "sheared"),
        (nrrd, ["kinds: space space time"], "is time"),
        (mha, ["TransformMatrix = 1 0 0 0 1 0 0 0.6 0.8"], "sheared"),
        (mha, ["ElementToIntensityFunctionSlope = 2"], "Slope is not applied"),
        (mha, ["AnatomicalOrientation = LPI"], "LPI is ignored"),
    ],
)
def test_doubts(tmp_path, write, lines, doubt):
    with pytest.warns(UserWarning, match=doubt):
        assert np.array_equal(read_one(write(tmp_path, *lines)).values, STORED.T)


@pytest.mark.parametrize("suffix", [".nrrd", ".mha"])
def test_channels_and_time_points(tmp_path, suffix):
    path, both = tmp_path / f"a{suffix}", np.stack([STORED, 2 * STORED])
    for axis, stored in (("t", both), ("c", np.moveaxis(both, 0, -1))):
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(stored, isVector=axis == "c"), path)
        with pytest.raises(ValueError, match=f"pick={{'{axis}': 0}}"):
            read_one(path)
        assert np.array_equal(read_one(path, pick={axis: 1}).values, 2 * STORED.T)
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(STORED, isVector=True), path)
    with pytest.raises(ValueError, match="pick one image"):
        read_one(path)


@pytest.mark.parametrize("write", [nrrd, mha])
def test_too_few_and_too_many_values(tmp_path, write):
    with pytest.raises(ValueError, match="cut short: there are 20 bytes"):
        read_one(write(tmp_path, data=bytes(20)))
    with pytest.warns(UserWarning, match="48 bytes of values, where 4 x 3 x 2 cells take 24"):
        read_one(write(tmp_path, data=bytes(48)))
    with pytest.raises(TooLargeError, match="past the limit"):
        read_one(write(tmp_path, sizes="5000 5000 5000"))


@pytest.mark.parametrize("suffix", [".nrrd", ".mha"])
def test_damaged_compressed_values(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(STORED), path, True)
    whole = path.read_bytes()
    for content in (whole[:-3], whole[:-15] + b"xx" + whole[-13:]):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="compressed values"):
            read_one(path)


def test_gzip_in_two_streams(tmp_path):
    data = b"".join(gzip.compress(plane.tobytes()) for plane in STORED)
    assert np.array_equal(read_one(nrrd(tmp_path, encoding="gzip", data=data)).values, STORED.T)


@pytest.mark.parametrize("suffix", [".nhdr", ".mhd"])
def test_a_header_without_its_values(tmp_path, suffix):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(STORED), tmp_path / f"a{suffix}")
    (tmp_path / "a.raw").unlink()
    with pytest.raises(ValueError, match=r"a\.raw"):
        read_one(tmp_path / f"a{suffix}")


def test_what_itk_prints_becomes_the_cause(tmp_path):
    with pytest.raises(ValueError, match=r"a\.MHA: damaged or cut short \(data not read"):
        read_one(mha(tmp_path, "HeaderSize = 999"))


@pytest.mark.parametrize("name", ["a.nrrd", "a.mha", "a.dcm", "a.h5"])
def test_the_missing_extra_is_named(tmp_path, monkeypatch, name):
    (tmp_path / name).write_text("x")
    monkeypatch.setattr("voxpath._extras.find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r"a\.\w+: this needs the 'scans' extra"):
        read_one(tmp_path / name)


@pytest.mark.parametrize("written", [".4f", ".6f", ".6g", ".17g"])
def test_rounded_directions_change_no_spacing(tmp_path, written):
    cos, sin = np.cos(0.3), np.sin(0.3)
    directions = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    steps = (",".join(f"{part:{written}}" for part in row) for row in directions / 2)
    lines = ["space: LPS", "space directions: " + " ".join(f"({step})" for step in steps)]
    assert read_one(nrrd(tmp_path, *lines)).frame.spacing == (0.5, 0.5, 0.5)
    matrix = " ".join(f"{part:{written}}" for part in directions.flat)
    lines = [f"TransformMatrix = {matrix}", "ElementSpacing = 0.5 0.5 0.5"]
    assert read_one(mha(tmp_path, *lines)).frame.spacing == (0.5, 0.5, 0.5)


def test_short_directions_are_exact(tmp_path):
    path = nrrd(tmp_path, "space: LPS", "space directions: (1,1,0) (-1,1,0) (0,0,0.5001)")
    assert read_one(path).frame.spacing == pytest.approx((2**0.5, 2**0.5, 0.5001), rel=1e-11)
