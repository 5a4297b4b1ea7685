"""Any-angle routes and fields: legs are legal, and lengths are their own and near the least."""

import math
import pickle

import numpy as np
import oracle
import pytest
import sight_oracle
from numpy.testing import assert_allclose

from voxpath import Grid


def random_case(seed, longest=11):
    rng, passable, options = oracle.random_case(seed, longest)
    del options["neighbours"]
    return rng, passable, options, Grid(passable, neighbours="any", **options)


def check(route, starts, goals, at_most, passable, options):
    assert (route is None) == (at_most == math.inf)
    if route:
        assert route.cells[0].tolist() in np.reshape(starts, (-1, 3)).tolist()
        assert route.cells[-1].tolist() in np.reshape(goals, (-1, 3)).tolist()
        assert route.length == pytest.approx(
            sight_oracle.length_of(route, passable, **options), 1e-9
        )
        geometric = sight_oracle.length_of(route, passable, **options | {"cost": None})
        assert route.geometric_length == pytest.approx(geometric, 1e-9)
        assert route.length <= at_most * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(120))
def test_legs_are_legal_and_never_longer_than_with_26(seed, tuning):
    if seed % 2:
        tuning.use_avx2, tuning.first_trial = False, 1
        tuning.cells_per_log_entry = 1 + seed % 5
    rng, passable, options, grid = random_case(seed, 24 if seed % 4 == 0 else 11)
    sources, goals = oracle.open_cells(rng, passable, 2), oracle.open_cells(rng, passable, 8)
    by_26, field = oracle.field(passable, sources, neighbours=26, **options), grid.field(sources)
    assert np.array_equal(field.distances < np.inf, by_26 < np.inf)
    assert (field.distances <= by_26 * (1 + 1e-6)).all()
    for goal in map(tuple, goals):
        check(traced := field.route_to(goal), sources, goal, by_26[goal], passable, options)
        assert field.distances[goal] == pytest.approx(traced.length if traced else np.inf, 1e-6)
        check(route := grid.route(sources, goal), sources, goal, by_26[goal], passable, options)
        assert grid.distance(sources, goal) == (route.length if route else np.inf)


@pytest.mark.parametrize("seed", range(30))
def test_sources_begin_at_their_initial_distances(seed):
    rng, passable, options, grid = random_case(seed)
    sources = np.unique(oracle.open_cells(rng, passable, 1 + seed % 5), axis=0)
    initial = rng.uniform(0, 1e6 if seed % 7 == 0 else 12, len(sources))
    each = [oracle.field(passable, [cell], neighbours=26, **options) for cell in sources]
    by_26 = np.min([field + first for field, first in zip(each, initial, strict=True)], axis=0)
    field = grid.field(sources, initial=initial)
    assert np.array_equal(field.distances < np.inf, by_26 < np.inf)
    assert (field.distances <= by_26 * (1 + 1e-6)).all()
    for goal in [*sources, *oracle.open_cells(rng, by_26 < np.inf, 6)]:
        route = field.route_to(goal)
        first = initial[sources.tolist().index(route.cells[0].tolist())]
        length = first + sight_oracle.length_of(route, passable, **options)
        assert field.distances[tuple(goal)] == pytest.approx(length, 1e-6)
    limit = np.median(by_26[by_26 < np.inf]) + 0.01
    limited = grid.field(sources, limit, initial=initial).distances
    assert (limited[by_26 <= limit] < np.inf).all()
    assert (limited[limited < np.inf] <= limit * (1 + 1e-6)).all()
    if len(sources) == 1:
        straight = straight_legs(passable, sources[0], **options)
        assert (field.distances <= (straight + initial[0]) * (1 + 1e-6)).all()


@pytest.mark.parametrize("spacing", [(1, 1, 1), (5, 0.5, 0.5)])
@pytest.mark.parametrize("cut_corners", [False, True])
def test_long_legs_among_sparse_rock(spacing, cut_corners):
    """Here most segments are not walked, but known to be clear from the cells around them."""
    passable = np.random.default_rng(0).random((20, 45, 45)) > 0.002
    passable[3, 4, 5], options = True, {"spacing": spacing, "cut_corners": cut_corners}
    grid = Grid(passable, neighbours="any", **options)
    field, cells = grid.field((3, 4, 5)), np.argwhere(passable)[::7]
    last_legs = np.array([field.route_to(cell).cells[-2:] for cell in cells if cell[0] != 3])
    assert grid.sees(last_legs[:, 0], last_legs[:, 1]).all()
    by_26 = Grid(passable, neighbours=26, **options).field((3, 4, 5))
    assert (field.distances <= by_26.distances * (1 + 1e-6)).all()


