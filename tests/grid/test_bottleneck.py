"""Clearance and the bottleneck, against SciPy."""

import numpy as np
import pytest
from scipy import ndimage

from voxpath import Grid


def random_grid(seed):
    """Return open cells with at least one of rock, an uneven spacing, and SciPy's clearance."""
    random = np.random.default_rng(seed)
    passable = random.random(random.integers(2, 11, 3)) > random.choice([0.02, 0.1, 0.3, 0.7])
    passable[0, 0, 0], passable[0, -1, -1], passable[-1, -1, -1] = True, False, True
    spacing = random.uniform(0.3, 3, 3)
    return passable, spacing, ndimage.distance_transform_edt(passable, sampling=spacing)


def naive_bottleneck(clearance, start, goal, axes_in_a_step):
    """Try every radius, from the largest down."""
    steps = ndimage.generate_binary_structure(3, axes_in_a_step)
    for radius in np.unique(clearance[clearance > 0])[::-1]:
        labels, _ = ndimage.label(clearance >= radius, steps)
        if np.intersect1d(labels[start], labels[goal]).any():
            return radius
    return 0


@pytest.mark.parametrize("seed", range(12))
def test_clearance(seed):
    passable, spacing, expected = random_grid(seed)
    found = Grid(passable, spacing=spacing).clearance()
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_bottleneck(seed):
    passable, spacing, clearance = random_grid(seed)
    last = tuple(side - 1 for side in passable.shape)
    ends = [(np.s_[0, :, :], np.s_[last[0], :, :]), ((0, 0, 0), last)]
    for neighbours, axes_in_a_step in {6: 1, 18: 2, 26: 3, "any": 3}.items():
        for cuts in (False, True):
            grid = Grid(passable, spacing=spacing, neighbours=neighbours, cut_corners=cuts)
            for start, goal in ends:
                # A diagonal step that cuts no corner can be made through faces too.
                expected = naive_bottleneck(clearance, start, goal, axes_in_a_step if cuts else 1)
                assert grid.bottleneck(start, goal) == pytest.approx(expected, rel=1e-6)


def test_with_no_rock_any_ball_passes():
    grid = Grid(np.ones((2, 3, 4), bool))
    assert np.isposinf(grid.clearance()).all()
    assert grid.bottleneck((0, 0, 0), (1, 2, 3)) == np.inf
