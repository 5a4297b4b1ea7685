// A route's heuristic, for the neighbours of one cell after another. It is a blend of the two
// estimates in astar/heuristic.h, worked out in fewer instructions, since every push needs it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "astar/heuristic.h"
#include "grid/lattice.h"
#include "grid/metric.h"
#include "grid/moves.h"

namespace voxpath {

// The heuristic lies this fraction of the way from the straight line to the octile distance. On
// game maps that is up to 20 times quicker than the straight line, for routes about 0.4% longer.
// The corridor wins some of that back.
inline constexpr double kOctileWeight = 0.55;

class Estimate {
public:
    // The box holds the goals.
    Estimate(const Heuristic& heuristic, bool is_sheared, const Box& goals)
        : heuristic_(heuristic), is_sheared_(is_sheared), goals_(goals) {
        const ByMove<double>& lengths = heuristic.lengths();
        sides_ = {lengths[move_of(1, 0, 0)], lengths[move_of(0, 1, 0)], lengths[move_of(0, 0, 1)]};
        const auto [a, b, c] = sides_;
        const double ab = lengths[move_of(1, 1, 0)] - a - b;
        const double ac = lengths[move_of(1, 0, 1)] - a - c;
        const double bc = lengths[move_of(0, 1, 1)] - b - c;
        corrections_ = {ab, ac, bc, lengths[move_of(1, 1, 1)] - (a + b + c) - (ab + ac + bc)};
    }

    void centre_on(const Cell& cell) {
        centre_ = cell;
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t below = goals_.corner[axis] - cell[axis];
            const std::int64_t above = 1 - goals_.shape[axis] - below;
            for (int delta = -1; delta <= 1; ++delta) {
                const auto gap = std::max<std::int64_t>({below - delta, above + delta, 0});
                gaps_[axis][delta + 1] = static_cast<double>(gap);
            }
        }
    }

    // Returns the estimate for the cell that a move leads to from the centre.
    [[nodiscard]] double after(Move move) const {
        if (is_sheared_) return heuristic_.estimate(moved(centre_, move));
        const double a = gaps_[0][kDeltas[move][0] + 1];
        const double b = gaps_[1][kDeltas[move][1] + 1];
        const double c = gaps_[2][kDeltas[move][2] + 1];
        const double ab = std::min(a, b);
        const Vector along = {a * sides_[0], b * sides_[1], c * sides_[2]};
        const double octile =
            (along[0] + along[1] + along[2]) +
            (ab * corrections_[0] + std::min(a, c) * corrections_[1]) +
            (std::min(b, c) * corrections_[2] + std::min(ab, c) * corrections_[3]);
        const double straight =
            std::sqrt(along[0] * along[0] + along[1] * along[1] + along[2] * along[2]);
        return straight + kOctileWeight * (octile - straight);
    }

private:
    const Heuristic& heuristic_;
    bool is_sheared_;
    Box goals_;
    Spacing sides_{};
    // What a step along each pair of axes, and along all three, adds to steps along fewer.
    std::array<double, 4> corrections_{};

    Cell centre_{};
    std::array<std::array<double, 3>, 3> gaps_{};  // to the goals, by axis and by delta + 1
};

}  // namespace voxpath
