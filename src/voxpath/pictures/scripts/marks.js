// What is drawn in front of Plotly's picture: the route, its marker, the letters and the numbers.
// So a solid shape never hides the route, and a step along it redraws no shape.

const WALKED_COLOUR = "#111111";
const MARKER_COLOUR = "#ffc400";
const POCKET_COLOUR = "#1f8fd6";
const POCKET_PIXELS = 6;
const MOST_NUMBERS_AT_ONCE = 150; // with more, only those on the cut are drawn

const routePart = { name: "route", colour: picture.routeColour, isShown: true };
for (const end of picture.ends) end.isShown = true;

// The route in pieces about a cell long, since only part of a long leg may be hidden.
const pieces = picture.route.slice(1).flatMap((to, step) => {
  const from = picture.route[step];
  const change = plus(to, from, -1);
  const count = Math.ceil(Math.max(...change.map(Math.abs)));
  const at = part => plus(from, change, part / count);
  return Array.from({ length: count }, (_, part) =>
    ({ step, from: at(part), middle: at(part + 0.5), to: at(part + 1) }));
});

// `step` is how far the route has been walked. With null, there is no marker.
function drawMarks(pen, view, step) {
  const project = view.projection();
  pen.save();
  pen.beginPath();
  pen.rect(view.area.left, view.area.top, view.area.width, view.area.height);
  pen.clip();
  Object.assign(pen, { lineCap: "round", lineJoin: "round" });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  drawPocket(pen, view, project);
  if (routePart.isShown) drawRoute(pen, view, project, step ?? 0);
  drawNumbers(pen, view, project);
  const startX = picture.ends[0]?.lettered.map(project)[0]?.[0];
  for (const end of picture.ends) {
    if (!end.isShown || (end.isOnRoute && !routePart.isShown)) continue;
    for (const pixel of end.lettered.map(project)) {
      const offset = [pixel?.[0] < startX ? -24 : 24, -26]; // away from the start
      drawLabel(pen, view.area, pixel, offset, end.letter, end.colour, "white");
    }
  }
  if (routePart.isShown && step !== null && pieces.length) {
    const [pixel, text] = [project(picture.route[step]), `${picture.stepName} ${step}`];
    drawLabel(pen, view.area, pixel, [-30, 36], text, MARKER_COLOUR, "black");
  }
  pen.restore();
}

// In a large grid, a trapped start's few cells would be specks. So each gets a square that shows.
function drawPocket(pen, view, project) {
  const isShown = view.parts.some(part => !part.colour && part.isShown);
  if (!isShown || view.cellPixels > 2 * POCKET_PIXELS) return;
  pen.fillStyle = POCKET_COLOUR;
  for (const [x, y] of picture.pocket.map(project).filter(Boolean)) {
    pen.fillRect(x - POCKET_PIXELS / 2, y - POCKET_PIXELS / 2, POCKET_PIXELS, POCKET_PIXELS);
  }
}

function drawRoute(pen, view, project, step) {
  const [toCome, walked] = [routePart.colour, WALKED_COLOUR].map(colour =>
    ({ colour, clear: new Path2D(), hidden: new Path2D() }));
  for (const piece of pieces) {
    const [from, to] = [project(piece.from), project(piece.to)];
    if (!from || !to || view.isCutAway(piece.middle)) continue;
    const paths = piece.step < step ? walked : toCome;
    const path = view.isBehindRock(piece.middle) ? paths.hidden : paths.clear;
    path.moveTo(...from);
    path.lineTo(...to);
  }
  const stroke = (path, strokeStyle, lineWidth, globalAlpha) =>
    Object.assign(pen, { strokeStyle, lineWidth, globalAlpha }).stroke(path);
  const width = pieces.length < 500 ? 3.5 : 2;
  for (const { hidden, colour } of [toCome, walked]) stroke(hidden, colour, width / 2, 0.45);
  for (const { clear } of [toCome, walked]) stroke(clear, "white", width + 2, 1);
  for (const { clear, colour } of [toCome, walked]) stroke(clear, colour, width, 1);
}

function drawNumbers(pen, view, project) {
  const { cells, texts } = picture.numbers;
  const longest = texts.reduce((most, text) => Math.max(most, text.length), 2);
  const size = Math.min(14, 1.4 * view.cellPixels / longest);
  if (size < 7) return; // zooming in brings them out
  Object.assign(pen, { font: `${size}px sans-serif`, fillStyle: "black" });
  Object.assign(pen, { strokeStyle: "white", lineWidth: 3 });
  cells.forEach((cell, at) => {
    const isWanted = cells.length <= MOST_NUMBERS_AT_ONCE || view.isOnTop(cell);
    const pixel = isWanted && !view.isCutAway(cell) && project(cell);
    if (!pixel) return;
    pen.strokeText(texts[at], ...pixel);
    pen.fillText(texts[at], ...pixel);
  });
}

// A label stands beside its cell, with a ring round that, so that it hides not even a tiny pocket.
function drawLabel(pen, area, pixel, offset, text, colour, ink) {
  if (!pixel) return;
  const [x, y] = pixel;
  const [right, bottom] = [area.left + area.width, area.top + area.height];
  if (x < area.left || x > right || y < area.top || y > bottom) return;
  pen.font = "bold 14px sans-serif";
  const [halfWidth, halfHeight, ring] = [pen.measureText(text).width / 2 + 5, 10, 7];
  const labelX = clamp(x + offset[0], area.left + halfWidth, right - halfWidth);
  const fits = y + offset[1] > area.top + halfHeight && y + offset[1] < bottom - halfHeight;
  const labelY = fits ? y + offset[1] : y - offset[1];
  const towardsLabel = Math.atan2(labelY - y, labelX - x);
  pen.beginPath();
  pen.arc(x, y, ring, towardsLabel, towardsLabel + 2 * Math.PI);
  pen.lineTo(labelX, labelY);
  Object.assign(pen, { strokeStyle: "white", lineWidth: 4 }).stroke();
  Object.assign(pen, { strokeStyle: colour, lineWidth: 2 }).stroke();
  pen.fillStyle = colour;
  pen.fillRect(labelX - halfWidth, labelY - halfHeight, 2 * halfWidth, 2 * halfHeight);
  pen.fillStyle = ink;
  pen.fillText(text, labelX, labelY + 1);
}
