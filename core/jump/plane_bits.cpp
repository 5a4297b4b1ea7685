#include "jump/plane_bits.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "support/bits.h"
#include "support/processor.h"

namespace voxpath {
namespace {

using Block = std::array<std::uint64_t, PlaneBits::kBlockSide>;

// Transposes each square of 2 * kHalf bits a side, by swapping two of its quarters and then
// transposing all four (Warren, Hacker's Delight, section 7-3).
template <int kHalf = 32>
void transpose(Block& block) {
    constexpr std::uint64_t kLowHalves = ~std::uint64_t{0} / ((std::uint64_t{1} << kHalf) + 1);
    for (int first = 0; first < 64; first += 2 * kHalf) {
        for (int row = first; row < first + kHalf; ++row) {
            const std::uint64_t change = ((block[row] >> kHalf) ^ block[row + kHalf]) & kLowHalves;
            block[row] ^= change << kHalf;
            block[row + kHalf] ^= change;
        }
    }
    if constexpr (kHalf > 1) transpose<kHalf / 2>(block);
}

// The open cells at each of the nine moves from 64 cells in a row, by 1 + each part of the move.
using Around = std::array<std::array<std::uint64_t, 3>, 3>;

std::array<std::uint64_t, 3> three_words_at(const Bits& open, std::size_t node) {
    return {open.word_from(node - 1), open.word_from(node), open.word_from(node + 1)};
}

// A scan stops beside the end of a wall, round which a route may turn. That is at the wall's last
// cell if corners may be cut, and otherwise just past it.
std::uint64_t passed_cells(const Around& around, PlaneRule rule, int axis, int sign) {
    const auto open = [&](int ahead, int side) {
        return axis == 0 ? around[1 + ahead * sign][1 + side] : around[1 + side][1 + ahead * sign];
    };
    const auto ends_wall = [&](int side) {
        return rule == PlaneRule::kEightCuttingCorners ? ~open(0, side) & open(1, side)
                                                       : ~open(-1, side) & open(0, side);
    };
    return open(0, 0) & ~ends_wall(-1) & ~ends_wall(1);
}

PlaneRule rule_of(const Steps& steps) {
    if (!steps.has_diagonals) return PlaneRule::kFour;
    return steps.needs_open_box ? PlaneRule::kEightNeedingOpenBox : PlaneRule::kEightCuttingCorners;
}

}  // namespace

std::optional<PlaneAxes> plane_axes(const Shape& shape) {
    if (std::ranges::count(shape, 1) != 1) return std::nullopt;
    return PlaneAxes{shape[0] == 1 ? 1 : 0, shape[2] == 1 ? 1 : 2};
}

void BitLines::assign(std::int64_t line, std::int64_t at, bool value) {
    std::uint8_t& byte = bytes_[index_of(line, at) / 8];
    byte = (byte & ~(1 << at % 8)) | static_cast<int>(value) << at % 8;
}

void BitLines::write(std::int64_t line, std::int64_t at, std::uint64_t word) {
    std::uint8_t* const first = &bytes_[index_of(line, at) / 8];
    if (length_ - at >= 64) {
        std::memcpy(first, &word, 8);
    } else {
        std::memcpy(first, &word, (length_ - at + 7) / 8);
    }
}

PlaneBits::PlaneBits(const Terrain& terrain)
    : lattice_(&terrain.lattice()),
      axes_(plane_axes(lattice_->shape()).value_or(PlaneAxes{})),
      sides_{lattice_->shape()[axes_[0]], lattice_->shape()[axes_[1]]},
      blocks_{(sides_[0] - 1) / kBlockSide + 1, (sides_[1] - 1) / kBlockSide + 1},
      rule_(rule_of(terrain.steps())),
      open_(sides_[0], sides_[1]),
      passed_{{{BitLines(sides_[1], sides_[0]), BitLines(sides_[1], sides_[0])},
               {BitLines(sides_[0], sides_[1]), BitLines(sides_[0], sides_[1])}}},
      states_(Buffer<std::uint8_t>::zeroed(blocks_[0] * blocks_[1])),
      changes_seen_(terrain.change_count()) {}

void PlaneBits::apply_edits(const Terrain& terrain) {
    lattice_ = &terrain.lattice();
    const std::uint64_t count = terrain.change_count();
    const std::uint64_t first = std::exchange(changes_seen_, count);
    // The count can fall, since a search that began before an edit may bring an older terrain.
    if (count < first || count - first > Terrain::kRecentChanges) {
        std::fill_n(states_.data(), states_.size(), 0);
        return;
    }
    for (std::uint64_t change = first; change < count; ++change) {
        const Point changed = point_of(terrain.changed_node(change));
        for (int near = 0; near < 9; ++near) {
            const Point point{changed[0] + near / 3 - 1, changed[1] + near % 3 - 1};
            if (holds(point) && states_[block_of(point)] != 0) refresh(point);
        }
    }
}

bool PlaneBits::holds(const Point& point) const {
    return point[0] >= 0 && point[0] < sides_[0] && point[1] >= 0 && point[1] < sides_[1];
}

void PlaneBits::refresh(const Point& point) {
    const std::size_t node = lattice_->node_of(cell_of(point));
    const std::size_t stride = lattice_->strides()[axes_[0]];
    const Bits& open = lattice_->open();
    const Around around = {three_words_at(open, node - stride), three_words_at(open, node),
                           three_words_at(open, node + stride)};
    open_.assign(point[0], point[1], open[node]);
    for (int axis = 0; axis < 2; ++axis) {
        for (int way = 0; way < 2; ++way) {
            const std::uint64_t passed = passed_cells(around, rule_, axis, 2 * way - 1);
            passed_[axis][way].assign(point[1 - axis], point[axis], (passed & 1) != 0);
        }
    }
}

void PlaneBits::prepare_cross(const Point& point, int more) {
    for (int down = -1 - more; down <= 1 + more; ++down) {
        const int arm = std::abs(down) <= 1 ? 1 + more : 1;
        for (int right = -arm; right <= arm; ++right) {
            const Point corner{(point[0] / kBlockSide + down) * kBlockSide,
                               (point[1] / kBlockSide + right) * kBlockSide};
            if (holds(corner) && states_[block_of(corner)] == 0) prepare_block(corner);
        }
    }
    states_[block_of(point)] = kReadyAround + more;
}

void PlaneBits::prepare_block(const Point& corner) {
    const std::int64_t height = std::min<std::int64_t>(sides_[0] - corner[0], kBlockSide);
    const std::int64_t width = std::min<std::int64_t>(sides_[1] - corner[1], kBlockSide);
    const std::size_t first = lattice_->node_of(cell_of(corner));
    const std::size_t stride = lattice_->strides()[axes_[0]];
    const Bits& open = lattice_->open();
    with_best_instructions([&](auto) {
        std::array<Block, 2> up_and_down{};
        Around around = {{{}, three_words_at(open, first - stride), three_words_at(open, first)}};
        for (std::int64_t row = 0; row < height; ++row) {
            around = {around[1], around[2], three_words_at(open, first + (row + 1) * stride)};
            open_.write(corner[0] + row, corner[1], around[1][1] & low_bits(width));
            for (int way = 0; way < 2; ++way) {
                passed_[1][way].write(
                    corner[0] + row, corner[1],
                    passed_cells(around, rule_, 1, 2 * way - 1) & low_bits(width));
                up_and_down[way][row] = passed_cells(around, rule_, 0, 2 * way - 1);
            }
        }
        for (int way = 0; way < 2 && rule_ != PlaneRule::kFour; ++way) {
            transpose(up_and_down[way]);
            for (std::int64_t column = 0; column < width; ++column)
                passed_[0][way].write(corner[1] + column, corner[0], up_and_down[way][column]);
        }
    });
    states_[block_of(corner)] = kReady;
}

}  // namespace voxpath
