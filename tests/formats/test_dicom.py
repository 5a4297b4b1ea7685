"""Where the slices of a DICOM series or a multi-frame file lie."""

import pickle
import shutil

import numpy as np
import pytest
import SimpleITK
from dicom_writing import AXIAL, STORED, decimals, enhanced, image, item, save, series, values_of
from pydicom import uid
from pydicom.data import get_testdata_file

import voxpath
from voxpath._limits import TooLargeError
from voxpath.formats import read_one

pytestmark = pytest.mark.filterwarnings("error")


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
    series(tmp_path, more=lambda k: {"RescaleSlope": 1 + k / 4, "RescaleIntercept": -1024})
    values = pickle.loads(pickle.dumps(read_one(tmp_path).values))
    (tmp_path / "a5").unlink()
    expected = STORED.T * (1 + np.arange(5) / 4) - 1024
    assert np.array_equal(values[1:, :2, :4], expected[1:, :2, :4])


def test_a_tilted_gantry_keeps_its_places(tmp_path):
    frame = read_one(series(tmp_path, step=(0, 0.6, 0.8))).frame
    assert frame.to_world((0, 0, 4)) == pytest.approx([-10, -24.8, 36.4])
    assert frame.spacing == (0.25, 0.5, 2)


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
        ({"ImageOrientationPatient": decimals(0, 1, 0, 0, 0, -1)}, "a7 is not parallel"),
        ({"PixelSpacing": decimals(1, 1)}, "pixels of different sizes"),
        ({"Rows": 4, "Columns": 3}, "slices of different sizes"),
        ({"ImagePositionPatient": decimals(11, 20, 34)}, "a7 lies 1 mm from its place"),
        ({"ImageType": ["ORIGINAL", "MOSAIC"]}, "mosaic"),
    ],
)
def test_one_odd_slice(tmp_path, tags, cause):
    with pytest.raises(ValueError, match=cause):
        read_one(series(tmp_path, more=lambda k: tags if k == 2 else {}))


def test_several_series(tmp_path):
    other = {"SeriesInstanceUID": "1.2.4", "SeriesNumber": 12, "SeriesDescription": "Lung"}
    series(series(tmp_path), (0, 3), more=lambda k: other, at="b")
    with pytest.raises(ValueError, match=r"2 series \(3: 5 slices; 12: 'Lung', 2 slices\).*array="):
        read_one(tmp_path)
    assert read_one(tmp_path, array=12).frame.spacing == (0.25, 0.5, 3)


def test_other_files_beside_a_series_are_passed_over(tmp_path):
    series(tmp_path)
    for name in ("reportsi.dcm", "rtplan.dcm", "rtstruct.dcm", "waveform_ecg.dcm"):
        shutil.copy(get_testdata_file(name, download=False), tmp_path)
    for name in ("DICOMDIR", "notes.txt", "preview.png"):
        (tmp_path / name).write_text("x")
    assert np.array_equal(values_of(tmp_path), STORED.T)


@pytest.mark.parametrize("kept", [-10, -30, -36, 140, 180, 200, 300, 400])
def test_a_slice_that_is_cut_short_is_named(tmp_path, kept):
    last = series(tmp_path) / "a5"
    last.write_bytes(last.read_bytes()[:kept])
    with pytest.raises(ValueError, match=r"a5: (damaged|cut short)"):
        values_of(tmp_path)


def test_slices_with_no_place_go_by_number(tmp_path):
    series(tmp_path, more=lambda k: {"ImagePositionPatient": None})
    with pytest.raises(ValueError, match=r"where they lie; give spacing=\(0.25, 0.5, DEPTH"):
        read_one(tmp_path)
    assert np.array_equal(values_of(tmp_path, spacing=1), STORED.T)
    (tmp_path / "a7").unlink()
    with pytest.raises(ValueError, match="missing between a8 and a6"):
        read_one(tmp_path)


@pytest.mark.parametrize("name", ["a.dcm", "IM1", "a.IMA", "1.2.840.5", "a.img", "a.dat"])
def test_one_slice_points_to_its_folder(tmp_path, name):
    with pytest.raises(ValueError, match="give the folder"):
        read_one(save(image(STORED[0]), tmp_path / name))


