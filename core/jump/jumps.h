// Finds the successors of a jump point (Harabor and Grastien, 2011).
//
// Of the many equally short routes through open space, the search follows only the one that sweeps
// first and then scans. A scan runs along a row or a column. A sweep runs diagonally, or with 4
// neighbours along a column. A route turns any other way only where rock forces it to, and those
// cells are the jump points. As in their paper of 2014, a scan reads a word of cells at a time, and
// a sweep passes on what its scans find without stopping.
//
// Both are bounded, or one jump could cover a huge open map. Where one is cut short, its last cell
// stands in for a jump point, and the search goes on from there if it ever needs to.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "grid/moves.h"
#include "jump/plane_bits.h"
#include "jump/plane_goals.h"

namespace voxpath {

// Here a move keeps the first index, whichever axis of the lattice is the thin one.
constexpr Move plane_move(int down, int right) { return move_of(0, down, right); }

struct Successor {
    Point point;
    Move move;  // the last on the way
};

// Whole bytes of them, since a word that is read at any bit has at least 57.
inline constexpr int kCellsPerWord = 56;
// So a sweep, and the cells beside it, stay within the blocks that touch its first.
inline constexpr int kLongestSweep = PlaneBits::kBlockSide - 2;

struct JumpBounds {
    int words;   // of one scan
    int detour;  // the steps that a sweep may take once it no longer heads for the goals
};

// The moves worth trying after another: the natural ones, and some more if a cell is rock.
struct OnwardMoves {
    struct Forced {
        MoveSet by_rock_at;
        MoveSet moves;
    };

    MoveSet natural;
    std::array<Forced, 2> forced;
};

constexpr OnwardMoves onward_moves(PlaneRule rule, int down, int right) {
    const auto only = [](int a, int b) { return MoveSet{1} << plane_move(a, b); };
    if (down == 0 && right == 0) return {~MoveSet{0}, {}};
    if (rule == PlaneRule::kFour && down != 0)
        return {only(down, 0) | only(0, -1) | only(0, 1), {}};
    OnwardMoves onward{only(down, right), {}};
    if (down != 0 && right != 0) {
        onward.natural |= only(down, 0) | only(0, right);
        if (rule == PlaneRule::kEightCuttingCorners) {
            onward.forced[0] = {only(-down, 0), only(-down, right)};
            onward.forced[1] = {only(0, -right), only(down, -right)};
        }
        return onward;
    }
    for (int side = 0; side < 2; ++side) {
        const int a = (2 * side - 1) * right;
        const int b = (2 * side - 1) * down;
        const MoveSet slanting = only(a + down, b + right);
        if (rule == PlaneRule::kEightCuttingCorners) {
            onward.forced[side] = {only(a, b), slanting};
        } else {
            onward.forced[side] = {only(a - down, b - right), only(a, b) | slanting};
        }
    }
    return onward;
}

template <PlaneRule kRule>
class Jumps {
public:
    Jumps(const PlaneBits& bits, const PlaneGoals& goals) : bits_(bits), goals_(goals) {}

    // Returns the successors of a cell that was reached by `last`. The next call overwrites them.
    std::span<const Successor> from(const Point& point, Move last, const JumpBounds& bounds) {
        count_ = 0;
        bounds_ = bounds;
        const Place place{point,
                          {bits_.passed(0, 1).index_of(point[1], point[0]),
                           bits_.open().index_of(point[0], point[1])}};
        const MoveSet moves = moves_from(place, last);
        const auto has = [&](int down, int right) {
            return (moves >> plane_move(down, right) & 1) != 0;
        };
        if (has(0, -1)) scan<1, -1>(place);
        if (has(0, 1)) scan<1, 1>(place);
        if constexpr (kRule == PlaneRule::kFour) {
            if (has(-1, 0)) sweep<-1, 0>(place);
            if (has(1, 0)) sweep<1, 0>(place);
        } else {
            if (has(-1, 0)) scan<0, -1>(place);
            if (has(1, 0)) scan<0, 1>(place);
            if (has(-1, -1)) sweep<-1, -1>(place);
            if (has(-1, 1)) sweep<-1, 1>(place);
            if (has(1, -1)) sweep<1, -1>(place);
            if (has(1, 1)) sweep<1, 1>(place);
        }
        return {found_.data(), count_};
    }

    [[nodiscard]] std::uint64_t cells_swept() const { return cells_swept_; }

private:
    struct Place {
        Point point;
        std::array<std::size_t, 2> indices;  // among the columns' bits, and among the rows'
    };

    static constexpr bool kCutsCorners = kRule == PlaneRule::kEightCuttingCorners;
    static constexpr ByMove<OnwardMoves> kOnward = [] {
        ByMove<OnwardMoves> onward{};
        for (Move move = plane_move(-1, -1); move <= plane_move(1, 1); ++move)
            onward[move] = onward_moves(kRule, kDeltas[move][1], kDeltas[move][2]);
        return onward;
    }();

