#include "any_angle/theta_star.h"

#include <algorithm>
#include <numbers>
#include <type_traits>
#include <variant>

#include "any_angle/batch.h"
#include "any_angle/corridor.h"
#include "any_angle/estimate.h"
#include "support/processor.h"

namespace voxpath {
namespace {

// Amid clutter, the search pops this many cells after the goal, to show the corridor more ways.
constexpr std::uint64_t kPopsPastGoal = 30;
// Rock is cluttered if a corner lies by one in this many of the cells that a search settled.
constexpr std::size_t kCellsPerCorner = 4;

// A key never exceeds the route's length with 26 neighbours. Grid steps can follow any clear
// segment at no more than this many times its length, so a search with a limit must look that much
// farther. With costs there is no such bound, as a segment may only clip an expensive cell: see
// is_worth_expanding.
double longest_detour(const Metric& metric) {
    if (!metric.is_sheared()) return std::numbers::sqrt3;
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) sum += metric.sides()[axis] / metric.heights()[axis];
    return sum;
}

double unit_of(const Terrain& terrain) { return terrain.shortest_step() * terrain.least_cost(); }

// In open space, or by a flat wall or a straight edge, the legal moves are alike all along an axis.
bool is_by_corner(MoveSet legal) {
    constexpr std::array<MoveSet, 3> kKeeping = {moves_keeping(0), moves_keeping(1),
                                                 moves_keeping(2)};
    legal |= 1U << kStay;
    bool differs = true;
    for (int axis = 0; axis < 3; ++axis) {
        const MoveSet middle = legal & kKeeping[axis];
        differs &= legal != (middle | middle << kMoveStrides[axis] | middle >> kMoveStrides[axis]);
    }
    return differs;
}

}  // namespace

template <class Costs, class Instructions>
class ThetaStar::Loop {
public:
    Loop(ThetaStar& search, const Costs& costs, Monitor& monitor)
        : search_(search),
          tree_(search.tree_),
          open_(search.open_),
          costs_(costs),
          monitor_(monitor),
          estimate_(search.heuristic_, tree_.metric.is_sheared(), search.goal_box_),
          batch_(tree_, costs, *search.legs_, kLongestWalkedLeg, monitor) {}

    Outcome find_goal(std::uint64_t budget) {
        // Once a goal is found, the budget is for the pops past it.
        for (std::uint64_t left = budget; left > 0;) {
            if (!open_.advance()) {
                if (search_.found_ != 0) break;
                return open_.key() > search_.last_key_ ? Outcome::kGivenUp : Outcome::kTrapped;
            }
            if (!kHasCosts && open_.key() > search_.last_key_) return Outcome::kGivenUp;
            const Node node = open_.pop();
            if (std::signbit(tree_.distances[node])) continue;
            settle(node);
            --left;
            if (search_.found_ == 0 && search_.is_goal_[node]) {
                search_.found_ = node;
                search_.last_key_ = ~Key{0};  // the route must not depend on the limit
                left = search_.is_cluttered() ? kPopsPastGoal : 0;
            }
        }
        return search_.found_ != 0 ? Outcome::kFound : Outcome::kUnfinished;
    }

private:
    static constexpr bool kHasCosts = !std::is_same_v<Costs, NoCosts>;

    void settle(Node node) {
        batch_.begin({&node, 1}, {});
        batch_.choose_parents();
        const auto& member = batch_.members()[0];
        tree_.parents[node] = member.parent;
        tree_.distances[node] = -member.distance();
        monitor_.reached(1);
        if (search_.found_ == 0) {
            ++search_.cells_settled_;
            search_.cells_by_corners_ += static_cast<std::size_t>(is_by_corner(member.legal));
        }
        const Cell cell = tree_.terrain->lattice().cell_of(node);
        if (!is_worth_expanding(cell)) {
            search_.has_pruned_ = true;
            return;
        }
        estimate_.centre_on(cell);
        const double keys_per_unit = search_.heuristic_.keys_per_unit();
        for_each_bit(batch_.steps_to_try(member), [&](Move move) {
            const Node next = tree_.terrain->steps().after(node, move);
            if (tree_.parents[next] == 0) search_.log_.add(next);
            const double distance =
                member.distance() + step_length(tree_.lengths[move], costs_[node], costs_[next]);
            tree_.distances[next] = distance;
            tree_.parents[next] = node;
            open_.push(key_of((distance + estimate_.after(move)) * keys_per_unit), next);
        });
    }

