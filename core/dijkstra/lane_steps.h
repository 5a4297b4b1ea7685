// Relaxes one step for several cells at once, one in each lane of a vector. Rock's distance is NaN,
// so no step enters or leaves it.
#pragma once

#include <cstdint>
#include <limits>
#include <variant>

#include "grid/moves.h"
#include "grid/terrain.h"
#include "support/lanes.h"
#include "support/processor.h"

namespace voxpath {

// The kinds of rules for which the loops are compiled.
enum class Diagonals : std::uint8_t { kNone, kCuttingCorners, kNeedingOpenBox };

// Makes a distance NaN where either of two neighbours is rock.
template <class Lanes, class Cells>
VOXPATH_INLINE void check_open(Lanes& distance, const Cells& cells, Move one, Move other) {
    Lanes first;
    Lanes second;
    cells.distance(first, one);
    cells.distance(second, other);
    spread_nan(distance, first, second);
}

// Computes, for several cells at once, the distance through the neighbour at `move`. It is NaN if
// that step is not legal. `cells` reads the distances and costs at any move from those cells.
template <Diagonals kDiagonals, bool kHasCosts, class Lanes, class Cells>
VOXPATH_INLINE void distance_via(Lanes& distance, const Cells& cells, const ByMove<Lanes>& lengths,
                                 Move move) {
    Lanes length = lengths[move];
    if constexpr (kHasCosts) {
        Lanes first;
        Lanes second;
        cells.cost(first, kStay);
        cells.cost(second, move);
        length *= first + second;  // these lengths are halved, for the mean
    }
    cells.distance(distance, move);
    distance += length;
    if constexpr (kDiagonals == Diagonals::kNeedingOpenBox) {
        const auto [a, b, c] = kDeltas[move];
        // Cells are paired within a column where possible, so the next cell reuses the check.
        if (a != 0 && b != 0) check_open(distance, cells, move_of(a, 0, 0), move_of(0, b, 0));
        if (a != 0 && b != 0 && c != 0)
            check_open(distance, cells, move_of(a, 0, c), move_of(0, b, c));
        if ((a != 0 || b != 0) && c != 0)
            check_open(distance, cells, move_of(a, b, 0), move_of(0, 0, c));
    }
}

constexpr MoveSet moves_under(Diagonals rule) {
    return rule == Diagonals::kNone ? kFaces : kFaces | kEdges | kCorners;
}

// Returns the lengths that distance_via takes. Moves that the rules do not allow have NaN.
template <class Lanes>
ByMove<Lanes> lengths_in_lanes(const Terrain& terrain, double unit) {
    ByMove<Lanes> lengths;
    for (Move move = 0; move < 27; ++move) {
        const double length =
            terrain.steps().lengths[move] / unit * (terrain.has_costs() ? 0.5 : 1);
        lengths[move] = Lanes{};
        lengths[move] += (terrain.steps().allowed >> move & 1) != 0
                             ? length
                             : std::numeric_limits<double>::quiet_NaN();
    }
    return lengths;
}

// Calls work<Diagonals>(costs) for the terrain's rules.
template <class Work>
void with_rules(const Terrain& terrain, const Work& work) {
    const auto with_costs = [&](const auto& costs) {
        if (!terrain.steps().has_diagonals) {
            work.template operator()<Diagonals::kNone>(costs);
        } else if (terrain.steps().needs_open_box) {
            work.template operator()<Diagonals::kNeedingOpenBox>(costs);
        } else {
            work.template operator()<Diagonals::kCuttingCorners>(costs);
        }
    };
    std::visit(with_costs, terrain.costs());
}

}  // namespace voxpath
