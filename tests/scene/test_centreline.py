"""Centrelines of passages whose axis, length and radius are known."""

import itertools
import math

import nibabel
import numpy as np
import pytest
from scipy.spatial import KDTree

import voxpath
from voxpath.scene.centreline import polyline

EVEN, UNEVEN = np.eye(3), np.diag([0.7, 0.7, 1.6])
SHEARED = np.array([[1, 0.4, 0], [0, 1, 0.3], [0, 0, 1.2]])
TURN = np.array([[0.6, -0.8, 0], [0.48, 0.36, -0.8], [0.64, 0.48, 0.6]])
SHARE = np.linspace(0, 1, 801)
AXES = {
    "straight": np.outer(SHARE, [90, 0, 0]),
    "tilted": np.outer(SHARE, [75, 40, 22]),
    "bent": 25 * np.stack([np.cos(3.6 * SHARE), np.sin(3.6 * SHARE), 0 * SHARE], 1) @ TURN,
    "helix": np.stack([12 * np.cos(10 * SHARE), 12 * np.sin(10 * SHARE), 26 * SHARE], 1),
}


def load(is_open, edges, **options):
    return voxpath.load(
        nibabel.Nifti1Image(is_open.astype(np.uint8), nibabel.affines.from_matvec(edges)),
        open=1,
        **options,
    )


def tube(axis, radius, edges, has_flat_ends=False):
    """Return the scan, its tube's axis in the world, and the centres of its open cells."""
    inverse = np.linalg.inv(edges)
    indices, margin = axis @ inverse.T, (radius + 1) * np.linalg.norm(inverse, axis=1) + 0.3
    indices += margin - indices.min(axis=0)
    axis, shape = indices @ edges.T, np.ceil(indices.max(axis=0) + margin).astype(int)
    centres = np.indices(shape).reshape(3, -1).T @ edges.T
    distances, nearest = KDTree(axis).query(centres, distance_upper_bound=radius)
    is_open = distances < radius
    if has_flat_ends:
        is_open &= (nearest > 0) & (nearest < len(axis) - 1)
    return load(is_open.reshape(shape), edges), axis, centres[is_open]


def assert_is_sound(scan, line):
    assert line.cells.dtype == np.int32
    assert np.abs(line.indices - line.cells).max() <= 0.5 + 1e-6
    assert scan.grid.passable[tuple(line.cells.T)].all()
    assert np.allclose(line.points, scan.to_world(line.indices))
    assert np.abs(np.diff(line.indices, axis=0)).max(initial=0) <= 1 + 1e-9
    steps = np.linalg.norm(np.diff(line.points, axis=0), axis=1)
    sides = np.compress(np.greater(scan.grid.shape, 1), scan.grid.spacing)
    assert steps.max(initial=0) <= sides.min(initial=np.inf) * (1 + 1e-6)
    assert np.allclose(np.diff(line.along), steps, atol=1e-5)
    assert line.length == line.geometric_length == line.along[-1]
    assert line.radius[line.narrowest] == line.radius.min()


@pytest.mark.parametrize(
    ("shape", "radius", "edges", "ends"),
    [
        ("straight", 6, EVEN, "flat"),
        ("straight", 4, UNEVEN, "round"),
        ("tilted", 1.3, EVEN, "midway"),
        ("tilted", 4, SHEARED, "flat"),
        ("bent", 5, EVEN, "midway"),
        ("bent", 3, UNEVEN, "flat"),
        ("helix", 3.5, EVEN, "round"),
        ("helix", 2.2, UNEVEN, "midway"),
        ("helix", 3, SHEARED, "midway"),
    ],
)
def test_a_tube_with_its_ends_given_at_the_wall(shape, radius, edges, ends):
    scan, axis, centres = tube(AXES[shape], radius, edges, ends == "flat")
    so_far, tangents = polyline.along(axis), polyline.tangents(axis)
    cells, places = [], []
    for at in (80, -80) if ends == "midway" else (0, -1):
        aside = np.cross(tangents[at], [0.3, -0.5, 0.8])
        click = centres[KDTree(centres).query(axis[at] + radius * aside / math.hypot(*aside))[1]]
        level = KDTree(axis).query(click)[1]
        cells.append(scan.cell_at(click))
        places.append(so_far[level] + (click - axis[level]) @ tangents[level])
    line, side = scan.centreline(*cells), max(scan.grid.spacing)
    assert_is_sound(scan, line)
    assert line.length == pytest.approx(places[1] - places[0], rel=0.01)
    off_axis = KDTree(axis).query(line.points)[0] / side
    assert (off_axis.mean() < 0.15, off_axis.max() < 0.8) == (True, True)
    assert np.abs(line.radius - radius).max() < side / 2


