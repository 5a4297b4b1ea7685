// Tests and measures legs, by the rule of grid/sight.h. A flood meets each short leg again at many
// cells, so this lists the cells of such a leg once, and then only reads the list.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/processor.h"

namespace voxpath {

// A leg is short up to this longest run. The lists of longer ones would not stay in the cache.
inline constexpr std::int64_t kLongestShortLeg = 12;

// It serves one thread, and any terrain with the same shape and rules.
class LegTable {
public:
    explicit LegTable(const Terrain& terrain);

    [[nodiscard]] bool has_costs() const { return has_costs_; }

    // Where the cells of a leg are listed.
    struct List {
        std::uint32_t first;
        std::uint16_t duration;  // the sum of its times
        std::uint8_t passed;     // these come first: the cells that the segment runs through
        std::uint8_t count;      // with the others that must be open; 0 until the list is made
    };

    // A leg and its reverse share a list, which starts at the end with the lower node.
    List list_for(const Offset& offset) {
        const std::int64_t place = place_of(offset);
        List& list = lists_[std::abs(place)];
        if (list.count == 0) list = add_list(offset, place < 0);
        for (const std::size_t at : {list.first, list.first + list.passed}) {
            prefetch(reinterpret_cast<std::uintptr_t>(shifts_.data() + at));
            if (has_costs_) prefetch(reinterpret_cast<std::uintptr_t>(times_.data() + at));
        }
        return list;
    }

    // The leg need not be short.
    void prefetch_list_for(const Offset& offset) const {
        prefetch(reinterpret_cast<std::uintptr_t>(lists_.data()) +
                 std::abs(place_of(offset)) * sizeof(List));
    }

    [[nodiscard]] bool is_clear(const Bits& open, Node start, List list) const {
        const Node* const shifts = &shifts_[list.first];
        for (std::size_t at = 0; at < list.count; at += kGroup) {
            unsigned is_open = 1;
            for (std::size_t in_group = 0; in_group < kGroup; ++in_group)
                is_open &= static_cast<unsigned>(open[start + shifts[at + in_group]]);
            if (is_open == 0) return false;
        }
        return true;
    }

    // The result has a meaning only if the leg is clear.
    template <class Costs>
    [[nodiscard]] double mean_cost(const Costs& costs, Node start, List list) const {
        const Node* const shifts = &shifts_[list.first];
        const float* const times = &times_[list.first];
        std::array<double, 4> sums{};  // apart, so that no addition waits for the last
        for (std::size_t at = 0; at < list.passed; at += kGroup) {
            for (std::size_t in_group = 0; in_group < kGroup; ++in_group) {
                sums[in_group % 4] += static_cast<double>(costs[start + shifts[at + in_group]]) *
                                      times[at + in_group];
            }
        }
        return ((sums[0] + sums[2]) + (sums[1] + sums[3])) / list.duration;
    }

private:
    // Lists are padded to whole groups, which are read with no branch.
    static constexpr std::size_t kGroup = 8;

    [[nodiscard]] std::int64_t place_of(const Offset& offset) const {
        return (offset[0] * sides_[1] + offset[1]) * sides_[2] + offset[2];
    }

    List add_list(const Offset& offset, bool is_reversed);

    Rules rules_;
    bool has_costs_;
    std::array<Node, 3> strides_;
    Shape sides_{};  // of the box of short offsets
    std::vector<List> lists_;
    std::vector<Node> shifts_;  // from the start to each cell that must be open, modulo 2^32
    std::vector<float> times_;  // in each of those, as whole numbers, if there are costs
};

}  // namespace voxpath
