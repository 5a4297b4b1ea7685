"""NRRD and MetaImage."""

import bz2
import gzip
import pickle
import re
import zlib

import nibabel
import nrrd as pynrrd
import numpy as np
import pytest
import SimpleITK

import voxpath
from voxpath._limits import TooLargeError
from voxpath.formats import read_one

STORED = np.arange(2 * 3 * 4, dtype=np.uint8).reshape(2, 3, 4)  # k, j, i
BIG_ENDIAN = STORED.astype(">i2").tobytes()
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
    ("write", "line"),
    [(nrrd, "spacings: 2 2 nan"), (nrrd, "spacings: 2 2 0"), (mha, "ElementSpacing = 2 2 0")],
)
def test_a_spacing_that_is_partly_known(tmp_path, write, line):
    with pytest.raises(ValueError, match=r"give spacing=\(2, 2, SIZE\)"):
        read_one(write(tmp_path, line))
    assert read_one(write(tmp_path, line), spacing=3).frame.spacing == (3, 3, 3)


def test_sheared_axes_are_kept(tmp_path):
    for path in (
        nrrd(tmp_path, "space: LPS", "space directions: (1,0,0) (0,1,0) (0,3,4)"),
        mha(tmp_path, "TransformMatrix = 1 0 0 0 1 0 0 0.6 0.8", "ElementSpacing = 1 1 5"),
    ):
        frame = read_one(path).frame
        assert (frame.spacing, frame.to_world((0, 0, 1)).tolist()) == ((1, 1, 5), [0, -3, 4])


def test_a_slope_is_applied(tmp_path):
    lines = ["ElementToIntensityFunctionSlope = 2", "ElementToIntensityFunctionOffset = -9"]
    assert np.array_equal(read_one(mha(tmp_path, *lines)).values, 2.0 * STORED.T - 9)


def test_an_orientation_without_a_matrix_has_two_places(tmp_path):
    needed = read_one(mha(tmp_path, "AnatomicalOrientation = ILA")).frame.place_needed
    line = needed[needed.index("TransformMatrix") :]
    path = mha(tmp_path, "AnatomicalOrientation = ILA", line)
    assert read_one(path).frame.place_needed is None
    SimpleITK.WriteImage(SimpleITK.ReadImage(path, imageIO="MetaImageIO"), tmp_path / "b.mhd")
    assert "AnatomicalOrientation = ILA" in (tmp_path / "b.mhd").read_text()
    assert read_one(mha(tmp_path, "AnatomicalOrientation = RAI")).frame.place_needed is None


@pytest.mark.parametrize(
    ("write", "lines"),
    [
        (nrrd, ["spacings: 1 2 3", "axis mins: 5 6 7"]),
        (nrrd, ["spacings: 1 -2 3", "axis mins: 5 6 7", "centers: node cell node"]),
        (nrrd, ["space: RAS", "space origin: (1,2,3)"]),
        (nrrd, ["space: scanner-xyz", "space directions: (1,0,0) (0,2,0) (0,0,3)"]),
        (nrrd, ["Space: RAS", "SpaceDirections: (1, 0, 0) ( 0,2,0) (0,0,3)", "a:=1", "a:=2"]),
        (nrrd, ["kinds: ??? none Domain", "# type: float", "sizes:=none", "content: a: b"]),
        (mha, ["Position = 1 2 3", "Orientation = 0 1 0 0 0 1 1 0 0", "ElementSize = 4 5 6"]),
        (mha, ["Origin = 7 8 9", "Offset = 1 2 3", "Position = 4 5 6"]),
        (mha, ["Offset = 1 2 3", "Position = 4 5 6"]),
        (mha, ["ImagePosition = 7 8 9"]),
        (mha, ["ElementSpacing: 1 -2 3", "ElementSize = 4 5 6", "", "Comment = a = b"]),
    ],
)
def test_headers_by_hand_place_cells_as_in_itk(tmp_path, write, lines):
    path = write(tmp_path, *lines)
    image = SimpleITK.ReadImage(path, imageIO="MetaImageIO" if write is mha else "")
    for cell in [(0, 0, 0), (3, 2, 1)]:
        left, posterior, superior = image.TransformIndexToPhysicalPoint(cell)
        assert read_one(path).frame.to_world(cell).tolist() == [-left, -posterior, superior]


def test_the_ends_of_the_axes_give_a_spacing(tmp_path):
    lines = ["axis mins: 0 0 0", "axis maxs: 8 8 8", "centers: cell node cell"]
    assert read_one(nrrd(tmp_path, *lines)).frame.spacing == (2, 4, 4)


@pytest.mark.parametrize(("kind", "name"), [("list", "c"), ("vector", "c"), ("time", "t")])
@pytest.mark.parametrize("axis", range(4))
@pytest.mark.parametrize("count", [2, 3])
def test_a_nrrd_axis_that_is_not_space_may_be_anywhere(tmp_path, kind, name, axis, count):
    axis, values = min(axis, count), STORED.T if count == 3 else STORED[0].T
    header = {
        "space": "RAS",
        "kinds": [*["domain"] * axis, kind, *["domain"] * (count - axis)],
        "space directions": np.insert(np.diag([1.0, 2, 3])[:count], axis, np.nan, axis=0),
    }
    pynrrd.write(path := str(tmp_path / "a.nrrd"), np.stack([values, 2 * values], axis), header)
    with pytest.raises(ValueError, match=f"pick={{'{name}': 0}}"):
        read_one(path)
    volume = read_one(path, pick={name: 1})
    assert np.array_equal(volume.values, 2 * values)
    assert volume.frame.to_world([1] * count).tolist() == [1, 2, 3][:count]


