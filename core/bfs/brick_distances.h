// Writes the distance field of a breadth-first search.
//
// Writing each cell as it is reached would scatter writes over the whole array. But neighbours
// differ by at most one level, and their phases (see bricks.h) tell which is nearer. So the search
// writes only the cells that have no open neighbour before them in their brick, along the first two
// axes: amid rock, about a quarter of them. One sequential pass then derives the rest.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "bfs/bricks.h"
#include "grid/lattice.h"
#include "grid/reach.h"
#include "support/buffer.h"
#include "support/team.h"

namespace voxpath {

class BrickDistances {
public:
    // A distance is level * step_length. No cell is reached after max_level.
    BrickDistances(const Lattice& lattice, const Reach& reach, double step_length, double max_level,
                   Team& team);

    // Each thread needs one, and tells it of all the cells that it reaches.
    class Writer {
    public:
        explicit Writer(BrickDistances& field) : field_(&field) {}

        void begin_level(std::int64_t level) {
            const auto distance =
                static_cast<float>(static_cast<double>(level) * field_->step_length_);
            value_ = field_->is_whole_ ? static_cast<std::uint32_t>(level)
                                       : std::bit_cast<std::uint32_t>(distance);
            // At the last level, a cell's open neighbours may never be reached, so none is derived.
            writes_all_ = !field_->is_whole_ || static_cast<double>(level + 1) > field_->max_level_;
        }

        // Records cells reached at the current level. `corner` is the position of their brick's
        // first cell. They lie far apart in memory, so each is prefetched now and written later.
        void note(std::uint32_t corner, const Brick& brick, std::uint64_t cells) {
            const std::uint64_t open = writes_all_ ? 0 : brick.unvisited | brick.reached();
            Buffer<std::uint32_t>& values = field_->values_;
            for_each_bit(cells & ~(step_within<0, true>(open) | step_within<1, true>(open)),
                         [&](int bit) {
                             Write& oldest = delayed_[count_ % delayed_.size()];
                             if (count_++ >= delayed_.size())
                                 values[oldest.position] = oldest.value;
                             oldest = {corner + field_->bit_positions_[bit], value_};
                             values.prefetch(oldest.position);
                         });
        }

        void finish() {
            for (std::size_t at = 0; at < std::min(count_, delayed_.size()); ++at)
                field_->values_[delayed_[at].position] = delayed_[at].value;
        }

    private:
        struct Write {
            std::uint32_t position;
            std::uint32_t value;
        };

        BrickDistances* field_;
        std::uint32_t value_ = 0;
        bool writes_all_ = false;
        std::array<Write, 32> delayed_{};  // a ring buffer of pending writes
        std::size_t count_ = 0;
    };

    // Returns the field in index order, with infinity where it was not reached.
    Buffer<float> finish(const Bricks& bricks, Team& team);

private:
    template <class ToDistance>
    void derive_run(const Bricks& bricks, const Cell& corner, const ToDistance& to_distance);

    Shape shape_;
    // If the search covers only a small part of the grid, every cell is written as it is reached.
    bool is_whole_;
    double step_length_;
    double max_level_;
    std::array<std::uint32_t, 64> bit_positions_{};  // from a brick's first cell to each other
    Buffer<std::uint32_t> values_;                   // levels at first, and then the bits of floats
};

}  // namespace voxpath
