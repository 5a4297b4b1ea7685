"""Dungeons that tell one mistake from another. Each is strictly valid."""

import itertools
import random
from collections.abc import Collection, Iterable, Iterator

from voxpath.contest.dungeons import (
    LARGEST,
    LONGEST_SIDE,
    Shape,
    from_cells,
    make_dungeon,
    random_below,
)
from voxpath.judge import Dungeon

Cell = tuple[int, int, int]
Marks = dict[Cell, str]  # the cells that are not rock: each is one of . S E
STEPS = {
    (-1, 0, 0): "to the previous level",
    (1, 0, 0): "to the next level",
    (0, -1, 0): "to the previous row",
    (0, 1, 0): "to the next row",
    (0, 0, -1): "to the previous column",
    (0, 0, 1): "to the next column",
}


def trees() -> list[Dungeon]:
    """Make small dungeons with dead ends but no loops, so that any route is the shortest."""
    rng = random.Random(0)
    shapes = [*_orders((1, 3, 5)), (3, 3, 3), (3, 3, 5), (3, 5, 3), (5, 3, 3)]
    mazes = [(shape, list(marks_of(make_dungeon("maze", shape, rng)))) for shape in shapes]
    pairs = [_build(_along(axis, 2, 1), {}, (0, 0, 0), _along(axis, 1, 0)) for axis in range(3)]
    dungeons = pairs + [_with_random_ends(shape, cells, rng) for shape, cells in mazes]
    return dungeons + [ends_swapped(dungeon) for dungeon in dungeons]


def survey() -> list[Dungeon]:
    """Make dungeons of many layouts, all so small that no search is slow or runs out of room."""
    rng = random.Random(0)
    dungeons = trees()
    for sides, rock_share in (((1, 2, 4), 0), ((1, 3, 5), 0.2), ((2, 3, 4), 0.3), ((2, 3, 4), 0.6)):
        for shape in _orders(sides):
            cells = [cell for cell in _cells(shape) if rng.random() >= rock_share]
            dungeons.append(_with_random_ends(shape, cells, rng))
    return dungeons


def barriers(length: int) -> list[Dungeon]:
    """Put a wall right across each axis, with S on either side. Only a way outside joins them.

    S and E touch no edge, so a program that merely overlooks the edges gets these right.
    """
    dungeons = []
    for axis in range(3):
        shape = _along(axis, length, 3)
        cells = [cell for cell in _cells(shape) if cell[axis] != length // 2]
        dungeons.append(_build(shape, cells, _along(axis, 1, 1), _along(axis, length - 2, 1)))
    return dungeons + [ends_swapped(dungeon) for dungeon in dungeons]


def walled(dungeon: Dungeon) -> Dungeon:
    """Put a layer of rock all round, so that no search comes to an edge."""
    moved = {_plus(cell, (1, 1, 1)): mark for cell, mark in marks_of(dungeon).items()}
    return _from_marks(_plus(dungeon.shape, (2, 2, 2)), moved)


def enlarged(dungeon: Dungeon, shape: Shape) -> Dungeon:
    """Add rock beyond the last level, row and column."""
    return _from_marks(shape, marks_of(dungeon))


def sealed(shape: Shape, is_open: bool) -> Dungeon:
    """Shut S and E into the last corner, so that a search ends at once. Sides must be over 2."""
    start = _plus(shape, (-1, -1, -1))
    cells = [cell for cell in _cells(shape) if is_open and sum(start) - sum(cell) > 1]
    return _build(shape, cells, start, _plus(start, (-1, -1, 0)))


def one_step(shape: Shape) -> Dungeon:
    """Make solid rock, with S next to E in the last corner."""
    start = _plus(shape, (-1, -1, -1))
    return _build(shape, [], start, _plus(start, (0, 0, -1)))


def far_end(axis: int, length: int, width: int = 3) -> Dungeon:
    """Make solid rock with a short route by way of its last slab, which only size can spoil."""
    start, turn = (_along(axis, index, width - 2) for index in (length - 2, length - 1))
    goal = _plus(turn, _along((axis + 1) % 3, -1, 0))
    return _build(_along(axis, length, width), [turn], start, goal)


def cavern(count: int) -> Dungeon:
    """Open the `count` cells nearest the centre of the largest dungeon. E is the farthest."""
    middle = LONGEST_SIDE // 2
    cells = sorted(_cells(LARGEST), key=lambda cell: sum(abs(index - middle) for index in cell))
    return _build(LARGEST, cells[:count], cells[0], cells[count - 1])


def diamonds() -> Dungeon:
    """Make a diagonal band of few cells, whose routes double at each row."""
    shape, last = (1, LONGEST_SIDE, LONGEST_SIDE), LONGEST_SIDE - 1
    cells = [cell for cell in _cells(shape) if abs(cell[1] - cell[2]) <= 1]
    return _build(shape, cells, (0, 0, 0), (0, last, last))


def corridor() -> Dungeon:
    """Make one passage with short sides, but more cells and a longer route than `diamonds`."""
    return make_dungeon("corridor", (3, 9, 9), random.Random(0))


def route_only(dungeon: Dungeon) -> Dungeon:
    """Fill all but one shortest route with rock: the same sides and answer, but fewer cells."""
    ends = {mark: cell for cell, mark in marks_of(dungeon).items()}
    return _build(dungeon.shape, route(dungeon, STEPS), ends["S"], ends["E"])


def route(dungeon: Dungeon, steps: Collection[Cell]) -> list[Cell]:
    """Return the cells after S of a shortest route by these steps, last first. Empty if trapped."""
    marks = marks_of(dungeon)
    ends = {mark: cell for cell, mark in marks.items()}
    queue, parents = [ends["S"]], {ends["S"]: ends["S"]}
    for cell in queue:
        for step in steps:
            if (near := _plus(cell, step)) in marks and near not in parents:
                parents[near] = cell
                queue.append(near)
    cells, cell = [], ends["E"]
    while parents.get(cell, cell) != cell:
        cells.append(cell)
        cell = parents[cell]
    return cells


def marks_of(dungeon: Dungeon) -> Marks:
    marks = zip(_cells(dungeon.shape), "".join(dungeon.rows), strict=True)
    return {cell: mark for cell, mark in marks if mark != "#"}


def _from_marks(shape: Shape, marks: Marks) -> Dungeon:
    return from_cells(shape, "".join(marks.get(cell, "#") for cell in _cells(shape)).encode())


def _build(shape: Shape, cells: Iterable[Cell], start: Cell, goal: Cell) -> Dungeon:
    return _from_marks(shape, dict.fromkeys(cells, ".") | {start: "S", goal: "E"})


def _with_random_ends(shape: Shape, cells: list[Cell], rng: random.Random) -> Dungeon:
    start, goal = (cells.pop(random_below(len(cells), rng)) for _ in range(2))
    return _build(shape, cells, start, goal)


def ends_swapped(dungeon: Dungeon) -> Dungeon:
    swap = str.maketrans("SE", "ES")
    return Dungeon(dungeon.shape, [row.translate(swap) for row in dungeon.rows])


def _orders(sides: Shape) -> list[Shape]:
    return [(levels, height, width) for levels, height, width in itertools.permutations(sides)]


def _cells(shape: Shape) -> Iterator[Cell]:
    return itertools.product(range(shape[0]), range(shape[1]), range(shape[2]))


def _along(axis: int, value: int, others: int) -> Cell:
    level, row, column = (value if at == axis else others for at in range(3))
    return level, row, column


def _plus(cell: Cell, step: Cell) -> Cell:
    return cell[0] + step[0], cell[1] + step[1], cell[2] + step[2]
