"""A saved field lies on its scan, as ITK and the other libraries read the two."""

import math

import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile
import zarr
from helpers import call_voxpath

import voxpath

SHEARED = np.array([[1, 0.5, 0, 3], [0, 1, 0, -4], [0, 0, 1, 5], [0, 0, 0, 1]])
SHAPE = (4, 5, 6)


def corners_in_itk(path):
    image = SimpleITK.ReadImage(str(path))
    corners = np.vstack([np.zeros(3), np.diag(np.subtract(image.GetSize(), 1))]).astype(int)
    return np.array([image.TransformIndexToPhysicalPoint(at) for at in corners.tolist()])


def saved_field(scan, path, **options):
    scan.save(scan.field((1, 1, 1)), path, **options)
    return path


@pytest.fixture
def sheared(tmp_path):
    nibabel.save(nibabel.Nifti1Image(np.ones((9, 9, 3), np.uint8), SHEARED), tmp_path / "s.nii")
    return tmp_path / "s.nii"


@pytest.fixture
def stack(tmp_path):
    def write(unit="mm"):
        values = np.ones(SHAPE, np.uint8)
        values[0, 0, 0] = 0
        metadata = {"axes": "ZYX", "spacing": 2.0, "unit": unit}
        path = tmp_path / "stack.tif"
        tifffile.imwrite(path, values, imagej=True, resolution=(4, 2), metadata=metadata)
        return path

    return write


@pytest.mark.parametrize("neighbours", [26, "any"])
def test_lengths_follow_the_shear(sheared, tmp_path, neighbours):
    scan = voxpath.load(sheared, open=1, neighbours=neighbours)
    assert scan.route((0, 0, 0), (8, 8, 0)).length == pytest.approx(14.422205)
    assert scan.route((8, 0, 0), (0, 8, 0)).length == pytest.approx(8.944272)
    scan.save(scan.field((8, 0, 0)), tmp_path / "f.zarr")
    status, out, err = call_voxpath("route", tmp_path / "f.zarr", "--to", "0,8,0")
    assert (status, out[:14], err) == (0, "length 8.94427", "")


def test_a_sheared_field_keeps_its_place(sheared, tmp_path):
    scan = voxpath.load(sheared, open=1)
    assert np.allclose(nibabel.load(saved_field(scan, tmp_path / "f.nii")).affine, SHEARED)
    in_lps = scan.to_world([(0, 0, 0), (8, 0, 0), (0, 8, 0), (0, 0, 2)]) * [-1, -1, 1]
    assert np.allclose(corners_in_itk(saved_field(scan, tmp_path / "f.nrrd")), in_lps)


@pytest.mark.parametrize("name", ["f.nii.gz", "f.nrrd"])
def test_a_field_lies_on_its_tiff_in_itk(stack, tmp_path, name):
    path = saved_field(voxpath.load(stack(), open=1), tmp_path / name)
    assert np.allclose(corners_in_itk(path), [(0, 0, 0), (1.25, 0, 0), (0, 2, 0), (0, 0, 6)])
    values = SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(str(path)))
    assert values.shape == SHAPE
    assert (values[0, 0, 0], values[1, 1, 1]) == (math.inf if name == "f.nrrd" else -1, 0)


def test_a_fill_is_written_as_given(stack, tmp_path):
    path = saved_field(voxpath.load(stack(), open=1), tmp_path / "f.nii", fill=math.inf)
    assert nibabel.load(path).dataobj[0, 0, 0] == math.inf


def test_no_fill_is_chosen_that_could_be_a_distance(stack, tmp_path):
    scan = voxpath.load(stack(), open=1)
    with pytest.raises(ValueError, match="below 0, so -1 cannot mark rock; give fill="):
        scan.save(scan.field((1, 1, 1), initial=-3), tmp_path / "f.nii")


def test_nanometres_are_converted_for_nifti(stack, tmp_path):
    image = nibabel.load(saved_field(voxpath.load(stack("nm"), open=1), tmp_path / "f.nii"))
    assert image.header.get_xyzt_units()[0] == "micron"
    assert np.allclose(image.header.get_zooms(), (0.00025, 0.0005, 0.002))


@pytest.mark.parametrize("name", ["f.zarr", "f.ome.zarr"])
def test_a_zarr_field_has_ome_metadata(stack, tmp_path, name):
    scan = voxpath.load(stack("um"), open=1)
    stored = zarr.open(saved_field(scan, tmp_path / name), mode="r")
    (image,) = stored.attrs["ome"]["multiscales"]
    assert image["axes"] == [{"name": at, "type": "space", "unit": "micrometer"} for at in "zyx"]
    (level,) = image["datasets"]
    assert level["coordinateTransformations"][0] == {"type": "scale", "scale": [2, 0.5, 0.25]}
    array = stored[level["path"]] if name == "f.ome.zarr" else stored
    assert array[1, 1, 3] == 0.5
    assert call_voxpath("route", tmp_path / name, "--to", "1,1,3")[1].startswith("length 0.5,")


@pytest.mark.parametrize("suffix", [".tif", ".nii.gz", ".nrrd", ".npy"])
@pytest.mark.parametrize("source", ["stack.tif", "flipped.nii"])
def test_our_own_fields_and_labels_fit_their_scan(stack, tmp_path, source, suffix):
    values = tifffile.imread(stack())
    affine = np.array([[0, -2, 0, 9], [0.5, 0, 0, 8], [0, 0, 3, 7], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(values, affine), tmp_path / "flipped.nii")
    scan = voxpath.load(tmp_path / source, open=1)
    field, labels = tmp_path / f"f{suffix}", tmp_path / f"l{suffix}"
    made = scan.field([(1, 1, 1), (3, 2, 5)], limit=2.5)
    scan.save(made, field, fill=7, nearest=labels)

    seeded = scan.field(seeds=labels)
    assert np.array_equal(seeded.distances == 0, made.distances < math.inf)
    is_source = made.distances == 0
    values[is_source] = 0  # a cost of 0 is refused in an open cell
    tifffile.imwrite(tmp_path / "stack.tif", values, **imagej_options(tmp_path / "stack.tif"))
    nibabel.save(nibabel.Nifti1Image(values, affine), tmp_path / "flipped.nii")
    costs = voxpath.load(tmp_path / source, open=1, cost=field).grid.cost
    expected = np.where(made.distances < math.inf, made.distances, 7)
    assert np.array_equal(costs[values == 1], expected[values == 1])


def imagej_options(path):
    with tifffile.TiffFile(path) as tiff:
        metadata = {"axes": "ZYX", "spacing": tiff.imagej_metadata["spacing"], "unit": "mm"}
        return {"imagej": True, "resolution": tiff.pages[0].resolution, "metadata": metadata}
