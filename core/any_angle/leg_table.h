// Tests and measures legs, by the rule of grid/sight.h. A search meets each short leg again at many
// cells, so this lists the cells of such a leg once, and then only reads the list. Legs that are
// mirror images share a list, which keeps the table small enough for the cache.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/processor.h"

namespace voxpath {

// A leg is short up to this longest run. The lists of longer ones would not stay in the cache.
inline constexpr std::int32_t kLongestShortLeg = 31;

// It serves one thread, and any terrain with the same shape and rules.
class LegTable {
public:
    explicit LegTable(const Terrain& terrain);

    [[nodiscard]] bool has_costs() const { return has_costs_; }

    // Where the cells of a leg are listed.
    struct List {
        std::uint32_t first;
        std::uint16_t duration;  // the sum of its times, if there are costs
        std::uint8_t passed;     // these groups come first: the cells that the segment runs through
        std::uint8_t groups;     // with the others that must be open; 0 until the list is made
    };

    struct Leg {
        List list;
        Node start;
        std::array<Node, 3> strides;  // along its runs, longest first, modulo 2^32
    };

    // The leg must be short. Its runs are sorted with no branch, each with its stride in tow.
    Leg leg_from(Node start, const Offset& offset) {
        const auto run_and_stride = [&](int axis) {
            const auto if_back = static_cast<Node>(offset[axis] >> 63);
            return std::abs(offset[axis]) << 32 | ((strides_[axis] ^ if_back) - if_back);
        };
        const std::int64_t a = run_and_stride(0);
        const std::int64_t b = run_and_stride(1);
        const std::int64_t c = run_and_stride(2);
        const std::int64_t most = std::max({a, b, c});
        const std::int64_t least = std::min({a, b, c});
        const std::int64_t middle = a ^ b ^ c ^ most ^ least;
        const Offset runs = {most >> 32, middle >> 32, least >> 32};
        List& list = lists_[place_of(runs)];
        if (list.groups == 0) list = add_list(runs);
        return {list,
                start,
                {static_cast<Node>(most), static_cast<Node>(middle), static_cast<Node>(least)}};
    }

    [[nodiscard]] bool is_clear(Plain /*tag*/, const Bits& open, const Leg& leg) const {
        for (std::size_t group = 0; group < leg.list.groups; ++group) {
            unsigned is_open = 1;
            for (const Node node : nodes_in(Plain{}, leg, group)) is_open &= unsigned{open[node]};
            if (is_open == 0) return false;
        }
        return true;
    }

#ifdef VOXPATH_AVX2
    [[nodiscard]] VOXPATH_AVX2 bool is_clear(Avx2 /*tag*/, const Bits& open, const Leg& leg) const {
        EightWords is_open = ~EightWords{};
        for (std::size_t group = 0; group < leg.list.groups; ++group)
            is_open &= open.eight_at(nodes_in(Avx2{}, leg, group));
        return _mm256_movemask_ps(reinterpret_cast<__m256>(is_open << 31)) == 0xFF;
    }
#endif

    // The result has a meaning only if the leg is clear.
    template <class Instructions, class Costs>
    [[nodiscard]] double mean_cost(Instructions tag, const Costs& costs, const Leg& leg) const {
        std::array<double, 4> sums{};  // apart, so that no addition waits for the last
        for (std::size_t group = 0; group < leg.list.passed; ++group) {
            const std::array<Node, kGroup> nodes = nodes_in(tag, leg, group);
            const double* const times = &times_[leg.list.first + kGroup * group];
            for (std::size_t at = 0; at < kGroup; ++at)
                sums[at % 4] += costs[nodes[at]] * times[at];
        }
        return ((sums[0] + sums[2]) + (sums[1] + sums[3])) / leg.list.duration;
    }

private:
    // Lists are padded to whole groups, which are read with no branch.
    static constexpr std::size_t kGroup = 8;

    // Numbers all the runs that are in order.
    static std::size_t place_of(const Offset& runs) {
        const auto most = static_cast<std::uint32_t>(runs[0]);
        const auto middle = static_cast<std::uint32_t>(runs[1]);
        return most * (most + 1) * (most + 2) / 6 + middle * (middle + 1) / 2 + runs[2];
    }

    // Turns listed cells into nodes. It works in place so that Words may be a vector.
    template <class Words>
    static void place_on(const Leg& leg, Words& cells) {
        cells = leg.start + (cells & 0xFF) * leg.strides[0] + (cells >> 8 & 0xFF) * leg.strides[1] +
                (cells >> 16) * leg.strides[2];
    }

    [[nodiscard]] std::array<Node, kGroup> nodes_in(Plain /*tag*/, const Leg& leg,
                                                    std::size_t group) const {
        std::array<Node, kGroup> nodes{};
        std::copy_n(&cells_[leg.list.first + kGroup * group], kGroup, nodes.begin());
        for (Node& node : nodes) place_on(leg, node);
        return nodes;
    }

#ifdef VOXPATH_AVX2
    [[nodiscard]] VOXPATH_AVX2 std::array<Node, kGroup> nodes_in(Avx2 /*tag*/, const Leg& leg,
                                                                 std::size_t group) const {
        EightWords cells;
        std::memcpy(&cells, &cells_[leg.list.first + kGroup * group], sizeof(cells));
        place_on(leg, cells);
        std::array<Node, kGroup> nodes{};
        std::memcpy(nodes.data(), &cells, sizeof(cells));
        return nodes;
    }
#endif

    List add_list(const Offset& runs);

    Rules rules_;
    bool has_costs_;
    std::array<Node, 3> strides_;
    std::vector<List> lists_;
    std::vector<std::uint32_t> cells_;  // that must be open, with a byte for how far along each run
    std::vector<double> times_;         // in each of those, as whole numbers, if there are costs
};

}  // namespace voxpath
