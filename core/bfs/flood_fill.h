// Flood fill: which cells are connected to the sources, at any distance.
#pragma once

#include <cstdint>

#include "bfs/bricks.h"
#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/monitor.h"

namespace voxpath {

struct Filled {
    Bricks bricks;  // only is_reached has a meaning
    std::uint64_t cells_reached = 0;
};

// Takes time in proportion to the bricks. That is several times quicker than any search.
Filled flood_fill(const Terrain& terrain, Nodes sources, Monitor& monitor);

// Tells whether any start is connected to any goal.
bool joins(const Terrain& terrain, Nodes starts, Nodes goals, Monitor& monitor);

}  // namespace voxpath
