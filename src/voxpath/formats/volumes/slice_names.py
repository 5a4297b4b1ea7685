"""Putting a folder's slices in order by the numbers in their names.

A stray, doubled or lost slice is refused, since any of them would change the rock unseen.
"""

import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from voxpath._messages import option
from voxpath.formats.faults import ChoiceNeeded, Fault
from voxpath.formats.picking import AS_DEPTH, axis_letter, depth_needed, pick_example

_WHOLE = re.compile(r"(\d+)")
_DECIMAL = re.compile(r"(\d+(?:[.,]\d+)?)")
_SIGNED = re.compile(r"(-?\d+(?:[.,]\d+)?)")
_NOT_DEPTH = re.compile(r"(?<![a-z])(t|time|c|ch|channel)[-_ =]?(\d+)")


class _Name(NamedTuple):
    words: tuple[str, ...]  # before, between and after the numbers
    numbers: tuple[Fraction, ...]
    file: Path


class Slices(NamedTuple):
    files: list[Path]  # from first to last
    is_flat: bool  # one image was picked, from time points or channels with no depth
    pick: dict[str, int]  # what the names did not settle, such as a colour


def in_order(files: list[Path], pick: Mapping[str, int] | None) -> Slices:
    """Return the slices of the channel and time point that are picked."""
    pick, count, unpicked = dict(pick or {}), len(files), {}
    if may_be_uneven := pick.get("z") == AS_DEPTH:
        del pick["z"]
    for letter in sorted("ct", key=lambda letter: letter not in pick):
        groups = _grouped_by(letter, files)
        if len(groups) < 2:
            continue
        if letter not in pick:
            if not _keeps_pace(groups):
                unpicked[letter] = len(groups)
        elif (index := pick.pop(letter)) >= len(groups):
            raise Fault(f"there is no {letter}={index}; {letter} goes from 0 to {len(groups) - 1}")
        elif index != AS_DEPTH:
            files = groups[index]
    if unpicked and math.prod(unpicked.values()) >= len(files):
        raise depth_needed(unpicked)
    if unpicked:
        raise ChoiceNeeded(
            f"names such as {files[0].name} number channels or time points beside the depth; "
            f"pick one volume, counting from 0, as in {pick_example(list(unpicked))}"
        )
    return Slices(_sorted(files, may_be_uneven), len(files) == 1 < count, pick)


def _grouped_by(letter: str, files: list[Path]) -> list[list[Path]]:
    """Return the files of each channel or time point, or nothing unless all names have one."""
    groups: dict[int, list[Path]] = {}
    for file in files:
        found = _NOT_DEPTH.findall(file.stem.casefold())
        numbers = [int(number) for word, number in found if axis_letter(word) == letter]
        if not numbers:
            return []
        groups.setdefault(numbers[-1], []).append(file)
    return [groups[number] for number in sorted(groups)]


def _keeps_pace(groups: list[list[Path]]) -> bool:
    """Tell whether a number only notes when each slice was taken, as in z1_t10 and z2_t25."""
    stems = [file.stem.casefold() for group in groups for file in group]
    depths = {tuple(re.findall(r"(?<![a-z])(?:z|slice)[-_ =]?([\d.,]+)", stem)) for stem in stems}
    return len(groups) == len(depths) == len(stems)


def _sorted(files: list[Path], may_be_uneven: bool) -> list[Path]:
    names = _best_reading(files)
    if any(name.numbers for name in names) and len(names) > 1:
        _check_alike(names)
        steps = _steps(names, _counter(names))
        if not may_be_uneven:
            _check_even(names, steps)
    return [name.file for name in names]


