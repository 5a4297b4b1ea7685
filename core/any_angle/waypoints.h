// Turns the anchors of an any-angle search into a route.
#pragma once

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// By node: the waypoint before each cell, which it sees. A source is its own, and 0 is none.
using Anchors = Buffer<Node>;

// Among anchors that tie but for rounding, the far one makes a route with fewer waypoints.
inline constexpr double kTie = 1 + 1e-14;

// Follows anchors back from a node that was reached, and returns the route from its source.
Route trace_anchors(const Terrain& terrain, const Anchors& anchors, Node end, Monitor& monitor);
// The same, but it leaves out waypoints where that makes the route shorter.
Route trace_straightened(const Terrain& terrain, const Anchors& anchors, Node end,
                         Monitor& monitor);

}  // namespace voxpath
