"""Ends and agents move to usable cells, and never through rock."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy import ndimage

import voxpath
from voxpath import Grid
from voxpath.grid import reach


def pocket_beside_a_room():
    """A slot one cell wide in column 1, a wall in column 2, and then a room."""
    is_open = np.ones((30, 14), bool)
    is_open[:, [0, 2]] = False
    return is_open


def test_a_sealed_pocket_has_no_usable_cell():
    scan = voxpath.load(pocket_beside_a_room(), radius=1.5)
    assert scan.grid.nearest_open((10, 1)) is scan.grid.nearest_open((10, -5)) is None
    assert scan.grid.nearest_open((10, 2.2)) == (10, 4)
    with pytest.raises(ValueError, match=r"too near rock for a radius of 1\.5, and no usable cell"):
        scan.cell_at((10, 1), snap=9, world=False)


def test_a_snap_counts_the_way_round():
    is_open = pocket_beside_a_room()
    is_open[28, 2] = True
    scan = voxpath.load(is_open, radius=1.5)
    assert scan.grid.nearest_open((10, 1)) == scan.cell_at((10, 1), snap=22, world=False) == (28, 4)
    with pytest.raises(ValueError, match="no usable cell is near"):
        scan.cell_at((10, 1), snap=19, world=False)


@pytest.mark.parametrize("seed", range(10))
def test_snapping_keeps_to_its_own_side(seed):
    rng, shape = np.random.default_rng(seed), [(30, 30), (9, 12, 14)][seed % 2]
    is_open = ndimage.gaussian_filter(rng.normal(size=shape), 1.3) > 0.02
    grid = Grid(is_open, spacing=rng.uniform(0.8, 1.2, len(shape)), radius=1.1)
    labels, is_usable = ndimage.label(is_open)[0], reach.usable_cells(grid)
    for cell in rng.choice(np.argwhere(is_open), 15):
        point = cell + rng.uniform(-0.5, 0.5, len(shape))
        found, choices = grid.nearest_open(point), is_usable & (labels == labels[tuple(cell)])
        assert choices[found] if choices.any() else found is None
        if choices.any():
            cells = np.argwhere(choices)
            nearest = cells[np.linalg.norm((cells - point) * grid.spacing, axis=1).argmin()]
            assert found == tuple(nearest) or not Grid(is_open).sees(cell, nearest)


@pytest.mark.parametrize("shear", [None, (0.25, 0, -0.5)])
@pytest.mark.parametrize("far", [1e3, 1e9, 9e14])
def test_the_nearest_cell_is_exact_far_outside(far, shear):
    rng, spacing = np.random.default_rng(0), (1, 1, 0.75)
    is_open = rng.random((4, 5, 6)) < 0.3
    grid = Grid(is_open, spacing=spacing, shear=shear)

    def square(cell, point):
        a, b, c = (
            (at - Fraction(to)) * Fraction(side)
            for at, to, side in zip(cell, point, spacing, strict=True)
        )
        ab, ac, bc = map(Fraction, shear or (0, 0, 0))
        return a * a + b * b + c * c + 2 * (ab * a * b + ac * a * c + bc * b * c)

    for direction in itertools.product((-1, 0, 1), repeat=3):
        point = np.multiply(direction, far) + rng.integers(0, 16, 3) / 4
        expected = min((square(cell, point), cell) for cell in np.argwhere(is_open).tolist())[1]
        assert list(grid.nearest_open(point)) == expected


@pytest.mark.parametrize("neighbours", [4, 8, "any"])
@pytest.mark.parametrize("agents", [2, 300])
def test_agents_that_are_too_near_rock_find_their_way(neighbours, agents):
    rng = np.random.default_rng(agents)
    is_open = ndimage.gaussian_filter(rng.normal(size=(90, 100)), 2) > 0
    grid = Grid(is_open, neighbours=neighbours, cut_corners=True, radius=1.4)
    labels, is_usable = ndimage.label(is_open)[0], reach.usable_cells(grid)
    source = np.unravel_index(grid.clearance().argmax(), grid.shape)
    field, sight = grid.field(source), Grid(is_open)
    cells = starts = rng.choice(np.argwhere(is_open & ~is_usable), agents)
    for _ in range(200):
        cells, before = field.next_cells(cells), cells
        assert sight.sees(before, cells).all()
        if (cells == before).all():
            break
    has_room = np.isin(labels[tuple(starts.T)], labels[is_usable])
    assert (cells == before).all()
    assert (is_usable[tuple(cells.T)] == has_room).all()


def test_an_agent_prefers_a_cell_that_was_reached():
    is_open = np.ones((5, 16), bool)
    is_open[[0, 1, 3, 4], 5:11] = False
    grid = Grid(is_open, radius=1.5)
    assert grid.field((2, 2)).next_cells([(2, 10), (0, 5)]).tolist() == [[2, 9], [0, 5]]
    assert grid.field((2, 13)).next_cells((2, 5)).tolist() == [2, 6]