def vessel(radii, spacing=(1, 1, 1)):
    """A straight one along the first axis, which runs between the centres of cells."""
    _, y, x = np.indices((1, round(16 / spacing[1]), round(16 / spacing[2])))
    across = np.hypot((y + 0.5) * spacing[1] - 8, (x + 0.5) * spacing[2] - 8)
    return across <= np.reshape(radii, (-1, 1, 1))


@pytest.mark.parametrize("place", [8, 40])
@pytest.mark.parametrize("narrowing", ["smooth", "abrupt", "one slice"])
def test_a_narrowing_is_reported_at_its_place(narrowing, place):
    away = np.abs(np.arange(101) - place)
    radii = {
        "smooth": 6 - 4 * np.exp(-((away / 4) ** 2)),
        "abrupt": np.where(away <= 2, 2, 6),
        "one slice": np.where(away == 0, 2, 6),
    }[narrowing]
    scan = voxpath.load(vessel(radii, (1, 0.5, 0.5)), spacing=(1, 0.5, 0.5))
    line = scan.centreline((0, 5, 15), (100, 23, 23))
    assert line.length == pytest.approx(100, rel=0.002)
    assert np.abs(line.indices[:, 1:] - 15.5).max() < 0.3
    assert abs(line.along[line.narrowest] - place) < (3 if narrowing == "abrupt" else 1)
    # A point on the face between two slices may have the radius of either.
    either = [radii[(line.indices[:, 0] + by).round().astype(int)] for by in (-0.2, 0.2)]
    assert np.abs(line.radius - either).min(axis=0).max() < 0.5


@pytest.mark.parametrize("first", [0, 20])
def test_an_end_in_a_narrowing_has_its_radius(first):
    is_open = vessel(6 - 4 * np.exp(-(((np.arange(first, 80) - 20) / 5) ** 2)))
    line = voxpath.load(is_open).centreline((20 - first, 7, 6), (70 - first, 3, 7))
    assert (line.length, line.radius[0]) == pytest.approx((50, 2), abs=0.4)


@pytest.mark.parametrize("start", [14, 20, 26])
def test_an_end_does_not_slide_towards_a_bulge(start):
    radii = 3 + 4.5 * np.exp(-(((np.arange(80) - 30) / 8) ** 2))
    is_open = vessel(radii)
    line = voxpath.load(is_open).centreline((start, *np.argwhere(is_open[start])[0]), (70, 7, 7))
    assert line.indices[0] == pytest.approx([start, 7.5, 7.5], abs=0.3)


@pytest.mark.parametrize("gap", [0, 1, 4, 12])
def test_a_line_shorter_than_its_passage_is_wide(gap):
    line = voxpath.load(vessel([6] * 50)).centreline((20, 2, 7), (20 + gap, 13, 8))
    assert line.indices[[0, -1]].ravel() == pytest.approx(
        [20, 7.5, 7.5, 20 + gap, 7.5, 7.5], abs=0.1
    )
    assert line.radius == pytest.approx(6, abs=0.25)


def test_a_start_that_is_the_goal_moves_to_the_middle():
    line = voxpath.load(vessel([6] * 50)).centreline((20, 2, 7), (20, 2, 7))
    assert (line.length, line.steps, line.narrowest) == (0, 0, 0)
    assert [*line.indices[0], *line.radius] == pytest.approx([20, 7.5, 7.5, 6], abs=0.25)


@pytest.mark.parametrize("slope", [0, 0.4, 1])
def test_cropping_at_the_ends_changes_nothing(slope):
    z, y, x = np.indices((81, 100, 14))
    is_open = np.hypot((y - 10 - slope * z) / math.hypot(1, slope), x - 6.5) <= 5
    first, last = (10 + round(slope * at) for at in (15, 65))
    whole = voxpath.load(is_open).centreline((15, first, 3), (65, last, 10))
    scan = voxpath.load(is_open[15:66])
    for ends in ((0, first, 3), (50, last, 10)), (np.s_[0, :, :], np.s_[-1, :, :]):
        line = scan.centreline(*ends)
        assert_is_sound(scan, line)
        assert line.length == pytest.approx(50 * math.hypot(1, slope), rel=0.005)
        assert KDTree(whole.indices).query(line.indices[[0, -1]] + [15, 0, 0])[0].max() < 0.4
        assert line.radius == pytest.approx(5, abs=0.3)
        assert line.least_clearance == pytest.approx(whole.least_clearance, abs=0.2)


