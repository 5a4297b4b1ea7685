#include "bricks.h"

#include <algorithm>
#include <bit>

namespace voxpath {
namespace {

// For each cell of a brick, its neighbours there.
constexpr auto kNeighbours = [] {
    std::array<std::uint64_t, 64> neighbours{};
    for (int bit = 0; bit < 64; ++bit) neighbours[bit] = neighbours_within(std::uint64_t{1} << bit);
    return neighbours;
}();

// The move between two neighbours in a brick, by 16 + the difference of their bits.
constexpr auto kMoveByBits = [] {
    std::array<std::uint8_t, 33> moves{};
    for (const Move move : kFaceMoves) {
        const auto [a, b, c] = kDeltas[move];
        moves[16 + 16 * a + 4 * b + c] = static_cast<std::uint8_t>(move);
    }
    return moves;
}();

constexpr int phase_before(int phase) { return phase > 1 ? phase - 1 : 3; }

// Transposes a square of 16 x 16 groups of four bits, by swapping ever smaller quarters of it.
void transpose(std::array<std::uint64_t, 16>& words) {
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

}  // namespace

Bricks::Bricks(const Lattice& lattice, Monitor& monitor) {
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
    bricks_ = Buffer<Brick>::zeroed(origin_ + count);
    with_best_instructions([&](auto) {
        for (std::int64_t a = 0; a < shape[0]; a += 4) {
            for (std::int64_t b = 0; b < shape[1]; b += 4) {
                for (std::int64_t c = 0; c < shape[2]; c += 64) {
                    copy_open_cells(lattice, {a, b, c});
                    monitor.worked(64);
                }
            }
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
    const std::uint32_t first = place_of(corner).brick;
    for (std::int64_t at = 0; 4 * at < width; ++at) bricks_[first + at].unseen = words[at];
}

// Returns a move that leads to this cell from one a minute nearer, or kStay at a source.
Move Bricks::move_into(const Cell& cell, int phase) const {
    const int before = phase_before(phase);
    const auto [number, bit] = place_of(cell);
    const Brick& brick = bricks_[number];
    const std::uint64_t nearer = ((before & 1) != 0 ? brick.phase_low : ~brick.phase_low) &
                                 ((before & 2) != 0 ? brick.phase_high : ~brick.phase_high) &
                                 kNeighbours[bit];
    if (nearer != 0) return kMoveByBits[16 + bit - std::countr_zero(nearer)];
    // Otherwise it lies in the next brick, through the nearer face along one of the axes.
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

void Bricks::get_marks(const Box& box, Mark* marks) const {
    with_best_instructions([&](auto) {
        for_each_row(box, [&](Cell cell, std::size_t position) {
            for (std::int64_t at = 0; at < box.shape[2]; ++at, ++cell[2]) {
                const int phase = phase_of(cell);
                marks[position + at] = phase != 0 ? mark_of(move_into(cell, phase)) : 0;
            }
        });
    });
}

}  // namespace voxpath
