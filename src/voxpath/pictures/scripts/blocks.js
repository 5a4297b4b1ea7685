// A solid shape as blocks of cells, and the faces that show once it is cut.
// _surface.py chooses the size of the blocks, so that the faces are never too many.

// Where rock and open space touch, their faces would flicker. So what has one colour is drawn
// slightly inside its cells.
const INSET = 0.02;

class Blocks {
  static async unpack(solid) {
    const bytes = Uint8Array.from(atob(solid.packed), letter => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const shades = new Uint8Array(await new Response(stream).arrayBuffer());
    return Object.assign(new Blocks(), solid, { shades });
  }

  // Return 0 for an empty block, and otherwise its shade, from 1.
  shadeAt([level, row, column]) {
    return this.shades[(level * this.shape[1] + row) * this.shape[2] + column];
  }

  blockOf(cell) {
    return cell.map((at, axis) => Math.floor((at + 0.5 - this.first[axis]) / this.side));
  }

  // Return a Plotly mesh of the faces across one axis, for the part that lies in a box.
  mesh(box, across) {
    const first = this.first.map((at, axis) => Math.max(at, box.first[axis]));
    const last = this.last.map((at, axis) => Math.min(at, box.last[axis]));
    const mesh = { x: [], y: [], z: [], i: [], j: [], k: [], intensity: [] };
    if (first.some((at, axis) => at > last[axis])) return mesh;

    const addRectangle = (corners, way, shade) => {
      const count = mesh.x.length;
      for (const corner of corners) {
        corner.forEach((edge, axis) => {
          const at = clamp(this.first[axis] + edge * this.side, first[axis], last[axis] + 1) - 0.5;
          const inset = axis === across && this.colour ? way * INSET : 0;
          mesh["zyx"[axis]].push((at - inset) * picture.axes[axis].scale);
        });
      }
      mesh.i.push(count, count);
      mesh.j.push(count + 1, count + 2);
      mesh.k.push(count + 2, count + 3);
      mesh.intensity.push(...Array(2).fill((shade - 1) * picture.shadeLength));
    };
    for (const way of [-1, 1]) {
      this.findFaces(this.blockOf(first), this.blockOf(last), across, way, addRectangle);
    }
    if (this.colour) delete mesh.intensity;
    return mesh;
  }

  // Report the bare faces on one side of the blocks. A run of one shade is one rectangle.
  findFaces(low, high, across, way, addRectangle) {
    const [aside, along] = [0, 1, 2].filter(axis => axis !== across);
    const block = [0, 0, 0];
    const at = (layer, line, place) => {
      block[across] = layer;
      block[aside] = line;
      block[along] = place;
      return block;
    };
    for (let layer = low[across]; layer <= high[across]; layer++) {
      const isOutermost = layer === (way > 0 ? high : low)[across];
      const face = way > 0 ? layer + 1 : layer;
      for (let line = low[aside]; line <= high[aside]; line++) {
        let runShade = 0;
        let runStart = 0;
        for (let place = low[along]; place <= high[along] + 1; place++) {
          let shade = place <= high[along] ? this.shadeAt(at(layer, line, place)) : 0;
          if (shade && !isOutermost && this.shadeAt(at(layer + way, line, place))) shade = 0;
          if (shade === runShade) continue;
          if (runShade) {
            const ring = [[line, runStart], [line, place], [line + 1, place], [line + 1, runStart]];
            addRectangle(ring.map(corner => [...at(face, ...corner)]), way, runShade);
          }
          [runShade, runStart] = [shade, place];
        }
      }
    }
  }
}

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
