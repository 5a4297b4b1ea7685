// The view of a 2D grid: which part of it shows, and how large.
// It has the same methods as SolidView, so the other scripts need not know which they have.

class PlanView {
  hint = "Drag to move, and scroll or pinch to zoom. On the picture, the arrow keys move, " +
    "+ and − zoom, and 0 resets.";
  parts = [{ name: "space within reach", colour: null, isShown: true }];
  area = null; // where Plotly draws, in pixels

  constructor() {
    [, this.rows, this.columns] = picture.axes;
    this.reset();
  }

  reset() {
    this.zoom = 1;
    this.middle = picture.axes.map(axis => (axis.cells - 1) / 2);
  }

  // The pixels from one cell to the next, down and across. Each is negative on a reversed axis.
  get steps() {
    const axes = [this.rows, this.columns];
    const [height, width] = axes.map(axis => axis.cells * axis.spacing);
    const scale = this.zoom * Math.min(this.area.height / height, this.area.width / width);
    return axes.map(axis => scale * axis.spacing * axis.sign);
  }

  get cellPixels() {
    return Math.min(...this.steps.map(Math.abs));
  }

  // Return a function from a cell to its pixel.
  projection() {
    const [down, across] = this.steps;
    return ([, row, column]) => [
      this.area.middleX + (column - this.middle[2]) * across,
      this.area.middleY + (row - this.middle[1]) * down,
    ];
  }

  move(right, down) {
    this.middle[1] -= down / this.steps[0];
    this.middle[2] -= right / this.steps[1];
  }

  drag(right, down) {
    this.move(right, down);
  }

  layout() {
    const [down, across] = this.steps;
    const range = (axis, reach) =>
      [-reach, reach].map(offset => (this.middle[axis] + offset) * picture.axes[axis].scale);
    return {
      "yaxis.range": range(1, -this.area.height / 2 / down),
      "xaxis.range": range(2, this.area.width / 2 / across),
    };
  }

  traces(dots) {
    const [ground, distances] = figure.data;
    return [ground, ...(this.parts[0].isShown ? [distances] : []), ...dots];
  }

  // Nothing is cut from a flat grid, or hidden in it.
  cutWords = "";
  isCutAway = () => false;
  isBehindRock = () => false;
  isOnTop = () => true;
}
