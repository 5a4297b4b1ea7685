"""Both searches in judge.py, and the choice between them, against a naive search."""

import itertools
import math
import random

import pytest
from helpers import naive_minutes
from hypothesis import given
from hypothesis import strategies as st

from voxpath import judge
from voxpath.contest.dungeons import KINDS, make_cells


def check(shape, cells):
    rows = [cells[at : at + shape[2]] for at in range(0, len(cells), shape[2])]
    dungeon, expected = judge.Dungeon(shape, rows), naive_minutes(shape, cells)
    assert judge.escape_time(dungeon) == expected, (shape, cells)
    if "E" in cells:
        bordered, row, level = judge._with_border(dungeon)
        assert judge._flood(bordered, row, level, len(bordered)) == expected
        assert judge._walk(bordered, (1, -1, row, -row, level, -level)) == expected
    return expected


def test_every_dungeon_of_up_to_six_cells_with_any_number_of_exits():
    for shape in itertools.product(range(1, 7), repeat=3):
        if (size := math.prod(shape)) <= 6:
            for rest in itertools.product("#.E", repeat=size - 1):
                for at in range(size):
                    check(shape, "".join((*rest[:at], "S", *rest[at:])))


@pytest.mark.parametrize("shape", [(2, 2, 2), (1, 3, 3), (3, 1, 3), (3, 3, 1)])
def test_every_small_dungeon_with_loops(shape):
    size = math.prod(shape)
    for rest in itertools.product("#.", repeat=size - 2):
        for start, goal in itertools.combinations(range(size), 2):
            cells = list(rest)
            cells.insert(start, "S")
            cells.insert(goal, "E")
            check(shape, "".join(cells))


@given(st.tuples(*[st.integers(1, 12)] * 3), st.floats(0, 0.8), st.integers(0, 3), st.integers())
def test_random_dungeons(shape, rock, exits, seed):
    rng = random.Random(seed)
    cells = ["#" if rng.random() < rock else "." for _ in range(math.prod(shape))]
    for mark in "E" * exits + "S":
        cells[rng.randrange(len(cells))] = mark
    check(shape, "".join(cells))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(30, 30, 30), (2, 41, 57), (35, 2, 1)])
def test_each_kind_at_full_size(kind, shape):
    check(shape, make_cells(kind, shape, random.Random(1)).decode())


def test_a_long_corridor_into_a_hall_outlasts_the_flood():
    corridor = make_cells("corridor", (25, 30, 30), random.Random(1)).decode().replace("E", ".")
    assert check((30, 30, 30), corridor + "." * 4499 + "E") > 5000
