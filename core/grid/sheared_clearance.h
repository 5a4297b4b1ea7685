// Clearance where the axes are not at right angles, so that a cell is a parallelepiped.
#pragma once

#include "grid/clearance.h"
#include "grid/metric.h"
#include "support/monitor.h"

namespace voxpath {

// As find_clearance. A wall is the whole plane of its face.
void find_sheared_clearance(const Obstacles& obstacles, const Metric& metric, float* lengths,
                            Monitor& monitor);

}  // namespace voxpath
