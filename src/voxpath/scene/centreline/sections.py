"""Cross-sections of a passage: where the middle of each is, and its radius.

A section is a fan of chords through a point of the line, at right angles to it. Each chord says
that the middle lies halfway along it, unless it runs off into a side branch. Many chords together
place the middle far more finely than a cell.
"""

import numpy as np
from numpy.typing import NDArray

from voxpath.grid.faces import Faces
from voxpath.scene.centreline.polyline import Floats, lengths
from voxpath.scene.centreline.space import Space

_CHORDS = 12  # in 3D; a plane has one
_REACH = 8  # of a ray, in radii of the ball that fits there
_FLATTEST = 4  # the most that a passage's width is taken to exceed its height
# A chord counts fully up to the first of these, and not at all from the second, as multiples of
# the length that is expected. Between walls that diverge, a middle swings with the chord's angle.
_FULL_TRUST, _NO_TRUST = 1.05, 1.3


class Sections:
    """`balls` is the radius of the ball that fits in the passage near each point.

    `open_faces` has, for each end, the faces that are not walls and the points where that holds.
    """

    def __init__(
        self,
        space: Space,
        points: Floats,
        tangents: Floats,
        balls: Floats,
        open_faces: list[tuple[Faces, NDArray[np.bool_]]],
        is_by_end: NDArray[np.bool_],
    ) -> None:
        self._balls, self._directions = balls[:, None], _fans(tangents)
        self._cell_widths = space.cell_widths(self._directions)
        both_ways = np.stack([self._directions, -self._directions])
        shape, count = both_ways.shape[:-1], points.shape[1]
        origins = np.broadcast_to(points[:, None], both_ways.shape).reshape(-1, count)
        rays = both_ways.reshape(-1, count)
        reach = np.broadcast_to(_REACH * (self._balls + self._cell_widths), shape).ravel()
        walls, _ = space.to_edge(origins, rays)
        to_rock = space.to_rock(origins, rays, np.minimum(walls, reach))
        walls[walls > reach] = np.inf
        for faces, is_near in open_faces:
            near = np.flatnonzero(np.broadcast_to(is_near[:, None], shape))
            walls[near[space.to_edge(origins[near], rays[near], faces)[1]]] = np.inf
        self._ahead, self._behind = np.minimum(to_rock, walls).reshape(shape)

        halves = (self._ahead + self._behind) / 2
        # By an end, the route may never have come to where the passage's own ball fits. One
        # chord alone cannot show that, since it may run along another passage.
        least = halves.min(axis=1)
        is_wider = is_by_end & (count == 3) & (least < _FLATTEST * balls)
        expected = np.where(is_wider, np.maximum(least, balls), balls)
        excess = halves / (expected[:, None] + self._cell_widths)
        longest = excess.max(axis=1)
        usual = np.median(longest[longest < np.inf]) if (longest < np.inf).any() else 1
        excess /= np.clip(usual, 1, _FLATTEST if count == 3 else 1)
        self._trust = np.interp(excess, [_FULL_TRUST, _NO_TRUST], [1, 0])

    def middles(self, is_by_cap: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Return the move from each point to its section's middle, and a weight from 0 to 1."""
        # A closed end cuts some chords short.
        is_cut = self._ahead + self._behind < 2 * self._balls - self._cell_widths / 2
        trust = np.where(is_by_cap[:, None] & is_cut, 0, self._trust)
        offsets = np.subtract(self._ahead, self._behind, out=np.zeros_like(trust), where=trust > 0)
        shares = trust / trust.shape[1]
        directions = self._directions
        # Least squares, damped so that a point stays put in a direction that no chord speaks of.
        spread = np.einsum("nk,nki,nkj->nij", shares, directions, directions)
        spread += 0.02 * np.eye(directions.shape[-1])
        pull = np.einsum("nk,nki->ni", shares * offsets / 2, directions)
        return np.linalg.solve(spread, pull[..., None])[..., 0], trust.mean(axis=1) ** 2

    def radii(self) -> Floats:
        """Return half of each section's least width, or inf where it has no wall.

        The very shortest chord ends on the corners of the staircase, and so is too short. This
        takes the mean of all that may be the shortest, given the size of a cell.
        """
        # A chord that runs off has only its nearer wall, and the passage is as wide as its ball.
        nearer = np.maximum(np.minimum(self._ahead, self._behind), self._balls)
        halves = np.where(self._trust > 0, (self._ahead + self._behind) / 2, nearer)
        doubt = self._cell_widths / 2
        may_be_least = halves - doubt <= (halves + doubt).min(axis=1, keepdims=True)
        shares = may_be_least * (doubt.min() / doubt) ** 2
        radii = (np.where(may_be_least, halves, 0) * shares).sum(axis=1) / shares.sum(axis=1)
        return np.asarray(radii) if halves.shape[1] > 1 else _averaged(radii, 1.2 * doubt)


def _averaged(radii: Floats, doubt: Floats) -> Floats:
    """A plane's section has one chord, so average it with those nearby that may be as long."""
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(radii, 2, "edge"), 5)
    is_alike = (nearby <= radii[:, None] + doubt) & (nearby >= radii[:, None] - doubt)
    return np.asarray(nearby.mean(axis=1, where=is_alike))


def _fans(tangents: Floats) -> Floats:
    """Return, for each tangent, the direction of each chord."""
    if tangents.shape[1] == 2:
        return (tangents[:, ::-1] * (1, -1))[:, None]
    first = np.cross(tangents, np.eye(3)[np.abs(tangents).argmin(axis=1)])
    first /= lengths(first)[:, None]
    second = np.cross(tangents, first)
    # Half a step round, so that no chord runs along the cells' faces or through their edges.
    angles = (np.arange(_CHORDS)[:, None] + 0.5) * np.pi / _CHORDS
    return np.asarray(first[:, None] * np.cos(angles) + second[:, None] * np.sin(angles))
