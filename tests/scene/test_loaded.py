"""All that the commands do, Python does, with the same results."""

import dataclasses
import json
import pickle
from pathlib import Path

import nibabel
import numpy as np
import pandas
import pytest
from helpers import call_voxpath
from numpy.testing import assert_allclose, assert_array_equal

import voxpath
from voxpath import Grid, pictures
from voxpath.grid.clearance import clearance_at

pytestmark = pytest.mark.usefixtures("workspace")
A, B = (-11.5, 20, 4), (-19.5, 29, 4)
FLAGS = "bend.nii.gz --open >=80 --world --from -11.5,20,4 --to -19.5,29,4 --snap 2"


def call(command):
    status, out, err = call_voxpath(*command.split())
    assert status == 0, err
    return out


@pytest.fixture
def scan():
    """A quarter of a ring, with A and B just outside its ends."""
    x, y, z = np.indices((24, 24, 9))
    values = 100 * ((np.hypot(x, y) - 16) ** 2 + (z - 4) ** 2 <= 9).astype(np.uint8)
    affine = np.array([[0.5, 0, 0, -20], [0, 0.5, 0, 19], [0, 0, 0.5, 2], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(values, affine)
    image.header.set_xyzt_units("mm")
    nibabel.save(image, "bend.nii.gz")
    return voxpath.load("bend.nii.gz", open=">=80")


def ends_in(scan):
    return scan.cell_at(A, snap=2), scan.cell_at(B, snap=2)


@pytest.mark.parametrize("suffix", [".csv", ".vtk", ".mrk.json"])
@pytest.mark.parametrize(("method", "flag"), [("route", ""), ("centreline", "--centreline")])
def test_a_line_is_the_commands(scan, method, flag, suffix):
    line = getattr(scan, method)(*ends_in(scan))
    scan.save(line, f"ours{suffix}")
    printed = json.loads(call(f"route {FLAGS} {flag} --json -o theirs{suffix}"))
    assert Path(f"ours{suffix}").read_bytes() == Path(f"theirs{suffix}").read_bytes()
    assert (line.length, line.points.tolist()) == (printed["length"], printed["points"])
    assert line.along[-1] == pytest.approx(line.geometric_length)
    if not line.is_centreline:  # whose points are not the cells' centres
        assert_array_equal(line.clearance, scan.grid.clearance()[tuple(line.cells.T)])
    for copy in (pickle.loads(pickle.dumps(line)), voxpath.Line(**dataclasses.asdict(line))):
        assert repr(copy) == repr(line)


def test_a_limit_bounds_a_centrelines_length(scan):
    whole = scan.centreline(*ends_in(scan))
    assert scan.centreline(*ends_in(scan), limit=whole.length).length == whole.length
    assert scan.centreline(*ends_in(scan), limit=whole.length - 0.01) is None
    part = scan.centreline(*ends_in(scan), limit=8, closest=True)
    assert (0 < part.length <= 8, part.gap > 0) == (True, True)


def test_tortuosity_is_the_commands_table():
    pores = voxpath.load("examples/pores.tif", open=0)
    rows = pores.tortuosity(bottleneck=True)
    pores.save(rows, "ours.csv")
    pores.save(rows, "ours.png")
    call("tortuosity examples/pores.tif --open 0 --bottleneck -o theirs.csv")
    assert Path("ours.csv").read_bytes() == Path("theirs.csv").read_bytes()
    table = pandas.read_csv("theirs.csv", dtype={"phase": str})
    pandas.testing.assert_frame_equal(pandas.DataFrame(rows), table, check_dtype=False)
    assert [row["axis"] for row in pores.tortuosity([2, 0]) + pores.tortuosity(1)] == [2, 0, 1]


@pytest.mark.parametrize("suffix", [".npy", ".tif", ".nii"])
def test_a_field_is_the_commands_and_saving_leaves_it_alone(scan, suffix):
    seeds = np.zeros(scan.grid.shape, np.uint8)
    seeds[16, 0, 4], seeds[0, 16, 4] = 3, 7
    np.save("seeds.npy", seeds)
    field = scan.field(seeds=seeds)
    scan.save(field, f"ours{suffix}", fill=-1, nearest=f"ours-n{suffix}")
    flags = f"--seeds seeds.npy --fill -1 -o theirs{suffix} --nearest theirs-n{suffix}"
    call(f"field bend.nii.gz --open >=80 {flags}")
    for name in (suffix, f"-n{suffix}"):
        assert Path(f"ours{name}").read_bytes() == Path(f"theirs{name}").read_bytes()
    assert (field.distances.min(), field.distances.max()) == (0, np.inf)


def test_a_batch_is_the_commands():
    hangar = voxpath.load("examples/hangar.3dmap")
    answers = hangar.batch("examples/hangar.3dmap.3dscen")
    hangar.save(answers, "ours.csv")
    assert answers.mismatches == []
    assert Path("ours.csv").read_text() == call("batch examples/hangar.3dmap examples/queries.csv")


def test_a_picture_is_the_commands(scan):
    assert pictures.text(scan, *ends_in(scan), width=80) in call(f"show {FLAGS}")
    figure = pictures.figure(scan, line=scan.centreline(*ends_in(scan)))
    assert figure.get_suptitle().startswith("bend.nii.gz\nCentreline from")
    assert figure.axes[-2].get_xlabel() == "i (mm), + is right"


def test_dungeons_bring_their_own_ends():
    first, second = voxpath.load_all("examples/tower.txt")
    assert (first.route().length, second.route(), first.field().distances[2, 0, 0]) == (
        18,
        None,
        18,
    )
    assert pictures.text(first).startswith("Shortest route from 0,0,0 to 2,0,0: 18 minutes")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda scan: scan.cell_at(B), r"the point at -19.5,29,4 is in rock; .*snap=LENGTH moves"),
        (lambda scan: scan.cell_at(B, snap=0.1), "that is beyond snap=0.1"),
        (lambda scan: scan.cell_at(B, snap=-1), "0 or more"),
        (lambda scan: scan.cell_at((1, 2)), "needs three coordinates"),
        (lambda scan: scan.cell_at("1,2,3"), "must be three numbers"),
        (lambda scan: scan.cell_at((np.nan, 0, 0)), "must be three numbers"),
        (lambda scan: scan.route(), "give a start and a goal"),
        (lambda scan: scan.route((0, 0, 0), 0), r"start \(0, 0, 0\) is in rock"),
        (lambda scan: scan.field(), "give sources or seeds"),
        (lambda scan: scan.tortuosity(3), "axis must be 0, 1 or 2"),
        (lambda scan: scan.save(None, "a.csv"), "there is no route"),
        (lambda scan: scan.save("a.csv", scan.field(0)), "a result and then a path"),
        (lambda scan: scan.save(np.ones(3), "a.npy"), "can be saved"),
        (lambda scan: scan.save(scan.field(0), "a.csv"), "unknown suffix"),
        (lambda scan: scan.save(scan.field(0), "bend.nii.gz"), "is the input"),
        (lambda scan: scan.save(Grid(cost=[[1]]).field(0), "a.npy"), "the field is 1 x 1"),
        (lambda scan: pictures.save(scan, 0, 1, path="a.svg"), ".png or .html"),
    ],
)
def test_errors_are_worded_for_python(scan, call, message):
    with pytest.raises(ValueError, match=message) as caught:
        call(scan)
    assert "--" not in str(caught.value)


def test_an_input_stays_safe_after_a_change_of_folder(scan, workspace, monkeypatch):
    monkeypatch.chdir("examples")
    with pytest.raises(ValueError, match="is the input"):
        scan.save(scan.field(0), workspace / "bend.nii.gz")


@pytest.mark.parametrize("rock", [0, 1e-5, 1e-3, 0.2])
@pytest.mark.parametrize("spacing", [1, (2, 0.7)])
def test_the_clearance_of_a_few_cells_is_that_of_the_whole_grid(rock, spacing):
    random = np.random.default_rng(0)
    grid = Grid(random.random((400, 500)) >= rock, spacing=spacing)
    cells = random.integers(0, 400, (5, 2))
    assert_allclose(clearance_at(grid, cells), grid.clearance()[tuple(cells.T)], rtol=1e-6)


def test_a_stored_field_checks_closest_as_a_grid_does(tmp_path):
    scan = voxpath.load(np.ones((2, 2), bool))
    scan.save(scan.field((0, 0)), tmp_path / "field.zarr")
    with pytest.raises(ValueError, match="closest must be True or False"):
        voxpath.chunked.StoredField(tmp_path / "field.zarr").route((1, 1), closest="no")
