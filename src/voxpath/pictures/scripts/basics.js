// Small things that all the scripts use. `picture` comes from _page.py.
// A cell is a level, a row and a column, with fractions between the centres of cells.

const byId = id => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const plus = (point, direction, length) => point.map((at, axis) => at + direction[axis] * length);
const between = (from, to, share) => from.map((at, axis) => at + (to[axis] - at) * share);
const written = (number, digits = 4) => String(Number(number.toPrecision(digits)));
const withUnit = (length, digits) => `${written(length, digits)} ${picture.unit}`.trim();

const SHAPE = picture.axes.map(axis => axis.cells);
const BLOCK_SIDES = picture.axes.map(axis => axis.blockSide); // all 1, unless the grid is huge
const BLOCKS = SHAPE.map((cells, axis) => Math.ceil(cells / BLOCK_SIDES[axis]));

function addTo(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

// Return the pen of a blank canvas that is as sharp as the screen, and counts the page's pixels.
function freshPen(canvas, sharpness = devicePixelRatio) {
  canvas.width = Math.round(canvas.clientWidth * sharpness);
  canvas.height = Math.round(canvas.clientHeight * sharpness);
  const pen = canvas.getContext("2d");
  pen.scale(sharpness, sharpness);
  return Object.assign(pen, { lineCap: "round", lineJoin: "round" });
}

function strokeLine(pen, pixels, strokeStyle, lineWidth = 1) {
  pen.beginPath();
  for (const pixel of pixels) pen.lineTo(...pixel);
  Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}

// Whether any cells that are coloured by the scale are shown.
const showsShades = coding => coding.parts.some(part => part.isShown && !part.colour);

// Return the red, green and blue of one of a part's codes.
function colourOf(code, part, scale) {
  const channels = colour => [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));
  if (part.colour) return channels(part.colour);
  const [first, last] = picture.shades;
  const place = (code - first) / (last - first) * (scale.colours.length - 1);
  const [below, above] = [Math.floor, Math.ceil].map(round => scale.colours[round(place)]);
  return between(channels(below), channels(above), place % 1).map(Math.round);
}

// Name a place by the file's own axes and in its own order: as indices, and as the rulers count.
function describePlace(point) {
  const axes = picture.fileOrder.map(axis => ({ ...picture.axes[axis], at: point[axis] }));
  const indices = axes.map(({ indexName, at }) => `${indexName} ${Math.round(at)}`).join(", ");
  const lengths = axes.map(({ scale, at }) => written(at * scale)).join(", ");
  return picture.unit ? `${indices} (${lengths} ${picture.unit} from the first cell)` : indices;
}
