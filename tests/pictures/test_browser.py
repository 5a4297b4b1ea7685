"""The HTML page, opened from a file in real Chromium and Firefox, and judged by what it draws.

Opening a page takes a second or more, so several tests share one, and reset it.
"""

import contextlib
import io
import itertools
import shutil
from dataclasses import replace

import numpy as np
import pytest
from chromium import FLAGS, Shot, drag, drawn, opened, pixel_of, texts, touch, words
from firefox import firefox, wait_until
from helpers import EXAMPLES
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright
from scipy import ndimage
from test_drawings import AWKWARD_TITLE, generated, in_frame, marked, save, thin_vessel, tower

from voxpath import Grid, Walk, load, pictures
from voxpath.frame import Frame

PATIENCE_MS = 60_000  # without a graphics card, WebGL is slow
DESKTOP = {"width": 700, "height": 480}
RED, BLACK, YELLOW = (230, 25, 75), (17, 17, 17), (255, 196, 0)
# The far row of the lowest level is the route's first leg, and the levels above stand before it.
SAMPLE = [
    ["S....", ".###.", ".##..", "###.#"],
    ["#####", "#####", "##.##", "##..."],
    ["#####", "#####", "#.###", "####E"],
]
BEHIND = (0, 0, 1.5)


@pytest.fixture(scope="module")
def context():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH to open the page in")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        with browser.new_context(viewport=DESKTOP, offline=True, has_touch=True) as context:
            context.set_default_timeout(PATIENCE_MS)
            yield context


@pytest.fixture
def show(context, tmp_path):
    """Return a function that saves a page and opens it."""
    with contextlib.ExitStack() as stack:

        def saved_and_opened(*scene, **options):
            pictures.save(*scene, path=tmp_path / "page.html", **options)
            return stack.enter_context(opened(context, tmp_path / "page.html"))

        yield saved_and_opened


@pytest.fixture(scope="module")
def sample_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "sample.html"
    save(path, *marked(SAMPLE), AWKWARD_TITLE)
    return path


@pytest.fixture(scope="module")
def sample_page(context, sample_file):
    with opened(context, sample_file) as page:
        yield page


@pytest.fixture
def page(sample_page):
    sample_page.evaluate("""() => {
      [byId('apart').checked, byId('cut-axis').value, route.isShown] = [true, '', true];
      for (const id of ['apart', 'cut-axis']) byId(id).onchange();
      view.reset();
      player.goToStep(0);
    }""")
    return sample_page


def toggle(page, name):
    page.get_by_role("checkbox", name=name, exact=True).press("Space")


def assert_words_are_apart(page):
    for one, other in itertools.combinations(found := words(page), 2):
        (first, last), (others_first, others_last) = np.array(one["box"]), np.array(other["box"])
        overlaps = (first < others_last).all() and (others_first < last).all()
        assert not (overlaps and one["id"] == other["id"]), (one, other)
    for word in found:
        assert np.min(word["box"]) >= 0 and np.less_equal(word["box"], word["size"]).all(), word


def test_nearer_cells_make_the_route_faint_until_the_levels_are_apart(page):
    assert page.title() == page.inner_text("h1") == AWKWARD_TITLE
    assert page.inner_text("#notes") == ""
    shot = Shot(page)
    assert shot.shows(BEHIND, RED) and shot.shows((0, 0, 0), YELLOW)
    toggle(page, "Levels apart")
    shot = Shot(page)
    assert not shot.shows(BEHIND, RED) and not shot.shows((0, 0, 0), YELLOW)
    assert shot.shows((1.6, 3, 4), RED)  # in the nearest cell
    faint = shot.at(BEHIND)
    toggle(page, "route")
    assert faint[0] > Shot(page).at(BEHIND)[0] + 0.15
    assert {"S", "E"} < set(texts(page)) and "minute 0" not in texts(page)


def test_an_opacity_just_under_1_is_just_a_little_fainter(page):
    toggle(page, "Levels apart")
    opaque = Shot(page).pixels
    page.get_by_label("Opacity of the space within reach").fill("0.9")
    change = np.abs(Shot(page).pixels - opaque).max(axis=2)
    assert np.count_nonzero(change > 0.01) > 3_000
    assert np.quantile(change[change > 0.01], 0.9) < 0.12


