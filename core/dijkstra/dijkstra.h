// Dijkstra's algorithm, for floods whose steps differ in length. dijkstra.cpp has the method.
#pragma once

#include "grid/flood_job.h"
#include "grid/predecessor_map.h"
#include "grid/reach.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

struct DijkstraResult {
    // By node, in the reach only: infinite where unreached, and NaN in rock.
    Buffer<double> distances;
    Buffer<ParentMove> parent_moves;
};

// Takes time in proportion to the cells in the reach.
DijkstraResult dijkstra_search(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                               Team& team);

}  // namespace voxpath
