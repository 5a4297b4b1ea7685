// Draws the cells of a 3D grid with WebGL, and tells how far they hide the marks. See shaders.js.

// The picture has fewer pixels while it moves, if that is what it takes to keep up.
const MILLISECONDS = { moving: 30, resting: 500, saving: Infinity };
// The least and the most of its pixels for each of the page's.
const SHARPNESS = { moving: [0.2, 2], resting: [1, 2], saving: [2, 2] };
const NOTICEABLE = 1.3; // a smaller gain in sharpness is not worth drawing again
const PROBES_ACROSS = 512; // pixels, each for one mark
const PASSAGE_SHARE = 0.02; // of the grid's diagonal: a route shows this deep in its own passage

class Solid {
  hint = "Drag to turn, scroll or pinch to zoom, and move with Shift or two fingers. " +
    "On the picture, the arrow keys turn, + and − zoom, and 0 resets.";
  canvas = document.createElement("canvas");
  gl = this.canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
  millisecondsPerPixel = 1e-3; // a guess that suits a machine without a graphics card
  isRough = false; // whether the last picture is to be drawn again at rest

  constructor(restored) {
    if (!this.gl) return;
    this.canvas.addEventListener("webglcontextlost", event => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.setUp();
      restored();
    });
    this.setUp();
  }

  get note() {
    return this.gl ? "" : "This browser has no WebGL 2, so the cells cannot be drawn.";
  }

  setUp() {
    const { gl } = this;
    this.program = gl.createProgram();
    for (const [kind, source] of Object.entries({ VERTEX_SHADER, FRAGMENT_SHADER })) {
      const shader = gl.createShader(gl[kind]);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.bindAttribLocation(this.program, 0, "corner");
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    ["codes", "bricks", "palette", "marks"].forEach((name, unit) => {
      const kind = unit < 2 ? gl.TEXTURE_3D : gl.TEXTURE_2D;
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(kind, gl.createTexture());
      gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
      gl.texParameteri(kind, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
      gl.uniform1i(gl.getUniformLocation(this.program, name), unit);
    });
    this.probeTarget = gl.createFramebuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer());
    this.coding = this.drawn = null;
  }

  sendCells(coding) {
    const { gl } = this;
    [[coding.codes, BLOCKS], bricksOf(coding)].forEach(([codes, [levels, rows, columns]], unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      const bytes = [gl.RED_INTEGER, gl.UNSIGNED_BYTE, codes];
      gl.texImage3D(gl.TEXTURE_3D, 0, gl.R8UI, columns, rows, levels, 0, ...bytes);
    });
    this.coding = coding;
  }

  sendPalette(view, { parts, scale }) {
    const palette = new Float32Array(2 * 256 * 4);
    parts.forEach((part, number) => {
      const heights = heightsOf(part, view).map(height => 0.5 + height * picture.axes[0].sign);
      const form = [number, Math.min(...heights), Math.max(...heights), part.first === 0];
      for (let code = part.first; code <= part.last; code++) {
        const colour = colourOf(code, part, scale).map(channel => channel / 255);
        palette.set([...colour, part.isShown * part.opacity], 4 * code);
        palette.set(form, 4 * (256 + code));
      }
    });
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE2);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 256, 2, 0, gl.RGBA, gl.FLOAT, palette);
  }

  send(uniforms) {
    for (const [name, value] of Object.entries(uniforms)) {
      const place = this.gl.getUniformLocation(this.program, name);
      if (Array.isArray(value)) this.gl.uniform3fv(place, value);
      else this.gl.uniform1f(place, value);
    }
  }

  // Cast a ray for each pixel, and return the pixels of the first rows.
  cast(width, height, rowsToRead) {
    const { gl } = this;
    const pixels = new Uint8Array(4 * width * rowsToRead);
    gl.viewport(0, 0, width, height);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.readPixels(0, 0, width, rowsToRead, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  }

  draw(pen, view, coding, pace) {
    const { gl, canvas } = this;
    if (!gl) return;
    const { clientWidth: width, clientHeight: height } = byId("view");
    const corners = [[0, height], [2 * width, height], [0, -height]].map(at => view.cellAt(at));
    const uniforms = uniformsOf(view);
    const scene = JSON.stringify([corners, uniforms, coding.parts]);
    const affordable = pace => {
      const pixels = MILLISECONDS[pace] / this.millisecondsPerPixel;
      return clamp(Math.sqrt(pixels / (width * height)), ...SHARPNESS[pace]);
    };
    if (scene !== this.drawn || pace !== "moving") {
      if (coding !== this.coding) this.sendCells(coding);
      this.sendPalette(view, coding);
      const sharpness = affordable(pace);
      [canvas.width, canvas.height] = [width, height].map(side => Math.ceil(side * sharpness));
      const pixelLength = 1 / view.scale / Math.min(sharpness, 1);
      this.send({ ...uniforms, isProbe: false, pixelLength });
      const began = performance.now();
      gl.bindFramebuffer(gl.FRAMEBUFFER, null);
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(corners.flatMap(inTexture)), gl.STREAM_DRAW);
      this.cast(canvas.width, canvas.height, 1); // reading waits for it
      const taken = Math.max(performance.now() - began, 1); // a browser's clock may be coarse
      this.millisecondsPerPixel = taken / (canvas.width * canvas.height);
      this.isRough = sharpness < Math.max(1, affordable("resting") / NOTICEABLE);
      this.drawn = scene;
    }
    pen.drawImage(canvas, 0, 0, width, height);
  }

  // Return for each point how much of it the last picture lets through.
  visibilities(points) {
    const { gl } = this;
    if (!gl || !points.length) return points.map(() => 1);
    const rows = Math.ceil(points.length / PROBES_ACROSS);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.probeTarget);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, PROBES_ACROSS, rows);
    const store = gl.getParameter(gl.RENDERBUFFER_BINDING);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, store);
    const marks = new Float32Array(3 * PROBES_ACROSS * rows).fill(-1);
    points.forEach((point, at) => marks.set(inTexture(point), 3 * at));
    gl.activeTexture(gl.TEXTURE3);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB32F, PROBES_ACROSS, rows, 0, gl.RGB, gl.FLOAT, marks);
    this.send({ isProbe: true });
    const pixels = this.cast(PROBES_ACROSS, rows, rows);
    return points.map((_, at) => 1 - pixels[4 * at + 3] / 255);
  }
}

