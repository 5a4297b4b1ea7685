#include "any_angle/leg_table.h"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

namespace voxpath {
namespace {

using Shifts = std::array<Node, 3>;  // one for each axis, or 0

// Calls visit(shift, the time spent there, the shifts that then lead on), and returns the whole
// time, which runs as in Segment. The first crossing of each axis comes after this many halves of
// its period: 1 for the segment, and 2 for the sliding box of wide sight.
template <class Visit>
std::int64_t walk(const Offset& offset, const Shifts& ahead, int first_halves, const Visit& visit) {
    const auto count = [&](int axis) {
        return std::max<std::int64_t>(std::abs(offset[axis % 3]), 1);
    };
    const auto half_period = [&](int axis) { return count(axis + 1) * count(axis + 2); };
    const std::int64_t duration = 2 * count(0) * half_period(0);
    Offset next{};
    for (int axis = 0; axis < 3; ++axis)
        next[axis] = offset[axis] == 0 ? duration : first_halves * half_period(axis);
    Node shift = 0;
    for (std::int64_t entered = 0; entered < duration;) {
        const std::int64_t now = std::min({next[0], next[1], next[2], duration});
        Shifts crossed{};
        for (int axis = 0; axis < 3; ++axis) {
            if (next[axis] != now || now == duration) continue;
            crossed[axis] = ahead[axis];
            next[axis] += 2 * half_period(axis);
        }
        visit(shift, now - std::exchange(entered, now), crossed);
        shift += crossed[0] + crossed[1] + crossed[2];
    }
    return duration;
}

}  // namespace

// The sliding box begins on 8 cells, and each crossing adds up to 4.
static_assert(8 + 4 * 3 * kLongestShortLeg <= UINT8_MAX, "a list's count must fit its type");

LegTable::LegTable(const Terrain& terrain)
    : rules_(terrain.rules()),
      has_costs_(terrain.has_costs()),
      strides_(terrain.lattice().strides()) {
    for (int axis = 0; axis < 3; ++axis)
        sides_[axis] = 2 * std::min(kLongestShortLeg, terrain.lattice().shape()[axis] - 1) + 1;
    lists_.resize(volume(sides_) / 2 + 1);
}

LegTable::List LegTable::add_list(const Offset& offset, bool is_reversed) {
    const std::size_t first = shifts_.size();
    Shifts ahead{};
    for (int axis = 0; axis < 3; ++axis) {
        if (offset[axis] != 0)
            ahead[axis] = (offset[axis] < 0) != is_reversed ? 0 - strides_[axis] : strides_[axis];
    }
    const auto add = [&](Node shift, std::int64_t time) {
        shifts_.push_back(shift);
        if (has_costs_) times_.push_back(static_cast<float>(time));
    };
    const auto add_box = [&](Node corner, const Shifts& sides) {
        const auto [a, b, c] = sides;
        for (const Node part : {a, b, c, a + b, a + c, b + c, a + b + c}) {
            const auto listed = std::span(shifts_).subspan(first);
            if (std::ranges::find(listed, corner + part) == listed.end()) add(corner + part, 0);
        }
    };
    const std::int64_t duration =
        walk(offset, ahead, 1,
             [&](Node shift, std::int64_t time, const auto& /*crossed*/) { add(shift, time); });
    const auto listed = [&] { return static_cast<std::uint8_t>(shifts_.size() - first); };
    const std::uint8_t passed = listed();
    if (rules_.wide_sight) {
        walk(offset, ahead, 2,
             [&](Node shift, std::int64_t /*time*/, const auto&) { add_box(shift, ahead); });
    } else if (!rules_.cut_corners) {
        walk(offset, ahead, 1, [&](Node shift, std::int64_t /*time*/, const Shifts& crossed) {
            if (std::ranges::count(crossed, 0) < 2) add_box(shift, crossed);
        });
    }
    while (shifts_.size() % kGroup != 0) add(0, 0);
    return {static_cast<std::uint32_t>(first), static_cast<std::uint16_t>(duration), passed,
            listed()};
}

}  // namespace voxpath
