// Puts the page together: the controls, and the order in which things are drawn.

const REST_MILLISECONDS = 150; // after the last change, until a rough picture is drawn sharp
const MOST_LEVELS_APART = 64;
const MOST_LEVELS_APART_AT_FIRST = 5; // of a dungeon
const CAN_BE_APART = !picture.isFlat && SHAPE[0] <= MOST_LEVELS_APART && BLOCK_SIDES[0] === 1;
const PREFERS_PLANS = CAN_BE_APART && picture.isDungeon && !picture.isWalked;

const view = new View();
let coding = picture.codings[0];
let cells = null; // a Plan or a Solid
let player = null;
let [nextFrame, restTimer] = [null, null];

// Changes that arrive before the next frame are drawn as one.
function redraw() {
  byId("view").ariaBusy = "true";
  clearTimeout(restTimer);
  nextFrame ??= requestAnimationFrame(() => {
    nextFrame = null;
    draw("moving");
    sharpenLater();
  });
}

function sharpenLater() {
  byId("view").ariaBusy = String(cells.isRough);
  if (!cells.isRough) return;
  restTimer = setTimeout(() => {
    draw("resting");
    sharpenLater();
  }, REST_MILLISECONDS);
}

// With a `progress` of null, there is no marker.
function draw(pace, progress = player.progress, sharpness = devicePixelRatio) {
  const { clientWidth: width, clientHeight: height } = byId("view");
  const pen = freshPen(byId("view"), sharpness);
  const labels = new Labels(pen, width, height - SCALE_PIXELS.height);
  view.resize(width, height);
  view.followed = byId("follow").checked ? pointAt(player.progress) : null;
  view.middle = view.followed ?? view.middle;

  pen.save();
  pen.beginPath();
  pen.rect(0, 0, labels.width, labels.height);
  pen.clip();
  if (!picture.isFlat) drawBox(pen, view);
  cells.draw(pen, view, coding, pace);
  const writeMarks = drawMarks(labels, view, cells, coding, progress);
  drawRulers(labels, view);
  writeMarks();
  pen.restore();
  if (showsShades(coding)) drawScale(pen, width, height, coding.scale);
  if (!byId("chart").hidden) drawChart(progress, sharpness);
}

function notes() {
  return [...picture.notes, cells.note].filter(Boolean);
}

function arrangeParts() {
  view.isApart = byId("apart").checked;
  if (byId("follow").checked) view.closeIn();
  showFirstParts(coding, view.isApart);
  fillKey(coding, redraw);
  redraw();
}

function setUpParts() {
  const [apart, chooser] = [byId("apart"), byId("coding")];
  apart.parentElement.hidden = !CAN_BE_APART;
  apart.checked = PREFERS_PLANS && SHAPE[0] <= MOST_LEVELS_APART_AT_FIRST;
  apart.onchange = arrangeParts;
  chooser.parentElement.hidden = picture.codings.length < 2;
  for (const { name } of picture.codings) chooser.add(new Option(name));
  chooser.onchange = () => {
    coding = picture.codings[chooser.selectedIndex];
    arrangeParts();
  };
  arrangeParts();
}

function setUpCut() {
  const [chooser, slider] = [byId("cut-axis"), byId("cut")];
  chooser.parentElement.hidden = false;
  for (const axis of picture.fileOrder) chooser.add(new Option(picture.axes[axis].name, axis));
  slider.oninput = () => {
    const axis = picture.axes[chooser.value];
    view.cut = axis ? { axis: Number(chooser.value), index: slider.valueAsNumber } : null;
    slider.ariaValueText = axis ? `at ${axis.indexName} ${slider.value}` : "";
    byId("cut-place").value = slider.ariaValueText;
    redraw();
  };
  chooser.onchange = () => {
    byId("cutter").hidden = !chooser.value;
    slider.max = (SHAPE[chooser.value] ?? 1) - 1;
    slider.value = Math.floor(slider.max / 2);
    slider.oninput();
  };
}

// In a dungeon, the marker is easiest to follow on the plan of its level.
function setUpFollowing() {
  const [follow, apart] = [byId("follow"), byId("apart")];
  let before = null;
  follow.onchange = () => {
    if (follow.checked) before = { zoom: view.zoom, middle: view.middle, isApart: apart.checked };
    if (PREFERS_PLANS && !before.isApart) {
      apart.checked = follow.checked;
      arrangeParts();
    }
    if (follow.checked) {
      view.closeIn();
      player.slowDown();
    } else {
      Object.assign(view, { zoom: before.zoom, middle: before.middle });
    }
    redraw();
  };
}

// The mouse's tip names the place on the route that it is on, or else the cell of a flat grid.
function describePixel([x, y]) {
  if (!picture.isFlat) {
    const pixels = route.stops.map(stop => route.points[stop]).map(view.projection());
    const step = pixels.findIndex(pixel => Math.hypot(pixel[0] - x, pixel[1] - y) < RING_PIXELS);
    return step < 0 || !route.isShown ? "" : describeStep(step);
  }
  const cell = view.cellAt([x, y]).map(Math.round).with(0, 0);
  if (cell.some((at, axis) => at < 0 || at >= SHAPE[axis])) return "";
  const at = cell[1] * SHAPE[2] + cell[2];
  if (!coding.values || coding.codes[at] < picture.shades[0]) return describePlace(cell);
  return `${describePlace(cell)}; ${coding.scale.name}: ${written(coding.values[at], 6)}`;
}

function save() {
  const progress = player.progress || null; // a marker that never moved is left out
  const lines = [route.points.length ? route : [], progress ? walkedPart : []].flat();
  const key = [...lines, ...picture.ends, ...coding.parts].filter(part => part.colour);
  const cut = view.cut ? [`Cut ${byId("cut-place").value}.`] : [];
  draw("saving", progress, SAVED_SCALE);
  const drawings = [byId("view"), byId("chart")].filter(canvas => !canvas.hidden);
  savePicture(drawings, [...notes(), ...cut], key.filter(part => part.isShown));
  redraw();
}

async function start() {
  for (const each of picture.codings) {
    each.codes = new Uint8Array(await unpacked(each.codes));
    each.values &&= new Float32Array(await unpacked(each.values));
  }
  cells = picture.isFlat ? new Plan() : new Solid(redraw);
  player = new Player(redraw);
  byId("hint").textContent = cells.hint;
  byId("notes").textContent = notes().join(" ");
  setUpParts();
  setUpFollowing();
  if (!picture.isFlat) setUpCut();

  const canvas = byId("view");
  view.resize(canvas.clientWidth, canvas.clientHeight);
  listenForGestures(canvas, view, redraw);
  canvas.onmousemove = event => {
    if (!event.buttons) canvas.title = describePixel(pixelOf(event, canvas));
  };
  const moves = {
    "zoom-in": () => zoomAt(view, ZOOM_STEP),
    "zoom-out": () => zoomAt(view, 1 / ZOOM_STEP),
    reset: () => view.reset(),
  };
  for (const [id, move] of Object.entries(moves)) {
    byId(id).onclick = () => {
      move();
      redraw();
    };
  }
  byId("save").onclick = save;
  new ResizeObserver(redraw).observe(canvas);
}

start();
