"""Moves, walkers, links, wrapping and boxes, alone and mixed, against a naive Dijkstra."""

import itertools
import math
import pickle

import numpy as np
import oracle
import pytest
import sight_oracle
from numpy.testing import assert_allclose
from step_oracle import World, mixed_case

from voxpath import Grid, Walk

KNIGHT = {way: 1 for way in itertools.product((-2, -1, 1, 2), repeat=2) if sum(map(abs, way)) == 3}


def some_of(rng, cells, count):
    return [sorted(cells)[at] for at in rng.integers(len(cells), size=count)]


def check_routes(rng, grid, world):
    if not world.usable:
        return
    start, *goals = some_of(rng, world.usable, 5)
    expected = world.field([start])
    assert_allclose(grid.field(start).distances, expected, rtol=1e-6)
    assert_allclose(grid.distances([start] * 4, goals), [expected[at] for at in goals], rtol=1e-9)
    route, least = grid.route(start, goals), min(expected[at] for at in goals)
    assert (route is None) == (least == math.inf)
    if route:
        assert (tuple(route.cells[0]), tuple(route.cells[-1]) in goals) == (start, True)
        assert [route.length, world.length_of(route.cells)] == pytest.approx([least] * 2, rel=1e-9)


@pytest.mark.parametrize("seed", range(90))
def test_routes_and_fields_before_and_after_edits(seed):
    rng, passable, options = mixed_case(seed)
    grid = pickle.loads(pickle.dumps(Grid(passable, **options)))
    check_routes(rng, grid, World(passable, **options))
    kept = grid.field(np.s_[:, :]) if seed % 2 else None  # so that the edit must copy
    for count in (1, 1, 4):
        cells = sorted({tuple(rng.integers(passable.shape).tolist()) for _ in range(count)})
        index = tuple(np.transpose(cells))
        passable[index] ^= True
        grid.edit(cells, passable=passable[index])
    world = World(passable, **options)
    usable = np.argwhere(grid.field(np.s_[:, :]).distances == 0)
    assert (set(map(tuple, usable.tolist())), kept is None) == (world.usable, seed % 2 == 0)
    check_routes(rng, grid, world)


@pytest.mark.parametrize("seed", range(100, 160))
def test_fields_with_initial_distances_and_limits_in_each_direction(seed):
    rng, passable, options = mixed_case(seed)
    if seed % 5 == 0:  # the searches of plain grids take these options too
        options = {key: options[key] for key in options.keys() & {"neighbours", "cost", "size"}}
    grid, world, towards = Grid(passable, **options), World(passable, **options), bool(seed % 2)
    if not world.usable:
        return
    sources, initial = some_of(rng, world.usable, 4), rng.uniform(-9, 6, 4).tolist()
    limit = rng.choice([3.1, math.inf])
    expected = world.field(sources, initial, towards)
    expected[expected > limit] = math.inf
    field = pickle.loads(pickle.dumps(grid.field(sources, limit, initial=initial, towards=towards)))
    assert_allclose(field.distances, expected, rtol=1e-6, atol=1e-9)
    nearest = field.nearest_sources()
    assert np.array_equal(nearest >= 0, expected < math.inf)
    for cell in some_of(rng, world.usable, 6):
        if not (route := field.route_to(cell)):
            assert expected[cell] == math.inf
            continue
        ends = [sources[nearest[cell]], cell][:: -1 if towards else 1]
        assert [tuple(route.cells[0]), tuple(route.cells[-1])] == ends
        walked = expected[cell] - initial[nearest[cell]]
        assert [route.length, world.length_of(route.cells)] == pytest.approx([walked] * 2, abs=1e-9)
        if towards:
            assert field.next_cells(cell).tolist() == route.cells[min(route.steps, 1)].tolist()


