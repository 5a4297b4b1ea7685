"""The test set that `generate` writes and `stress` runs: files of dungeons, tiny ones first."""

import itertools
import math
import random
from pathlib import Path

from voxpath.contest.dungeons import (
    EXIT,
    LARGEST,
    LONGEST_SIDE,
    OPEN,
    ROCK,
    START,
    Shape,
    as_text,
    from_cells,
    make_cells,
    make_dungeon,
    random_below,
)
from voxpath.judge import Dungeon, escape_time, verdict

# (longest side, files, dungeons in each). Large dungeons come few to a file, so that a right
# solution in a slow language passes within a second.
_TIERS = ((2, 1, 12), (3, 4, 20), (4, 4, 20), (6, 4, 20), (9, 3, 12), (14, 3, 6), (30, 4, 3))


def make_suite(seed: int) -> list[list[Dungeon]]:
    """Return the dungeons of each file. The same seed gives the same ones."""
    rng = random.Random(seed)
    files = [_extreme_shapes(rng, length) for length in (2, 3)]
    for side, file_count, count in _TIERS:
        files += [[_varied(side, rng) for _ in range(count)] for _ in range(file_count)]
        # Open space is what drowns a search that visits cells twice, so it grows in steps too.
        files.append([make_dungeon(kind, (side, side, side), rng) for kind in ("open", "trapped")])
    return [*files, _extreme_shapes(rng, LONGEST_SIDE), *_worst_cases(rng)]


def answers(dungeons: list[Dungeon]) -> list[int | None]:
    return [escape_time(dungeon) for dungeon in dungeons]


def answer_text(dungeons: list[Dungeon]) -> str:
    return "".join(f"{verdict(minutes)}\n" for minutes in answers(dungeons))


def write_suite(folder: Path, seed: int) -> int:
    """Write 01.in, 01.out and so on, or nothing if one exists. Return the number of tests."""
    files = make_suite(seed)
    texts = {
        folder / f"{number:02}.{suffix}": write(dungeons)
        for number, dungeons in enumerate(files, 1)
        for suffix, write in (("in", as_text), ("out", answer_text))
    }
    for path in texts:
        if path.exists() or path.is_symlink():
            raise FileExistsError(f"{path} exists already; nothing was written")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_bytes(text.encode())
    return len(files)


def _marked(shape: Shape, cells: bytearray, start: int, goal: int) -> Dungeon:
    cells = cells.replace(b"S", b".").replace(b"E", b".")
    cells[start], cells[goal] = START, EXIT
    return from_cells(shape, cells)


def _varied(longest: int, rng: random.Random) -> Dungeon:
    """Make scattered rock, or a maze with loops, of any shape and with S and E anywhere."""
    shape = (1, 1, 1)
    while math.prod(shape) < 2:
        levels, height, width = (1 + random_below(longest, rng) for _ in range(3))
        shape = (levels, height, width)
    if longest > 3 and rng.random() < 0.4:
        cells, share, filling = make_cells("maze", shape, rng), 0.15 * rng.random(), OPEN
    else:
        cells, share, filling = make_cells("open", shape, rng), 0.65 * rng.random(), ROCK
    cells = bytearray(filling if rng.random() < share else cell for cell in cells)
    places = [at for at, cell in enumerate(cells) if cell != ROCK]
    if len(places) < 2:
        places = list(range(len(cells)))
    start = places.pop(random_below(len(places), rng))
    return _marked(shape, cells, start, places[random_below(len(places), rng)])


def _extreme_shapes(rng: random.Random, length: int) -> list[Dungeon]:
    """Make lines and sheets along each axis: crossed both ways, and blocked."""
    dungeons = []
    for levels, height, width in itertools.product((1, length), repeat=3):
        shape, last = (levels, height, width), levels * height * width - 1
        if 1 in shape and last:
            cells = make_cells("open", shape, rng)
            dungeons += [_marked(shape, cells, 0, last), _marked(shape, cells, last, 0)]
            if last > 1:
                dungeons.append(make_dungeon("trapped", shape, rng))
    return dungeons


def _worst_cases(rng: random.Random) -> list[list[Dungeon]]:
    last = LONGEST_SIDE**3 - 1
    centre = LONGEST_SIDE // 2 * (LONGEST_SIDE**2 + LONGEST_SIDE + 1)  # makes the widest frontier
    empty, walled = make_cells("open", LARGEST, rng), make_cells("trapped", LARGEST, rng)
    solid = bytearray([ROCK]) * len(empty)
    return [
        [make_dungeon("random", LARGEST, rng), make_dungeon("maze", LARGEST, rng)],
        [_marked(LARGEST, solid, last, 0), _marked(LARGEST, empty, last, 0)],
        [_marked(LARGEST, empty, centre, 0), _marked(LARGEST, walled, centre, last)],
        [make_dungeon("corridor", LARGEST, rng), _coil(), _varied(3, rng)],
    ]


def _coil() -> Dungeon:
    """Dig one passage that hugs itself: over 10,000 steps, so that 9999 is no infinity.

    Depth-first, always to the first cell that touches no other part of the passage.
    """
    side = LONGEST_SIDE + 2  # with a border, so that no step wraps round to another row
    steps = (-side * side, -side, -1, 1, side, side * side)
    inside = [
        (level * side + row) * side + column
        for level, row, column in itertools.product(range(1, side - 1), repeat=3)
    ]
    undug = set(inside)
    touching = [0] * side**3  # for each cell, how many of its neighbours are in the passage
    passage: list[int] = []
    longest: list[int] = []

    def dig(cell: int) -> None:
        undug.remove(cell)
        passage.append(cell)
        for step in steps:
            touching[cell + step] += 1

    def back_up() -> None:
        cell = passage.pop()
        for step in steps:
            touching[cell + step] -= 1

    dig(inside[0])
    while passage:
        for step in steps:
            cell = passage[-1] + step
            if touching[cell] == 1 and cell in undug:
                dig(cell)
                break
        else:  # a dead end
            if len(passage) > len(longest):
                longest = passage.copy()
            back_up()
    marks = dict.fromkeys(longest, OPEN) | {longest[0]: START, longest[-1]: EXIT}
    return from_cells(LARGEST, bytes(marks.get(cell, ROCK) for cell in inside))
