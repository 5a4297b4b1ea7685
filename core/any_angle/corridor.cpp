// Theta* misses a line of sight that no neighbour shares, which is common in dense rock and with
// rough costs. So its route is only a first guess.
//
// A cell's slack is how much longer the best route through it is than the route found. The cells
// with the least slack make a corridor, which takes in other ways that are nearly as short.
// Dijkstra's search gathers them, back from the goal, along the tree's legs and along grid steps.
// Dynamic programming then finds the shortest route by any legs between those cells.
#include "any_angle/corridor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>

#include "any_angle/departure.h"
#include "grid/sight.h"
#include "support/processor.h"

namespace voxpath {
namespace {

constexpr std::size_t kSpareCells = 10;
// Over very many turns the misses average out, and a wide corridor would outlast the search. So it
// narrows to keep to about this many cells.
constexpr std::size_t kEnoughCells = 8192;
// A leg may come from about this many waypoints earlier.
constexpr std::size_t kWaypointsBack = 13;

// Returns how many cells the corridor takes for each waypoint. With 5, one route in 100 in dense
// rock is 6% too long. A route with more turns has more rivals and needs more, but time grows with
// the square of this number, so it is kept in proportion to the search's own.
std::size_t cells_per_waypoint(std::size_t waypoints, const SearchTree& tree) {
    // Without clutter a route has few rivals, and its turns need only slide along their edges.
    if (!tree.is_cluttered) return std::clamp<std::size_t>(waypoints, 4, 10) - 2;
    const std::size_t affordable_square = 2 * tree.cells_reached / waypoints;
    const auto affordable = static_cast<std::size_t>(std::sqrt(affordable_square));
    const std::size_t wanted = std::clamp<std::size_t>(std::min(waypoints, affordable), 8, 32);
    return std::min(wanted, std::max<std::size_t>(kEnoughCells / waypoints, 3));
}

template <class Costs, class Instructions>
class Corridor {
public:
    Corridor(const Terrain& terrain, const Costs& costs, const SearchTree& tree, LegTable& legs,
             Monitor& monitor)
        : terrain_(terrain), costs_(costs), tree_(tree), legs_(legs), monitor_(monitor) {}

    std::vector<Cell> shortest_route() {
        gather();
        put_in_order();
        for (std::size_t at = 0; at < members_.size(); ++at) choose_leg_to(at);

        std::size_t end = places_[tree_.found];
        for (std::size_t at = 0; at < members_.size(); ++at) {
            if (tree_.is_goal[members_[at].node] && members_[at].least < members_[end].least)
                end = at;
        }
        std::vector<Cell> waypoints = {members_[end].cell};
        for (std::size_t at = end; members_[at].before != at; at = members_[at].before)
            waypoints.push_back(members_[members_[at].before].cell);
        std::ranges::reverse(waypoints);
        return waypoints;
    }

private:
    struct Member {
        Node node;
        MoveSet legal;
        Cell cell;
        double progress;  // midway between its distance from the start and what the goal's implies
        double least = kInfinity;
        std::size_t before = 0;
    };

    // A cell's slack, its node and its distance from the start.
    using Offer = std::tuple<double, Node, double>;

    [[nodiscard]] double distance_of(Node node) const {
        return std::abs(tree_.distances[node]) * tree_.unit;
    }
    [[nodiscard]] bool is_start(Node node) const { return tree_.parents[node] == node; }

    void gather() {
        const double whole = distance_of(tree_.found);
        add_with_ancestors({0, tree_.found, whole});
        const std::size_t each = cells_per_waypoint(members_.size(), tree_);
        const std::size_t most = (tree_.is_cluttered ? kSpareCells : 0) + each * members_.size();
        look_back_ = each * kWaypointsBack;
        for (const Node goal : tree_.goals) {
            if (tree_.parents[goal] != 0)
                offers_.emplace(std::max(distance_of(goal) - whole, 0.0), goal, distance_of(goal));
            monitor_.worked(1);
        }
        while (!offers_.empty() && members_.size() < most) {
            const Offer offer = offers_.top();
            offers_.pop();
            add_with_ancestors(offer);
        }
    }

