"""A file of costs, which must lie on the grid cell for cell."""

from voxpath.formats.faults import FileError
from voxpath.formats.overlay import overlaid_volume
from voxpath.formats.volume import FilePath, Volume


def cost_volume(path: FilePath, volume: Volume) -> Volume:
    """Return the costs for a volume, left on disk where the format allows."""
    costs = overlaid_volume(path, volume, "cost")
    if costs.values.dtype == bool:
        raise FileError(f"{costs.source}: holds open cells and rock, but costs must be numbers")
    return costs
