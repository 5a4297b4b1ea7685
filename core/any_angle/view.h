// What one source sees, found before a flood from it. view.cpp has the method.
#pragma once

#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

struct View {
    Node source;
    Cell cell;
    // The cells that it sees through cells of its own cost alone. Without costs, all that it sees.
    Bits is_plain;
    // With costs, the other cells whose straight leg is worth walking. The flood sets these.
    Bits is_promising;
};

// Looks at the cells of a box. For each one that is seen, but not plainly, it writes a positive
// lower bound on the length of its straight leg, in units.
View view_from(const Terrain& terrain, Node source, const Box& box, double unit,
               Buffer<double>& lower_bounds, Monitor& monitor);

}  // namespace voxpath