    // A leg of the tree adds no slack.
    void add_with_ancestors(const Offer& offer) {
        const Steps& steps = terrain_.steps();
        auto [slack, node, here] = offer;
        while (node != 0 && places_.try_emplace(node).second) {
            const MoveSet legal =
                steps.legal_moves(steps.surroundings(terrain_.lattice().open(), node));
            members_.push_back({node, legal, terrain_.lattice().cell_of(node), here - slack / 2});
            const MoveSet offered = tree_.is_cluttered ? legal : legal & kFaces;
            for (Move move = 0; move < 27; ++move) {
                const Node next = steps.after(node, move);
                if ((offered >> move & 1) == 0 || places_.contains(next)) continue;
                // A cell that the search did not reach is taken to be as far as this one.
                const double there = tree_.parents[next] == 0 ? here : distance_of(next);
                const double step = step_length(steps.lengths[move], costs_[node], costs_[next]);
                offers_.emplace(slack + std::max(there + step - here, 0.0), next, there);
            }
            monitor_.worked(27);
            node = tree_.parents[node];
            here = distance_of(node);
        }
    }

    // The route that was found keeps its order, even where rounding makes its distances equal.
    void put_in_order() {
        members_.front().progress = kInfinity;
        std::ranges::reverse(members_);
        std::ranges::stable_sort(members_, {}, [&](const Member& member) {
            return is_start(member.node) ? -kInfinity : member.progress;
        });
        for (std::size_t at = 0; at < members_.size(); ++at) places_[members_[at].node] = at;
    }

    void choose_leg_to(std::size_t at) {
        Member& member = members_[at];
        member.before = at;
        if (is_start(member.node)) {
            member.least = 0;
            return;
        }
        if (const Node parent = tree_.parents[member.node]; parent != 0)
            try_leg(places_[parent], member, kInfinity, INT64_MAX);
        // From any farther, even a straight line to the goals would not beat the route found.
        const double farthest =
            distance_of(tree_.found) - tree_.heuristic.straight_line(member.cell) * tree_.unit;
        constexpr std::int64_t kLongest =
            std::is_same_v<Costs, NoCosts> ? kLongestWalkedLeg : kLongestCostedLeg;
        // Long legs come first, since one that is clear spares the walks of the others.
        for (std::size_t back = std::min(at, look_back_); back > 0; --back)
            try_leg(at - back, member, farthest, kLongest);
        try_leg(members_[member.before].before, member, farthest, kLongest);
        monitor_.worked(look_back_);
    }

    void try_leg(std::size_t place, Member& to, double farthest, std::int64_t longest) {
        const Member& from = members_[place];
        const Offset offset = offset_between(to.cell, from.cell);
        const double geometric = terrain_.metric().length(offset);
        if (from.least + geometric * terrain_.least_cost() >= std::min(to.least, farthest)) return;
        // Most legs that are blocked are so at one of their ends.
        const MoveSet first_move = departure_along(offset).first_move;
        const Move last_move = reversed(std::countr_zero(first_move));
        if ((to.legal & first_move) == 0 || (from.legal >> last_move & 1) == 0) return;
        if (longest_run(offset) > longest) return;
        if (longest_run(offset) <= kLongestShortLeg) {
            const LegTable::Leg leg = legs_.leg_from(to.node, offset);
            double length = geometric;
            if constexpr (!std::is_same_v<Costs, NoCosts>)
                length *= legs_.mean_cost(Instructions{}, costs_, leg);
            length += from.least;
            if (length < to.least && legs_.is_clear(Instructions{}, terrain_.lattice().open(), leg))
                std::tie(to.least, to.before) = std::pair(length, place);
            return;
        }
        const double length =
            from.least + geometric * Segment(terrain_, to.node, offset).mean_cost(costs_);
        if (length < to.least) std::tie(to.least, to.before) = std::pair(length, place);
    }

    const Terrain& terrain_;
    const Costs& costs_;
    const SearchTree& tree_;
    LegTable& legs_;
    Monitor& monitor_;
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
    std::vector<Member> members_;
    std::size_t look_back_ = 0;                     // in members_
    std::unordered_map<Node, std::size_t> places_;  // in members_, once they are in order
};

}  // namespace

std::vector<Cell> shortest_in_corridor(const Terrain& terrain, const SearchTree& tree,
                                       LegTable& legs, Monitor& monitor) {
    const auto search = [&]<class Costs>(const Costs& costs) {
        return with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
            return Corridor<Costs, Instructions>(terrain, costs, tree, legs, monitor)
                .shortest_route();
        });
    };
    return std::visit(search, terrain.costs());
}

}  // namespace voxpath
