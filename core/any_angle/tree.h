// The tree of routes that an any-angle search grows.
#pragma once

#include <algorithm>

#include "any_angle/neighbourhood.h"
#include "any_angle/waypoints.h"
#include "grid/terrain.h"
#include "support/buffer.h"

namespace voxpath {

struct Tree {
    Tree(const Terrain& first_terrain, double unit, Use use)
        : distances(Buffer<double>::zeroed(first_terrain.lattice().size(), use)),
          parents(Parents::zeroed(first_terrain.lattice().size(), use)) {
        measure(first_terrain, unit);
        for (Move move = 0; move < 27; ++move) shifts.nodes[move] = terrain->steps().after(0, move);
    }

    void measure(const Terrain& new_terrain, double unit) {
        terrain = &new_terrain;
        metric = terrain->metric().in_units_of(unit);
        std::ranges::copy(geometric_lengths(metric), lengths.begin());
    }

    const Terrain* terrain = nullptr;
    Metric metric;  // in units
    StepLengths lengths{};
    NodesAround shifts{};      // what each move adds to a node
    Buffer<double> distances;  // by node, in units; negated once the cell is settled
    Parents parents;
};

}  // namespace voxpath
