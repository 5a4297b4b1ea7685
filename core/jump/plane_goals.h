// The goals of a search on a flat grid, sorted by row and by column so that a scan can find them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "grid/lattice.h"
#include "jump/plane_bits.h"

namespace voxpath {

class PlaneGoals {
public:
    void assign(const PlaneBits& bits, Nodes goals) {
        low_.fill(INT32_MAX);
        high_.fill(0);
        for (auto& places : places_) places.clear();
        for (const Node goal : goals) {
            const Point point = bits.point_of(goal);
            for (int axis = 0; axis < 2; ++axis) {
                low_[axis] = std::min(low_[axis], point[axis]);
                high_[axis] = std::max(high_[axis], point[axis]);
                places_[axis].push_back(place_of(point, axis));
            }
        }
        for (auto& places : places_) std::ranges::sort(places);
    }

    // Returns how many steps along an axis lead to the goals' bounding box, or 0 if none do.
    [[nodiscard]] std::int32_t steps_to_box(const Point& point, int axis, int sign) const {
        return std::max(sign > 0 ? low_[axis] - point[axis] : point[axis] - high_[axis], 0);
    }
    [[nodiscard]] std::int32_t gap(const Point& point, int axis) const {
        return steps_to_box(point, axis, 1) + steps_to_box(point, axis, -1);
    }

    // Tells whether the line through a point, along an axis, meets the bounding box.
    [[nodiscard]] bool may_lie_along(const Point& point, int axis) const {
        return static_cast<std::uint32_t>(point[1 - axis] - low_[1 - axis]) <=
               static_cast<std::uint32_t>(high_[1 - axis] - low_[1 - axis]);
    }

    [[nodiscard]] bool holds(const Point& point) const {
        return may_lie_along(point, 0) && may_lie_along(point, 1) &&
               std::ranges::binary_search(places_[0], place_of(point, 0));
    }

    // Returns the steps to the next goal along an axis, or a number past any line's length.
    [[nodiscard]] std::int64_t steps_to_next(const Point& point, int axis, int sign) const {
        const std::vector<std::int64_t>& places = places_[axis];
        const std::int64_t here = place_of(point, axis);
        const auto next = std::ranges::lower_bound(places, sign > 0 ? here + 1 : here);
        if (next == (sign > 0 ? places.end() : places.begin())) return INT64_MAX;
        return sign > 0 ? *next - here : here - *(next - 1);
    }

private:
    // Numbers the cells line by line, with room between the lines.
    static std::int64_t place_of(const Point& point, int axis) {
        return std::int64_t{point[1 - axis]} << 32 | point[axis];
    }

    Point low_{};
    Point high_{};
    std::array<std::vector<std::int64_t>, 2> places_;
};

}  // namespace voxpath