function inTexture(point) {
  return point.map((at, axis) => (at + 0.5) / BLOCK_SIDES[axis]);
}

// Return the bottom and the top of a part's solid, in levels from the centre of its cell.
function heightsOf(part, view) {
  const { bottom, floor, wall } = PLAN_HEIGHTS;
  const isRock = part.first === 0;
  if (view.isApart) return [bottom, isRock ? wall : floor].map(height => height / view.pitch);
  return picture.isWalked && !part.colour ? [-0.5, -0.42] : [-0.5, 0.5];
}

function uniformsOf(view) {
  const { right, up, back } = view.directions;
  const steps = view.steps.map((step, axis) => step * BLOCK_SIDES[axis]);
  const [low, high] = view.kept().map(inTexture);
  // The lamp is above the eye and to its left.
  const lamp = plus(plus(back, up, 0.9), right, -0.45);
  const lights = lamp.map((part, axis) =>
    clamp(0.62 + 0.3 * part * Math.sign(back[axis]), 0.58, 1));
  const diagonal = Math.hypot(...picture.axes.map(axis => axis.cells * axis.spacing));
  // A dungeon's cells are large, so a mark shows only through its own. A scan's are a mere skin.
  const ownCell = 0.55 / Math.max(...back.map((part, axis) => Math.abs(part / steps[axis])));
  const skin = Math.max(1.1 * Math.max(...steps.map(Math.abs)), PASSAGE_SHARE * diagonal);
  const passageDepth = Math.max(picture.isDungeon ? ownCell : skin, 2 * WIDEST_RADIUS);
  return {
    low,
    high,
    steps,
    lights,
    back: back.map((part, axis) => part / steps[axis]),
    followed: inTexture(view.followed ?? [0, 0, 0]),
    clearedRadius: view.clearedRadius,
    passageDepth: view.isApart ? 0 : passageDepth,
    isApart: view.isApart,
  };
}

// Return for each brick the number of the part that fills it, or MIXED; and the shape of those.
function bricksOf({ codes, parts }) {
  const partOf = new Uint8Array(256);
  parts.forEach((part, number) => partOf.fill(number + 1, part.first, part.last + 1));
  const shape = BLOCKS.map(blocks => Math.ceil(blocks / BRICK));
  const bricks = new Uint8Array(shape[0] * shape[1] * shape[2]);
  const [levels, rows, columns] = BLOCKS;
  for (let level = 0, at = 0; level < levels; level++) {
    for (let row = 0; row < rows; row++) {
      const first = (Math.floor(level / BRICK) * shape[1] + Math.floor(row / BRICK)) * shape[2];
      for (let column = 0; column < columns; column++) {
        const brick = first + Math.floor(column / BRICK);
        const part = partOf[codes[at++]];
        if (bricks[brick] !== part) bricks[brick] = bricks[brick] ? MIXED : part;
      }
    }
  }
  return [bricks, shape];
}
