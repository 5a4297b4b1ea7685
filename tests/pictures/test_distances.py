"""`show --distances`."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import call_voxpath

from voxpath import Grid

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture(autouse=True)
def usual_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def show(flags):
    return call_voxpath("show", "--distances", *flags.split())


def dungeon(*rows):
    Path("d.txt").write_text("\n".join([f"1 {len(rows)} {len(rows[0])}", *rows, ""]))
    return "d.txt"


def test_the_minutes_lie_between_the_ends():
    status, picture, _ = show(dungeon("S...E"))
    assert status == 0
    assert "\n0 S 1 2 3 E\n" in picture
    assert "1 2 3 minutes from the start" in picture


def test_columns_stay_aligned_and_cells_without_a_distance_keep_their_symbols():
    status, picture, _ = show(dungeon("S.....#.", "#####.#E", "......##"))
    assert status == 1
    assert picture.split("\n\n")[1].splitlines()[1:] == [
        "   0  1  2  3  4  5  6  7",
        "0  S  1  2  3  4  5 ███ ·",
        "1 ███████████████ 6 ███ E",
        "2 12 11 10  9  8  7 ██████",
    ]


@pytest.mark.parametrize(
    ("flags", "row"),
    [
        ("", "1 1 2 3 4 ██"),
        ("--neighbours 8", "1 1.0 1.4 2.4 3.4 ████"),
        ("--spacing 0.25", "1 0.25 0.50 0.75 1.00 █████"),
        ("--spacing 1e9", "1 1e+09 2e+09 3e+09 4e+09 ██████"),
        ("--limit 2", "1 1 2 · · ██"),
    ],
)
def test_no_goal_is_needed(flags, row):
    np.save("flat.npy", np.arange(10).reshape(2, 5) < 9)
    status, picture, _ = show(f"flat.npy --from 0,0 {flags}")
    assert status == 0
    assert picture.startswith("The start reaches")
    assert f"\n{row}\n" in picture


def test_cells_that_are_too_near_rock_have_no_number():
    np.save("flat.npy", np.ones((3, 5), bool))
    assert "\n1 ▒▒S 1 2 ▒▒\n" in show("flat.npy --from 1,1 --radius 1")[1]


def test_a_wide_level_goes_on_below():
    np.save("wide.npy", np.ones((1, 60), bool))
    lines = show("wide.npy --from 0,0")[1].splitlines()
    assert max(map(len, lines)) <= 80
    cells = [cell for line in lines if line.startswith("0 ") for cell in line.split()[1:]]
    assert cells == ["S", *map(str, range(1, 60))]


def test_the_numbers_are_the_field():
    passable = np.random.default_rng(0).random((3, 4, 5)) < 0.8
    passable[0, 0, 0] = True
    np.save("grid.npy", passable)
    rows = re.findall(r"^\d (.*)", show("grid.npy --from 0,0,0")[1].split("\n\n")[1], re.M)
    field = Grid(passable).field((0, 0, 0)).distances.swapaxes(0, 1)
    expected = field[np.isfinite(field) & (field > 0)].tolist()
    assert len(expected) > 30
    assert list(map(int, re.findall(r"\d+", " ".join(rows)))) == expected


@pytest.mark.parametrize(
    ("flags", "advice"), [("", "give --from"), ("--from 0,0 --closest", "--to")]
)
def test_missing_ends_are_named(flags, advice):
    np.save("flat.npy", np.ones((2, 2), bool))
    status, _, error = show(f"flat.npy {flags}")
    assert status == 2
    assert advice in error
