"""Exact fields and tortuosity for volumes larger than memory, on Dask and Zarr.

A chunk is searched from its sources and its neighbours' borders, and again whenever a neighbour
finds a shorter way to its own border, nearest first, until none does.
"""

from voxpath._extras import require

require("zarr")

from voxpath.chunked._field import field  # noqa: E402
from voxpath.chunked._tortuosity import tortuosity  # noqa: E402
from voxpath.chunked._trace import route  # noqa: E402

__all__ = ["field", "route", "tortuosity"]