@pytest.mark.parametrize("depths", [(0, 3, 6, 9, 12), (12, 9, 6, 3, 0), (0, 6, 12, 3, 9)])
@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian])
def test_frames_are_put_in_order_and_each_has_its_slope(tmp_path, depths, syntax):
    def scale(k):
        return {"PixelValueTransformationSequence": [item(RescaleSlope=k + 1, RescaleIntercept=-9)]}

    expected = (STORED.T * np.arange(1, 6) - 9)[..., np.argsort(depths)]
    for path in (save(enhanced(depths, each=scale), tmp_path / "a.DCM", syntax), tmp_path):
        volume = read_one(path)
        assert np.array_equal(volume.values, expected)
        assert volume.frame.to_world((2, 2, 4)).tolist() == [-10.5, -21, 12]


def test_a_lost_frame(tmp_path):
    with pytest.raises(ValueError, match=r"missing between frame 3 of a\.dcm and frame 4"):
        read_one(save(enhanced((0, 1, 2, 4, 5)), tmp_path / "a.dcm"))


@pytest.mark.parametrize(("gap", "lowest", "order"), [(3, 30, 1), (-3, 18, -1)])
def test_spect_lies_where_its_detector_says(tmp_path, gap, lowest, order):
    detector = item(ImagePositionPatient=[10, 20, 30], ImageOrientationPatient=list(AXIAL))
    spect = image(STORED, uid.NuclearMedicineImageStorage, DetectorInformationSequence=[detector])
    spect.update(item(SliceVector=[1, 2, 3, 4, 5], SpacingBetweenSlices=gap, PixelSpacing=[2, 1]))
    volume = read_one(save(spect, tmp_path / "a.dcm"))
    assert np.array_equal(volume.values, STORED[::order].T)
    assert volume.frame.to_world((1, 1, 1)).tolist() == [-11, -22, lowest + 3]
    spect.SliceVector = [1, 2, 3, 1, 2]  # gated
    with pytest.raises(ValueError, match="lie in the same place"):
        read_one(save(spect, tmp_path / "a.dcm"))


def test_the_moments_of_a_film_are_not_its_depth(tmp_path):
    path = save(image(STORED, FrameTime=40, PixelSpacing=[2, 1]), tmp_path / "a.dcm")
    with pytest.raises(ValueError, match=r"pick={'t': 0}"):
        read_one(path)
    volume = read_one(path, pick="t=2")
    assert np.array_equal(volume.values, STORED[2].T)
    assert volume.frame.spacing == (1, 2)


def test_frames_as_simpleitk_writes_them(tmp_path):
    image = SimpleITK.GetImageFromArray(STORED.astype("u2"))
    image.SetSpacing((0.25, 0.5, 3))
    image.SetOrigin((1, 2, 3))
    SimpleITK.WriteImage(image, tmp_path / "a.dcm")
    volume = read_one(tmp_path / "a.dcm")
    assert np.array_equal(volume.values, STORED.T)
    assert volume.frame.to_world((2, 2, 4)).tolist() == [-1.5, -3, 15]


def test_the_size_is_checked_before_reading(tmp_path, monkeypatch):
    path = save(enhanced(range(5)), tmp_path / "a.dcm")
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
        return {"ImagePositionPatient": decimals(*map(float, rounded)), "SliceThickness": thickness}

    assert read_one(series(tmp_path, directions=directions, more=tags)).frame.spacing[2] == gap


@pytest.mark.parametrize("gap", [0.61, 0.501, 1.0001])
def test_a_gap_that_is_nearly_round_is_kept(tmp_path, gap):
    series(tmp_path, (0, gap), more=lambda k: {"SliceThickness": decimals(round(gap, 1))})
    assert read_one(tmp_path).frame.spacing[2] == gap


def test_an_oblique_stack_may_be_uneven(tmp_path):
    with pytest.raises(ValueError, match="uneven"):
        read_one(series(tmp_path, (0, 0.5, 1, 1.53, 2.03), (0.6, 0.8, 0, -0.48, 0.36, 0.8)))
