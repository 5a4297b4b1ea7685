#include "trail.h"

#include <variant>

namespace voxpath {

Route trace(const Terrain& terrain, const Buffer<Mark>& marks, Node end, Wanted wanted,
            Monitor& monitor) {
    const Steps& steps = terrain.steps();
    const auto for_each_step_back = [&](const auto& visit) {
        for (Node node = end; move_in(marks[node]) != kStay;) {
            const Move move = move_in(marks[node]);
            const Node before = steps.before(node, move);
            visit(before, move, node);
            node = before;
            monitor.worked(1);
        }
    };

    double length = 0;
    std::size_t count = 0;
    const auto measure = [&](const auto& costs) {
        for_each_step_back([&](Node from, Move move, Node to) {
            length += step_length(steps.lengths[move], costs[from], costs[to]);
            ++count;
        });
    };
    std::visit(measure, terrain.costs());
    if (wanted == Wanted::kLength) return {length, {}};

    auto cells = Buffer<Route::Waypoint>::uninitialised(count + 1);
    Cell cell = terrain.lattice().cell_of(end);
    cells[count] = Route::waypoint(cell);
    for_each_step_back([&](Node /*from*/, Move move, Node /*to*/) {
        cell = moved(cell, move, -1);
        cells[--count] = Route::waypoint(cell);
    });
    return {length, std::move(cells)};
}

}  // namespace voxpath
