"""The HTML page, opened from a file in real Chromium and Firefox.

Opening a page takes seconds, so most tests share one, and reset it.
"""

import contextlib
import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from firefox import firefox, wait_until
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright
from test_drawings import AWKWARD_TITLE, generated, in_frame, save, tower

from voxpath import Grid, pictures
from voxpath.frame import Frame
from voxpath.pictures import _surface

PATIENCE_MS = 60_000  # without a graphics card, WebGL is slow
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
    # With one process for all pages, only the first has to compile Plotly.
    "--renderer-process-limit=1",
    "--disable-site-isolation-trials",
]
DESKTOP = {"width": 720, "height": 500}
# The camera that Plotly really draws with, which is not always the one in its layout.
CAMERA = "Object.values(plot._fullLayout.scene._scene.getCamera().eye)"
# All the text that is drawn on a canvas during one call.
TEXTS_DRAWN = """async action => {
  const texts = [], pen = CanvasRenderingContext2D.prototype, fillText = pen.fillText;
  pen.fillText = function (...given) { texts.push(given[0]); fillText.apply(this, given); };
  await eval(action);
  pen.fillText = fillText;
  return texts;
}"""


@pytest.fixture(scope="module")
def context():
    """One for all pages, since a later page then opens sooner."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH to open the page in")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        with browser.new_context(viewport=DESKTOP, offline=True, has_touch=True) as context:
            context.set_default_timeout(PATIENCE_MS)
            yield context


@contextlib.contextmanager
def opened(context, path, ready="#view[aria-busy=false]"):
    """Yield the page, then check that it logged no error and asked for nothing but itself."""
    errors, requests = [], []
    with context.new_page() as page:
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector(ready)
        yield page
    assert errors == []
    assert [url for url in requests if not url.startswith("blob:")] == [path.as_uri()]


@pytest.fixture(scope="module")
def tower_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "tower.html"
    save(path, *tower(), AWKWARD_TITLE)
    return path


@pytest.fixture(scope="module")
def tower_page(context, tower_file):
    with opened(context, tower_file) as page:
        yield page


@pytest.fixture
def page(tower_page):
    tower_page.set_viewport_size(DESKTOP)
    tower_page.evaluate("byId('reset').click(); byId('slider').value = 0; byId('slider').oninput()")
    return drawn(tower_page)


def drawn(page):
    """Wait until all changes have been drawn. A new size is noticed only in the next frame."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_function("byId('view').ariaBusy === 'false'")
    return page


def camera(page):
    return drawn(page).evaluate(CAMERA)


def texts(page):
    return drawn(page).evaluate(TEXTS_DRAWN, "drawStale()")


def pixels(page):
    """Return the red, green and blue of the view, above its colour bar."""
    box = drawn(page).locator("#view").bounding_box()
    shot = page.screenshot(clip=box | {"height": box["height"] - 60})
    return imread(io.BytesIO(shot))[..., :3].T


def pixel_of(page, cell):
    """Return where a cell is in the window."""
    box = drawn(page).locator("#view").bounding_box()
    return np.add(page.evaluate("cell => view.projection()(cell)", cell), (box["x"], box["y"]))


def touch(page, *strokes):
    """Move each finger from one place to another, given from the middle of the view."""
    box = page.locator("#view").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    session = page.context.new_cdp_session(page)
    for kind, places in zip(
        ("Start", "Move", "End"), [*zip(*strokes, strict=True), []], strict=True
    ):
        points = [{"x": x + right, "y": y, "id": finger} for finger, right in enumerate(places)]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})


def drag(page):
    page.mouse.move(300, 250)
    page.mouse.down()
    page.mouse.move(200, 230)
    page.mouse.up()


def test_the_page_draws_the_route_in_its_passage_and_steps_along_it(page):
    assert page.title() == page.inner_text("h1") == AWKWARD_TITLE
    assert page.inner_text("#notes") == ""
    red, green, blue = before = pixels(page)
    assert np.count_nonzero((red > green + 0.5) & (red > blue + 0.4)) > 300  # the route
    assert np.count_nonzero(blue > red + 0.2) > 1_000  # the far end of its passage
    assert texts(page) == ["S", "E", "minute 0"]

    page.fill("#slider", "11")
    page.click("#back")
    expect(page.locator("#place")).to_have_text("minute 10 of 18: level 0, row 3, column 1")
    assert texts(page) == ["S", "E", "minute 10"]
    was_red_is_black = (before[0] > before[1] + 0.5) & (pixels(page).max(axis=0) < 0.2)
    assert np.count_nonzero(was_red_is_black) > 150  # the part walked


