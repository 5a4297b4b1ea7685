// Breadth-first search through faces, for grids whose steps are all equal. A step takes a minute.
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
    // The minute at which each source joins. If there are none, all join at 0.
    std::span<const double> head_starts{};
    // The search stops when it reaches one of these, or after the last minute.
    Nodes goals{};
    double last_minute = kInfinity;
    // If given, this is told of each cell that is reached.
    BrickDistances* distances = nullptr;
    // If given, the search sets up only this part of the grid.
    const Reach* reach = nullptr;
};

struct BreadthFirstResult {
    Bricks bricks;
    // The last minute in which a cell was reached.
    std::int64_t minutes = 0;
    std::optional<Cell> goal{};
};

// Takes time in proportion to the bricks, plus those that the frontier touches in each minute.
// Only a search without goals uses several threads.
BreadthFirstResult breadth_first_search(const Lattice& lattice, const BreadthFirstJob& job,
                                        Team& team);

}  // namespace voxpath