@pytest.mark.parametrize("depth", [(), (1,)])
def test_the_images_edge_is_the_wall_of_a_corridor_along_it(depth):
    is_open = np.zeros((46, 46), bool)
    is_open[:11] = is_open[:, -11:] = True
    scan, level = voxpath.load(is_open.reshape(*depth, 46, 46)), (0,) * len(depth)
    line = scan.centreline((*level, 1, 0), (*level, 45, 44))
    walled = voxpath.load(np.pad(is_open, 3)).centreline((4, 3), (48, 47))
    # With a quarter of a circle at the corner it is 77.64, and along the medial axis 78.36.
    assert line.length == pytest.approx(78, abs=0.5)
    assert line.length == pytest.approx(walled.length, rel=1e-3)
    assert line.radius.min() == pytest.approx(5.5, abs=0.4)
    assert line.clearance[[0, -1]] == pytest.approx(5.5, abs=0.1)


def test_with_no_rock_the_image_is_the_passage():
    line = voxpath.load(np.ones((10, 60), bool)).centreline((1, 0), (8, 59))
    assert (line.length, *line.radius[[0, -1]]) == pytest.approx((59, 5, 5), abs=0.05)
    assert line.indices[:, 0] == pytest.approx(4.5, abs=0.05)


def test_a_flat_duct_is_centred_both_ways():
    is_open = np.pad(np.ones((70, 7, 16), bool), 1)
    line = voxpath.load(is_open).centreline((8, 1, 1), (62, 7, 1))
    assert np.abs(line.indices[:, 1:] - [4, 8.5]).max() < 0.3
    assert line.radius == pytest.approx(3.5, abs=0.5)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("slope", [0, 1])
def test_a_side_branch_does_not_draw_the_line_aside(count, slope):
    z, y, x = np.indices((80, 40, 13))
    branch = np.hypot((z - 35 - slope * (y - 8)) / math.hypot(1, slope), x - 6) <= 4.5
    is_open = (np.hypot(y - 8, x - 6) <= 4.5) | (branch & (y > 8))
    scan = voxpath.load(is_open if count == 3 else is_open[..., 6])
    line = scan.centreline((2, 5, 6)[:count], (77, 11, 6)[:count])
    assert line.length == pytest.approx(75, rel=0.006)
    assert np.abs(line.indices[:, 1] - 8).mean() < 0.3
    assert [line.radius.min(), np.median(line.radius)] == pytest.approx([4.5, 4.5], abs=0.5)
    # Into the branch and out again, since there is no other way.
    tip = (35 + 22 * slope, 30, 6)[:count]
    detour = scan.centreline((2, 5, 6)[:count], (77, 11, 6)[:count], via=[tip])
    assert_is_sound(scan, detour)
    assert np.linalg.norm(detour.indices - tip, axis=1).min() < 0.3


def ring(count, **options):
    y, x, z = np.indices((71, 71, 11))
    is_open = np.hypot(np.hypot(y - 35, x - 35) - 30, z - 5) <= 4
    return voxpath.load(is_open if count == 3 else is_open[..., 5], **options)


def on_ring(degrees, count=2):
    """Return a cell near the ring's outer wall."""
    turn = math.radians(degrees)
    return (round(35 + 33 * math.sin(turn)), round(35 + 33 * math.cos(turn)), 5)[:count]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(
    ("via", "goal", "degrees"),
    [
        ([], 90, 90),
        ([45], 90, 90),
        ([225], 90, 270),
        ([135], 90, 270),
        ([180], 0, 360),
        ([90], 0, 360),
        ([45, 90], 0, 360),
        ([120, 240, 0], 90, 450),
    ],
)
def test_via_points_choose_the_way_round_a_loop(via, goal, degrees, count):
    scan, stops = ring(count), [on_ring(at, count) for at in via]
    line = scan.centreline(on_ring(0, count), on_ring(goal, count), via=stops)
    assert_is_sound(scan, line)
    assert line.length == pytest.approx(30 * math.radians(degrees), rel=0.01, abs=0.7)
    assert np.abs(np.hypot(*(line.indices[:, :2] - 35).T) - 30).mean() < 0.3


@pytest.mark.parametrize(
    ("via", "message"),
    [
        ([(35, 35)], r"via point \(35, 35\) is in rock"),
        ([(99, 0)], "via point .* is outside"),
        (3, "via must be a sequence of cells"),
        ("ab", "via must be a sequence of cells"),
    ],
)
def test_a_bad_via_point_is_named(via, message):
    with pytest.raises(ValueError, match=message):
        ring(2).centreline(on_ring(0), on_ring(90), via=via)


