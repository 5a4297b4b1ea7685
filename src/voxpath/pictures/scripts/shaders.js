// The graphics card's programs. They follow a line of sight from cell to cell, nearest first, so
// that depth, cuts and transparency are all exact. This is ray casting, as in Amanatides and Woo,
// "A fast voxel traversal algorithm for ray tracing" (1987).
// Here a cell is one entry of the texture, and reaches from its index to the next.

const BRICK = 8; // a ray crosses a cube this many cells wide in one step, if it is all of one part
const MIXED = 255; // the code of any other brick

// One triangle covers the picture. Its corners give each pixel a point that its ray passes through.
const VERTEX_SHADER = `#version 300 es
in vec3 corner;
out vec3 pixelPoint;

void main() {
  pixelPoint = corner;
  gl_Position = vec4(4.0 * vec2(gl_VertexID % 2, gl_VertexID / 2) - 1.0, 0, 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
precision highp int;
in vec3 pixelPoint;
out vec4 result;
uniform highp usampler3D codes, bricks;
// For each code, row 0 has its colour and opacity. Row 1 has its part, then the bottom and the top
// of its solid within a cell, and whether it is rock.
uniform highp sampler2D palette;
uniform highp sampler2D marks; // when probing, each pixel stands for one of these points
uniform bool isProbe, isApart;
uniform vec3 low, high; // the corners of what a cut leaves
uniform vec3 steps; // the lengths of a cell's sides
uniform vec3 back; // towards the eye, in cells for a unit of length
uniform vec3 followed;
uniform vec3 lights; // of the faces across each axis
uniform float clearedRadius, passageDepth, pixelLength;

const float NONE = -1.0;
// A faint surface counts for less behind others, or many such layers would make a fog.
const float FADING = 0.65;
const float GHOST = 0.14; // the opacity of what is cleared, since a gap would look like a dead end

int codeAt(vec3 cell) { return int(texelFetch(codes, ivec3(cell.zyx), 0).r); }
vec4 paintOf(int code) { return texelFetch(palette, ivec2(code, 0), 0); }
vec4 formOf(int code) { return texelFetch(palette, ivec2(code, 1), 0); }

bool isCutAway(vec3 cell) {
  return any(lessThanEqual(cell + 1.0, low)) || any(greaterThanEqual(cell, high));
}

bool isCleared(vec3 point) {
  vec3 offset = (point - followed) * steps, toEye = back * steps;
  float nearness = dot(offset, toEye);
  return nearness > 0.0 && length(offset - nearness * toEye) < clearedRadius;
}

float shadowOf(vec3 cell) {
  return isCutAway(cell) || isCleared(cell + 0.5) ? 0.0 : paintOf(codeAt(cell)).a;
}

// Return the light on a face: less in a corner, and along its edges if cells are large enough.
float lightAt(vec3 point, vec3 cell, vec3 across) {
  vec3 inCell = point - cell - 0.5;
  vec3 toEdge = (0.5 - abs(inCell)) * abs(steps) / pixelLength + 1e3 * across;
  vec3 sides = abs(steps) / pixelLength;
  float edge = 1.0 - smoothstep(0.3, 1.0, min(toEdge.x, min(toEdge.y, toEdge.z)));
  edge *= smoothstep(5.0, 14.0, min(sides.y, sides.z));
  float light = dot(lights, across) * (1.0 - 0.16 * edge);
  if (isApart) return light;
  vec3 before = cell + across * sign(back), u = across.yzx * inCell, v = across.zxy * inCell;
  float uShadow = shadowOf(before + sign(u)), vShadow = shadowOf(before + sign(v));
  float corner = max(shadowOf(before + sign(u) + sign(v)), max(uShadow, vShadow));
  vec2 near = 2.0 * vec2(length(u), length(v));
  return light * (1.0 - 0.2 * mix(uShadow * near.x, mix(vShadow, corner, near.x), near.y));
}

// Return which axis holds the least value, as a 1 among zeros.
vec3 leastOf(vec3 values) {
  if (values.x <= values.y && values.x <= values.z) return vec3(1, 0, 0);
  return values.y <= values.z ? vec3(0, 1, 0) : vec3(0, 0, 1);
}

// Return the colour that a ray gathers, times its opacity, and that opacity.
// A probe runs from a mark to the eye, and the passage that the mark lies in does not hide it.
vec4 gather(vec3 origin) {
  vec3 way = isProbe ? back : -back;
  way += vec3(equal(way, vec3(0))) * 1e-12;
  vec3 rises = step(0.0, way);
  vec3 entries = (mix(high, low, rises) - origin) / way;
  vec3 exits = (mix(low, high, rises) - origin) / way;
  vec3 across = leastOf(-entries); // the axis of the face that was crossed last
  float travelled = dot(entries, across), end = min(exits.x, min(exits.y, exits.z));
  if (isProbe) travelled = max(travelled, 0.0);
  vec3 cell = clamp(floor(origin + way * travelled), floor(low), ceil(high) - 1.0);
  vec4 seen = vec4(0);
  float inside = NONE, weight = 1.0;

  while (travelled < end && seen.a < 0.99 && !isCutAway(cell)) {
    int code = codeAt(cell);
    vec4 paint = paintOf(code), form = formOf(code);
    bool isInPassage = isProbe && travelled < passageDepth && (form.w == 0.0 || travelled == 0.0);
    bool isWhole = clearedRadius == 0.0 && form.z - form.y == 1.0 && !isInPassage;
    bool isPlain = texelFetch(bricks, ivec3(cell.zyx) / ${BRICK}, 0).r != ${MIXED}u;
    float side = isPlain && (isWhole || paint.a == 0.0) ? ${BRICK}.0 : 1.0;
    vec3 corner = floor(cell / side) * side;
    vec3 crossings = (corner + side * rises - origin) / way, next = leastOf(crossings);
    float leaves = dot(crossings, next);

    // A floor or a wall fills only some of its cell's height.
    vec2 lids = (cell.x + (way.x > 0.0 ? form.yz : form.zy) - origin.x) / way.x;
    if (form.z - form.y == 1.0) lids = vec2(travelled, leaves);
    bool meets = paint.a > 0.0 && lids.x <= leaves && lids.y >= travelled && !isInPassage;
    if (isCleared(cell + 0.5)) {
      paint.a = isProbe ? 0.0 : min(paint.a, GHOST);
      form.x += 0.5; // as if of another part, so that the shaft has a bottom
    }
    if (meets && form.x != inside) {
      vec3 point = origin + way * max(travelled, lids.x);
      vec3 face = lids.x > travelled ? vec3(1, 0, 0) : across;
      float light = isProbe ? 0.0 : lightAt(point, cell, face);
      float opacity = paint.a * mix(weight, 1.0, paint.a * paint.a);
      seen += (1.0 - seen.a) * opacity * vec4(paint.rgb * light, 1);
      weight *= paint.a > 0.0 ? FADING : 1.0;
    }
    inside = meets && lids.y >= leaves ? form.x : NONE;

    vec3 within = clamp(floor(origin + way * leaves), corner, corner + side - 1.0);
    // Rounding must never take the ray back to a cell that it has left.
    within = mix(min(within, cell), max(within, cell), rises);
    cell = within * (1.0 - next) + (corner + (side + 1.0) * rises - 1.0) * next;
    travelled = leaves;
    across = next;
  }
  return seen;
}

void main() {
  result = gather(isProbe ? texelFetch(marks, ivec2(gl_FragCoord.xy), 0).xyz : pixelPoint);
}`;
