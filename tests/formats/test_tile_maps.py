"""Moving AI's 2D maps and scenarios, and tables of queries with two indices a cell."""

import numpy as np
import pytest
import tifffile
from helpers import call_voxpath, run_voxpath

import voxpath
from voxpath.formats import read_queries
from voxpath.frame import Frame

MAP = "type octile\nheight 3\nwidth 4\nmap\n.GS@\n.TW.\n.O..\n"
OPEN_ROWS = [[1, 1, 1, 0], [1, 0, 0, 1], [1, 0, 1, 1]]
SCENARIOS = "version 1\n0\tmy maps/a.map\t4\t3\t0\t2\t2\t0\t4\n0\ta.map\t4\t3\t2\t2\t3\t1\t2\n"
TILES, PICTURE = Frame.named("xy"), Frame(("row", "column"), "yx", is_xyz_stated=True)


@pytest.fixture
def saved(workspace):
    def save(name, content):
        (workspace / name).write_bytes(content.encode())
        return name

    return save


@pytest.mark.parametrize(
    "content",
    [
        MAP,
        "\ufeff" + MAP.replace("\n", " \r\n\r\n"),
        MAP.swapcase().rstrip(),
        MAP.replace("height 3\nwidth 4", "width\t4\nheight  3"),
    ],
)
def test_a_cell_is_x_then_y(saved, content):
    loaded = voxpath.load(saved("a.MAP", content))
    assert np.array_equal(loaded.grid.passable.T, OPEN_ROWS)
    assert (loaded.axes, loaded.grid.neighbours) == (("x", "y"), 8)
    assert loaded.to_world((3, 1)).tolist() == [3, 1]


def test_the_rule_can_be_changed_in_either_spelling(saved):
    assert voxpath.load(saved("a.map", MAP), neighbours=4).grid.neighbours == 4
    assert voxpath.load("a.map", neighbours="any", radius=0.5).grid.radius == 0.5


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("octile", "hex", "line 1: a map begins"),
        ("height 3", "height 0", "line 2: a map begins"),
        ("width 4\n", "", "line 3: a map begins"),
        (".TW.", ".T#.", "line 6: '#' at x 2 is no terrain"),
        (".TW.", ".TW", "line 6: the row has 3 cells"),
        (".O..\n", "", "2 of its 3 rows"),
        (".O..\n", ".O..\n....", "line 8: there are more rows"),
        ("height 3", "height 99999999999", "past the limit"),
    ],
)
def test_a_bad_map(saved, old, new, cause):
    with pytest.raises(ValueError, match=rf"^a\.map: .*{cause}"):
        voxpath.load(saved("a.map", MAP.replace(old, new)))


def test_dungeon_text_called_map_is_still_solved(saved):
    assert run_voxpath(saved("d.map", "1 1 2\nSE\n"))[:2] == (0, "Escaped in 1 minute(s).\n")
    assert "try `voxpath route`" in run_voxpath(saved("a.map", MAP))[2]


def test_a_picture_of_costs_is_turned_to_lie_on_the_map(saved):
    tifffile.imwrite("cost.tif", np.uint8([[1, 3, 5, 1], [1, 1, 1, 1], [1, 1, 1, 1]]))
    assert voxpath.load(saved("a.map", MAP), cost="cost.tif").grid.distance((0, 0), (2, 0)) == 6


def test_scenarios_are_checked(saved):
    status, out, err = call_voxpath("batch", saved("a.map", MAP), saved("a.map.scen", SCENARIOS))
    assert (status, out) == (0, "start_0,start_1,goal_0,goal_1,length\n0,2,2,0,4.0\n2,2,3,1,2.0\n")
    assert "2 of 2 matched" in err
    assert read_queries("a.map.scen", PICTURE, (3, 4)).starts.tolist() == [[2, 0], [2, 2]]
    with pytest.raises(ValueError, match="for a map of 4 x 3, but the grid is 8 x 6"):
        read_queries("a.map.scen", TILES, (8, 6))


@pytest.mark.parametrize(
    ("listed", "found", "matches"),
    [
        ("1006.02", 1006.0247, True),
        ("3.41421", 3.4143, False),
        ("1.41", 2**0.5, True),
        ("1", 1.001, False),
    ],
)
def test_listed_lengths_are_rounded(saved, listed, found, matches):
    queries = read_queries(saved("a.scen", f"version 1.0\n0 a 4 3 0 0 1 1 {listed}"), TILES)
    assert (len(queries.mismatches(np.array([found]))) == 0) == matches


@pytest.mark.parametrize(
    "table",
    [
        "1,2,3,4\n",
        "Trips 2024\n\nfrom a;from b;to a;to b\n1;2;3;4\n",
        "start_0,start_1,goal_0,goal_1,length\n1,2,3,4,inf\n",
        "id,gx,gy,sx,sy\n7,4,3,2,1\n",
        "x1\ty1\tx2\ty2\n2\t1\t4\t3\n",
        "start col,start row,goal col,goal row\n2,1,4,3\n",
        ",0,1,2,3\n0,1,2,3,4\n",
    ],
)
def test_a_table_has_four_numbers_a_row(saved, table):
    queries = read_queries(saved("q.csv", table), PICTURE)
    assert (queries.starts.tolist(), queries.goals.tolist()) == ([[1, 2]], [[3, 4]])


@pytest.mark.parametrize(
    ("name", "content", "frame", "cause"),
    [
        ("q.csv", "1,2,3,4,5,6", TILES, "line 1: 6 column.* on a 2D grid is four"),
        ("q.csv", "sx,sy,sz,gx,gy,gz\n1,2,3,4,5,6", TILES, "for a 3D grid"),
        ("q.csv", "sx,sz,gx,gz\n1,2,3,4", TILES, "one column for each axis"),
        ("q.csv", "1,2,3,4", Frame(), "six whole numbers"),
        ("q.3dscen", "version 1\na\n1 2 3 4 5 6 7", TILES, "for a 3D grid"),
        ("q.scen", SCENARIOS, Frame(), "for a 2D grid"),
        ("q.scen", SCENARIOS[:-3], TILES, "line 3: 8 column"),
        ("q.scen", SCENARIOS[:-1] + " 1", TILES, "line 3: too many numbers"),
        ("q.scen", "version 1\n", TILES, "no queries"),
    ],
)
def test_bad_queries(saved, name, content, frame, cause):
    with pytest.raises(ValueError, match=cause):
        read_queries(saved(name, content), frame)
