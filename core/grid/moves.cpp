#include "grid/moves.h"

namespace voxpath {

ByMove<double> geometric_lengths(const Spacing& spacing) {
    ByMove<double> lengths{};
    for (Move move = 0; move < 27; ++move) {
        const auto [a, b, c] = kDeltas[move];
        lengths[move] = geometric_length({a, b, c}, spacing);
    }
    return lengths;
}

Steps::Steps(const Lattice& lattice, const Rules& rules)
    : lengths(geometric_lengths(rules.spacing)),
      allowed(kFaces | (rules.neighbours >= 18 ? kEdges : 0) |
              (rules.neighbours == 26 ? kCorners : 0)),
      has_diagonals(rules.neighbours > 6),
      needs_open_box(has_diagonals && !rules.cut_corners) {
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
