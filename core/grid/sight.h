// The straight segment between two cells' centres: whether rock blocks it, and its mean cost.
//
// It is walked by voxel traversal (Amanatides and Woo, 1987), but in integers, so that passing
// exactly through an edge or a corner is noticed. Such a crossing follows the rule for a diagonal
// move.
//
// Wide sight needs every cell open that a box the size of a cell overlaps as it slides along the
// segment. A ball that fits at the centres of all those cells fits all along the segment.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "grid/lattice.h"
#include "grid/moves.h"
#include "grid/terrain.h"

namespace voxpath {

// Returns the most that any one index changes.
inline std::int64_t longest_run(const Offset& offset) {
    return std::max({std::abs(offset[0]), std::abs(offset[1]), std::abs(offset[2])});
}

class Segment {
public:
    // Both ends must lie in the grid, and `from` must be open.
    Segment(const Terrain& terrain, Node from, const Offset& offset)
        : terrain_(terrain), from_(from), offset_(offset) {
        // Time is the parameter along the segment, from 0 to `duration_`. It is scaled so that
        // every crossing into another cell is at an integer time.
        const auto count = [&](int axis) { return std::max<Time>(std::abs(offset[axis % 3]), 1); };
        duration_ = 2 * count(0) * count(1) * count(2);
        for (int axis = 0; axis < 3; ++axis) {
            periods_[axis] = 2 * count(axis + 1) * count(axis + 2);
            strides_[axis] = terrain.lattice().strides()[axis];
            if (offset[axis] < 0) strides_[axis] = -strides_[axis];
        }
    }

    [[nodiscard]] bool is_clear() const { return is_clear_until(duration_); }

    // Looks only as far as this many cells along the axis of the longest run.
    [[nodiscard]] bool is_clear_for(std::int64_t cells) const {
        return is_clear_until(cells * (duration_ / longest_run(offset_)));
    }

    // Returns the mean cost along the segment, or infinity if it is blocked.
    template <class Costs>
    [[nodiscard]] double mean_cost(const Costs& costs) const {
        if (terrain_.rules().wide_sight && !slide(duration_)) return kInfinity;
        double sum = 0;
        const bool is_clear = walk(duration_, [&](Node node, Time time) {
            sum += costs[node] * static_cast<double>(time);
        });
        return is_clear ? sum / static_cast<double>(duration_) : kInfinity;
    }

private:
    using Time = std::int64_t;

    [[nodiscard]] bool is_clear_until(Time end) const {
        return terrain_.rules().wide_sight ? slide(end) : walk(end, [](Node, Time) {});
    }

    // Returns false if the sliding box meets rock. It overlaps the same cells until its centre next
    // passes a plane of cells' centres: `node`, and the next one along each axis that changes.
    [[nodiscard]] bool slide(Time end) const {
        const Bits& open = terrain_.lattice().open();
        const auto ahead = [&](int axis) { return offset_[axis] == 0 ? 0 : strides_[axis]; };
        const std::array<std::ptrdiff_t, 4> rows = {0, ahead(0), ahead(1), ahead(0) + ahead(1)};
        const std::ptrdiff_t in_row = ahead(2);
        std::array<Time, 3> next = periods_;
        for (std::ptrdiff_t node = from_;;) {
            for (const std::ptrdiff_t row : rows) {
                if (!open[node + row] || !open[node + row + in_row]) return false;
            }
            const Time now = std::min({next[0], next[1], next[2]});
            if (now >= end) return true;
            for (int axis = 0; axis < 3; ++axis) {
                const std::int64_t mask = -static_cast<std::int64_t>(next[axis] == now);
                next[axis] += periods_[axis] & mask;
                node += strides_[axis] & mask;
            }
        }
    }

    // Calls visit(node, the time spent in it) for each cell. Returns false on meeting rock.
    template <class Visit>
    [[nodiscard]] bool walk(Time end, const Visit& visit) const {
        const Bits& open = terrain_.lattice().open();
        const bool needs_open_box = !terrain_.rules().cut_corners;
        const auto first_crossing = [&](int axis) {
            return offset_[axis] == 0 ? duration_ : periods_[axis] / 2;
        };
        std::array<Time, 3> next = {first_crossing(0), first_crossing(1), first_crossing(2)};
        std::ptrdiff_t node = from_;
        for (Time entered = 0;;) {
            const Time now = std::min({next[0], next[1], next[2]});
            visit(static_cast<Node>(node), std::min(now, end) - entered);
            if (now >= end) return true;
            // Masks and not branches, since which axis comes next cannot be predicted.
            const auto cross = [&](int axis) {
                const std::int64_t mask = -static_cast<std::int64_t>(next[axis] == now);
                next[axis] += periods_[axis] & mask;
                return strides_[axis] & mask;
            };
            const std::ptrdiff_t a = cross(0);
            const std::ptrdiff_t b = cross(1);
            const std::ptrdiff_t c = cross(2);
            const bool is_diagonal = (a != 0) + (b != 0) + (c != 0) > 1;
            if (is_diagonal && needs_open_box) {
                for (const std::ptrdiff_t part : {a, b, c, a + b, a + c, b + c}) {
                    if (!open[node + part]) return false;
                }
            }
            node += a + b + c;
            if (!open[node]) return false;
            entered = now;
        }
    }

    const Terrain& terrain_;
    Node from_;
    Offset offset_;
    Time duration_;
    std::array<Time, 3> periods_{};  // between two crossings along each axis
    std::array<std::ptrdiff_t, 3> strides_{};
};

}  // namespace voxpath
