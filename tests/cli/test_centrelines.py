"""From places in a viewer to a measured route in a file: --world, --snap, --centreline and -o."""

import csv
import itertools
import json
import math
import shlex
from fractions import Fraction
from pathlib import Path

import nibabel
import numpy as np
import pytest
import zarr
from helpers import call_voxpath
from vtkmodules.vtkIOLegacy import vtkPolyDataReader

from voxpath import Grid, chunked, pictures
from voxpath.grid import legs

pytestmark = pytest.mark.usefixtures("workspace")

FLIPPED = np.array([[-0.5, 0, 0, 12], [0, -1, 0, -7], [0, 0, 2, -30], [0, 0, 0, 1]])
TURN = np.array([[0.6, -0.8, 0, 0], [0.48, 0.36, -0.8, 0], [0.64, 0.48, 0.6, 0], [0, 0, 0, 1]])
OBLIQUE = TURN @ FLIPPED


def call(command):
    return call_voxpath(*shlex.split(command))


def found(command):
    status, out, err = call(f"route {command} --json")
    assert status == 0, err
    return json.loads(out)


def typed(point):
    return ",".join(map(str, point))


def save_scan(affine=FLIPPED, unit="mm"):
    """An open box of 9 x 7 x 5 cells, with rock where i is 0."""
    values = np.ones((9, 7, 5), np.uint8)
    values[0] = 0
    image = nibabel.Nifti1Image(values, affine)
    image.header.set_xyzt_units(unit)
    nibabel.save(image, "scan.nii")
    return "scan.nii --open 1"


def save_torus():
    z, y, x = np.indices((15, 50, 97))
    np.save("torus.npy", (np.hypot(y, x - 48) - 40) ** 2 + (z - 7) ** 2 <= 36)
    return "torus.npy --from 7,0,3 --to 7,0,93"


@pytest.mark.parametrize("flags", ["--centreline", "--centerline --neighbours 26 --radius 4"])
def test_the_centreline_of_half_a_torus_is_its_middle_circle(flags):
    line = found(f"{save_torus()} {flags}")
    assert line["length"] == pytest.approx(40 * math.pi, rel=0.005)
    assert line["length_over_straight"] == pytest.approx(math.pi / 2, rel=0.005)
    assert (line["geometric_length"], line["cost_weighted"]) == (line["length"], False)
    assert 5 < line["least_clearance"] < line["mean_clearance"] < 6
    assert line["radius"] == pytest.approx([6] * len(line["cells"]), abs=0.3)
    assert line["radius"][line["narrowest"]] == min(line["radius"])


def test_a_centreline_needs_room_for_its_radius():
    status, out, _ = call(f"route {save_torus()} --centreline --radius 7")
    assert (status, out.splitlines()[0]) == (1, "no route for a radius of 7")
    assert call(f"show {save_torus()} --centreline --radius 4 -o line.html")[0] == 0


