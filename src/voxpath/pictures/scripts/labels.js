// Writes on a canvas so that no words overlap or are cut off. What comes first has the first pick.

const TILE_PIXELS = 3; // the room that is taken is noted in squares this wide
const INK = "#333333";

class Labels {
  taken = new Set();

  constructor(pen, width, height) {
    Object.assign(this, { pen, width, height });
  }

  // Take the room round a middle, and tell whether all of it was free and on the canvas.
  take([x, y], halfWidth, halfHeight) {
    if (x < halfWidth || x > this.width - halfWidth) return false;
    if (y < halfHeight || y > this.height - halfHeight) return false;
    const tile = pixel => Math.floor(pixel / TILE_PIXELS);
    const tiles = [];
    for (let row = tile(y - halfHeight); row <= tile(y + halfHeight); row++) {
      for (let column = tile(x - halfWidth); column <= tile(x + halfWidth); column++) {
        tiles.push(row * this.width + column);
      }
    }
    if (tiles.some(each => this.taken.has(each))) return false;
    for (const each of tiles) this.taken.add(each);
    return true;
  }

  // Find room beside a pixel, at the first of some gaps and directions that has any. Without a
  // direction, the text is on the pixel. With `slides` it may shift to stay on the canvas.
  place(text, pixel, { ways = [[0, 0]], gaps = [0], size = 12, isBold, padding = 1, slides } = {}) {
    const font = `${isBold ? "bold " : ""}${size}px sans-serif`;
    this.pen.font = font;
    const widthOf = text => this.pen.measureText(text).width + 2 * padding;
    while (text.length > 2 && widthOf(text) > this.width - 8) text = `${text.slice(0, -2)}…`;
    const [halfWidth, halfHeight] = [widthOf(text) / 2, size / 2 + Math.min(padding, 3)];
    for (const gap of gaps) {
      for (const [right, down] of ways) {
        const reach = gap + Math.abs(right) * halfWidth + Math.abs(down) * halfHeight;
        let [x, y] = [pixel[0] + right * reach, pixel[1] + down * reach];
        if (slides) x = clamp(x, halfWidth + 3, this.width - halfWidth - 3);
        if (slides) y = clamp(y, halfHeight, this.height - halfHeight);
        const isFree = this.take([x, y], halfWidth, halfHeight);
        if (isFree) return { text, font, x, y, halfWidth, halfHeight };
      }
    }
    return null;
  }

  // The halo keeps words readable over any colour.
  print({ text, font, x, y }, ink = INK, hasHalo = true) {
    const { pen } = this;
    Object.assign(pen, { font, textAlign: "center", textBaseline: "middle", fillStyle: ink });
    Object.assign(pen, { strokeStyle: "white", lineWidth: 3 });
    if (hasHalo) pen.strokeText(text, x, y + 0.5);
    pen.fillText(text, x, y + 0.5);
  }

  write(text, pixel, options) {
    const label = this.place(text, pixel, options);
    if (label) this.print(label);
    return label;
  }
}

// Return round numbers from `low` to `high`, at least `least` apart.
function roundNumbers(low, high, least) {
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find(times => power * times >= least);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.max(0, Math.floor(high / step + 1e-9) - first + 1);
  return Array.from({ length: Math.min(count, 500) }, (_, at) => (first + at) * step);
}
