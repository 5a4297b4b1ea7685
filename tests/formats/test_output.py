"""Outputs appear whole or not at all, and fields are read back by each format's library."""

import errno
import os

import nibabel
import numpy as np
import pytest
import tifffile
import zarr

from voxpath import Grid, load
from voxpath.formats import read_one, writing
from voxpath.formats.outputs.raster import Raster
from voxpath.formats.outputs.whole_file import whole_file
from voxpath.frame import Frame

FIELD = np.arange(3 * 4 * 3, dtype=np.float32).reshape(3, 4, 3) / 7
FIELD[0, 0, 1] = np.inf
SPACING = (0.3, 2.0, 0.7)
LIKE = Frame(spacing=SPACING, unit="um")


def field_of(distances, frame):
    field = Grid(np.ones(distances.shape, bool)).field((0, 0, 0))
    return Raster(distances, frame, field=field)


def write_field(path, field=FIELD, spacing=SPACING, like=LIKE):
    with writing(path, "a field", []) as write:
        write(field_of(field, like.with_spacing(spacing)))
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("suffix", [".NPY", ".tif", ".ome.TIFF", ".nii", ".Nii.gz", ".zarr"])
@pytest.mark.parametrize("field", [FIELD, FIELD[:, :, :1], FIELD[:, :1]])
def test_a_field_replaces_an_older_one_and_is_read_back(tmp_path, suffix, field):
    path = write_field(tmp_path / f"a{suffix}", FIELD + 1)
    volume = read_one(write_field(path, field))
    expected = np.nan_to_num(field, posinf=-1) if "nii" in suffix.lower() else field
    np.testing.assert_array_equal(volume.values[:, :, :], expected, strict=True)
    assert (volume.frame.spacing, volume.frame.unit) == (
        (None, None) if suffix == ".NPY" else (SPACING, "um")
    )
    assert list(tmp_path.iterdir()) == [path]


def test_tifffile_reads_a_field(tmp_path):
    with tifffile.TiffFile(write_field(tmp_path / "a.tif")) as tiff:
        assert np.array_equal(tiff.asarray(), FIELD)
        assert tiff.series[0].axes == "ZYX"
        assert (tiff.imagej_metadata["spacing"], tiff.imagej_metadata["unit"]) == (0.3, "um")
        assert tiff.pages[0].resolution == pytest.approx((1 / 0.7, 1 / 2))


@pytest.mark.parametrize("unit", [None, "Å"])
def test_a_tiff_keeps_odd_spacings_and_units(tmp_path, unit):
    spacing = (1e-9, 3.3e-7, 12345.678)
    like = Frame(unit=unit)
    volume = read_one(write_field(tmp_path / "a.tif", spacing=spacing, like=like))
    assert (volume.frame.spacing, volume.frame.unit) == (pytest.approx(spacing, rel=1e-9), unit)