@pytest.mark.parametrize("has_costs", [False, True])
def test_a_field_is_the_same_wherever_its_cells_lie(has_costs):
    """Rock around them moves the stripes, and so the order of the cells in each round."""
    rng, margin = np.random.default_rng(0), ((0, 0), (5, 2), (3, 0))
    cost = rng.uniform(1, 10 if has_costs else 1, (25, 40, 40))
    cost[rng.random(cost.shape) < 0.1] = np.inf
    alone, amid_rock = (
        Grid(cells < np.inf, cost=cells if has_costs else None, neighbours="any").field(0).distances
        for cells in (cost, np.pad(cost, margin, constant_values=np.inf))
    )
    assert np.array_equal(alone, amid_rock[:, 5:-2, 3:])


@pytest.mark.parametrize("rules", [{}, {"cut_corners": True}, {"radius": 0.5}])
@pytest.mark.parametrize("has_costs", [False, True])
def test_every_leg_of_a_wide_front_is_legal(rules, has_costs):
    """A front this wide is cut into stripes, and its short legs are read from a table."""
    rng = np.random.default_rng(0)
    passable = rng.random((25, 40, 40)) > 0.02
    options = rules | {"cost": rng.uniform(1, 1.5, passable.shape) if has_costs else None}
    grid, face = Grid(passable, neighbours="any", **options), np.s_[0, :, :]
    field, cells = grid.field(face), np.argwhere(passable)
    assert grid.sees(cells, field.next_cells(cells)).all()
    by_26 = Grid(passable, neighbours=26, **options).field(face)
    assert (field.distances <= by_26.distances * (1 + 1e-6)).all()
    for cell in cells[::100]:
        assert field.distances[tuple(cell)] == pytest.approx(field.route_to(cell).length, 1e-6)


@pytest.mark.parametrize("is_rough", [False, True])
@pytest.mark.parametrize(("shape", "rock"), [((8, 8, 8), 0.3), ((1, 24, 24), 0.2)])
def test_lengths_are_near_the_shortest(shape, rock, is_rough):
    """Dense rock is the hardest of the families in benchmarks/excess.py."""
    rng = np.random.default_rng(0)
    passable, cost = rng.random(shape) > rock, rng.uniform(1, 10, shape) if is_rough else None
    grid, sources = Grid(passable, neighbours="any", cost=cost), oracle.open_cells(rng, passable, 5)
    by_route, by_field = [], []
    for source, least in zip(
        sources, sight_oracle.shortest(passable, sources, cost=cost), strict=True
    ):
        is_reached = (least > 0) & (least < np.inf)
        cells, least = np.argwhere(is_reached), least[is_reached]
        by_field.extend(grid.field(source).distances[is_reached] / least - 1)
        by_route.extend(grid.distances([source] * len(cells[::4]), cells[::4], 1) / least[::4] - 1)
    assert min(by_route + by_field) > -1e-6
    assert np.mean(by_route) < 0.006
    assert np.percentile(by_route, 99) < 0.06
    assert np.mean(by_field) < 0.05


def straight_legs(passable, source, **options):
    """Return the length of the leg from a source to every cell."""
    legs = [
        sight_oracle.legs(passable, source, cell - source, **options)[0]
        for cell in np.argwhere(passable | True)
    ]
    return np.reshape(legs, passable.shape)


@pytest.mark.parametrize("seed", range(40))
def test_lengths_are_the_same_both_ways(seed):
    rng, passable, _, grid = random_case(seed, 16)
    firsts, lasts = (oracle.open_cells(rng, passable, 12) for _ in range(2))
    assert np.array_equal(grid.distances(firsts, lasts, 1), grid.distances(lasts, firsts, 2))
    assert grid.distance(firsts[:3], lasts[:2]) == grid.distance(lasts[[1, 0, 1]], firsts[2::-1])
    there, back = grid.route(firsts[0], lasts[0]), grid.route(lasts[0], firsts[0])
    assert there is back is None or np.array_equal(there.cells, back.cells[::-1])


@pytest.mark.parametrize("seed", range(40))
def test_a_limit_changes_no_length(seed):
    rng, passable, _, grid = random_case(seed, 16)
    if seed % 2:  # legs that clip dear cells are then far shorter than any grid steps
        grid = Grid(passable, neighbours="any", cost=10 ** rng.uniform(0, 4, passable.shape))
    for start, goal in oracle.open_cells(rng, passable, 20).reshape(-1, 2, 3):
        if 0 < (length := grid.distance(start, goal)) < np.inf:
            assert grid.distance(start, goal, limit=length) == length
            assert grid.distance(start, goal, limit=length * (1 - 1e-9)) == np.inf


