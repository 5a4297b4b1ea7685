#include "bfs/bricks.h"

#include <algorithm>
#include <bit>

namespace voxpath {
namespace {

// For each cell of a brick, a mask of its neighbours in that brick.
constexpr auto kNeighbours = [] {
    std::array<std::uint64_t, 64> neighbours{};
    for (int bit = 0; bit < 64; ++bit) neighbours[bit] = neighbours_within(std::uint64_t{1} << bit);
    return neighbours;
}();

// The move between two neighbours in a brick, indexed by 16 + the difference of their bit numbers.
constexpr auto kMoveByBits = [] {
    std::array<std::uint8_t, 33> moves{};
    for (const Move move : kFaceMoves) {
        const auto [a, b, c] = kDeltas[move];
        moves[16 + 16 * a + 4 * b + c] = static_cast<std::uint8_t>(move);
    }
    return moves;
}();

// Spreads eight bits into eight bytes, each 0 or 1.
constexpr auto kBytesOfBits = [] {
    std::array<std::uint64_t, 256> bytes{};
    for (std::uint64_t bits = 0; bits < 256; ++bits) {
        for (int at = 0; at < 8; ++at) bytes[bits] |= (bits >> at & 1) << 8 * at;
    }
    return bytes;
}();

constexpr int phase_before(int phase) { return phase > 1 ? phase - 1 : 3; }

}  // namespace

Bricks::Bricks(const Lattice& lattice, const Reach& reach, Monitor& monitor) {
    const Shape& shape = lattice.shape();
    std::size_t count = 1;
    for (int axis = 2; axis >= 0; --axis) {
        // An axis under 4 cells needs no border: a step out of the brick wraps round onto rock.
        if (shape[axis] < 4) continue;
        if (axis == 0) count = staggered(count, sizeof(Brick));
        strides_[axis] = static_cast<std::uint32_t>(count);
        origin_ += strides_[axis];
        count *= (shape[axis] + 3) / 4 + 1;
    }
    bricks_ = Buffer<Brick>::zeroed(origin_ + count, reach.use());
    with_best_instructions([&](auto) {
        for (const Box& box : reach.boxes) {
            for_each_brick_run(box, [&](const Cell& corner) {
                copy_open_cells(lattice, corner);
                monitor.worked(64);
            });
        }
    });
}

// Fills up to 16 bricks in a row, which hold 64 cells from each of 16 rows of the lattice.
void Bricks::copy_open_cells(const Lattice& lattice, const Cell& corner) {
    const Shape& shape = lattice.shape();
    const auto width = std::min<std::int64_t>(shape[2] - corner[2], 64);
    std::array<std::uint64_t, 16> words{};
    for (int a = 0; a < 4 && corner[0] + a < shape[0]; ++a) {
        for (int b = 0; b < 4 && corner[1] + b < shape[1]; ++b) {
            const Node first = lattice.node_of({corner[0] + a, corner[1] + b, corner[2]});
            words[4 * a + b] = lattice.open().word_from(first) & low_bits(width);
        }
    }
    transpose(words);
    const std::uint32_t first = address_of(corner).brick;
    for (std::int64_t at = 0; 4 * at < width; ++at) bricks_[first + at].unvisited = words[at];
}

// Returns a move that leads to this cell from the level before, or kStay at a source.
Move Bricks::move_into(const Cell& cell, int phase) const {
    const int before = phase_before(phase);
    const auto [number, bit] = address_of(cell);
    const Brick& brick = bricks_[number];
    const std::uint64_t nearer = ((before & 1) != 0 ? brick.phase_low : ~brick.phase_low) &
                                 ((before & 2) != 0 ? brick.phase_high : ~brick.phase_high) &
                                 kNeighbours[bit];
    if (nearer != 0) return kMoveByBits[16 + bit - std::countr_zero(nearer)];
    // Otherwise the parent is in an adjacent brick, beyond the nearer face along one of the axes.
    MoveSet moves = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const int direction = (cell[axis] & 2) == 0 ? 1 : -1;
        Cell from = cell;
        from[axis] -= direction;
        moves |= MoveSet{phase_of(from) == before} << (kStay + direction * kMoveStrides[axis]);
    }
    return moves != 0 ? std::countr_zero(moves) : kStay;
}

