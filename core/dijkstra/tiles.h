// Carries on a flood tile by tile, which is several times quicker than a queue of cells while the
// frontier is wide and the rock leaves room.
#pragma once

#include <vector>

#include "grid/flood_job.h"
#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

// Tells whether a frontier has enough cells in each tile that it meets, and room around them.
bool suits_tiles(const Terrain& terrain, Nodes frontier);

struct TiledFlood {
    // They hold every cell from which a step may still gain.
    std::vector<Box> unfinished;
    // It holds the frontier, and every tile that was relaxed.
    Box covered;
};

// `distances` is by node, with NaN in rock. Steps may gain only from the cells of the frontier,
// which must have some. It stops when no step gains, or when a queue of cells would be quicker. It
// keeps no distance past `ceiling`, below which no step may be lost in rounding.
TiledFlood flood_by_tiles(const Terrain& terrain, const FloodJob& job, double ceiling,
                          std::vector<Node> frontier, Buffer<double>& distances, Team& team);

}  // namespace voxpath
