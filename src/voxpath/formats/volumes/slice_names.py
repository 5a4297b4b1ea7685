"""Putting a folder's slices in order by the numbers in their names.

A stray, doubled or lost slice is refused, since any of them would change the rock unseen.
"""

import itertools
import math
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from voxpath.formats.faults import Fault

_WHOLE = re.compile(r"(\d+)")
_DECIMAL = re.compile(r"(\d+(?:[.,]\d+)?)")
_SIGNED = re.compile(r"(-?\d+(?:[.,]\d+)?)")
_NOT_DEPTH = re.compile(r"(?<![a-z])(t|time|c|ch|channel)[-_ =]?$")


class _Name(NamedTuple):
    words: tuple[str, ...]  # before, between and after the numbers
    numbers: tuple[Fraction, ...]
    file: Path


def in_order(files: list[Path]) -> tuple[list[Path], list[str]]:
    """Return the slices from first to last, and any warnings."""
    names = _best_reading(files)
    if not any(name.numbers for name in names):
        return [name.file for name in names], []
    _check_alike(names)
    if len(names) == 1:
        return files, []
    counter = _counter(names)
    steps, warnings = _steps(names, counter), []
    if _are_uneven(steps):
        # Where most numbers are unused, they are labels and not a count.
        if sum(steps) < 2 * len(steps) * min(steps):
            before, after = names[steps.index(max(steps)) :][:2]
            raise Fault(f"a slice is missing between {before.file.name} and {after.file.name}")
        if any(step.denominator > 1 for step in steps):
            warnings.append("the slices' numbers rise unevenly, but all are taken as equally deep")
    for at in _varying(names):
        if len({name.numbers[at] for name in names}) <= len(names) / 2:
            warnings.append(
                f"the number after {names[0].words[at]!r} repeats, but all are taken as depth"
            )
    if word := _NOT_DEPTH.search(names[0].words[counter]):
        warnings.append(f"the slices are numbered by {word[1]!r}, which is taken as the depth")
    return [name.file for name in names], warnings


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
