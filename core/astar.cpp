// Distances are in units of the shortest and cheapest step.
//
// Where steps are equal, no distances are kept. A waiting cell's key is then at most 2 above the
// current one, so the last two bits of that key, kept in its mark, tell all that is needed.
#include "astar.h"

#include <algorithm>
#include <type_traits>
#include <variant>

#include "processor.h"

namespace voxpath {
namespace {

// The bits of a mark above its move.
constexpr Mark kGoal = 32;
constexpr int kKeyShift = 6;

// Beyond this ratio of sides, a detour's excess could be lost in rounding, which spoils pruning.
constexpr double kMostUnevenForPruning = 100;

// After a move in open space, some shortest route goes on only with that move or a part of it.
// These are the "natural neighbours" of jump point search (Harabor and Grastien, 2011).
constexpr ByMove<MoveSet> kOnward = [] {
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
              terrain.longest_side() <= kMostUnevenForPruning * terrain.shortest_side()),
      settled_(lattice_->size()),
      marks_(Buffer<Mark>::zeroed(lattice_->size())),
      distances_(Buffer<double>::uninitialised(terrain.has_equal_steps() ? 0 : lattice_->size())),
      log_(lattice_->size()) {}

void AStar::forget() {
    if (log_.is_complete()) {
        for (const Node node : log_.nodes()) {
            marks_[node] = 0;
            settled_.clear(node);
        }
    } else {
        // Fresh memory is clear already, and takes no room until it is touched.
        marks_ = {};
        marks_ = Buffer<Mark>::zeroed(lattice_->size());
        settled_ = Bits(lattice_->size());
    }
    log_.clear();
    heap_.clear();
}

void AStar::begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit,
                  Monitor& monitor) {
    terrain_ = &terrain;
    lattice_ = &terrain.lattice();
    forget();
    last_key_ = heuristic_.key_past(limit / (terrain.shortest_side() * terrain.least_cost()));
    heuristic_.forget_goals();
    for (const Node goal : goals) {
        log_if_unmarked(goal);
        marks_[goal] = kGoal;
        heuristic_.add_goal(lattice_->cell_of(goal));
        monitor.worked(1);
    }
    for (const Node start : starts) {
        if (!distances_.empty()) distances_[start] = 0;
        const double estimate = heuristic_.estimate(lattice_->cell_of(start));
        enqueue(start, kStay, key_of(estimate * heuristic_.keys_per_unit()));
        monitor.worked(1);
    }
}

AStar::Outcome AStar::run(std::uint64_t budget, Monitor& monitor) {
    if (terrain_->has_equal_steps()) {
        return settle_in_order(budget, monitor, [&](Node node) { expand_with_equal_steps(node); });
    }
    const auto search = [&](const auto& costs) {
        return settle_in_order(budget, monitor, [&](Node node) { expand(node, costs); });
    };
    return std::visit(search, terrain_->costs());
}

template <class Expand>
AStar::Outcome AStar::settle_in_order(std::uint64_t budget, Monitor& monitor,
                                      const Expand& expand) {
    return with_best_instructions([&](auto) {
        for (std::uint64_t left = budget; left > 0;) {
            if (!heap_.advance()) return Outcome::kTrapped;
            if (heap_.key() > last_key_) return Outcome::kGivenUp;
            const Node node = heap_.pop();
            if (settled_[node]) continue;
            if ((marks_[node] & kGoal) != 0) {
                found_ = node;
                return Outcome::kFound;
            }
            expand(node);
            settled_.set(node);
            monitor.reached(1);
            --left;
        }
        return Outcome::kUnfinished;
    });
}

void AStar::expand_with_equal_steps(Node node) {
    const Cell cell = lattice_->cell_of(node);
    const Key current = heap_.key();
    const Key distance = current - heuristic_.face_steps(cell) + 1;
    for_each_bit(moves_to_try(node), [&](Move move) {
        const Node next = steps_.after(node, move);
        const Key key = distance + heuristic_.face_steps(moved(cell, move));
        if (const Mark mark = marks_[next]; is_reached(mark)) {
            const Key waiting_key = current + ((mark >> kKeyShift) - current) % 4;
            if (move_in(mark) == kStay || waiting_key <= key) return;
        }
        enqueue(next, move, key);
    });
}

template <class Costs>
void AStar::expand(Node node, const Costs& costs) {
    // Asked for together, these arrive in the time that one would take.
    for (const Move move :
         {move_of(-1, 0, 0), move_of(0, -1, 0), move_of(0, 1, 0), move_of(1, 0, 0)}) {
        const Node next = steps_.after(node, move);
        marks_.prefetch(next);
        distances_.prefetch(next);
        costs.prefetch(next);
    }
    const Cell cell = lattice_->cell_of(node);
    const double here = distances_[node];
    const double cost_here = costs[node];
    const double scale = std::is_same_v<Costs, NoCosts> ? 1 : 1 / terrain_->least_cost();
    const auto try_move = [&](Move move) {
        const Node next = steps_.after(node, move);
        const double distance =
            here + step_length(heuristic_.lengths()[move], cost_here * scale, costs[next] * scale);
        if (is_reached(marks_[next]) && distances_[next] <= distance) return;
        distances_[next] = distance;
        const double bound = distance + heuristic_.estimate(moved(cell, move));
        // With costs, rounding may put the bound a hair below the current key.
        enqueue(next, move, std::max(key_of(bound * heuristic_.keys_per_unit()), heap_.key()));
    };
    // The longest moves go in last, so that among equals they come out first.
    const MoveSet moves = moves_to_try(node);
    for_each_bit(moves & kFaces, try_move);
    if (!steps_.has_diagonals) return;
    for_each_bit(moves & kEdges, try_move);
    for_each_bit(moves & kCorners, try_move);
}

// Returns the legal moves to cells that are not settled, less any that pruning rules out.
MoveSet AStar::moves_to_try(Node node) const {
    const MoveSet open = steps_.surroundings(lattice_->open(), node);
    const MoveSet moves = steps_.allowed & open & ~steps_.surroundings(settled_, node);
    if (prunes_ && (steps_.allowed & ~open) == 0) return moves & kOnward[move_in(marks_[node])];
    return steps_.needs_open_box ? moves & with_open_box(open) : moves;
}

void AStar::enqueue(Node node, Move move, Key key) {
    log_if_unmarked(node);
    marks_[node] = static_cast<Mark>(key % 4 << kKeyShift | (marks_[node] & kGoal) | mark_of(move));
    heap_.push(key, node);
}

void AStar::log_if_unmarked(Node node) {
    if (marks_[node] == 0) log_.add(node);
}

}  // namespace voxpath
