// The view of a 3D grid: the camera, the cut and the solid shapes.
// The camera is kept here and only ever sent to Plotly, so no redrawing can make it snap back.
// A "point" is x, y and z in Plotly's box, whose middle is 0. A cell is level, row and column.

const FIELD_OF_VIEW = Math.PI / 4; // Plotly's, from top to bottom
// Room round the box for the rulers. Beside it, the name of the upright axis needs more.
const LABEL_PIXELS = { beside: 62, above: 42 };
const RADIANS_PER_PIXEL = 0.008;
const STEEPEST_TILT = 1.55; // straight down, there would be no way to tell which side is up

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const plus = (point, direction, length) => point.map((at, axis) => at + direction[axis] * length);

class SolidView {
  hint = "Drag to turn, scroll or pinch to zoom, and move with Shift or two fingers. " +
    "On the picture, the arrow keys turn, + and − zoom, and 0 resets.";
  area = null; // where Plotly draws, in pixels

  constructor(solids) {
    const scene = figure.layout.scene;
    this.parts = solids;
    this.rock = solids.find(solid => solid.name === "rock");
    this.sides = [..."xyz"].map(letter => scene.aspectratio[letter]);
    // How far one cell goes in the box, along each axis of cells.
    this.steps = [..."zyx"].map((letter, axis) => {
      const [from, to] = scene[`${letter}axis`].range;
      return scene.aspectratio[letter] * picture.axes[axis].scale / (to - from);
    });
    this.reset();
    this.cut(0, picture.axes[0].cells);
  }

  reset() {
    this.angles = { ...picture.firstAngles };
    this.zoom = 1;
    this.middle = [0, 0, 0];
  }

  directions({ turn, tilt } = this.angles) {
    const { sin, cos } = Math;
    return {
      right: [cos(turn), sin(turn), 0],
      up: [-sin(tilt) * sin(turn), sin(tilt) * cos(turn), cos(tilt)],
      back: [cos(tilt) * sin(turn), -cos(tilt) * cos(turn), sin(tilt)], // towards the eye
    };
  }

  get focalPixels() {
    return this.area.height / 2 / Math.tan(FIELD_OF_VIEW / 2);
  }

  // From the eye to the middle. Without zoom, every corner of the box is just in view.
  get distance() {
    const { right, up, back } = this.directions(picture.firstAngles);
    const room = (pixels, label) => Math.max(pixels / 2 - label, pixels / 4) / this.focalPixels;
    const needs = [0, 1, 2, 3, 4, 5, 6, 7].map(bits => {
      const corner = this.sides.map((side, axis) => (bits >> axis & 1 ? side : -side) / 2);
      return dot(corner, back) + Math.max(
        Math.abs(dot(corner, right)) / room(this.area.width, LABEL_PIXELS.beside),
        Math.abs(dot(corner, up)) / room(this.area.height, LABEL_PIXELS.above),
      );
    });
    return Math.max(...needs) / this.zoom;
  }

  get eye() {
    return plus(this.middle, this.directions().back, this.distance);
  }

  get cellPixels() {
    return Math.min(...this.steps.map(Math.abs)) * this.focalPixels / this.distance;
  }

  // Return a function from a cell to its pixel, or to null if it is behind the eye.
  projection() {
    const { eye, focalPixels, area, steps } = this;
    const { right, up, back } = this.directions();
    return cell => {
      const point = cell.map((at, axis) => (at - (picture.axes[axis].cells - 1) / 2) * steps[axis]);
      const ray = plus(point.reverse(), eye, -1);
      const scale = focalPixels / -dot(ray, back);
      if (!(scale > 0)) return null;
      return [area.middleX + dot(ray, right) * scale, area.middleY - dot(ray, up) * scale];
    };
  }

  drag(right, down) {
    const { turn, tilt } = this.angles;
    this.angles = {
      turn: turn - right * RADIANS_PER_PIXEL,
      tilt: clamp(tilt + down * RADIANS_PER_PIXEL, -STEEPEST_TILT, STEEPEST_TILT),
    };
  }

  move(rightPixels, downPixels) {
    const { right, up } = this.directions();
    const length = this.distance / this.focalPixels;
    this.middle = plus(plus(this.middle, right, -rightPixels * length), up, downPixels * length);
  }

  layout() {
    const named = ([x, y, z]) => ({ x, y, z });
    const camera = { eye: named(this.eye), center: named(this.middle), up: named([0, 0, 1]) };
    return { "scene.camera": camera };
  }

  // Keep this many slices along an axis. What goes is on the side that the eye first saw.
  cut(axis, slices) {
    const last = picture.axes.map(({ cells }) => cells - 1);
    const towardsEye = this.directions(picture.firstAngles).back[2 - axis] * this.steps[axis];
    const index = towardsEye > 0 ? slices - 1 : last[axis] + 1 - slices;
    this.cutWords = slices > last[axis] ? "" : `${picture.axes[axis].name} ${index}`;
    this.kept = { first: [0, 0, 0], last };
    this.kept[towardsEye > 0 ? "last" : "first"][axis] = index;
    this.isOnTop = cell => cell[axis] === index;
    for (const solid of this.parts) solid.meshes = null;
  }

  isCutAway(cell) {
    const { first, last } = this.kept;
    return cell.some((at, axis) => at < first[axis] - 0.5 || at > last[axis] + 0.5);
  }

  // Walk from a cell towards the eye, and tell whether opaque rock is met.
  isBehindRock(cell) {
    const rock = this.rock;
    if (!rock?.isShown || rock.opacity < 0.5) return false;
    const back = this.directions().back.reverse().map((part, axis) => part / this.steps[axis]);
    const stride = rock.side / 2 / Math.max(...back.map(Math.abs));
    // The route may cross a coarse block, so the walk begins beyond it.
    let place = plus(cell, back, stride * (rock.side > 1 ? 3 : 1.1));
    for (; !this.isCutAway(place); place = plus(place, back, stride)) {
      const block = rock.blockOf(place);
      const isInside = block.every((at, axis) => at >= 0 && at < rock.shape[axis]);
      if (isInside && rock.shadeAt(block)) return true;
    }
    return false;
  }

  traces(dots) {
    const meshes = this.parts.filter(solid => solid.isShown).flatMap(solid => {
      solid.meshes ??= solid.styles.map((style, axis) =>
        ({ ...style, ...solid.mesh(this.kept, axis) }));
      return solid.meshes.map(mesh => ({ ...mesh, opacity: solid.opacity }));
    });
    // With no trace at all, Plotly would drop the box too.
    const nothing = { type: "scatter3d", x: [0], y: [0], z: [0], mode: "none" };
    return [nothing, ...meshes, ...dots.map(trace => this.withoutCutDots(trace))];
  }

  withoutCutDots(trace) {
    const cell = at =>
      [..."zyx"].map((letter, axis) => trace[letter][at] / picture.axes[axis].scale);
    const kept = values => values.filter((_, at) => !this.isCutAway(cell(at)));
    return { ...trace, x: kept(trace.x), y: kept(trace.y), z: kept(trace.z) };
  }
}
