// Finds one route, by running A* or Theta* from whichever end is cheaper. On a flat grid, jump
// point search takes A*'s place where it can: see router_jumps.cpp.
//
// A search out of a dead end is far cheaper than one into it, so each end gets a short trial. The
// search then continues from the end with the higher f-value, with a larger budget. If that runs
// out, both ends get a longer trial, and so on up to a last round. There the better end runs
// without a budget or, where steps are equal, breadth-first search takes over: it is far quicker
// for each cell, but must first set up the whole grid. A better choice has little left to gain: on
// the Moving AI map Complex, always starting from the better end would make the 99th percentile
// only about 2.3 times quicker. Where steps differ, a flood may take over from A*: see handover.h.
//
// If the ends are not connected, A* would settle a whole component. So once it has taken as long as
// a flood fill would, a fill tells whether to go on. In narrow passages a fill is hardly quicker
// than the search, and is skipped.
#include "router.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "bfs/breadth_first.h"
#include "bfs/flood_fill.h"
#include "dijkstra/flooded_route.h"
#include "flood.h"
#include "grid/nearest_cells.h"
#include "handover.h"
#include "support/tuning.h"

namespace voxpath {
namespace {

using Outcome = AStar::Outcome;

// The better end gets kBudgetPerTrial times a trial's budget, and each trial kTrialGrowth times the
// last one's. So trials are a small part of any long search.
constexpr std::uint64_t kBudgetPerTrial = 64;
constexpr std::uint64_t kTrialGrowth = 16;
// The budget is smaller where breadth-first search may take over, which discards A*'s work.
constexpr std::uint64_t kBudgetPerTrialWithEqualSteps = 16;
// A* on one cell takes about as long as setting up breadth-first search for this many.
constexpr std::size_t kSetUpPerSettledCell = 64;
// Theta* takes about this many times as long over a cell as A* does.
constexpr std::size_t kAnyAngleSlowness = 8;
// An any-angle route of up to this many times the limit may come within it in a full search.
constexpr double kNearLimit = 2;

void reverse(Route& route) {
    std::reverse(route.cells.data(), route.cells.data() + route.cells.size());
}

std::vector<Node> as_sorted_set(Nodes nodes) {
    std::vector<Node> set(nodes.begin(), nodes.end());
    if (!std::ranges::is_sorted(set)) std::ranges::sort(set);
    // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile ranges::unique.
    set.erase(std::unique(set.begin(), set.end()), set.end());
    return set;
}

// Returns the straight leg between two lone ends, if it passes through the cheapest cells alone.
std::optional<Route> unbeatable_leg(const Terrain& terrain, Nodes starts, Nodes goals,
                                    Monitor& monitor) {
    if (starts.size() != 1 || goals.size() != 1 || starts[0] == goals[0]) return std::nullopt;
    const Cell start = terrain.lattice().cell_of(starts[0]);
    const Cell goal = terrain.lattice().cell_of(goals[0]);
    const double least =
        terrain.metric().length(offset_between(start, goal)) * terrain.least_cost();
    Route route = straightened_route(terrain, {start, goal}, monitor);
    if (route.length > least * kTie) return std::nullopt;
    return route;
}

// To trace a route to each of more cells than this could take longer than one search for them all.
constexpr std::size_t kMostTraced = 16;

// Floods up to the limit, and returns the shortest route to the reached cell nearest to a goal.
std::optional<Route> closest_by_flood(const std::shared_ptr<const Terrain>& terrain,
                                      const Query& query, NearestCells& nearest, Router& router,
                                      Monitor& monitor) {
    const FloodJob job{.sources = query.starts, .limit = query.limit};
    std::shared_ptr<PredecessorMap> predecessors =
        flood(terrain, job, Precision::kNoDistances, monitor).predecessors;
    const auto reached = [&](const Cell& first, std::size_t count) {
        std::array<ParentMove, 64> parent_moves{};
        predecessors->get_parent_moves({first, {1, 1, static_cast<std::int64_t>(count)}},
                                       parent_moves.data());
        std::uint64_t word = 0;
        for (std::size_t at = 0; at < count; ++at)
            word |= std::uint64_t{is_reached(parent_moves[at])} << at;
        return word;
    };
    const std::vector<Node> ends = nearest.in(reached, predecessors->reach());
    if (ends.size() > kMostTraced && !terrain->rules().any_angle) {
        predecessors.reset();
        return router.route(*terrain, {query.starts, ends, query.limit * (1 + 1e-9)}, monitor);
    }
    std::optional<Route> shortest;
    for (const Node end : ends) {
        std::optional<Route> route = predecessors->route_to(end, monitor);
        if (route && (!shortest || route->length < shortest->length)) shortest = std::move(route);
    }
    return shortest;
}

}  // namespace

std::optional<Route> Router::route(const Terrain& terrain, const Query& query, Monitor& monitor) {
    if (terrain.step_set() != nullptr) return route_by_steps(terrain, query, monitor);
    components_.apply_edits(terrain);
    if (components_.are_apart(query.starts, query.goals)) return std::nullopt;
    if (JumpRace::suits(terrain, query.starts, query.goals))
        return search_by_jumps(terrain, query, monitor);
    std::optional<Route> route = terrain.rules().any_angle
                                     ? any_angle_route(terrain, query, monitor)
                                     : search_with(astar_, terrain, query, monitor);
    if (route && route->length > query.limit) route.reset();
    return route;
}

// Theta* is not exact, so its route depends on the order of the ends. This puts them in one order,
// which makes the length the same both ways, bit for bit.
std::optional<Route> Router::any_angle_route(const Terrain& terrain, const Query& query,
                                             Monitor& monitor) {
    std::vector<Node> firsts = as_sorted_set(query.starts);
    std::vector<Node> lasts = as_sorted_set(query.goals);
    const bool is_swapped = lasts < firsts;
    if (is_swapped) std::swap(firsts, lasts);

    std::optional<Route> route = unbeatable_leg(terrain, firsts, lasts, monitor);
    if (!route) {
        route = search_with(theta_star_, terrain, {firsts, lasts, query.limit}, monitor);
        // A limit must not change a length, so a search that it cut short is run again in full.
        if (theta_star_->take_has_pruned() && route && route->length <= kNearLimit * query.limit)
            route = search_with(theta_star_, terrain, {firsts, lasts}, monitor);
    }
    if (route && is_swapped) reverse(*route);
    return route;
}

template <class Search>
std::optional<Route> Router::search_with(std::unique_ptr<Search>& kept, const Terrain& terrain,
                                         const Query& query, Monitor& monitor) {
    try {
        if (!kept) kept = std::make_unique<Search>(terrain);
        std::optional<Route> route = search(kept, terrain, query, monitor);
        if (kept) kept->clear();  // now, so that the next query does not pay for this one
        return route;
    } catch (...) {
        kept.reset();
        components_.clear();  // a component may be half labelled
        throw;
    }
}

// Steps may be one-way, so there are no components to remember.
std::optional<Route> Router::route_by_steps(const Terrain& terrain, const Query& query,
                                            Monitor& monitor) {
    std::unique_ptr<StepSearch> search = std::move(step_search_);  // it is dropped if it throws
    if (!search) search = std::make_unique<StepSearch>(terrain, false, Use::kSparse);
    std::optional<Route> route =
        search->route(terrain, query.starts, query.goals, query.limit, monitor);
    step_search_ = std::move(search);
    return route;
}

// If no goal can be reached, this tries ever more expensive candidates for the nearest cell: any
// open cell, then those connected to the starts, and then those that a flood finds within the
// limit.
std::optional<Route> Router::closest_route(const std::shared_ptr<const Terrain>& terrain,
                                           const Query& query, Monitor& monitor) {
    if (query.starts.empty() || query.goals.empty()) return std::nullopt;
    const Lattice& lattice = terrain->lattice();
    const auto route_to = [&](const std::vector<Node>& ends) {
        return route(*terrain, {query.starts, ends, query.limit}, monitor);
    };
    std::vector<Node> open_goals(query.goals.begin(), query.goals.end());
    std::erase_if(open_goals, [&](Node goal) { return !lattice.open()[goal]; });
    if (auto found = route_to(open_goals)) return found;

    NearestCells nearest(*terrain, query.goals, monitor);
    if (terrain->step_set() != nullptr)
        return closest_by_flood(terrain, query, nearest, *this, monitor);
    const auto open = [&](const Cell& first, std::size_t /*count*/) {
        return lattice.open().word_from(lattice.node_of(first));
    };
    const bool goes_far = Reach::around(*terrain, query.starts, query.limit, monitor).is_whole();
    if (goes_far) {
        if (open_goals.empty()) {
            if (auto found = route_to(nearest.in(open))) return found;
        }
        const Components::Label label = label_component(*terrain, query.starts, monitor);
        const auto connected = [&](const Cell& first, std::size_t count) {
            return open(first, count) & components_.word_with(label, lattice.node_of(first));
        };
        if (auto found = route_to(nearest.in(connected))) return found;
    }
    return closest_by_flood(terrain, query, nearest, *this, monitor);
}

template <class Search>
std::optional<Route> Router::search(std::unique_ptr<Search>& kept, const Terrain& terrain,
                                    const Query& query, Monitor& monitor) {
    const Nodes starts = query.starts;
    const Nodes goals = query.goals;
    const std::size_t size = terrain.lattice().size();
    const std::uint64_t last_budget =
        std::max<std::size_t>(size / kSetUpPerSettledCell, tuning.least_last_budget);
    if (!terrain.rules().any_angle && starts.size() + goals.size() > last_budget)
        return search_by_flood(terrain, query, monitor);  // A* would be slow just to begin
    const std::uint64_t first_trial = tuning.first_trial + starts.size() + goals.size();
    const std::uint64_t budget_per_trial =
        terrain.has_equal_steps() ? kBudgetPerTrialWithEqualSteps : kBudgetPerTrial;
    bool is_backward = true;
    const auto turn_round = [&] {
        is_backward = !is_backward;
        kept->begin(terrain, is_backward ? goals : starts, is_backward ? starts : goals,
                    query.limit, monitor);
    };

    const std::uint64_t before_fill = std::max(cells_before_fill(terrain, query), 2 * first_trial);
    FillTimer timer{before_fill, before_fill};
    Outcome outcome = Outcome::kUnfinished;
    Handover handover(terrain, starts, query.limit);
    const auto ends_within = [&](std::uint64_t budget) {
        return handover.ends_within(budget, *kept, monitor, [&](std::uint64_t cells) {
            outcome = run_with_fill(*kept, cells, timer, terrain, query, monitor);
            return outcome != Outcome::kUnfinished;
        });
    };
    for (std::uint64_t trial = first_trial;; trial *= kTrialGrowth) {
        turn_round();
        if (ends_within(trial)) break;
        const Key first_bound = kept->lower_bound();
        turn_round();
        if (ends_within(trial)) break;

        const bool is_last_round = trial * budget_per_trial >= last_budget;
        if (is_last_round && terrain.has_equal_steps()) break;
        if (kept->lower_bound() < first_bound) turn_round();
        if (ends_within(is_last_round ? UINT64_MAX : trial * budget_per_trial)) break;
    }
    if (outcome == Outcome::kUnfinished) return search_by_flood(terrain, query, monitor);

    return conclude(*kept, outcome, is_backward, terrain.lattice(), query, monitor);
}

// Continues a search for a budget of cells, pausing for a flood fill when one is due.
template <class Search>
Outcome Router::run_with_fill(Search& begun, std::uint64_t budget, FillTimer& timer,
                              const Terrain& terrain, const Query& query, Monitor& monitor) {
    while (budget > 0) {
        const std::uint64_t cells = std::min(budget, timer.cells_left);
        if (const Outcome outcome = begun.run(cells, monitor); outcome != Outcome::kUnfinished)
            return outcome;
        budget -= cells;
        timer.cells_left -= cells;
        if (timer.cells_left > 0) continue;
        const bool is_wide = begun.frontier_size() >= tuning.least_frontier_for_fill;
        timer.cells_left = is_wide ? UINT64_MAX : timer.period;
        if (is_wide && fill_finds_apart(terrain, query, monitor)) return Outcome::kGivenUp;
    }
    return Outcome::kUnfinished;
}

// Returns the route that a search found. If it was trapped, this labels the component it explored.
template <class Search>
std::optional<Route> Router::conclude(const Search& ended, Outcome outcome, bool is_backward,
                                      const Lattice& lattice, const Query& query,
                                      Monitor& monitor) {
    if (outcome == Outcome::kTrapped) {
        const Components::Label label =
            components_.new_label(lattice, is_backward ? query.goals : query.starts);
        ended.for_each_reached(monitor, [&](Node node) { components_.set_label(node, label); });
    }
    if (outcome != Outcome::kFound) return std::nullopt;
    Route route = ended.route(query.wanted, monitor);
    if (is_backward) reverse(route);
    return route;
}

std::optional<Route> Router::search_by_flood(const Terrain& terrain, const Query& query,
                                             Monitor& monitor) {
    // These go first, so that two searches never take memory at once.
    astar_.reset();
    jumps_.reset();
    if (terrain.has_equal_steps()) return search_breadth_first(terrain, query, monitor);
    std::optional<Route> route =
        flooded_route(terrain, query.starts, query.goals, query.limit, query.wanted, monitor);
    if (!route && query.limit == kInfinity) label_component(terrain, query.starts, monitor);
    return route;
}

std::optional<Route> Router::search_breadth_first(const Terrain& terrain, const Query& query,
                                                  Monitor& monitor) {
    const Lattice& lattice = terrain.lattice();
    const Reach reach = Reach::around(terrain, query.starts, query.limit, monitor);
    const BreadthFirstJob job{.sources = query.starts,
                              .goals = query.goals,
                              .max_level = query.limit / terrain.shortest_step(),
                              .reach = &reach};
    Team alone(1, monitor);
    const BreadthFirstResult result = breadth_first_search(lattice, job, alone);
    if (result.goal) {
        Route route{static_cast<double>(result.last_level) * terrain.shortest_step(), {}};
        if (query.wanted == Wanted::kCells) {
            route.cells = result.bricks.cells_to(*result.goal, result.last_level, monitor);
        }
        return route;
    }
    if (static_cast<double>(result.last_level + 1) <= job.max_level) {  // it ran out of cells
        components_.set_labels(lattice, result.bricks, components_.new_label(lattice, query.starts),
                               monitor);
    }
    return std::nullopt;
}

// Returns how many cells a search may settle before a flood fill checks that it can succeed.
std::uint64_t Router::cells_before_fill(const Terrain& terrain, const Query& query) const {
    // Breadth-first search is nearly as quick as a fill.
    if (terrain.has_equal_steps() || components_.are_connected(query.starts, query.goals))
        return UINT64_MAX;
    const std::size_t slowness = terrain.rules().any_angle ? kAnyAngleSlowness : 1;
    return terrain.lattice().size() / tuning.filled_per_settled_cell / slowness;
}

bool Router::fill_finds_apart(const Terrain& terrain, const Query& query, Monitor& monitor) {
    // Under a short limit, a fill of the whole grid would outweigh the search.
    if (!Reach::around(terrain, query.starts, query.limit, monitor).is_whole()) return false;
    label_component(terrain, query.starts, monitor);
    return components_.are_apart(query.starts, query.goals);
}

// Returns the label of exactly the cells that the starts reach. It may run a flood fill.
Components::Label Router::label_component(const Terrain& terrain, Nodes starts, Monitor& monitor) {
    if (const auto known = components_.label_of_component(starts)) return *known;
    Monitor aside = monitor.aside();
    Filled filled = flood_fill(terrain, starts, aside);
    try {
        const Components::Label label = components_.new_label(terrain.lattice(), starts);
        components_.set_labels(terrain.lattice(), filled.bricks, label, monitor);
        filled.bricks.all()
            .release_to_system();  // so that the resumed search does not add to the peak
        return label;
    } catch (...) {
        components_.clear();
        throw;
    }
}

}  // namespace voxpath
