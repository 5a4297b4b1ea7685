"""A file of costs, which must lie on the grid cell for cell."""

import itertools

import numpy as np

from voxpath._messages import warn
from voxpath.formats.faults import ChoiceNeeded, Fault, FileError, naming_file, sides
from voxpath.formats.frame import Frame, sides_of
from voxpath.formats.reading import LayoutNeeded, read_one
from voxpath.formats.volume import FilePath, Shape, Volume


def cost_volume(path: FilePath, volume: Volume) -> Volume:
    """Return the costs for a volume, left on disk where the format allows."""
    try:
        costs = read_one(path, spacing=volume.frame.sides)
    except FileError as error:
        if isinstance(error.__cause__, ChoiceNeeded):
            raise FileError(f"{path}: holds several grids, but a cost file must hold one") from None
        if isinstance(error.__cause__, LayoutNeeded):
            raise FileError(f"{path}: a cost file needs a header, as a .npy file has") from None
        raise
    with naming_file(costs.source):
        if costs.shape != volume.shape:
            raise Fault(
                f"the costs have the shape {sides(costs.shape)}, "
                f"but the grid has {sides(volume.shape)}"
            )
        if costs.values.dtype == bool:
            raise Fault("holds open cells and rock, but costs must be numbers")
        doubt = _check_overlay(costs.frame, volume.frame, volume.shape)
    if doubt:
        warn(f"{costs.source}: {doubt}; the costs are taken index for index")
    return costs


def _check_overlay(costs: Frame, grid: Frame, shape: Shape) -> str | None:
    """Refuse costs that are flipped or turned. Return a warning if they lie elsewhere."""
    if costs.is_xyz_stated and grid.is_xyz_stated and costs.runs_along != grid.runs_along:
        return f"its indices run along {costs.runs_along}, but the grid's along {grid.runs_along}"
    if not (costs.is_anatomical and grid.is_anatomical):
        return None
    corners = list(itertools.product(*((0, side - 1) for side in shape)))
    shift = np.linalg.norm(costs.to_world(corners) - grid.to_world(corners), axis=1).max()
    if shift < sides_of(grid.affine).min() / 2:
        return None
    if costs.orientation != grid.orientation:
        raise Fault(
            f"the costs have the orientation {costs.orientation}, but the grid has "
            f"{grid.orientation}; reorient one of them"
        )
    return f"its affine puts cells up to {shift:.3g} away from the grid's"
