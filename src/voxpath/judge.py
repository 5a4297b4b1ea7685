"""The contest problem "3D dungeon": UVa 532, POJ 2251, BOJ 6593, NYOJ 353.

Reads dungeons of rock (#) and open cells (.), and prints the minutes from S to E.
This file stands alone on Python 3.8 and later, so it can be submitted as it is.

To learn the method, read examples/solution.py, which also runs on older Pythons. Its queue
visits cells one by one, which a tight time limit may not allow, so here are two quicker searches:
`_flood` moves a whole frontier at once, and `_walk` runs down corridors.
"""

from __future__ import annotations

import codecs
import io
import os
import re
import sys
from heapq import heappop, heappush

TYPE_CHECKING = False  # importing `typing` takes longer than solving a dungeon
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Shape = tuple[int, int, int]
    Search = Callable[["Dungeon"], "int | None"]

MAX_CELLS = 1_000_000_000


class InputError(ValueError):
    """The text is not a list of dungeons. The message says where and why."""


class Dungeon:
    """A shape (levels, rows, columns) and the rows of all levels, made of `#.SE`."""

    def __init__(self, shape: Shape, rows: list[str]) -> None:
        self.shape = shape
        self.rows = rows


# Searching. Cells lie in one string with a border of rock, so a step is an offset.

_IS_OPEN = bytes.maketrans(b"#.SE", b"\0\1\1\1")
_OPEN_DIGITS = bytes.maketrans(b"#.SE", b"0111")
_EXIT_DIGITS = bytes.maketrans(b"#.SE", b"0001")
_EXIT = 64  # the bit above a cell's six ways out
_UNDECIDED = -1