@pytest.mark.parametrize("seed", range(200, 230))
def test_limits_and_the_closest_route(seed):
    rng, passable, options = mixed_case(seed)
    grid, world = Grid(passable, **options), World(passable, **options)
    if not world.usable:
        return
    (start,), goal = some_of(rng, world.usable, 1), tuple(rng.integers(passable.shape).tolist())
    expected, limit = world.field([start]), 4.01

    def gap(cell):
        gaps = np.abs(np.subtract(cell, goal))
        for axis in options.get("wrap", ()):
            gaps[axis] = min(gaps[axis], passable.shape[axis] - gaps[axis])
        return math.hypot(*gaps * options["spacing"])

    route = grid.route(start, goal, limit=limit, closest=True)
    assert gap(route.cells[-1]) == pytest.approx(min(map(gap, np.argwhere(expected <= limit))))
    assert route.length == pytest.approx(expected[tuple(route.cells[-1])])
    for cell in some_of(rng, world.usable, 4):
        within = expected[cell] if expected[cell] <= limit else math.inf
        assert grid.distance(start, cell, limit=limit) == pytest.approx(within)


def test_a_walker_drops_farther_than_it_climbs_but_for_a_ladder():
    air = np.arange(7)[:, None, None] >= np.array([[4, 1, 1]])
    top, bottom = (4, 0, 0), (1, 0, 2)
    grid = Grid(air, moves=Walk(2, 1, 3))
    assert (grid.route(top, bottom).steps, grid.route(bottom, top)) == (2, None)
    assert grid.distance(top, bottom) == pytest.approx(math.sqrt(10) + 1)
    ladders = air & (np.arange(3) == 1)
    assert Grid(air, moves=Walk(2, 1, 3, ladders=ladders)).route(bottom, top)


def test_a_low_doorway():
    air = np.ones((3, 1, 3), bool)
    air[1:, 0, 1] = False
    lengths = [Grid(air, moves=Walk(height)).distance((0, 0, 0), (0, 0, 2)) for height in (1, 2)]
    assert lengths == [2, math.inf]


def test_a_walker_falls_when_its_floor_goes():
    air = np.ones((6, 1, 3), bool)
    air[2, 0, 0] = False
    grid = Grid(air, moves=Walk())
    grid.edit((2, 0, 0), passable=True)
    assert grid.field((0, 0, 2), towards=True).next_cells((3, 0, 0)).tolist() == [2, 0, 0]


def test_a_walker_sees_through_the_air():
    grid = Grid(np.ones((8, 1, 8), bool), moves=Walk())
    assert grid.sees((1, 0, 0), (5, 0, 5))
    grid.edit((3, 0, 2), passable=False)
    assert not grid.sees((1, 0, 0), (5, 0, 5))


def test_snapping_goes_across_joined_faces():
    grid = Grid(np.arange(10)[None] != 1, wrap=1, radius=1.2)
    assert grid.nearest_open((0, 0)) == (0, 9)
    assert grid.field((0, 6)).next_cells((0, 0)).tolist() == [0, 9]


def test_short_links_settle_each_cell_once(reports):
    rng, cells = np.random.default_rng(0), list(np.ndindex(30, 30))
    ends = [(cell, (cell[0] + a, cell[1] + 1 - a)) for cell in cells for a in (0, 1)]
    links = [(start, end, rng.uniform(1, 2)) for start, end in ends if max(end) < 30]
    Grid(cost=np.full((30, 30), 1000), links=links).field((0, 0))
    assert 800 < reports[-1][1] <= len(cells)


def test_a_limit_counts_from_the_initial_distances():
    grid = Grid(np.ones((1, 6), bool), spacing=0.1)
    for limit, count in ((0, 4), (-0.2, 2)):
        assert np.isfinite(grid.field((0, 0), limit, initial=-0.3).distances).sum() == count
    assert grid.field([(0, 0), (0, 5)], initial=[1e17, 0]).distances[0, 0] == 0.5
    with pytest.raises(ValueError, match="too low to add steps to"):
        grid.field((0, 0), initial=-1e17)


def test_a_knight_a_portal_and_a_seam():
    assert Grid(np.ones((8, 8), bool), moves=KNIGHT).distance((0, 0), (7, 7)) == 6
    row = Grid(np.ones((1, 100), bool), links=[((0, 1), (0, 98), 2)])
    assert (row.distance((0, 0), (0, 99)), row.distance((0, 99), (0, 0))) == (4, 99)
    assert row.route((0, 0), (0, 99)).legs["is_link"].tolist() == [False, True, False]
    route = Grid(np.ones((10, 10), bool), wrap=(1,)).route((0, 0), (0, 9))
    assert (route.length, route.legs["offset"].tolist()) == (1, [[0, -1]])


