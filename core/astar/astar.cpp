// Finds one shortest route by A* (Hart, Nilsson and Raphael, 1968), with a radix heap as its queue.
//
// With 26 neighbours and no costs it borrows two ideas from jump point search (Harabor and
// Grastien, 2011): it prunes moves that a symmetric route covers, and it jumps along straight runs
// in open space without queueing their cells. Near rock it settles cells one at a time, and those
// routes gain nothing from jumps.
//
// Distances are in units of the shortest step at the least cost. A node's key is its f-value, the
// distance so far plus the heuristic, as an integer. Where steps are equal, no distances are
// stored: a queued node's key is at most 2 above the current key, so the key modulo 4 identifies
// it. Each node has one byte: its parent move in bits 0 to 4, a goal flag in bit 5, and its key
// modulo 4 in bits 6 and 7.
#include "astar/astar.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>
#include <variant>

#include "support/processor.h"

namespace voxpath {
namespace {

// The bits of a ParentMove above the move itself.
constexpr ParentMove kGoal = 32;
constexpr int kKeyShift = 6;

// If a cell's sides differ by more than this factor, rounding could hide a detour's extra length,
// and pruning would be wrong.
constexpr double kMostUnevenForPruning = 100;

// Jumping over this many cells takes about as long as settling one from the heap.
constexpr std::uint64_t kJumpedPerSettled = 16;

// The face moves that leave the current row, and so are likely to miss the cache.
constexpr std::array kToOtherRows = {move_of(-1, 0, 0), move_of(0, -1, 0), move_of(0, 1, 0),
                                     move_of(1, 0, 0)};

// After a move in open space, some shortest route goes on only with that move or a part of it.
// These are the "natural neighbours" of jump point search (Harabor and Grastien, 2011).
constexpr ByMove<MoveSet> kNaturalMoves = [] {
    ByMove<MoveSet> onward{};
    for (Move move = 0; move < 27; ++move) {
        onward[move] = moves_where([move](const Delta& next) {
            const auto keeps = [&](int axis) {
                return next[axis] == 0 || next[axis] == kDeltas[move][axis];
            };
            return move == kStay || (keeps(0) && keeps(1) && keeps(2));
        });
    }
    return onward;
}();

}  // namespace

AStar::AStar(const Terrain& terrain)
    : terrain_(&terrain),
      lattice_(&terrain.lattice()),
      steps_(terrain.steps()),
      heuristic_(terrain),
      prunes_(terrain.rules().neighbours == 26 && !terrain.has_costs() &&
              !terrain.metric().is_sheared() &&
              terrain.longest_side() <= kMostUnevenForPruning * terrain.shortest_step()),
      pruning_(heuristic_.lengths(), steps_.needs_open_box),
      settled_(lattice_->size()),
      slots_(lattice_->size(), !terrain.has_equal_steps()) {}

void AStar::clear() {
    for (const std::uint32_t number : settled_words_) settled_.word(number) = 0;
    settled_words_.clear();
    slots_.clear();
    heap_.clear();
}

void AStar::begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit,
                  Monitor& monitor) {
    terrain_ = &terrain;
    lattice_ = &terrain.lattice();
    clear();
    last_key_ = heuristic_.key_past(limit / (terrain.shortest_step() * terrain.least_cost()));
    heuristic_.clear_goals();
    for (const Node goal : goals) {
        slots_.parent_move(slots_.claim(goal)) = kGoal;
        heuristic_.add_goal(lattice_->cell_of(goal));
        monitor.worked(1);
    }
    expanded_ = 0;
    first_estimate_ = least_estimate_ = kInfinity;
    for (const Node start : starts) {
        const double estimate = heuristic_.estimate(lattice_->cell_of(start));
        first_estimate_ = std::min(first_estimate_, estimate);
        const Slots::Slot slot =
            enqueue(start, kStay, key_of(estimate * heuristic_.keys_per_unit()));
        if (!terrain.has_equal_steps()) slots_.distance(slot) = 0;
        monitor.worked(1);
    }
}

