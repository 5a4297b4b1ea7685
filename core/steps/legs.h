// Any-angle legs on a terrain that has a set of steps, where they may cross the joined faces.
#pragma once

#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/monitor.h"

namespace voxpath {

// Returns the length of the leg by this offset from an open cell, with costs, or infinity if rock
// blocks it. Its end must lie in the grid, once it is wrapped.
double leg_length(const Terrain& terrain, const Cell& from, const Offset& offset);

// Joins runs of legs into one wherever that is no longer, and measures the route again.
void pull_taut(const Terrain& terrain, Route& route, Monitor& monitor);

}  // namespace voxpath
