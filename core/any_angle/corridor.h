// Shortens the route that an any-angle search found. corridor.cpp has the method.
#pragma once

#include <cstddef>
#include <vector>

#include "any_angle/leg_table.h"
#include "any_angle/waypoints.h"
#include "astar/heuristic.h"
#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// What a search leaves behind once it has reached a goal.
struct SearchTree {
    const Buffer<double>& distances;  // by node, in units, with either sign
    const Parents& parents;
    double unit;
    Nodes goals;
    const Bits& is_goal;
    Node found;
    std::size_t cells_reached;
    bool is_cluttered;  // by corners of rock, or by costs
    const Heuristic& heuristic;
};

// Returns the waypoints of a route from a start to a goal that is no longer than the tree's.
std::vector<Cell> shortest_in_corridor(const Terrain& terrain, const SearchTree& tree,
                                       LegTable& legs, Monitor& monitor);

}  // namespace voxpath
