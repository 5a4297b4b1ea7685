// Ends a flood early when only its nearest goal is wanted, by lowering the limit to that goal's
// distance so far. The flood then dies out by itself, whatever order it works in.
#pragma once

#include <algorithm>
#include <cstdint>

#include "grid/lattice.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

class GoalWatch {
public:
    // Each goal must have a distance, if only infinity.
    explicit GoalWatch(Nodes goals) : goals_(goals), next_look_(goals.empty() ? UINT64_MAX : 0) {}

    // It looks seldom enough to cost little beside the cells that are reached in between.
    void lower(double& limit, const Buffer<double>& distances, Monitor& monitor) {
        if (monitor.cells_reached() < next_look_) return;
        for (const Node goal : goals_) limit = std::min(limit, distances[goal]);
        monitor.worked(goals_.size());
        next_look_ = monitor.cells_reached() + 2 * goals_.size();
    }

private:
    Nodes goals_;
    std::uint64_t next_look_;
};

}  // namespace voxpath
