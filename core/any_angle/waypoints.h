// Turns the parents that an any-angle search found into a route.
#pragma once

#include <cstdint>
#include <vector>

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
// The same for a bound, whose sum was rounded in another way.
inline constexpr double kLooseTie = 1 + 1e-9;

// These bound a route's work for one cell, in cells along the leg's longest run. With costs, the
// corridor must walk every leg. Without, the search walks only one whose sight is not yet known.
inline constexpr std::int64_t kLongestCostedLeg = 24;
inline constexpr std::int64_t kLongestWalkedLeg = 256;

// Follows parents back from a node that was reached, and returns the route from its source.
Route trace_parents(const Terrain& terrain, const Parents& parents, Node end, Monitor& monitor);
// Returns the route through these waypoints, without those that do not make it shorter. Its
// length is infinite if a leg is blocked.
Route straightened_route(const Terrain& terrain, std::vector<Cell> waypoints, Monitor& monitor);

}  // namespace voxpath