def test_zarr_reads_a_field(tmp_path):
    field = np.arange(130 * 2 * 2, dtype=np.float32).reshape(130, 2, 2)
    array = zarr.open_array(write_field(tmp_path / "a.zarr", field), mode="r")
    assert np.array_equal(array[:], field)
    assert array.metadata.zarr_format == 3
    mark = {"format": 3, "finished": True, "costs": False}
    assert [array.attrs[key] for key in ("spacing", "unit", "voxpath")] == [[*SPACING], "um", mark]


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 1, 0.5)])
def test_nibabel_reads_a_field_with_the_affine_of_its_source(tmp_path, scale):
    affine = np.array([[0, -3, 0, 10], [2, 0, 0, 20], [0, 0, 4, 30], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(FIELD, affine), tmp_path / "source.nii")
    like = read_one(tmp_path / "source.nii").frame
    spacing = tuple(np.multiply(like.spacing, scale))
    image = nibabel.load(write_field(tmp_path / "a.nii.gz", spacing=spacing, like=like))
    assert np.array_equal(image.dataobj, np.nan_to_num(FIELD, posinf=-1))
    assert np.allclose(image.affine, affine * [*scale, 1])
    assert np.allclose(image.header.get_zooms(), spacing)


@pytest.mark.parametrize("name", ["new.npy", "old.npy", "new.zarr", "old.zarr"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, RuntimeError])
def test_a_failure_leaves_all_as_it_was(tmp_path, name, failure):
    write_field(tmp_path / "old.npy")
    write_field(tmp_path / "old.zarr")
    before = contents(tmp_path)
    with pytest.raises(failure), writing(tmp_path / name, "a field", []) as write:
        write(field_of(FIELD + 1, LIKE))
        raise failure
    assert contents(tmp_path) == before


def test_a_full_disk_is_one_line(tmp_path):
    with pytest.raises(ValueError, match=r"a\.csv: full"), whole_file(tmp_path / "a.csv", []):
        raise OSError(errno.ENOSPC, "full")
    assert not contents(tmp_path)


@pytest.mark.parametrize(
    ("output", "source", "cause"),
    [
        ("in.npy", "in.npy", "is the input"),
        ("slices/../in.npy", "in.npy", "is the input"),
        ("soft.npy", "in.npy", "is the input"),
        ("in.npy", "soft.npy", "is the input"),
        ("hard.npy", "in.npy", "is the input"),
        ("in.npy", "slices", "is the input"),
        ("slices/z9.tif", "slices", "lies inside the input"),
        ("field.zarr", "field.zarr/c", "holds the input"),
        ("nowhere/a.npy", "in.npy", "there is no folder"),
        ("folder.npy", "in.npy", "it is a folder"),
        ("pipe.npy", "in.npy", "not a plain file"),
        ("foreign.zarr", "in.npy", "not a finished field that voxpath wrote"),
        ("a.npz", "in.npy", r"known ones are \.npy, \.tif, \.tiff, \.nii, \.nii\.gz, \.nrrd"),
    ],
)
def test_outputs_that_are_refused_on_entry(tmp_path, output, source, cause):
    write_field(tmp_path / "in.npy")
    write_field(tmp_path / "field.zarr")
    zarr.create_array(tmp_path / "foreign.zarr", data=FIELD)
    (tmp_path / "soft.npy").symlink_to("in.npy")
    (tmp_path / "hard.npy").hardlink_to(tmp_path / "in.npy")
    (tmp_path / "folder.npy").mkdir()
    (tmp_path / "slices").mkdir()
    (tmp_path / "slices/z1.tif").symlink_to("../in.npy")
    os.mkfifo(tmp_path / "pipe.npy")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=cause):
        writing(tmp_path / output, "a field", ["-", tmp_path / source]).__enter__()
    assert contents(tmp_path) == before


def test_a_folder_that_appears_during_the_search_is_left_alone(tmp_path):
    path = tmp_path / "a.zarr"
    with pytest.raises(ValueError, match="exists"), writing(path, "a field", []) as write:
        write(field_of(FIELD, LIKE))
        path.mkdir()
        (path / "notes").write_text("mine")
    assert contents(tmp_path) == {path: False, path / "notes": b"mine"}


def test_an_output_is_written_through_a_link(tmp_path):
    (tmp_path / "link.csv").symlink_to("real")
    with whole_file(tmp_path / "link.csv", []) as draft:
        assert draft.suffix == ".csv"
        draft.write_text("new")
    assert (tmp_path / "real").read_text() == "new"


@pytest.mark.parametrize(("name", "mode"), [("a.npy", 0o600), ("a.zarr", 0o700)])
def test_a_replaced_output_keeps_its_mode(tmp_path, name, mode):
    write_field(tmp_path / name).chmod(mode)
    assert write_field(tmp_path / name).stat().st_mode & 0o777 == mode


@pytest.mark.parametrize("header", ["a.nhdr", "a.mhd"])
def test_an_output_may_not_be_the_data_behind_a_header(tmp_path, header):
    (tmp_path / "a.npy").write_bytes(bytes([1] * 8))
    (tmp_path / "a.nhdr").write_text(
        "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: a.npy\n"
    )
    (tmp_path / "a.mhd").write_text(
        "NDims = 3\nDimSize = 2 2 2\nElementType = MET_UCHAR\nElementDataFile = a.npy\n"
    )
    scan = load(tmp_path / header, open=1)
    with pytest.raises(ValueError, match="is the input"):
        scan.save(scan.field((0, 0, 0)), tmp_path / "a.npy")
