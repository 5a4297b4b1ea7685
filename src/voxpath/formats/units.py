"""Units of length, by the names that image formats give them."""

from collections.abc import Sequence

NANOMETRES = {
    "km": 1e12,
    "m": 1e9,
    "foot": 3.048e8,
    "dm": 1e8,
    "inch": 2.54e7,
    "cm": 1e7,
    "mm": 1e6,
    "um": 1e3,
    "nm": 1,
    "\u00c5": 0.1,
    "pm": 1e-3,
}
_PREFIXES = {
    "kilo": "k",
    "": "",
    "deci": "d",
    "centi": "c",
    "milli": "m",
    "micro": "u",
    "nano": "n",
    "pico": "p",
}
_SPELLINGS = {
    **{
        f"{prefix}{metre}": f"{letter}m"
        for prefix, letter in _PREFIXES.items()
        for metre in ("meter", "meters", "metre", "metres")
    },
    **dict.fromkeys(("micron", "microns", "\u00b5m", "\u03bcm"), "um"),
    **dict.fromkeys(("angstrom", "\u00e5"), "\u00c5"),
    **dict.fromkeys(("in", "inches"), "inch"),
    **dict.fromkeys(("pixel", "pixels"), ""),
}


def usual_name(spelling: str) -> str:
    """Return the short name of a unit, which is empty if it is no length at all.

    >>> usual_name("micrometer"), usual_name("pixels"), usual_name("parsec")
    ('um', '', 'parsec')
    """
    return _SPELLINGS.get(spelling.lower(), spelling)


def in_one_unit(spellings: Sequence[str]) -> tuple[list[float], str | None] | None:
    """Return what turns each of these units into the last, and its name; None if nothing can."""
    units = [usual_name(spelling) for spelling in spellings]
    if len(set(units)) == 1:
        return [1.0] * len(units), units[-1] or None
    if not set(units) <= NANOMETRES.keys():
        return None
    return [NANOMETRES[unit] / NANOMETRES[units[-1]] for unit in units], units[-1]
