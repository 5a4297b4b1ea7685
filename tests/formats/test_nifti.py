"""Where a NIfTI's cells lie, what its numbers stand for, and fields that overlay their source."""

import shlex

import nibabel
import numpy as np
import pytest
import tifffile
from helpers import call_voxpath
from numpy.testing import assert_allclose

from voxpath import load
from voxpath.formats import read_one

pytestmark = pytest.mark.usefixtures("workspace")
ONES = np.ones((4, 5, 10), np.uint8)
OBLIQUE = np.array([[0, -1.6, 1.8, 10], [0.5, 0, 0, -20], [0, 1.2, 2.4, 30], [0, 0, 0, 1]])


def saved(name, values=ONES, sform=None, qform=None, codes=(1, 4)):
    image = nibabel.Nifti1Image(values, None)
    for form, code, setter in zip((qform, sform), codes, ("set_qform", "set_sform"), strict=True):
        if form is not None:
            getattr(image.header, setter)(form, code)
    nibabel.save(image, name)
    return name


def call(command):
    status, _, err = call_voxpath(*shlex.split(command))
    assert status == 0, err
    return err


def test_the_sform_outranks_pixdim():
    path = saved("a.nii", sform=np.diag([0.5, 0.5, 3, 1]))
    with pytest.warns(UserWarning, match="spacing 0.5,0.5,3 and pixdim gives 1,1,1"):
        assert load(path, open=1).grid.distance((0, 0, 0), (0, 0, 9)) == 27
    assert load(path, open=1, spacing=(1, 1, 2)).to_world((1, 1, 1)).tolist() == [1, 1, 2]


def test_an_sform_that_makes_no_sense_is_passed_over():
    path = saved("a.nii", sform=np.zeros((4, 4)), qform=OBLIQUE)
    assert_allclose(load(path, open=1).affine, OBLIQUE, atol=1e-5)


def test_the_warning_for_shear_bounds_the_error():
    tilt, affine = np.radians(20), np.eye(4)
    affine[1:3, 2] = np.sin(tilt), np.cos(tilt)
    with pytest.warns(UserWarning, match="sheared.* 15.8% longer or 18.9% shorter"):
        loaded = load(saved("a.nii", sform=affine), open=1, neighbours=26)
    true = np.linalg.norm(loaded.to_world((0, 4, 4)) - loaded.to_world((0, 0, 0)))
    assert true / loaded.grid.distance((0, 0, 0), (0, 4, 4)) == pytest.approx(1.158, abs=1e-3)


@pytest.mark.parametrize("forms", [{"sform": OBLIQUE, "qform": OBLIQUE}, {"qform": OBLIQUE}, {}])
def test_the_world_is_nibabels(forms):
    loaded, cells = load(saved("a.nii", **forms), open=1), np.argwhere(ONES)
    expected = nibabel.affines.apply_affine(nibabel.load("a.nii").affine, cells)
    assert_allclose(loaded.to_world(cells), expected)
    assert np.array_equal(loaded.to_index(expected), cells)


def test_costs_must_lie_on_the_grid():
    grid, moved = saved("a.nii", qform=np.eye(4)), np.eye(4)
    moved[0, 3] = 7
    with pytest.raises(ValueError, match=r"moved\.nii: the costs lie up to 7 away"):
        load(grid, open=1, cost=saved("moved.nii", qform=moved))
    for cost in (grid, saved("unplaced.nii")):
        assert load(grid, open=1, cost=cost, spacing=(2, 2, 2)).grid.spacing == (2, 2, 2)


@pytest.mark.parametrize("dtype", ["i2", "u1", "u2"])
@pytest.mark.parametrize("labels", [(0, 1, 2), (0, 0.5, 1), (-3, 1, 10), (0, 1, 101)])
def test_labels_that_were_saved_as_scaled_integers(dtype, labels):
    values = np.resize(np.array(labels, float), ONES.shape)
    nibabel.save(nibabel.Nifti1Image(values, np.eye(4), dtype=dtype), "a.nii")
    assert not np.array_equal(nibabel.load("a.nii").get_fdata(), values)
    for rule in (labels[:2], f"<={labels[1]}"):
        assert np.array_equal(load("a.nii", open=rule).grid.passable, values < labels[2])


def test_scaled_greyscale_is_not_rounded():
    values = np.random.default_rng(0).random(ONES.shape) * 100
    nibabel.save(nibabel.Nifti1Image(values, np.eye(4), dtype="i2"), "a.nii")
    assert np.array_equal(read_one("a.nii").values, nibabel.load("a.nii").get_fdata())


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
def test_a_time_point_is_picked(name, workspace):
    values = np.random.default_rng(0).integers(0, 999, (4, 1, 60, 3), np.int16)
    assert np.array_equal(read_one(saved(name, values), pick={"t": 1}).values, values[..., 1])
    with pytest.raises(ValueError, match=r"4D.*pick={'t': 0}"):
        read_one(name)
    (workspace / name).write_bytes((workspace / name).read_bytes()[:-20])
    with pytest.raises(ValueError, match="cut short"):
        read_one(name, pick={"t": 0})


@pytest.mark.parametrize(
    "forms",
    [
        {"sform": OBLIQUE, "qform": np.diag([-0.5, 2, 3, 1])},
        {"sform": OBLIQUE},
        {"qform": OBLIQUE},
        {},
    ],
)
def test_a_field_keeps_both_forms_and_their_codes(forms):
    call(f"field {saved('a.nii', **forms)} --open 1 --from 0,0,0 -o f.nii")
    source, field = (nibabel.load(name).header for name in ("a.nii", "f.nii"))
    assert_allclose(field.get_zooms(), source.get_zooms(), rtol=1e-6)
    for form in ("qform", "sform"):
        assert field[f"{form}_code"] == source[f"{form}_code"]
    assert_allclose(field.get_qform(), source.get_qform(), atol=1e-5)
    assert_allclose(field.get_best_affine(), source.get_best_affine(), atol=1e-5)


def test_from_tiff_to_nifti_and_back_each_axis_stays_itself():
    metadata = {"axes": "ZYX", "spacing": 5, "unit": "um", "xorigin": 8}
    tifffile.imwrite("a.tif", ONES, imagej=True, resolution=(4, 2), metadata=metadata)
    source = load("a.tif", open=1)
    expected = source.grid.field((0, 0, 0)).distances
    call("field a.tif --open 1 --from 0,0,0 -o f.nii")
    image = nibabel.load("f.nii")
    assert np.array_equal(image.dataobj, expected.T)
    assert_allclose(image.affine, source.affine[:, [2, 1, 0, 3]])
    call("field a.tif --open 1 --from 0,0,0 -o f.zarr")
    for between in ("f.nii", "f.zarr"):
        call(f"field {between} --open >=0 --from 0,0,0 -o back.tif")
        assert np.array_equal(tifffile.imread("back.tif"), expected)
        assert_allclose(load("back.tif", open=0).affine, source.affine)


def test_a_unit_that_nifti_cannot_hold_gets_a_warning():
    tifffile.imwrite("a.tif", ONES, imagej=True, metadata={"axes": "ZYX", "unit": "nm"})
    assert "warning: f.nii: NIfTI has no code for nm" in call(
        "field a.tif --open 1 --from 0,0,0 -o f.nii"
    )
