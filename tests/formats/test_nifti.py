"""Where a NIfTI's cells lie, what its numbers stand for, and fields that overlay their source."""

import gzip
import shlex
from contextlib import suppress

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


def saved(name, values=ONES, sform=None, qform=None, codes=(1, 4), zooms=None):
    image = nibabel.Nifti1Image(values, None)
    for form, code, setter in zip((qform, sform), codes, ("set_qform", "set_sform"), strict=True):
        if form is not None:
            getattr(image.header, setter)(form, code)
    if zooms:
        image.header.set_zooms(zooms)
    nibabel.save(image, name)
    return name


def call(command):
    status, _, err = call_voxpath(*shlex.split(command))
    assert status == 0, err
    return err


@pytest.mark.parametrize("qform", [None, np.eye(4)])
def test_two_spacings_are_refused_until_one_is_chosen(qform):
    path = saved("a.nii", sform=np.diag([0.5, 0.5, 3, 1]), qform=qform)
    for source in (path, nibabel.load(path)):
        with pytest.raises(ValueError, match=r"0.5,0.5,3, but .* 1,1,1; .*pick={'form': 's'}"):
            load(source, open=1)
        for form, length in (("s", 27), ("q", 9)):
            scan = load(source, open=1, pick={"form": form})
            assert scan.grid.distance((0, 0, 0), (0, 0, 9)) == length
            scan.save(scan.grid.field((0, 0, 0)), "f.nii")
            assert_allclose(read_one("f.nii").frame.affine, scan.affine)
    assert load(path, open=1, spacing=(1, 1, 2)).to_world((1, 1, 1)).tolist() == [1, 1, 2]


@pytest.mark.parametrize("change", [np.diag([-1, 1, 1, 1]), np.eye(4) + np.eye(4, k=3)])
def test_two_places_leave_the_lengths_known(change):
    path = saved("a.nii", sform=OBLIQUE, qform=change @ OBLIQUE)
    frame = read_one(path).frame
    assert frame.spacing == (0.5, 2, 3)
    assert "pick={'form': 'q'}" in frame.place_needed
    for form, affine in (("s", OBLIQUE), ("q", change @ OBLIQUE)):
        frame = read_one(path, pick={"form": form}).frame
        assert frame.place_needed is None
        assert_allclose(frame.affine, affine, atol=2e-3)


def test_forms_that_differ_by_rounding_agree():
    rng = np.random.default_rng(0)
    for angle in [*(np.pi - np.geomspace(1e-5, 1e-2, 30)), *rng.uniform(0, np.pi, 10)]:
        turn = nibabel.quaternions.angle_axis2mat(angle, rng.normal(size=3))
        affine = nibabel.affines.from_matvec(turn * (0.3, 0.3, 5), rng.normal(size=3) * 300)
        assert read_one(saved("a.nii", sform=affine, qform=affine)).frame.place_needed is None


def test_a_form_that_is_not_there():
    with pytest.raises(ValueError, match="it has no sform"):
        read_one(saved("a.nii", qform=OBLIQUE), pick="form=s")


def test_a_depth_of_0_is_not_taken_for_1(workspace):
    header = nibabel.load(saved("a.nii")).header
    header["pixdim"][1:4] = 2, 2, 0
    with open("a.nii", "r+b") as file:
        file.write(header.binaryblock)
    with pytest.raises(ValueError, match=r"pixdim is 2,2,0; give spacing=\(2, 2, SIZE\)"):
        read_one("a.nii")


def test_no_flipped_bit_goes_unseen(workspace):
    values = (np.random.default_rng(0).random((9, 9, 9, 2)) < 0.1).astype(np.uint8)
    whole = (workspace / saved("a.nii.gz", values)).read_bytes()
    for at in range(10, len(whole)):  # after gzip's own header
        damaged = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        with suppress(Exception):
            if gzip.decompress(damaged):  # the bit was a spare one
                continue
        (workspace / "b.nii.gz").write_bytes(damaged)
        with pytest.raises(ValueError, match=r"b\.nii\.gz"):
            read_one("b.nii.gz", pick="t=0")


def test_an_image_in_memory_has_its_checksum_checked(workspace):
    values = np.random.default_rng(0).random((20, 20, 20, 2))
    whole = (workspace / saved("a.nii.gz", values)).read_bytes()
    (workspace / "a.nii.gz").write_bytes(whole[:-8] + bytes(4) + whole[-4:])
    with pytest.raises(ValueError, match="damaged"):
        read_one(nibabel.load("a.nii.gz"), pick="t=0")


def test_an_sform_that_makes_no_sense_is_passed_over():
    path = saved("a.nii", sform=np.zeros((4, 4)), qform=OBLIQUE)
    assert_allclose(load(path, open=1).affine, OBLIQUE, atol=1e-5)


@pytest.mark.parametrize("degrees", [1, 20, 45])
def test_a_qform_that_is_the_sform_without_its_shear_agrees(degrees):
    tilt, shear = np.radians(degrees), np.eye(4)
    shear[1:3, 2] = np.sin(tilt), np.cos(tilt)
    # As nibabel straightens it, and with the slices kept in their planes.
    for qform in (shear, np.diag([1, 1, np.cos(tilt), 1]), None):
        frame = read_one(saved("a.nii", sform=shear, qform=qform)).frame
        assert (frame.spacing, frame.place_needed) == ((1, 1, 1), None)
        assert_allclose(frame.affine, shear, atol=1e-6)
    path = saved("a.nii", sform=shear, qform=np.diag([-1, 1, 1, 1]))
    with pytest.raises(ValueError, match=r"sheared.*pick={'form': 's'}"):
        read_one(path, spacing=1)
    assert_allclose(read_one(path, pick="form=s").frame.affine, shear, atol=1e-6)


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
        {"sform": OBLIQUE, "qform": OBLIQUE},
        {"sform": OBLIQUE, "zooms": (0.5, 2, 3)},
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
    assert_allclose(image.affine, np.diag([-1, -1, 1, 1]) @ source.affine[:, [2, 1, 0, 3]])  # RAS
    call("field a.tif --open 1 --from 0,0,0 -o f.zarr")
    for between in ("f.nii", "f.zarr"):
        call(f"field {between} --open >=0 --from 0,0,0 -o back.tif")
        assert np.array_equal(tifffile.imread("back.tif"), expected)
        assert load("back.tif", open=0).grid.spacing == source.grid.spacing
    assert_allclose(load("back.tif", open=0).affine, source.affine)


def test_a_unit_of_unknown_size_gets_a_warning():
    tifffile.imwrite("a.tif", ONES, imagej=True, metadata={"axes": "ZYX", "unit": "ell"})
    assert "warning: f.nii: the unit 'ell' is unknown" in call(
        "field a.tif --open 1 --from 0,0,0 -o f.nii"
    )


def test_forms_in_two_places_give_lengths_and_no_coordinates():
    path = saved("a.nii", sform=OBLIQUE, qform=np.diag([-1, 1, 1, 1]) @ OBLIQUE)
    route = f"route {path} --open 1 --from 0,0,0 --to 1,1,1"
    assert call_voxpath(*route.split())[0] == 0
    for flags in ("--world", "-o line.csv", "-o line.vtk", "-o line.mrk.json"):
        status, _, err = call_voxpath(*f"{route} {flags}".split())
        assert (status, "--pick form=" in err) == (2, True)
    assert call_voxpath(*f"{route} -o line.csv --pick form=q".split())[0] == 0
