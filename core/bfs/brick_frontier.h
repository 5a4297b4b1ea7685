// The frontier of a breadth-first search as a list of bricks, and sharing it out among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bfs/brick_distances.h"
#include "bfs/bricks.h"
#include "support/bands.h"

namespace voxpath {

// Where a brick is, or how far it is from one brick to another.
struct BrickAt {
    std::uint32_t brick;
    std::uint32_t corner;  // the position of its first cell in the grid, in index order

    BrickAt operator+(const BrickAt& step) const {
        return {brick + step.brick, corner + step.corner};
    }
    BrickAt operator-() const { return {0 - brick, 0 - corner}; }
};

// The cells of one brick that were reached at the same level.
struct Arrival {
    BrickAt where;
    std::uint64_t cells;
};

// The frontier, or one thread's share of it. The alignment prevents false sharing.
struct alignas(64) Frontier {
    // Makes room for this many more bricks. The search writes one entry past the end of the list.
    void make_room(std::size_t bricks) {
        if (listed.size() <= count + bricks) listed.resize(count + bricks + count / 2 + 1);
    }

    std::vector<BrickAt> listed;  // the bricks that have arriving cells, up to `count`
    std::size_t count = 0;
    std::vector<Arrival> arrivals;
    std::optional<BrickDistances::Writer> writer;

    std::ptrdiff_t first_band = 0;
    std::ptrdiff_t last_band = 0;
    std::vector<Arrival> at_ends;
};

// Splits the whole frontier into even shares, a run of bands each, and returns the bands. There are
// fewer shares than threads if they would be thin.
Bands share_out(Frontier& whole, std::vector<Frontier>& shares, const Bricks& bricks,
                BrickDistances* distances, std::size_t threads);

// Moves each brick that the whole frontier lists to the share whose band it is in.
void hand_out(Frontier& whole, std::span<Frontier> shares, const Bands& bands);

// Moves the shares' bricks back into the whole frontier, and flushes their pending distances.
void gather(std::span<Frontier> shares, Frontier& whole);

}  // namespace voxpath
