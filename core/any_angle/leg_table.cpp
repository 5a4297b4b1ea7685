#include "any_angle/leg_table.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace voxpath {
namespace {

// A cell as the table lists it. A set of axes is the cell one step along each of them.
using Packed = std::uint32_t;

constexpr Packed step_along(int axis) { return Packed{1} << 8 * axis; }

// Calls visit(cell, the time spent there, the axes that are then crossed), and returns the whole
// time, which runs as in Segment. The first crossing of each axis comes after this many halves of
// its period: 1 for the segment, and 2 for the sliding box of wide sight.
template <class Visit>
std::int64_t walk(const Offset& runs, int first_halves, const Visit& visit) {
    const auto count = [&](int axis) { return std::max<std::int64_t>(runs[axis % 3], 1); };
    const Offset half_periods = {count(1) * count(2), count(0) * count(2), count(0) * count(1)};
    const std::int64_t duration = 2 * count(0) * half_periods[0];
    Offset next{};
    for (int axis = 0; axis < 3; ++axis)
        next[axis] = runs[axis] == 0 ? duration : first_halves * half_periods[axis];
    Packed cell = 0;
    for (std::int64_t entered = 0; entered < duration;) {
        const std::int64_t now = std::min({next[0], next[1], next[2], duration});
        Packed crossed = 0;
        for (int axis = 0; axis < 3; ++axis) {
            if (next[axis] != now || now == duration) continue;
            crossed |= step_along(axis);
            next[axis] += 2 * half_periods[axis];
        }
        visit(cell, now - std::exchange(entered, now), crossed);
        cell += crossed;
    }
    return duration;
}

// Leaves out the empty set.
template <class Visit>
void for_each_subset(Packed axes, const Visit& visit) {
    for (Packed some = axes; some != 0; some = (some - 1) & axes) visit(some);
}

}  // namespace

static_assert(2 * kLongestShortLeg * kLongestShortLeg * kLongestShortLeg <= UINT16_MAX,
              "a duration must fit its type");

LegTable::LegTable(const Terrain& terrain)
    : rules_(terrain.rules()),
      has_costs_(terrain.has_costs()),
      strides_(terrain.lattice().strides()) {
    const std::int64_t longest_side = std::ranges::max(terrain.lattice().shape());
    lists_.resize(place_of({std::min<std::int64_t>(kLongestShortLeg + 1, longest_side), 0, 0}));
}

LegTable::List LegTable::add_list(const Offset& runs) {
    const std::size_t first = cells_.size();
    const auto add = [&](Packed cell, std::int64_t time) {
        cells_.push_back(cell);
        if (has_costs_) times_.push_back(static_cast<double>(time));
    };
    const auto groups = [&] {
        return static_cast<std::uint8_t>((cells_.size() - first + kGroup - 1) / kGroup);
    };
    const std::int64_t duration =
        walk(runs, 1, [&](Packed cell, std::int64_t time, Packed /*crossed*/) { add(cell, time); });
    const std::uint8_t passed = groups();
    if (rules_.wide_sight) {
        Packed changing = 0;
        for (int axis = 0; axis < 3; ++axis) changing |= runs[axis] == 0 ? 0 : step_along(axis);
        // The box meets new cells only on the sides towards which it has just moved.
        Packed moved = changing;
        walk(runs, 2, [&](Packed cell, std::int64_t /*time*/, Packed crossed) {
            for_each_subset(changing, [&](Packed corner) {
                if ((corner & moved) != 0) add(cell + corner, 0);
            });
            moved = crossed;
        });
    } else if (!rules_.cut_corners) {
        walk(runs, 1, [&](Packed cell, std::int64_t /*time*/, Packed crossed) {
            for_each_subset(crossed, [&](Packed some) {
                if (some != crossed) add(cell + some, 0);
            });
        });
    }
    while (cells_.size() % kGroup != 0) add(0, 0);
    return {static_cast<std::uint32_t>(first), static_cast<std::uint16_t>(duration), passed,
            groups()};
}

}  // namespace voxpath
