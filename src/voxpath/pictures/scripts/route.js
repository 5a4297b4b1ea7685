// The route's shape. Progress along it is the index of one of its points, with a fraction.

const MOST_PIECES = 1500; // unless there are more cells than that
const route = { ...picture.route, name: "route", isShown: true, gaps: new Set(picture.route.gaps) };
const LAST_STEP = route.stops.length - 1;
const WIDEST_RADIUS = route.profile?.radius.reduce((most, radius) => Math.max(most, radius)) ?? 0;

// In cells, from each point to the next. The jump over a gap counts as one.
const legLengths = route.points.slice(1).map((to, leg) =>
  (route.gaps.has(leg) ? 1 : Math.hypot(...plus(to, route.points[leg], -1))));
const ROUTE_CELLS = legLengths.reduce((sum, length) => sum + length, 0);

// The route in short pieces, since only part of a leg may be hidden.
const pieces = legLengths.flatMap((length, leg) => {
  if (route.gaps.has(leg)) return [];
  const count = Math.ceil(length * clamp(Math.floor(MOST_PIECES / ROUTE_CELLS), 1, 16));
  const at = part => between(route.points[leg], route.points[leg + 1], part / count);
  return Array.from({ length: count }, (_, part) => {
    const progress = leg + (part + 0.5) / count;
    return { progress, from: at(part), cell: at(part + 0.5), to: at(part + 1) };
  });
});

function pointAt(progress) {
  const leg = Math.floor(progress);
  if (leg === progress || route.gaps.has(leg)) return route.points[leg];
  return between(route.points[leg], route.points[leg + 1], progress - leg);
}

// A step may pass several points, as when a walker rises and then crosses.
function stepAt(progress) {
  return route.stops.findLastIndex(stop => stop <= progress);
}

// Return the progress that lies some cells further on, or back.
function advanced(progress, cells) {
  const way = Math.sign(cells);
  for (let left = Math.abs(cells); left > 0;) {
    const next = way > 0 ? Math.floor(progress) + 1 : Math.ceil(progress) - 1;
    if (next < 0 || next > legLengths.length) break;
    const length = legLengths[way > 0 ? next - 1 : next];
    const rest = Math.abs(next - progress) * length;
    progress = rest > left ? progress + way * left / length : next;
    left -= rest;
  }
  return progress;
}

function describeStep(step) {
  const place = describePlace(route.points[route.stops[step]]);
  if (!route.profile) return `${picture.stepName} ${step} of ${LAST_STEP}: ${place}`;
  const { along, radius } = route.profile;
  return `${withUnit(along[step])} along, radius ${withUnit(radius[step], 3)}: ${place}`;
}
