// A search out of a pocket is far cheaper than one into it, so A* gets a short trial from each end.
// The end whose lower bound rose higher leads on. If that takes long, both are tried again for
// longer, up to a last round. Then the leader runs to the end or, where steps are equal,
// breadth-first search takes over: it is far quicker for each cell, but must set up the whole grid.
#include "router.h"

#include <algorithm>
#include <utility>

#include "breadth_first.h"
#include "tuning.h"

namespace voxpath {
namespace {

using Outcome = AStar::Outcome;

// The leader gets this many times a trial's budget, and each trial this many times the last one's.
// So trials are a small part of any long search.
constexpr std::uint64_t kLead = 32;
constexpr std::uint64_t kTrialGrowth = 16;
// A* on one cell takes about as long as setting up breadth-first search for this many.
constexpr std::size_t kSetUpPerSettledCell = 64;
// A set of labels is one word, and 0 is the label of cells that no failed search has reached.
constexpr int kLabels = 63;

}  // namespace

Router::Router(std::shared_ptr<const Terrain> terrain) : terrain_(std::move(terrain)) {}

std::optional<Route> Router::route(Nodes starts, Nodes goals, Wanted wanted, Monitor& monitor) {
    if ((labels_of(starts) & labels_of(goals)) == 0) return std::nullopt;
    const auto search_with = [&]<class Search>(std::unique_ptr<Search>& kept) {
        try {
            if (!kept) kept = std::make_unique<Search>(*terrain_);
            std::optional<Route> route = search(kept, starts, goals, wanted, monitor);
            if (kept) kept->forget();  // now, so that the next query does not pay for this one
            return route;
        } catch (...) {
            kept.reset();
            labels_ = {};  // a part may be half labelled
            throw;
        }
    };
    return terrain_->rules().any_angle ? search_with(theta_star_) : search_with(astar_);
}

template <class Search>
std::optional<Route> Router::search(std::unique_ptr<Search>& kept, Nodes starts, Nodes goals,
                                    Wanted wanted, Monitor& monitor) {
    const std::uint64_t last_budget = std::max<std::size_t>(
        terrain_->lattice().size() / kSetUpPerSettledCell, tuning.least_last_budget);
    bool is_backward = true;
    const auto turn_round = [&] {
        is_backward = !is_backward;
        kept->begin(is_backward ? goals : starts, is_backward ? starts : goals, monitor);
    };

    Outcome outcome = Outcome::kUnfinished;
    const auto ends_within = [&](std::uint64_t budget) {
        outcome = kept->run(budget, monitor);
        return outcome != Outcome::kUnfinished;
    };
    for (std::uint64_t trial = tuning.first_trial + starts.size() + goals.size();;
         trial *= kTrialGrowth) {
        turn_round();
        if (ends_within(trial)) break;
        const Key first_bound = kept->lower_bound();
        turn_round();
        if (ends_within(trial)) break;

        const bool is_last_round = trial * kLead >= last_budget;
        if (is_last_round && terrain_->has_equal_steps()) {
            return search_breadth_first(starts, goals, wanted, monitor);
        }
        if (kept->lower_bound() < first_bound) turn_round();
        if (ends_within(is_last_round ? UINT64_MAX : trial * kLead)) break;
    }

    if (outcome == Outcome::kTrapped) {
        const std::uint8_t label = new_label();
        kept->for_each_reached(monitor, [&](Node node) { labels_[node] = label; });
        return std::nullopt;
    }
    Route route = kept->route(wanted, monitor);
    if (is_backward) std::reverse(route.cells.data(), route.cells.data() + route.cells.size());
    return route;
}

std::optional<Route> Router::search_breadth_first(Nodes starts, Nodes goals, Wanted wanted,
                                                  Monitor& monitor) {
    astar_.reset();  // so that the two never take memory at once
    const Lattice& lattice = terrain_->lattice();
    const auto result = breadth_first_search(lattice, {.sources = starts, .goals = goals}, monitor);
    if (result.goal) {
        Route route{static_cast<double>(result.minutes) * terrain_->shortest_side(), {}};
        if (wanted == Wanted::kCells) {
            route.cells = result.bricks.cells_to(*result.goal, result.minutes, monitor);
        }
        return route;
    }
    const std::uint8_t label = new_label();
    for_each_row(lattice.whole(), [&](Cell cell, std::size_t /*position*/) {
        for (Node node = lattice.node_of(cell); cell[2] < lattice.shape()[2]; ++node, ++cell[2]) {
            if (result.bricks.is_reached(cell)) labels_[node] = label;
            monitor.worked(1);
        }
    });
    return std::nullopt;
}

std::uint64_t Router::labels_of(Nodes nodes) const {
    if (labels_.empty()) return nodes.empty() ? 0 : 1;
    std::uint64_t labels = 0;
    for (const Node node : nodes) labels |= std::uint64_t{1} << labels_[node];
    return labels;
}

std::uint8_t Router::new_label() {
    if (labels_.empty()) labels_ = Buffer<std::uint8_t>::zeroed(terrain_->lattice().size());
    last_label_ = static_cast<std::uint8_t>(last_label_ % kLabels + 1);
    return last_label_;
}

}  // namespace voxpath
