// Continues a flood tile by tile, which is several times quicker than a queue of cells while the
// frontier is wide and the rock is sparse. tiles.cpp has the method.
#pragma once

#include <vector>

#include "grid/flood_job.h"
#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

// Tells whether tiles are likely to pay: the frontier must have enough cells in each tile that it
// meets, and enough of their faces must be open.
bool suits_tiles(const Terrain& terrain, Nodes frontier);

struct TiledFlood {
    // These hold every cell from which a step may still improve a neighbour.
    std::vector<Box> unfinished;
    // It holds the frontier, and every tile that was relaxed.
    Box covered;
};

// `distances` is by node, with NaN in rock. `frontier` must not be empty, and must hold every cell
// from which a step can improve a neighbour. This stops when no step improves any, or when a queue
// of cells would be quicker. It keeps no distance past `ceiling`, which must be so low that
// rounding loses no step below it.
TiledFlood flood_by_tiles(const Terrain& terrain, const FloodJob& job, double ceiling,
                          std::vector<Node> frontier, Buffer<double>& distances, Team& team);

}  // namespace voxpath
