"""Opening a page in Chromium, and reading what it has drawn: its pixels, and its words."""

import contextlib
import io

import numpy as np
from matplotlib.image import imread

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
    "--renderer-process-limit=1",
    "--disable-site-isolation-trials",
]
# Each text that is drawn on a canvas during one call: the canvas, and the box that the ink fills.
_WORDS_DRAWN = """action => {
  const words = [], pen = CanvasRenderingContext2D.prototype, fillText = pen.fillText;
  pen.fillText = function (text, x, y) {
    const ink = this.measureText(text), move = (x, y) => this.getTransform().transformPoint({x, y});
    const first = move(x - ink.actualBoundingBoxLeft, y - ink.actualBoundingBoxAscent);
    const last = move(x + ink.actualBoundingBoxRight, y + ink.actualBoundingBoxDescent);
    const {id, width, height} = this.canvas;
    words.push({text, id, size: [width, height], box: [[first.x, first.y], [last.x, last.y]]});
    fillText.call(this, text, x, y);
  };
  eval(action);
  pen.fillText = fillText;
  return words;
}"""
_DRAW_WITHOUT_LABELS = """() => {
  const {place} = Labels.prototype;
  Labels.prototype.place = () => null;
  draw("moving");
  Labels.prototype.place = place;
}"""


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


def drawn(page):
    """Wait until all changes have been drawn. A new size is noticed only in the next frame."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_function("byId('view').ariaBusy === 'false'")
    return page


def words(page, action="draw('moving')"):
    return page.evaluate(_WORDS_DRAWN, action)


def texts(page):
    return [word["text"] for word in words(page)]


def pixel_of(page, cell):
    """Return where a cell is in the view."""
    return np.array(page.evaluate("cell => view.projection()(cell)", np.asarray(cell).tolist()))


class Shot:
    """The screen's red, green and blue in the view, from 0 to 1.

    Labels are left out, since which cells they cover depends on the machine's fonts.
    """

    def __init__(self, page):
        self._page, box = page, drawn(page).locator("#view").bounding_box()
        page.evaluate(_DRAW_WITHOUT_LABELS)
        self.pixels = imread(io.BytesIO(page.screenshot(clip=box)))[..., :3]

    def at(self, cell):
        x, y = pixel_of(self._page, cell).astype(int)
        return self.pixels[y, x]

    def shows(self, cell, colour, reach=1):
        """Tell whether a pixel at a cell has just this colour, so that it is not faint."""
        x, y = pixel_of(self._page, cell).astype(int)
        near = self.pixels[y - reach : y + reach + 1, x - reach : x + reach + 1]
        return bool((np.abs(near - np.array(colour) / 255).max(axis=2) < 0.06).any())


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


def drag(page, right):
    page.mouse.move(220, 200)
    page.mouse.down()
    page.mouse.move(220 + right, 200)
    page.mouse.up()