def test_a_via_point_out_of_reach_leaves_no_line():
    is_open = np.ones((9, 40), bool)
    is_open[:, 30] = False
    scan = voxpath.load(is_open)
    assert scan.centreline((4, 2), (4, 2), via=(4, 35)) is None
    part = scan.centreline((4, 2), (4, 2), via=(4, 35), closest=True)
    assert (part.length, part.gap) == pytest.approx((27, 6), abs=0.05)


@pytest.mark.parametrize("neighbours", [4, 8, "any"])
def test_costs_choose_the_passage_and_no_rule_changes_the_length(neighbours):
    cost = np.full((71, 71), 3.0)
    cost[50:, 50:] = 100
    line = ring(2, cost=cost, neighbours=neighbours).centreline(on_ring(0), on_ring(90))
    assert line.length == pytest.approx(45 * math.pi, rel=0.01)
    assert not line.cost_weighted


@pytest.mark.parametrize("has_rock", [False, True])
def test_costs_that_mark_a_fibre_hold_the_line_on_it(has_rock):
    row, column = np.indices((60, 100))
    cost = 1 / (0.001 + np.exp(-((row - 20 - 8 * np.sin(column / 12)) ** 2) / 3))
    cost[-1, -1] = np.inf if has_rock else 1
    line = voxpath.load(cost < np.inf, cost=cost).centreline((20, 0), (27, 99))
    assert np.abs(line.indices[:, 0] - 20 - 8 * np.sin(line.indices[:, 1] / 12)).mean() < 0.5


def distances_to_rock(scan, indices):
    """By brute force, with the whole of the grid's edge as a wall."""
    rock = np.argwhere(~np.pad(scan.grid.passable, 1)) - 1
    gaps = (np.abs(indices[:, None] - rock) - 0.5).clip(0) * scan.grid.spacing
    return np.linalg.norm(gaps, axis=-1).min(axis=1)


@pytest.mark.parametrize("seed", range(24))
def test_in_random_rock_the_ball_never_overlaps_any(seed):
    random, count = np.random.default_rng(seed), 2 + seed % 2
    radius, spacing = random.choice([0, 0, 0.5, 0.8]), random.choice([1, 1, 1.7], count)
    is_open = random.random((22, 22) if count == 2 else (9, 9, 9)) > (
        0.05 if radius > 0.5 else 0.25
    )
    options = {"radius": radius, "spacing": spacing, "cut_corners": seed % 3 == 0}
    scan = voxpath.load(np.pad(is_open, 1), neighbours="any", **options)
    hub = scan.grid.nearest_open(np.array(is_open.shape) / 2)
    start, via, goal = random.choice(np.argwhere(scan.grid.field(hub).distances < np.inf), 3)
    line = scan.centreline(start, goal, via=[via] * (seed % 4 == 0))
    assert_is_sound(scan, line)
    assert line.clearance == pytest.approx(distances_to_rock(scan, line.indices), abs=1e-5)
    dense = polyline.rows_at(line.indices, np.linspace(0, line.steps, 7 * line.steps + 1))
    assert distances_to_rock(scan, dense).min() >= radius - 1e-6
    touched = [
        (dense + by).round().astype(int) for by in itertools.product((-1e-5, 1e-5), repeat=count)
    ]
    assert np.any([scan.grid.passable[tuple(cells.T)] for cells in touched], axis=0).all()


def test_clearance_under_shear_is_to_the_surface_of_the_rock():
    is_open = np.ones((30, 9, 9), bool)
    is_open[15, 3, 4] = False
    scan = load(is_open, SHEARED)
    line = scan.centreline((0, 4, 4), (29, 4, 4))
    box = scan.to_world(np.indices((21,) * 3).reshape(3, -1).T / 20 - 0.5 + (15, 3, 4))
    near = np.abs(line.indices[:, 0] - 15) < 1
    to_edge = (4.5 - np.abs(line.indices[near, 1:] - 4)) * scan.metric.heights[1:]
    expected = np.minimum(KDTree(box).query(line.points[near])[0], to_edge.min(axis=1))
    assert line.clearance[near] == pytest.approx(expected, abs=2e-3)


def test_smoothing_solves_its_equations():
    random = np.random.default_rng(0)
    points, weights = random.normal(size=(12, 3)), random.random(12)
    third = np.diff(np.eye(12), 3, axis=0)
    exact = np.linalg.solve(np.diag(weights) + 64 * third.T @ third, weights[:, None] * points)
    assert np.allclose(polyline.smoothed(points, weights, np.full(12, 2.0)), exact)