    [[nodiscard]] MoveSet open_around(const Place& place) const {
        const auto in_row = [&](int down) {
            const std::uint64_t row =
                bits_.open().word_from<1>(place.indices[1] + down * bits_.open().stride() - 1);
            return static_cast<MoveSet>(row & 7) << plane_move(down, -1);
        };
        return in_row(-1) | in_row(0) | in_row(1);
    }

    static MoveSet forced_moves(MoveSet open, Move last) {
        MoveSet moves = 0;
        for (const auto& forced : kOnward[last].forced)
            moves |= forced.moves * MoveSet{(open & forced.by_rock_at) == 0};
        return moves;
    }

    [[nodiscard]] MoveSet moves_from(const Place& place, Move last) const {
        const MoveSet open = open_around(place);
        return (kOnward[last].natural | forced_moves(open, last)) &
               (kCutsCorners ? open : with_open_box(open));
    }

    // Runs straight on to the first jump point or goal, unless rock comes first.
    template <int kAxis, int kSign>
    void scan(const Place& from, bool may_meet_goal = true) {
        const auto passed_after = [&](std::int64_t steps) {
            const std::uint64_t stops =
                ~bits_.passed(kAxis, kSign)
                     .template word_from<kSign>(from.indices[kAxis] + kSign * steps);
            return std::min(kSign > 0 ? std::countr_zero(stops) : std::countl_zero(stops),
                            kCellsPerWord);
        };
        std::int64_t passed = passed_after(1);
        std::int64_t steps = 1 + passed;
        while (passed == kCellsPerWord && steps <= bounds_.words * kCellsPerWord) {
            passed = passed_after(steps);
            steps += passed;
        }
        if (may_meet_goal && goals_.may_lie_along(from.point, kAxis)) [[unlikely]]
            steps = std::min(steps, goals_.steps_to_next(from.point, kAxis, kSign));
        // It is written even if it is rock, since a branch here could not be predicted.
        Successor& last = found_[count_];
        last.point[kAxis] = static_cast<std::int32_t>(from.point[kAxis] + kSign * steps);
        last.point[1 - kAxis] = from.point[1 - kAxis];
        last.move = kAxis == 0 ? plane_move(kSign, 0) : plane_move(0, kSign);
        const std::int64_t stride = kAxis == 0 ? bits_.open().stride() : 1;
        count_ += static_cast<std::size_t>(bits_.open()[from.indices[1] + kSign * steps * stride]);
    }

    // The first step must be legal.
    template <int kDown, int kRight>
    void sweep(Place place) {
        constexpr Move kMove = plane_move(kDown, kRight);
        constexpr auto kBox = MoveSet{1} << kMove | MoveSet{1} << plane_move(kDown, 0) |
                              MoveSet{1} << plane_move(0, kRight);
        constexpr MoveSet kNeeded = kCutsCorners ? MoveSet{1} << kMove : kBox;
        std::int32_t left = goals_.steps_to_box(place.point, 0, kDown);
        if constexpr (kRight != 0)
            left = std::min(left, goals_.steps_to_box(place.point, 1, kRight));
        left = std::min(left + bounds_.detour, kLongestSweep);
        const std::array<std::int64_t, 2> offsets = {kRight * bits_.passed(0, 1).stride() + kDown,
                                                     kDown * bits_.open().stride() + kRight};
        for (MoveSet open = kNeeded; (open & kNeeded) == kNeeded; ++cells_swept_) {
            place = {{place.point[0] + kDown, place.point[1] + kRight},
                     {place.indices[0] + offsets[0], place.indices[1] + offsets[1]}};
            open = open_around(place);
            const bool is_forced = kCutsCorners && (forced_moves(open, kMove) & open) != 0;
            const bool may_meet_goal =
                goals_.may_lie_along(place.point, 0) || goals_.may_lie_along(place.point, 1);
            if (--left == 0 || is_forced || (may_meet_goal && goals_.holds(place.point))) {
                found_[count_++] = {place.point, kMove};
                return;
            }
            if constexpr (kRight == 0) {
                scan<1, -1>(place, may_meet_goal);
                scan<1, 1>(place, may_meet_goal);
            } else {
                scan<1, kRight>(place, may_meet_goal);
                scan<0, kDown>(place, may_meet_goal);
            }
        }
    }

    const PlaneBits& bits_;
    const PlaneGoals& goals_;
    JumpBounds bounds_{};
    // Each step of four sweeps may find two, and so may four scans.
    std::array<Successor, 8 * kLongestSweep + 4> found_;
    std::size_t count_ = 0;
    std::uint64_t cells_swept_ = 0;
};

}  // namespace voxpath
