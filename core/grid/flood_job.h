// The arguments of a flood: a search from some sources to every cell within a limit.
#pragma once

#include <cstddef>
#include <span>

#include "grid/lattice.h"
#include "grid/moves.h"

namespace voxpath {

// Cells that an any-angle flood of another part of the volume has settled. This flood goes on from
// them, and from their parents, and never changes them.
struct Settled {
    Nodes cells{};
    std::span<const double> distances{};  // in units; infinite for a cell that only bars the way
    // Each is one of `cells`, and in sight. No step is taken from a cell whose parent is 0.
    Nodes parents{};
};

struct FloodJob {
    Nodes sources{};
    // The distance at which each source begins, in units. If this is empty, all begin at 0.
    std::span<const double> initial_distances{};
    // Distances are counted in multiples of this length. A run of steps that are one unit long
    // then adds up with no rounding.
    double unit = 1;
    // A length, not a number of units. Cells farther than this are not reached.
    double limit = kInfinity;
    // Makes every step raise the distance, even one so short that rounding would lose it. Routes
    // that are pieced together from several floods need this, or they could run in a circle.
    bool always_rises = false;
    // The most threads to use. The result is the same for any number.
    std::size_t threads = 1;
    // If false, the flood returns no predecessor map, and may be quicker.
    bool needs_predecessors = true;
    // Finds the distances to the sources. Only a set of steps can make those differ.
    bool is_backward = false;
    // A job that has these must have no limit.
    Settled settled{};
    // If there are any, Dijkstra's search may stop once it has the nearest one's distance.
    Nodes goals{};
};

}  // namespace voxpath
