"""The Matplotlib and Plotly figures, checked without a browser."""

import io
import itertools

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from test_drawings import AWKWARD_TITLE, face_to_face, generated, marked, save, thin_vessel, tower

from voxpath import Grid, pictures
from voxpath.pictures import _codes, _surface
from voxpath.pictures._searching import drawing_of


def test_each_level_shows_its_part_of_the_route():
    *levels, colour_bar = pictures.figure(*tower()).axes
    assert [axes.get_title() for axes in levels] == ["level 0", "level 1", "level 2"]
    assert (colour_bar.get_ylabel(), colour_bar.get_ylim()) == ("minutes from the start", (0, 18))
    drawn = {line.get_label(): line.get_xydata().tolist() for line in levels[1].lines}
    assert drawn["arrives from another level"] == [[1, 3]]
    assert drawn["up to the next level"] == [[2, 3]]
    assert [[text.get_text() for text in axes.texts] for axes in levels] == [["S"], [], ["E"]]


def test_rock_reached_and_unreached_cells_differ():
    row = pictures.figure(*marked([["S.#.E"]])).axes[0].images[0].get_array()[0].tolist()
    assert len(set(map(tuple, row[:4]))) == 4
    assert row[3] == row[4]


def test_a_volume_shows_the_whole_route_from_three_sides():
    grid, start, goal = generated("maze", 51, spacing=(4, 2, 1))
    cells = grid.route(start, goal).cells  # a maze has only one
    *panels, colour_bar = pictures.figure(grid, start, goal).axes
    assert [axes.get_aspect() for axes in panels] == [2, 4, 2] * 2
    assert colour_bar.get_ylabel() == "distance from the start"
    for axis, view in enumerate(panels[:3]):
        assert np.array_equal(view.lines[-1].get_xydata()[:, ::-1], np.delete(cells, axis, axis=1))


@pytest.mark.parametrize("shape", [(16, 106, 106), (200, 6, 8), (14, 30, 1)], ids=str)
def test_flat_and_narrow_panels_keep_their_words_apart(shape):
    figure = pictures.figure(Grid(np.ones(shape, bool)), (0, 0, 0), np.subtract(shape, 1))
    figure.draw_without_rendering()
    *panels, colour_bar = figure.axes
    words = [text for axes in panels for text in (axes.title, axes.xaxis.label) if text.get_text()]
    boxes = [each.get_window_extent() for each in (*words, colour_bar)]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert max(panels[0].bbox.size) > 3 * figure.dpi


def test_a_route_under_costs_is_not_called_the_shortest():
    grid = Grid(np.ones((2, 3), bool), cost=np.array([[1.0, 9, 1], [1, 1, 1]]))
    assert pictures.text(grid, (0, 0), (0, 2)).startswith("Least-cost route from 0,0 to 0,2: 4")


def test_a_colour_bar_marks_only_whole_minutes():
    assert pictures.interactive(*marked([["S.E"]])).layout.coloraxis.colorbar.dtick == 1


def test_spacing_sets_the_aspect():
    scene = tower(spacing=(4, 3, 1))
    assert pictures.figure(*scene).axes[0].get_aspect() == 3
    sides = pictures.interactive(*scene).layout.scene.aspectratio
    assert (sides.z / sides.x, sides.y / sides.x) == pytest.approx((2, 2))


def test_a_title_is_not_read_as_mathematics():
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        pictures.figure(*tower(), title=AWKWARD_TITLE).savefig(drawing, format="svg")
    assert r">a$\nosuch{$ " in drawing.getvalue()


def test_a_figure_shows_in_a_notebook_without_pyplot():
    figure = pictures.figure(*tower())
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert figure.canvas.manager is None


def test_a_notebook_slider_is_thinned_only_for_a_long_route():
    def stops(scene):
        return [int(step.label) for step in pictures.interactive(*scene).layout.sliders[0].steps]

    assert stops(tower()) == list(range(19))
    thinned = stops(marked([["S" + "." * 999 + "E"]]))
    assert (len(thinned), thinned[0], thinned[-1]) == (500, 0, 1000)


