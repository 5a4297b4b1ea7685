// Puts the page together: the controls, and redrawing only what a change touches.
// Plotly draws the rulers, cells and shapes. `figure` and `picture` come from _page.py.

const stale = new Set(); // of "size", "camera", "traces" and "marks"
let view = null;

// Changes that arrive before the next frame are drawn as one.
function redraw(...what) {
  if (!stale.size) requestAnimationFrame(drawStale);
  for (const each of what) stale.add(each);
  byId("view").ariaBusy = "true";
}

async function drawStale() {
  const what = new Set(stale);
  stale.clear();
  const { clientWidth: width, clientHeight: height } = byId("view");
  const plot = byId("plot");
  view.area = areaWithin(width, height);
  const drawings = [];
  if (what.has("size")) drawings.push(Plotly.relayout(plot, { width, height, ...view.layout() }));
  else if (what.has("camera")) drawings.push(Plotly.relayout(plot, view.layout()));
  if (what.has("traces")) {
    const dots = picture.ends.filter(end => end.isShown && end.dots).map(end => end.dots);
    drawings.push(Plotly.react(plot, view.traces(dots), plot.layout));
    byId("notes").textContent = notes().join(" ");
  }
  const canvas = byId("marks");
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  drawMarks(pen, view, byId("slider").valueAsNumber);
  await Promise.all(drawings);
  byId("view").ariaBusy = String(stale.size > 0);
}

function areaWithin(fullWidth, fullHeight) {
  const { l: left, r: right, t: top, b: bottom } = figure.layout.margin;
  const [width, height] = [fullWidth - left - right, fullHeight - top - bottom];
  return { left, top, width, height, middleX: left + width / 2, middleY: top + height / 2 };
}

function notes() {
  const ofParts = view.parts.filter(part => part.isShown).map(part => part.note);
  return [...picture.notes, ...ofParts].filter(Boolean);
}

function addTo(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Add a line to the key. With `redrawn`, it gets a box that hides the part.
function addToKey(part, redrawn) {
  const label = addTo(byId("parts"), "label");
  const box = addTo(label, "input", { type: "checkbox", checked: part.isShown, hidden: !redrawn });
  box.onchange = () => {
    part.isShown = box.checked;
    redraw(redrawn);
  };
  const distanceColours = figure.layout.coloraxis.colorscale.map(([, colour]) => colour);
  addTo(label, "span", { className: "swatch" }).style.background =
    part.colour ?? `linear-gradient(to right, ${distanceColours})`;
  label.append(part.name);
  if (part.opacity === undefined) return;

  const row = addTo(byId("parts"), "div", { className: "row" });
  addTo(row, "small", { textContent: "opacity" });
  const range = { type: "range", min: 0.05, max: 1, step: 0.05, value: part.opacity };
  const slider = addTo(row, "input", { ...range, ariaLabel: `Opacity of the ${part.name}` });
  slider.oninput = () => {
    part.opacity = slider.valueAsNumber;
    part.isShown = box.checked = true;
    redraw("traces");
  };
}

function setUpCut() {
  const [chooser, slider] = [byId("cut-axis"), byId("cut")];
  for (const axis of picture.fileOrder) chooser.add(new Option(picture.axes[axis].name, axis));
  slider.oninput = () => {
    view.cut(Number(chooser.value), slider.valueAsNumber);
    byId("cut-place").value = view.cutWords && `at ${view.cutWords}`;
    redraw("traces");
  };
  chooser.onchange = () => {
    slider.max = picture.axes[chooser.value].cells;
    slider.value = slider.max;
    slider.oninput();
  };
  chooser.value = 0;
  chooser.onchange();
  byId("cutter").hidden = false;
}

// With the mouse on the route, its tip names that place.
function nameWhatIsUnder(event) {
  if (event.buttons || !view.area) return;
  const [x, y] = pixelOf(event, byId("view"));
  const pixels = routePart.isShown ? picture.route.map(view.projection()) : [];
  const step = pixels.findIndex(pixel => pixel && Math.hypot(pixel[0] - x, pixel[1] - y) < 6);
  byId("view").title = step < 0 ? "" : describeStep(step);
}

async function start() {
  const solids = await Promise.all(picture.solids.map(Blocks.unpack));
  // Plotly would take the end of a pinch for a double click, and undo the zoom.
  const config = { displayModeBar: false, doubleClick: false };
  await Plotly.newPlot(byId("plot"), [], figure.layout, config);
  view = picture.isFlat ? new PlanView() : new SolidView(solids);
  byId("hint").textContent = view.hint;

  const routes = picture.route.length ? [routePart] : [];
  const walked = { name: "the part walked", colour: WALKED_COLOUR, isShown: true };
  const grounds = Object.entries(picture.grounds).map(([name, colour]) =>
    ({ name, colour, isShown: true }));
  for (const part of view.parts) addToKey(part, "traces");
  for (const part of routes) addToKey(part, "marks");
  if (pieces.length) addToKey(walked);
  for (const end of picture.ends) addToKey(end, end.dots ? "traces" : "marks");
  for (const ground of grounds) addToKey(ground);

  setUpPlayer(() => redraw("marks"));
  listenForGestures(byId("view"), view, () => redraw("camera"));
  if (picture.isFlat) {
    byId("marks").style.pointerEvents = "none"; // so that Plotly names the cell under the mouse
  } else {
    setUpCut();
    byId("view").onmousemove = nameWhatIsUnder;
  }
  const moves = {
    "zoom-in": () => zoomAt(view, ZOOM_STEP),
    "zoom-out": () => zoomAt(view, 1 / ZOOM_STEP),
    reset: () => view.reset(),
  };
  for (const [id, move] of Object.entries(moves)) {
    byId(id).onclick = () => {
      move();
      redraw("camera");
    };
  }
  byId("save").onclick = () => {
    const step = byId("slider").valueAsNumber || null; // a marker that never moved is left out
    const parts = [routes, step ? walked : [], picture.ends, view.parts, grounds].flat();
    const cut = view.cutWords ? [`Cut at ${view.cutWords}.`] : [];
    const key = parts.filter(part => part.isShown && part.colour);
    return savePicture(view, [...notes(), ...cut], key, step);
  };
  redraw("size", "traces");
  new ResizeObserver(() => {
    const { width, height } = byId("plot").layout;
    if (width !== byId("view").clientWidth || height !== byId("view").clientHeight) redraw("size");
  }).observe(byId("view"));
}

start();
