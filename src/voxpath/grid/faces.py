"""Which faces of a grid are walls. Beyond an open face there is nothing to keep clear of."""

from voxpath.grid import boxes
from voxpath.grid.boxes import Box, Shape
from voxpath.grid.selection import Selection

Faces = frozenset[tuple[int, int]]  # each is an axis, and the index 0 or -1 along it

NO_FACES: Faces = frozenset()


def across(axis: int) -> Faces:
    return frozenset({(axis, 0), (axis, -1)})


def all_faces(axes: int) -> Faces:
    return NO_FACES.union(*map(across, range(axes)))


def walls_of(shape: Shape, open_faces: Faces) -> Faces:
    """An axis of one cell has no walls, unless it has an open face: then it is a tile's."""
    axes = [axis for axis, side in enumerate(shape) if side > 1 or across(axis) & open_faces]
    return frozenset((axis, end) for axis in axes for end in (0, -1)) - open_faces


def open_faces_of(box: Box, shape: Shape, open_faces: Faces = NO_FACES) -> Faces:
    """Return the faces of a box that are not walls: those inside the grid, and its open ones."""
    inner = [(axis, 0) for axis, part in enumerate(box) if part.start > 0]
    inner += [(axis, -1) for axis, part in enumerate(box) if part.stop < shape[axis]]
    return open_faces.union(inner)


def cells_by(face: tuple[int, int], shape: Shape, depth: int = 1) -> Box:
    """Return the planes of cells that lie nearest to a face."""
    (axis, end), box = face, list(boxes.whole(shape))
    side = shape[axis]
    box[axis] = slice(max(side - depth, 0), side) if end else slice(0, min(depth, side))
    return tuple(box)


def named_whole(*ends: Selection) -> Faces:
    """Return the walls that the slices or the mask of any one end cover. Routes pass through them.

    >>> from voxpath.grid.selection import select
    >>> sorted(named_whole(select(0, (4, 5), "start"), select((3, 2), (4, 5), "goal")))
    [(0, 0)]
    """
    return frozenset(
        face
        for end in ends
        if end.slices or end.mask is not None
        for face in walls_of(end.shape, NO_FACES)
        if _covers(end, cells_by(face, end.shape))
    )


def _covers(end: Selection, box: Box) -> bool:
    if end.mask is not None:
        return bool(end.mask[box].all())
    part = Selection(end.shape, slices=end.slices).within(box)
    return bool(part.slices) and bool(part.as_mask().all())
