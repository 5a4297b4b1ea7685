// A flat grid as jump point search reads it. For each of the four directions, a cell has a bit that
// tells whether a scan passes through it: it does unless the cell is rock or a jump point. The bits
// for up and down are transposed, so that any scan can read a word of cells at a time.
//
// The bits of a block of 64 x 64 cells are worked out when a search first comes near it, so a short
// route on a huge map prepares little. A bit depends only on the cell's neighbours, so an edit,
// which arrives through the terrain's log, changes few.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/buffer.h"

namespace voxpath {

// A cell of a flat grid: its row, and its column.
using Point = std::array<std::int32_t, 2>;
// The two axes of the lattice along which a flat grid has more than one cell.
using PlaneAxes = std::array<int, 2>;

enum class PlaneRule : std::uint8_t { kFour, kEightNeedingOpenBox, kEightCuttingCorners };

// Returns nothing unless exactly one axis is one cell long.
std::optional<PlaneAxes> plane_axes(const Shape& shape);

// Lines of bits, which each begin at a whole byte. Clear bits surround them, for the border.
class BitLines {
public:
    BitLines(std::int64_t lines, std::int64_t length)
        : length_(length),
          stride_((length / 8 + 1) | 1),  // odd, so that lines spread over the cache's sets
          bytes_(Buffer<std::uint8_t>::zeroed((lines + 2) * stride_ + 2 * kMargin)) {}

    // A bit's index. Lines of one length are all numbered alike.
    [[nodiscard]] std::size_t index_of(std::int64_t line, std::int64_t at) const {
        return 8 * kMargin + (line + 1) * stride() + at;
    }
    [[nodiscard]] std::int64_t stride() const { return 8 * stride_; }

    bool operator[](std::size_t index) const { return (bytes_[index / 8] >> index % 8 & 1) != 0; }

    // Returns at least 57 bits, from this one on. Going backwards, that one is the highest.
    template <int kSign>
    [[nodiscard]] std::uint64_t word_from(std::size_t index) const {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes_[index / 8 - (kSign > 0 ? 0 : 7)], 8);
        return kSign > 0 ? word >> index % 8 : word << ~index % 8;
    }

    void assign(std::int64_t line, std::int64_t at, bool value);
    // Overwrites 64 bits, or the rest of the line if that is less. `at` is a multiple of 64.
    void write(std::int64_t line, std::int64_t at, std::uint64_t word);

private:
    static constexpr std::int64_t kMargin = 8;  // bytes, so that a word can be read at any cell

    std::int64_t length_;
    std::int64_t stride_;  // in bytes
    Buffer<std::uint8_t> bytes_;
};

class PlaneBits {
public:
    static constexpr int kBlockSide = 64;

    // It serves this flat terrain and its edited copies.
    explicit PlaneBits(const Terrain& terrain);

    // Call this before each search.
    void apply_edits(const Terrain& terrain);

    // Prepares the blocks that touch a point's own, and `more` beyond them in each of the four
    // directions. Bits elsewhere mean nothing.
    void prepare_around(const Point& point, int more) {
        if (states_[block_of(point)] < kReadyAround + more) prepare_cross(point, more);
    }

    // By rows.
    [[nodiscard]] const BitLines& open() const { return open_; }
    // By the lines that run along the axis: columns for 0, and rows for 1.
    [[nodiscard]] const BitLines& passed(int axis, int sign) const {
        return passed_[axis][sign > 0 ? 1 : 0];
    }

    [[nodiscard]] const Lattice& lattice() const { return *lattice_; }
    [[nodiscard]] PlaneRule rule() const { return rule_; }
    [[nodiscard]] const PlaneAxes& axes() const { return axes_; }
    [[nodiscard]] Point point_of(Node node) const {
        const Cell cell = lattice_->cell_of(node);
        return {static_cast<std::int32_t>(cell[axes_[0]]),
                static_cast<std::int32_t>(cell[axes_[1]])};
    }
    [[nodiscard]] Cell cell_of(const Point& point) const {
        Cell cell{};
        cell[axes_[0]] = point[0];
        cell[axes_[1]] = point[1];
        return cell;
    }

private:
    static constexpr std::uint8_t kReady = 1;
    static constexpr std::uint8_t kReadyAround = 2;

    [[nodiscard]] std::size_t block_of(const Point& point) const {
        return static_cast<std::size_t>(point[0]) / kBlockSide * blocks_[1] +
               static_cast<std::size_t>(point[1]) / kBlockSide;
    }
    [[nodiscard]] bool holds(const Point& point) const;
    void prepare_cross(const Point& point, int more);
    void prepare_block(const Point& corner);
    void refresh(const Point& point);

    const Lattice* lattice_;  // of the latest search
    PlaneAxes axes_;
    std::array<std::int64_t, 2> sides_;
    std::array<std::int64_t, 2> blocks_;
    PlaneRule rule_;
    BitLines open_;
    std::array<std::array<BitLines, 2>, 2> passed_;
    // For each block: 0, kReady, or kReadyAround plus the `more` that it has been given.
    Buffer<std::uint8_t> states_;
    std::uint64_t changes_seen_;
};

}  // namespace voxpath