def test_every_file_has_a_centrelines_points_and_radii():
    flags = "examples/vessel.nii.gz --open >=80 --from 72,12,8 --to 12,12,31 --centreline"
    line = found(f"{flags} -o line.csv")
    expected = np.column_stack([line["points"], line["along"], line["radius"]])
    assert np.linalg.norm(np.diff(line["points"], axis=0), axis=1).max() <= 0.5
    with open("line.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == [*"xyzijk", "distance", "clearance", "unit", "space", "radius"]
    assert [[int(row[axis]) for axis in "ijk"] for row in rows] == line["cells"]
    names = [*"xyz", "distance", "radius"]
    assert np.allclose([[float(row[name]) for name in names] for row in rows], expected)

    found(f"{flags} -o line.vtk")
    reader = vtkPolyDataReader()
    reader.SetFileName("line.vtk")
    reader.Update()
    data = reader.GetOutput()
    arrays = [data.GetPoints().GetData(), *map(data.GetPointData().GetArray, names[3:])]
    assert np.allclose(np.column_stack([memoryview(array) for array in arrays]), expected)

    found(f"{flags} -o line.mrk.json")
    (curve,) = json.loads(Path("line.mrk.json").read_text())["markups"]
    values = {each["name"]: each["controlPointValues"] for each in curve["measurements"]}
    points = [point["position"] for point in curve["controlPoints"]]
    assert np.allclose(np.column_stack([points, values["distance"], values["radius"]]), expected)


def test_a_centreline_on_a_map_has_its_values_in_geojson():
    flags = "examples/terrain.tiff --open >=1 --from 15,0 --to 15,29 --centreline"
    line = found(f"{flags} -o line.geojson")
    (feature,) = json.loads(Path("line.geojson").read_text())["features"]
    assert len(feature["geometry"]["coordinates"]) == len(line["points"])
    assert feature["properties"]["distance"] == line["along"]
    assert feature["properties"]["radius"] == line["radius"]


def test_via_sends_a_centreline_round_a_loop():
    y, x = np.indices((31, 31))
    np.save("ring.npy", abs(np.hypot(y - 15, x - 15) - 12) <= 2.5)
    flags = "ring.npy --from 15,1 --to 15,1 --via 1,15 --centreline"
    line = found(flags)
    assert line["length"] == pytest.approx(24 * math.pi, rel=0.01)
    assert line["length_over_straight"] is None
    status, picture, _ = call(f"show {flags}")
    assert (status, set("←↑→↓") <= set(picture), "other start" in picture) == (0, True, False)


def test_with_neither_rock_nor_wall_nothing_infinite_is_written():
    np.save("row.npy", np.ones((1, 1, 5), bool))
    ends = "row.npy --from 0,0,0 --to 0,0,4 --centreline"
    line = found(f"{ends} -o line.vtk")
    assert (line["length"], line["least_clearance"]) == (pytest.approx(4), None)
    assert set(line["radius"]) == {None}
    assert "inf" not in Path("line.vtk").read_text()
    assert "the clearance is infinite" in call(f"route {ends}")[1]


def test_clearance_is_measured_along_the_whole_of_each_leg():
    passable = np.ones((1, 21, 29), bool)
    passable[0, 9, 14] = False
    np.save("gap.npy", passable)
    ends = "gap.npy --from 0,10,10 --to 0,10,18 --neighbours any"
    line = found(f"{ends} --snap 0")
    mean = np.trapezoid(np.hypot(0.5, (abs(np.arange(-4, 5)) - 0.5).clip(0))) / 8
    assert (line["least_clearance"], line["mean_clearance"]) == pytest.approx((0.5, mean))
    assert "least_clearance" not in found(ends)
    assert "clearance" not in call(f"route {ends}")[1]


@pytest.mark.parametrize("affine", [FLIPPED, OBLIQUE])
def test_world_coordinates_are_nibabels(affine):
    scan, cells = save_scan(affine), [[1, 0, 4], [8, 5, 0]]
    points = nibabel.affines.apply_affine(affine, cells)
    start, goal = nibabel.affines.apply_affine(affine, np.add(cells, [0.4, -0.4, 0.3]))
    line = found(f"{scan} --from {typed(start)} --to {typed(goal)} --neighbours any --world")
    assert (line["cells"], line["unit"], line["space"]) == (cells, "mm", "RAS")
    assert np.allclose(line["points"], points, atol=1e-5)
    assert line["geometric_length"] == pytest.approx(math.dist(*points))


def test_the_text_of_a_snapped_route():
    ends = "--from 12,-7,-30 --to 8,-10,-30 --world --snap 0.5 --neighbours any"
    assert call(f"route {save_scan()} {ends}") == (
        0,
        "length 4.609772229, 1 step, from 1,0,0 to 8,3,0\n"
        "(+i 7 +j 3)\n"
        "the geometric length is 4.609772229 mm\n"
        "the least clearance is 0.25 mm, and the mean 0.7976 mm\n"
        "in the world (RAS), it runs from 11.5,-7,-30 to 8,-10,-30\n"
        "spacing 0.5,1,2 mm (from the file)\n",
        "moved the start at 12,-7,-30 by 0.5 mm, to cell (1, 0, 0), at 11.5,-7,-30\n",
    )


@pytest.mark.parametrize(
    ("goal", "directions"), [("4,4,0", "+i+j 4"), ("0,0,3", "+k 3"), ("0,4,2", "(+j 4 +k 2)")]
)
def test_directions_count_the_cells_of_a_long_leg(goal, directions):
    np.save("box.npy", np.ones((5, 5, 5), bool))
    out = call(f"route box.npy --from 0,0,0 --to {goal} --neighbours any")[1]
    assert out.splitlines()[1] == directions


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (
            "--from 0,2,2",
            "scan.nii: start (0, 2, 2) is in rock; the nearest open cell is (1, 2, 2), 0.5 mm away",
        ),
        ("--world --from 12,-9,-26", "cell is (1, 2, 2), at 11.5,-9,-26, 0.5 mm away"),
        ("--from 0,2,2 --snap 0.4", "0.5 mm away; that is beyond --snap 0.4"),
        ("--world --from -10,9,-26", "outside the grid (x, y, z are read as RAS"),
        ("--world --from 1e308,0,0", "far outside the grid"),
        (f"--snap 1 --from {'9' * 400},0,0", "outside the grid"),
        ("--world --from nan,0,0", "is not the x,y,z"),
        ("--world --from 0,:,:", "is not the x,y,z"),
        ("--from 1.5,2,2", "add --world"),
        ("--from 1,2,2 --via 2,2,2", "add --centreline"),
        ("--from 1,2,2 --via 0,2,2 --centreline", "via point (0, 2, 2) is in rock; the nearest"),
        ("--from 1,2,2 --snap -1", "0 or more"),
        ("--from 1,2,2 --snap nan", "0 or more"),
        ("--from 1,2,2 -o line.json", "the known ones are .csv, .vtk, .mrk.json"),
        ("--from 1,2,2 -o no/line.csv", "cannot be written"),
        ("--from 1,2,2 --centreline --spacing 1e-25,1e-25,1e-25", "rescale"),
    ],
)
def test_bad_input_is_one_line(flags, message):
    goal = "10,-9,-26" if "--world" in flags else "4,2,2"
    status, out, err = call(f"route {save_scan()} --to {goal} {flags}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_dungeons_own_ends_are_cells_even_with_world():
    assert found("examples/tower.txt --dungeon 1 --world")["length"] == 18


def test_a_trapped_route_leaves_the_output_alone(workspace):
    Path("line.csv").write_text("older")
    before = set(workspace.iterdir())
    status, out, err = call("route examples/tower.txt --dungeon 2 -o line.csv --json")
    assert (status, json.loads(out)["points"]) == (1, None)
    assert "line.csv was not written" in err
    assert (Path("line.csv").read_text(), set(workspace.iterdir())) == ("older", before)


LEG = "--from 1,0,0 --to 7,4,0 --neighbours any"  # 3 by 4 in the world


def test_csv():
    call(f"route {save_scan()} {LEG} -o line.csv")
    assert Path("line.csv").read_text() == (
        "x,y,z,i,j,k,distance,clearance,unit,space\n"
        "11.5,-7,-30,1,0,0,0,0.25,mm,RAS\n"
        "8.5,-11,-30,7,4,0,5,0.75,mm,RAS\n"
    )


@pytest.mark.parametrize(("goal", "count"), [("7,4,0", 2), ("1,0,0", 1)])
def test_vtk_opens_a_route(goal, count):
    call(f"route {save_scan()} --from 1,0,0 --to {goal} --neighbours any -o line.vtk")
    reader = vtkPolyDataReader()
    reader.SetFileName("line.vtk")
    reader.Update()
    line, header = reader.GetOutput(), reader.GetHeader()
    assert (header, line.GetNumberOfLines()) == ("voxpath route SPACE=RAS UNIT=mm", 1)
    points = [line.GetCell(0).GetPoints().GetPoint(at) for at in range(count)]
    assert points == [(11.5, -7, -30), (8.5, -11, -30)][:count]
    for name, values in {"distance": [0, 5], "clearance": [0.25, 0.75]}.items():
        assert memoryview(line.GetPointData().GetArray(name)).tolist() == values[:count]


@pytest.mark.parametrize(("unit", "mm"), [("mm", 1), ("micron", 1e-3), ("meter", 1e3), (None, 1)])
def test_a_slicer_curve_is_in_mm_with_a_point_for_each_cell(unit, mm):
    assert "warning" not in call(f"route {save_scan(unit=unit)} {LEG} -o line.mrk.json")[2]
    (curve,) = json.loads(Path("line.mrk.json").read_text())["markups"]
    assert (curve["coordinateSystem"], curve["coordinateUnits"]) == ("RAS", "mm")
    positions = [point["position"] for point in curve["controlPoints"]]
    assert np.allclose(positions, mm * np.linspace((11.5, -7, -30), (8.5, -11, -30), 7))


def test_a_plain_array_is_not_called_ras_and_its_unit_stays_text():
    zarr.create_array(
        "box.zarr", data=np.ones((2, 2, 2), bool), attributes={"spacing": [1] * 3, "unit": "=A1\n"}
    )
    said = {
        name: call(f"route box.zarr --from 1,1,1 --to 1,1,1 -o {name}")[2]
        for name in ("a.csv", "a.vtk", "a.mrk.json")
    }
    with open("a.csv", newline="") as file:
        assert list(csv.reader(file))[1][-2:] == ["'=A1\n", ""]
    assert Path("a.vtk").read_text().splitlines()[1:3] == ["voxpath route UNIT=%3DA1%0A", "ASCII"]
    assert '"coordinateSystem": "LPS"' in Path("a.mrk.json").read_text()
    assert "is unknown" in said["a.mrk.json"]


def test_a_field_and_its_stored_routes_take_world_coordinates():
    assert call(f"field {save_scan()} --world --from 12,-7,-30 --snap 1 -o f.zarr")[0] == 0
    line = found("f.zarr --world --to 12,-9,-30 --snap 1 -o line.csv")
    assert line["points"] == [[11.5, -7, -30], [11.5, -9, -30]]
    assert Path("line.csv").read_text().endswith("11.5,-9,-30,1,2,0,2,,mm,RAS\n")
    assert "nearest open cell is (1, 3, 3)" in call("route f.zarr --to 0,3,3")[2]
    assert "give only --to" in call("route f.zarr --to 1,3,3 --centreline")[2]


@pytest.mark.parametrize(("porosity", "radius"), [(0.01, 0), (0.9, 1.5)])
def test_reading_only_a_box_finds_the_same_open_cell_as_the_whole_grid(porosity, radius):
    random, shape = np.random.default_rng(0), (9, 12, 50)
    passable, cost = random.random(shape) < porosity, random.choice([1] * 9 + [np.inf], shape)
    np.save("sparse.npy", passable)
    np.save("cost.npy", cost)
    in_boxes = chunked.load("sparse.npy", spacing=(3, 1, 0.5), cost="cost.npy", radius=radius)
    grid = Grid(passable, spacing=(3, 1, 0.5), cost=cost, radius=radius)
    for point in random.uniform(-5, (14, 17, 55), (20, 3)):
        assert in_boxes.cell_at(point, snap=math.inf, world=False) == grid.nearest_open(point)


def test_the_pieces_of_a_leg_agree_with_exact_fractions():
    for change in itertools.product((-3, 0, 1), (-2, 0, 6), (1, 3, -4)):
        parts = 2 * math.lcm(*filter(None, change))  # every face lies between two of these
        middles = [Fraction(2 * part + 1, 2 * parts) for part in range(parts)]
        inside = [[9 + round(middle * along) for along in change] for middle in middles]
        runs = [(cell, len(list(run)) / parts) for cell, run in itertools.groupby(inside)]
        pieces = legs.pieces(np.array([[9, 9, 9], np.add(9, change)]))
        assert pieces.cells.tolist() == [cell for cell, _ in runs]
        assert pieces.shares == pytest.approx([share for _, share in runs])


def test_the_terminal_draws_the_cells_that_a_leg_crosses():
    grid = Grid(np.ones((2, 1, 7), bool), neighbours="any")
    assert "\n0 S→→ → ▲ · · ·   · · · → → → E\n" in pictures.text(grid, (0, 0, 0), (1, 0, 6))


def test_a_figure_gives_each_level_its_part_of_a_leg():
    grid = Grid(np.ones((3, 5, 9), bool), neighbours="any")
    panels = pictures.figure(grid, (0, 0, 0), (2, 4, 8)).axes[:3]
    strokes = [panel.lines[0].get_xydata()[:2].tolist() for panel in panels]
    assert strokes == [[[0, 0], [2, 1]], [[2, 1], [6, 3]], [[6, 3], [8, 4]]]


def test_show_measures_a_centreline():
    flags = "examples/tower.txt --dungeon 1 --centreline --spacing 2,2,2"
    length = json.loads(call(f"route {flags} --json")[1])["geometric_length"]
    measures = f"the geometric length is {length:.10g}\nthe least clearance is"
    shown = call(f"show {flags}")[1]
    assert (measures in shown, "it is narrowest after" in shown) == (True, True)
