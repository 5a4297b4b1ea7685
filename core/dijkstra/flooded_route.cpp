#include "dijkstra/flooded_route.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "dijkstra/dijkstra.h"
#include "dijkstra/tile_parent_moves.h"
#include "grid/flood_job.h"
#include "grid/reach.h"
#include "support/bits.h"
#include "support/team.h"

namespace voxpath {
namespace {

// A flood has distances only in its reach.
std::vector<Node> nodes_within(const Reach& reach, const Lattice& lattice, Nodes nodes,
                               Monitor& monitor) {
    std::vector<Node> kept(nodes.begin(), nodes.end());
    if (reach.is_whole()) return kept;
    Bits is_within(lattice.size());
    reach.for_each_run(64, monitor, [&](const Cell& first, std::size_t count) {
        is_within.write(lattice.node_of(first), count, low_bits(count));
    });
    std::erase_if(kept, [&](Node node) { return !is_within[node]; });
    return kept;
}

}  // namespace

std::optional<Route> flooded_route(const Terrain& terrain, Nodes starts, Nodes goals, double limit,
                                   Wanted wanted, Monitor& monitor) {
    limit *= 1 + 1e-9;  // a route's length is added up in another order
    const Reach reach = Reach::around(terrain, starts, limit, monitor);
    const std::vector<Node> near_goals = nodes_within(reach, terrain.lattice(), goals, monitor);
    if (near_goals.empty()) return std::nullopt;
    const FloodJob job{
        .sources = starts, .limit = limit, .needs_predecessors = false, .goals = near_goals};
    Team alone(1, monitor);
    DijkstraResult found = dijkstra_search(terrain, job, reach, alone);
    const Node end =
        std::ranges::min(near_goals, {}, [&](Node goal) { return found.distances[goal]; });
    if (found.distances[end] == kInfinity) return std::nullopt;

    // Tiles leave no parent moves, and only those on the route are worth working out.
    const auto parent_move_at = [&](Node node) {
        if (!is_reached(found.parent_moves[node])) {
            add_missing_parent_moves(terrain, job.unit,
                                     {terrain.lattice().cell_of(node), {1, 1, 1}}, found.distances,
                                     found.parent_moves, alone);
        }
        return found.parent_moves[node];
    };
    return trace(terrain, parent_move_at, end, wanted, monitor);
}

}  // namespace voxpath
