// Tiles leave no marks, so those are worked out from the distances afterwards.
#pragma once

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

// Gives a mark to each reached cell of a box that has none. The distances must be final.
void add_missing_marks(const Terrain& terrain, double unit, const Box& box,
                       const Buffer<double>& distances, Buffer<Mark>& marks, Team& team);

}  // namespace voxpath
