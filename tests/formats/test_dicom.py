"""DICOM series and multi-frame files, written here byte by byte."""

import pickle
import struct

import numpy as np
import pytest
import SimpleITK

import voxpath
from voxpath._limits import TooLargeError
from voxpath.formats import read_one

STORED = np.arange(5 * 3 * 4, dtype="<i2").reshape(5, 3, 4)  # slice, row, column
CT, ENHANCED_CT, REPORT = (f"1.2.840.10008.5.1.4.1.1.{end}" for end in ("2", "2.1", "88.11"))
POSITION, DIRECTIONS, PIXEL_SPACING = 0x00200032, 0x00200037, 0x00280030
INTERCEPT, SLOPE, ROWS, COLUMNS = 0x00281052, 0x00281053, 0x00280010, 0x00280011
FRAMES, SERIES_UID, SERIES_NUMBER = 0x00280008, 0x0020000E, 0x00200011
AXIAL = (1, 0, 0, 0, 1, 0)


def decimals(*numbers):
    return "DS", "\\".join(f"{number:.9g}" for number in numbers)


def encoded(tags):
    """Explicit little-endian. A sequence is a list of dictionaries, and None is left out."""
    content = b""
    for tag, (kind, value) in sorted(item for item in tags.items() if item[1]):
        if kind == "SQ":
            items = map(encoded, value)
            value = b"".join(b"\xfe\xff\x00\xe0" + struct.pack("<I", len(i)) + i for i in items)
        elif kind in ("US", "UL"):
            value = struct.pack("<H" if kind == "US" else "<I", value)
        elif isinstance(value, str):
            value = value.encode() + (b"\0" if kind == "UI" else b" ") * (len(value) % 2)
        length = struct.pack("<2xI" if kind in ("SQ", "OW") else "<H", len(value))
        content += struct.pack("<HH", *divmod(tag, 1 << 16)) + kind.encode() + length + value
    return content


def write(path, pixels, tags, kind=CT):
    meta = encoded({0x00020002: ("UI", kind), 0x00020010: ("UI", "1.2.840.10008.1.2.1")})
    usual = {
        0x00080016: ("UI", kind),
        SERIES_UID: ("UI", "1.2.3"),
        SERIES_NUMBER: ("IS", "3"),
        0x00280002: ("US", 1),
        0x00280004: ("CS", "MONOCHROME2"),
        ROWS: ("US", pixels.shape[-2]),
        COLUMNS: ("US", pixels.shape[-1]),
        0x00280100: ("US", 16),
        0x00280101: ("US", 16),
        0x00280102: ("US", 15),
        0x00280103: ("US", 1),
        0x7FE00010: ("OW", pixels.tobytes()),
    }
    opening = bytes(128) + b"DICM" + encoded({0x00020000: ("UL", len(meta))}) + meta
    path.write_bytes(opening + encoded(usual | tags))
    return path


def series(folder, depths=(0, 2, 4, 6, 8), directions=AXIAL, step=None, more=lambda k: {}, at="a"):
    """Name the files against their order, and with no suffix, as some scanners do."""
    step = np.cross(directions[:3], directions[3:]) if step is None else np.array(step)
    for k, depth in enumerate(depths):
        tags = {
            POSITION: decimals(*((10, 20, 30) + depth * step)),
            DIRECTIONS: decimals(*directions),
            PIXEL_SPACING: decimals(0.5, 0.25),
            0x00200013: ("IS", str(k + 1)),
        }
        write(folder / f"{at}{9 - k}", STORED[k], tags | more(k))
    return folder


def enhanced(path, depths, slopes=(2,) * 5):
    shared = {
        0x00209116: ("SQ", [{DIRECTIONS: decimals(*AXIAL)}]),
        0x00289110: ("SQ", [{PIXEL_SPACING: decimals(0.5, 0.25)}]),
    }
    each = [
        {
            0x00209113: ("SQ", [{POSITION: decimals(10, 20, depth)}]),
            0x00289145: ("SQ", [{INTERCEPT: decimals(-1000), SLOPE: decimals(slope)}]),
        }
        for depth, slope in zip(depths, slopes, strict=True)
    ]
    tags = {FRAMES: ("IS", "5"), 0x52009229: ("SQ", [shared]), 0x52009230: ("SQ", each)}
    return write(path, STORED, tags, ENHANCED_CT)


def values_of(path, **options):
    return read_one(path, **options).values[:, :, :]


