"""From a file to a grid in one call."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import EXAMPLES

from voxpath import load
from voxpath.formats import read_queries
from voxpath.frame import Frame

ENDS = (0, 0, 0), (0, 0, 2)


@pytest.fixture
def corridor(tmp_path):
    (tmp_path / "a.txt").write_text("1 1 3\nS.E\n")
    return tmp_path / "a.txt"


def test_a_dungeon_comes_with_its_start_and_exits(corridor):
    loaded = load(corridor)
    assert loaded.grid.distance(loaded.start, loaded.exits) == 2


def test_a_map_has_26_neighbours_and_the_listed_lengths():
    grid = load(EXAMPLES / "hangar.3dmap").grid
    queries = read_queries(EXAMPLES / "hangar.3dmap.3dscen", Frame())
    assert (grid.neighbours, grid.cut_corners) == (26, False)
    assert grid.distances(queries.starts, queries.goals) == pytest.approx(queries.lengths)
    assert np.array_equal(read_queries(EXAMPLES / "queries.csv", Frame()).goals, queries.goals)


def test_options_override_the_file():
    assert load(EXAMPLES / "pores.tif", open=0).grid.spacing == (0.5, 0.25, 0.25)
    grid = load(EXAMPLES / "pores.tif", open="<9", spacing=(1, 2, 3), neighbours=18).grid
    assert (grid.spacing, grid.neighbours) == ((1, 2, 3), 18)


def test_costs_from_a_file_or_an_array(corridor, tmp_path):
    costs = np.array([[[1, 4, 1]]], np.uint8)
    np.save(tmp_path / "cost.npy", costs)
    for cost in (costs, tmp_path / "cost.npy"):
        assert load(corridor, cost=cost).grid.distance(*ENDS) == 5


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ([np.ones((1, 3, 1))], "shape 1 x 3 x 1, but the grid has 1 x 1 x 3"),
        ([np.ones((1, 1, 3), bool)], "must be numbers"),
        ([np.ones((1, 1, 3))] * 2, "must hold one"),
        ([np.zeros((1, 1, 3))], "cost"),
    ],
)
def test_bad_costs_name_their_file(corridor, tmp_path, arrays, cause):
    np.savez(tmp_path / "cost.npz", *arrays)
    with pytest.raises(ValueError, match=rf"cost\.npz: .*{cause}"):
        load(corridor, cost=tmp_path / "cost.npz")


def test_what_the_grid_refuses_names_the_file(corridor):
    with pytest.raises(ValueError, match=r"a\.txt: .*neighbours"):
        load(corridor, neighbours=7)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dungeon": "1"}, "dungeon= takes a whole number from 1, not '1'"),
        ({"dungeon": 2}, "dungeon= goes from 1 to 1"),
        ({"pick": "c"}, "as in pick={'c': 1, 't': 0}"),
        ({"pick": {"c": -1}}, "an index from 0"),
        ({"pick": {"c": 0}}, "pick= applies only to"),
        ({"pick": {"c": 0}, "array": "a"}, "array= applies only to"),
        ({"open": 7}, "'7' matches no cell"),
    ],
)
def test_an_error_names_the_argument(corridor, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        load(corridor, **options)
    assert "--" not in str(caught.value)


def test_loading_on_many_threads_leaves_the_callers_warnings_alone():
    before = list(warnings.filters)

    def filters_while_loading(_):
        load(EXAMPLES / "pores.tif", open=0)
        return list(warnings.filters)

    with ThreadPoolExecutor(8) as pool:
        assert all(found == before for found in pool.map(filters_while_loading, range(100)))
