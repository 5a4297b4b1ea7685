#include "steps/arrivals.h"

#include <algorithm>
#include <variant>
#include <vector>

#include "grid/sight.h"
#include "steps/legs.h"

namespace voxpath {
namespace {

// The parent move of a cell that was reached by a link, as in the stored field format.
constexpr ParentMove kLinkStep = 31;

double length_with_costs(const Terrain& terrain, const Cell& from, const Cell& to, const Leg& leg) {
    if (leg.is_link) return leg.length;
    if (terrain.rules().any_angle) return leg_length(terrain, from, leg.offset);
    const auto weigh = [&](const auto& costs) {
        const double entered = costs[terrain.lattice().node_of(to)];
        const bool charges_on_entry = terrain.step_set()->charges_on_entry();
        return step_length(leg.length,
                           charges_on_entry ? entered : costs[terrain.lattice().node_of(from)],
                           entered);
    };
    return std::visit(weigh, terrain.costs());
}

template <class Visit>
void for_each_cell(const Box& box, const Visit& visit) {
    for_each_row(box, [&](Cell cell, std::size_t position) {
        for (std::int64_t at = 0; at < box.shape[2]; ++at, ++cell[2]) visit(cell, position + at);
    });
}

}  // namespace

Arrivals::Arrivals(const Terrain& terrain, bool is_backward, Use use)
    : by_node(Buffer<Arrival>::zeroed(terrain.lattice().size(), use)),
      legs(Buffer<Route::Waypoint>::uninitialised(
          terrain.rules().any_angle ? terrain.lattice().size() : 0, use)),
      is_backward(is_backward) {}

std::pair<Cell, Leg> Arrivals::step_back(const Terrain& terrain, const Cell& cell) const {
    const StepTable& table = terrain.step_set()->table(is_backward);
    const Node node = terrain.lattice().node_of(cell);
    const auto along = [&](const Offset& offset, double length) {
        return std::pair(terrain.step_set()->cell_after(cell, negated(offset)),
                         Leg{offset, length, false});
    };
    if (at(node) == kByLeg) return along(leg_to(node), terrain.metric().length(leg_to(node)));
    const std::size_t number = at(node) - kFirstStep;
    if (number < table.steps().size())
        return along(table.steps()[number].offset, table.steps()[number].length);
    const Link& link = table.links()[number - table.steps().size()];
    const Cell before = terrain.lattice().cell_of(link.from);
    return {before, {offset_between(before, cell), link.length, true}};
}

Route Arrivals::trace(const Terrain& terrain, Node end, Monitor& monitor) const {
    std::vector<Cell> cells = {terrain.lattice().cell_of(end)};
    Route route;
    while (at(terrain.lattice().node_of(cells.back())) != kAtSource) {
        auto [before, leg] = step_back(terrain, cells.back());
        if (is_backward) leg.offset = negated(leg.offset);
        cells.push_back(before);
        route.legs.push_back(leg);
        monitor.worked(1);
    }
    if (!is_backward) {
        std::ranges::reverse(cells);
        std::ranges::reverse(route.legs);
    }
    route.cells = Buffer<Route::Waypoint>::uninitialised(cells.size());
    std::ranges::transform(cells, route.cells.data(), Route::waypoint);
    for (std::size_t leg = 0; leg < route.legs.size(); ++leg)
        route.length += length_with_costs(terrain, cells[leg], cells[leg + 1], route.legs[leg]);
    return route;
}

void Arrivals::get_parent_moves(const Terrain& terrain, const Box& box,
                                ParentMove* parent_moves) const {
    const auto parent_move_of = [&](const Cell& cell) -> ParentMove {
        const Arrival arrival = at(terrain.lattice().node_of(cell));
        if (arrival <= kAtSource) return arrival == kAtSource ? as_parent_move(kStay) : 0;
        const Leg leg = step_back(terrain, cell).second;
        if (leg.is_link) return kLinkStep;
        if (longest_run(leg.offset) > 1) return kAnyAngleStep;
        const Route::Waypoint delta = Route::waypoint(leg.offset);
        return as_parent_move(move_of(delta[0], delta[1], delta[2]));
    };
    for_each_cell(box, [&](const Cell& cell, std::size_t position) {
        parent_moves[position] = parent_move_of(cell);
    });
}

void Arrivals::get_parents(const Terrain& terrain, const Box& box, std::int32_t* indices) const {
    for_each_cell(box, [&](const Cell& cell, std::size_t position) {
        const Arrival arrival = at(terrain.lattice().node_of(cell));
        Cell parent = arrival == kNotReached ? Cell{-1, -1, -1} : cell;
        if (arrival > kAtSource)
            parent = sum_of(cell, negated(step_back(terrain, cell).second.offset));
        std::ranges::copy(Route::waypoint(parent), indices + 3 * position);
    });
}

}  // namespace voxpath
