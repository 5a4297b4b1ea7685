"""Pictures are true to the file: its axes, its unit, its way up, its values and its route."""

import itertools
import json
from dataclasses import replace

import nibabel
import numpy as np
import pytest
from helpers import call_voxpath
from scipy.spatial.transform import Rotation
from test_drawings import AWKWARD_TITLE, in_frame

from voxpath import Grid, formats, pictures
from voxpath.formats.volumes.shades import picture_frame
from voxpath.frame import Frame
from voxpath.pictures import _figure, _notebook, _solid
from voxpath.pictures._stage import Stage, upright

pytestmark = pytest.mark.usefixtures("workspace")
PORES = "examples/pores.tif --open 0 --from 0,:,: --to 31,:,:"


@pytest.fixture
def scene_of(monkeypatch):
    """Return the scene that `show` would draw for some flags."""
    scenes = []
    monkeypatch.setattr(_figure, "write", lambda scene, path: (scenes.append(scene), path.touch()))

    def search(flags):
        status, _, error = call_voxpath("show", *flags.split(), "-o", "out.png")
        assert status in (0, 1), error
        return scenes.pop()

    return search


def text_of(flags):
    return call_voxpath("show", *flags.split())[1]


def test_lengths_rulers_and_colour_bars_are_in_the_files_unit(scene_of):
    scene = scene_of(f"{PORES} --neighbours 6")
    assert scene.summary.endswith("from cell 0,23,34 to 31,24,34: 32 steps, length 15.75 µm.")
    view = _notebook.draw(scene).layout
    assert view.scene.zaxis.title.text == "µm along page"
    assert view.scene.xaxis.range == pytest.approx((0, 47 * 0.25), abs=0.3)
    assert view.coloraxis.colorbar.title.text == "distance from the start (µm)"

    frame = replace(picture_frame(2), spacing=(0.5, 0.25), unit="um")
    panel, bar = pictures.figure(in_frame(np.ones((8, 40), bool), frame), (0, 0), (7, 39)).axes
    assert (panel.get_xlabel(), bar.get_ylabel()) == (
        "µm along column",
        "distance from the start (µm)",
    )
    ticks = {label.get_text(): label.get_position()[0] for label in panel.get_xticklabels()}
    assert ticks["2"] == 8


def test_a_voxel_map_stands_on_its_floor(scene_of):
    flags = "examples/hangar.3dmap --from 0,0,0 --to 0,2,0"
    scene = scene_of(flags)
    view = _notebook.draw(scene).layout.scene
    for letter in "xyz":
        axis = view[f"{letter}axis"]
        assert (axis.title.text, axis.range[0] < axis.range[1]) == (letter, True)
    floor = _figure.draw(scene).axes[0]
    assert (floor.get_title(), floor.get_ylabel(), floor.get_ylim()) == ("z 0", "y", (-0.5, 11.5))
    lines = text_of(flags).splitlines()
    assert (lines[2].strip(), lines[3].split()[:2]) == ("x across, y up", ["z", "0"])
    assert [line[:4] for line in lines[14:17]] == [" 2 E", " 1 ↑", " 0 S"]


def test_a_field_store_remembers_the_way_up():
    call_voxpath("field", "examples/hangar.3dmap", "--from", "0,0,0", "-o", "f.zarr")
    assert upright(formats.read_one("f.zarr").frame) == ((2, 1, 0), (False, True, False))


def test_a_scan_is_drawn_the_same_however_it_is_stored():
    """The route climbs towards the head, then goes forwards, then to the patient's right."""
    body = np.zeros((3, 3, 2), np.uint8)
    body[0, 0, :] = body[0, :, 1] = body[:, 2, 1] = 1
    for order, flips in itertools.product(
        [(0, 1, 2), (2, 0, 1), (1, 0, 2)], [(1, 1, 1), (-1, 1, -1), (1, -1, 1)]
    ):
        image = nibabel.Nifti1Image(body, np.eye(4)).as_reoriented(np.c_[order, flips])
        nibabel.save(image, "body.nii")
        picture = text_of("body.nii --open 1 --world --from 0,0,0 --to 2,2,1")
        rows = picture.split("\n\n")[1].splitlines()[3:]
        panels = {tuple(row[left : left + 6].strip() for row in rows) for left in (2, 10)}
        assert panels == {("██████", "██████", "S▲████"), ("→ → E", "↑ ████", "↑ ████")}
        assert "▲ up to the" in picture


@pytest.mark.parametrize("is_anatomical", [False, True])
def test_no_tilt_makes_a_mirror_image(is_anatomical):
    grid = Grid(np.ones((2, 3, 4), bool))
    for seed in range(60):
        affine = np.eye(4)
        affine[:3, :3] = Rotation.random(None, seed).as_matrix() * [(-1) ** seed, 2, 5]
        frame = Frame(is_xyz_stated=True, placement=affine, is_anatomical=is_anatomical)
        stage = Stage.of(grid, frame)
        up, forwards, right = (
            affine[:3, index] * axis.sign
            for index, axis in zip(stage.order, stage.axes, strict=True)
        )
        assert np.linalg.det([right, -forwards, up]) > 0
        assert (up[2] > 0) == is_anatomical  # the first page of a stack lies on top


