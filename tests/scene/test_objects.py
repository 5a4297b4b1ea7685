"""An object in memory gives what the file that its library saves would give."""

import subprocess
import sys

import nibabel
import numpy as np
import pytest
import SimpleITK
import xarray
from numpy.testing import assert_allclose, assert_array_equal

from voxpath import Grid, load

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.filterwarnings("ignore:Consolidated metadata"),
]
VALUES = np.random.default_rng(0).integers(1, 9, (4, 5, 6)).astype(np.uint8)
AFFINE = np.array([[0, -0.5, 0, 12], [2, 0, 0, -7], [0, 0, 3, 30], [0, 0, 0, 1]])


def assert_same(found, expected):
    assert_array_equal(found.grid.passable, expected.grid.passable)
    assert (found.axes, found.unit) == (expected.axes, expected.unit)
    assert found.grid.spacing == expected.grid.spacing
    assert_allclose(found.affine, expected.affine, atol=1e-6)


def labelled(values=VALUES, dims=("z", "y", "x")):
    starts_and_steps = zip(dims, values.shape, (30, 9, -4), (3, -0.5, 0.1), strict=False)
    coords = {
        dim: (dim, first + step * np.arange(count), {"units": "micrometre"})
        for dim, count, first, step in starts_and_steps
    }
    return xarray.DataArray(values, coords, dims, name="scan")


def itk_image(values=VALUES):
    image = SimpleITK.GetImageFromArray(values)
    image.SetSpacing((0.5, 2, 3)[: values.ndim])
    image.SetOrigin((1, -2, 3)[: values.ndim])
    image.SetDirection((0, 1, 0, -1, 0, 0, 0, 0, 1) if values.ndim == 3 else (0, 1, -1, 0))
    return image


@pytest.mark.parametrize("values", [VALUES, VALUES[0], VALUES.T, VALUES[None], VALUES.tolist()])
def test_numpy(values):
    np.save("a.npy", values)
    assert_same(load(values, open=">2"), load("a.npy", open=">2"))


def test_masked_cells_are_rock():
    masked = np.ma.masked_equal(VALUES, 8)
    assert_array_equal(load(masked, open=">2").grid.passable, (VALUES > 2) & (VALUES != 8))
    assert_array_equal(load(masked > 2).grid.passable, (VALUES > 2) & (VALUES != 8))
    assert_array_equal(load(VALUES > 0, cost=masked).grid.passable, VALUES != 8)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image, nibabel.MGHImage])
@pytest.mark.parametrize("affine", [AFFINE, None])
def test_nibabel(kind, affine):
    image = kind(VALUES, affine)
    found = load(image, open=">2")
    nibabel.save(image, "a.nii")
    assert_same(found, load("a.nii", open=">2"))


def test_a_nibabel_image_on_disk_is_scaled_like_its_file_and_is_never_overwritten():
    nibabel.save(nibabel.Nifti1Image(VALUES / 10, AFFINE, dtype=np.int16), "a.nii.gz")
    scan = load(nibabel.load("a.nii.gz"), open=0.3)
    assert_array_equal(scan.grid.passable, VALUES == 3)
    with pytest.raises(ValueError, match="is the input"):
        scan.save(scan.field(0), "a.nii.gz")


@pytest.mark.parametrize("values", [VALUES, VALUES[0]])
def test_simpleitk(values):
    SimpleITK.WriteImage(image := itk_image(values), "a.nrrd")
    assert_same(load(image, open=">2"), load("a.nrrd", open=">2"))


def test_a_simpleitk_image_from_a_nifti_is_in_mm():
    SimpleITK.WriteImage(itk_image(), "a.nii")
    assert_same(load(SimpleITK.ReadImage("a.nii"), open=">2"), load("a.nii", open=">2"))


@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize("dims", [("z", "y", "x"), ("x", "depth", "y"), ("a", "b", "d")])
@pytest.mark.parametrize(("values", "rule"), [(VALUES, ">2"), (VALUES > 2, None)])
def test_xarray(dims, zarr_format, values, rule):
    array = labelled(values, dims)
    array.to_zarr("a.zarr", zarr_format=zarr_format)
    scan = load(array, open=rule)
    assert (scan.axes, scan.unit, scan.grid.spacing) == (dims, "um", (3, 0.5, 0.1))
    assert sorted(scan.to_world((1, 2, 3))) == pytest.approx([-3.7, 8, 33])
    assert_same(scan, load("a.zarr", open=rule))
    assert_same(scan, load(array.to_dataset(), open=rule))


def test_an_axis_called_x_is_the_worlds_x():
    assert_allclose(load(labelled(), open=1).to_world((1, 2, 3)), (-3.7, 8, 33))


@pytest.mark.parametrize(
    ("coords", "cause"),
    [
        ({"x": [0, 1, 2, 3, 4, 6]}, "coordinates of x are uneven, with steps from 1 to 2"),
        ({"x": [1] * 6}, "coordinates of x are uneven"),
        ({"x": ("x", range(6), {"units": "degrees_east"})}, "in degrees"),
        ({"x": ("x", range(6), {"units": "kg"})}, "do not fit"),
    ],
)
def test_coordinates_that_are_no_even_lengths(coords, cause):
    with pytest.raises(ValueError, match=cause):
        load(labelled().assign_coords(coords), open=1)


@pytest.mark.parametrize("dims", [("z", "y", "x"), ("a", "b", "d")])
def test_xarray_costs_are_matched_by_name_and_direction(dims):
    array = labelled(dims=dims)
    turned = array.transpose(dims[1], dims[2], dims[0]).isel({dims[1]: slice(None, None, -1)})
    turned.to_zarr("cost.zarr")
    for cost in (turned, "cost.zarr", array.T.drop_vars(dims), VALUES):
        assert_array_equal(load(array > 0, cost=cost).grid.cost, VALUES)
    square = array[0, :, :5]
    with pytest.raises(ValueError, match="load matches them by name"):
        Grid(square > 0, cost=square.T)


def test_medical_costs_are_turned_to_lie_on_the_grid():
    image = nibabel.Nifti1Image(VALUES, AFFINE)
    turned = image.as_reoriented([[2, -1], [0, 1], [1, -1]])
    nibabel.save(turned, "cost.nii")
    for cost in (turned, "cost.nii", SimpleITK.ReadImage("cost.nii")):
        assert_array_equal(load(image, open=">0", cost=cost).grid.cost, VALUES)
        assert_array_equal(load(image, open=">0", cost=cost, spacing=7).grid.cost, VALUES)


@pytest.mark.parametrize(
    ("change", "cause"),
    [(lambda x: x + 0.1, "lie up to 0.1 um away"), (lambda x: x * 2, "spacing 3,0.5,0.2, but")],
)
def test_costs_that_lie_elsewhere_are_refused(change, cause):
    array = labelled()
    moved = array.assign_coords(x=("x", change(array.x.values), array.x.attrs))
    with pytest.raises(ValueError, match=f"^the cost array: the costs .*{cause}"):
        load(array > 0, cost=moved)


@pytest.mark.parametrize("source", [None, 3, {}, b"a.npy", np.zeros(3), np.array([["a"]])])
def test_what_is_no_grid_gets_one_line(source):
    with pytest.raises(ValueError, match=r"^the array: [^\n]*$"):
        load(source)


def test_no_library_is_imported_for_an_array():
    code = (
        "import sys, numpy, voxpath; ones = numpy.ones((2, 2)); voxpath.load(ones > 0, cost=ones);"
        "print({'nibabel', 'SimpleITK', 'xarray', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
