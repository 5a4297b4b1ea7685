// What a flood is asked for.
#pragma once

#include <cstddef>
#include <span>

#include "grid/lattice.h"
#include "grid/moves.h"

namespace voxpath {

struct FloodJob {
    Nodes sources{};
    // The distance at which each source begins, in units. If there are none, all begin at 0.
    std::span<const double> head_starts{};
    // Distances are counted in multiples of this length. A run of steps that are one unit long
    // then adds up with no rounding.
    double unit = 1;
    // A length, not a number of units. Cells farther than this are not reached.
    double limit = kInfinity;
    // Lets even a step that is lost in rounding raise the distance, by the least amount. Routes
    // that are pieced together from several floods need it, or they could run in a circle.
    bool always_rises = false;
    // The most that may share the work. The result is the same for any number.
    std::size_t threads = 1;
    // If only the distances are wanted, the flood leaves no trail, and may be quicker.
    bool needs_trail = true;
};

}  // namespace voxpath
