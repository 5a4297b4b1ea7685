"""The search behind every picture, and the (grid, start, goal) triples that their tests draw."""

import random

import numpy as np
import pytest
from helpers import EXAMPLES

from voxpath import Grid, judge
from voxpath.contest.dungeons import make_dungeon
from voxpath.pictures import internal

AWKWARD_TITLE = r"a$\nosuch{$ <b>&amp;</script><img src=x> $view.txt"


def save(suffix, path, *question):
    """Write a picture as the command does, and return its route."""
    scene = internal.search(*question)
    internal.writer_for(suffix)(scene, path)
    return scene.route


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
    length = grid.distance(start, goal)
    searches, field = [], Grid.field
    monkeypatch.setattr(Grid, "field", lambda *given: searches.append(given) or field(*given))
    route = save(suffix, tmp_path / "out.tmp", grid, start, goal, "迷宮\udcff\n.txt")
    assert (tmp_path / "out.tmp").read_bytes().startswith(magic)
    assert (np.inf if route is None else route.length) == pytest.approx(length)
    assert len(searches) == 1
