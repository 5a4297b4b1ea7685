"""The ways to move, from a file to an answer: flags, lines, stored fields and pictures."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from helpers import call_voxpath
from PIL import Image
from step_oracle import World, mixed_case

import voxpath
from voxpath import Grid, Walk, pictures
from voxpath.pictures._searching import drawing_of

pytestmark = pytest.mark.usefixtures("workspace")


def call(command):
    return call_voxpath(*command.split())


def length(command):
    return json.loads(call(f"route {command} --json")[1])["length"]


def test_each_flag():
    np.save("a.npy", np.ones((2, 10), bool))
    np.save("cost.npy", np.tile([1, 5, 1, 9, 1], (2, 2)))
    Path("links.csv").write_text("start_0;start_1;goal_0;goal_1;length\n0;1;0;8;0,5\n")
    ends = "a.npy --from 0,0 --to"
    assert length(f"{ends} 0,9 --wrap 1") == length(f"{ends} 0,9 --wrap i,j") == 1
    assert length(f"{ends} 0,9 --links links.csv") == 2.5
    assert "+j 1, link to 0,8, +j 1" in call(f"route {ends} 0,9 --links links.csv")[1]
    assert length(f"{ends} 0,3 --cost cost.npy --cost-rule enter") == 15
    assert length(f"{ends} 0,8 --size 2") == 8
    assert "has no room for a box of 2 x 2" in call(f"route {ends} 0,9 --size 2")[2]
    assert "is the input" in call(f"route {ends} 0,9 --links links.csv -o links.csv")[2]


def test_a_walker_stands_on_the_files_floor():
    drop = math.sqrt(10) + 1
    assert length("examples/keep.vox --walk 2,1,3 --from 6,3,4 --to 4,3,1") == pytest.approx(drop)
    air = np.arange(7)[::-1, None] >= np.array([4, 1, 1])  # a picture's first row is its top
    Image.fromarray(air).save("side.png")
    assert length("side.png --open 255 --walk 2,1,3 --from 2,0 --to 5,2") == pytest.approx(drop)
    assert voxpath.load("examples/keep.vox", moves=Walk(up=0)).grid.moves.up == 0
    assert "has no way up" in call("route examples/office.yaml --walk 2 --from 2,2 --to 2,3")[2]
    walk = "route examples/keep.vox --walk 2 --from 1,1,3 --to 2,1,1"
    assert "in mid-air; the walker could stand below it, at (1, 1, 1)" in call(walk)[2]
    assert "from 1,1,1 to 2,1,1" in call(f"{walk} --snap 2")[1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--walk 2,1,3,4", "not up to three whole numbers"),
        ("--walk 0", "height must be a whole number"),
        ("--walk 2 --neighbours 6", "give --walk or --neighbours, not both"),
        ("--size 2 --radius 1", "give --size or --radius, not both"),
        ("--wrap w", "does not say which axis is 'w'"),
        ("--links examples/queries.csv", "a column called length"),
        ("--links far.csv", "far.csv: line 3: the link to (0, 0, 99) is outside the grid"),
        ("--wrap z --centreline", "takes no --wrap"),
    ],
)
def test_faulty_flags(flags, cause):
    Path("far.csv").write_text("sx,sy,sz,gx,gy,gz,length\n0,0,1,0,0,2,1\n0,0,1,0,0,99,1\n")
    status, out, err = call(f"route examples/keep.vox --from 0,0,1 --to 1,0,1 {flags}")
    assert (status, out, cause in err) == (2, "", True), err


@pytest.mark.parametrize("seed", range(30))
def test_stored_fields_and_lines(seed):
    rng, passable, options = mixed_case(seed)
    if seed % 6 == 5 and options.get("cost_rule") != "enter":
        options["neighbours"] = "any"
    scan = voxpath.load(passable, **options)
    usable = np.argwhere(scan.field(np.s_[:, :]).distances == 0)
    if not len(usable):
        return
    cells = list(map(tuple, rng.choice(usable, 6).tolist()))
    field = scan.field(cells[:2], initial=[-1.5, 0.25] if seed % 4 else None, towards=seed % 5 < 2)
    scan.save(field, "f.zarr")
    for cell in cells:
        route, stored = field.route_to(cell), voxpath.chunked.route("f.zarr", cell)
        assert (route is None) == (stored is None)
        if route:
            assert stored.cells.tolist() == route.cells.tolist()
            lengths = (route.length, route.geometric_length)
            assert (stored.length, stored.geometric_length) == pytest.approx(lengths, abs=1e-4)
        if line := scan.route(cells[0], cell):
            assert line.along[-1] == pytest.approx(line.geometric_length)
            assert 0 < line.least_clearance <= line.clearance.min()
            assert np.allclose(line.clearance, scan.grid.clearance()[tuple(line.cells.T)])


@pytest.mark.parametrize("seed", range(24))
def test_a_picture_draws_only_where_the_route_goes(seed):
    rng, passable, options = mixed_case(seed)
    grid, usable = Grid(passable, **options), sorted(World(passable, **options).usable)
    if not usable:
        return
    start = usable[rng.integers(len(usable))]
    distances = grid.field(start).distances
    goal = np.unravel_index(np.where(distances < np.inf, distances, -1).argmax(), grid.shape)
    drawing = drawing_of(grid, start, tuple(map(int, goal)))
    assert drawing.passable[tuple(drawing.crossed.T)].all()
    assert " route from " in pictures.text(grid, start, tuple(map(int, goal)), width=200)


def test_no_line_crosses_the_map():
    grid = Grid(np.ones((40, 40), bool), wrap=1, links=[((0, 37), (30, 30), 0)])
    (axes, *_) = pictures.figure(grid, (0, 2), (32, 30)).axes
    strokes = [line.get_xydata() for line in axes.lines if line.get_linestyle() == "-"]
    assert np.nanmax(np.abs(np.diff(np.vstack(strokes), axis=0))) == 1
    (trace,) = (
        at for at in pictures.interactive(grid, (0, 2), (32, 30)).data if at.name == "route"
    )
    assert np.isnan(np.array(trace.x, float)).sum() == 2
    scan = voxpath.load(grid.passable, wrap=1)
    scan.save(scan.route((0, 1), (0, 38)), "a.vtk")
    assert "LINES 2 6\n2 0 1\n2 2 3\n" in Path("a.vtk").read_text()
