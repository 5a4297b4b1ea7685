"""The commands on 2D grids, and with --radius, --limit and --closest."""

import csv
import itertools
import json

import numpy as np
import pytest
from helpers import call_voxpath

from voxpath import Grid, pictures

# The door in the wall is one cell wide, and the cell at 8,0 is walled in.
ROOMS = """\
....@..@.
....@..@@
.........
....@....
....@....
"""


@pytest.fixture(autouse=True)
def rooms(workspace):
    (workspace / "rooms.map").write_text(f"type octile\nheight 5\nwidth 9\nmap\n{ROOMS}")
    (workspace / "line.txt").write_text("1 1 5\nS..#E\n")


def run(command):
    return call_voxpath(*command.split())


def test_a_route_has_two_indices():
    assert run("route rooms.map --from 0,0 --to 6,2") == (
        0,
        "length 6.828427125, 6 steps, from 0,0 to 6,2\n+x+y 2, +x 4\nspacing 1,1 (default)\n",
        "",
    )
    found = json.loads(run("route rooms.map --from 0,: --to 6,2 --spacing 2 --json")[1])
    assert (found["length"], found["cells"][0]) == (12, [0, 2])


def test_world_coordinates_and_the_files_of_a_route(workspace):
    flags = "route rooms.map --spacing 2,0.5 --world --from 0.4,1 --to 8,0.5 --snap 0.5 -o"
    status, out, err = run(f"{flags} r.csv")
    assert (status, out.splitlines()[-2]) == (0, "in the world, it runs from 0,1 to 8,1")
    assert "moved the goal at 8,0.5 by 0.5, to cell (4, 2), at 8,1" in err
    rows = (workspace / "r.csv").read_text().splitlines()
    assert (rows[0], rows[-1]) == ("x,y,i,j,distance,clearance,unit,space", "8,1,4,2,8,0.25,,")
    run(f"{flags} r.vtk")
    assert "\n8 1 0\nLINES" in (workspace / "r.vtk").read_text()
    run(f"{flags} r.mrk.json")
    curve = json.loads((workspace / "r.mrk.json").read_text())["markups"][0]
    assert curve["controlPoints"][-1]["position"] == [8, 1, 0]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("route rooms.map --from 0,0,0 --to 1,1", "2D, so start (0, 0, 0) needs two indices: x, y"),
        ("show line.txt --world --to 1,1", "3D, so goal (1.0, 1.0) needs three coordinates"),
        ("route line.txt --neighbours 8", "neighbours must be"),
        ("tortuosity rooms.map --axis 2", "axis must be 0 or 1, as the grid is 2D"),
        ("route line.txt --radius -1", "not a length"),
        ("route line.txt --limit nan", "not a length"),
        ("route rooms.map --from 1,1 --to 4,0 --radius 1", "goal (4, 0) is in rock"),
        (
            "route rooms.map --from 1,1 --to 3,0 --radius 1",
            "(3, 0) is too near rock for a radius of 1",
        ),
        ("field rooms.map --from 3,0 --radius 1 -o f.npy", "the nearest usable cell is (2, 1)"),
        ("route rooms.map --from 4,0 --to 0,0 --closest", "start (4, 0) is in rock"),
        ("route rooms.map --from 0,0 --to 9,0 --closest", "outside the grid"),
    ],
)
def test_a_fault_is_one_line(command, cause):
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_radius_closes_the_door(workspace):
    status, out, _ = run("route rooms.map --from 1,1 --to 6,3 --radius 1")
    assert (status, out.splitlines()[0]) == (
        1,
        "no route for a radius of 1; the start can reach 6 cells",
    )
    assert "to 2,1" in run("route rooms.map --from 1,1 --to 3,1 --radius 1 --snap 1")[1]
    (workspace / "q.csv").write_text("1,1,6,3\n")
    assert run("batch rooms.map q.csv --radius 1")[1].endswith("1,1,6,3,inf\n")
    row = json.loads(run("tortuosity rooms.map --axis 0 --radius 1 --bottleneck --json")[1])
    assert (row["mean"], row["radius"], row["porosity"]) == (None, 1, 38 / 45)


def test_a_limit_claims_nothing_about_what_lies_beyond_it():
    assert run("route rooms.map --from 0,2 --to 8,2 --limit 8")[0] == 0
    assert run("route rooms.map --from 0,2 --to 8,2 --limit 7.5") == (
        1,
        "no route within the limit of 7.5\nspacing 1,1 (default)\n",
        "",
    )
    status, out, err = run("show rooms.map --from 0,2 --to 8,2 --limit 1")
    assert (status, err) == (1, "")
    assert "no route to an exit within the limit of 1. The start reaches 4 of" in out


def test_the_closest_route_says_that_it_stops_short(workspace):
    status, out, err = run("route line.txt --closest -o r.csv")
    assert (status, err) == (1, "Wrote r.csv, which stops short of the goal\n")
    assert out.splitlines()[:3] == [
        "dungeon 1: no route; the start can reach 3 cells",
        "the closest route stops short of the goal, by 2 in a straight line",
        "length 2, 2 steps, from 0,0,0 to 0,0,2",
    ]
    assert (workspace / "r.csv").read_text().count("\n") == 4