def test_play_runs_to_the_end_and_a_step_by_hand_pauses_it(page):
    page.fill("#slider", "16")
    page.click("#play")
    expect(page.locator("#place")).to_contain_text("minute 18 of")
    expect(page.locator("#play")).to_have_text("Play")
    page.evaluate("byId('play').click(); byId('next').click(); byId('next').click()")
    page.evaluate("byId('play').click(); byId('back').click()")
    page.wait_for_timeout(400)
    assert (page.inner_text("#play"), page.input_value("#slider")) == ("Play", "1")


GESTURES = {
    "drag during Play": lambda page: (page.click("#play"), drag(page)),
    "scroll": lambda page: (page.mouse.move(300, 250), page.mouse.wheel(0, -200)),
    "touch": lambda page: touch(page, (-40, 40)),
}


@pytest.mark.parametrize("gesture", GESTURES)
def test_the_view_stays_where_it_was_put(page, gesture):
    first = camera(page)
    GESTURES[gesture](page)
    page.wait_for_function(f"first => Math.abs({CAMERA}[0] - first[0]) > 0.1", arg=first)
    moved = camera(page)
    page.click("#next")
    page.evaluate("redraw('traces')")  # as a cut does
    assert camera(page) == pytest.approx(moved)


def test_the_route_is_drawn_where_plotly_has_its_cells(page):
    drag(page)
    page.keyboard.press("Shift+ArrowLeft")
    label = {"z": 2, "y": 3, "x": 5, "text": "here", "showarrow": False}
    drawn(page).evaluate("label => Plotly.relayout(plot, {'scene.annotations': [label]})", label)
    box = page.locator(".annotation-text-g .bg").bounding_box()
    middle = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
    assert pixel_of(page, [2, 3, 5]) == pytest.approx(middle, abs=2)
    page.evaluate("Plotly.relayout(plot, {'scene.annotations': []})")


def test_the_keyboard_alone_turns_zooms_and_hides(page):
    first = camera(page)
    page.focus("#play")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("+")
    assert camera(page) == pytest.approx(np.divide(first, 1.25))
    page.keyboard.press("0")
    page.keyboard.press("ArrowLeft")
    turned = camera(page)
    assert (turned[2], turned[0] > first[0] + 0.1) == (pytest.approx(first[2]), True)
    page.get_by_role("checkbox", name="route").press("Space")
    assert texts(page) == []
    page.keyboard.press("Space")
    assert len(texts(page)) == 3


@pytest.mark.parametrize("width", [390, 320])
def test_a_phone_has_all_in_view_and_can_pinch(page, width):
    page.set_viewport_size({"width": width, "height": 640})
    assert drawn(page).evaluate("document.documentElement.scrollWidth") == width
    view, slider, key = (page.locator(id).bounding_box() for id in ("#view", "#slider", "#parts"))
    assert slider["width"] >= 60 and slider["y"] + slider["height"] <= 640
    assert key["y"] > view["y"] + view["height"]
    for corner in np.argwhere(np.ones((2, 2, 2))) * (3, 4, 6) - 0.5:
        x, y = pixel_of(page, corner.tolist())
        assert 30 < x < width - 30 and view["y"] < y < view["y"] + view["height"] - 60
    first = camera(page)
    touch(page, (-30, -60), (30, 60))
    page.wait_for_function("view.zoom > 1.99")
    assert np.linalg.norm(camera(page)) == pytest.approx(np.linalg.norm(first) / 2, rel=0.1)


def test_a_cut_shows_a_closed_section_and_rock_has_an_opacity(page):
    rock = ~tower()[0].passable
    page.get_by_label("Opacity of the rock").fill("0.5")
    page.select_option("#cut-axis", label="column")
    page.fill("#cut", "3")
    assert page.inner_text("#cut-place") == "at column 2"
    meshes = drawn(page).evaluate("plot.data.filter(trace => trace.name === 'rock')")
    for axis, mesh in enumerate(meshes):
        corners = np.c_[mesh["z"], mesh["y"], mesh["x"]].reshape(-1, 4, 3)
        sides = np.ptp(corners, axis=1)
        area = np.delete(sides, axis, axis=1).prod(axis=1).sum()
        assert area == pytest.approx(np.diff(np.pad(rock[..., :3], 1), axis=axis).sum())
    assert [mesh["opacity"] for mesh in meshes] == [0.5] * 3
    page.fill("#cut", "6")
    page.get_by_role("checkbox", name="rock").uncheck()


def test_a_saved_picture_is_labelled_and_named_after_the_input(page):
    with page.expect_download() as saving:
        words = "".join(page.evaluate(TEXTS_DRAWN, "byId('save').onclick()"))
    assert saving.value.suggested_filename == "a-nosuch-b-amp-script-img-src-x-view-txt.png"
    assert AWKWARD_TITLE in words and "18 minutes" in words and "minute 0" not in words
    red, _, blue, _ = imread(saving.value.path(), format="png").T
    assert np.count_nonzero(blue > red + 0.2) > 8_000  # Plotly's part is in it


