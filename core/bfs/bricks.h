// The memory of a breadth-first search. A brick is 4 x 4 x 4 cells, held as a bit a cell in a few
// 64-bit words.
//
// Bit 16 * a + 4 * b + c of a word is cell (a, b, c) of its brick, so a step is a shift and a mask.
// Bricks of rock form a border. Bricks are not aligned to cache lines, as that gains nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "grid/lattice.h"
#include "grid/moves.h"
#include "grid/predecessor_map.h"
#include "grid/reach.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

struct Brick {
    std::uint64_t unvisited;  // open, and not yet reached
    std::uint64_t arriving;   // will be reached at the next level
    // The two bits of each cell's phase: 1 + level % 3, or 0 if it was not reached. Neighbours
    // differ by at most one level, so phases tell which is nearer to a source, and no parents are
    // stored.
    std::uint64_t phase_low;
    std::uint64_t phase_high;

    [[nodiscard]] std::uint64_t reached() const { return phase_low | phase_high; }

    void set_phase(std::uint64_t cells, std::int64_t level) {
        const std::uint64_t phase = 1 + static_cast<std::uint64_t>(level) % 3;
        phase_low |= cells * (phase & 1);
        phase_high |= cells * (phase >> 1);
    }
};

// Transposes a square of 16 x 16 groups of four bits, by swapping ever smaller quarters of it.
inline void transpose(std::array<std::uint64_t, 16>& words) {
    const auto swap_quarters = [&](int half, std::uint64_t low_halves) {
        for (int first = 0; first < 16; first += 2 * half) {
            for (int at = first; at < first + half; ++at) {
                const std::uint64_t change =
                    (words[at] >> 4 * half ^ words[at + half]) & low_halves;
                words[at] ^= change << 4 * half;
                words[at + half] ^= change;
            }
        }
    };
    swap_quarters(8, 0x00000000FFFFFFFF);
    swap_quarters(4, 0x0000FFFF0000FFFF);
    swap_quarters(2, 0x00FF00FF00FF00FF);
    swap_quarters(1, 0x0F0F0F0F0F0F0F0F);
}

// Returns the cell that a bit stands for, counted from its brick's corner.
constexpr Cell cell_in_brick(int bit) { return {bit / 16, bit / 4 % 4, bit % 4}; }

// The reached cells of a brick, grouped by their parent move.
struct CellsByParentMove {
    // In the order of kFaceMoves. The parent is `within` this brick, or `across` in an adjacent
    // one.
    std::array<std::uint64_t, 6> within;
    std::array<std::uint64_t, 6> across;
    std::uint64_t sources;
};

class Bricks {
public:
    struct Address {
        std::uint32_t brick;
        int bit;
    };

    // Every open cell in the reach begins unvisited.
    Bricks(const Lattice& lattice, const Reach& reach, Monitor& monitor);

    [[nodiscard]] Buffer<Brick>& all() { return bricks_; }
    [[nodiscard]] const Buffer<Brick>& all() const { return bricks_; }
    // How far apart neighbouring bricks are numbered, along each axis.
    [[nodiscard]] const std::array<std::uint32_t, 3>& strides() const { return strides_; }

    // The cell may lie one step outside the grid.
    [[nodiscard]] Address address_of(const Cell& cell) const {
        const auto [a, b, c] = cell;
        const std::int64_t brick =
            origin_ + (a >> 2) * strides_[0] + (b >> 2) * strides_[1] + (c >> 2) * strides_[2];
        return {static_cast<std::uint32_t>(brick),
                static_cast<int>(16 * (a & 3) + 4 * (b & 3) + (c & 3))};
    }

    // The rest is for reading a finished search.

    [[nodiscard]] bool is_reached(const Cell& cell) const { return phase_of(cell) != 0; }
    // Where a cell has several possible parents, this picks the one that a traced route takes.
    [[nodiscard]] CellsByParentMove cells_by_parent_move(std::uint32_t number) const;
    // Takes word_in(brick) from up to 16 bricks in a line, and returns the same bits as a word for
    // each row of cells.
    template <class WordIn>
    [[nodiscard]] std::array<std::uint64_t, 16> rows_of(const Cell& corner, std::int64_t width,
                                                        const WordIn& word_in) const {
        std::array<std::uint64_t, 16> words{};
        const std::uint32_t first = address_of(corner).brick;
        for (std::int64_t at = 0; 4 * at < width; ++at) words[at] = word_in(bricks_[first + at]);
        transpose(words);
        return words;
    }
    [[nodiscard]] ParentMove parent_move_at(const Cell& cell) const {
        const int phase = phase_of(cell);
        return phase != 0 ? as_parent_move(move_into(cell, phase)) : 0;
    }
    // Writes the parent moves of a box, in index order.
    void get_parent_moves(const Box& box, ParentMove* parent_moves) const;
    // Writes a value for each cell of `box` into an array that covers the larger box `around`.
    // values_in(brick's number) returns the 64 values of a brick.
    template <class T, class ValuesIn>
    void write_by_brick(const Box& box, const Box& around, T* values,
                        const ValuesIn& values_in) const;
    // Both trace the route back from a cell that was reached.
    [[nodiscard]] std::size_t steps_to(Cell cell, Monitor& monitor) const;
    [[nodiscard]] Buffer<Route::Waypoint> cells_to(Cell cell, std::size_t steps,
                                                   Monitor& monitor) const;

private:
    [[nodiscard]] int phase_of(const Cell& cell) const {
        const auto [brick, bit] = address_of(cell);
        return static_cast<int>((bricks_[brick].phase_low >> bit & 1) |
                                (bricks_[brick].phase_high >> bit & 1) << 1);
    }
    [[nodiscard]] Move move_into(const Cell& cell, int phase) const;
    template <class Visit>
    void for_each_cell_back(Cell cell, Monitor& monitor, const Visit& visit) const;
    void copy_open_cells(const Lattice& lattice, const Cell& corner);
    [[nodiscard]] std::array<ParentMove, 64> parent_moves_in(std::uint32_t number) const;

