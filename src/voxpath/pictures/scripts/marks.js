// The route, its marker, the letters, dots and numbers. Each is drawn only as far as the cells
// before it let it show: what is hidden is faint, and what is cut away is gone.

const WALKED_COLOUR = "#111111";
const MARKER_COLOUR = "#ffc400";
const POCKET_COLOUR = "#1f8fd6";
const POCKET_PIXELS = 6;
const FAINT = 0.5; // the opacity of a hidden mark
const DEGREES = 4; // of being seen, besides not at all
const NEARBY_CELLS = 4; // this much of the route before and behind a followed marker always shows
const THINNEST = 1.25; // pixels, of the route
const HIDDEN_PIXELS = 2; // its width where it is hidden
const RING_PIXELS = 7;
const SIDES = [[0, -1], [1, 0], [0, 1], [-1, 0]];
const AROUND = [[0.7, -0.7], [-0.7, -0.7], [0.7, 0.7], [-0.7, 0.7], ...SIDES];

for (const end of picture.ends) end.isShown = true;

// Return the places that get a label. `progress` is the marker's, or null for no marker.
function signs(progress) {
  // A start that is also the exit has one label for both.
  const ends = new Map(picture.ends.filter(end => end.isShown).map(end => [end.letter, end]));
  const found = [...ends.values()].flatMap(({ lettered, letter, colour }) =>
    lettered.map(cell => ({ cell, text: letter, colour })));
  if (!route.isShown) return found;
  const { profile, points, links, colour } = route;
  if (progress !== null && LAST_STEP > 0) {
    const step = stepAt(progress);
    const radius = profile && `radius ${withUnit(profile.radius[step], 3)}`;
    const text = radius ?? `${picture.stepName} ${step}`;
    found.push({ cell: pointAt(progress), text, colour: MARKER_COLOUR, isMarker: true });
  }
  if (profile) {
    found.push({ cell: points[profile.narrowest], text: "narrowest", colour: CHART_COLOUR });
  }
  return found.concat(links.flatMap((ends, at) => ends.map((cell, end) =>
    ({ cell, text: `link ${at + 1} ${end ? "out" : "in"}`, colour, isLink: true }))));
}

// Draw all but the words, and return a function that adds those once the rulers have their room.
function drawMarks(labels, view, cells, coding, progress) {
  const { pen } = labels;
  const project = view.projection();
  const { left, top, width, height } = picture.isFlat ? view.area : { left: 0, top: 0, ...labels };
  const isInView = ([x, y]) => x >= left && x <= left + width && y >= top && y <= top + height;
  const [uncut, kept] = [view.kept(false), view.kept()];
  const isIn = ([low, high], cell) => cell.every((at, axis) => at >= low[axis] && at <= high[axis]);
  const [behind, ahead] = [-1, 1].map(way => advanced(progress ?? 0, way * NEARBY_CELLS));
  const isNearby = piece => view.followed && piece.progress > behind && piece.progress < ahead;

  const hasSpecks = showsShades(coding) && view.cellPixels < POCKET_PIXELS;
  const groups = {
    pieces: route.isShown ? pieces : [],
    signs: signs(progress),
    dots: picture.ends.flatMap(({ isShown, dots, colour }) =>
      (isShown ? dots : []).map(cell => ({ cell, colour, isFew: dots.length < 200 }))),
    numbers: numberSize(view) ? picture.numbers.cells.map((cell, at) => ({ cell, at })) : [],
    pocket: hasSpecks ? picture.pocket.map(cell => ({ cell })) : [],
  };
  const all = Object.values(groups).flat();
  const visibilities = cells.visibilities(all.map(mark => mark.cell));
  all.forEach((mark, at) => {
    const isFollowed = mark.isMarker || isNearby(mark);
    mark.pixel = project(mark.cell);
    mark.seen = isIn(isFollowed ? uncut : kept, mark.cell) ? visibilities[at] : null;
    // Round a followed marker, the far parts of the route would only confuse.
    if (view.followed && !isFollowed && !mark.seen && !mark.text) mark.seen = null;
  });
  const showing = marks => marks.filter(mark => mark.seen !== null && isInView(mark.pixel));

  pen.save();
  pen.beginPath();
  pen.rect(left, top, width, height);
  pen.clip();
  drawSpecks(pen, showing(groups.dots), showing(groups.pocket), view.cellPixels);
  // The route must not cover a passage that is only a few pixels wide.
  const isFine = showsShades(coding) && !picture.isFlat && view.cellPixels < 2;
  const thickness = isFine ? THINNEST : clamp(view.cellPixels / 4, 3, 5);
  drawRoute(pen, project, groups.pieces, progress ?? 0, thickness);
  pen.restore();
  const placed = showing(groups.signs);
  for (const sign of placed.toSorted((a, b) => !b.isMarker - !a.isMarker)) drawRing(labels, sign);
  return () => {
    for (const sign of placed) drawSign(labels, sign);
    const style = { size: numberSize(view), padding: 0 };
    for (const { pixel, seen, at } of showing(groups.numbers)) {
      if (seen > 0.5) labels.write(picture.numbers.texts[at], pixel, style);
    }
  };
}

