// The least cost of any open cell, kept exact as cells change: a tournament tree of minima.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "grid/lattice.h"
#include "grid/moves.h"
#include "support/bits.h"
#include "support/buffer.h"

namespace voxpath {

class LeastCost {
public:
    template <class Real>
    void build(const Lattice& lattice, const Buffer<Real>& costs) {
        levels_.clear();
        for (std::size_t size = lattice.size(); size > 1;) {
            size = (size + kGroup - 1) / kGroup;
            levels_.emplace_back(size);
            for (std::size_t group = 0; group < size; ++group) {
                refresh(lattice, costs, levels_.size() - 1, group);
            }
        }
    }

    // Call this once these nodes have changed.
    template <class Real>
    void update(const Lattice& lattice, const Buffer<Real>& costs, Nodes nodes) {
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            if (at > 0 && nodes[at] / kGroup == nodes[at - 1] / kGroup) continue;
            std::size_t group = nodes[at] / kGroup;
            for (std::size_t level = 0;
                 level < levels_.size() && refresh(lattice, costs, level, group); ++level)
                group /= kGroup;
        }
    }

    // It is 1 if there are no costs, or no open cells.
    [[nodiscard]] double value() const {
        return levels_.empty() || levels_.back()[0] == kInfinity ? 1 : levels_.back()[0];
    }

private:
    static constexpr std::size_t kGroup = 256;

    // Returns true if the group's minimum changed.
    template <class Real>
    bool refresh(const Lattice& lattice, const Buffer<Real>& costs, std::size_t level,
                 std::size_t group) {
        const std::size_t first = group * kGroup;
        const std::size_t end =
            std::min(first + kGroup, level == 0 ? lattice.size() : levels_[level - 1].size());
        double least = kInfinity;
        if (level == 0) {
            for (std::size_t node = first; node < end; node += 64) {
                for_each_bit(lattice.open().word_from(node),
                             [&](int at) { least = std::min<double>(least, costs[node + at]); });
            }
        } else {
            for (std::size_t at = first; at < end; ++at)
                least = std::min(least, levels_[level - 1][at]);
        }
        return std::exchange(levels_[level][group], least) != least;
    }

    // The first has the minimum of each group of nodes, and each later one of each group before it.
    std::vector<std::vector<double>> levels_;
};

}  // namespace voxpath