@pytest.fixture(autouse=True)
def no_noise(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "directions", [AXIAL, (-1, 0, 0, 0, 1, 0), (0, 1, 0, 0, 0, -1), (0.6, 0.8, 0, -0.48, 0.36, 0.8)]
)
def test_a_series_lies_where_simpleitk_puts_it(tmp_path, directions):
    series(tmp_path, directions=directions)
    image = SimpleITK.ReadImage(SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path)))
    loaded = voxpath.load(tmp_path, open=">=0")
    assert (loaded.axes, loaded.unit) == (("i", "j", "k"), "mm")
    assert loaded.grid.spacing == (0.25, 0.5, 2)
    assert np.array_equal(values_of(tmp_path), STORED.T)
    for cell in [(0, 0, 0), (3, 1, 4), (1, 2, 2)]:
        left, posterior, superior = image.TransformIndexToPhysicalPoint(cell)
        assert loaded.to_world(cell) == pytest.approx([-left, -posterior, superior])


def test_each_slice_has_its_own_slope_and_is_read_lazily(tmp_path):
    series(tmp_path, more=lambda k: {SLOPE: decimals(1 + k / 4), INTERCEPT: decimals(-1024)})
    values = pickle.loads(pickle.dumps(read_one(tmp_path).values))
    (tmp_path / "a5").unlink()
    expected = STORED.T * (1 + np.arange(5) / 4) - 1024
    assert np.array_equal(values[1:, :2, :4], expected[1:, :2, :4])


def test_a_tilted_gantry_keeps_its_places_and_warns(tmp_path):
    with pytest.warns(UserWarning, match="sheared"):
        loaded = voxpath.load(series(tmp_path, step=(0, 0.6, 0.8)), open=">=0")
    assert loaded.to_world((0, 0, 4)) == pytest.approx([-10, -24.8, 36.4])


@pytest.mark.parametrize(
    ("depths", "cause"),
    [
        ((0, 2, 6, 8, 10), "a slice is missing between a8 and a7"),
        ((0, 2, 4, 10, 12), "2 slices are missing between a7 and a6"),
        ((0, 2, 4, 6.5, 8.5), "uneven: 2.5 mm between a7 and a6, but 2 elsewhere"),
        ((0, 1, 2, 4, 6), "uneven"),
        ((0, 2, 2, 4, 6), "a7 and a8 lie in the same place"),
        ((0,), "one slice"),
    ],
)
def test_stacks_that_are_not_even(tmp_path, depths, cause):
    with pytest.raises(ValueError, match=cause):
        read_one(series(tmp_path, depths))


def test_rounded_positions_are_even(tmp_path):
    assert read_one(series(tmp_path, (0, 0.62, 1.25, 1.88, 2.5))).frame.spacing[2] == 0.625


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({DIRECTIONS: decimals(0, 1, 0, 0, 0, -1)}, "a7 is not parallel"),
        ({PIXEL_SPACING: decimals(1, 1)}, "pixels of different sizes"),
        ({ROWS: ("US", 4), COLUMNS: ("US", 3)}, "slices of different sizes"),
        ({POSITION: decimals(11, 20, 34)}, "a7 lies 1 mm from its place"),
        ({0x00080008: ("CS", "ORIGINAL\\MOSAIC")}, "mosaic"),
    ],
)
def test_one_odd_slice(tmp_path, tags, cause):
    with pytest.raises(ValueError, match=cause):
        read_one(series(tmp_path, more=lambda k: tags if k == 2 else {}))


def test_several_series(tmp_path):
    other = {SERIES_UID: ("UI", "1.2.4"), SERIES_NUMBER: ("IS", "12"), 0x0008103E: ("LO", "Lung")}
    series(series(tmp_path), (0, 3), more=lambda k: other, at="b")
    with pytest.raises(ValueError, match=r"2 series \(3: 5 slices; 12: 'Lung', 2 slices\).*array="):
        read_one(tmp_path)
    assert read_one(tmp_path, array=12).frame.spacing == (0.25, 0.5, 3)


def test_other_files_beside_a_series_are_passed_over(tmp_path):
    write(series(tmp_path) / "report.dcm", STORED[0], {0x7FE00010: None}, REPORT)
    for name in ("DICOMDIR", "notes.txt", "preview.png"):
        (tmp_path / name).write_text("x")
    assert np.array_equal(values_of(tmp_path), STORED.T)


@pytest.mark.parametrize("kept", [-10, -30, 200])
def test_a_slice_that_is_cut_short_is_named(tmp_path, kept):
    last = series(tmp_path) / "a5"
    last.write_bytes(last.read_bytes()[:kept])
    with pytest.raises(ValueError, match=r"a5: (damaged|cut short)"):
        values_of(tmp_path)


