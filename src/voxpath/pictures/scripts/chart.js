// A centreline's radius, plotted along it. The chart shows the marker, and a press moves that.

const CHART_MARGINS = { left: 44, right: 16, top: 20, bottom: 38 };
const CHART_COLOUR = "#0b5c8a";

function drawChart(progress, sharpness) {
  const canvas = byId("chart");
  const { clientWidth: width, clientHeight: height } = canvas;
  const pen = freshPen(canvas, sharpness);
  const labels = new Labels(pen, width, height);
  const { along, radius, narrowest } = route.profile;
  const { left, top } = CHART_MARGINS;
  const [right, bottom] = [width - CHART_MARGINS.right, height - CHART_MARGINS.bottom];
  const [length, tallest] = [along.at(-1), 1.1 * WIDEST_RADIUS];
  const pixelAt = (distance, size) =>
    [left + (right - left) * distance / length, bottom - (bottom - top) * size / tallest];
  const curve = along.map((distance, step) => pixelAt(distance, radius[step]));
  const unit = picture.unit ? ` (${picture.unit})` : "";

  labels.write(`radius${unit}`, [0, 7], { slides: true });
  labels.write(`length along the line${unit}`, [(left + right) / 2, height - 9]);
  strokeLine(pen, [[left, bottom], ...curve, [right, bottom]], "transparent");
  Object.assign(pen, { fillStyle: "#dcebf4" }).fill();
  strokeLine(pen, [[left, top], [left, bottom], [right, bottom]], RULER_COLOUR);
  strokeLine(pen, curve, CHART_COLOUR, 2);
  for (const distance of roundNumbers(0, length, length * 50 / (right - left))) {
    labels.write(written(distance), pixelAt(distance, 0), { ways: [[0, 1]], gaps: [3] });
  }
  for (const size of roundNumbers(0, tallest, tallest / 3)) {
    labels.write(written(size), pixelAt(0, size), { ways: [[-1, 0]], gaps: [8] });
  }
  drawRing(labels, { pixel: curve[narrowest], seen: 1, colour: CHART_COLOUR });
  labels.write("narrowest", curve[narrowest], { ways: AROUND, gaps: [12, 20] });
  if (progress === null) return;
  const pixel = between(curve[Math.floor(progress)], curve[Math.ceil(progress)], progress % 1);
  strokeLine(pen, [[pixel[0], top], [pixel[0], bottom]], WALKED_COLOUR);
  drawRing(labels, { pixel, seen: 1, colour: MARKER_COLOUR, isMarker: true });
}

function setUpChart(goToStep) {
  const { along, narrowest } = route.profile;
  const canvas = byId("chart");
  canvas.hidden = byId("narrowest").hidden = false;
  byId("narrowest").onclick = () => goToStep(narrowest);
  canvas.onpointerdown = canvas.onpointermove = event => {
    if (!event.buttons) return;
    const { left, right } = CHART_MARGINS;
    const share = (pixelOf(event, canvas)[0] - left) / (canvas.clientWidth - left - right);
    goToStep(along.findIndex(distance => distance >= Math.min(share, 1) * along.at(-1)));
  };
}