AStar::Outcome AStar::run(std::uint64_t budget, Monitor& monitor) {
    if (terrain_->has_equal_steps()) {
        return settle_in_order(budget, monitor, NoCosts{},
                               [&](Node node) { expand_with_equal_steps(node); });
    }
    const auto search = [&](const auto& costs) {
        return settle_in_order(budget, monitor, costs, [&](Node node) { expand(node, costs); });
    };
    return std::visit(search, terrain_->costs());
}

double AStar::cells_foreseen(int dimensions) const {
    if (least_estimate_ >= first_estimate_) return kInfinity;
    const double growth = first_estimate_ / (first_estimate_ - least_estimate_);
    return static_cast<double>(expanded_) * (std::pow(growth, dimensions) - 1);
}

template <class Costs, class Expand>
AStar::Outcome AStar::settle_in_order(std::uint64_t budget, Monitor& monitor, const Costs& costs,
                                      const Expand& expand) {
    return with_best_instructions([&](auto) {
        for (std::uint64_t left = budget; left > 0;) {
            if (!heap_.advance([&](Node soon) { prefetch(soon, costs); })) return Outcome::kTrapped;
            if (heap_.key() > last_key_) return Outcome::kGivenUp;
            const Node node = heap_.pop();
            if (settled_[node]) continue;
            if ((slots_.parent_move_at(node) & kGoal) != 0) {
                found_ = node;
                return Outcome::kFound;
            }
            expand(node);
            settle(node);
            monitor.reached(1 + cells_jumped_);
            left -= std::min(left, 1 + std::exchange(cells_jumped_, 0) / kJumpedPerSettled);
        }
        return Outcome::kUnfinished;
    });
}

void AStar::expand_with_equal_steps(Node node) {
    const Cell cell = lattice_->cell_of(node);
    const Key current = heap_.key();
    const Key distance = current - heuristic_.face_steps(cell) + 1;
    const MoveSet open = steps_.surroundings(lattice_->open(), node);
    for_each_bit(steps_.legal_moves(open) & ~steps_.surroundings(settled_, node), [&](Move move) {
        const Node next = steps_.after(node, move);
        const Key key = distance + heuristic_.face_steps(moved(cell, move));
        if (const ParentMove parent_move = slots_.parent_move_at(next); is_reached(parent_move)) {
            const Key waiting_key = current + ((parent_move >> kKeyShift) - current) % 4;
            if (move_in(parent_move) == kStay || waiting_key <= key) return;
        }
        enqueue(next, move, key);
    });
}

// With costs, consecutive nodes from the heap lie far apart, and miss the cache.
template <class Costs>
void AStar::prefetch(Node node, const Costs& costs) const {
    if constexpr (std::is_same_v<Costs, NoCosts>) return;
    settled_.prefetch(node);
    slots_.prefetch(node);
    costs.prefetch(node);
    for (const Move move : kToOtherRows) {
        settled_.prefetch(steps_.after(node, move));
        lattice_->open().prefetch(steps_.after(node, move));
    }
}