def test_a_cut_opens_towards_the_eye_and_takes_its_marks_with_it(page):
    def is_white(shot, cell):
        return shot.at(cell).min() > 0.95

    page.select_option("#cut-axis", label="column")
    assert page.inner_text("#cut-place") == "at column 2"
    shot, left, right = Shot(page), (2, 3, 0), (2, 0, 4)
    assert is_white(shot, right) and not is_white(shot, left)
    assert {"S", "E"} & set(texts(page)) == {"S"}
    drag(page, 125)
    shot, left, right = Shot(page), (2, 0, 0), (2, 2, 4)
    assert is_white(shot, left) and not is_white(shot, right)
    assert {"S", "E", "minute 0"} & set(texts(page)) == {"E"}


def test_the_marker_steps_and_plays_at_the_chosen_speed(page):
    page.fill("#slider", "3")
    page.click("#back")
    assert page.inner_text("#place") == "minute 2 of 11: level 0, row 0, column 2"
    shot = Shot(page)
    assert shot.shows((0, 0, 1), BLACK) and shot.shows((0, 0, 2), YELLOW)
    played_briefly = """async speed => {
      const frame = () => new Promise(requestAnimationFrame);
      [byId('speed').value, byId('slider').value] = [speed, 0];
      byId('slider').oninput();
      byId('play').click();
      for (let count = 0; count < 3; count++) await frame();
      const step = byId('slider').valueAsNumber;
      byId('back').click();
      return [step, byId('play').textContent];
    }"""
    assert page.evaluate(played_briefly, 1) == [0, "Play"]
    assert page.evaluate(played_briefly, 500) == [11, "Play"]


def test_the_view_turns_and_zooms_by_mouse_touch_and_keys(page):
    for gesture in [
        lambda: page.press("#view", "ArrowLeft"),
        lambda: page.press("#view", "+"),
        lambda: (page.mouse.move(200, 200), page.mouse.wheel(0, -200)),
        lambda: touch(page, (-40, 40)),
        lambda: touch(page, (-30, -60), (30, 60)),
    ]:
        before = pixel_of(page, (2, 3, 0)).tolist()
        gesture()
        moved = "([x, y]) => Math.hypot(...plus(view.projection()([2, 3, 0]), [x, y], -1)) > 3"
        page.wait_for_function(moved, arg=before)


def test_tab_reaches_every_control_and_each_shows_its_focus(page):
    page.select_option("#cut-axis", label="row")
    count = page.locator(":is(button, input, select, #view):visible").count()
    page.focus("#play")
    page.keyboard.press("Shift+Tab")
    focused = """() => {
      const {outlineStyle, outlineWidth} = getComputedStyle(document.activeElement);
      return [document.activeElement.tagName, outlineStyle, outlineWidth];
    }"""
    for _ in range(count):
        tag, *outline = page.evaluate(focused)
        assert tag != "BODY" and outline == ["solid", "3px"]
        page.keyboard.press("Tab")
    assert count > 20


def test_a_saved_picture_is_labelled_and_named_after_the_input(page):
    with page.expect_download() as saving:
        written = "".join(word["text"] for word in words(page, "byId('save').onclick()"))
    assert saving.value.suggested_filename == "a-nosuch-b-amp-script-img-src-x-view-txt.png"
    assert AWKWARD_TITLE in written and "11 minutes" in written and "minute 0" not in written
    red, _, blue, _ = imread(saving.value.path(), format="png").T
    assert np.count_nonzero((red > blue + 0.05) & (red < 0.7)) > 20_000  # the rock


def test_following_clears_the_way_to_the_marker_in_a_maze(show):
    grid, start, goal = generated("maze", 30)
    cells = grid.route(start, goal).cells
    step = int(np.abs(cells - 12).sum(axis=1).argmin())  # deep inside
    page = show(grid, start, goal)
    page.fill("#slider", str(step))
    assert not Shot(page).shows(cells[step], YELLOW)
    middle = pixel_of(page, (14.5, 14.5, 14.5))
    toggle(page, "Follow the marker")
    page.click("#next")
    assert Shot(page).shows(cells[step + 1], YELLOW)
    assert pixel_of(page, cells[step + 1]) == pytest.approx(middle)
    toggle(page, "Levels apart")  # as in a scan, where a shaft is cleared
    assert Shot(page).shows(cells[step + 1], YELLOW)


