"""NumPy, NIfTI and Zarr files, and what all formats share."""

import gzip
import pickle
import subprocess
import sys
import zipfile

import nibabel
import numpy as np
import pytest
import tifffile
import zarr
from helpers import passable
from hypothesis import given
from hypothesis import strategies as st

from voxpath._limits import TooLargeError
from voxpath.formats import read_one

CUBE = np.arange(5 * 6 * 7, dtype=np.uint16).reshape(5, 6, 7)


def values_of(path, **options):
    return read_one(path, **options).values[:, :, :]


def refusal(path, **options):
    with pytest.raises(ValueError) as caught:
        values_of(path, **options)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture(scope="module")
def lazy_values(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lazy")
    np.save(folder / "c.npy", CUBE)
    np.save(folder / "fortran.npy", np.asfortranarray(CUBE.astype(">u2")))
    tifffile.imwrite(folder / "plain.tif", CUBE, byteorder=">")
    tifffile.imwrite(folder / "lzw.tif", CUBE, compression="lzw")
    for version in (2, 3):
        store = folder / f"{version}.zarr"
        zarr.create_array(store, data=CUBE, chunks=(2, 4, 3), zarr_format=version)
    return [pickle.loads(pickle.dumps(read_one(path).values)) for path in folder.iterdir()]


@given(st.tuples(*map(st.slices, CUBE.shape)))
def test_any_box_of_a_lazy_volume_is_that_of_the_array(lazy_values, box):
    for values in lazy_values:
        assert not isinstance(values, np.ndarray)
        np.testing.assert_array_equal(values[box], CUBE[box], strict=True)


def test_importing_loads_no_heavy_library():
    code = "import sys, voxpath.formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"tifffile", "nibabel", "zarr", "SimpleITK", "h5py"} & set(loaded)


@pytest.mark.parametrize(
    "suffix",
    [".txt", ".npy", ".npz", ".tif", ".nii.gz", ".vox", ".3dmap", ".dcm", ".nrrd", ".mha", ".h5"],
)
def test_missing_empty_and_foreign_files(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    assert "No such file" in refusal(path)
    path.touch()
    assert "empty" in refusal(path)
    path.write_bytes(bytes(range(256)) * 4)
    refusal(path)


def test_an_unknown_suffix_lists_the_known_ones(tmp_path):
    (tmp_path / "a.xyz").write_text("1")
    assert ".nii.gz, .zarr, .vox, .3dmap, .dcm, .nrrd" in refusal(tmp_path / "a.xyz")


def test_a_picker_that_does_not_apply(tmp_path):
    np.save(tmp_path / "a.npy", CUBE)
    assert "array= applies only" in refusal(tmp_path / "a.npy", array="x")
    assert "dungeon= applies only" in refusal(tmp_path / "a.npy", dungeon=1)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (CUBE[0, 0], "1D (7)"),
        (CUBE[None].repeat(2, 0), "4D"),
        (CUBE[:0], "no cells"),
        (CUBE.astype(complex), "complex128"),
        (CUBE.astype(object), "object"),
    ],
)
def test_arrays_that_are_no_grid(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    np.savez(tmp_path / "a.npz", array)
    assert cause in refusal(tmp_path / "a.npy")
    assert cause in refusal(tmp_path / "a.npz")


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.nii", "a.nii.gz"])
def test_a_file_cut_anywhere_is_refused(tmp_path, name):
    np.save(tmp_path / "a.npy", CUBE)
    np.savez_compressed(tmp_path / "a.npz", CUBE)
    for nifti in ("a.nii", "a.nii.gz"):
        nibabel.save(nibabel.Nifti1Image(CUBE, np.eye(4)), tmp_path / nifti)
    path = tmp_path / name
    whole = path.read_bytes()
    assert np.array_equal(values_of(path), CUBE)
    for size in range(len(whole) - 1, 0, -7):
        path.write_bytes(whole[:size])
        refusal(path)


def test_a_file_cut_after_opening(tmp_path):
    np.save(tmp_path / "a.npy", CUBE)
    volume = read_one(tmp_path / "a.npy")
    (tmp_path / "a.npy").write_bytes(b"gone")
    with pytest.raises(ValueError, match=r"a\.npy: cut short"):
        passable(volume, 0)


@pytest.mark.parametrize("index", [np.s_[None], np.s_[..., None], np.s_[None, :, None]])
def test_extra_axes_of_length_1_are_dropped(tmp_path, index):
    np.save(tmp_path / "c.npy", CUBE[index])
    np.save(tmp_path / "fortran.npy", np.asfortranarray(CUBE[index]))
    np.savez(tmp_path / "a.npz", CUBE[index])
    zarr.create_array(tmp_path / "a.zarr", data=CUBE[index])
    tifffile.imwrite(tmp_path / "plain.tif", CUBE[index])
    tifffile.imwrite(tmp_path / "zlib.tif", CUBE[index], compression="zlib")
    for path in tmp_path.iterdir():
        assert np.array_equal(values_of(path), CUBE), path.name


def test_a_box_of_very_long_rows_is_read_row_by_row(tmp_path):
    values = np.arange(2 * 3 * 5000).reshape(2, 3, 5000)
    np.save(tmp_path / "a.npy", values)
    assert np.array_equal(read_one(tmp_path / "a.npy").values[:, 1:, 7:11], values[:, 1:, 7:11])


def test_an_npz_with_several_arrays(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, rock=CUBE, twice=2 * CUBE)
    assert "(rock, twice); pick one with array=" in refusal(path)
    assert "rock, twice" in refusal(path, array="pore")
    assert np.array_equal(values_of(path, array="twice"), 2 * CUBE)


def test_headers_that_claim_too_much(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("a.npy", "w") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": (30000,) * 3}
        np.lib.format.write_array_header_1_0(file, header)
    header = nibabel.Nifti1Header()
    header.set_data_shape((30000,) * 3)
    (tmp_path / "a.nii").write_bytes(header.binaryblock + bytes(4))
    (tmp_path / "a.3dmap").write_text("voxel 30000 30000 30000\n")
    zarr.create_array(tmp_path / "a.zarr", shape=(30000,) * 3, chunks=(64,) * 3, dtype="u1")
    assert read_one(tmp_path / "a.zarr").values.shape == (30000,) * 3
    for path in tmp_path.iterdir():
        with pytest.raises(TooLargeError, match=f"{path.name}: a grid of 30000 x"):
            passable(read_one(path), 0)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_nifti_with_a_trailing_axis_scaling_and_mixed_case(tmp_path, kind):
    image = kind(CUBE[..., None], np.diag([0.1, 2, 3, 1]))
    image.header.set_xyzt_units("micron", "sec")
    image.header.set_slope_inter(2, 1)
    (tmp_path / "a.Nii.GZ").write_bytes(gzip.compress(image.to_bytes()))
    volume = read_one(tmp_path / "a.Nii.GZ")
    assert (volume.frame.spacing, volume.frame.unit) == ((0.1, 2, 3), "um")
    assert np.array_equal(volume.values, 2 * CUBE + 1)


def test_nifti_in_4d_or_colour(tmp_path):
    colours = np.zeros((2, 2, 2), [("R", "u1"), ("G", "u1"), ("B", "u1")])
    for array, cause in [(np.zeros((2, 2, 2, 2)), "4D"), (colours, "colour")]:
        nibabel.save(nibabel.Nifti1Image(array, np.eye(4)), tmp_path / "a.nii")
        assert cause in refusal(tmp_path / "a.nii")


def test_a_nifti_header_is_mended_in_silence(tmp_path, caplog):
    content = bytearray(nibabel.Nifti1Image(CUBE, None).to_bytes())
    content[80:84] = np.float32(-2).tobytes()  # pixdim[1]
    (tmp_path / "a.nii").write_bytes(content)
    assert read_one(tmp_path / "a.nii").frame.spacing == (2, 1, 1)
    assert not caplog.records


def test_a_big_endian_mri(data):
    volume = read_one(data / "volumes/anatomical.nii")
    assert (volume.frame.spacing, volume.frame.unit, volume.values.dtype) == (
        (2, 2, 2),
        "mm",
        np.int16,
    )
    assert np.array_equal(volume.values, nibabel.load(data / "volumes/anatomical.nii").dataobj)


@pytest.mark.parametrize("version", [2, 3])
def test_a_zarr_group(tmp_path, version):
    path = tmp_path / "scan"
    group = zarr.open_group(path, mode="w", zarr_format=version)
    group.create_array("raw", data=CUBE)
    assert np.array_equal(values_of(path), CUBE)
    group.create_array("labels/0", data=CUBE + 1)
    assert "(labels/0, raw); pick one with array=" in refusal(path)
    assert np.array_equal(values_of(path, array="labels/0"), CUBE + 1)
    assert np.array_equal(values_of(path / "raw"), CUBE)
    assert "array= does not apply" in refusal(path / "raw", array="raw")


def test_zarr_stores_that_cannot_be_used(tmp_path):
    path = tmp_path / "a.zarr"
    path.mkdir()
    assert "not a Zarr store" in refusal(path)
    array = zarr.create_array(path, data=CUBE)
    (path / "c/0/0/0").write_bytes(b"junk")
    assert "damaged" in refusal(path)
    array.attrs["voxpath"] = {"format": 1, "finished": False}
    assert "did not finish" in refusal(path)


def test_a_damaged_chunk_leaves_no_noise_at_exit(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=CUBE + 1, chunks=(1, 1, 1))
    (tmp_path / "a.zarr/c/0/0/0").write_bytes(b"junk")
    code = (
        "from voxpath.formats import read_one\n"
        "try: read_one('a.zarr').values[:, :, :]\n"
        "except ValueError as error: print(error)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert done.stdout.startswith(b"a.zarr: damaged")
    assert b"Traceback" not in done.stderr
    assert b"Task" not in done.stderr


def test_zarr_without_its_extra(tmp_path, monkeypatch):
    (tmp_path / "a.zarr").mkdir()
    monkeypatch.setattr("voxpath._extras.find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r"a\.zarr: .*'cluster' extra or the 'scans' extra"):
        read_one(tmp_path / "a.zarr")
