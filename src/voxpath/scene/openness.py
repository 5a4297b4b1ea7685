"""Which values are open: the rule that `open` gives, and applying it to a volume."""

import math
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from voxpath._limits import check_size
from voxpath._messages import option
from voxpath.formats.faults import DAMAGED, FileError, naming_file
from voxpath.formats.text import NUMBER
from voxpath.formats.volume import Values, Volume, slabs
from voxpath.grid.selection import is_masked, without_masked

_COMPARISONS = {
    "": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SLAB_CELLS = 1 << 23
_SAMPLE_SLABS, _SAMPLE_SLAB_CELLS = 16, 1 << 20
_MOST_LISTED = 8


@dataclass(frozen=True)
class OpenRule:
    """A list of open values, or a comparison with one value.

    >>> OpenRule.parse("<300")(np.array([0, 255], np.uint8))
    array([ True,  True])
    >>> str(OpenRule.parse("85, 0.0"))
    '0,85'
    """

    comparison: str  # empty for a list
    numbers: tuple[int | float, ...]

    @classmethod
    def parse(cls, text: str) -> "OpenRule":
        """Read `0`, `0,85`, `<90` or `>=128`."""
        _, comparison, rest = re.split(r"^([<>]=?|)", text.strip(), maxsplit=1)
        words = [word.strip() for word in rest.split(",")]
        if (comparison and len(words) > 1) or not all(
            NUMBER.fullmatch(word) or word == "inf" for word in words
        ):
            kinds = "values (0 or 0,85) or a comparison ('<90' or '>=128')"
            raise ValueError(f"{option('open')} takes {kinds}, not {text!r}")
        return cls(comparison, tuple(sorted(set(map(_number, words)))))

    def __call__(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        if values.dtype == bool:
            values = values.view(np.uint8)
        matches = np.zeros(values.shape, bool)
        for number in self.numbers:
            matches |= _COMPARISONS[self.comparison](values, _comparable(number, values.dtype))
        return matches

    def __str__(self) -> str:
        return self.comparison + ",".join(map(str, self.numbers))


Open: TypeAlias = OpenRule | str | float | Sequence[float] | None


def _number(word: str) -> int | float:
    value = float(word)
    if not value.is_integer():
        return value
    return int(word) if word.lstrip("+-").isdecimal() else int(value)  # 64-bit labels stay exact


def _comparable(number: int | float, dtype: np.dtype[Any]) -> Any:
    """NumPy rounds a plain number to the array's float type: right for 0.1, wrong out of range."""
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        if not float(limits.smallest_subnormal) <= abs(number) <= float(limits.max):
            return np.float64(number)
    return number


def open_rule(volume: Volume, open: Open) -> OpenRule | None:
    """Return the rule to apply, or None for bool values that need none."""
    open = volume.default_open if open is None else open
    if open is None:
        if volume.values.dtype == bool:
            if volume.open_needed:
                raise FileError(volume.source, volume.open_needed)
            return None
        examples = " or ".join(option("open", value) for value in ("0", "'<90'"))
        raise FileError(
            volume.source,
            f"say which values are open, as in {examples}; " + _describe(volume.values),
        )
    if isinstance(open, OpenRule):
        return open
    if isinstance(open, str):
        return OpenRule.parse(open)
    numbers = np.ravel(open).tolist()
    return OpenRule.parse(",".join(str(int(n) if isinstance(n, bool) else n) for n in numbers))


def open_in(block: NDArray[Any], rule: OpenRule | None) -> NDArray[np.bool_]:
    """Return the open cells of some values. Masked ones are rock."""
    return without_masked(rule(np.asarray(block)) if rule else np.asarray(block), block)


def passable(volume: Volume, rule: OpenRule | None) -> NDArray[np.bool_]:
    """Return the open cells, masked where the values are. A slab is read at a time."""
    values = volume.values
    if rule is None and isinstance(values, np.ndarray):
        return values
    with naming_file(volume.source, DAMAGED):
        check_size(values.shape, 1)
    is_open, is_outside = np.empty(values.shape, bool), None
    for box in slabs(values, _SLAB_CELLS):
        is_open[box] = open_in(block := values[box], rule)
        if is_masked(block):
            is_outside = np.zeros(values.shape, bool) if is_outside is None else is_outside
            is_outside[box] = np.ma.getmaskarray(block)
    if rule and not is_open.any():
        raise no_match(volume, rule)
    return is_open if is_outside is None else np.ma.MaskedArray(is_open, is_outside)


def no_match(volume: Volume, rule: OpenRule) -> FileError:
    return FileError(volume.source, f"'{rule}' matches no cell; {_describe(volume.values)}")


def _describe(values: Values) -> str:
    """List the values and their shares, or sum them up if there are many."""
    boxes = slabs(values, _SAMPLE_SLAB_CELLS)
    chosen = np.linspace(0, len(boxes) - 1, min(len(boxes), _SAMPLE_SLABS)).round().astype(int)
    parts = [_thinned(values[boxes[at]]) for at in chosen]
    is_whole = sum(part.size for part in parts) == math.prod(values.shape)
    subject = "the values" if is_whole else "in a sample, the values"
    if not (sample := np.concatenate([np.ma.compressed(part) for part in parts])).size:
        return f"{subject} are all masked, or have no data"
    distinct, counts = np.unique(sample, return_counts=True)
    if len(distinct) <= _MOST_LISTED:
        shares = zip(distinct, 100 * counts / sample.size, strict=True)
        return f"{subject} are " + ", ".join(f"{value!s} ({share:.3g}%)" for value, share in shares)
    ranks = np.cumsum(counts[distinct == distinct])  # NaN comes last, and has no rank
    low, middle, high = distinct[np.searchsorted(ranks, ranks[-1] * np.array([0.25, 0.5, 0.75]))]
    return (
        f"{subject} run from {distinct[0]!s} to {distinct[len(ranks) - 1]!s}, "
        f"with 25% up to {low!s}, 50% up to {middle!s} and 75% up to {high!s}"
    )


def _thinned(block: NDArray[Any]) -> NDArray[Any]:
    kept = np.asanyarray(block).ravel()[:: math.ceil(block.size / _SAMPLE_SLAB_CELLS)]
    return kept.astype(np.uint8 if kept.dtype == bool else kept.dtype)
