"""Queries that are points of the world, and a limit on their lengths."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest
from helpers import call_voxpath

import voxpath
from voxpath.formats import read_queries
from voxpath.frame import Frame

pytestmark = pytest.mark.usefixtures("workspace")
# Pages lie 2 mm apart, and x runs from -10 in steps of 0.5.
AFFINE = np.array([[0, 0, 0.5, -10], [0, 0.5, 0, 0], [2, 0, 0, 0], [0, 0, 0, 1]])
STACK = Frame(("page", "row", "column"), "zyx", True, (2, 0.5, 0.5), "mm", AFFINE)
IN_MM, IN_CM = "-8.5,1,2.9,-7,2.5,8", "-0.85,0.1,0.29,-0.7,0.25,0.8"
OFFICE = ("batch", "examples/office.yaml", "q.csv", "--neighbours", 4)


def parse(content, frame=STACK, world=True, name="q.csv"):
    Path(name).write_text(content, encoding="utf-8")
    return read_queries(name, frame, (9, 9, 9), world)


def headed(pattern):
    return ",".join(pattern.format(end, axis) for end in ("start", "goal") for axis in "xyz") + "\n"


STATED = [
    headed("{}_{} (mm)") + IN_MM,
    headed("{}_{} [CM]") + IN_CM,
    "id," + headed("{}_{}_cm") + "7," + IN_CM,
    headed("{} {} in centimetres") + IN_CM,
    headed("{}_{}") + "cm,cm,cm,cm,cm,cm\n" + IN_CM,
    "cm,cm,cm,cm,cm,cm\n" + IN_CM,
    headed("{}_world_{}") + IN_MM,
    "x1 (mm),y1,z1,x2,y2,z2\n" + IN_MM,
    "x (µm),y (µm),z (mm),x (µm),y (µm),z (mm)\n-8500,1000,2.9,-7000,2500,8",
]
UNSTATED = [
    IN_MM,
    "a,b,c,d,e,f\n" + IN_MM,
    IN_MM.replace(",", ";").replace(".", ","),
    IN_MM.replace("-", "\N{MINUS SIGN}"),
    "gz,gy,gx,sz,sy,sx\n8,2.5,-7,2.9,1,-8.5",
    ",0,1,2,3,4,5\n0," + IN_MM,
]


@pytest.mark.parametrize("content", STATED + UNSTATED)
def test_points_become_cells(content):
    queries = parse(content)
    assert (queries.starts.tolist(), queries.goals.tolist()) == ([[1, 2, 3]], [[4, 5, 6]])


@pytest.mark.parametrize("content", STATED)
def test_a_header_of_the_world_is_never_read_as_cells(content):
    with pytest.raises(ValueError, match=r"line 1: .*not cells; .* use world=True"):
        parse(content.rpartition("\n")[0] + "\n1,2,3,4,5,6", world=False)


@pytest.mark.parametrize("row", ["1.5,2,3,4,5,6", "-1,2,3,4,5,6"])
def test_nor_are_fractions_and_negatives(row):
    with pytest.raises(ValueError, match=r"line 1: .*use world=True"):
        parse(row, world=False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{IN_MM}\n-8,1,x,-7,2,8", "line 2: a coordinate must be a number, not 'x'"),
        (f"{IN_MM}\n-8,1,nan,-7,2,8", "line 2: a coordinate must be a number"),
        (f"{IN_MM}\n\n-8,1,1,-11,2,8", "line 3: the goal at -11,2,8 is outside the grid"),
        ("-8,5;1.000;1;-7;2;8", "line 1: the numbers have both points and commas"),
        ("1e308,1,1,-7,2,8", "line 1: the start at .* is outside"),
        (f"{IN_MM}\n1,2", "line 2: 2 column.*is six numbers"),
        ("si,sj,sk,gi,gj,gk\n1,2,3,4,5,6", "line 1: the columns run i, j, k"),
        (headed("{}_{} (px)") + IN_MM, "count cells .*leave out world=True"),
        (headed("{}_{}_lps") + IN_MM, "negate x and y"),
        ("lon1,lat1,h1,lon2,lat2,h2\n" + IN_MM, "in degrees"),
        ("x1 (cm),y1,z1,x2,y2,z2\n" + IN_CM, "only some columns give their unit"),
        ("0,1,2,3,4,5\n" + IN_MM, "may be a query, .*start_x"),
    ],
)
def test_points_that_are_refused(content, cause):
    with pytest.raises(ValueError, match=cause):
        parse(content)


def test_scenarios_hold_no_points():
    with pytest.raises(ValueError, match="leave out world=True"):
        parse("version 1\nmap\n1 2 3 4 5 6 7", name="q.3dscen")


def test_a_grid_whose_unit_is_missing_or_unusual():
    in_cm, no_unit = headed("{}_{} (cm)") + IN_CM, replace(STACK, unit=None)
    for content, frame in [
        (in_cm, replace(no_unit, is_anatomical=True)),
        (headed("{}_{} (m)") + IN_MM, no_unit),
        (headed("{}_{} (ft)") + IN_MM, replace(STACK, unit="US survey foot")),
    ]:
        assert parse(content, frame).goals.tolist() == [[4, 5, 6]]
    with pytest.raises(ValueError, match="give it in cm with spacing="):
        parse(in_cm, Frame())
    with pytest.raises(ValueError, match="cannot convert cm"):
        parse(in_cm, replace(STACK, unit="parsec"))


def test_each_row_is_the_route_between_its_points():
    scan, random = voxpath.load("examples/vessel.nii.gz", open=">=80"), np.random.default_rng(0)
    cells = random.choice(np.argwhere(scan.grid.passable), (20, 2))
    points = scan.to_world(cells + random.uniform(-0.49, 0.49, cells.shape))
    np.savetxt("q.csv", points.reshape(20, 6), delimiter=",")
    lengths = [scan.grid.distance(scan.cell_at(a), scan.cell_at(b)) for a, b in points]
    assert scan.batch("q.csv", world=True).lengths.tolist() == lengths
    near = [length if length <= 20 else np.inf for length in lengths]
    assert scan.batch("q.csv", world=True, limit=20).lengths.tolist() == near


def test_answers_keep_the_points_and_serve_as_queries():
    Path("q.csv").write_text("sx (cm),sy (cm),gx (cm),gy (cm)\n-190,110,-140,110\n")
    status, out, _ = call_voxpath(*OFFICE, "--world")
    row = pandas.read_csv(io.StringIO(out)).iloc[0]
    assert status == 0
    assert row[["start_x (cm)", "start_0", "start_1", "length"]].tolist() == [-190, 1, 2, 0.5]
    Path("q.csv").write_text(out)
    for flags in (["--world"], [], ["--limit", 0.4]):
        status, out, err = call_voxpath(*OFFICE, *flags)
        assert status == 0 and "1 of 1 matched" in err
    assert out.endswith(",inf\n") and "within the limit of 0.4" in err


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("sx,sy,gx,gy\n1,1,2,1", [], "line 1: on a map, x and y are not cells; for world"),
        ("1,1,500015,1", [], "use batch --world"),
        ("-1,1,1,1\n1,1,0.1,1", ["--world"], "line 2: goal (2, 10) is in rock; that is the cell"),
    ],
)
def test_refusals_on_a_map(content, flags, cause):
    Path("q.csv").write_text(content)
    status, _, err = call_voxpath(*OFFICE, *flags)
    assert status == 2 and cause in err and err.count("\n") == 1


def test_pixels_of_a_map_may_be_called_x_and_y():
    Path("q.csv").write_text("sx (px),sy (px),gx (px),gy (px)\n2,1,4,1\n")
    assert call_voxpath(*OFFICE)[1].endswith("1,2,1,4,0.5\n")
