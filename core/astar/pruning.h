// Which moves A* need not try from a cell, given its parent move: the neighbour pruning of jump
// point search (Harabor and Grastien, 2011), for 26 neighbours and no costs.
//
// A move is pruned if the parent has another way to the move's end that is shorter, or equally
// short with a shorter last step. That way may be pruned in turn, but the last step cannot keep
// shrinking, so one shortest route always survives.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <optional>

#include "grid/moves.h"

namespace voxpath {

class Pruning {
public:
    // Sums of these lengths must be exact.
    Pruning(const ByMove<double>& lengths, bool needs_open_box)
        : lengths_(lengths), needs_open_box_(needs_open_box) {}

    // Returns the moves that are not pruned, given the parent move and the open neighbours.
    MoveSet moves_after(Move last, MoveSet open) {
        if (last == kStay) return ~MoveSet{0};
        if ((known_ >> last & 1) == 0) find_other_ways(last);
        MoveSet left = 0;
        for (int move = 0; move < 32; ++move) {
            MoveSet all_blocked = kBitOf[move];
            for (const auto& needed : other_ways_[last])
                all_blocked &= (needed[move] & ~open) != 0 ? ~MoveSet{0} : 0;
            left |= all_blocked;
        }
        return left;
    }

private:
    static constexpr int kWaysKept = 3;
    static constexpr MoveSet kNoWay = MoveSet{1} << 31;  // needs a cell that is never open
    static constexpr auto kBitOf = [] {
        std::array<MoveSet, 32> bits{};
        for (int move = 0; move < 27; ++move) bits[move] = MoveSet{1} << move;
        return bits;
    }();

    // A cell of the 3 x 3 x 3 neighbourhood is named by the move that leads to it from the centre.
    static std::optional<Move> move_between(Move from, Move to) {
        const auto change = [&](int axis) { return kDeltas[to][axis] - kDeltas[from][axis]; };
        if (std::max({std::abs(change(0)), std::abs(change(1)), std::abs(change(2))}) > 1)
            return std::nullopt;
        return move_of(change(0), change(1), change(2));
    }

    [[nodiscard]] MoveSet cells_needed(Move from, Move to) const {
        MoveSet cells = MoveSet{1} << from | MoveSet{1} << to;
        for (int corner = 0; corner < 8 && needs_open_box_; ++corner) {
            const auto index = [&](int axis) {
                return kDeltas[(corner >> axis & 1) != 0 ? to : from][axis];
            };
            cells |= MoveSet{1} << move_of(index(0), index(1), index(2));
        }
        return cells;
    }

    // For each move, finds the parent's other ways to its end, of one or two steps, and keeps those
    // that need the fewest further cells to be open.
    VOXPATH_RARE void find_other_ways(Move last) {
        known_ |= MoveSet{1} << last;
        const Move before = reversed(last);
        for (auto& needed : other_ways_[last]) needed.fill(kNoWay);
        for (Move move = 0; move < 27; ++move) {
            const MoveSet open_anyway = cells_needed(before, kStay) | cells_needed(kStay, move);
            for (Move middle = 0; middle < 27; ++middle) {
                const std::optional<Move> first = move_between(before, middle);
                const std::optional<Move> second = move_between(middle, move);
                if (!first || !second) continue;
                const double saving =
                    lengths_[last] + lengths_[move] - lengths_[*first] - lengths_[*second];
                const Move last_step = *second == kStay ? *first : *second;
                if (saving < 0 || (saving == 0 && lengths_[last_step] >= lengths_[move])) continue;
                keep(last, move,
                     (cells_needed(before, middle) | cells_needed(middle, move)) & ~open_anyway);
            }
        }
    }

    void keep(Move last, Move move, MoveSet needed) {
        const auto size = [](MoveSet cells) { return cells == kNoWay ? 32 : std::popcount(cells); };
        for (auto& kept : other_ways_[last]) {
            if ((kept[move] & ~needed) == 0) return;  // the kept way needs no more cells
            if (size(needed) < size(kept[move])) std::swap(needed, kept[move]);
        }
    }

    ByMove<double> lengths_;
    bool needs_open_box_;
    MoveSet known_ = 0;  // the parent moves for which other_ways_ is filled in
    ByMove<std::array<std::array<MoveSet, 32>, kWaysKept>> other_ways_;
};

}  // namespace voxpath