def test_a_flat_page_is_the_right_way_up_and_numbers_its_cells(context, tmp_path):
    grid = Grid(np.array([[1, 0, 1], [1, 1, 1]], bool))
    frame = replace(Frame.named("xy"), axes=(AWKWARD_TITLE, "y"), unit="<i>%{x}")
    save(tmp_path / "page.html", in_frame(grid.passable, frame), (0, 0), (0, 2), distances=True)
    with opened(context, tmp_path / "page.html") as page:
        assert page.text_content(".xtitle") == f"{AWKWARD_TITLE} (<i>%{{x}})"
        page.fill("#slider", "3")
        expect(page.locator("#place")).to_have_text(f"step 3 of 4: {AWKWARD_TITLE} 1, y 2")
        assert texts(page) == ["1", "2", "3", "S", "E", "step 3"]
        first, last = pixel_of(page, [0, 0, 0]), pixel_of(page, [0, 2, 1])
        side = last[0] - first[0]
        assert side > 50 and last[1] - first[1] == pytest.approx(2 * side)
        touch(page, (-30, -60), (30, 60))
        page.wait_for_function("view.zoom > 1.99")
        page.click("#next")
        page.mouse.move(*pixel_of(page, [0, 1, 1]))
        expect(page.locator(".hovertext")).to_have_text(
            f"{AWKWARD_TITLE} 1 <i>%{{x}}, y 1 <i>%{{x}}: 2"
        )


def test_a_tiny_pocket_shows_and_has_no_slider(context, tmp_path, monkeypatch):
    monkeypatch.setattr(_surface, "MAX_BLOCKS", 1_000)
    passable = np.ones((40, 40, 40), bool)
    passable[10:30, 10:30, 10:30] = False
    passable[20, 20, 20] = True
    save(tmp_path / "page.html", Grid(passable), (20, 20, 20), (0, 0, 0))
    with opened(context, tmp_path / "page.html") as page:
        assert "Trapped" in page.inner_text("header")
        assert not page.is_visible("#slider")
        assert page.inner_text("#notes").startswith("The rock is drawn coarser")
        box = page.locator("#view").bounding_box()
        x, y = (pixel_of(page, [20, 20, 20]) - (box["x"], box["y"])).round().astype(int)
        red, _, blue = pixels(page)[:, x, y]
        assert blue > red + 0.3


def test_a_long_route_is_a_small_page(tmp_path):
    assert save(tmp_path / "page.html", *generated("corridor", 30)).steps > 6000
    assert (tmp_path / "page.html").stat().st_size < 6e6


def test_the_notebook_figure_keeps_its_title_as_text_and_has_controls(context, tmp_path):
    pictures.interactive(*tower(), title=AWKWARD_TITLE).write_html(tmp_path / "figure.html")
    with opened(context, tmp_path / "figure.html", ready=".annotation-text") as page:
        assert page.text_content(".gtitle") == AWKWARD_TITLE
        rail = page.locator(".slider-rail-touch-rect")
        rail.click(position={"x": rail.bounding_box()["width"] / 2, "y": 10}, force=True)
        expect(page.locator(".annotation-text")).to_have_text(["minute 9", "S", "E"])
        page.locator(".updatemenu-button", has_text="Hide the route").click()
        expect(page.locator(".annotation-text")).to_have_count(0)


def test_the_page_works_in_firefox(tower_file, tmp_path):
    """With no display Firefox has no WebGL, so this checks all but the drawing of the shapes."""
    program = shutil.which("firefox-esr")
    if program is None:
        pytest.skip("there is no firefox-esr on PATH to open the page in")
    with firefox(program, tmp_path) as send:

        def value(script):
            return send("ExecuteScript", script="return window.eval(arguments[0])", args=[script])

        send("Navigate", url=tower_file.as_uri())
        wait_until(lambda: value("byId('view').ariaBusy") == "false")
        first = value("view.projection()([2, 0, 0])")
        drag = [
            {"type": "pointerMove", "x": 300, "y": 250},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": 200, "y": 250},
            {"type": "pointerUp", "button": 0},
        ]
        send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": drag}])
        value("byId('next').click()")
        wait_until(lambda: value("byId('view').ariaBusy") == "false")
        assert value("byId('place').value") == "minute 1 of 18: level 0, row 0, column 1"
        assert abs(value("view.projection()([2, 0, 0])")[0] - first[0]) > 10
        assert value("plot.data.filter(trace => trace.i?.length).length") == 3
