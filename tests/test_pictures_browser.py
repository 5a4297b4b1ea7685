"""The HTML page, opened from a file in real Chromium."""

import contextlib
import io
import shutil

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright
from test_pictures_scenes import AWKWARD_TITLE, generated, marked, save, tower

from voxpath import Grid, pictures
from voxpath.formats import Frame
from voxpath.formats.outcome import Bounds

PATIENCE_MS = 60_000  # without a graphics card, WebGL is slow
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH to open the page in")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@contextlib.contextmanager
def opened(browser, path):
    """Yield the page, then check that it logged no error and asked for nothing but itself."""
    errors, requests = [], []
    with browser.new_context(viewport={"width": 800, "height": 720}, offline=True) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector(".annotation-text")
        yield page
    assert errors == []
    assert requests == [path.as_uri()]


def saved(tmp_path, scene, title=""):
    save(".html", tmp_path / "page.html", *scene, title)
    return tmp_path / "page.html"


def pixels(page):
    """Return the colours of the 3D view, to the right of its legend."""
    shot = page.screenshot(clip={"x": 200, "y": 120, "width": 600, "height": 500})
    return imread(io.BytesIO(shot))[..., :3].T


def marker_place(page, text):
    marker = page.locator(".annotation-text", has_text=text)
    expect(marker).to_have_text(text)
    return marker.bounding_box()


def marker_cell(page):
    return page.evaluate("[...'zyx'].map(axis => view.layout.scene.annotations[0][axis])")


def test_a_flat_page_steps_along_the_route(browser, tmp_path):
    grid = Grid(np.array([[1, 0, 1], [1, 1, 1]], bool))
    save(".html", tmp_path / "page.html", grid, (0, 0), (0, 2), "", Bounds(), Frame.named("xy"))
    with opened(browser, tmp_path / "page.html") as page:
        first = marker_place(page, "step 0")
        page.fill("#slider", "3")
        later = marker_place(page, "step 3")
        expect(page.locator("#place")).to_have_text("step 3 of 4: x 1, y 2")
        assert later["y"] - first["y"] == pytest.approx(2 * (later["x"] - first["x"]), abs=4)
        assert later["y"] > first["y"] + 100


def test_the_page_draws_the_route_and_steps_along_it(browser, tmp_path):
    with opened(browser, saved(tmp_path, tower(), AWKWARD_TITLE)) as page:
        assert page.title() == page.inner_text("h1") == AWKWARD_TITLE
        assert "coarser" not in page.inner_text("header")
        red, green, blue = pixels(page)
        assert np.count_nonzero((red > green + 0.3) & (red > blue + 0.15)) > 500  # the route
        assert np.count_nonzero(blue > red + 0.08) > 5_000  # its passage

        first_place = marker_place(page, "minute 0")
        page.fill("#slider", "4")
        assert abs(marker_place(page, "minute 4")["x"] - first_place["x"]) > 50
        assert marker_cell(page) == [0, 0, 4]
        page.click("#back")
        expect(page.locator("#place")).to_have_text("minute 3 of 18: level 0, row 0, column 3")

        page.fill("#slider", "16")
        page.click("#play")
        marker_place(page, "minute 18")
        expect(page.locator("#play")).to_have_text("Play")

        before = pixels(page)
        page.mouse.move(600, 300)
        page.mouse.down()
        page.mouse.move(450, 300, steps=3)
        page.mouse.up()
        assert any(np.mean(pixels(page) != before) > 0.1 for _ in range(20))  # it turns in a while
        page.click("#back")
        marker_place(page, "minute 17")
        assert np.mean(pixels(page) != before) > 0.1  # a step leaves the view turned


def test_a_long_route_is_a_small_page_that_reaches_every_minute(browser, tmp_path):
    grid, start, goal = scene = generated("corridor", 30)
    path = saved(tmp_path, scene)
    assert path.stat().st_size < 7e6
    with opened(browser, path) as page:
        page.fill("#slider", "6000")
        page.press("#slider", "ArrowRight")
        page.click("#next")
        marker_place(page, "minute 6002")
        assert marker_cell(page) == grid.route(start, goal).cells[6002].tolist()


def test_a_trapped_page_has_no_slider(browser, tmp_path):
    with opened(browser, saved(tmp_path, marked([["S.#E"]]))) as page:
        assert "Trapped" in page.inner_text("header")
        assert page.locator(".annotation-text").all_text_contents() == ["S", "E"]
        assert not page.is_visible("#slider")


def test_the_notebook_figure_keeps_its_title_as_text_and_has_a_slider(browser, tmp_path):
    pictures.interactive(*tower(), title=AWKWARD_TITLE).write_html(tmp_path / "figure.html")
    with opened(browser, tmp_path / "figure.html") as page:
        assert page.text_content(".gtitle") == AWKWARD_TITLE
        first_place = marker_place(page, "minute 0")
        rail = page.locator(".slider-rail-touch-rect").bounding_box()
        page.mouse.click(rail["x"] + rail["width"] / 2, rail["y"] + 10)
        assert marker_place(page, "minute 9")["y"] != first_place["y"]
