// Which of a cell's neighbours a segment passes as it leaves that cell. Theta* uses them to prove
// or rule out a line of sight without walking the segment.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "grid/moves.h"
#include "grid/sight.h"

namespace voxpath {

struct Departure {
    MoveSet first_move;
    MoveSet around;  // the cells around the segment in the next plane: four, or fewer if aligned
};

// A departure depends only on how each index changes along the segment: not at all (0), up by the
// longest run (1) or by less (2), or down by the longest run (3) or by less (4). The three codes
// are the base-5 digits of an index into this table.
inline constexpr std::array<Departure, 125> kDepartures = [] {
    std::array<Departure, 125> departures{};
    for (int kinds = 0; kinds < 125; ++kinds) {
        Departure departure{1U << kStay, 1U << kStay};
        for (int axis = 0, rest = kinds; axis < 3; ++axis, rest /= 5) {
            if (rest % 5 == 0) continue;
            const int shift = rest % 5 > 2 ? -kMoveStrides[axis] : kMoveStrides[axis];
            const bool is_longest = rest % 5 % 2 == 1;
            departure.first_move = std::rotl(departure.first_move, is_longest ? shift : 0);
            departure.around =
                std::rotl(departure.around, shift) | (is_longest ? 0 : departure.around);
        }
        departures[kinds] = departure;
    }
    return departures;
}();

inline Departure departure_along(const Offset& offset) {
    const auto below_longest = static_cast<std::uint64_t>(longest_run(offset) - 1);
    const auto kind = [&](int axis) {
        const std::int64_t run = offset[axis];
        // A run of 0 wraps round, and so is not shorter. That spares a branch.
        const auto below_own = static_cast<std::uint64_t>(std::abs(run) - 1);
        const bool is_shorter = below_own < below_longest;
        return static_cast<int>(run != 0) + static_cast<int>(is_shorter) +
               2 * static_cast<int>(run < 0);
    };
    return kDepartures[kind(0) + 5 * kind(1) + 25 * kind(2)];
}

}  // namespace voxpath