    std::array<std::uint32_t, 3> strides_{};
    std::uint32_t origin_ = 0;
    Buffer<Brick> bricks_;
};

// Covers a box with runs of 16 bricks in a row, and calls visit(a run's first cell).
template <class Visit>
void for_each_brick_run(const Box& box, const Visit& visit) {
    const auto end = [&](int axis) { return box.corner[axis] + box.shape[axis]; };
    for (std::int64_t a = box.corner[0] / 4 * 4; a < end(0); a += 4) {
        for (std::int64_t b = box.corner[1] / 4 * 4; b < end(1); b += 4) {
            for (std::int64_t c = box.corner[2] / 4 * 4; c < end(2); c += 64) visit(Cell{a, b, c});
        }
    }
}

template <class T, class ValuesIn>
void Bricks::write_by_brick(const Box& box, const Box& around, T* values,
                            const ValuesIn& values_in) const {
    const auto holds = [&](std::int64_t index, int axis) {
        return index >= box.corner[axis] && index < box.corner[axis] + box.shape[axis];
    };
    for_each_brick_run(box, [&](const Cell& corner) {
        const auto width = std::min<std::int64_t>(box.corner[2] + box.shape[2] - corner[2], 64);
        std::array<std::array<T, 64>, 16> rows;
        for (std::int64_t column = 0; column < width; column += 4) {
            const std::array<T, 64> brick = values_in(address_of(corner).brick + column / 4);
            for (std::size_t row = 0; row < 16; ++row)
                std::memcpy(&rows[row][column], &brick[4 * row], 4 * sizeof(T));
        }
        const std::int64_t skipped = std::max<std::int64_t>(box.corner[2] - corner[2], 0);
        for (int row = 0; row < 16; ++row) {
            const Cell first{corner[0] + row / 4, corner[1] + row % 4, corner[2] + skipped};
            if (!holds(first[0], 0) || !holds(first[1], 1)) continue;
            std::copy_n(&rows[row][skipped], width - skipped,
                        values + position_of(around.shape, offset_between(around.corner, first)));
        }
    });
}

// Returns the cells of a brick that have this index along this axis.
constexpr std::uint64_t brick_plane(int axis, int index) {
    std::uint64_t cells = 0;
    for (int bit = 0; bit < 64; ++bit) {
        if ((bit >> 2 * (2 - axis) & 3) == index) cells |= std::uint64_t{1} << bit;
    }
    return cells;
}

// Moves cells one step along an axis, forwards or backwards. Those that leave the brick are lost.
template <int kAxis, bool kForwards>
constexpr std::uint64_t step_within(std::uint64_t cells) {
    constexpr int kShift = 16 >> 2 * kAxis;
    constexpr std::uint64_t kLeaving = brick_plane(kAxis, kForwards ? 3 : 0);
    return kForwards ? (cells & ~kLeaving) << kShift : (cells & ~kLeaving) >> kShift;
}

// Returns where the cells that leave the brick by that step land in the next one.
template <int kAxis, bool kForwards>
constexpr std::uint64_t step_across(std::uint64_t cells) {
    constexpr int kShift = 3 * (16 >> 2 * kAxis);
    constexpr std::uint64_t kLeaving = brick_plane(kAxis, kForwards ? 3 : 0);
    return kForwards ? (cells & kLeaving) >> kShift : (cells & kLeaving) << kShift;
}

constexpr std::uint64_t neighbours_within(std::uint64_t cells) {
    return step_within<0, false>(cells) | step_within<0, true>(cells) |
           step_within<1, false>(cells) | step_within<1, true>(cells) |
           step_within<2, false>(cells) | step_within<2, true>(cells);
}

}  // namespace voxpath
