// The distance from each open cell to the nearest rock, where the axes are not at right angles.
#pragma once

#include <cstdint>
#include <vector>

#include "grid/lattice.h"
#include "grid/metric.h"
#include "support/monitor.h"

namespace voxpath {

// `is_open` and `lengths` have a value for each cell of `shape`, in index order. `rock` must hold
// each rock cell that is nearest to some open one. The lengths of rock cells are left as they are.
void sheared_clearance(const Shape& shape, const std::uint8_t* is_open, std::vector<Cell> rock,
                       const Metric& metric, float* lengths, Monitor& monitor);

}  // namespace voxpath