@pytest.mark.parametrize("encoding", ["raw", "ascii", "gzip", "bzip2"])
@pytest.mark.parametrize("dtype", ["i1", ">u2", "<i8", ">f4"])
@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr"])
def test_what_pynrrd_writes(tmp_path, encoding, dtype, name):
    pynrrd.write(path := str(tmp_path / name), STORED.astype(dtype), {"encoding": encoding})
    assert np.array_equal(read_one(path).values, STORED)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_each_type_that_itk_writes(tmp_path, dtype):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(STORED.astype(dtype)), tmp_path / "a.mhd")
    values = pickle.loads(pickle.dumps(read_one(tmp_path / "a.mhd").values))
    np.testing.assert_array_equal(np.asarray(values), STORED.T.astype(dtype), strict=True)


@pytest.mark.parametrize(
    ("write", "lines", "options"),
    [
        (nrrd, [], {"encoding": "hex", "data": STORED.tobytes().hex("\n", 5).encode()}),
        (nrrd, ["line skip: 1", "byte skip: 2"], {"data": b"a\nbc" + STORED.tobytes() + b"end"}),
        (nrrd, ["byte skip: -1"], {"data": b"abc" + STORED.tobytes()}),
        (nrrd, ["byteskip: 2"], {"encoding": "gz", "data": gzip.compress(b"ab" + STORED.data)}),
        (nrrd, ["byteskip: -1"], {"encoding": "gz", "data": gzip.compress(b"ab" + STORED.data)}),
        (mha, ["HeaderSize = -1"], {"data": b"abc" + STORED.tobytes()}),
        (mha, ["BinaryData = False"], {"data": " ".join(map(str, STORED.flat)).encode()}),
        (mha, ["ElementType = MET_SHORT", "ElementByteOrderMSB = True"], {"data": BIG_ENDIAN}),
    ],
)
def test_other_ways_to_store_the_values(tmp_path, write, lines, options):
    assert np.array_equal(read_one(write(tmp_path, *lines, **options)).values, STORED.T)


@pytest.mark.parametrize(
    ("name", "files"),
    [
        *(("a.nhdr", files) for files in ("all", "z%02d 1 2 1", "LIST\nz01\nz02", "z%02d 1 2 1 2")),
        *(("a.mhd", files) for files in ("all", "z%02d", "z%02d 1 2 1", "LIST 2D\nz01\nz02")),
    ],
)
def test_no_output_replaces_a_data_file(tmp_path, name, files):
    names = ["all.npy"] if files == "all" else ["z01.npy", "z02.npy"]
    for file, part in zip(names, np.split(STORED, len(names)), strict=True):
        (tmp_path / file).write_bytes(b"abc" + part.tobytes())
    opening = {
        "a.nhdr": "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 4 3 2\nencoding: raw\n"
        "byte skip: 3\ndata file: ",
        "a.mhd": "NDims = 3\nDimSize = 4 3 2\nElementType = MET_UCHAR\n"
        "HeaderSize = 3\nElementDataFile = ",
    }
    path = tmp_path / name
    path.write_text(opening[name] + re.sub(r"all|z\S+", r"\g<0>.npy", files) + "\n")
    assert np.array_equal(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(path)), STORED)
    scan = voxpath.load(path, open=">=0")
    for file in names:
        with pytest.raises(ValueError, match="input"):
            scan.save(scan.grid.field((0, 0, 0)), tmp_path / file)
    assert np.array_equal(read_one(path).values, STORED.T)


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
    with pytest.raises(ValueError, match="48 bytes of values, where 4 x 3 x 2 cells take 24"):
        read_one(write(tmp_path, data=bytes(48)))
    with pytest.raises(ValueError, match="cut short"):
        read_one(write(tmp_path, sizes="5000 5000 5000"))


def test_a_huge_size_is_refused_before_unpacking(tmp_path):
    with pytest.raises(TooLargeError, match="past the limit"):
        read_one(nrrd(tmp_path, sizes="5000 5000 5000", encoding="gzip"))


@pytest.mark.parametrize("kind", ["gzip", "bzip2", "zlib"])
def test_no_damage_to_compressed_values_goes_unseen(tmp_path, kind):
    whole = {"gzip": gzip, "bzip2": bz2, "zlib": zlib}[kind].compress(STORED.tobytes())
    flipped = [whole[:at] + bytes([byte ^ 16]) + whole[at + 1 :] for at, byte in enumerate(whole)]
    for data in [*flipped, whole[:-1], whole[:-5]]:
        if kind == "zlib":
            path = mha(tmp_path, "CompressedData = True", data=data)
        else:
            path = nrrd(tmp_path, encoding=kind, data=data)
        try:
            values = read_one(path).values
        except ValueError:
            continue
        assert len(data) == len(whole)  # and the bit was one such as gzip's date
        assert np.array_equal(values, STORED.T)


def test_gzip_in_two_streams(tmp_path):
    data = b"".join(gzip.compress(plane.tobytes()) for plane in STORED)
    assert np.array_equal(read_one(nrrd(tmp_path, encoding="gzip", data=data)).values, STORED.T)


@pytest.mark.parametrize("suffix", [".nhdr", ".mhd"])
def test_a_header_without_its_values(tmp_path, suffix):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(STORED), tmp_path / f"a{suffix}")
    (tmp_path / "a.raw").unlink()
    with pytest.raises(ValueError, match=r"a\.raw"):
        read_one(tmp_path / f"a{suffix}")


def test_standard_error_is_left_alone(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr("os.dup2")
        read_one(nrrd(tmp_path))
        with pytest.raises(ValueError, match=r"a\.MHA: cut short"):
            read_one(mha(tmp_path, "HeaderSize = 999"))


@pytest.mark.parametrize("name", ["a.nrrd", "a.dcm", "a.h5"])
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
