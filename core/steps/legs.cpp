#include "steps/legs.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "grid/sight.h"
#include "grid/step_set.h"

namespace voxpath {
namespace {

// How many legs may be joined at once, besides all that lie between two links.
constexpr std::size_t kMostJoined = 8;

// Calls visit(offset of the cell reached, the move into it, time) each time that a segment has gone
// a further cell along some axis, beginning half a cell on if `at_faces`. Time runs from 0 to 1.
template <class Visit>
bool for_each_crossing(const Offset& offset, bool at_faces, const Visit& visit) {
    // Integer times, as in grid/sight.h, so that passing exactly through an edge is noticed.
    const auto count = [&](int axis) { return std::max<std::int64_t>(std::abs(offset[axis]), 1); };
    const std::int64_t duration = 2 * count(0) * count(1) * count(2);
    Offset next{};
    for (int axis = 0; axis < 3; ++axis)
        next[axis] = offset[axis] == 0 ? duration : duration / count(axis) / (at_faces ? 2 : 1);
    for (Offset reached{}; std::ranges::min(next) < duration;) {
        const std::int64_t now = std::ranges::min(next);
        Offset move{};
        for (int axis = 0; axis < 3; ++axis) {
            if (next[axis] != now) continue;
            move[axis] = offset[axis] > 0 ? 1 : -1;
            next[axis] += duration / count(axis);
        }
        reached = sum_of(reached, move);
        if (!visit(reached, move, static_cast<double>(now) / static_cast<double>(duration)))
            return false;
    }
    return true;
}

// What `Segment::mean_cost` gives, for a segment that leaves the grid and comes in again.
template <class Costs>
double mean_cost_round(const Terrain& terrain, const Costs& costs, const Cell& from,
                       const Offset& offset) {
    const Lattice& lattice = terrain.lattice();
    const auto node_at = [&](const Offset& at) {
        return lattice.node_of(terrain.step_set()->cell_after(from, at));
    };
    // The box from a cell to the next one in this direction.
    const auto is_box_open = [&](const Offset& at, const Offset& way) {
        for (int corner = 0; corner < 8; ++corner) {
            const Offset part{corner & 1 ? way[0] : 0, corner & 2 ? way[1] : 0,
                              corner & 4 ? way[2] : 0};
            if (!lattice.open()[node_at(sum_of(at, part))]) return false;
        }
        return true;
    };
    if (terrain.rules().wide_sight) {
        const auto sign = [&](int axis) { return std::clamp<std::int64_t>(offset[axis], -1, 1); };
        const auto is_box_clear = [&](const Offset& at, const Offset& /*move*/, double /*time*/) {
            return is_box_open(at, {sign(0), sign(1), sign(2)});
        };
        if (!is_box_clear({}, {}, 0) || !for_each_crossing(offset, false, is_box_clear))
            return kInfinity;
    }
    double sum = 0;
    double entered = 0;
    Node node = node_at({});
    const auto enter = [&](const Offset& at, const Offset& move, double time) {
        sum += costs[node] * (time - std::exchange(entered, time));
        node = node_at(at);
        const bool is_diagonal = std::abs(move[0]) + std::abs(move[1]) + std::abs(move[2]) > 1;
        const bool needs_box = is_diagonal && !terrain.rules().cut_corners;
        return needs_box ? is_box_open(at, negated(move)) : lattice.open()[node];
    };
    if (!for_each_crossing(offset, true, enter)) return kInfinity;
    return std::is_same_v<Costs, NoCosts> ? 1 : sum + costs[node] * (1 - entered);
}

Cell cell_of(const Route::Waypoint& waypoint) { return {waypoint[0], waypoint[1], waypoint[2]}; }

// The shortest way that is known to a waypoint: by one leg from an earlier one.
struct Way {
    double length = kInfinity;
    std::size_t from = 0;
    Leg leg{};
};

}  // namespace

double leg_length(const Terrain& terrain, const Cell& from, const Offset& offset) {
    const auto mean_cost = [&]<class Costs>(const Costs& costs) {
        if (!terrain.step_set()->holds(sum_of(from, offset)))
            return mean_cost_round(terrain, costs, from, offset);
        const Segment segment(terrain, terrain.lattice().node_of(from), offset);
        if constexpr (std::is_same_v<Costs, NoCosts>) {
            return segment.is_clear() ? 1 : kInfinity;
        } else {
            return segment.mean_cost(costs);
        }
    };
    return terrain.metric().length(offset) * std::visit(mean_cost, terrain.costs());
}

void pull_taut(const Terrain& terrain, Route& route, Monitor& monitor) {
    const std::size_t count = route.cells.size();
    std::vector<Way> ways(count);
    ways[0].length = 0;
    std::vector<Offset> places(count);  // as if the grid were unrolled
    std::size_t after_link = 0;
    for (std::size_t to = 1; to < count; ++to) {
        const Leg& own = route.legs[to - 1];
        places[to] = sum_of(places[to - 1], own.offset);
        if (own.is_link) {
            ways[to] = {ways[to - 1].length + own.length, to - 1, own};
            after_link = to;
            continue;
        }
        const auto try_leg = [&](std::size_t from, const Offset& offset) {
            if (offset == Offset{}) return;
            const double length =
                ways[from].length + leg_length(terrain, cell_of(route.cells[from]), offset);
            monitor.worked(longest_run(offset));
            // Of ways that are equal but for rounding, the one with the longer leg comes later.
            if (length < kInfinity && length <= ways[to].length * (1 + 1e-14))
                ways[to] = {length, from, {offset, terrain.metric().length(offset), false}};
        };
        for (std::size_t back = 1; back <= std::min(to - after_link, kMostJoined); ++back)
            try_leg(to - back, offset_between(places[to - back], places[to]));
        if (to + 1 == count || route.legs[to].is_link) {
            try_leg(after_link, offset_between(places[after_link], places[to]));
            try_leg(after_link, terrain.step_set()->shorter_offset(cell_of(route.cells[after_link]),
                                                                   cell_of(route.cells[to])));
        }
    }

    std::vector<std::size_t> kept;
    for (std::size_t at = count - 1; at > 0; at = ways[at].from) kept.push_back(at);
    std::ranges::reverse(kept);
    Route taut{ways.back().length, Buffer<Route::Waypoint>::uninitialised(kept.size() + 1)};
    taut.cells[0] = route.cells[0];
    for (const std::size_t at : kept) {
        taut.legs.push_back(ways[at].leg);
        taut.cells[taut.legs.size()] = route.cells[at];
    }
    route = std::move(taut);
}

}  // namespace voxpath