const LONGEST_NUMBER = picture.numbers.texts.reduce((most, text) => Math.max(most, text.length), 2);

// Return 0 while the cells are too small for numbers. Zooming in brings them out.
function numberSize(view) {
  const size = Math.min(14, (picture.isFlat ? 1.4 : 1) * view.cellPixels / LONGEST_NUMBER);
  return size < 7 ? 0 : size;
}

// In a large grid, a trapped start's few cells would be too small to see. So each gets a square.
function drawSpecks(pen, dots, pocket, cellPixels) {
  const square = ([x, y], side) => pen.fillRect(x - side / 2, y - side / 2, side, side);
  for (const { pixel, seen, colour, isFew } of dots) {
    pen.fillStyle = colour;
    pen.globalAlpha = isFew ? Math.max(seen, FAINT) : seen * 0.55;
    if (pen.globalAlpha) square(pixel, isFew ? 6 : clamp(cellPixels / 3, 1.5, 5));
  }
  Object.assign(pen, { fillStyle: POCKET_COLOUR, globalAlpha: 1 });
  for (const { pixel } of pocket) square(pixel, POCKET_PIXELS);
}

function drawRoute(pen, project, pieces, progress, width) {
  const pathForEachDegree = () => Array.from({ length: DEGREES + 1 }, () => new Path2D());
  const [toCome, walked] = [pathForEachDegree(), pathForEachDegree()];
  let last = null; // pieces that join are one stroke, which is quicker
  for (const piece of pieces) {
    if (piece.seen === null) continue;
    const path = (piece.progress < progress ? walked : toCome)[Math.round(piece.seen * DEGREES)];
    const [from, to] = [project(piece.from), project(piece.to)];
    if (path !== last?.path || Math.hypot(from[0] - last.to[0], from[1] - last.to[1]) > 0.01) {
      path.moveTo(...from);
    }
    path.lineTo(...to);
    last = { path, to };
  }
  const stroke = (path, strokeStyle, lineWidth, globalAlpha) =>
    Object.assign(pen, { strokeStyle, lineWidth, globalAlpha }).stroke(path);
  const faintest = FAINT * clamp(Math.sqrt(500 / ROUTE_CELLS), 0.25, 1); // a long route is a tangle
  for (let degree = 0; degree <= DEGREES; degree++) {
    const hidden = [faintest, Math.min(width, HIDDEN_PIXELS)];
    const [opacity, thickness] = between(hidden, [1, width], degree / DEGREES);
    const halo = width > THINNEST ? opacity ** 3 : 0;
    for (const paths of [toCome, walked]) stroke(paths[degree], "white", thickness + 2, halo);
    stroke(toCome[degree], route.colour, thickness, opacity);
    stroke(walked[degree], WALKED_COLOUR, thickness, opacity);
  }
}

// A ring leaves its cell to be seen, even if that is a tiny pocket. A hidden one is dashed.
function drawRing(labels, { pixel: [x, y], seen, colour, isMarker, isLink }) {
  const { pen } = labels;
  labels.take([x, y], RING_PIXELS, RING_PIXELS);
  pen.save();
  pen.globalAlpha = Math.max(seen, 0.65);
  pen.beginPath();
  if (isLink) {
    for (const [right, down] of SIDES) pen.lineTo(x + right * RING_PIXELS, y + down * RING_PIXELS);
  } else {
    pen.arc(x, y, isMarker ? RING_PIXELS - 2 : RING_PIXELS + 1, 0, 2 * Math.PI);
  }
  pen.closePath();
  if (seen < 0.5) pen.setLineDash([2, 4]);
  Object.assign(pen, { strokeStyle: "white", lineWidth: 4 }).stroke();
  if (isMarker || isLink) Object.assign(pen, { fillStyle: colour }).fill();
  Object.assign(pen, { strokeStyle: isMarker ? WALKED_COLOUR : colour, lineWidth: 2 }).stroke();
  pen.restore();
}

// The label of a hidden place is hollow.
function drawSign(labels, { pixel, seen, text, colour, isMarker }) {
  const { pen } = labels;
  const style = { ways: AROUND, gaps: [16, 28, 42, 60], size: 13, isBold: true, padding: 5 };
  const label = labels.place(text, pixel, style);
  if (!label) return;
  const { x, y, halfWidth, halfHeight } = label;
  const isHidden = seen < 0.5;
  const ring = between(pixel, [x, y], (RING_PIXELS + 1) / Math.hypot(x - pixel[0], y - pixel[1]));
  pen.setLineDash(isHidden ? [2, 4] : []);
  strokeLine(pen, [ring, [x, y]], colour, 1.5);
  pen.setLineDash([]);
  pen.beginPath();
  pen.roundRect(x - halfWidth, y - halfHeight, 2 * halfWidth, 2 * halfHeight, 4);
  Object.assign(pen, { fillStyle: isHidden ? "white" : colour }).fill();
  pen.stroke();
  labels.print(label, isMarker ? WALKED_COLOUR : isHidden ? colour : "white", false);
}