def test_a_box_takes_the_gap_that_it_fits():
    passable = np.ones((9, 12), bool)
    passable[4] = np.isin(np.arange(12), [1, 8, 9])
    assert [4, 8] in Grid(passable, size=2).route((0, 0), (6, 0)).cells.tolist()
    assert Grid(passable, size=3).route((0, 0), (6, 0)) is None
    legs = Grid(passable, size=2, neighbours="any").route((0, 0), (6, 0))
    assert legs.cells.tolist() == [[0, 0], [2, 8], [5, 8], [6, 0]]


def test_the_two_rules_for_costs():
    grids = (Grid(cost=[[1, 5, 1, 9]], cost_rule=rule) for rule in ("enter", "cross"))
    assert [grid.distance((0, 0), (0, 3)) for grid in grids] == [15, 11]


def test_a_monster_flees_out_of_a_dead_end():
    floor = np.zeros((3, 30), bool)
    floor[1] = floor[0, 2:6] = True
    grid, monster = Grid(floor), (1, 2)
    from_player = grid.field((1, 4)).distances
    flight = grid.field(floor, initial=-1.5 * from_player)
    for _ in range(40):
        monster = tuple(flight.next_cells(monster))
    assert monster == (1, 29)


@pytest.mark.parametrize("neighbours", [6, 26, "any"])
def test_a_periodic_sample_may_be_rolled(neighbours):
    pores = np.random.default_rng(0).random((7, 6, 6)).repeat(3, 0).repeat(3, 1).repeat(3, 2) < 0.55
    first, *rolled = (
        Grid(np.roll(pores, shift, (1, 2)), neighbours=neighbours, wrap=(0, 1, 2)).tortuosity(0)
        for shift in (0, 4, 11)
    )
    assert 1 < first.mean < Grid(pores, neighbours=neighbours).tortuosity(0).mean
    for other in rolled:
        assert other.mean == pytest.approx(first.mean, rel=0.002 if neighbours == "any" else 1e-12)
        assert other.through_fraction == first.through_fraction


def test_only_cells_on_a_way_through_count_where_steps_are_one_way():
    passable = np.array([[1, 1, 0], [0, 1, 1], [1, 1, 0], [0, 1, 0]], bool)
    result = Grid(passable, moves=[(1, 0), (0, 1)]).tortuosity(0)
    assert (result.mean, result.through_fraction) == (1, 5 / 7)


@pytest.mark.parametrize("seed", range(24))
def test_a_ball_on_a_wrapped_grid_is_one_in_the_middle_of_its_repeats(seed):
    rng = np.random.default_rng(seed)
    passable, radius = rng.random((11, 9)) > 0.05, rng.uniform(0.6, 2.2)
    grid = Grid(passable, wrap=1, radius=radius, spacing=(1.3, 1))
    cell = tuple(rng.integers(passable.shape).tolist())
    passable[cell] ^= True
    grid.edit(cell, passable=passable[cell])
    expected = Grid(np.tile(passable, 5), spacing=(1.3, 1)).clearance()[:, 18:27]
    assert_allclose(grid.clearance(), expected, rtol=1e-6)
    usable = grid.field(np.argwhere(expected >= radius)).distances < math.inf
    assert np.array_equal(usable, expected >= radius)


@pytest.mark.parametrize("seed", range(30))
def test_any_angle_legs_across_seams_and_between_links(seed):
    rng = np.random.default_rng(seed)
    shape = (int(rng.choice([1, 4])), 7, 9)
    passable = rng.random(shape) > 0.2
    cost = rng.uniform(1, 4, shape) if seed % 2 else np.ones(shape)
    cells = list(map(tuple, oracle.open_cells(rng, passable, 6).tolist()))
    links = [(cells[0], cells[1], 0.5)] * (seed % 3 == 0)
    options = {"cut_corners": seed % 4 == 0, "cost": cost, "wrap": (1, 2), "links": links}
    grid, start = Grid(passable, neighbours="any", **options), cells[2]
    with_26, field = Grid(passable, neighbours=26, **options).field(start), grid.field(start)
    assert (field.distances <= with_26.distances * (1 + 1e-6)).all()
    repeats = {"passable": np.tile(passable, (1, 9, 9)), "cost": np.tile(cost, (1, 9, 9))}
    for goal in cells[3:]:
        if not links:
            assert grid.distance(start, goal) == pytest.approx(
                grid.distance(goal, start), rel=1e-12
            )
        for route in filter(None, [grid.route(start, goal), field.route_to(goal)]):
            legal = 0
            for cell, (offset, length, is_link) in zip(route.cells, route.legs, strict=False):
                middle = np.add(cell, (0, 28, 36))
                rules = {"cut_corners": options["cut_corners"], **repeats}
                legal += (
                    length
                    if is_link
                    else sight_oracle.legs(firsts=middle, offset=offset, **rules)[0]
                )
            assert route.length == pytest.approx(legal, rel=1e-9)
            assert route.length <= with_26.distances[goal] * (1 + 1e-6)
        whole = grid.distance(start, goal)
        assert grid.distance(start, goal, limit=whole) == whole


