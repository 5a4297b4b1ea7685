"""From the cells that a caller names to the core's numbers for them."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from voxpath.grid import _blocks, boxes, selection
from voxpath.grid._layers import Layers, Nodes
from voxpath.grid.boxes import Box

# What becomes of rock that a caller names. Only that in a slice or a mask can be skipped.
Rock = Literal["skip", "refuse", "keep"]


def plain_node(layers: Layers, cell: object, keeps_rock: bool = False) -> int:
    """Return the node of one usable cell given as a tuple of ints, or 0 for anything else."""
    if not selection.is_plain_cell(cell, layers.shape):
        return 0
    return layers.usable.node_of(cell if len(cell) == 3 else (0, *cell), keeps_rock)


def nodes_of(layers: Layers, cells: selection.Cells, role: str, rock: Rock) -> Nodes:
    """Return the cells that a caller names, in the order given."""
    keeps_rock = rock == "keep"
    if node := plain_node(layers, cells, keeps_rock):  # the usual case, made quick
        return np.array([node], np.uint32)
    if selection.is_plain_list(cells, layers.shape):  # and so is this, if no cell is at fault
        nodes = layers.usable.nodes_of(_blocks.core_cells(cells), keeps_rock)
        if len(nodes) == len(cells):
            return nodes
    chosen = selection.select(cells, layers.shape, role)

    def nodes_under(masks: Iterator[tuple[Box, NDArray[np.bool_]]]) -> Nodes:
        parts = [np.empty(0, np.uint32)]
        for box, mask in masks:
            parts.append(layers.nodes_in(box, mask, keeps_rock))
            if rock == "refuse" and len(parts[-1]) < np.count_nonzero(mask):
                unusable = np.argwhere(mask & ~layers.usable_cells(box))
                _refuse(layers, unusable + boxes.corner(box), 0, role)
        return np.concatenate(parts)

    if chosen.mask is not None:
        return nodes_under(_blocks.blocks_of(chosen.mask, _blocks.BLOCK_CELLS, in_order=True))
    listed = layers.usable.nodes_of(_blocks.core_cells(chosen.listed), keeps_rock)
    if len(listed) < len(chosen.listed):
        _refuse(layers, chosen.listed, len(listed), role)
    return chosen.interleaved(listed, lambda index: nodes_under(chosen.masks_of(index)))


def _refuse(layers: Layers, cells: NDArray[np.int64], position: int, role: str) -> None:
    fault = layers.fault_at(tuple(cells[position].tolist()))
    selection.refuse(cells, np.arange(len(cells)) == position, role, fault)
