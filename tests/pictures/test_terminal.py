"""The terminal picture, and what all pictures share."""

import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_drawings import generated, marked, tower

from voxpath import Grid, _extras, pictures

ARROWS = dict(zip("↖↑↗← →↙↓↘", np.argwhere(np.ones((3, 3))) - 1, strict=True))


def test_tower():
    assert pictures.text(*tower(), width=44).splitlines() == [
        "Shortest route from 0,0,0 to 2,0,0: 18",
        "minutes.",
        "",
        "  level 0       level 1       level 2",
        "  0 1 2 3 4 5   0 1 2 3 4 5   0 1 2 3 4 5",
        "0 S→→ → → ↓ ██  ████████████  E ← ← ██████",
        "1 ████████↓ ██  ████████████  ████↑ ██████",
        "2 ██↓ ← ← ← ██  ████████████  ████↑ ██████",
        "3 ██▲ ████████  ██→ ▲ ██████  ████↑ ██████",
        "",
        "S start   E exit   ←↑→↓ the route",
        "▲ up to the next level   █ rock",
    ]


@given(st.integers(0, 10_000), st.sampled_from([6, 18, 26]), st.booleans())
def test_following_the_marks_walks_a_shortest_route(seed, neighbours, cut_corners):
    rng = np.random.default_rng(seed)
    passable = rng.random((4, 4, 4)) < 0.8
    start, goal = rng.permutation(np.argwhere(passable))[:2]
    grid = Grid(passable, neighbours=neighbours, cut_corners=cut_corners)
    picture, route = pictures.text(grid, start, goal, width=200), grid.route(start, goal)
    if route is None:
        assert picture.startswith("Trapped")
        return
    rows = picture.splitlines()[4:8]
    for (level, row, column), there in zip(route.cells, route.cells[1:], strict=False):
        mark = rows[row][2 + 10 * level + 2 * column :][:2]
        if mark[0] == "S" and (first_step := re.search(r"first step: (.+?)\)", picture)):
            mark = first_step[1]
        within_level = sum(ARROWS.get(sign, ARROWS[" "]) for sign in mark)
        step = [mark.count("▲") - mark.count("▼"), *within_level]
        assert step == list(there - (level, row, column))


def test_trapped_shades_what_the_start_reaches():
    picture = pictures.text(*marked([["S.#.E"]]))
    assert "0 S ░░██· E" in picture
    assert "Trapped: no route to an exit. The start reaches 2 of 4 open cells." in picture
    assert "░ reached from the start" in picture


def test_no_exit_is_trapped():
    grid, start, _ = marked([["S."]])
    assert "there is no exit" in pictures.text(grid, start, [])


def test_the_nearest_of_several_starts_and_exits_are_capitals():
    picture = pictures.text(*marked([["S..S.E..E"]]))
    assert "0 s · · S→→ E · · e" in picture
    assert "s other start   e other exit" in picture


def test_a_start_that_is_an_exit():
    grid, start, _ = marked([["S."]])
    picture = pictures.text(grid, start, start)
    assert "0 minutes" in picture
    assert "@ start and exit" in picture


def test_steps_of_other_lengths_are_not_minutes():
    assert "2 steps, length 5." in pictures.text(*marked([["S.E"]], spacing=(1, 1, 2.5)))


def test_colour_adds_nothing_but_colour():
    plain, coloured = (pictures.text(*tower(), colour=colour) for colour in (False, True))
    assert "\x1b" in coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain


@pytest.mark.parametrize("neighbours", [6, 26])
@pytest.mark.parametrize("width", [40, 62, 63, 80, 132, 300])
def test_the_largest_dungeon_fits_any_ordinary_width(width, neighbours):
    picture = pictures.text(*generated("maze", 30, neighbours=neighbours), width=width)
    assert max(map(len, picture.splitlines())) <= width
    assert re.findall(r"level (\d+)", picture) == [str(level) for level in range(30)]


@pytest.mark.parametrize("shape", [(1, 1, 100), (1, 5000, 1), (60, 60, 60)])
def test_a_large_grid_is_refused_before_any_search(shape, monkeypatch):
    monkeypatch.delattr(Grid, "field")
    with pytest.raises(ValueError, match="`figure` or `interactive`"):
        pictures.text(Grid(np.ones(shape, bool)), (0, 0, 0), (0, 0, 0))


@pytest.mark.parametrize("suffix", [".svg", ""])
def test_other_suffixes_are_refused(suffix):
    with pytest.raises(ValueError, match=r"\.png or \.html"):
        pictures.check_output(f"a{suffix}", [])


def test_a_missing_extra_is_named_at_once_and_a_page_needs_none(monkeypatch):
    monkeypatch.setattr(_extras, "find_spec", lambda module: None)
    with pytest.raises(ImportError, match="'pictures' extra"):
        pictures.check_output("a.png", [])
    pictures.check_output("a.html", [])


def test_plotting_libraries_are_imported_only_when_used():
    code = "import sys, voxpath.pictures._page; print({'matplotlib', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
