// A* for one route at a time, with scratch memory that is reused. astar.cpp has the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "astar/heuristic.h"
#include "astar/pruning.h"
#include "astar/slots.h"
#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/radix_heap.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/monitor.h"

namespace voxpath {

class AStar {
public:
    // kTrapped means that every cell connected to the starts is settled. kGivenUp means that the
    // search stopped short of that, as at its limit. kUnfinished means that the budget ran out.
    enum class Outcome : std::uint8_t { kFound, kTrapped, kGivenUp, kUnfinished };

    // It serves this terrain and its edited copies, as long as all or none of them have costs.
    explicit AStar(const Terrain& terrain);

    // Drops any earlier search. Neither list may be empty. A route may be found a little past the
    // limit, but none within it is missed.
    void begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit, Monitor& monitor);
    // Goes on until a goal is settled, no cell is left within the limit, or the budget is spent.
    // The budget counts settled cells.
    Outcome run(std::uint64_t budget, Monitor& monitor);
    // Clears the search's state, in time proportional to the cells that it reached.
    void clear();

    // The least f-value in the queue, as a key. No route is shorter.
    [[nodiscard]] Key lower_bound() const { return heap_.key(); }
    [[nodiscard]] std::size_t frontier_size() const { return heap_.size(); }
    // Guesses how many more cells it will settle, as if they filled a ball that is still growing.
    [[nodiscard]] double cells_foreseen(int dimensions) const;
    // Call this only after kFound.
    [[nodiscard]] Route route(Wanted wanted, Monitor& monitor) const {
        return trace(
            *terrain_, [&](Node node) { return slots_.parent_move_at(node); }, found_, wanted,
            monitor);
    }

    // Calls visit(node) for each settled cell. Call this only after kTrapped.
    template <class Visit>
    void for_each_reached(Monitor& monitor, const Visit& visit) const {
        for (const Node number : settled_words_) {
            for_each_bit(settled_.word_from(64 * std::size_t{number}),
                         [&](int bit) { visit(64 * number + bit); });
            monitor.worked(64);
        }
    }

private:
    template <class Costs, class Expand>
    Outcome settle_in_order(std::uint64_t budget, Monitor& monitor, const Costs& costs,
                            const Expand& expand);
    void expand_with_equal_steps(Node node);
    template <class Costs>
    void expand(Node node, const Costs& costs);
    template <class Costs>
    void prefetch(Node node, const Costs& costs) const;
    std::int64_t jump(Node node, const Cell& cell, Move move);
    void settle(Node node);
    Slots::Slot enqueue(Node node, Move move, Key key);
    [[nodiscard]] bool is_last_unsettled_in_page(Node node) const;

    const Terrain* terrain_;  // of the latest search
    const Lattice* lattice_;
    const Steps steps_;
    Heuristic heuristic_;
    bool prunes_;
    Pruning pruning_;
    std::uint64_t cells_jumped_ = 0;  // not yet charged to the budget

    RadixHeap heap_;
    Bits settled_;
    std::vector<std::uint32_t> settled_words_;  // the words of settled_ that are not 0
    Slots slots_;
    Key last_key_ = 0;
    // Where steps differ: how many cells were expanded, and the first and the least estimate.
    std::uint64_t expanded_ = 0;
    double first_estimate_ = 0;
    double least_estimate_ = 0;
    Node found_ = 0;
};

}  // namespace voxpath
