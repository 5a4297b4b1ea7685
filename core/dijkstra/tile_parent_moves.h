// Tiles record no parent moves, so those are derived from the distances afterwards.
#pragma once

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

// Gives a parent move to each reached cell of a box that has none. The distances must be final.
void add_missing_parent_moves(const Terrain& terrain, double unit, const Box& box,
                              const Buffer<double>& distances, Buffer<ParentMove>& parent_moves,
                              Team& team);

}  // namespace voxpath
