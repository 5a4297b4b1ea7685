// Breadth-first search through faces, for grids whose steps are all equal. breadth_first.cpp has
// the method.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "bfs/brick_distances.h"
#include "bfs/bricks.h"
#include "grid/lattice.h"
#include "grid/reach.h"
#include "support/team.h"

namespace voxpath {

struct BreadthFirstJob {
    Nodes sources{};
    // The level at which each source joins the search. If this is empty, all join at 0.
    std::span<const double> initial_distances{};
    // The search stops when it reaches one of these, or after max_level.
    Nodes goals{};
    double max_level = kInfinity;
    // If given, this records the distance of each cell that is reached.
    BrickDistances* distances = nullptr;
    // If given, the search sets up only this part of the grid.
    const Reach* reach = nullptr;
};

struct BreadthFirstResult {
    Bricks bricks;
    // The last level at which a cell was reached.
    std::int64_t last_level = 0;
    std::optional<Cell> goal{};
};

// Takes time in proportion to all bricks, plus those that the frontier touches at each level. Only
// a search without goals uses several threads.
BreadthFirstResult breadth_first_search(const Lattice& lattice, const BreadthFirstJob& job,
                                        Team& team);

}  // namespace voxpath
