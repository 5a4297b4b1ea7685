// Helps Dijkstra's search where its frontier is only a few cells, as in a maze. A tiny frontier
// cannot hide the latency of the heap and of cache misses. So a sorted array replaces the heap, and
// the cells further along a passage are prefetched. Tiles do not help here, as each step waits for
// the last.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "grid/lattice.h"
#include "grid/moves.h"
#include "grid/terrain.h"
#include "support/bits.h"

namespace voxpath {

// A priority queue of a few cells, kept in order by insertion sort.
class SmallQueue {
public:
    struct Entry {
        double distance;
        Node node;
        Move move;  // its parent move, or kStay if that is not known
    };

    // Past this size it is slower than a heap. The arrays have room for one more cell's neighbours.
    static constexpr std::size_t kLongest = 12;

    [[nodiscard]] std::size_t size() const { return size_; }

    void push(const Entry& entry) {
        std::size_t at = size_++;
        for (; at > 0 && distances_[at - 1] < entry.distance; --at) put(at, entry_at(at - 1));
        put(at, entry);
    }

    Entry pop_nearest() { return entry_at(--size_); }

private:
    [[nodiscard]] Entry entry_at(std::size_t at) const {
        return {distances_[at], nodes_[at], moves_[at]};
    }

    void put(std::size_t at, const Entry& entry) {
        distances_[at] = entry.distance;
        nodes_[at] = entry.node;
        moves_[at] = entry.move;
    }

    // An array for each member, since loading a whole entry just after storing its parts defeats
    // the processor's store forwarding.
    std::array<double, kLongest + 27> distances_;
    std::array<Node, kLongest + 27> nodes_;
    std::array<Move, kLongest + 27> moves_;
    std::size_t size_ = 0;
};

// Returns, for each parent move, the moves from the cell that could improve a neighbour.
inline ByMove<MoveSet> moves_onward(const Terrain& terrain) {
    // Under these rules, any neighbour that a cell shares with its parent is nearer by a direct
    // step from the parent.
    const bool skips_shared = terrain.rules().neighbours == 26 && terrain.rules().cut_corners &&
                              terrain.has_even_spacing() && !terrain.metric().is_sheared() &&
                              !terrain.has_costs();
    ByMove<MoveSet> onward{};
    for (Move last = 0; last < 27; ++last) {
        const auto leaves_behind = [&](const Delta& next) {
            const auto goes_on = [&](int axis) { return next[axis] * kDeltas[last][axis] > 0; };
            return goes_on(0) || goes_on(1) || goes_on(2);
        };
        onward[last] = skips_shared && last != kStay ? moves_where(leaves_behind)
                                                     : ~(MoveSet{1} << reversed(last));
    }
    return onward;
}

// Runs ahead through faces from a node that `move` led to, while there is only one way on, and
// calls visit(node) for each cell. It reads only the bits. Returns the number of cells.
template <class Visit>
int look_along_passage(const Steps& steps, const Bits& open, Node node, Move move,
                       const Visit& visit) {
    constexpr int kFarthest = 32;  // about as many cache misses as can be outstanding at once
    int count = 0;
    for (; count < kFarthest; ++count) {
        const MoveSet onward = steps.allowed & kFaces & steps.surroundings_by_faces(open, node) &
                               ~(MoveSet{1} << reversed(move));
        if (!std::has_single_bit(onward)) break;
        move = std::countr_zero(onward);
        node = steps.after(node, move);
        visit(node);
    }
    return count;
}

}  // namespace voxpath