def _check_even(names: list[_Name], steps: list[Fraction]) -> None:
    """Refuse a gap, and a number that goes round and round as interleaved channels do."""
    anyway = f"if all are even steps in depth, give {option('pick', 'z=:', repr('z=:'))}"
    if _are_uneven(steps):
        before, after = names[steps.index(max(steps)) :][:2]
        raise Fault(
            f"slices are missing between {before.file.name} and {after.file.name}; "
            f"restore them, or {anyway}"
        )
    for at in _varying(names):
        numbers = [name.numbers[at] for name in names]
        period = len(set(numbers))
        if period <= len(names) / 2 and numbers[period:] == numbers[:-period]:
            raise Fault(
                f"the number after {names[0].words[at]!r} repeats in turn, as a channel's does; "
                f"put each in a folder of its own, or {anyway}"
            )


def _are_uneven(steps: list[Fraction]) -> bool:
    """Tell whether steps differ by more than the rounding of the names would make them."""
    least, most = min(steps), max(steps)
    digits = max(len(f"{float(step):.9f}".rstrip("0").split(".")[1]) for step in steps)
    is_rounded = digits > 0 and most - least == Fraction(1, 10**digits)
    is_regular = most < 2 * least or steps.count(most) >= max(2, len(steps) / 3)
    return 2 * most >= 3 * least and not (is_rounded and is_regular)


def _best_reading(files: list[Path]) -> list[_Name]:
    """Take a point for a decimal mark, unless the names count more evenly without: 1.9, 1.10."""
    whole, decimal, signed = (_read(files, number) for number in (_WHOLE, _DECIMAL, _SIGNED))
    if _are_alike(whole) and [set(_steps(whole, at)) for at in _varying(whole)] == [{1}]:
        return whole

    def unevenness(names: list[_Name]) -> float:
        return min((_unevenness(names, at) for at in _varying(names)), default=math.inf)

    usable = [names for names in (decimal, whole) if _are_alike(names)]
    if not usable:
        return signed if _are_alike(signed) else decimal
    best = min(usable, key=unevenness)
    return best if unevenness(best) < math.inf else usable[-1]


def _unevenness(names: list[_Name], at: int) -> float:
    """Return a number's longest step over its shortest, or inf if it does not always rise."""
    steps = _steps(names, at)
    return float(max(steps) / min(steps)) if min(steps) > 0 else math.inf


def _read(files: list[Path], number: re.Pattern[str]) -> list[_Name]:
    def name_of(file: Path) -> _Name:
        parts = number.split(file.stem.casefold())
        numbers = (Fraction(part.replace(",", ".")) for part in parts[1::2])
        return _Name(tuple(parts[::2]), tuple(numbers), file)

    return sorted(map(name_of, files))


def _are_alike(names: list[_Name]) -> bool:
    return len({name.words for name in names}) == 1


def _varying(names: list[_Name]) -> list[int]:
    """Return which of the numbers in a name differ from slice to slice."""
    columns = zip(*(name.numbers for name in names), strict=True)
    return [at for at, column in enumerate(columns) if len(set(column)) > 1]


def _steps(names: list[_Name], at: int) -> list[Fraction]:
    return [after.numbers[at] - before.numbers[at] for before, after in itertools.pairwise(names)]


def _check_alike(names: list[_Name]) -> None:
    usual, _ = Counter(name.words for name in names).most_common(1)[0]
    example = next(name.file.name for name in names if name.words == usual)
    for name in names:
        if name.words != usual:
            raise Fault(f"{name.file.name} is not named like {example}; move it or rename it")
    for before, after in itertools.pairwise(names):
        if before.numbers == after.numbers:
            raise Fault(
                f"{before.file.name} and {after.file.name} have the same number; remove one"
            )


def _counter(names: list[_Name]) -> int:
    """Return which number counts the slices. Others, such as a time, may keep pace with it."""
    varying = _varying(names)
    if _unevenness(names, best := min(varying, key=lambda at: _unevenness(names, at))) < math.inf:
        return best
    described = []
    for at in varying:
        values, word = [name.numbers[at] for name in names], names[0].words[at]
        described.append(
            f"the one after {word!r} ({float(min(values)):g} to {float(max(values)):g})"
        )
    raise Fault(
        f"{len(varying)} numbers vary in names such as {names[0].file.name}: "
        f"{' and '.join(described)}; put one channel or time point in a folder of its own"
    )
