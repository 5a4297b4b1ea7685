#include "any_angle/waypoints.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "grid/sight.h"

namespace voxpath {
namespace {

// Straightening a route looks back over this many waypoints.
constexpr std::size_t kLongestShortcut = 6;

double leg_length(const Terrain& terrain, const Cell& from, const Cell& to) {
    const Offset offset = offset_between(from, to);
    const Segment segment(terrain, terrain.lattice().node_of(from), offset);
    const auto mean_cost = [&](const auto& costs) { return segment.mean_cost(costs); };
    return terrain.metric().length(offset) * std::visit(mean_cost, terrain.costs());
}

std::vector<Cell> waypoints_to(const Lattice& lattice, const Parents& parents, Node end,
                               Monitor& monitor) {
    std::vector<Cell> waypoints = {lattice.cell_of(end)};
    for (Node node = end; parents[node] != node; node = parents[node]) {
        waypoints.push_back(lattice.cell_of(parents[node]));
        monitor.worked(1);
    }
    std::ranges::reverse(waypoints);
    return waypoints;
}

Route route_through(const Terrain& terrain, const std::vector<Cell>& waypoints, Monitor& monitor) {
    Route route{0, Buffer<Route::Waypoint>::uninitialised(waypoints.size())};
    for (std::size_t at = 0; at < waypoints.size(); ++at) {
        route.cells[at] = Route::waypoint(waypoints[at]);
        if (at > 0) route.length += leg_length(terrain, waypoints[at - 1], waypoints[at]);
        monitor.worked(1);
    }
    return route;
}

// Path smoothing, by dynamic programming: returns the shortest route through some of these
// waypoints, in their order.
std::vector<Cell> straightened(const Terrain& terrain, const std::vector<Cell>& waypoints,
                               Monitor& monitor) {
    std::vector<double> least(waypoints.size(), kInfinity);
    std::vector<std::size_t> before(waypoints.size());
    const auto try_leg = [&](std::size_t from, std::size_t to) {
        const double length = least[from] + leg_length(terrain, waypoints[from], waypoints[to]);
        if (length <= least[to] * kTie) std::tie(least[to], before[to]) = std::pair(length, from);
        monitor.worked(longest_run(offset_between(waypoints[from], waypoints[to])));
    };
    least[0] = 0;
    for (std::size_t to = 1; to < waypoints.size(); ++to) {
        for (std::size_t back = 1; back <= std::min(to, kLongestShortcut); ++back) {
            try_leg(to - back, to);
        }
    }
    try_leg(0, waypoints.size() - 1);

    std::vector<Cell> kept = {waypoints.back()};
    for (std::size_t at = waypoints.size() - 1; at > 0; at = before[at]) {
        kept.push_back(waypoints[before[at]]);
    }
    std::ranges::reverse(kept);
    return kept;
}

}  // namespace

Route trace_parents(const Terrain& terrain, const Parents& parents, Node end, Monitor& monitor) {
    return route_through(terrain, waypoints_to(terrain.lattice(), parents, end, monitor), monitor);
}

Route straightened_route(const Terrain& terrain, std::vector<Cell> waypoints, Monitor& monitor) {
    // Each pass may join kLongestShortcut legs into one, so a long straight run needs several.
    for (std::size_t before = SIZE_MAX; waypoints.size() > 2 && waypoints.size() < before;) {
        before = waypoints.size();
        waypoints = straightened(terrain, waypoints, monitor);
    }
    return route_through(terrain, waypoints, monitor);
}

}  // namespace voxpath
