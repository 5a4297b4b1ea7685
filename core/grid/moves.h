// The rules of movement: which steps exist, when one is legal, and how long it is.
//
// A move changes each index by -1, 0 or 1, and a step is a move that the rules allow. Move
// 9 * (a + 1) + 3 * (b + 1) + (c + 1) changes a cell's indices by (a, b, c). A set of moves is 27
// bits, and so are a cell's 3 x 3 x 3 surroundings, which makes each rule a mask.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "grid/lattice.h"
#include "grid/metric.h"
#include "support/bits.h"

namespace voxpath {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Move = int;
using MoveSet = std::uint32_t;
using Delta = std::array<std::int8_t, 3>;
template <class T>
using ByMove = std::array<T, 27>;

constexpr Move move_of(int a, int b, int c) { return 9 * (a + 1) + 3 * (b + 1) + (c + 1); }

inline constexpr std::array<int, 3> kMoveStrides = {9, 3, 1};
inline constexpr Move kStay = move_of(0, 0, 0);
inline constexpr std::array<Move, 6> kFaceMoves = {move_of(-1, 0, 0), move_of(0, -1, 0),
                                                   move_of(0, 0, -1), move_of(0, 0, 1),
                                                   move_of(0, 1, 0),  move_of(1, 0, 0)};
inline constexpr ByMove<Delta> kDeltas = [] {
    ByMove<Delta> deltas{};
    for (std::int8_t a = -1; a <= 1; ++a) {
        for (std::int8_t b = -1; b <= 1; ++b) {
            for (std::int8_t c = -1; c <= 1; ++c) deltas[move_of(a, b, c)] = {a, b, c};
        }
    }
    return deltas;
}();

constexpr Move reversed(Move move) { return 2 * kStay - move; }

template <class Test>
constexpr MoveSet moves_where(const Test& test) {
    MoveSet moves = 0;
    for (Move move = 0; move < 27; ++move) moves |= MoveSet{test(kDeltas[move])} << move;
    return moves;
}

constexpr MoveSet moves_changing(int axes) {
    return moves_where(
        [=](const Delta& d) { return (d[0] != 0) + (d[1] != 0) + (d[2] != 0) == axes; });
}

constexpr MoveSet moves_keeping(int axis) {
    return moves_where([=](const Delta& delta) { return delta[axis] == 0; });
}

inline constexpr MoveSet kFaces = moves_changing(1);
inline constexpr MoveSet kEdges = moves_changing(2);
inline constexpr MoveSet kCorners = moves_changing(3);

// Returns the cell that a move leads to, or with direction -1 the one that it comes from.
inline Cell moved(const Cell& cell, Move move, std::int64_t direction = 1) {
    const Delta& delta = kDeltas[move];
    return {cell[0] + direction * delta[0], cell[1] + direction * delta[1],
            cell[2] + direction * delta[2]};
}

inline Offset offset_between(const Cell& from, const Cell& to) {
    return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

// The rule against cutting corners. Given the open cells around a cell, keeps the moves whose whole
// bounding box is open: those that are still open with any one component set to zero.
constexpr MoveSet with_open_box(MoveSet open) {
    constexpr std::array<MoveSet, 3> kKeeping = {moves_keeping(0), moves_keeping(1),
                                                 moves_keeping(2)};
    for (int axis = 0; axis < 3; ++axis) {
        const MoveSet zeroed = open & kKeeping[axis];
        open &= zeroed | zeroed << kMoveStrides[axis] | zeroed >> kMoveStrides[axis];
    }
    return open;
}

// A step's length is its geometric length, times the mean cost of its two cells.
ByMove<double> geometric_lengths(const Metric& metric);

// Multiplies a geometric length by the mean cost. It works in place so that Real may be a vector.
template <class Real>
void apply_costs(Real& length, const Real& cost_here, const Real& cost_there) {
    length *= (cost_here + cost_there) * 0.5;
}

inline double step_length(double geometric_length, double cost_here, double cost_there) {
    apply_costs(geometric_length, cost_here, cost_there);
    return geometric_length;
}

struct Rules {
    int neighbours;
    bool cut_corners;
    Metric metric;
    // If so, a step joins any cells that see each other, and neighbours is 26.
    bool any_angle = false;
    // If so, sight needs room for a box the size of a cell: see sight.h. No corner may be cut.
    bool wide_sight = false;
};

// The rules as tables for one lattice.
struct Steps {
    Steps(const Lattice& lattice, const Rules& rules);

    [[nodiscard]] Node after(Node node, Move move) const {
        return static_cast<Node>(node + offsets[move]);
    }
    [[nodiscard]] Node before(Node node, Move move) const {
        return static_cast<Node>(node - offsets[move]);
    }

    // Returns the moves that lead from a node to one whose bit is set. Only the allowed moves and
    // kStay have a meaning in the result.
    [[nodiscard]] MoveSet surroundings(const Bits& bits, Node node) const {
        const MoveSet found = surroundings_by_faces(bits, node);
        if (!has_diagonals) return found;
        return found | in_row(bits, node, -1, -1) | in_row(bits, node, -1, 1) |
               in_row(bits, node, 1, -1) | in_row(bits, node, 1, 1);
    }

    // The same, but only the moves through faces have a meaning.
    [[nodiscard]] MoveSet surroundings_by_faces(const Bits& bits, Node node) const {
        return in_row(bits, node, -1, 0) | in_row(bits, node, 0, -1) | in_row(bits, node, 0, 0) |
               in_row(bits, node, 0, 1) | in_row(bits, node, 1, 0);
    }

    // Returns the steps that can be taken from a cell, given the open cells around it.
    [[nodiscard]] MoveSet legal_moves(MoveSet open) const {
        return allowed & (needs_open_box ? with_open_box(open) : open);
    }

    ByMove<std::ptrdiff_t> offsets{};
    ByMove<double> lengths;  // geometric
    double shortest;         // of those that the rules allow
    MoveSet allowed;
    bool has_diagonals;
    bool needs_open_box;

private:
    [[nodiscard]] MoveSet in_row(const Bits& bits, Node node, int a, int b) const {
        return bits.three_from(node + offsets[move_of(a, b, 0)] - 1) << move_of(a, b, -1);
    }
};

}  // namespace voxpath
