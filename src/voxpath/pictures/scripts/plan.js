// Draws the cells of a 2D grid, without WebGL. It has the same methods as Solid.

class Plan {
  hint = "Drag to move, and scroll or pinch to zoom. On the picture, the arrow keys move, " +
    "+ and − zoom, and 0 resets.";
  note = "";
  isRough = false;
  canvas = Object.assign(document.createElement("canvas"), { width: BLOCKS[2], height: BLOCKS[1] });

  paint({ codes, parts, scale }) {
    const palette = new Uint8Array(4 * 256);
    for (const part of parts.filter(part => part.isShown)) {
      for (let code = part.first; code <= part.last; code++) {
        palette.set([...colourOf(code, part, scale), 255], 4 * code);
      }
    }
    const image = new ImageData(this.canvas.width, this.canvas.height);
    const [colours, pixels] = [palette, image.data].map(bytes => new Uint32Array(bytes.buffer));
    for (let at = 0; at < codes.length; at++) pixels[at] = colours[codes[at]];
    this.canvas.getContext("2d").putImageData(image, 0, 0);
  }

  draw(pen, view, coding) {
    const parts = JSON.stringify(coding.parts);
    if (parts !== this.painted) this.paint(coding);
    this.painted = parts;
    const [[left, top], [right, bottom]] = view.box.map(view.projection());
    const [, rows, columns] = SHAPE.map((cells, axis) => cells / BLOCK_SIDES[axis]);
    pen.save();
    pen.beginPath();
    pen.rect(view.area.left, view.area.top, view.area.width, view.area.height);
    pen.clip();
    pen.transform(right - left, 0, 0, bottom - top, left, top);
    // Cells that are smaller than a pixel are averaged, or a thin wall might be skipped.
    pen.imageSmoothingEnabled = Math.abs(right - left) * devicePixelRatio < columns;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(this.canvas, 0, 0, columns, rows, 0, 0, 1, 1);
    pen.restore();
  }

  visibilities(points) {
    return points.map(() => 1);
  }
}