def test_cells_in_sight_across_a_seam_are_joined_by_one_leg():
    passable = np.ones((9, 400), bool)
    passable[:, 200] = False
    grid = Grid(passable, neighbours="any", wrap=1)
    assert grid.sees((0, 90), (8, 330))
    assert grid.route((0, 90), (8, 330)).legs["offset"].tolist() == [[8, -160]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"moves": [(0, 1), (0, 0)]}, r"the move \(0, 0\) goes nowhere"),
        ({"moves": {(0, 1): -1}}, "has the length -1"),
        ({"moves": {(0, 1): math.nan}}, "has the length nan"),
        ({"moves": [(0, 0.5)]}, "offsets of two whole numbers"),
        ({"moves": []}, "offsets of two whole numbers"),
        ({"moves": "knight"}, "offsets of two whole numbers"),
        ({"moves": ((0, at) for at in itertools.count(1))}, "more moves than the limit of 4,096"),
        ({"moves": KNIGHT, "neighbours": 4}, "give moves or neighbours=, not both"),
        ({"moves": Walk(), "radius": 1}, "give moves or radius=, not both"),
        ({"moves": Walk(up=2)}, "up is axis 2, but the grid is 2D"),
        ({"moves": Walk(ladders=np.ones((4, 5)))}, "ladders must be a bool array"),
        ({"size": 2, "radius": 1}, "give size= or radius=, not both"),
        ({"moves": Walk(), "size": (3, 2)}, "footprint; give it 1 along axis 0"),
        ({"size": 0}, "whole numbers from 1"),
        ({"size": (2, 2, 2)}, "must be two whole numbers"),
        ({"links": [((0, 0), (4, 0), 1)]}, r"the link to \(4, 0\) is outside the grid"),
        ({"links": [((0, 0), (1, 0), math.inf)]}, "has the length inf"),
        ({"links": [((0, 0), (1, 0))]}, r"rows of \(cell, cell, length\)"),
        ({"links": 3}, r"rows of \(cell, cell, length\)"),
        ({"wrap": 2}, "wrap must list axes from 0 to 1"),
        ({"wrap": (1, 1)}, "each axis by its number, and once"),
        ({"wrap": True}, "wrap must list axes from 0 to 1"),
        ({"cost_rule": "leave"}, "must be 'cross' or 'enter'"),
        ({"cost_rule": "enter", "neighbours": "any"}, "cannot charge for steps at any angle"),
    ],
)
def test_faulty_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        Grid(np.ones((4, 5), bool), **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda grid: grid.route((2, 1), (0, 0)), r"in mid-air; .* below it, at \(0, 1\)"),
        (lambda grid: grid.field((3, 1)), "has no room for a walker"),
        (lambda grid: grid.field((0, 0)).next_cells((0, 1)), "towards=True"),
        (lambda grid: grid.field((0, 0), initial=math.inf), "a finite number for each source"),
        (lambda grid: grid.field((0, 0), initial=[1, 2]), "one for each of the 1 cells"),
        (lambda grid: grid.bottleneck((0, 0), (0, 1)), "a bottleneck is a radius"),
        (lambda grid: Walk(0), "height must be a whole number, 1 or more"),
        (lambda grid: Walk(drop=1.5), "drop must be a whole number"),
    ],
)
def test_faulty_calls(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(Grid(np.ones((4, 5), bool), moves=Walk()))