def test_a_thin_vessel_is_in_one_piece_round_its_route(show):
    grid, start, goal = thin_vessel()
    page = show(grid, start, goal)
    toggle(page, "route")
    pixels = Shot(page).pixels
    pieces, _ = ndimage.label(np.ptp(pixels, axis=2) > 0.08, np.ones((3, 3)))  # of any colour
    cells = grid.route(start, goal).cells[20:-20]  # the rings at the ends have white edges
    x, y = np.array(page.evaluate("cells => cells.map(view.projection())", cells.tolist()), int).T
    assert len(set(pieces[y, x])) == 1 and pieces[y, x].all()


def test_a_centreline_has_its_radius_plotted_and_fits_a_phone(show):
    scan = load(EXAMPLES / "vessel.nii.gz", open=">=80")
    line = scan.centreline((68, 12, 8), (12, 12, 31))
    page = show(scan, line=line)
    assert page.inner_text("header p").startswith(f"Centreline of length {line.length:.6g} mm")
    page.click("#narrowest")
    along, radius = line.along[line.narrowest], line.radius.min()
    i, j, k = line.cells[line.narrowest]
    place = f"{along:.4g} mm along, radius {radius:.3g} mm: i index {i}, j index {j}, k index {k} ("
    assert page.inner_text("#place").startswith(place)
    chart = page.locator("#chart")
    chart.click(position={"x": chart.bounding_box()["width"] - 5, "y": 40})
    assert page.input_value("#slider") == str(line.steps)
    drawn(page)
    plot = imread(io.BytesIO(chart.screenshot()))[..., :3]
    _, columns = np.nonzero(np.abs(plot - np.array(YELLOW) / 255).max(axis=2) < 0.06)
    assert columns.min() > 0.9 * plot.shape[1]

    for width in (390, 320):
        page.set_viewport_size({"width": width, "height": 640})
        assert drawn(page).evaluate("document.documentElement.scrollWidth") == width
        names = {"mm along i, + is right", "mm along j, + is anterior", "mm along k, + is superior"}
        assert names | {"S", "E", "narrowest", "radius (mm)"} < set(texts(page))
        for _ in range(4):
            assert_words_are_apart(page)
            page.evaluate("view.drag(90, 25)")
        page.evaluate("view.reset()")
    controls = "[...document.querySelectorAll('button, input, select, canvas, output')]"
    boxes = page.evaluate(f"{controls}.map(each => each.getBoundingClientRect().toJSON())")
    for one, other in itertools.combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        assert min(across, min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])) <= 0


def test_costs_show_with_a_scale_and_a_link_has_two_ends_and_no_line(show):
    cost = np.ones((6, 7, 12))
    cost[:, :, 2], cost[:3, 3:, 7] = np.inf, 9
    page = show(Grid(cost=cost, links=[((5, 6, 0), (0, 6, 4), 1)]), (5, 0, 0), (0, 6, 11))
    assert {"cost of a cell", "9", "link 1 in", "link 1 out"} < set(texts(page))
    shot = Shot(page)
    red, green, blue = shot.at((2, 6, 7))
    assert blue > red + 0.15 and red > green
    assert shot.shows((5, 6, 0), RED) and shot.shows((0, 6, 4), RED)
    assert not shot.shows((1.5, 6, 2.8), RED, reach=2)
    page.select_option("#coding", "distance")
    page.fill("#slider", "7")
    assert page.inner_text("#place").endswith("level 0, row 6, column 4")
    assert "cost of a cell" not in texts(page)


def test_a_trapped_start_shows_all_that_it_reaches_at_once(show):
    passable = np.ones((40, 40, 40), bool)
    passable[10:30, 10:30, 10:30] = False
    passable[20, 20, 14:26] = True
    page = show(Grid(passable), (20, 20, 14), (0, 0, 0))
    assert "Trapped" in page.inner_text("header") and not page.is_visible("#slider")
    red, _, blue = Shot(page).at((20, 20, 25))
    assert blue > red + 0.25