def test_slices_with_no_place_go_by_number(tmp_path):
    series(tmp_path, more=lambda k: {POSITION: None})
    with pytest.warns(UserWarning, match=r"lengths count cells; give spacing=\(0.25, 0.5, DEPTH"):
        assert np.array_equal(values_of(tmp_path), STORED.T)
    (tmp_path / "a7").unlink()
    with pytest.raises(ValueError, match="missing between a8 and a6"):
        read_one(tmp_path)


@pytest.mark.parametrize("name", ["a.dcm", "IM1", "a.IMA", "1.2.840.5", "a.img", "a.dat"])
def test_one_slice_points_to_its_folder(tmp_path, name):
    with pytest.raises(ValueError, match="give the folder"):
        read_one(write(tmp_path / name, STORED[0], {}))


@pytest.mark.parametrize("depths", [(0, 3, 6, 9, 12), (12, 9, 6, 3, 0), (0, 6, 12, 3, 9)])
def test_frames_are_put_in_order_and_rescaled(tmp_path, depths):
    for path in (enhanced(tmp_path / "a.DCM", depths), tmp_path):
        volume = read_one(path)
        assert np.array_equal(volume.values, 2 * STORED[np.argsort(depths)].T - 1000)
        assert volume.frame.to_world((2, 2, 4)).tolist() == [-10.5, -21, 12]


def test_frames_that_itk_would_misread(tmp_path):
    with pytest.raises(ValueError, match=r"missing between frame 3 of a\.dcm and frame 4"):
        read_one(enhanced(tmp_path / "a.dcm", (0, 1, 2, 4, 5)))
    with pytest.raises(ValueError, match="differ in rescale slope"):
        read_one(enhanced(tmp_path / "a.dcm", range(5), slopes=(1, 1, 2, 1, 1)))


@pytest.mark.parametrize(
    ("tags", "doubt"),
    [({0x00280004: ("CS", "MONOCHROME1")}, "inverts"), ({0x3004000E: decimals(0.5)}, "dose")],
)
def test_values_that_are_not_what_the_file_means(tmp_path, tags, doubt):
    with pytest.warns(UserWarning, match=doubt):
        read_one(series(tmp_path, more=lambda k: tags))


def test_frames_as_simpleitk_writes_them(tmp_path):
    image = SimpleITK.GetImageFromArray(STORED.astype("u2"))
    image.SetSpacing((0.25, 0.5, 3))
    image.SetOrigin((1, 2, 3))
    SimpleITK.WriteImage(image, tmp_path / "a.dcm")
    volume = read_one(tmp_path / "a.dcm")
    assert np.array_equal(volume.values, STORED.T)
    assert volume.frame.to_world((2, 2, 4)).tolist() == [-1.5, -3, 15]


def test_the_size_is_checked_before_reading(tmp_path, monkeypatch):
    path = enhanced(tmp_path / "a.dcm", range(5))
    monkeypatch.setattr("voxpath._limits._NOT_WORTH_ASKING", 0)
    monkeypatch.setattr("voxpath._limits.free_memory", lambda: 100)
    with pytest.raises(TooLargeError, match=r"a\.dcm: a grid of 4 x 3 x 5"):
        read_one(path)


@pytest.mark.parametrize("written", [".2f", ".3f", ".5f", ".6g", "float32"])
@pytest.mark.parametrize(("gap", "is_stated"), [(0.5, False), (0.625, True)])
@pytest.mark.parametrize("angle", [0, 0.3, 0.8])
def test_rounding_changes_no_oblique_gap(tmp_path, written, gap, is_stated, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    directions = np.round([0.6, 0.8, 0, -0.8 * cos, 0.6 * cos, sin], 6)
    normal = np.array([0.8 * sin, -0.6 * sin, cos])

    def tags(k):
        exact = (10.003, -20.004, 99.006) + k * gap * normal
        rounded = [np.float32(at) if written == "float32" else f"{at:{written}}" for at in exact]
        thickness = decimals(gap if is_stated else 2 * gap)
        return {POSITION: decimals(*map(float, rounded)), 0x00180050: thickness}

    assert read_one(series(tmp_path, directions=directions, more=tags)).frame.spacing[2] == gap


@pytest.mark.parametrize("gap", [0.61, 0.501, 1.0001])
def test_a_gap_that_is_nearly_round_is_kept(tmp_path, gap):
    series(tmp_path, (0, gap), more=lambda k: {0x00180050: decimals(round(gap, 1))})
    assert read_one(tmp_path).frame.spacing[2] == gap


def test_an_oblique_stack_may_be_uneven(tmp_path):
    with pytest.raises(ValueError, match="uneven"):
        read_one(series(tmp_path, (0, 0.5, 1, 1.53, 2.03), (0.6, 0.8, 0, -0.48, 0.36, 0.8)))