@pytest.mark.parametrize(
    ("flags", "end", "gap"),
    [
        ("--to 6,2", [6, 2], 0),
        ("--to 8,2 --limit 3", [3, 2], 5),
        ("--to 4,4 --limit 4", [3, 4], 1),
        ("--to 8,: --radius 0.5 --limit 3", [3, 2], 5),
        ("--to 8,1 --snap 0.5 --spacing 2,1", [8, 2], 1),
    ],
)
def test_closest_in_json(flags, end, gap):
    status, out, _ = run(f"route rooms.map --from 0,2 --closest --json {flags}")
    found = json.loads(out)
    assert (found["cells"][-1], found["gap"], found["reaches_goal"]) == (end, gap, not gap)
    assert status == bool(gap)


@pytest.mark.parametrize("fill", ["inf", "0"])
def test_a_stored_field_takes_a_limit_and_closest(fill):
    assert run(f"field rooms.map --from 0,2 --fill {fill} -o f.zarr")[0] == 0
    assert run("route f.zarr --to 8,2 --limit 8")[0] == 0
    assert run("route f.zarr --to 8,2 --limit 7")[1].startswith("no route within the limit of 7\n")
    for flags, end in [("8,0", [6, 0]), ("8,: --limit 3", [3, 2]), ("0,2", [0, 2])]:
        assert json.loads(run(f"route f.zarr --closest --json --to {flags}")[1])["cells"][-1] == end


def test_a_stored_field_remembers_its_radius():
    assert run("field rooms.map --from 1,2 --radius 1 -o f.zarr")[0] == 0
    assert "(3, 0) is too near rock for a radius of 1" in run("route f.zarr --to 3,0")[2]
    assert "to 2,1" in run("route f.zarr --to 3,1 --snap 1")[1]
    assert "to 2,1" in run("route f.zarr --to 4,0 --closest")[1]
    assert run("route f.zarr --to 6,3")[1].startswith("no route for a radius of 1;")


OPTIONS = ["--radius 0.5", "--limit 5", "--closest", "--centreline", "--neighbours 4", "--snap 1"]


@pytest.mark.parametrize("flags", [" ".join(three) for three in itertools.combinations(OPTIONS, 3)])
def test_show_draws_the_route_that_route_prints(flags):
    status, out, _ = run(f"route rooms.map --from 0,0 --to 8,4 --json {flags}")
    found, (shown_status, picture, _) = (
        json.loads(out),
        run(f"show rooms.map --from 0,0 --to 8,4 {flags}"),
    )
    summary = " ".join(picture.split())
    assert (shown_status, summary.startswith("Trapped")) == (status, status == 1)
    if found["cells"]:
        is_whole_centreline = "--centreline" in flags and status == 0
        extent = ". It is narrowest" if is_whole_centreline else f": {found['steps']} step"
        assert f"to {found['cells'][-1][0]},{found['cells'][-1][1]}{extent}" in summary


def test_a_map_is_drawn_the_way_up_that_its_file_has():
    assert run("show rooms.map --from 1,2 --to 6,3 --radius 1 --closest")[1].split("\n\n")[1] == (
        "  x across, y down\n"
        "  0 1 2 3 4 5 6 7 8\n"
        "0 ▒▒▒▒▒▒▒▒██▒▒▒▒██▒▒\n"
        "1 ▒▒░░░░▒▒██▒▒▒▒████\n"
        "2 ▒▒S↘░░▒▒▒▒▒▒▒▒▒▒▒▒\n"
        "3 ▒▒░░X ▒▒██▒▒E · ▒▒\n"
        "4 ▒▒▒▒▒▒▒▒██▒▒▒▒▒▒▒▒"
    )


@pytest.mark.parametrize("name", ["p.png", "p.html"])
def test_a_picture_of_a_route_that_stops_short(workspace, name):
    status, _, err = run(f"show rooms.map --from 1,2 --to 4,4 --radius 1 --closest -o {name}")
    assert (status, "stops short" in err) == (1, True)
    assert (workspace / name).stat().st_size > 10_000


def test_flat_figures_have_row_0_on_top():
    grid = Grid(np.array([[1, 0, 1], [1, 1, 1]], bool))
    panel = pictures.figure(grid, (0, 0), (0, 2)).axes[0]
    assert (panel.get_xlim(), panel.get_ylim()) == ((-0.5, 2.5), (1.5, -0.5))
    assert (panel.get_title(), panel.get_ylabel()) == ("", "row")
    view = pictures.interactive(grid, (0, 0), (0, 2))
    route = next(trace for trace in view.data if trace.name == "route")
    assert (list(route.x), list(route.y)) == ([0, 0, 1, 2, 2], [0, 1, 1, 1, 0])
    assert view.layout.yaxis.range == (1.5, -0.5)


def test_2d_and_3d_files_share_a_table_and_a_figure(workspace):
    np.save("sheet.npy", np.ones((3, 4), np.uint8))
    np.save("cube.npy", np.ones((2, 2, 2), np.uint8))
    status, _, err = run("tortuosity sheet.npy cube.npy --phases 1 --radius 0.5 -o t.csv")
    assert (status, err) == (0, "Wrote t.csv\n")
    rows = list(csv.DictReader((workspace / "t.csv").read_text().splitlines()))
    assert [(row["axis"], row["spacing_2"], row["mean"]) for row in rows] == [
        *((axis, "", "1.0") for axis in "01"),
        *((axis, "1.0", "1.0") for axis in "012"),
    ]
    assert run("tortuosity sheet.npy cube.npy --open 1 --axis 0 -o t.png")[0] == 0
    assert (workspace / "t.png").read_bytes().startswith(b"\x89PNG")
