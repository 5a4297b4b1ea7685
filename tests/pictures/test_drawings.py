"""The search behind every picture, and the (grid, start, goal) triples that their tests draw."""

import random

import numpy as np
import pytest
from helpers import EXAMPLES

from voxpath import Grid, Loaded, judge, load, pictures
from voxpath.contest.dungeons import make_dungeon
from voxpath.formats import Volume
from voxpath.grid.moves import Moves
from voxpath.scene.inputs import Inputs

AWKWARD_TITLE = r"a$\nosuch{$ <b>&amp;</script><img src=x> $view.txt"


def save(path, grid, start, goal, title="", **options):
    """Write a picture, and return its route."""
    pictures.save(grid, start, goal, path=path, title=title, **options)
    return grid.route(start, goal)


def in_frame(passable, frame):
    """Return what `load` would for a file with this frame."""
    volume = Volume(passable, frame)
    return Loaded(
        Inputs(volume, None, None, Moves.checked(None, False, frame.sides, passable.ndim), 0, False)
    )


def marked(levels, **options):
    cells = np.array([[list(row) for row in level] for level in levels])
    return Grid(cells != "#", **options), np.argwhere(cells == "S"), np.argwhere(cells == "E")


def from_dungeon(dungeon, **options):
    return marked(np.reshape(dungeon.rows, dungeon.shape[:2]), **options)


def tower(**options):
    with open(EXAMPLES / "tower.txt", "rb") as stream:
        return from_dungeon(next(judge.read_dungeons(stream)), **options)


def generated(kind, side, **options):
    return from_dungeon(make_dungeon(kind, (side, side, side), random.Random(1)), **options)


def face_to_face(passable):
    first_face = np.zeros_like(passable)
    first_face[0] = True
    return Grid(passable), first_face, first_face[::-1]


def thin_vessel():
    turn = np.linspace(0, 1, 900)
    middles = np.c_[1 + 46 * turn, 32 + 28 * np.sin(9 * turn), 15 + 12 * np.cos(9 * turn)]
    cells, passable = middles.astype(int), np.zeros((50, 64, 30), bool)
    for offset in np.ndindex(2, 2, 2):
        passable[tuple((cells + offset).T)] = True
    return Grid(passable), cells[0], cells[-1]


ODD_SCENES = {
    "one cell": lambda: face_to_face(np.ones((1, 1, 1), bool)),
    "all rock": lambda: face_to_face(np.zeros((2, 2, 2), bool)),
    "no exit": lambda: (*tower()[:2], []),
    "one row": lambda: marked([["S" + "." * 2000 + "E"]]),
    "one shaft": lambda: face_to_face(np.ones((300, 1, 1), bool)),
    "trapped volume": lambda: generated("trapped", 50),
    "flat": lambda: face_to_face(np.ones((3, 4), bool)),
    "flat rock": lambda: face_to_face(np.zeros((1, 1), bool)),
    "diagonal": lambda: tower(neighbours=26, cut_corners=True, spacing=(5, 1, 0.1)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("suffix", "magic"), [(".PNG", b"\x89PNG"), (".html", b"<!DOCTYPE")])
@pytest.mark.parametrize("name", ODD_SCENES)
def test_odd_scenes_are_saved_after_one_flood(name, suffix, magic, tmp_path, monkeypatch):
    grid, start, goal = ODD_SCENES[name]()
    searches, field = [], Grid.field
    monkeypatch.setattr(Grid, "field", lambda *given: searches.append(given) or field(*given))
    save(tmp_path / f"out{suffix}", grid, start, goal, "迷宮\udcff\n.txt")
    assert (tmp_path / f"out{suffix}").read_bytes().startswith(magic)
    assert len(searches) == 1


def test_a_line_that_cannot_be_drawn_is_refused():
    large, small = load(np.ones((4, 4), bool)), load(np.ones((2, 2), bool))
    with pytest.raises(ValueError, match="line must be a Line"):
        pictures.text(large, (0, 0), (3, 3), line=large.grid.route((0, 0), (3, 3)))
    with pytest.raises(ValueError, match=r"the line's cell .* is outside the grid"):
        pictures.text(small, (0, 0), (1, 1), line=large.route((0, 0), (3, 3)))
