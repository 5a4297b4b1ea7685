"""A stored any-angle field keeps its routes, and says what it is."""

import numpy as np
import pytest
import zarr
from helpers import call_voxpath

from voxpath import chunked, load

pytestmark = pytest.mark.usefixtures("workspace")
FIELD = ["field", "examples/pores.tif", "--open", 0, "--from", "0,:,:", "--neighbours", "any"]


def test_the_routes_are_those_of_the_field(monkeypatch):
    monkeypatch.setattr("voxpath.formats.outputs.zarr_store._CHUNK_SIDE", 20)
    assert call_voxpath(*FIELD, "-o", "f.zarr")[0] == 0
    mark = zarr.open_array("f.zarr").attrs["voxpath"]
    assert (mark["format"], mark["neighbours"]) == (3, "any")
    grid = load("examples/pores.tif", open=0, neighbours="any").grid
    field = grid.field(np.s_[0, :, :])
    for cell in np.argwhere(field.distances < np.inf)[::2500]:
        stored, searched = chunked.route("f.zarr", cell), field.route_to(cell)
        assert np.array_equal(stored.cells, searched.cells)
        assert stored.length == pytest.approx(searched.length)
    for anchors in (-1, np.indices(grid.shape).transpose(1, 2, 3, 0)[::-1]):
        zarr.open_array("f.zarr/voxpath/anchors")[:] = anchors
        with pytest.raises(ValueError, match="damaged"):
            chunked.route("f.zarr", cell)
