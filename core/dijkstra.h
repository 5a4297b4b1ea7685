// Dijkstra's search, for floods whose steps differ in length.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "buffer.h"
#include "lattice.h"
#include "monitor.h"
#include "reach.h"
#include "terrain.h"
#include "trail.h"

namespace voxpath {

struct FloodJob {
    Nodes sources{};
    // The distance at which each source begins, in units. If there are none, all begin at 0.
    std::span<const double> head_starts{};
    // Distances are counted in multiples of this length. A run of steps that are one unit long
    // then adds up with no rounding.
    double unit = 1;
    // A length, not a number of units. Cells farther than this are not reached.
    double limit = std::numeric_limits<double>::infinity();
    // Lets even a step that is lost in rounding raise the distance, by the least amount. Routes
    // that are pieced together from several floods need it, or they could run in a circle.
    bool always_rises = false;
};

struct DijkstraResult {
    // By node, in the reach only: infinite where unreached, and minus infinity in rock.
    Buffer<double> distances;
    Buffer<Mark> marks;
};

// Takes time in proportion to the cells in the reach.
DijkstraResult dijkstra_search(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                               Monitor& monitor);

}  // namespace voxpath
