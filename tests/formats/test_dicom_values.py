"""What DICOM's pixels stand for: scales, compression and segmentations."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import imagecodecs
import numpy as np
import pydicom
import pytest
import SimpleITK
from dicom_writing import STORED, enhanced, item, save, series, values_of
from pydicom import uid
from pydicom.data import get_testdata_file
from pydicom.encaps import encapsulate, generate_frames
from pydicom.pixels import pack_bits

from voxpath.formats import read_one
from voxpath.formats.volumes.dicom_files import opened

pytestmark = pytest.mark.filterwarnings("error")
MASKS = (np.random.default_rng(0).random((5, 3, 5)) < 0.5).astype(np.uint8)  # 15 bits a frame


@pytest.fixture(autouse=True)
def no_noise(capfd):
    yield
    assert capfd.readouterr() == ("", "")


def bundled(name):
    return get_testdata_file(f"{name}.dcm", download=False)


def as_series(name, folder):
    """Make two slices of one of pydicom's files, whose pixels real programs encoded."""
    dataset = pydicom.dcmread(bundled(name))
    dataset.update(item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0], PixelSpacing=[1, 1]))
    for k in range(2):
        dataset.ImagePositionPatient = [0, 0, k]
        dataset.save_as(folder / f"{k}.dcm")
    return folder


@pytest.mark.parametrize(
    "name",
    [
        *("CT_small", "693_J2KI", "J2K_pixelrep_mismatch", "JPEG2000", "JPGExtended", "image_dfl"),
        *(f"MR_small_{kind}" for kind in ("RLE", "bigendian", "implicit", "padded")),
        *(f"MR_small_{kind}" for kind in ("jp2klossless", "jpeg_ls_lossless")),
        *(f"SC_rgb_{kind}" for kind in ("jpeg_gdcm", "jpeg_dcmtk", "jls_lossy_line", "rle")),
        *("JPEGLSNearLossless_16", "SC_jpeg_no_color_transform", "examples_jpeg2k"),
    ],
)
def test_each_compression_is_read_as_itk_reads_it(tmp_path, name, capfd):
    expected = SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(bundled(name)))[0]
    capfd.readouterr()
    expected, channel = (expected[..., 2], 2) if expected.ndim == 3 else (expected, 0)
    values = values_of(as_series(name, tmp_path), pick={"c": channel})
    assert np.array_equal(values[..., 1], expected.T)


@pytest.mark.parametrize("name", ["SC_rgb_rle_16bit", "SC_rgb_rle_32bit", "examples_palette"])
def test_deep_colour_is_read_as_pydicom_reads_it(tmp_path, name):
    dataset = pydicom.dcmread(bundled(name))
    expected = dataset.pixel_array
    if expected.ndim == 2:
        expected = pydicom.pixels.apply_color_lut(expected, dataset)
    values = values_of(as_series(name, tmp_path), pick="c=1")
    assert np.array_equal(values[..., 0], expected[..., 1].T)


@pytest.mark.parametrize("compressor", ["JPEG", "JPEG2000"])
def test_signed_slices_that_itk_compressed(tmp_path, compressor):
    values = np.random.default_rng(0).integers(-2000, 3000, (2, 40, 50), np.int16)
    for k, plane in enumerate(values):
        image = SimpleITK.GetImageFromArray(plane[None])
        tags = {"0008|0060": "CT", "0020|000e": "1.2.3", "0020|0032": f"0\\0\\{k}"}
        for tag, text in tags.items():
            image.SetMetaData(tag, text)
        writer = SimpleITK.ImageFileWriter()
        writer.KeepOriginalImageUIDOn()
        writer.SetFileName(tmp_path / f"{k}.dcm")
        writer.SetImageIO("GDCMImageIO")
        writer.SetCompressor(compressor)
        writer.UseCompressionOn()
        writer.Execute(image)
    assert pydicom.dcmread(tmp_path / "0.dcm").file_meta.TransferSyntaxUID.is_compressed
    assert np.array_equal(values_of(tmp_path), values.T)


@pytest.mark.parametrize("name", ["rtdose", "rtdose_expb", "rtdose_rle"])
def test_a_dose_is_scaled(name):
    dose, volume = pydicom.dcmread(bundled("rtdose")), read_one(bundled(name))
    assert np.array_equal(volume.values, dose.pixel_array.T * float(dose.DoseGridScaling))
    assert volume.frame.spacing == (10, 10, 5)


def test_damaged_run_lengths(tmp_path):
    dose = pydicom.dcmread(bundled("rtdose_rle"))
    frames = list(generate_frames(dose.PixelData, number_of_frames=dose.NumberOfFrames))
    dose.PixelData = encapsulate([frame[:10] + b"\xd7" + frame[11:] for frame in frames])
    dose.save_as(tmp_path / "a.dcm")
    with pytest.raises(ValueError, match="damaged"):
        read_one(tmp_path / "a.dcm")


def test_monochrome1_is_only_about_display(tmp_path):
    series(tmp_path, more=lambda k: {"shown": "MONOCHROME1"})
    assert np.array_equal(values_of(tmp_path), STORED.T)


