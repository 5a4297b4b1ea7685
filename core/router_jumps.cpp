// Finds one route on a flat grid, by jump point search. If that takes long, a flood fill tells
// whether the ends are connected. If it takes nearly as long as a field, a flood takes over.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>

#include "router.h"
#include "support/tuning.h"

namespace voxpath {
namespace {

// While the jumps do one unit of work, a flood fill covers about this many cells.
constexpr std::size_t kFilledPerWork = 16;
// They give way to a flood after one unit of work for this many cells, which takes about half as
// long as a field. Breadth-first search is quicker than Dijkstra's, and needs less memory.
constexpr std::size_t kCellsPerWork = 1;
constexpr std::size_t kCellsPerWorkWithEqualSteps = 8;
// Or once they hold a point for this many cells, so as to take no more memory than A* could.
constexpr std::size_t kCellsPerPoint = 10;
constexpr std::size_t kCellsPerPointWithEqualSteps = 64;
// On a grid of more cells than this, short routes keep coming to blocks that are not prepared yet.
constexpr std::size_t kLargeGrid = 1 << 21;

// Tells whether plain A* may well find the route before the blocks around it could be prepared.
bool is_short_on_large_grid(const Lattice& lattice, const Query& query) {
    if (lattice.size() <= kLargeGrid || query.starts.size() != 1 || query.goals.size() != 1)
        return false;
    const Offset offset =
        offset_between(lattice.cell_of(query.starts[0]), lattice.cell_of(query.goals[0]));
    return std::ranges::all_of(
        offset, [](std::int64_t steps) { return std::abs(steps) < PlaneBits::kBlockSide; });
}

}  // namespace

std::optional<Route> Router::search_by_jumps(const Terrain& terrain, const Query& query,
                                             Monitor& monitor) {
    try {
        auto outcome = AStar::Outcome::kUnfinished;
        if (is_short_on_large_grid(terrain.lattice(), query)) {
            if (!astar_) astar_ = std::make_unique<AStar>(terrain);
            astar_->begin(terrain, query.starts, query.goals, query.limit, monitor);
            outcome = astar_->run(tuning.first_trial, monitor);
        }
        std::optional<Route> route;
        if (outcome == AStar::Outcome::kFound) route = astar_->route(query.wanted, monitor);
        if (outcome == AStar::Outcome::kUnfinished) route = jump(terrain, query, monitor);
        if (route && route->length > query.limit) route.reset();
        return route;
    } catch (...) {
        astar_.reset();
        jumps_.reset();
        components_.clear();  // a component may be half labelled
        throw;
    }
}

std::optional<Route> Router::jump(const Terrain& terrain, const Query& query, Monitor& monitor) {
    const auto one_in = [&](std::size_t cells) {
        return std::max<std::size_t>(terrain.lattice().size() / cells, tuning.least_last_budget);
    };
    const bool is_even = terrain.has_equal_steps();
    const std::uint64_t before_fill = one_in(kFilledPerWork);
    const std::uint64_t most_work = one_in(is_even ? kCellsPerWorkWithEqualSteps : kCellsPerWork);
    // On a small grid their memory does not matter.
    const std::size_t most_points =
        std::max(one_in(is_even ? kCellsPerPointWithEqualSteps : kCellsPerPoint),
                 std::size_t{8} * tuning.least_last_budget);

    if (!jumps_) jumps_ = std::make_unique<JumpRace>(terrain);
    jumps_->begin(terrain, query.starts, query.goals, query.limit);
    JumpOutcome outcome = jumps_->run(before_fill, most_points, monitor);
    if (outcome == JumpOutcome::kUnfinished) {
        if (!components_.are_connected(query.starts, query.goals) &&
            fill_finds_apart(terrain, query, monitor))
            return std::nullopt;
        outcome = jumps_->run(most_work, most_points, monitor);
    }
    if (outcome == JumpOutcome::kFound) return jumps_->route(query.wanted, monitor);
    if (outcome == JumpOutcome::kUnfinished) return search_by_flood(terrain, query, monitor);

    // Jumps pass over most cells, so they cannot label a component. A fill does that, once hopeless
    // queries have taken as long as it will.
    if (query.limit == kInfinity) work_of_failed_jumps_ += jumps_->work();
    if (work_of_failed_jumps_ > before_fill) {
        work_of_failed_jumps_ = 0;
        label_component(terrain, query.starts, monitor);
    }
    return std::nullopt;
}

}  // namespace voxpath