@given(arrays(bool, array_shapes(min_dims=3, max_dims=3, max_side=4)).filter(np.any))
def test_a_surface_is_the_faces_between_inside_and_outside(mask):
    blocks = _surface.blocks_of(mask)
    assert blocks.side == 1
    for axis in range(3):
        corners, triangles, _ = _surface.surface(blocks, axis)
        a, b, c = corners[triangles].swapaxes(0, 1)
        areas = np.abs(np.cross(b - a, c - a)) / 2
        faces = np.argwhere(np.diff(np.pad(mask, 1), axis=axis)) - 1 + np.eye(3)[axis] / 2
        assert areas[:, axis].sum() == len(faces)
        assert areas[:, axis] @ (a + b + c) / 3 == pytest.approx(faces.sum(axis=0), abs=1e-4)


def test_a_coarse_surface_keeps_a_thin_wall_and_stays_in_the_grid():
    wall = np.zeros((130, 131, 131), bool)
    wall[129] = wall[0, 0, 0] = True
    blocks = _surface.blocks_of(wall)
    assert blocks.side > 1
    assert _surface.surface(blocks, 0).corners.max(axis=0).tolist() == [129.5, 130.5, 130.5]


def test_a_block_has_the_least_of_its_cells_even_at_a_ragged_edge():
    values = np.random.default_rng(0).random((4, 7, 2), np.float32)
    least = _surface.by_block(np.minimum, values, (3, 3, 3))
    assert least.shape == (2, 3, 1)
    for block in np.ndindex(least.shape):
        assert least[block] == values[tuple(slice(3 * at, 3 * at + 3) for at in block)].min()


def test_a_dungeon_is_never_drawn_coarser():
    chequerboard = np.indices((30, 30, 30)).sum(axis=0) % 2 == 0
    assert _surface.blocks_of(chequerboard).side == 1


def test_a_coarse_vessel_stays_in_one_piece_round_its_route(monkeypatch):
    monkeypatch.setattr(_surface, "MAX_BLOCKS", 1_000)
    monkeypatch.setattr(_codes, "MAX_BLOCKS", 1_000)
    drawing = drawing_of(*thin_vessel())
    blocks = _surface.blocks_of(drawing.reached, drawing.distances, drawing.farthest)
    on_page = _codes.codings(drawing)[0].codes >= _codes.FIRST_SHADE
    for is_open, route in [
        (blocks.shades > 0, (drawing.crossed - blocks.first) // blocks.side),
        (on_page, drawing.crossed // _codes.block_sides(drawing)),
    ]:
        assert is_open.size <= 1_000 and is_open.mean() < 0.5
        assert ndimage.label(is_open)[1] == 1
        assert is_open[tuple(route.T)].all()


def test_a_coarse_page_keeps_a_thin_wall_and_the_door_that_the_route_takes(monkeypatch):
    monkeypatch.setattr(_codes, "MAX_BLOCKS", 4**3)
    passable = np.ones((12, 12, 12), bool)
    passable[4], passable[4, 7, 7] = False, True
    rock = _codes.codings(drawing_of(Grid(passable), (0, 7, 7), (11, 7, 7)))[0].codes == 0
    assert (rock.sum(), rock[1].sum(), rock[1, 2, 2]) == (15, 15, False)


def test_a_cheap_channel_shows_where_most_cells_are_costly():
    cost = np.full((5, 5, 5), 9.0)
    cost[2, 2] = 1
    by_cost, _ = _codes.codings(drawing_of(Grid(cost=cost), (2, 2, 0), (2, 2, 4)))
    assert [part.name for part in by_cost.parts if part.opacity] == ["cheap cells"]


def test_berea_is_a_small_page_of_every_cell(data, tmp_path):
    scene = face_to_face(np.load(data / "volumes" / "berea.npz")["im"])
    path = tmp_path / "berea.html"
    assert save(path, *scene, "berea.npz").steps == 242
    assert path.stat().st_size < 1.5e6
    assert "drawn coarser" not in path.read_text("utf-8")


def test_a_long_route_is_a_small_page(tmp_path):
    assert save(tmp_path / "page.html", *generated("corridor", 30)).steps > 6000
    assert (tmp_path / "page.html").stat().st_size < 3e5
