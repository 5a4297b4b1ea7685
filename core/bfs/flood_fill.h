// Flood fill: which cells are joined to the sources, with no thought for how far they are.
#pragma once

#include <cstdint>

#include "bfs/bricks.h"
#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/monitor.h"

namespace voxpath {

struct Filled {
    Bricks bricks;  // they tell only whether a cell is reached
    std::uint64_t cells_reached = 0;
};

// Takes time in proportion to the bricks. That is several times quicker than any search.
Filled flood_fill(const Terrain& terrain, Nodes sources, Monitor& monitor);

// Tells whether any start is joined to any goal.
bool joins(const Terrain& terrain, Nodes starts, Nodes goals, Monitor& monitor);

}  // namespace voxpath
