// Finds the cells connected to some sources, by a bit-parallel flood fill on bricks. Distances do
// not matter, so each brick is dilated until it stops changing before the next is taken from a
// stack.
#include "bfs/flood_fill.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

#include "support/buffer.h"
#include "support/processor.h"

namespace voxpath {
namespace {

// Returns these cells and their neighbours in the brick, for steps along up to kAxes axes at once.
template <int kAxes, int kAxis = 0>
std::uint64_t dilated(std::uint64_t cells) {
    if constexpr (kAxes == 0 || kAxis == 3) {
        return cells;
    } else {
        const std::uint64_t moved =
            step_within<kAxis, false>(cells) | step_within<kAxis, true>(cells);
        return dilated<kAxes, kAxis + 1>(cells) | dilated<kAxes - 1, kAxis + 1>(moved);
    }
}

class FloodFill {
public:
    explicit FloodFill(Bricks& bricks)
        : bricks_(bricks.all()),
          strides_(bricks.strides()),
          waiting_(Buffer<std::uint32_t>::uninitialised(bricks_.size())) {}

    void offer(std::uint32_t number, std::uint64_t cells) {
        Brick& brick = bricks_[number];
        cells &= brick.unvisited;
        if (cells == 0) return;
        if (brick.arriving == 0) waiting_[count_++] = number;
        brick.unvisited ^= cells;
        brick.arriving |= cells;
    }

    // Returns the number of cells that it filled.
    template <int kAxes>
    std::uint64_t run(Monitor& monitor) {
        std::uint64_t total = 0;
        while (count_ > 0) {
            const std::uint32_t number = waiting_[--count_];
            Brick& brick = bricks_[number];
            std::uint64_t filled = 0;
            for (std::uint64_t added = std::exchange(brick.arriving, 0); added != 0;) {
                filled |= added;
                added = dilated<kAxes>(added) & brick.unvisited;
                brick.unvisited ^= added;
            }
            brick.set_phase(filled, 0);
            offer_neighbours<kAxes>(number, filled);
            total += std::popcount(filled);
            monitor.reached(std::popcount(filled));
        }
        return total;
    }

private:
    template <int kAxes, int kAxis = 0>
    void offer_neighbours(std::uint32_t number, std::uint64_t cells) {
        if constexpr (kAxes == 0 || kAxis == 3) {
            offer(number, cells);
        } else if (cells != 0) {
            offer_neighbours<kAxes, kAxis + 1>(number, cells);
            const auto go_on = [&](std::uint32_t from, std::uint64_t moved) {
                offer_neighbours<kAxes - 1, kAxis + 1>(from, moved);
            };
            go_on(number, step_within<kAxis, false>(cells) | step_within<kAxis, true>(cells));
            go_on(number - strides_[kAxis], step_across<kAxis, false>(cells));
            go_on(number + strides_[kAxis], step_across<kAxis, true>(cells));
        }
    }

    Buffer<Brick>& bricks_;
    std::array<std::uint32_t, 3> strides_;
    Buffer<std::uint32_t> waiting_;  // a stack of the bricks that have arriving cells
    std::size_t count_ = 0;
};

}  // namespace

Filled flood_fill(const Terrain& terrain, Nodes sources, Monitor& monitor) {
    Filled filled{Bricks(terrain.lattice(), Reach::whole(terrain.lattice()), monitor)};
    FloodFill fill(filled.bricks);
    for (const Node source : sources) {
        const auto [brick, bit] = filled.bricks.address_of(terrain.lattice().cell_of(source));
        fill.offer(brick, std::uint64_t{1} << bit);
        monitor.worked(1);
    }
    // A step whose bounding box is open can be made through faces instead.
    const int neighbours = terrain.rules().cut_corners ? terrain.rules().neighbours : 6;
    filled.cells_reached = with_best_instructions([&](auto) {
        if (neighbours == 6) return fill.run<1>(monitor);
        return neighbours == 18 ? fill.run<2>(monitor) : fill.run<3>(monitor);
    });
    return filled;
}

bool joins(const Terrain& terrain, Nodes starts, Nodes goals, Monitor& monitor) {
    const Filled filled = flood_fill(terrain, starts, monitor);
    return std::ranges::any_of(goals, [&](Node goal) {
        monitor.worked(1);
        return filled.bricks.is_reached(terrain.lattice().cell_of(goal));
    });
}

}  // namespace voxpath