def test_a_flat_page_is_the_right_way_up_and_numbers_its_cells(show):
    frame = replace(Frame.named("xy"), axes=("<i>$x", "y"), unit="um", spacing=(2, 2))
    page = show(
        in_frame(np.array([[1, 0, 1], [1, 1, 1]], bool), frame), (0, 0), (0, 2), distances=True
    )
    page.fill("#slider", "3")
    place = "<i>$x index 1, y index 2 (2, 4 µm from the first cell)"
    assert page.inner_text("#place") == f"step 3 of 4: {place}"
    assert {"µm along <i>$x", "S", "E", "step 3"} < set(texts(page))
    assert_words_are_apart(page)
    first, last = pixel_of(page, [0, 0, 0]), pixel_of(page, [0, 2, 1])
    side = last[0] - first[0]
    assert side > 50 and last[1] - first[1] == pytest.approx(2 * side)
    assert Shot(page).shows((0, 1, -0.3), (69, 65, 61))  # rock
    middles = [np.mean(word["box"], axis=0) for word in words(page) if word["text"] == "4"]
    x, y = pixel_of(page, [0, 1, 1]).tolist()
    page.hover("#view", position={"x": x, "y": y})
    assert page.get_attribute("#view", "title").endswith("distance from the start (µm): 4")
    assert any(np.allclose(middle, (x, y), atol=3) for middle in middles)


def test_a_walker_steps_whole_steps_and_no_line_joins_the_sides_of_a_seam(show):
    passable = np.ones((4, 7), bool)
    passable[0], passable[:, 3], passable[1, 6] = False, False, False
    page = show(Grid(passable, moves=Walk(), wrap=1), (1, 2), (1, 4))
    shot = Shot(page)
    assert shot.shows((0, 1, 0.5), RED) and shot.shows((0, 2, 5.5), RED)
    assert not shot.shows((0, 2, 3), RED) and not shot.shows((0, 1.5, 3), RED)
    page.fill("#slider", "3")
    assert page.inner_text("#place") == "step 3 of 5: row 2, column 6"


def test_the_notebook_figure_keeps_its_title_as_text_and_has_controls(context, tmp_path):
    pictures.interactive(*tower(), title=AWKWARD_TITLE).write_html(tmp_path / "figure.html")
    with opened(context, tmp_path / "figure.html", ready=".annotation-text") as page:
        assert page.text_content(".gtitle") == AWKWARD_TITLE
        rail = page.locator(".slider-rail-touch-rect")
        rail.click(position={"x": rail.bounding_box()["width"] / 2, "y": 10}, force=True)
        expect(page.locator(".annotation-text")).to_have_text(["minute 9", "S", "E"])
        page.locator(".updatemenu-button", has_text="Hide the route").click()
        expect(page.locator(".annotation-text")).to_have_text(["S", "E"])


def test_the_page_works_in_firefox(sample_file, tmp_path):
    """With no display Firefox has no WebGL, so this checks all but the drawing of the cells."""
    program = shutil.which("firefox-esr")
    if program is None:
        pytest.skip("there is no firefox-esr on PATH to open the page in")
    with firefox(program, tmp_path) as send:

        def value(script):
            return send("ExecuteScript", script="return window.eval(arguments[0])", args=[script])

        send("Navigate", url=sample_file.as_uri())
        wait_until(lambda: value("byId('view').ariaBusy") == "false")
        first = value("view.projection()([2, 3, 0])")
        stroke = [
            {"type": "pointerMove", "x": 300, "y": 250},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": 200, "y": 250},
            {"type": "pointerUp", "button": 0},
        ]
        send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": stroke}])
        value("byId('next').click()")
        wait_until(lambda: value("byId('view').ariaBusy") == "false")
        assert value("byId('place').value") == "minute 1 of 11: level 0, row 0, column 1"
        assert abs(value("view.projection()([2, 3, 0])")[0] - first[0]) > 10
        assert ("no WebGL" in value("byId('notes').textContent")) == value("!cells.gl")
