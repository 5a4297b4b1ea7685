// Continues a flood by label correcting on tiles, much like the block-based fast iterative method
// (Jeong and Whitaker, 2008): the nearest active tile is relaxed until it converges, and activates
// each neighbour that it could improve. Rounding is monotone, so this ends on the same distances as
// Dijkstra's algorithm, bit for bit.
//
// Tiles are taken in rounds, in which no two touch. Threads share the work of a round, but its
// tiles are chosen beforehand, so the number of threads changes nothing.
#include "dijkstra/tiles.h"

#include <algorithm>
#include <bit>
#include <span>
#include <type_traits>
#include <vector>

#include "dijkstra/goal_watch.h"
#include "dijkstra/lane_steps.h"
#include "dijkstra/tile_queue.h"
#include "dijkstra/tile_relaxer.h"
#include "support/tuning.h"

namespace voxpath {
namespace {

constexpr std::size_t kLeastTilesPerTask = 8;
// Sweeps that check corners are slower, and need this many times as many open faces to pay.
constexpr double kRoomForCorners = 1.3;

// Returns the time for a visit, counted in cells that a queue would settle in that time. The
// measured figures are set a little low, since tiles also gain from threads.
std::int64_t time_for(const Terrain& terrain, const TileVisit& visit) {
    const Steps& steps = terrain.steps();
    const std::int64_t copying = 24;
    const std::int64_t sweep = 6 + (steps.has_diagonals ? 3 : 0) + (steps.needs_open_box ? 7 : 0);
    const auto side = [&](int axis) {
        return std::min<std::int64_t>(terrain.lattice().shape()[axis] + 1, kTileSide);
    };
    return (copying + sweep * (visit.sweeps + 2)) * side(0) * side(1) / kTileSide / kTileSide;
}

template <Diagonals kDiagonals, bool kHasCosts>
void relax_tiles(const Terrain& terrain, double unit, double limit, std::span<TileVisit> visits,
                 Buffer<double>& distances) {
    with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
        TileRelaxer<LanesFor<Instructions>, kDiagonals, kHasCosts>(terrain, distances, unit, limit)
            .relax(visits);
    });
}

void relax_round(const Terrain& terrain, double unit, double limit, std::span<TileVisit> visits,
                 Buffer<double>& distances, Team& team) {
    const std::size_t tasks =
        std::clamp<std::size_t>(visits.size() / kLeastTilesPerTask, 1, team.size());
    team.run(tasks, [&](std::size_t task, Monitor& /*monitor*/) {
        const auto first_of = [&](std::size_t number) {
            return std::min((visits.size() * number / tasks + 3) / 4 * 4, visits.size());
        };
        const std::span<TileVisit> own =
            visits.subspan(first_of(task), first_of(task + 1) - first_of(task));
        with_rules(terrain, [&]<Diagonals kDiagonals, class Costs>(const Costs& /*costs*/) {
            relax_tiles<kDiagonals, !std::is_same_v<Costs, NoCosts>>(terrain, unit, limit, own,
                                                                     distances);
        });
    });
}

}  // namespace

bool suits_tiles(const Terrain& terrain, Nodes frontier) {
    const Lattice& lattice = terrain.lattice();
    const MoveSet faces = terrain.steps().allowed & kFaces;
    Bits is_met(lattice.size());
    std::size_t tiles = 0;
    std::size_t open_faces = 0;
    for (const Node node : frontier) {
        const auto [a, b, c] = lattice.cell_of(node);
        const Node tile = lattice.node_of({a / kTileSide, b / kTileSide, c / kTileSide});
        tiles += static_cast<std::size_t>(!is_met[tile]);
        is_met.set(tile);
        open_faces +=
            std::popcount(faces & terrain.steps().surroundings_by_faces(lattice.open(), node));
    }
    const double least_open =
        tuning.least_open_faces * (terrain.steps().needs_open_box ? kRoomForCorners : 1);
    const std::size_t all_faces = frontier.size() * std::popcount(faces);
    return frontier.size() >= tuning.least_cells_per_tile * tiles &&
           static_cast<double>(open_faces) >= least_open * static_cast<double>(all_faces);
}

TiledFlood flood_by_tiles(const Terrain& terrain, const FloodJob& job, double ceiling,
                          std::vector<Node> frontier, Buffer<double>& distances, Team& team) {
    const Lattice& lattice = terrain.lattice();
    double limit = std::min(job.limit / job.unit, ceiling);
    GoalWatch goal_watch(job.goals);
    TileQueue queue(lattice.shape());
    TiledFlood result{{}, {lattice.cell_of(frontier.front()), {1, 1, 1}}};
    for (const Node node : frontier) {
        result.covered = box_around(result.covered, {lattice.cell_of(node), {1, 1, 1}});
        queue.activate(queue.tile_of(lattice.cell_of(node)), distances[node]);
        if (distances[node] > limit) distances[node] = kInfinity;  // its tile will recompute it
        team.monitor().worked(1);
    }
    frontier = std::vector<Node>();

    const auto leave_unfinished = [&](const Cell& corner) {
        result.unfinished.push_back(lattice.widened({corner, kTileShape}, {1, 1, 1}));
    };
    std::vector<TileVisit> visits;
    // The time that tiles have saved over a queue of cells, counted in cells. They give up when it
    // is negative. The first tiles are mostly settled already, so it begins with an allowance.
    std::int64_t saved = std::min<std::int64_t>(tuning.tile_allowance,
                                                static_cast<std::int64_t>(lattice.size()) / 16);
    while (!queue.empty() && saved >= 0) {
        goal_watch.lower(limit, distances, team.monitor());
        queue.take_round(visits);
        relax_round(terrain, job.unit, limit, visits, distances, team);
        for (const TileVisit& visit : visits) {
            const std::size_t tile = queue.tile_of(visit.corner);
            result.covered = box_around(result.covered, {visit.corner, kTileShape});
            bool meets_limit = visit.has_cells_past_limit;
            for (Move move = 0; move < 27; ++move) {
                if (visit.activation_keys[move] == kInfinity) continue;
                if (visit.activation_keys[move] <= limit)
                    queue.activate(queue.after(tile, move), visit.activation_keys[move]);
                meets_limit |= visit.activation_keys[move] > limit;
            }
            if (meets_limit && limit == ceiling) {
                leave_unfinished(visit.corner);
                saved -= static_cast<std::int64_t>(volume(kTileShape));
            }
            saved += visit.cells_reached - time_for(terrain, visit);
            team.monitor().reached(visit.cells_reached);
            team.monitor().worked(kTileSide * kTileSide);
        }
    }
    queue.for_each_active(leave_unfinished);
    result.covered = lattice.widened(result.covered, {0, 0, 0});
    return result;
}

}  // namespace voxpath
