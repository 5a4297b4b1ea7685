// Breadth-first search through faces, for grids whose steps are all equal. A step takes a minute.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "bricks.h"
#include "buffer.h"
#include "lattice.h"
#include "monitor.h"
#include "reach.h"

namespace voxpath {

struct BreadthFirstJob {
    Nodes sources{};
    // The minute at which each source joins. If there are none, all join at 0.
    std::span<const double> head_starts{};
    // The search stops when it reaches one of these, or after the last minute.
    Nodes goals{};
    double last_minute = std::numeric_limits<double>::infinity();
    // If given, this gets minute * step_length for each cell that is reached, in index order.
    Buffer<float>* distances = nullptr;
    double step_length = 1;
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
BreadthFirstResult breadth_first_search(const Lattice& lattice, const BreadthFirstJob& job,
                                        Monitor& monitor);

}  // namespace voxpath