template <class Costs>
void AStar::expand(Node node, const Costs& costs) {
    // Prefetching these together overlaps their cache misses.
    for (const Move move : kToOtherRows) {
        if constexpr (std::is_same_v<Costs, NoCosts>) break;
        const Node next = steps_.after(node, move);
        slots_.prefetch(next);
        costs.prefetch(next);
    }
    const Cell cell = lattice_->cell_of(node);
    ++expanded_;
    const Slots::Slot own_slot = slots_.find(node);
    const double here = slots_.distance(own_slot);
    const double cost_here = costs[node];
    const double scale = std::is_same_v<Costs, NoCosts> ? 1 : 1 / terrain_->least_cost();
    const auto try_steps = [&](Move move, std::int64_t count) {
        const auto next = static_cast<Node>(node + count * steps_.offsets[move]);
        const double distance =
            here + static_cast<double>(count) * step_length(heuristic_.lengths()[move],
                                                            cost_here * scale, costs[next] * scale);
        if (const Slots::Slot slot = slots_.find(next);
            is_reached(slots_.parent_move(slot)) && slots_.distance(slot) <= distance)
            return;
        const double estimate = heuristic_.estimate(moved(cell, move, count));
        least_estimate_ = std::min(least_estimate_, estimate);
        const double bound = distance + estimate;
        // With costs, rounding may put the f-value just below the current key.
        const Key key = std::max(key_of(bound * heuristic_.keys_per_unit()), heap_.key());
        slots_.distance(enqueue(next, move, key)) = distance;
    };
    const auto try_move = [&](Move move) { try_steps(move, 1); };

    const MoveSet open = steps_.surroundings(lattice_->open(), node);
    const bool is_in_open_space = prunes_ && (steps_.allowed & ~open) == 0;
    const Move last = move_in(slots_.parent_move(own_slot));
    // A settled cell's distance is never read again, so its page can be reused near the frontier.
    if (slots_.wants_pages_back() && is_last_unsettled_in_page(node)) slots_.retire(node);
    MoveSet wanted =
        is_in_open_space ? steps_.allowed & kNaturalMoves[last] : steps_.legal_moves(open);
    if (prunes_ && !is_in_open_space) wanted &= pruning_.moves_after(last, open & steps_.allowed);
    const MoveSet moves = wanted & ~steps_.surroundings(settled_, node);
    // The longest moves are pushed last, so that among equal keys they are popped first.
    if (is_in_open_space) {
        for_each_bit(moves & kFaces, [&](Move move) {
            if (const std::int64_t count = jump(node, cell, move); count > 0)
                try_steps(move, count);
        });
    } else {
        for_each_bit(moves & kFaces, try_move);
    }
    if (!steps_.has_diagonals) return;
    for_each_bit(moves & kEdges, try_move);
    for_each_bit(moves & kCorners, try_move);
}

// Runs straight on from a cell in open space, and returns how many steps to take at once, or 0 if
// the run meets a settled cell. The cells that it passes are in open space too and have the current
// key. Each would be popped next, only to go straight on, so it is settled here, with no parent
// move.
std::int64_t AStar::jump(Node node, const Cell& cell, Move move) {
    const std::int64_t most = heuristic_.steps_at_same_key(cell, move);
    const Bits& open = lattice_->open();
    const std::ptrdiff_t step = steps_.offsets[move];
    const std::ptrdiff_t across =
        steps_.offsets[kDeltas[move][0] == 0 ? move_of(1, 0, 0) : move_of(0, 1, 0)];
    const bool crosses_rows = kDeltas[move][2] == 0 && lattice_->shape()[2] > 1;
    const auto is_open_around = [&](Node at) {
        if (!crosses_rows) return (steps_.allowed & ~steps_.surroundings(open, at)) == 0;
        const std::ptrdiff_t ahead = at + step - 1;  // the cells behind are known to be open
        return (open.three_from(ahead - across) & open.three_from(ahead) &
                open.three_from(ahead + across)) == 7;
    };
    for (std::int64_t count = 1;; ++count) {
        node = steps_.after(node, move);
        if (settled_[node]) return 0;
        if (count > most || slots_.parent_move_at(node) != 0 || !is_open_around(node)) return count;
        settle(node);
        ++cells_jumped_;
    }
}

void AStar::settle(Node node) {
    if (settled_.word(node / 64) == 0) settled_words_.push_back(node / 64);
    settled_.set(node);
}

Slots::Slot AStar::enqueue(Node node, Move move, Key key) {
    const Slots::Slot slot = slots_.claim(node);
    ParentMove& parent_move = slots_.parent_move(slot);
    parent_move = static_cast<ParentMove>(key % 4 << kKeyShift | (parent_move & kGoal) |
                                          as_parent_move(move));
    heap_.push(key, node);
    return slot;
}

bool AStar::is_last_unsettled_in_page(Node node) const {
    const Node first = node - node % Slots::kPage;
    const std::uint64_t unsettled = lattice_->open().word_from(first) & ~settled_.word_from(first);
    return std::has_single_bit(unsettled & low_bits(Slots::kPage));
}

}  // namespace voxpath
