// A*'s heuristic: the distance through open space to the goals' bounding box.
//
// Lengths here are in units of the shortest step, rounded to multiples of a tiny power of two so
// that their sums are exact. Routes of equal length then tie exactly. Otherwise rounding errors
// would break the ties at random, and A* would explore all those routes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "grid/lattice.h"
#include "grid/moves.h"
#include "grid/radix_heap.h"
#include "grid/terrain.h"

namespace voxpath {

class Heuristic {
public:
    explicit Heuristic(const Terrain& terrain) : lengths_(terrain.steps().lengths) {
        const int neighbours = terrain.rules().neighbours;
        if (neighbours == 6) {
            formula_ = Formula::kManhattan;
        } else if (terrain.metric().is_sheared()) {
            formula_ = Formula::kStraight;
        } else if (neighbours == 18 && terrain.has_even_spacing()) {
            formula_ = Formula::kPairs;
        }
        for (double& length : lengths_) length /= terrain.shortest_step();
        metric_ = terrain.metric().in_units_of(terrain.shortest_step());
        if (terrain.has_equal_steps()) return;

        // Take the finest scale at which the longest straight run still adds up exactly in 52 bits.
        // It is never coarser than 2^-34, which is well below the promised error of 1e-9.
        const auto [planes, height, width] = terrain.lattice().shape();
        const double farthest =
            2 * static_cast<double>(planes + height + width) * std::ranges::max(lengths_);
        keys_per_unit_ = std::ldexp(1.0, std::max(51 - std::ilogb(farthest), 34));
        for (double& length : lengths_)
            length = std::round(length * keys_per_unit_) / keys_per_unit_;
        if (!metric_.is_sheared())
            metric_ = {{length(1, 0, 0), length(0, 1, 0), length(0, 0, 1)}, {}};
    }

    // The rounded geometric length of each move.
    [[nodiscard]] const ByMove<double>& lengths() const { return lengths_; }
    [[nodiscard]] double keys_per_unit() const { return keys_per_unit_; }

    // Returns an upper bound on the key of a route of this many units, allowing for rounding.
    [[nodiscard]] Key key_past(double units) const {
        return key_of(units * keys_per_unit_ * (1 + 1e-9));
    }

    void clear_goals() {
        low_.fill(INT64_MAX);
        high_.fill(0);
    }

    void add_goal(const Cell& goal) {
        for (int axis = 0; axis < 3; ++axis) {
            low_[axis] = std::min(low_[axis], goal[axis]);
            high_[axis] = std::max(high_[axis], goal[axis]);
        }
    }

    // The Manhattan distance to the goals' box, in steps.
    [[nodiscard]] std::int64_t face_steps(const Cell& cell) const {
        return gap(cell, 0) + gap(cell, 1) + gap(cell, 2);
    }

    [[nodiscard]] double estimate(const Cell& cell) const {
        // It is lowered by more than the steps were rounded, so that it stays consistent.
        if (formula_ == Formula::kStraight) return straight_line(cell) * (1 - 0x1p-33);
        const std::int64_t a = gap(cell, 0);
        const std::int64_t b = gap(cell, 1);
        const std::int64_t c = gap(cell, 2);
        const auto times = [](std::int64_t steps, double length) {
            return static_cast<double>(steps) * length;
        };
        if (formula_ == Formula::kManhattan) {
            return times(a, length(1, 0, 0)) + times(b, length(0, 1, 0)) +
                   times(c, length(0, 0, 1));
        }
        if (formula_ == Formula::kPairs) {
            const std::int64_t total = a + b + c;
            const std::int64_t pairs = std::min(total / 2, total - std::max({a, b, c}));
            return times(pairs, length(0, 1, 1)) + times(total - 2 * pairs, length(0, 0, 1));
        }
        const std::int64_t ab = std::min(a, b);
        const std::int64_t ac = std::min(a, c);
        const std::int64_t bc = std::min(b, c);
        const std::int64_t abc = std::min(ab, c);
        return (times(abc, length(1, 1, 1)) + times(ab - abc, length(1, 1, 0))) +
               (times(ac - abc, length(1, 0, 1)) + times(bc - abc, length(0, 1, 1))) +
               (times(a - std::max(ab, ac), length(1, 0, 0)) +
                times(b - std::max(ab, bc), length(0, 1, 0)) +
                times(c - std::max(ac, bc), length(0, 0, 1)));
    }

    // Returns how many times a face move can repeat while the f-value stays the same, which is
    // while each step lowers the octile estimate by its own length.
    [[nodiscard]] std::int64_t steps_at_same_key(const Cell& cell, Move move) const {
        const auto [a, b, c] = kDeltas[move];
        const int axis = a != 0 ? 0 : 1 + static_cast<int>(c != 0);
        const std::int64_t ahead =
            a + b + c > 0 ? low_[axis] - cell[axis] : cell[axis] - high_[axis];
        return ahead - std::max(gap(cell, (axis + 1) % 3), gap(cell, (axis + 2) % 3));
    }

    [[nodiscard]] double straight_line(const Cell& cell) const {
        return std::sqrt(
            metric_.least_squared_length(offset_between(cell, low_), offset_between(cell, high_)));
    }

private:
    enum class Formula : std::uint8_t {
        kManhattan,  // one axis a step
        kPairs,      // two axes a step for as long as possible, then one; needs even spacing
        kOctile,     // three axes a step for as long as possible, then two, then one
        kStraight,   // the straight line, for diagonal steps under shear
    };

    [[nodiscard]] double length(int a, int b, int c) const { return lengths_[move_of(a, b, c)]; }

    [[nodiscard]] std::int64_t gap(const Cell& cell, int axis) const {
        const std::int64_t outside = std::max(low_[axis] - cell[axis], cell[axis] - high_[axis]);
        return std::max<std::int64_t>(outside, 0);
    }

    Formula formula_ = Formula::kOctile;
    Metric metric_;
    ByMove<double> lengths_;
    double keys_per_unit_ = 1;
    Cell low_{};
    Cell high_{};
};

}  // namespace voxpath
