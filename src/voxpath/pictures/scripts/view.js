// The camera and the cut. There is no perspective, so a ruler holds at any depth.
// A flat grid is one level, seen from straight above.

const RADIANS_PER_PIXEL = 0.008;
const STEEPEST_TILT = 1.55; // straight down, there would be no way to tell which side is up
// Room round the grid for its rulers, and below them for the colour scale.
const MARGINS = picture.isFlat
  ? { left: 50, right: 16, top: 26, bottom: 90 }
  : { left: 36, right: 36, top: 16, bottom: 76 };
const NARROW = { width: 500, more: 28 }; // here the rulers' names lie below one another
const TALLEST_TOWER = 4; // how many times higher than wide the levels may stand, when apart
// With levels apart: the bottom and top of a floor, and the top of a wall, from a cell's centre.
const PLAN_HEIGHTS = { bottom: -0.3, floor: -0.15, wall: 0.12 };
const FOLLOWED_CELLS = { plan: 11, solid: 30 }; // across the view, at least
const FOLLOWED_ZOOM = 3;
const CLEARED_SHARE = 0.2; // of the view's shorter side

class View {
  isApart = false; // whether each level is a floor plan, with a gap above it
  cut = null; // or its axis, and the index of the slice that is laid bare
  followed = null; // or the point that stays in the middle, with nothing before it

  constructor() {
    this.reset();
  }

  reset() {
    this.angles = picture.isFlat ? { turn: 0, tilt: Math.PI / 2 } : { ...picture.firstAngles };
    this.zoom = 1;
    this.middle = SHAPE.map(cells => (cells - 1) / 2);
  }

  closeIn() {
    const cellsAcross = Math.min(this.area.width, this.area.height) / this.cellPixels * this.zoom;
    const least = FOLLOWED_CELLS[this.isApart ? "plan" : "solid"];
    this.zoom = Math.max(1, cellsAcross / Math.max(least, this.longestSide / FOLLOWED_ZOOM));
  }

  resize(fullWidth, fullHeight) {
    const { left, right, top } = MARGINS;
    const bottom = MARGINS.bottom + (fullWidth < NARROW.width && !picture.isFlat ? NARROW.more : 0);
    const [width, height] = [fullWidth - left - right, fullHeight - top - bottom];
    this.area = { left, top, width, height, middleX: left + width / 2, middleY: top + height / 2 };
  }

  get longestSide() {
    return Math.max(...SHAPE);
  }

  // How many times its own height one level lies above the last: enough to see the whole of each.
  get pitch() {
    if (!this.isApart) return 1;
    const [height, depth, width] = picture.axes.map(axis => axis.cells * axis.spacing);
    const diagonal = Math.hypot(depth, width);
    const gap = diagonal * Math.min(Math.tan(picture.firstAngles.tilt), TALLEST_TOWER / SHAPE[0]);
    return Math.max(2, 0.6 + gap / (height / SHAPE[0]));
  }

  // The length from one cell to the next along each axis. It is negative on a reversed one.
  get steps() {
    return picture.axes.map(({ spacing, sign }, axis) => spacing * sign * (axis ? 1 : this.pitch));
  }

  get directions() {
    const { sin, cos } = Math;
    const { turn, tilt } = this.angles;
    return {
      right: [0, -sin(turn), cos(turn)],
      up: [cos(tilt), -sin(tilt) * cos(turn), -sin(tilt) * sin(turn)],
      back: [sin(tilt), cos(tilt) * cos(turn), cos(tilt) * sin(turn)], // towards the eye
    };
  }

  // The lowest and highest corners of the grid.
  get box() {
    const reaches = [this.isApart ? -PLAN_HEIGHTS.bottom / this.pitch : 0.5, 0.5, 0.5];
    return [reaches.map(reach => -reach), plus(SHAPE.map(cells => cells - 1), reaches, 1)];
  }

  // Pixels for a unit of length. Without zoom, the whole grid stays in view however it is turned.
  get scale() {
    const { steps, box: [low, high], area } = this;
    const [height, depth, width] = steps.map((step, at) => Math.abs(step) * (high[at] - low[at]));
    if (picture.isFlat) return this.zoom * Math.min(area.width / width, area.height / depth);
    const diagonal = Math.hypot(depth, width);
    const heights = [this.angles, picture.firstAngles].map(({ tilt }) =>
      height * Math.cos(tilt) + diagonal * Math.abs(Math.sin(tilt)));
    return this.zoom * Math.min(area.width / diagonal, area.height / Math.max(...heights));
  }

  get cellPixels() {
    return this.scale * Math.min(...this.steps.slice(1).map(Math.abs));
  }

  // Return a function from a cell to its pixel.
  projection() {
    const { area, middle, scale, steps, directions: { right, up } } = this;
    const [across, upwards] = [right, up].map(way =>
      way.map((part, axis) => part * steps[axis] * scale));
    const [x, y] = [area.middleX - dot(middle, across), area.middleY + dot(middle, upwards)];
    return cell => [x + dot(cell, across), y - dot(cell, upwards)];
  }

  // Return a point that is drawn at this pixel.
  cellAt([x, y]) {
    const { area, scale, steps, directions: { right, up } } = this;
    const [rightwards, upwards] = [(x - area.middleX) / scale, (area.middleY - y) / scale];
    return this.middle.map((at, axis) =>
      at + (right[axis] * rightwards + up[axis] * upwards) / steps[axis]);
  }

  // Whether the eye is on the side of the higher indices.
  looksBackAlong(axis) {
    return this.directions.back[axis] * this.steps[axis] > 0;
  }

  // The corners of what a cut leaves. It takes away the side that faces the eye just now.
  // Levels that stand apart are also taken away before the one that is followed.
  kept(withFollowing = true) {
    const [low, high] = [SHAPE.map(() => -0.5), SHAPE.map(cells => cells - 0.5)];
    const isLidOff = withFollowing && this.followed && this.isApart;
    const lid = isLidOff ? { axis: 0, index: Math.round(this.followed[0]) } : null;
    for (const { axis, index } of [this.cut, lid].filter(Boolean)) {
      if (this.looksBackAlong(axis)) high[axis] = Math.min(high[axis], index + 0.5);
      else low[axis] = Math.max(low[axis], index - 0.5);
    }
    return [low, high];
  }

  // The radius of the shaft that is cleared from the eye to the point that is followed.
  get clearedRadius() {
    if (!this.followed || this.isApart || picture.isFlat) return 0;
    const onScreen = CLEARED_SHARE * Math.min(this.area.width, this.area.height) / this.scale;
    const blockSides = this.steps.map((step, axis) => step * BLOCK_SIDES[axis]);
    return Math.max(onScreen, Math.hypot(...blockSides));
  }

  drag(right, down) {
    if (picture.isFlat) return this.move(right, down);
    const { turn, tilt } = this.angles;
    this.angles = {
      turn: turn - right * RADIANS_PER_PIXEL,
      tilt: clamp(tilt + down * RADIANS_PER_PIXEL, -STEEPEST_TILT, STEEPEST_TILT),
    };
  }

  move(right, down) {
    this.middle = this.cellAt([this.area.middleX - right, this.area.middleY - down]);
  }
}
