"""With no options, an image is measured at any angle, and only within its sample."""

import json
import math
import pickle

import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile
import xarray
from helpers import call_voxpath
from PIL import Image

import voxpath
from voxpath import Grid

pytestmark = pytest.mark.usefixtures("workspace")

PAGE, ROW, COLUMN = np.indices((21, 24, 24))
PIPE = np.hypot(ROW - 6 - PAGE / 2, COLUMN - 11) < 3.2
CORE = np.hypot(ROW - 11.5, COLUMN - 11.5) < 11.9


def test_the_default_rule_follows_the_kind_of_file():
    values = PIPE.astype(np.uint8)
    tifffile.imwrite("a.tif", values)
    np.save("a.npy", values)
    values.tofile("a.raw")
    Image.fromarray(values[0]).save("a.png")
    objects = xarray.DataArray(values), SimpleITK.GetImageFromArray(values)
    for image in ("a.tif", "a.png", nibabel.Nifti1Image(values, np.eye(4)), *objects):
        assert voxpath.load(image, open=1).grid.neighbours == "any"
    assert voxpath.load("a.raw", raw="21,24,24:u1", open=1).grid.neighbours == "any"
    assert voxpath.load("examples/office.yaml").grid.neighbours == "any"
    assert voxpath.load("a.tif", open=1, neighbours=6).grid.neighbours == 6
    assert [voxpath.load(array, open=1).grid.neighbours for array in ("a.npy", values)] == [6, 6]
    assert voxpath.load("examples/tower.txt", dungeon=1).grid.neighbours == 6


@pytest.mark.parametrize("cost", [None, np.full(PIPE.shape, 2.0)])
def test_tortuosity_is_at_any_angle_unless_a_rule_is_named(cost):
    straight = Grid(PIPE, neighbours="any", cost=cost).tortuosity(0)
    grid = Grid(PIPE, cost=cost)
    assert grid.tortuosity(0) == pickle.loads(pickle.dumps(grid)).tortuosity(0) == straight
    assert Grid(PIPE, neighbours=6, cost=cost).tortuosity(0).mean > 1.25 * straight.mean
    assert grid.route(np.s_[0], np.s_[-1]).steps > 20  # routes still go through faces
    (row,) = voxpath.load(PIPE, cost=cost).tortuosity(0)
    assert (row["neighbours"], row["mean"]) == ("any", straight.mean)


def test_a_formats_own_rule_is_not_that_of_tortuosity():
    with open("a.map", "w") as file:
        file.write("type octile\nheight 2\nwidth 5\nmap\n....@\n@....\n")
    scan = voxpath.load("a.map")
    assert scan.grid.neighbours == 8
    assert scan.tortuosity(0)[0]["mean"] == scan.grid.tortuosity(0).mean
    assert scan.grid.tortuosity(0).mean == pytest.approx(math.hypot(4, 1) / 4)


def test_masked_cells_lie_outside_the_sample():
    porosity = (PIPE & CORE).sum() / CORE.sum()
    masked = np.ma.MaskedArray(PIPE, ~CORE)
    tifffile.imwrite("a.tif", PIPE.astype(np.uint8))
    tifffile.imwrite("core.tif", CORE.astype(np.uint8))
    scans = [
        voxpath.load(masked),
        voxpath.load(masked.astype(int), open=1),
        voxpath.load(xarray.DataArray(np.where(CORE, PIPE, np.nan)), open=1),
        voxpath.load(PIPE, region=CORE),
        voxpath.load(PIPE, cost=np.ma.MaskedArray(CORE * 2, ~CORE)),
        voxpath.load("a.tif", open=1, region="core.tif"),
    ]
    for grid in (Grid(masked), pickle.loads(pickle.dumps(Grid(masked))), *(s.grid for s in scans)):
        assert grid.tortuosity(0).porosity == porosity
    assert Grid(PIPE, cost=np.ma.MaskedArray(CORE * 2, ~CORE)).tortuosity(0).porosity == porosity
    out = call_voxpath("tortuosity", "a.tif", "--open", 1, "--region", "core.tif", "--json")[1]
    assert json.loads(out.splitlines()[0])["porosity"] == porosity


def test_open_cells_outside_the_region_are_rock_until_they_are_opened():
    grid = voxpath.load(np.ones((2, 4), bool), region=[[1, 1, 0, 1], [1, 1, 0, 1]]).grid
    assert (grid.route((0, 0), (0, 3)), grid.tortuosity(1).porosity) == (None, 1)
    grid.edit([(0, 2), (1, 0)], passable=[True, False])
    assert grid.tortuosity(1).porosity == 6 / 7


@pytest.mark.parametrize(
    ("region", "cause"),
    [(CORE[1:], "the region's cells have the shape"), (CORE & ~CORE, "marks no region")],
)
def test_a_region_that_does_not_fit(region, cause):
    with pytest.raises(ValueError, match=cause):
        voxpath.load(PIPE, region=region)


def test_an_output_may_not_replace_the_region():
    np.save("core.npy", CORE)
    scan = voxpath.load(PIPE, region="core.npy")
    with pytest.raises(ValueError, match="is the input"):
        scan.save(scan.field(np.s_[0]), "core.npy")


def test_axes_go_by_the_files_names():
    tifffile.imwrite("a.tif", PIPE.astype(np.uint8))
    coronal = nibabel.Nifti1Image(PIPE.astype(np.uint8), np.eye(4)[[0, 2, 1, 3]])
    labelled = xarray.DataArray(PIPE, dims=("depth", "y", "x"))
    for source, names in (("a.tif", "zyx"), (coronal, "xzy"), (labelled, ("depth", "y", "x"))):
        scan = voxpath.load(source, open=1)
        assert [row["axis_name"] for row in scan.tortuosity()] == list(names)
        assert [row["axis"] for row in scan.tortuosity(list(names))] == [0, 1, 2]
    assert scan.tortuosity("Z")[0]["axis"] == 0
    by_name, by_number = (
        call_voxpath("tortuosity", "a.tif", "--open", 1, "--axis", at) for at in "z0"
    )
    assert by_name == by_number
    assert (by_name[1].splitlines()[1].split()[-1], by_name[2]) == ("z", "")
    with pytest.raises(ValueError, match=r"does not say which axis is 'z'; its axes are 0 \(i\)"):
        voxpath.load(PIPE).tortuosity("z")


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.PDF", b"%PDF")])
def test_the_figure_as_a_drawing(name, start):
    call_voxpath("tortuosity", "examples/pores.tif", "--open", 0, "--axis", "z", "-o", name)
    with open(name, "rb") as file:
        content = file.read()
    assert content.startswith(start)
    assert name == "a.PDF" or b"axis 0 (z)" in content
