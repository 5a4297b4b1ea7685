// Turning, moving and zooming the view: by mouse, by touch and by keyboard.

const ZOOM_STEP = 1.25;
const KEY_PIXELS = 25; // an arrow key is a drag this long
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

// Zoom, and keep what lies at one pixel where it is.
function zoomAt(view, factor, [x, y] = [view.area.middleX, view.area.middleY]) {
  const [right, down] = [x - view.area.middleX, y - view.area.middleY];
  view.move(-right, -down);
  view.zoom = clamp(view.zoom * factor, 0.25, Math.max(view.longestSide, 4));
  view.move(right, down);
}

function pixelOf(event, element) {
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function listenForGestures(element, view, changed) {
  const pressed = new Map(); // where each finger, or the mouse, was last
  const pinch = () => {
    const [[x1, y1], [x2, y2]] = pressed.values();
    return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, gap: Math.hypot(x2 - x1, y2 - y1) || 1 };
  };

  element.onpointerdown = event => {
    element.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event, element));
  };
  element.onpointerup = element.onpointercancel = event => pressed.delete(event.pointerId);
  element.oncontextmenu = event => event.preventDefault(); // the right button moves the view
  element.onpointermove = event => {
    if (!pressed.has(event.pointerId)) return;
    const [[lastX, lastY], [x, y]] = [pressed.get(event.pointerId), pixelOf(event, element)];
    const before = pressed.size > 1 && pinch();
    pressed.set(event.pointerId, [x, y]);
    if (before) {
      const after = pinch();
      view.move(after.x - before.x, after.y - before.y);
      zoomAt(view, after.gap / before.gap, [after.x, after.y]);
    } else if (event.shiftKey || event.buttons > 1) {
      view.move(x - lastX, y - lastY);
    } else {
      view.drag(x - lastX, y - lastY);
    }
    changed();
  };

  element.addEventListener("wheel", event => {
    event.preventDefault();
    const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
    zoomAt(view, ZOOM_STEP ** -notches, pixelOf(event, element));
    changed();
  }, { passive: false });

  element.onkeydown = event => {
    if (event.ctrlKey || event.metaKey || event.altKey) return; // those are the browser's
    const pixels = ARROW_KEYS[event.key]?.map(way => way * KEY_PIXELS);
    if (pixels && event.shiftKey) view.move(...pixels);
    else if (pixels) view.drag(...pixels);
    else if (event.key in ZOOM_KEYS) zoomAt(view, ZOOM_KEYS[event.key]);
    else if (event.key === "0") view.reset();
    else return;
    event.preventDefault();
    changed();
  };
}
