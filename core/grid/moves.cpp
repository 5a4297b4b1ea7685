#include "grid/moves.h"

#include <algorithm>

namespace voxpath {

ByMove<double> geometric_lengths(const Metric& metric) {
    ByMove<double> lengths{};
    for (Move move = 0; move < 27; ++move) {
        const auto [a, b, c] = kDeltas[move];
        lengths[move] = metric.length({a, b, c});
    }
    return lengths;
}

Steps::Steps(const Lattice& lattice, const Rules& rules)
    : lengths(geometric_lengths(rules.metric)),
      shortest(std::ranges::min(rules.metric.sides())),
      allowed(kFaces | (rules.neighbours >= 18 ? kEdges : 0) |
              (rules.neighbours == 26 ? kCorners : 0)),
      has_diagonals(rules.neighbours > 6),
      needs_open_box(has_diagonals && !rules.cut_corners) {
    for_each_bit(allowed & ~kFaces,
                 [&](Move move) { shortest = std::min(shortest, lengths[move]); });
    for (int axis = 0; axis < 3; ++axis) {
        if (lattice.shape()[axis] == 1) {
            allowed &= moves_keeping(axis);
            continue;
        }
        for (Move move = 0; move < 27; ++move) {
            offsets[move] += std::ptrdiff_t{kDeltas[move][axis]} * lattice.strides()[axis];
        }
    }
}

}  // namespace voxpath
