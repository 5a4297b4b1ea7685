"""Worked cases for radius, limit, closest, crowds and 2D."""

import math

import numpy as np
import pytest

from voxpath import Grid

LINE = np.ones((5, 1, 1), bool)
FLAT = np.ones((3, 4), bool)


@pytest.mark.parametrize(("end", "length"), [(10, 8), (9, math.inf)])
def test_a_ball_needs_a_wide_enough_hole(end, length):
    passable = np.ones((15, 15, 15), bool)
    passable[7] = False
    passable[7, 5:end, 5:end] = True
    grid = Grid(passable, neighbours=26, radius=2.5)
    assert grid.distance((3, 7, 7), (11, 7, 7)) == length
    for start, words in [((5, 3, 3), "too near rock for a radius of 2.5"), ((7, 0, 0), "in rock")]:
        with pytest.raises(ValueError, match=f"start .* is {words}"):
            grid.route(start, (11, 7, 7))


def test_a_limit_is_inclusive():
    grid, ends = Grid(LINE), [(0, 0, 0), (4, 0, 0)]
    assert (grid.route(*ends, limit=3), grid.route(*ends, limit=4).steps) == (None, 4)
    assert grid.route(*ends, limit=3, closest=True).cells[-1].tolist() == [3, 0, 0]


@pytest.mark.parametrize("neighbours", [6, 26, "any"])
def test_work_follows_the_limit(neighbours, reports):
    passable = np.ones((60, 60, 60), bool)
    passable[30, 1:] = False
    grid, ends = Grid(passable, neighbours=neighbours), [(29, 50, 30), (31, 50, 30)]
    assert grid.route(*ends, limit=5) is None
    assert grid.route(*ends, limit=5, closest=True).steps == 0
    assert 0 < len(reports) < 10_000


@pytest.mark.parametrize("neighbours", [26, "any"])
@pytest.mark.parametrize("shape", [(150, 150, 150), (1500, 1500)], ids=str)
def test_unjoined_ends_in_open_space_search_a_small_share(neighbours, shape, reports, tuning):
    tuning.cells_between_checks = 1000
    passable = np.ones(shape, bool)
    passable[shape[0] // 2] = False
    grid = Grid(passable, neighbours=8 if (neighbours, len(shape)) == (26, 2) else neighbours)
    assert grid.route([0] * len(shape), [side - 1 for side in shape]) is None
    assert 0 < max(done for _, done, _ in reports) < passable.size / 7


@pytest.mark.parametrize("neighbours", [26, "any"])
def test_unjoined_ends_are_told_by_a_fill_and_remembered(neighbours, reports, tuning):
    tuning.filled_per_settled_cell, tuning.least_frontier_for_fill = 800, 0
    passable = np.ones((60, 60, 60), bool)
    passable[30] = False
    grid, ends = Grid(passable, neighbours=neighbours), [(0, 0, 0), (59, 59, 59)]
    assert grid.route(*ends) is None
    assert 0 < max(done for _, done, _ in reports) < 2000
    reports.clear()
    for is_open in (False, True):
        grid.edit([(5, 5, 5), (50, 5, 5)], passable=is_open)
        assert (grid.route(*ends), reports) == (None, [])
    grid.edit((30, 9, 9), passable=True)
    assert grid.route(*ends) is not None


@pytest.mark.parametrize("goal", [(0, 0, 3), (0, 0, 4)])
def test_the_closest_route_goes_up_to_the_wall(goal):
    grid = Grid(np.array([[[1, 1, 1, 0, 1]]], bool))
    assert grid.route((0, 0, 0), goal, closest=True).cells[:, 2].tolist() == [0, 1, 2]


def test_the_next_cell_cuts_no_corner():
    passable = np.ones((2, 2, 1), bool)
    passable[1, 0, 0] = False
    following = Grid(passable, neighbours=26).field((1, 1, 0)).next_cells([(0, 0, 0), (1, 0, 0)])
    assert (following.tolist(), following.dtype) == ([[0, 1, 0], [1, 0, 0]], np.int32)


def test_the_nearest_source_is_found_round_a_wall():
    passable = np.ones((1, 7, 7), bool)
    passable[0, :6, 3] = False
    numbers = Grid(passable).field([(0, 0, 0), (0, 5, 6)]).nearest_sources()
    assert np.bincount(numbers.ravel() + 1).tolist() == [6, 18, 25]


def test_the_defaults_and_spellings():
    assert (Grid(FLAT).neighbours, Grid(FLAT).spacing, Grid(FLAT).shape) == (4, (1, 1), (3, 4))
    assert (Grid(LINE).neighbours, Grid(LINE).spacing, Grid(LINE).radius) == (6, (1, 1, 1), 0)
    assert Grid(FLAT, neighbors=8, spacing=2).distance((0, 0), np.s_[2, 2:]) == 4 * math.sqrt(2)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Grid(FLAT, neighbours=6), "4, 8 or 'any', not 6, as the grid is 2D"),
        (lambda: Grid(LINE, neighbours=8), "6, 18, 26 or 'any', not 8, as the grid is 3D"),
        (lambda: Grid(FLAT, neighbours=4, neighbors=8), "only one"),
        (lambda: Grid(FLAT, spacing=(1, 1, 1)), "two finite numbers"),
        (lambda: Grid(FLAT).route((0, 0, 0), (0, 1)), "start must be a cell of two integers"),
        (lambda: Grid(FLAT).field((0, 0)).next_cells((3, 0)), r"\(3, 0\) is outside"),
        (lambda: Grid(FLAT).tortuosity(2), "0 or 1"),
        (lambda: Grid(FLAT).route((0, 0), (0, 1), limit=-1), "limit"),
        (lambda: Grid(FLAT).route((0, 0), (0, 1), closest="yes"), "closest"),
        *[
            (lambda r=r: Grid(FLAT, radius=r), "radius")
            for r in (-1, math.nan, math.inf, "1", None)
        ],
    ],
)
def test_a_bad_option_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_a_limit_spares_a_leg_that_only_clips_a_dear_cell():
    cost = np.array([[np.inf, 100, 1], [1, 1, np.inf]])
    grid, ends = Grid(np.ones((2, 3), bool), cost=cost, neighbours="any"), [(0, 2), (1, 0)]
    length = (0.25 * 100 + 0.75) * math.sqrt(5)
    for limit in (None, 58):
        assert grid.distance(*ends, limit=limit) == pytest.approx(length)
    assert grid.distance(*ends, limit=57) == math.inf
