"""Dungeons of each kind, as cells and as text. The same seed gives the same bytes."""

import random
from collections.abc import Callable, Iterable, Iterator

from voxpath.judge import Dungeon

Shape = tuple[int, int, int]
ROCK, OPEN, START, EXIT = b"#.SE"
ROCK_SHARE = 0.35
LONGEST_SIDE = 30
LARGEST = (LONGEST_SIDE, LONGEST_SIDE, LONGEST_SIDE)


def generate(kind: str, shape: Shape, count: int, seed: int) -> Iterator[str]:
    """Yield a strictly valid input file, a dungeon at a time."""
    if not all(1 <= side <= LONGEST_SIDE for side in shape):
        sides = ",".join(map(str, shape))
        raise ValueError(f"each side must be from 1 to {LONGEST_SIDE}, but the size is {sides}")
    rng = random.Random(seed)
    for _ in range(count):
        yield dungeon_text(make_dungeon(kind, shape, rng))
    yield as_text([])


def make_cells(kind: str, shape: Shape, rng: random.Random) -> bytearray:
    """Return a dungeon's cells in index order, with S in the first corner and E far from it."""
    if shape[0] * shape[1] * shape[2] < 2:
        raise ValueError("a dungeon needs at least 2 cells, for S and E")
    cells = KINDS[kind](shape, rng)
    cells[0] = START
    if EXIT not in cells:
        cells[-1] = EXIT
    return cells


def make_dungeon(kind: str, shape: Shape, rng: random.Random) -> Dungeon:
    return from_cells(shape, make_cells(kind, shape, rng))


def from_cells(shape: Shape, cells: bytes | bytearray) -> Dungeon:
    text, width = cells.decode(), shape[2]
    return Dungeon(shape, [text[at : at + width] for at in range(0, len(text), width)])


def as_text(dungeons: Iterable[Dungeon]) -> str:
    """Return a whole input file in the contest's strict layout."""
    return "".join(map(dungeon_text, dungeons)) + "0 0 0\n"


def dungeon_text(dungeon: Dungeon) -> str:
    levels, height, width = dungeon.shape
    tops = range(0, len(dungeon.rows), height)
    blocks = ("\n".join(dungeon.rows[top : top + height]) + "\n\n" for top in tops)
    return f"{levels} {height} {width}\n" + "".join(blocks)


def random_below(count: int, rng: random.Random) -> int:
    """Stand in for `randrange` and `choice`, which may differ between versions of Python."""
    return int(rng.random() * count)


def _open(shape: Shape, rng: random.Random) -> bytearray:
    return bytearray([OPEN]) * (shape[0] * shape[1] * shape[2])


def _random(shape: Shape, rng: random.Random) -> bytearray:
    """Scatter rock, but clear both far corners, so that few dungeons end at once."""
    levels, height, width = shape
    table = bytes(ROCK if byte < 256 * ROCK_SHARE else OPEN for byte in range(256))
    cells = bytearray().join(rng.randbytes(height * width).translate(table) for _ in range(levels))
    if min(shape) >= 6:
        for offset in (0, 1, width, width + 1):
            for cell in (offset, offset + height * width):
                cells[cell] = cells[-1 - cell] = OPEN
    return cells


def _maze(shape: Shape, rng: random.Random) -> bytearray:
    """Carve a depth-first tree between the cells whose three indices are all even."""
    levels, height, width = shape
    level = height * width
    cells = bytearray([ROCK]) * (levels * level)
    axes = ((level, levels), (width, height), (1, width))
    cells[0] = OPEN
    stack = [0]
    while stack:
        cell = stack[-1]
        onward = []
        for stride, side in axes:
            index = cell // stride % side
            if index >= 2 and cells[cell - 2 * stride] == ROCK:
                onward.append(-stride)
            if index + 2 < side and cells[cell + 2 * stride] == ROCK:
                onward.append(stride)
        if onward:
            step = onward[random_below(len(onward), rng)]
            cells[cell + step] = cells[cell + 2 * step] = OPEN
            stack.append(cell + 2 * step)
        else:
            stack.pop()
    cell = len(cells) - 1
    for stride, side in axes:  # an even side leaves the last corner a step short of the tree
        if side % 2 == 0:
            cells[cell] = OPEN
            cell -= stride
    return cells


def _corridor(shape: Shape, rng: random.Random) -> bytearray:
    """Wind one passage along every second row of every second level."""
    levels, height, width = shape
    cells = bytearray([ROCK]) * (levels * height * width)
    rows = list(range(0, height, 2))
    previous, column = 0, 0  # the first cell of the row dug last, and where the passage leaves it
    for level in range(0, levels, 2):
        for row in rows:
            first = (level * height + row) * width
            cells[first : first + width] = bytes([OPEN]) * width
            cells[(previous + first) // 2 + column] = OPEN  # the link between the two rows
            column, previous = width - 1 - column, first
        rows.reverse()
    if previous + column:
        cells[previous + column] = EXIT
    else:  # sides of 2 at most leave no room to wind
        cells[1] = EXIT
    return cells


def _trapped(shape: Shape, rng: random.Random) -> bytearray:
    """Wall in the exit of an open dungeon, so that a search must visit all the rest."""
    _, height, width = shape
    cells = _open(shape, rng)
    if len(cells) < 3:
        raise ValueError("a trapped dungeon needs at least 3 cells, for S, E and rock")
    for stride, side in zip((height * width, width, 1), shape, strict=True):
        if side > 1:
            cells[-1 - stride] = ROCK
    return cells


KINDS: dict[str, Callable[[Shape, random.Random], bytearray]] = {
    "open": _open,
    "random": _random,
    "maze": _maze,
    "corridor": _corridor,
    "trapped": _trapped,
}
