// Carries on a flood tile by tile, which is several times quicker than a queue of cells while the
// frontier is wide and the rock leaves room.
#pragma once

#include <vector>

#include "buffer.h"
#include "flood_job.h"
#include "lattice.h"
#include "team.h"
#include "terrain.h"
#include "trail.h"

namespace voxpath {

// `distances` is by node, with NaN in rock. Steps may gain only from the cells of the frontier.
//
// It stops when no step gains, or when a queue of cells would be quicker. It then returns the boxes
// that hold every cell from which a step may still gain. It keeps no distance past `ceiling`, below
// which no step may be lost in rounding.
std::vector<Box> flood_by_tiles(const Terrain& terrain, const FloodJob& job, double ceiling,
                                std::vector<Node> frontier, Buffer<double>& distances, Team& team);

// Tiles leave no marks. Once the distances are final, this gives one to each reached cell without.
void add_missing_marks(const Terrain& terrain, const FloodJob& job, const Buffer<double>& distances,
                       Buffer<Mark>& marks, Team& team);

}  // namespace voxpath
