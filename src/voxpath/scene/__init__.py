"""`load` and `Loaded`: a grid with its frame, and all that can be asked of it."""

from collections.abc import Iterator, Sequence
from typing import Any

from voxpath.formats.picking import Pick, Raw
from voxpath.formats.volume import Source
from voxpath.grid.moves import CostRule, Neighbours
from voxpath.scene.inputs import Options
from voxpath.scene.loaded import Loaded
from voxpath.scene.openness import Open

__all__ = ["Loaded", "load", "load_all"]


def load(
    path: Source,
    *,
    open: Open = None,
    dungeon: int | None = None,
    array: str | int | None = None,
    pick: Pick = None,
    raw: Raw = None,
    neighbours: Neighbours | None = None,
    cut_corners: bool = False,
    spacing: float | Sequence[float] | None = None,
    cost: Source | None = None,
    region: Source | None = None,
    radius: float = 0,
    moves: Any = None,
    links: Any = (),
    wrap: int | str | Sequence[int | str] = (),
    size: int | Sequence[int] | None = None,
    cost_rule: CostRule = "cross",
) -> Loaded:
    """Return the grid in a file, or in a NumPy, nibabel, SimpleITK or xarray object.

    `open` names the open values of a numeric volume: `0`, `[0, 85]` or `"<90"`. `dungeon` picks
    a dungeon, from 1; `array` an array by name, a DICOM series by number, or a voxel model from 1;
    and `pick` a channel or time point from 0, as in `{"c": 1, "t": 0}`. `raw` gives the sides and
    type of a file with no header: `"x=400,y=300,z=200:uint16"`, or `((200, 300, 400), np.uint16)`.
    `neighbours` and `spacing` default to the file's own, and `cost` is a second file or object.
    So is `region`: where that is 0, cells are masked. The other options are those of `Grid`; but
    `links` may be a table of queries with lengths, `wrap` may name axes, and a walker's way up is
    the file's.

    A file that cannot be used raises `ValueError`, with its name and the cause.
    """
    options = {name: value for name, value in locals().items() if name != "path"}
    return Loaded(Options(**options).read_one(path))


def load_all(path: Source, **options: Any) -> Iterator[Loaded]:
    """Like `load`, but yield each dungeon of a file in turn. Any other file yields one grid."""
    return map(Loaded, Options(**options).read_all(path))
