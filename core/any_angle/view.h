// What one source sees, found before a flood from it. view.cpp has the method.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

struct View {
    Node source;
    Cell cell;
    // The cells that it sees through cells of its own cost alone. Without costs, all that it sees.
    Bits is_plain;
    // With costs, a lower bound on the mean cost of the leg to each other cell that it sees, and 0
    // for the rest. It is the top bits of the ratio to the least cost, counted from those of 1.
    Buffer<std::uint16_t> bounds;
    double least_cost;

    [[nodiscard]] bool sees(Node node) const {
        return is_plain[node] || (!bounds.empty() && bounds[node] != 0);
    }

    // Returns infinity if there is no bound.
    [[nodiscard]] double least_mean_cost(Node node) const {
        if (bounds[node] == 0) return kInfinity;
        return least_cost * std::bit_cast<double>((kOne + bounds[node] - 1) << kDroppedBits);
    }

    void set_least_mean_cost(Node node, double cost) {
        const auto ratio = std::bit_cast<std::uint64_t>(std::max(cost / least_cost, 1.0));
        bounds[node] = static_cast<std::uint16_t>(
            std::min<std::uint64_t>((ratio >> kDroppedBits) - kOne + 1, UINT16_MAX));
    }

    static constexpr int kDroppedBits = 40;  // of the fraction's 52
    static constexpr std::uint64_t kOne = std::bit_cast<std::uint64_t>(1.0) >> kDroppedBits;
};

// Returns what Segment::mean_cost does, for a leg that is known to be clear. It takes a layer of
// cells at a time, along the longest run, which is several times quicker.
template <class Costs>
double mean_cost_of_clear_leg(const Lattice& lattice, const Costs& costs, Node from,
                              const Offset& offset) {
    std::array<int, 3> axes = {0, 1, 2};
    for (const int other : {1, 2}) {
        if (std::abs(offset[other]) > std::abs(offset[axes[0]])) std::swap(axes[0], axes[other]);
    }
    const auto count = [&](int at) {
        return std::max<std::int64_t>(std::abs(offset[axes[at]]), 1);
    };
    const std::int64_t duration = 2 * count(0) * count(1) * count(2);
    Offset periods{};
    Offset strides{};
    Offset next{};  // the time of the next crossing
    for (int at = 0; at < 3; ++at) {
        const std::int64_t run = offset[axes[at]];
        periods[at] = 2 * count((at + 1) % 3) * count((at + 2) % 3);
        strides[at] = (run < 0 ? -1 : 1) * std::int64_t{lattice.strides()[axes[at]]};
        next[at] = run == 0 ? INT64_MAX : periods[at] / 2;
    }
    const auto only_if = [](bool holds, std::int64_t value) {
        return value & -std::int64_t{holds};
    };
    double sum = 0;
    std::int64_t node = from;
    for (std::int64_t entered = 0; entered < duration; next[0] += periods[0]) {
        // The leg crosses each other axis once at most in a layer, so it passes up to three cells.
        const std::int64_t left = std::min(next[0], duration);
        const std::int64_t b = std::min(next[1], left);
        const std::int64_t c = std::min(next[2], left);
        const std::int64_t second = node + only_if(b < c, strides[1]) + only_if(c < b, strides[2]);
        const std::int64_t third =
            node + only_if(b < left, strides[1]) + only_if(c < left, strides[2]);
        sum += costs[node] * static_cast<double>(std::min(b, c) - entered) +
               costs[second] * static_cast<double>(std::abs(b - c)) +
               costs[third] * static_cast<double>(left - std::max(b, c));
        node += strides[0];
        for (const int at : {1, 2}) {
            node += only_if(next[at] <= left, strides[at]);
            next[at] += only_if(next[at] <= left, periods[at]);
        }
        entered = left;
    }
    return sum / static_cast<double>(duration);
}

// Looks at the cells of a box.
View view_from(const Terrain& terrain, Node source, const Box& box, Use use, Team& team);

}  // namespace voxpath
