// Tells, for every cell of a field, at which source its route begins.
#pragma once

#include <cstdint>

#include "buffer.h"
#include "lattice.h"
#include "monitor.h"
#include "trail.h"

namespace voxpath {

// Returns, in index order, the first place in `named` of each cell's source, or -1. The named nodes
// are the flood's sources, with any rock between them. Each cell is walked over twice at most.
Buffer<std::int32_t> nearest_sources(const Trail& trail, Nodes named, Monitor& monitor);

}  // namespace voxpath