def test_minutes_are_only_for_dungeons():
    np.save("small.npy", np.ones((1, 1, 3), bool))
    assert ": 2 steps." in text_of("small.npy --from 0,0,0 --to 0,0,2")
    assert ": 18 minutes." in text_of("examples/tower.txt --dungeon 1")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--neighbours 26",
        "--neighbours any",
        "--centreline",
        "--limit 4 --closest",
        "--limit 100",
        "--cost cost.npy",
    ],
)
def test_the_route_is_the_one_that_route_prints(scene_of, flags):
    passable, cost = np.random.default_rng(1).random((6, 7, 8)) < 0.9, np.ones((6, 7, 8))
    passable[0, 0, 0], cost[0, 0, 0] = True, 2e9  # float32 could then tell no two goals apart
    np.save("ties.npy", passable)
    np.save("cost.npy", cost)
    flags = f"ties.npy --from 0,0,0 --to 5,6,: --to 5,:,7 {flags}"
    printed = json.loads(call_voxpath("route", "--json", *flags.split())[1])
    assert scene_of(flags).waypoints.tolist() == printed["cells"]


def test_the_smaller_of_rock_and_open_space_is_drawn(scene_of):
    def shown(flags):
        return {s.name: s.opacity for s in _solid.solids(scene_of(flags)) if s.is_shown}

    assert shown(PORES) == {"space within reach": 1, "space out of reach": 1}
    assert shown("examples/hangar.3dmap --from 0,0,0 --to 15,11,7") == {"rock": 1}
    assert "space within reach" in shown("examples/hangar.3dmap --from 0,0,0 --distances")


@pytest.mark.parametrize("shape", [(6, 7), (60, 6, 7)])
def test_a_png_of_a_greyscale_scan_shows_its_values(scene_of, shape):
    values = np.random.default_rng(0).integers(1, 1000, shape)
    np.save("grey.npy", values)
    ends = [",".join([str(index)] * len(shape)) for index in (0, 5)]
    figure = _figure.draw(scene_of(f"grey.npy --open >0 --from {ends[0]} --to {ends[1]}"))
    panel = figure.axes[3 if len(shape) == 3 else 0]
    plane = values[int(panel.get_title().split()[-1])] if len(shape) == 3 else values
    red, green, blue, _ = panel.images[0].get_array().reshape(-1, 4).T
    assert np.array_equal(red, green) and np.array_equal(red, blue)
    assert np.corrcoef(red, plane.ravel())[0, 1] > 0.999
    assert figure.axes[-1].get_ylabel() == "value in the scan"


@pytest.mark.parametrize(("dearest", "scale"), [(9, "linear"), (1e4, "log")])
def test_a_png_shows_the_costs_that_bend_its_route(dearest, scale):
    grid = Grid(cost=np.array([[1, dearest, 1], [1, 1, 1], [np.inf, 1, 1]]))
    panel, bar = pictures.figure(grid, (0, 0), (0, 2)).axes
    assert (bar.get_ylabel(), bar.get_yscale()) == ("cost of a cell", scale)
    assert bar.get_ylim() == pytest.approx((1, dearest))
    brightness = panel.images[0].get_array()[..., :3].mean(axis=2)
    assert brightness[0, 0] == brightness[1, 1] > brightness[0, 1] > brightness[2, 0]


def test_a_png_numbers_its_cells_or_says_why_not(scene_of):
    first_level = _figure.draw(scene_of("examples/tower.txt --dungeon 1 --distances")).axes[0]
    numbers = {text.get_text(): text.get_position() for text in first_level.texts}
    assert (numbers["3"], numbers["10"], len(numbers)) == ((3, 0), (1, 3), 11)
    np.save("long.npy", np.ones((1, 900), bool))
    assert "too small" in _figure.draw(scene_of("long.npy --from 0,0 --distances")).get_suptitle()


def test_a_png_closes_in_on_a_pocket_and_keeps_the_letter_off_it(scene_of):
    passable = np.zeros((60, 60, 60), bool)
    passable[30, 30, 30] = passable[0, 0, 0] = True
    np.save("pocket.npy", passable)
    cut = _figure.draw(scene_of("pocket.npy --from 30,30,30 --to 0,0,0")).axes[3]
    assert (cut.get_xlim(), cut.get_ylim()) == ((21.5, 38.5), (38.5, 21.5))
    (letter,) = cut.texts
    assert (letter.xy, letter.anncoords) == ((30, 30), "offset points")


def test_names_of_axes_and_units_stay_text_in_a_png(tmp_path):
    frame = Frame((AWKWARD_TITLE,) * 3, unit=AWKWARD_TITLE)
    figure = pictures.figure(in_frame(np.ones((2, 2, 2), bool), frame), (0, 0, 0), (1, 1, 1))
    figure.draw_without_rendering()  # mathematics with no such symbol would raise
    assert figure.axes[0].get_xlabel() == f"{AWKWARD_TITLE} along {AWKWARD_TITLE}"
    assert figure.axes[0].get_title() == f"{AWKWARD_TITLE} index 0"
