"""What searches return."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Route:
    """A shortest route: `cells` is (n, 3) and holds both ends."""

    cells: NDArray[np.int32]
    length: float

    @property
    def steps(self) -> int:
        return len(self.cells) - 1


class Trail(Protocol):
    """What a search leaves behind: the move that led to each cell."""

    @property
    def has_costs(self) -> bool: ...

    def marks(self, box: tuple[slice, ...]) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]: ...

    def route_to(self, cell: ArrayLike) -> Route | None: ...


@dataclass(frozen=True, eq=False)
class Field:
    """The distance from the nearest source to every cell: inf where unreached or rock."""

    distances: NDArray[np.float32]
    _trail: Trail = field(repr=False)

    def route_to(self, cell: ArrayLike) -> Route | None:
        """Return the route from the nearest source to `cell`, or None if it was not reached."""
        return self._trail.route_to(cell)


@dataclass(frozen=True)
class Tortuosity:
    """Geodesic tortuosity along one axis; `mean` and `min` are inf if nothing gets through."""

    mean: float
    min: float
    porosity: float
    through_fraction: float