@pytest.mark.parametrize("seed", range(30))
def test_a_straight_leg_is_taken_unless_it_is_longer(seed):
    rng, passable, options, grid = random_case(seed, 9)
    source = oracle.open_cells(rng, passable, 1)[0]
    straight, field = straight_legs(passable, source, **options), grid.field(source)
    seen = np.argwhere(straight < np.inf)
    assert (field.distances <= straight * (1 + 1e-6)).all()
    for cell in seen[:: 1 + len(seen) // 30]:
        for route in (field.route_to(cell), grid.route(source, cell)):
            assert route.steps <= 1 or route.length < straight[tuple(cell)] * (1 - 1e-13)
    limit = np.median(straight[tuple(seen.T)]) * (1 + 1e-9)
    assert (grid.field(source, limit).distances[straight <= limit * (1 - 1e-10)] < np.inf).all()


@pytest.mark.parametrize("rules", [{}, {"cut_corners": True}, {"radius": 0.5}])
@pytest.mark.parametrize(
    ("shape", "rock"),
    [((30, 40, 50), 0.003), ((25, 25, 25), 0.1), ((1, 300, 200), 0.004), ((4, 3, 900), 0.002)],
)
def test_a_field_joins_its_source_to_all_that_it_sees(shape, rock, rules):
    rng = np.random.default_rng(0)
    passable = rng.random(shape) > rock
    passable[:, 1, 5:18] = False  # a wall
    grid = Grid(passable, neighbours="any", spacing=(2, 1, 1.5), **rules)
    cells = np.argwhere(passable)
    for source in rng.choice(cells, 3):
        is_joined = (grid.field(source).next_cells(cells) == source).all(axis=1)
        assert np.array_equal(is_joined, grid.sees(source, cells))


def test_a_source_may_be_named_many_times():
    grid, sources = Grid(np.ones((9, 9, 9), bool), neighbours="any"), [(0, 0, 0), (8, 3, 1)]
    assert np.array_equal(grid.field(sources * 50).distances, grid.field(sources).distances)


def test_a_long_tube_with_a_pillar_takes_two_legs():
    tube = np.ones((20_000, 3, 3), bool)
    tube[-10, 1, 1] = False
    assert Grid(tube, neighbours="any").route((0, 1, 1), (19_999, 1, 1)).steps == 2


def test_open_space_is_crossed_in_one_leg():
    passable = np.ones((21, 11, 6), bool)
    for cost in (1, 2):
        grid = Grid(passable, neighbours="any", cost=None if cost == 1 else passable * cost)
        route = pickle.loads(pickle.dumps(grid)).route((0, 0, 0), (20, 10, 5))
        assert (len(route.cells), route.length) == (2, pytest.approx(cost * 22.912878))
        straight = np.linalg.norm(np.indices(passable.shape), axis=0)
        assert_allclose(grid.field((0, 0, 0)).distances, cost * straight, rtol=1e-6)


def test_a_limit_keeps_just_the_cells_within_it():
    grid = Grid(np.ones((9, 9, 9), bool), neighbours="any")
    field = grid.field((0, 0, 0), limit=7)
    assert np.array_equal(field.distances < np.inf, np.square(np.indices((9, 9, 9))).sum(0) <= 49)
    assert field.route_to((2, 3, 6)).steps == 1
    assert field.route_to((1, 0, 7)) is None


def test_a_tilted_pipe():
    cells, along = np.moveaxis(np.indices((101, 80, 55)), 0, -1) - (0, 14, 14), (1, 0.5, 0.25)
    pipe = np.square(cells).sum(-1) - (cells @ along) ** 2 / np.dot(along, along) <= 64
    assert Grid(pipe, neighbours="any").tortuosity(0).mean == pytest.approx(1.10625, 0.005)


def test_berea(data):
    passable = np.load(data / "volumes/berea.npz")["im"]
    assert 1.12 < Grid(passable, neighbours="any").tortuosity(0).mean <= 1.135


@pytest.mark.parametrize(
    ("rock", "sees", "sees_cutting"), [([], 1, 1), ([(1, 1, 0)], 0, 0), ([(1, 0, 0)], 0, 1)]
)
def test_sight_past_a_corner(rock, sees, sees_cutting):
    passable = np.ones((3, 3, 1), bool)
    for cell in rock:
        passable[cell] = False
    assert Grid(passable).sees((0, 0, 0), (2, 2, 0)) is bool(sees)
    assert Grid(passable, cut_corners=True).sees((0, 0, 0), (2, 2, 0)) is bool(sees_cutting)


@pytest.mark.parametrize("seed", range(30))
def test_sight_agrees_with_clipping(seed):
    rng, passable, options, grid = random_case(seed, 7)
    cell, others = rng.integers(passable.shape), np.argwhere(passable | True)
    cuts = options["cut_corners"]
    expected = [sight_oracle.legs(passable, cell, at - cell, cuts)[0] < np.inf for at in others]
    assert grid.sees(cell, others).tolist() == expected
    assert grid.sees(np.s_[:, :, :], [cell] * len(others)).tolist() == expected


@pytest.mark.parametrize("seed", range(30))
def test_the_nearest_open_cell(seed):
    rng, passable, options, grid = random_case(seed)
    for point in rng.uniform(-5, 15, (10, 3)):
        away = np.linalg.norm((np.argwhere(passable) - point) * options["spacing"], axis=1)
        cell = grid.nearest_open(point)
        assert passable[cell]
        assert np.linalg.norm((cell - point) * options["spacing"]) == pytest.approx(away.min())
    assert Grid(passable & False).nearest_open((0, 0, 0)) is None