    // With costs, a cell that is past the limit may pass a better parent on to one that is not.
    [[nodiscard]] bool is_worth_expanding(const Cell& cell) const {
        const Heuristic& heuristic = search_.heuristic_;
        return !kHasCosts || open_.key() <= search_.last_key_ ||
               heuristic.key_past(heuristic.straight_line(cell)) <= search_.last_key_;
    }

    ThetaStar& search_;
    Tree& tree_;
    OpenList& open_;
    const Costs& costs_;
    Monitor& monitor_;
    Estimate estimate_;
    Batch<Costs, Instructions, 1> batch_;
};

ThetaStar::ThetaStar(const Terrain& terrain)
    : tree_(terrain, unit_of(terrain), Use::kDense),
      heuristic_(terrain),
      is_goal_(terrain.lattice().size()),
      log_(terrain.lattice().size()) {}

void ThetaStar::clear() {
    if (log_.is_complete()) {
        for (const Node node : log_.nodes()) {
            tree_.distances[node] = 0;
            tree_.parents[node] = 0;
        }
    } else {
        const std::size_t size = tree_.parents.size();
        // Fresh memory is clear already, and takes no room until it is touched.
        tree_.distances = {};
        tree_.parents = {};
        tree_.distances = Buffer<double>::zeroed(size);
        tree_.parents = Parents::zeroed(size);
    }
    for (const Node goal : std::exchange(goals_, {})) is_goal_.clear(goal);
    log_.clear();
    open_.clear();
    found_ = 0;
    cells_settled_ = cells_by_corners_ = 0;
}

void ThetaStar::begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit,
                      Monitor& monitor) {
    clear();
    const double unit = unit_of(terrain);
    tree_.measure(terrain, unit);
    if (!legs_ || legs_->has_costs() != terrain.has_costs())
        legs_ = std::make_unique<LegTable>(terrain);
    last_key_ = heuristic_.key_past(longest_detour(tree_.metric) * limit / unit);
    heuristic_.clear_goals();
    goals_ = goals;
    if (!goals.empty()) goal_box_ = {terrain.lattice().cell_of(goals[0]), {1, 1, 1}};
    for (const Node goal : goals) {
        is_goal_.set(goal);
        const Box box{terrain.lattice().cell_of(goal), {1, 1, 1}};
        heuristic_.add_goal(box.corner);
        goal_box_ = box_around(goal_box_, box);
        monitor.worked(1);
    }
    Estimate estimate(heuristic_, tree_.metric.is_sheared(), goal_box_);
    for (const Node start : starts) {
        log_.add(start);
        tree_.parents[start] = start;
        estimate.centre_on(terrain.lattice().cell_of(start));
        open_.push(key_of(estimate.after(kStay) * heuristic_.keys_per_unit()), start);
        monitor.worked(1);
    }
}

ThetaStar::Outcome ThetaStar::run(std::uint64_t budget, Monitor& monitor) {
    const auto run = [&]<class Costs>(const Costs& costs) {
        return with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
            return Loop<Costs, Instructions>(*this, costs, monitor).find_goal(budget);
        });
    };
    return std::visit(run, tree_.terrain->costs());
}

Route ThetaStar::route(Wanted /*wanted*/, Monitor& monitor) const {
    const Terrain& terrain = *tree_.terrain;
    const SearchTree tree{tree_.distances, tree_.parents, unit_of(terrain), goals_,    is_goal_,
                          found_,          log_.count(),  is_cluttered(),   heuristic_};
    return straightened_route(terrain, shortest_in_corridor(terrain, tree, *legs_, monitor),
                              monitor);
}

bool ThetaStar::is_cluttered() const {
    return tree_.terrain->has_costs() || kCellsPerCorner * cells_by_corners_ >= cells_settled_;
}

}  // namespace voxpath
