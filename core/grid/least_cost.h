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
        tiers_.clear();
        for (std::size_t size = lattice.size(); size > 1;) {
            size = (size + kGroup - 1) / kGroup;
            tiers_.emplace_back(size);
            for (std::size_t group = 0; group < size; ++group) {
                refresh(lattice, costs, tiers_.size() - 1, group);
            }
        }
    }

    // Call this once these nodes have changed.
    template <class Real>
    void update(const Lattice& lattice, const Buffer<Real>& costs, Nodes nodes) {
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            if (at > 0 && nodes[at] / kGroup == nodes[at - 1] / kGroup) continue;
            std::size_t group = nodes[at] / kGroup;
            for (std::size_t tier = 0; tier < tiers_.size() && refresh(lattice, costs, tier, group);
                 ++tier)
                group /= kGroup;
        }
    }

    // It is 1 if there are no costs, or no open cells.
    [[nodiscard]] double value() const {
        return tiers_.empty() || tiers_.back()[0] == kInfinity ? 1 : tiers_.back()[0];
    }

private:
    static constexpr std::size_t kGroup = 256;

    // Returns true if the group's minimum changed.
    template <class Real>
    bool refresh(const Lattice& lattice, const Buffer<Real>& costs, std::size_t tier,
                 std::size_t group) {
        const std::size_t first = group * kGroup;
        const std::size_t end =
            std::min(first + kGroup, tier == 0 ? lattice.size() : tiers_[tier - 1].size());
        double least = kInfinity;
        if (tier == 0) {
            for (std::size_t node = first; node < end; node += 64) {
                for_each_bit(lattice.open().word_from(node),
                             [&](int at) { least = std::min<double>(least, costs[node + at]); });
            }
        } else {
            for (std::size_t at = first; at < end; ++at)
                least = std::min(least, tiers_[tier - 1][at]);
        }
        return std::exchange(tiers_[tier][group], least) != least;
    }

    // Tier 0 has the minimum of each kGroup nodes, and each later tier that of kGroup entries
    // below.
    std::vector<std::vector<double>> tiers_;
};

}  // namespace voxpath
