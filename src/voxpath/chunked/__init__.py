"""Fields and tortuosity for volumes larger than memory, on Dask and Zarr.

A chunk is searched from its sources and its neighbours' borders, and again whenever a neighbour
finds a shorter way to its own border, nearest first, until none does.
"""

from typing import TYPE_CHECKING

from voxpath._extras import require
from voxpath._lazy import Exports

__all__ = ["ChunkedVolume", "StoredField", "field", "load", "route", "tortuosity"]

require("zarr")

if TYPE_CHECKING:
    from voxpath.chunked._stored import StoredField
    from voxpath.chunked._trace import route
    from voxpath.chunked._volume import ChunkedVolume, field, load, tortuosity
else:  # reading a stored field needs no Dask
    __getattr__ = Exports(
        __name__,
        {"StoredField": "_stored", "route": "_trace"}
        | dict.fromkeys(["ChunkedVolume", "field", "load", "tortuosity"], "_volume"),
    )
