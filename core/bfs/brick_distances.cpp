#include "bfs/brick_distances.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/processor.h"

namespace voxpath {
namespace {

constexpr auto kUnreached = std::bit_cast<std::uint32_t>(std::numeric_limits<float>::infinity());
constexpr std::size_t kValuesPerPage = 1024;
// A row's distances are derived this many cells at a time.
constexpr int kLanes = 32;
using Values = std::array<std::uint32_t, kLanes>;

constexpr Values kLaneBits = [] {
    Values bits{};
    for (int lane = 0; lane < kLanes; ++lane) bits[lane] = 1U << lane;
    return bits;
}();

// Returns all ones if a lane's bit is set, and 0 if not.
std::uint32_t where(std::uint32_t bits, int lane) {
    return (bits & kLaneBits[lane]) == 0 ? 0 : ~0U;
}

// The phases of kLanes cells in a row: a word of their low bits, and one of their high bits.
struct Phases {
    [[nodiscard]] std::uint32_t reached() const { return low | high; }

    std::uint32_t low = 0;
    std::uint32_t high = 0;
};

struct Row {
    Phases phases;
    Values levels;
};

// Derives the levels of a row's cells. A cell takes the level of its reached neighbour in the plane
// before or else the row before, plus or minus 1 as their phases say. If it has neither, the search
// wrote its level in `values`. The levels are then stored in `values` as distances.
template <class ToDistance>
void derive_row(Row& __restrict row, const Row& plane_before, const Row& row_before,
                const ToDistance& to_distance, std::uint32_t* __restrict values) {
    const Phases own = row.phases;
    const std::uint32_t by_plane = own.reached() & plane_before.phases.reached();
    const std::uint32_t by_row = own.reached() & row_before.phases.reached() & ~by_plane;
    const std::uint32_t low =
        (plane_before.phases.low & by_plane) | (row_before.phases.low & by_row);
    const std::uint32_t high =
        (plane_before.phases.high & by_plane) | (row_before.phases.high & by_row);
    const std::uint32_t differs = ((own.low ^ low) | (own.high ^ high)) & (by_plane | by_row);
    // The phases before 1, 2 and 3 are 3, 1 and 2.
    const std::uint32_t is_later = differs & ~((own.low ^ own.high ^ low) | (own.low ^ high));
    for (int lane = 0; lane < kLanes; ++lane) {
        const std::uint32_t from_plane = where(by_plane, lane);
        const std::uint32_t from_row = where(by_row, lane);
        const std::uint32_t base = (plane_before.levels[lane] & from_plane) |
                                   (row_before.levels[lane] & from_row) |
                                   (values[lane] & ~(from_plane | from_row));
        const std::uint32_t level = base + where(differs, lane) + (where(is_later, lane) & 2);
        row.levels[lane] = level;
        const float distance = to_distance(level);
        const std::uint32_t is_reached = where(own.reached(), lane);
        values[lane] =
            (std::bit_cast<std::uint32_t>(distance) & is_reached) | (kUnreached & ~is_reached);
    }
}

}  // namespace

BrickDistances::BrickDistances(const Lattice& lattice, const Reach& reach, double step_length,
                               double max_level, Team& team)
    : shape_(lattice.shape()),
      is_whole_(reach.is_whole()),
      step_length_(step_length),
      max_level_(max_level),
      values_(is_whole_ ? Buffer<std::uint32_t>::zeroed(volume(shape_))
                        : team.filled(volume(shape_), kUnreached)) {
    for (int bit = 0; bit < 64; ++bit)
        bit_positions_[bit] = static_cast<std::uint32_t>(position_of(shape_, cell_in_brick(bit)));
    if (!is_whole_) return;
    // Touch each page now, so that all threads share the page faults.
    team.in_pieces(values_.size(), 1, [&](std::size_t first, std::size_t end) {
        for (; first < end; first += kValuesPerPage) values_[first] = 0;
    });
}

Buffer<float> BrickDistances::finish(const Bricks& bricks, Team& team) {
    const std::int64_t runs_in_row = (shape_[2] + 63) / 64;
    const Shape runs = {(shape_[0] + 3) / 4, (shape_[1] + 3) / 4, runs_in_row};
    const auto as_it_is = [](std::uint32_t level) { return static_cast<float>(level); };
    const auto times_step = [step = step_length_](std::uint32_t level) {
        // It goes through a signed integer, since AVX2 converts only those to doubles.
        return static_cast<float>((static_cast<std::int32_t>(level ^ 1U << 31) + 0x1p31) * step);
    };
    team.in_pieces(is_whole_ ? volume(runs) : 0, 1024, [&](std::size_t first, std::size_t end) {
        with_best_instructions([&](auto) {
            for (; first < end; ++first) {
                const auto [a, b, c] = cell_at(runs, first);
                const Cell corner{4 * a, 4 * b, 64 * c};
                step_length_ == 1 ? derive_run(bricks, corner, as_it_is)
                                  : derive_run(bricks, corner, times_step);
            }
        });
    });
    const std::size_t size = values_.size();
    return Buffer<float>::from_front_of(std::move(values_), size);
}

template <class ToDistance>
void BrickDistances::derive_run(const Bricks& bricks, const Cell& corner,
                                const ToDistance& to_distance) {
    static constexpr Row kNoRow{};
    const std::int64_t width = std::min<std::int64_t>(shape_[2] - corner[2], 64);
    const auto lows =
        bricks.rows_of(corner, width, [](const Brick& brick) { return brick.phase_low; });
    const auto highs =
        bricks.rows_of(corner, width, [](const Brick& brick) { return brick.phase_high; });
    // Prefetch this far ahead, where a run soon after this one lies.
    const std::size_t ahead = shape_[2] < 1024 ? 4 * shape_[2] : 256;
    std::array<std::array<Row, 2>, 16> rows;
    for (int at = 0; at < 16; ++at) {
        const Cell first{corner[0] + at / 4, corner[1] + at % 4, corner[2]};
        if (first[0] >= shape_[0] || first[1] >= shape_[1]) continue;
        for (int half = 0, column = 0; column < width; ++half, column += kLanes) {
            const std::size_t position = position_of(shape_, first) + column;
            values_.prefetch(position + ahead);
            values_.prefetch(position + ahead + kLanes / 2);
            Row& row = rows[at][half];
            row.phases = {static_cast<std::uint32_t>(lows[at] >> column),
                          static_cast<std::uint32_t>(highs[at] >> column)};
            const Row& plane_before = at >= 4 ? rows[at - 4][half] : kNoRow;
            const Row& row_before = at % 4 > 0 ? rows[at - 1][half] : kNoRow;
            if (width - column >= kLanes) {
                derive_row(row, plane_before, row_before, to_distance, &values_[position]);
                continue;
            }
            Values padded{};
            std::copy_n(&values_[position], width - column, padded.data());
            derive_row(row, plane_before, row_before, to_distance, padded.data());
            std::copy_n(padded.data(), width - column, &values_[position]);
        }
    }
}

}  // namespace voxpath
