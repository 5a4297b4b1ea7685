// Tells, for every cell of a field, at which source its route begins.
#pragma once

#include <cstdint>

#include "bfs/bricks.h"
#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// Returns, for each cell in index order, the first index of its source in `named`, or -1 if it was
// not reached. `named` is the flood's sources as the caller listed them, with any that are rock. It
// takes time in proportion to the cells.
Buffer<std::int32_t> nearest_sources(const PredecessorMap& predecessors, Nodes named,
                                     Monitor& monitor);
// The same for a breadth-first search, whose bricks make it several times quicker.
Buffer<std::int32_t> nearest_sources(const PredecessorMap& predecessors, const Bricks& bricks,
                                     Nodes named, Monitor& monitor);

}  // namespace voxpath
