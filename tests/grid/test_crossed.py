"""2D, radius, limit, closest and the questions to a field, crossed with every rule."""

import math
import pickle

import numpy as np
import oracle
import pytest
import sight_oracle
from numpy.testing import assert_allclose, assert_array_equal

from voxpath import Grid, Route
from voxpath.grid.radius import ALREADY_ERODED

pytestmark = [pytest.mark.usefixtures("tuned"), pytest.mark.parametrize("seed", range(48))]


class Case:
    def __init__(self, seed):
        for attempt in range(seed, 10**6, 1009):
            self.rng, self.passable, self.options = oracle.crossed_case(attempt)
            self.cells, self.rules = oracle.plain_case(self.passable, **self.options)
            if self.cells.any():
                break
        self.usable = self.cells.reshape(self.passable.shape)
        self.grid = Grid(self.passable, **self.options)
        self.is_any_angle = self.rules["neighbours"] == "any"

    def some(self, count):
        return oracle.open_cells(self.rng, self.usable, count)

    def in_3d(self, cells):
        return np.pad(cells, [(0, 0), (3 - self.usable.ndim, 0)])

    def field(self, sources):
        """Any-angle lengths are at most these."""
        rules = self.rules | ({"neighbours": 26} if self.is_any_angle else {})
        return oracle.field(self.cells, self.in_3d(sources), **rules).reshape(self.usable.shape)

    def check(self, route, starts, length):
        route, starts = Route(self.in_3d(route.cells), route.length), self.in_3d(starts)
        if not self.is_any_angle:
            oracle.check_route(route, starts, route.cells[-1], length, self.cells, **self.rules)
            return
        rules = {name: self.rules[name] for name in ("cut_corners", "spacing", "cost")}
        assert route.cells[0].tolist() in starts.tolist()
        assert route.length == pytest.approx(sight_oracle.length_of(route, self.cells, **rules))
        assert route.length <= length * (1 + 1e-9)


def test_routes_within_a_limit(seed):
    case = Case(seed)
    for count in (1, 1, 3):
        starts, goals = case.some(count), case.some(count)
        length = case.field(starts)[tuple(goals.T)].min()
        route = case.grid.route(starts, goals)
        if length == math.inf:
            assert route is case.grid.route(starts, goals, limit=3) is None
            continue
        case.check(route, starts, length)
        case.check(case.grid.route(starts, goals, limit=length), starts, length)
        assert case.grid.distance(starts, goals, limit=route.length) == route.length
        if route.length:
            assert case.grid.route(starts, goals, limit=route.length * (1 - 1e-8)) is None
    starts, goals = case.some(12), case.some(12)
    lengths = case.grid.distances(starts, goals, 1)
    limit = min(np.sort(lengths)[6], 1e90)
    expected = np.where(lengths <= limit * (1 + 1e-11), lengths, np.inf)
    assert_allclose(case.grid.distances(starts, goals, 1, limit=limit), expected, rtol=1e-9)


def test_the_closest_route(seed):
    case = Case(seed)
    for count, has_limit in [(1, False), (1, True), (1, False), (9, True), (9, False), (60, True)]:
        starts, goals = (
            case.some(1 + (count > 1)),
            case.rng.integers(case.usable.shape, size=(count, case.usable.ndim)),
        )
        lengths = case.field(starts)
        limit = (
            case.rng.choice(lengths[lengths < np.inf]) / case.rng.choice([1, 3])
            if has_limit
            else None
        )
        route = case.grid.route(starts, goals, limit=limit, closest=True)
        in_reach = np.argwhere(lengths <= (1e300 if limit is None else limit * (1 + 1e-11)))
        gaps = np.linalg.norm((in_reach[:, None] - goals) * case.grid.spacing, axis=2).min(axis=1)
        gap = np.linalg.norm((route.cells[-1] - goals) * case.grid.spacing, axis=1).min()
        if case.is_any_angle and has_limit:  # then more cells are in reach
            assert gap <= gaps.min() * (1 + 1e-12)
            case.check(route, starts, limit)
        else:
            assert gap == pytest.approx(gaps.min(), rel=1e-12)
            case.check(route, starts, lengths[tuple(in_reach[gaps <= gap * (1 + 1e-15)].T)].min())


def test_a_field_and_its_questions(seed):
    case = Case(seed)
    mask = case.rng.random(case.usable.shape) < 0.01
    mask[tuple(case.some(2).T)] = True
    listed = case.some(3)[[0, 1, 0, 2]]
    given, named = (mask, np.argwhere(mask)) if seed % 2 else (listed, listed)
    sources = named[case.usable[tuple(named.T)]]
    expected, whole = case.field(sources), case.grid.field(given).distances
    if case.is_any_angle:
        assert_array_equal(whole < np.inf, expected < np.inf)
        assert (whole <= expected * (1 + 1e-6)).all()
    else:
        assert_allclose(whole, expected, rtol=1e-6)
    for limit in (None, float(np.quantile(whole[whole < np.inf], 0.2)) * 1.0001):
        field = case.grid.field(given, limit)
        if limit is not None:
            assert_allclose(
                field.distances,
                np.where(whole <= np.float64(limit), whole, np.inf),
                rtol=0.2 * case.is_any_angle + 1e-6,
            )
        if seed % 7 == 0:
            field = pickle.loads(pickle.dumps(field))
        numbers, is_reached = field.nearest_sources(), field.distances < np.inf
        assert (numbers.dtype, numbers.shape) == (np.int32, case.usable.shape)
        assert_array_equal(numbers == -1, ~is_reached)
        stays = ~is_reached & (case.usable | ~case.grid.passable)
        assert_array_equal(field.next_cells(stays), np.argwhere(stays))
        for cell in oracle.open_cells(case.rng, is_reached, 12):
            route = field.route_to(cell)
            assert numbers[tuple(cell)] == named.tolist().index(route.cells[0].tolist())
            assert_array_equal(field.next_cells(cell), route.cells[-2:][0])
        case.check(route, sources, expected[tuple(cell)])


def test_the_other_questions_go_by_the_usable_cells(seed):
    case = Case(seed)
    grid, cost = case.grid, case.options["cost"]
    eroded = case.options | {"radius": grid.radius and ALREADY_ERODED}
    plain = Grid(case.usable, **eroded)
    real = Grid(case.passable, **case.options | {"radius": 0})
    assert_array_equal(grid.passable, case.passable & (cost is None or cost != np.inf))
    assert_array_equal(grid.clearance(), real.clearance())
    firsts, lasts = case.rng.integers(grid.shape, size=(2, 30, case.usable.ndim))
    assert_array_equal(grid.sees(firsts, lasts), plain.sees(firsts, lasts))
    assert grid.radius or grid.nearest_open(firsts[0]) == plain.nearest_open(firsts[0])
    start, goal = case.some(2)
    if grid.radius:
        is_wide_enough = grid.bottleneck(start, goal) >= grid.radius * (1 - 1e-6)
        assert is_wide_enough == (grid.route(start, goal) is not None)
    if grid.shape[-1] > 1:
        axis = case.usable.ndim - 1
        usable = oracle.usable(grid.passable, grid.spacing, grid.radius, [(axis, 0), (axis, -1)])
        found, expected = grid.tortuosity(axis), Grid(usable, **eroded).tortuosity(axis)
        assert found.mean == expected.mean
        through = expected.through_fraction * usable.sum() / grid.passable.sum()
        assert found.through_fraction == pytest.approx(through)
        assert (found.porosity, found.values.shape) == (grid.passable.mean(), grid.shape[:-1])
