// Turns the parents that an any-angle search found into a route.
#pragma once

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// By node: each cell's parent, the waypoint before it, which it sees. A source is its own parent,
// and 0 is none.
using Parents = Buffer<Node>;

// Lengths within this factor tie. The farther parent then wins, which gives fewer waypoints.
inline constexpr double kTie = 1 + 1e-14;

// Follows parents back from a node that was reached, and returns the route from its source.
Route trace_parents(const Terrain& terrain, const Parents& parents, Node end, Monitor& monitor);
// The same, but it leaves out waypoints where that makes the route shorter.
Route trace_straightened(const Terrain& terrain, const Parents& parents, Node end,
                         Monitor& monitor);

}  // namespace voxpath