@pytest.mark.parametrize(("slope", "intercept"), [(1, -1024), (1, 32760), (-900, 5), (1e9, 0)])
def test_no_scale_overflows(tmp_path, slope, intercept):
    series(tmp_path, more=lambda k: {"RescaleSlope": slope, "RescaleIntercept": intercept})
    assert np.array_equal(values_of(tmp_path), STORED.T * float(slope) + intercept)


def test_a_modality_lut_is_applied(tmp_path):
    table = item(LUTDescriptor=[40, 10, 16])
    table.add_new("LUTData", "OW", (np.arange(40, dtype="<u2") ** 2).tobytes())
    series(tmp_path, more=lambda k: {"ModalityLUTSequence": [table]})
    assert np.array_equal(values_of(tmp_path), np.clip(STORED.T - 10, 0, 39) ** 2)


def test_a_file_from_before_signatures(tmp_path):
    for file in list(series(tmp_path).iterdir()):
        dataset = pydicom.dcmread(file)
        dataset.preamble, dataset.file_meta = None, pydicom.FileMetaDataset()
        dataset.save_as(file.with_suffix(".dcm"), implicit_vr=True)
        file.unlink()
    assert np.array_equal(values_of(tmp_path), STORED.T)


def test_pixels_of_more_frames_than_are_described(tmp_path):
    with pytest.raises(ValueError, match="pixels of 3 frames, but describes 1"):
        values_of(series(tmp_path, more=lambda k: {"Rows": 1}))


def test_only_our_own_warnings_are_hidden():
    with opened(bundled("CT_small")), ThreadPoolExecutor(1) as other_thread:
        warnings.warn("from pydicom", stacklevel=1)
        assert isinstance(other_thread.submit(warnings.warn, "theirs").exception(), UserWarning)


def segmentation(depths, segments, masks=MASKS, kind="BINARY", measures=None):
    def which(k):
        return {"SegmentIdentificationSequence": [item(ReferencedSegmentNumber=segments[k])]}

    dataset = enhanced(
        depths,
        masks,
        (lambda k: {}) if kind == "LABELMAP" else which,
        measures or {"SpacingBetweenSlices": 2},
        kind=uid.SegmentationStorage,
        SegmentationType=kind,
        SegmentSequence=[item(SegmentNumber=n, SegmentLabel=f"part {n}") for n in set(segments)],
    )
    if kind == "BINARY":
        dataset.update(item(BitsAllocated=1, BitsStored=1, HighBit=0, PixelData=pack_bits(masks)))
    return dataset


def test_a_liver(data):
    volume = read_one(data / "dicom" / "liver.dcm")
    assert np.bincount(volume.values.ravel())[1:].tolist() == [107_098]
    assert volume.frame.spacing == (0.810547, 0.810547, 1)


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "compressed"])
def test_segments_are_picked_and_share_a_grid(tmp_path, kind):
    masks = MASKS * (200 if kind == "FRACTIONAL" else 1)
    stated = "BINARY" if kind == "compressed" else kind
    dataset = segmentation((0, 2, 8, 2, 10), (1, 1, 1, 2, 2), masks, stated)
    if kind == "compressed":
        frames = [imagecodecs.jpeg2k_encode(m, codecformat="J2K", bitspersample=1) for m in masks]
        dataset.PixelData = encapsulate(frames)
        dataset.file_meta.TransferSyntaxUID = uid.JPEG2000Lossless
    path = save(dataset, tmp_path / "a.dcm")
    with pytest.raises(ValueError, match=r"\(1: 'part 1'; 2: 'part 2'\).*pick={'segment': 1}"):
        read_one(path)
    with pytest.raises(ValueError, match="there is no segment=3"):
        read_one(path, pick="segment=3")
    for segment, levels, frames in ((1, [0, 1, 4], masks[:3]), (2, [1, 5], masks[3:])):
        expected = np.zeros((6, 3, 5))
        expected[levels] = frames
        volume = read_one(path, pick={"segment": segment})
        assert np.array_equal(volume.values, expected.T)
        assert volume.frame.to_world((0, 0, 5)).tolist() == [-10, -20, 10]


def test_a_label_map_gives_its_labels_or_one_of_them(tmp_path):
    labels = MASKS + MASKS[::-1]
    dataset = segmentation((0, 2, 4, 6, 10), (0, 1, 2), labels, "LABELMAP")
    path, expected = save(dataset, tmp_path / "a.dcm"), np.insert(labels, 4, 0, axis=0).T
    assert np.array_equal(values_of(path), expected)
    assert np.array_equal(values_of(path, pick="segment=2"), expected == 2)


def test_frames_that_may_have_lost_their_neighbours(tmp_path):
    path, measures = tmp_path / "a.dcm", {"SliceThickness": 1}
    save(segmentation((0, 1, 2, 5, 6), [1] * 5, measures=measures), path)
    assert values_of(path).shape == (5, 3, 7)
    save(segmentation((0, 2, 4, 6, 8), [1] * 5, measures=measures), path)
    with pytest.raises(ValueError, match="empty ones may be left out"):
        read_one(path)