def escape_time(dungeon: Dungeon) -> int | None:
    """Return the minutes from S to the nearest E, or None if there is no way."""
    cells, row, level = _with_border(dungeon)
    if b"E" not in cells:
        return None
    steps = (1, -1, row, -row, level, -level)
    corridors, junctions = _estimate(cells, steps)
    if junctions * 5 > corridors:
        # Give up once flooding has cost about as much as walking the junctions would.
        minutes = _flood(cells, row, level, 10_000 * junctions // (len(cells) + 5_000))
        if minutes != _UNDECIDED:
            return minutes
    return _walk(cells, steps)


def _with_border(dungeon: Dungeon) -> tuple[bytes, int, int]:
    """Return the cells amid rock, and the offsets of a row and a level, both odd."""
    _, height, width = dungeon.shape
    row = (width + 1) | 1
    level = row * ((height + 1) | 1)
    wall = "#" * (row - width)
    levels = [
        wall.join(dungeon.rows[top : top + height]).ljust(level, "#")
        for top in range(0, len(dungeon.rows), height)
    ]
    return "".join(["#" * level, *levels, "#" * level]).encode(), row, level


def _estimate(cells: bytes, steps: tuple[int, ...]) -> tuple[int, int]:
    """Estimate from a sample how many open cells have up to two ways out, and how many more."""
    stride = 101 if len(cells) > 5_000 else 1

    def sample(step: int) -> int:  # a byte a cell, so that samples add up cell by cell
        return int.from_bytes(cells[max(steps) + step :: stride].translate(_IS_OPEN), "little")

    ways = (8 * sample(0) + sum(map(sample, steps))).to_bytes(len(cells) // stride + 1, "little")
    counts = [stride * ways.count(8 + count) for count in range(7)]
    return sum(counts[:3]), sum(counts[3:])


def _as_bits(digits: bytes, first: int) -> list[int]:
    """Return the even and the odd cells among binary digits that begin at cell `first`."""
    return [int(digits[parity::2][::-1], 2) << first // 2 for parity in (0, 1)]


def _flood(cells: bytes, row: int, level: int, patience: int) -> int | None:
    """Search breadth-first with sets of cells held as integers, one bit a cell.

    Every offset is odd, so a step leads from an even cell to an odd one or back.
    Keeping the two kinds apart halves each integer: cell i is bit i // 2.
    """
    unseen = _as_bits(cells.translate(_OPEN_DIGITS), 0)
    first = cells.index(b"E") & ~1  # exits are few, so only the stretch that holds them is read
    exits = _as_bits(cells[first : cells.rindex(b"E") + 2].translate(_EXIT_DIGITS), first)
    start = cells.index(b"S")
    frontier, parity = 1 << start // 2, start % 2
    for minutes in range(1, patience):
        # The four steps within a level form a diamond, which two shifts draw.
        diamond = frontier | frontier << row // 2
        diamond |= diamond << row // 2 + 1
        frontier = (
            diamond >> (row + 1) // 2 - parity
            | frontier >> (level + 1) // 2 - parity
            | frontier << level // 2 + parity
        )
        parity ^= 1
        frontier &= unseen[parity]
        if frontier & exits[parity]:
            return minutes
        if not frontier:
            return None
        unseen[parity] ^= frontier
    return _UNDECIDED


def _ways_out(cells: bytes, steps: tuple[int, ...]) -> bytearray:
    """Return a byte a cell: bit k is set if step k leads to an open cell."""
    is_open = int.from_bytes(cells.translate(_IS_OPEN), "little")
    packed = 0
    for bit, step in enumerate(steps):
        shift = 8 * step - bit
        packed |= is_open >> shift if shift > 0 else is_open << -shift
    ways = bytearray(packed.to_bytes(len(cells), "little"))
    cell = cells.find(b"E")
    while cell >= 0:
        ways[cell] = _EXIT
        cell = cells.find(b"E", cell + 1)
    return ways


def _walk(cells: bytes, steps: tuple[int, ...]) -> int | None:
    """Run Dijkstra's search over the junctions, following each corridor to its end."""
    ways = _ways_out(cells, steps)
    choices: list[tuple[int, ...]] = [()]
    for step in steps:
        choices += [(*choice, step) for choice in choices]
    # A corridor cell has two ways: back, and on. Their sum turns one step into the next.
    bends = [sum(choice) if len(choice) == 2 else None for choice in [*choices, ()]]

    queue = [(0, cells.index(b"S"))]
    while queue:
        elapsed, junction = heappop(queue)
        here, ways[junction] = ways[junction], 0
        if here == _EXIT:
            return elapsed
        for step in choices[here]:
            cell, minutes = junction + step, elapsed + 1
            while (bend := bends[ways[cell]]) is not None:
                step += bend
                cell += step
                minutes += 1
            if ways[cell]:
                ways[cell - step] = 0  # nobody needs to walk back from the far end
                heappush(queue, (minutes, cell))
    return None


# Reading. Forgiving about layout, strict about meaning.

_ODD_SPACE = r"[^\S\0- ]|[\t\v\f\x1a\u200b\ufeff]"
_BLANK = re.compile(r"[ \n]*")
_NUMBERS = re.compile(r"[-+\d ]*")
_CELLS = re.compile(r"[#.SEse ]*")
_PRINTABLE = re.compile(r"[^\0-\x1f]*")
_HEADER = re.compile(r"([-+]?\d+) +([-+]?\d+) +([-+]?\d+) *(.*)")
_NOT_A_TITLE = r"^[\d#.SEse ]+$|^[-+]?\d+[ ,;]+[-+]?\d|\d +\d+ *[#.SEse]{2,}$"
_LONGEST_TITLE = 10_000
_LEFT_OVER = "rows left over: there are more cells than the header says"
_CUT_SHORT = "cut short: there are fewer cells than the header says"


def _tidy(text: str) -> str:
    return (text.replace(" ", "") if " " in text else text).replace("s", "S").replace("e", "E")


def _strays(text: str) -> str:
    return text.encode().translate(None, b"#.SEse \n").decode()


def _chunks(stream: io.BufferedIOBase) -> Iterator[str]:
    """Yield text as it arrives, with one kind of line end and one kind of space."""
    after_return = False
    for text in codecs.iterdecode(iter(lambda: stream.read1(1 << 16), b""), "utf-8", "replace"):
        if after_return and text[0] == "\n":
            text = text[1:]
        after_return = text.endswith("\r")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if not text.isascii() or any(space in text for space in "\t\v\f\x1a"):
            text = re.sub(_ODD_SPACE, " ", text)
        if text:
            yield text


class _Reader:
    """Takes dungeons from a stream, never waiting for more input than it needs."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self.chunks = _chunks(stream)
        self.text, self.at = "", 0
        self.line = self.number = 1

    def peek(self) -> str:
        """Return the next character, or "" at the end of the input."""
        if self.at == len(self.text):
            self.text, self.at = next(self.chunks, ""), 0
        return self.text[self.at : self.at + 1]

    def take(self, count: int) -> str:
        """Take up to `count` characters of those that have arrived."""
        piece = self.text[self.at : self.at + count]
        self.at += len(piece)
        self.line += piece.count("\n")
        return piece

    def take_run(self, run: re.Pattern[str], most: int = _LONGEST_TITLE) -> str:
        """Take a run of one class of characters; give up past `most`, spaces aside."""
        pieces = []
        while most >= 0 and self.peek() and (found := run.match(self.text, self.at)):
            pieces.append(self.take(found.end() - self.at))
            most -= len(pieces[-1]) - pieces[-1].count(" ")
            if self.at < len(self.text):
                break
        return "".join(pieces)

    def read_header(self) -> Shape | None:
        """Return the next dungeon's shape, or None at `0 0 0` or the end of the input."""
        title = None
        while self.take_run(_BLANK) or self.peek():
            if self.peek() in " \n":
                continue
            text = self.take_run(_NUMBERS)
            if header := _HEADER.match(text):
                sides = [float(side) for side in header.groups()[:3]]  # int is slow when huge
                if not any(sides):
                    return None
                if not header[4]:
                    return self.checked_shape(*sides)
            text = (text + self.take_run(_PRINTABLE)).strip()
            if self.peek() != "\n" and "" < self.peek() < " ":
                raise self.unknown(self.peek(), self.line)
            if self.number > 1 and re.match(r"[#.SEse ]+($|\d)", text):
                self.number -= 1
                raise self.error(_LEFT_OVER)
            fault = self.error(f"a header needs three whole numbers, not {text[:30]!r}")
            if title and _CELLS.fullmatch(text):
                raise title  # a row follows it, so that was a broken header
            if self.number > 1 or len(text) > _LONGEST_TITLE or re.search(_NOT_A_TITLE, text):
                raise fault
            title = fault
        if title:
            raise title
        return None

    def checked_shape(self, levels: float, height: float, width: float) -> Shape:
        if min(levels, height, width) < 1:
            raise self.error("a side is zero or negative; each must be at least 1")
        if levels * height * width > MAX_CELLS:
            raise self.error(f"the header is past the limit of {MAX_CELLS:,} cells")
        return int(levels), int(height), int(width)

    def read_dungeon(self, shape: Shape) -> Dungeon:
        """Read the rows under a header, checking many at a time."""
        header_line, width, starts = self.line, shape[2], 0
        rows: list[str] = []
        while missing := shape[0] * shape[1] - len(rows):
            line = self.line
            if line == header_line:  # any cells here have lost their line breaks
                cells = _tidy(self.take_run(_CELLS, missing * width))
                if len(cells) > missing * width:
                    raise self.error(_LEFT_OVER)
                found = [cells[at : at + width] for at in range(0, len(cells), width)]
                block = "\r".join(found)
            else:  # this many characters cannot reach past the last row
                block = self.take((missing - 1) * (width + 1)) + self.take_run(_CELLS, width)
                cells = _tidy(block)
                found = cells.split()
            follower, more_starts = self.peek(), cells.count("S") if "S" in cells else 0
            if (
                _strays(cells)
                or set(map(len, found)) - {width}
                or starts + more_starts > 1
                or (follower != "\n" and (len(found) < missing or not _NUMBERS.fullmatch(follower)))
            ):
                raise self.fault_in(block, line, width, starts)
            rows += found
            starts += more_starts
            self.take(follower == "\n")
        if not starts:
            raise self.error("no S to start from", header_line)
        return Dungeon(shape, rows)

    def fault_in(self, block: str, line: int, width: int, starts: int) -> InputError:
        """Find the first fault in a block that has one, a row at a time."""
        block += self.take_run(_PRINTABLE, width)
        block += self.peek() if self.peek() < " " else ""
        for row in block.replace("\n", "\n\r").split("\r"):
            size = len(_tidy(row).strip("\n"))
            starts += row.count("S") + row.count("s")
            if re.search(r"\d +\d+ +\d", row):
                return self.error(_CUT_SHORT, line)
            if stray := _strays(row):
                return self.unknown(stray[0], line)
            if starts > 1:
                return self.error("a second S; there must be exactly one", line)
            if size > width or (0 < size < width and row.endswith("\n")):
                fault = "long" if size > width else "short"
                return self.error(f"row too {fault}: the header says {width} columns", line)
            line += row.endswith("\n")
        return self.error(_CUT_SHORT)

    def unknown(self, character: str, line: int) -> InputError:
        if character < " ":
            return self.error("the file is UTF-16 or binary; save it as UTF-8 text", line)
        name = "(not UTF-8)" if character == "\ufffd" else repr(character)
        return self.error(f"unknown character {name}; a cell is one of # . S E", line)

    def error(self, cause: str, line: int = 0) -> InputError:
        return InputError(f"line {line or self.line}, dungeon {self.number}: {cause}")


def read_dungeons(stream: io.BufferedIOBase) -> Iterator[Dungeon]:
    """Yield each dungeon as soon as its last row has arrived. Linear in the input."""
    reader = _Reader(stream)
    while shape := reader.read_header():
        yield reader.read_dungeon(shape)
        reader.number += 1


# Answering.


def solve(text: str | bytes, search: Search = escape_time) -> list[int | None]:
    """Return the minutes for each dungeon in `text`, with None for a trapped one."""
    data = text.encode("utf-8", "replace") if isinstance(text, str) else text
    return [search(dungeon) for dungeon in read_dungeons(io.BytesIO(data))]


def verdict(minutes: int | None) -> str:
    return "Trapped!" if minutes is None else f"Escaped in {minutes} minute(s)."


def main(paths: list[str], search: Search = escape_time) -> int:
    """Print the answers for these files, or for standard input. Return the exit status."""
    try:
        for path in paths or ["-"]:
            name = source = "standard input" if path == "-" else path
            with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
                for dungeon in read_dungeons(stream):
                    answer, name = verdict(search(dungeon)), "standard output"
                    # Unbuffered: each answer leaves at once, and none is left to fail at exit.
                    os.write(1, f"{answer}\n".encode())
                    name = source
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        return 130
    except (InputError, OSError, MemoryError) as error:
        cause = getattr(error, "strerror", None) or str(error) or "out of memory"
        print(f"voxpath: {name}: {cause}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
