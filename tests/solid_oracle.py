"""Brute force for clearance and swept balls, with each cell of rock a solid box."""

import itertools

import numpy as np


def axes_of(spacing, shear=None):
    """Return a row for each axis: one step along it, in the world."""
    products = np.eye(len(spacing))
    products[np.triu_indices(len(spacing), 1)] = 0 if shear is None else shear
    return np.linalg.cholesky(products + np.triu(products, 1).T) * np.c_[list(spacing)]


def distances_to_solid(points, edges):
    """Return each point's distance from the solid whose centre is 0 and whose edges are these.

    The nearest point lies inside a face of some dimension, so this tries the foot on every one.
    """
    least = np.full(len(points), np.inf)
    for place in map(np.array, itertools.product((-0.5, 0, 0.5), repeat=len(edges))):
        free, offsets = edges[place == 0], points - place @ edges
        shares = offsets @ np.linalg.pinv(free) if len(free) else offsets[:, :0]
        gaps = np.linalg.norm(offsets - shares @ free, axis=1)
        least = np.minimum(least, np.where((np.abs(shares) <= 0.5).all(axis=1), gaps, np.inf))
    return least


def distances_to_walls(cells, shape, axes, open_faces=()):
    heights, least = 1 / np.linalg.norm(np.linalg.inv(axes), axis=0), np.full(len(cells), np.inf)
    for axis, end in itertools.product(range(len(shape)), (0, -1)):
        if shape[axis] > 1 and (axis, end) not in open_faces:
            planes = np.abs(cells[:, axis] - range(shape[axis])[end]) + 0.5
            least = np.minimum(least, planes * heights[axis])
    return least


def clearance(is_open, spacing, shear=None, open_faces=()):
    axes, shape = axes_of(spacing, shear), np.array(is_open.shape)
    cells = np.argwhere(np.ones(shape, bool))
    offsets = np.argwhere(np.ones(2 * shape - 1, bool)) - (shape - 1)
    if shear is None:
        gaps = np.linalg.norm((np.abs(offsets) - 0.5).clip(0) * spacing, axis=1)
    else:
        gaps = distances_to_solid(offsets @ axes, axes)
    least = distances_to_walls(cells, shape, axes, open_faces).reshape(shape)
    for rock in np.argwhere(~is_open):
        near = tuple(map(slice, shape - 1 - rock, 2 * shape - 1 - rock))
        np.minimum(least, gaps.reshape(2 * shape - 1)[near], out=least)
    return least


def least_gap(waypoints, is_open, spacing, shear=None, open_faces=()):
    """Return the least distance from any point of a route to any rock or wall."""
    axes, rock = axes_of(spacing, shear), np.argwhere(~is_open)
    least = distances_to_walls(waypoints, is_open.shape, axes, open_faces).min()
    # A leg is as far from a box as its middle is from the box swept along it.
    legs, middles = np.diff(waypoints, axis=0), (waypoints[1:] + waypoints[:-1]) / 2
    for leg in np.unique(legs, axis=0):
        points = (middles[(legs == leg).all(axis=1), None] - rock).reshape(-1, len(axes)) @ axes
        edges = np.vstack([axes, leg @ axes])
        least = min(least, distances_to_solid(points, edges).min(initial=np.inf))
    return least


def sees_widely(is_usable, first, last):
    """Tell whether the segment stays a whole cell, along some axis, from each unusable one."""
    offsets, leg = np.argwhere(~is_usable) - first, np.subtract(last, first)
    with np.errstate(divide="ignore", invalid="ignore"):
        times = np.stack([(offsets - 1) / leg, (offsets + 1) / leg])
    inside = np.where(offsets == 0, np.inf, -np.inf)
    enters = np.where(leg != 0, times.min(axis=0), -inside).max(axis=1, initial=0)
    leaves = np.where(leg != 0, times.max(axis=0), inside).min(axis=1, initial=1)
    return not (enters < leaves).any()
