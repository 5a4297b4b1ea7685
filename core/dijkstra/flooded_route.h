// A route by Dijkstra's search, for when A*'s heuristic is too weak to pay for its slower steps.
#pragma once

#include <optional>

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/monitor.h"

namespace voxpath {

// Floods from the starts as far as the nearest goal. A route may be found a little past the limit.
std::optional<Route> flooded_route(const Terrain& terrain, Nodes starts, Nodes goals, double limit,
                                   Wanted wanted, Monitor& monitor);

}  // namespace voxpath
