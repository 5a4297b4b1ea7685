"""The strict check of an input file, which lists every fault and not only the first.

The file is first cut at each line that looks like a header, so a fault never spreads
to the next dungeon.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from voxpath.contest.dungeons import LONGEST_SIDE, Shape

_LIKE_A_HEADER = re.compile(r"\s*[-+]?[0-9][0-9.]*[\s,;]+[^#\s][^#]*")
_THREE_NUMBERS = re.compile(r"\s*([-+]?[0-9]+)\s+([-+]?[0-9]+)\s+([-+]?[0-9]+)\s*")
_STRAY_IN_HEADER = re.compile(r"^\s+|\s+$|(?<= )\s+|[^\S ]\s*")
_THREE_ZEROS = re.compile(r"\s*0+\s+0+\s+0+\s*")


class Violation(NamedTuple):
    line: int
    column: int
    cause: str


class _Line(NamedTuple):
    number: int
    text: str

    def fault(self, cause: str, offset: int = 0) -> Violation:
        return Violation(self.number, offset + 1, cause)


def find_faults(data: bytes) -> list[Violation]:
    r"""Return the faults of an input file in order. Lines and columns count from 1.

    >>> find_faults(b"1 1 3\nSE\n\n0 0 0\n")
    [Violation(line=2, column=3, cause='the row has length 2, but the header says 3')]
    """
    text = data.decode("utf-8", "replace")
    if "\0" in text:
        return [_fault_at(text, text.index("\0"), "the file is UTF-16 or binary, not plain text")]
    faults = []
    if text.startswith("\ufeff"):
        faults.append(Violation(1, 1, "the file starts with a byte order mark"))
        text = text[1:]
    if "\r" in text:
        cause = "carriage return; every line must end with a line feed alone"
        faults.append(_fault_at(text, text.index("\r"), cause))
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text and not text.endswith("\n"):
        faults.append(_fault_at(text, len(text), "the last line has no line end"))
        text += "\n"
    lines = [_Line(number, line) for number, line in enumerate(text.split("\n")[:-1], 1)]
    return sorted([*faults, *_check_lines(lines)])


def _fault_at(text: str, at: int, cause: str) -> Violation:
    return Violation(text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at), cause)


def _check_lines(lines: list[_Line]) -> Iterator[Violation]:
    headers = [at for at, line in enumerate(lines) if _LIKE_A_HEADER.fullmatch(line.text)]
    if lines and headers[:1] != [0]:
        yield lines[0].fault("the file must start with a header of three whole numbers, L R C")
    for first, end in pairwise([*headers, len(lines)]):
        header = lines[first]
        if _THREE_ZEROS.fullmatch(header.text):
            if header.text != "0 0 0":
                yield header.fault("the closing line must be exactly '0 0 0'")
            if first + 1 < len(lines):
                yield lines[first + 1].fault("nothing may follow the closing '0 0 0'")
            return
        yield from _check_dungeon(header, lines[first + 1 : end])
    yield Violation(len(lines) + 1, 1, "the closing '0 0 0' is missing")


def _read_header(header: _Line) -> tuple[Shape | None, list[Violation]]:
    """Return the shape, if the header gives one that rows can be checked against."""
    numbers = _THREE_NUMBERS.fullmatch(header.text)
    if not numbers:
        return None, [header.fault("a header must be three whole numbers, L R C")]
    faults = [
        header.fault(_stray(space[0][0]), space.start())
        for space in _STRAY_IN_HEADER.finditer(header.text)
    ]
    sides = [float(side) for side in numbers.groups()]  # int() refuses thousands of digits
    for group, (name, side) in enumerate(zip("LRC", sides, strict=True), 1):
        if not 1 <= side <= LONGEST_SIDE:
            cause = f"{name} must be from 1 to {LONGEST_SIDE}"
            faults.append(header.fault(cause, numbers.start(group)))
        elif numbers[group][0] in "+0":
            faults.append(header.fault(f"{name} has a sign or a leading 0", numbers.start(group)))
    if not all(1 <= side <= LONGEST_SIDE for side in sides):
        return None, faults
    return (int(sides[0]), int(sides[1]), int(sides[2])), faults


def _check_dungeon(header: _Line, body: list[_Line]) -> Iterator[Violation]:
    shape, faults = _read_header(header)
    yield from faults
    rows = [line for line in body if line.text.strip()]
    if not rows:
        yield header.fault("no rows follow the header")
        return
    yield from _check_characters(body)
    for mark in "SE":
        if not any(mark in row.text.upper() for row in rows):
            yield header.fault(f"the dungeon has no {mark}")
    if shape:
        depth, height, width = shape
        levels = _levels(rows, depth, height)
        yield from _check_heights(header, levels, depth, height)
        yield from _check_blank_lines(header, levels, body[-1].number + 1)
        # Levels left over may be another dungeon that has lost its header.
        rows = [row for level in levels[:depth] for row in level]
        yield from _check_widths(header, rows, width)
    for mark in "SE":
        places = [(row, found.start()) for row in rows for found in re.finditer(mark, row.text)]
        for row, offset in places[1:]:
            yield row.fault(f"another {mark}; the first is on line {places[0][0].number}", offset)


def _levels(rows: list[_Line], depth: int, height: int) -> list[list[_Line]]:
    """Group rows as the header says if their number fits it, or else by the blank lines."""
    if len(rows) == depth * height:
        return [rows[top : top + height] for top in range(0, len(rows), height)]
    runs = groupby(enumerate(rows), lambda pair: pair[1].number - pair[0])
    return [[row for _, row in run] for _, run in runs]


def _check_heights(
    header: _Line, levels: list[list[_Line]], depth: int, height: int
) -> Iterator[Violation]:
    if len(levels) != depth:
        place = levels[depth][0] if len(levels) > depth else header
        yield place.fault(f"the number of levels is {len(levels)}, but the header says {depth}")
    levels = levels[:depth]
    wrong = [level for level in levels if len(level) != height]
    if len(wrong) == len(levels) > 1 and len(set(map(len, wrong))) == 1:
        yield header.fault(f"every level has height {len(wrong[0])}, but the header says {height}")
        return
    for level in wrong:
        yield level[0].fault(f"the level has height {len(level)}, but the header says {height}")


def _check_widths(header: _Line, rows: list[_Line], width: int) -> Iterator[Violation]:
    lengths = {row: _length(row.text, width) for row in rows}
    wrong = {row: length for row, length in lengths.items() if length != width}
    if len(wrong) == len(rows) > 1 and len(set(wrong.values())) == 1:
        yield header.fault(f"every row has length {wrong[rows[0]]}, but the header says {width}")
        return
    for row, length in wrong.items():
        cause = f"the row has length {length}, but the header says {width}"
        yield row.fault(cause, min(length, width))


def _length(row: str, width: int) -> int:
    """Count cells. A space is a fault already, so it counts as one only where that fits."""
    return width if len(row) == width else len("".join(row.split()))


def _check_blank_lines(header: _Line, levels: list[list[_Line]], end: int) -> Iterator[Violation]:
    for level in levels:
        for row, below in pairwise(level):
            if below.number > row.number + 1:
                yield Violation(row.number + 1, 1, "blank line inside a level")
    if levels[0][0].number > header.number + 1:
        yield Violation(header.number + 1, 1, "blank line after the header")
    followers = [*(level[0].number for level in levels[1:]), end]
    for level, follower in zip(levels, followers, strict=True):
        blank = level[-1].number + 1
        if follower == blank:
            yield Violation(blank, 1, "a blank line must follow each level")
        elif follower > blank + 1:
            yield Violation(blank + 1, 1, "more than one blank line after a level")


def _check_characters(body: list[_Line]) -> Iterator[Violation]:
    """Report each kind of stray character once a line."""
    for line in body:
        for character in set(line.text) - set("#.SE"):
            yield line.fault(_stray(character), line.text.index(character))


def _stray(character: str) -> str:
    if character.isspace():
        return "stray space" if character == " " else f"stray space {character!a}"
    name = "(not UTF-8)" if character == "\ufffd" else ascii(character)
    return f"unknown character {name}; a cell is one of # . S E"
