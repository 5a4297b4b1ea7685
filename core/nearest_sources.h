// Tells, for every cell of a field, at which source its route begins.
#pragma once

#include <cstdint>

#include "bfs/bricks.h"
#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// Returns, in index order, the first place in `named` of each cell's source, or -1. The named nodes
// are the flood's sources, with any rock between them. Time follows the cells.
Buffer<std::int32_t> nearest_sources(const Trail& trail, Nodes named, Monitor& monitor);
// The same for a trail that is kept as bricks, which is several times quicker.
Buffer<std::int32_t> nearest_sources(const Trail& trail, const Bricks& bricks, Nodes named,
                                     Monitor& monitor);

}  // namespace voxpath
