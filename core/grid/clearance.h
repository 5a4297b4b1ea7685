// The distance from each cell's centre to the nearest rock or wall: an exact distance transform.
#pragma once

#include <array>
#include <cstdint>

#include "grid/lattice.h"
#include "grid/metric.h"
#include "support/monitor.h"

namespace voxpath {

// For each axis, whether its first and its last face are walls.
using Walls = std::array<std::array<bool, 2>, 3>;

struct Obstacles {
    Shape shape;
    const std::uint8_t* is_open;  // for each cell, in index order
    Walls walls;
    // If not, a rock cell is only the point at its centre, and there must be no walls.
    bool is_rock_solid;
};

// Writes a length for each cell: 0 in rock, and infinity if there is no obstacle. The lengths'
// squares must fit a float.
void find_clearance(const Obstacles& obstacles, const Metric& metric, float* lengths,
                    Monitor& monitor);

}  // namespace voxpath