template <class Visit>
void Bricks::for_each_cell_back(Cell cell, Monitor& monitor, const Visit& visit) const {
    with_best_instructions([&](auto) {
        for (int phase = phase_of(cell);; phase = phase_before(phase)) {
            visit(cell);
            const Move move = move_into(cell, phase);
            if (move == kStay) return;
            cell = moved(cell, move, -1);
            monitor.worked(1);
        }
    });
}

std::size_t Bricks::steps_to(Cell cell, Monitor& monitor) const {
    std::size_t cells = 0;
    for_each_cell_back(cell, monitor, [&](const Cell&) { ++cells; });
    return cells - 1;
}

Buffer<Route::Waypoint> Bricks::cells_to(Cell cell, std::size_t steps, Monitor& monitor) const {
    auto cells = Buffer<Route::Waypoint>::uninitialised(steps + 1);
    for_each_cell_back(cell, monitor,
                       [&](const Cell& at) { cells[steps--] = Route::waypoint(at); });
    return cells;
}

CellsByParentMove Bricks::cells_by_parent_move(std::uint32_t number) const {
    const Brick& brick = bricks_[number];
    // The phases before 1, 2 and 3 are 3, 1 and 2.
    const std::uint64_t before_low = brick.phase_low ^ brick.phase_high;
    const std::uint64_t before_high = brick.phase_low;
    std::uint64_t undecided = brick.reached();
    const auto take = [&](const Brick& from, const auto& step) {
        const std::uint64_t cells = undecided & ~((step(from.phase_low) ^ before_low) |
                                                  (step(from.phase_high) ^ before_high));
        undecided ^= cells;
        return cells;
    };
    CellsByParentMove by_move{};
    by_move.within[5] = take(brick, step_within<0, true>);
    by_move.within[4] = take(brick, step_within<1, true>);
    by_move.within[3] = take(brick, step_within<2, true>);
    by_move.within[2] = take(brick, step_within<2, false>);
    by_move.within[1] = take(brick, step_within<1, false>);
    by_move.within[0] = take(brick, step_within<0, false>);
    by_move.across[0] = take(bricks_[number + strides_[0]], step_across<0, false>);
    by_move.across[1] = take(bricks_[number + strides_[1]], step_across<1, false>);
    by_move.across[2] = take(bricks_[number + strides_[2]], step_across<2, false>);
    by_move.across[3] = take(bricks_[number - strides_[2]], step_across<2, true>);
    by_move.across[4] = take(bricks_[number - strides_[1]], step_across<1, true>);
    by_move.across[5] = take(bricks_[number - strides_[0]], step_across<0, true>);
    by_move.sources = undecided;
    return by_move;
}

std::array<ParentMove, 64> Bricks::parent_moves_in(std::uint32_t number) const {
    if (bricks_[number].reached() == 0) return {};
    const CellsByParentMove by_move = cells_by_parent_move(number);
    std::array<std::uint64_t, 8> eights{};
    const auto add = [&](std::uint64_t cells, Move move) {
        for (int at = 0; at < 8; ++at)
            eights[at] |= kBytesOfBits[cells >> 8 * at & 0xFF] * as_parent_move(move);
    };
    for (int face = 0; face < 6; ++face)
        add(by_move.within[face] | by_move.across[face], kFaceMoves[face]);
    add(by_move.sources, kStay);
    return std::bit_cast<std::array<ParentMove, 64>>(eights);
}

void Bricks::get_parent_moves(const Box& box, ParentMove* parent_moves) const {
    with_best_instructions([&](auto) {
        write_by_brick(box, box, parent_moves,
                       [&](std::uint32_t number) { return parent_moves_in(number); });
    });
}

}  // namespace voxpath
