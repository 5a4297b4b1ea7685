// What gives the picture its measure: the box behind the cells, the rulers and the colour scale.

const BOX_COLOUR = "#dcdcdc";
const RULER_COLOUR = "#8a8a8a";
const SHORTEST_RULER = 14; // pixels; a shorter one is seen end on
const SCALE_PIXELS = { width: 260, height: 48 }; // it fits the narrowest phone

// Return the four edges of a box that run along an axis, each as its two ends.
function edgesAlong(axis, box) {
  return [[0, 0], [0, 1], [1, 0], [1, 1]].map(sides =>
    [0, 1].map(end => sides.toSpliced(axis, 0, end).map((side, each) => box[side][each])));
}

// Draw the edges of the three far walls, which can hide nothing.
function drawBox(pen, view) {
  const [project, box] = [view.projection(), view.box];
  const nearest = SHAPE.map((_, axis) => box[Number(view.looksBackAlong(axis))][axis]);
  for (const edge of SHAPE.flatMap((_, axis) => edgesAlong(axis, box))) {
    const isNear = edge.some(end => end.every((at, axis) => at === nearest[axis]));
    if (!isNear) strokeLine(pen, edge.map(project), BOX_COLOUR);
  }
}

// Return the corners of the part of a flat grid that is in view.
function boxInView(view) {
  const { left, top, width, height } = view.area;
  const [one, other] = [[left, top], [left + width, top + height]].map(pixel => view.cellAt(pixel));
  return view.box.map(corner => corner.map((at, axis) =>
    (axis ? clamp(at, Math.min(one[axis], other[axis]), Math.max(one[axis], other[axis])) : 0)));
}

// Each ruler lies along the outline of the box: below it, or to its left.
function drawRulers(labels, view) {
  const [project, box] = [view.projection(), picture.isFlat ? boxInView(view) : view.box];
  const rulers = picture.fileOrder.flatMap(axis => {
    const edges = edgesAlong(axis, box);
    const [[x1, y1], [x2, y2]] = edges[0].map(project);
    const length = Math.hypot(x2 - x1, y2 - y1);
    if (length < SHORTEST_RULER) return [];
    let outwards = [(y1 - y2) / length, (x2 - x1) / length];
    const isUpright = Math.abs(outwards[1]) < 1e-6;
    if (isUpright ? outwards[0] > 0 : outwards[1] < 0) outwards = outwards.map(part => -part);
    const reach = ([from]) => project(from)[0] * outwards[0] + project(from)[1] * outwards[1];
    const edge = edges.reduce((best, each) => (reach(each) > reach(best) ? each : best));
    return [{ axis, edge, length, outwards, isUpright }];
  });
  for (const ruler of rulers) drawTicks(labels, project, ruler);
  for (const { axis, edge, outwards, isUpright } of rulers) {
    const [from, to] = edge.map(project);
    const style = { size: 13, slides: true };
    const top = from[1] < to[1] ? from : to;
    const anchor = isUpright ? top : between(from, to, 0.5);
    if (Math.min(...anchor) < 0 || anchor[0] > labels.width || anchor[1] > labels.height) continue;
    const ways = isUpright
      ? [picture.isFlat ? [0, -1] : [-0.8, -0.6], [0, -1], [0.8, -0.6]]
      : [outwards, [0, 1], [Math.sign(outwards[0]), 0]];
    const gaps = isUpright ? [6, 12, 18, 26] : [22, 28, 34, 42, 50, 60, 72, 90];
    labels.write(picture.axes[axis].label, anchor, { ...style, ways, gaps });
  }
}

function drawTicks(labels, project, { axis, edge: [from, to], length, outwards }) {
  const { scale } = picture.axes[axis];
  const [low, high] = [from[axis] * scale, to[axis] * scale];
  const room = 24 + Math.abs(outwards[1]) * 6 * written(Math.round(high)).length;
  const least = Math.max((high - low) * room / length, picture.unit ? 0 : 1);
  strokeLine(labels.pen, [from, to].map(project), RULER_COLOUR);
  for (const number of roundNumbers(Math.max(low, 0), high, least)) {
    const [x, y] = project(from.with(axis, number / scale));
    if (labels.write(written(number, 7), [x, y], { ways: [outwards], gaps: [6] })) {
      strokeLine(labels.pen, [[x, y], [x + 4 * outwards[0], y + 4 * outwards[1]]], RULER_COLOUR);
    }
  }
}

// Draw the colour scale in a strip of its own, below all else.
function drawScale(pen, fullWidth, fullHeight, { name, colours, low, high, isLog }) {
  const { width, height } = SCALE_PIXELS;
  const left = (fullWidth - width) / 2;
  const labels = new Labels(pen, fullWidth, height);
  pen.save();
  pen.translate(0, fullHeight - height);
  labels.write(name, [fullWidth / 2, 9], { size: 13 });
  pen.fillStyle = pen.createLinearGradient(left, 0, left + width, 0);
  colours.forEach((colour, at) => pen.fillStyle.addColorStop(at / (colours.length - 1), colour));
  pen.fillRect(left, 19, width, 10);
  Object.assign(pen, { strokeStyle: RULER_COLOUR, lineWidth: 1 }).strokeRect(left, 19, width, 10);
  const [first, last] = [low, high].map(isLog ? Math.log10 : Number);
  const least = Math.max((last - first) / 6, isLog || picture.stepName === "minute" ? 1 : 0);
  for (const at of [first, last, ...roundNumbers(first, last, least)]) {
    const x = left + width * (at - first) / (last - first);
    if (labels.write(written(isLog ? 10 ** at : at), [x, 40], { padding: 2, slides: true })) {
      strokeLine(pen, [[x, 29], [x, 32]], RULER_COLOUR);
    }
  }
  pen.restore();
}
