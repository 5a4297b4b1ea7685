// This is label correcting: the nearest tile that could gain is relaxed, and wakes its neighbours.
// Rounding never reverses an order, so it ends on the very same distances as Dijkstra's search.
//
// Tiles are taken in rounds, in which no two touch. Threads share a round, but have no say in what
// it holds, so their number changes nothing.
#include "tiles.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <queue>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

#include "tile_relaxer.h"
#include "tuning.h"

namespace voxpath {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A round takes this share of the waiting tiles. More would often be relaxed too early.
constexpr std::size_t kWaitingPerTaken = 8;
constexpr std::size_t kSmallestRound = 8;
constexpr std::size_t kLargestRound = 4096;
constexpr std::size_t kLeastTilesPerTask = 8;
// A flood with head starts is a chunk's, which never has threads to make up for a low price.
constexpr std::int64_t kPriceInChunks = 2;

// Returns the time for a visit, counted in cells that a queue would settle in that time. The
// measured figures are set a little low, since tiles also gain from threads.
std::int64_t price_of(const Terrain& terrain, const TileVisit& visit) {
    const Steps& steps = terrain.steps();
    const std::int64_t copying = 24;
    const std::int64_t sweep = 6 + (steps.has_diagonals ? 3 : 0) + (steps.needs_open_box ? 7 : 0);
    const auto side = [&](int axis) {
        return std::min<std::int64_t>(terrain.lattice().shape()[axis] + 1, kTileSide);
    };
    return (copying + sweep * (visit.sweeps + 2)) * side(0) * side(1) / kTileSide / kTileSide;
}

// The tiles that could gain, nearest first. A border of tiles that never wake surrounds the others.
class TileQueue {
public:
    explicit TileQueue(const Shape& shape) {
        for (int axis = 2; axis >= 0; --axis) {
            const bool has_several = shape[axis] > kTileSide;
            strides_[axis] = has_several ? static_cast<std::int64_t>(size_) : 0;
            size_ *= has_several ? (shape[axis] + kTileSide - 1) / kTileSide + 2 : 1;
        }
        for (Move move = 0; move < 27; ++move) {
            const auto [a, b, c] = kDeltas[move];
            offsets_[move] = a * strides_[0] + b * strides_[1] + c * strides_[2];
        }
        keys_.assign(size_, kInfinity);
        blocked_in_round_.resize(size_);
    }

    [[nodiscard]] std::size_t tile_of(const Cell& cell) const {
        std::size_t tile = 0;
        for (int axis = 0; axis < 3; ++axis) tile += (cell[axis] / kTileSide + 1) * strides_[axis];
        return tile;
    }

    [[nodiscard]] Cell corner_of(std::size_t tile) const {
        Cell corner{};
        for (int axis = 0; axis < 3; ++axis) {
            if (strides_[axis] == 0) continue;
            corner[axis] = (static_cast<std::int64_t>(tile / strides_[axis]) - 1) * kTileSide;
            tile %= strides_[axis];
        }
        return corner;
    }

    [[nodiscard]] std::size_t after(std::size_t tile, Move move) const {
        return tile + offsets_[move];
    }

    void wake(std::size_t tile, double key) {
        if (key >= keys_[tile]) return;
        waiting_ += static_cast<std::size_t>(keys_[tile] == kInfinity);
        keys_[tile] = key;
        heap_.emplace(key, tile);
    }

    // A tile that touches a nearer one stays for a later round.
    void take_round(std::vector<TileVisit>& visits) {
        visits.clear();
        passed_over_.clear();
        std::vector<std::size_t> taken;
        ++round_;
        const std::size_t wanted = std::min(
            std::clamp(waiting_ / kWaitingPerTaken, kSmallestRound, kLargestRound), waiting_);
        for (std::size_t looked_at = 0; looked_at < wanted; heap_.pop()) {
            const auto [key, tile] = heap_.top();
            if (key != keys_[tile]) continue;
            ++looked_at;
            if (blocked_in_round_[tile] == round_) {
                passed_over_.push_back(tile);
                continue;
            }
            for (const std::int64_t offset : offsets_) blocked_in_round_[tile + offset] = round_;
            keys_[tile] = kInfinity;
            --waiting_;
            taken.push_back(tile);
        }
        std::ranges::sort(taken);  // so that tiles which share pages of memory come together
        for (const std::size_t tile : taken) visits.push_back({corner_of(tile)});
        for (const std::size_t tile : passed_over_) heap_.emplace(keys_[tile], tile);
    }

    [[nodiscard]] bool empty() const { return waiting_ == 0; }

    template <class Visit>
    void for_each_waiting(const Visit& visit) const {
        for (std::size_t tile = 0; tile < size_; ++tile) {
            if (keys_[tile] < kInfinity) visit(corner_of(tile));
        }
    }

private:
    using Entry = std::pair<double, std::size_t>;

    std::size_t size_ = 1;
    std::array<std::int64_t, 3> strides_{};
    ByMove<std::int64_t> offsets_{};
    std::vector<double> keys_;  // infinite for a tile that is not waiting
    std::size_t waiting_ = 0;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap_;
    std::uint32_t round_ = 0;
    std::vector<std::uint32_t> blocked_in_round_;
    std::vector<std::size_t> passed_over_;
};

// Calls work<Diagonals>(costs) for the terrain's rules.
template <class Work>
void with_rules(const Terrain& terrain, const Work& work) {
    const auto with_costs = [&](const auto& costs) {
        if (!terrain.steps().has_diagonals) {
            work.template operator()<Diagonals::kNone>(costs);
        } else if (terrain.steps().needs_open_box) {
            work.template operator()<Diagonals::kNeedingOpenBox>(costs);
        } else {
            work.template operator()<Diagonals::kCuttingCorners>(costs);
        }
    };
    std::visit(with_costs, terrain.costs());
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

// Cells side by side in a row of the grid.
template <class Costs>
struct CellsFrom {
    template <class Lanes>
    VOXPATH_INLINE void distance(Lanes& value, Move move) const {
        load(value, &distances[node + offsets[move]]);
    }
    template <class Lanes>
    VOXPATH_INLINE void cost(Lanes& value, Move move) const {
        load(value, &costs[node + offsets[move]]);
    }

    const Buffer<double>& distances;
    const Costs& costs;
    const ByMove<std::ptrdiff_t>& offsets;
    std::size_t node;
};

// A cell's mark is a move from a neighbour that gives just its distance. If none does, it is a
// source.
template <class Lanes, Diagonals kDiagonals, class Costs>
VOXPATH_INLINE void mark_cells(const CellsFrom<Costs>& cells, const ByMove<Lanes>& lengths,
                               Mark* marks) {
    Lanes here;
    cells.distance(here, kStay);
    const unsigned reached = lanes_below(here, Lanes{} + kInfinity);
    if (reached == 0) return;
    std::uint32_t known = 0;
    std::memcpy(&known, marks, kLanesIn<Lanes>);
    Lanes found = Lanes{} + static_cast<double>(mark_of(kStay));
    VOXPATH_UNROLL
    for (Move move = 0; move < 27; ++move) {
        if ((moves_under(kDiagonals) >> move & 1) == 0) continue;
        Lanes candidate;
        by_way_of<kDiagonals, !std::is_same_v<Costs, NoCosts>>(candidate, cells, lengths, move);
        found = candidate == here ? static_cast<double>(mark_of(2 * kStay - move)) : found;
    }
    found = here < kInfinity ? found : 0;
    // A mark is below 128, so adding 127 sets the top bit of each byte that has one.
    const std::uint32_t has_mark = ((known + 0x7F7F7F7F) >> 7 & 0x01010101) * 0xFF;
    known |= as_bytes(found) & ~has_mark;
    std::memcpy(marks, &known, kLanesIn<Lanes>);
}

}  // namespace

bool is_dense(const Lattice& lattice, Nodes frontier) {
    const auto tile_of = [&](Node node) {
        const auto [a, b, c] = lattice.cell_of(node);
        return lattice.node_of({a / kTileSide, b / kTileSide, c / kTileSide});
    };
    Bits is_met(lattice.size());
    std::size_t tiles = 0;
    for (const Node node : frontier) {
        tiles += static_cast<std::size_t>(!is_met[tile_of(node)]);
        is_met.set(tile_of(node));
    }
    return frontier.size() >= tuning.least_cells_per_tile * tiles;
}

TiledFlood flood_by_tiles(const Terrain& terrain, const FloodJob& job, double ceiling,
                          std::vector<Node> frontier, Buffer<double>& distances, Team& team) {
    const Lattice& lattice = terrain.lattice();
    const double limit = std::min(job.limit / job.unit, ceiling);
    TileQueue queue(lattice.shape());
    TiledFlood result{{}, {lattice.cell_of(frontier.front()), {1, 1, 1}}};
    for (const Node node : frontier) {
        result.covered = box_around(result.covered, {lattice.cell_of(node), {1, 1, 1}});
        queue.wake(queue.tile_of(lattice.cell_of(node)), distances[node]);
        if (distances[node] > limit) distances[node] = kInfinity;  // its tile will find it again
        team.monitor().worked(1);
    }
    frontier = std::vector<Node>();

    const auto leave_unfinished = [&](const Cell& corner) {
        result.unfinished.push_back(lattice.widened({corner, kTileShape}, {1, 1, 1}));
    };
    std::vector<TileVisit> visits;
    // How far the tiles are ahead of a queue of cells. The first that they visit are mostly done
    // already, so they begin with an allowance.
    std::int64_t lead = std::min<std::int64_t>(tuning.tile_allowance,
                                               static_cast<std::int64_t>(lattice.size()) / 16);
    while (!queue.empty() && lead >= 0) {
        queue.take_round(visits);
        relax_round(terrain, job.unit, limit, visits, distances, team);
        for (const TileVisit& visit : visits) {
            const std::size_t tile = queue.tile_of(visit.corner);
            result.covered = box_around(result.covered, {visit.corner, kTileShape});
            bool meets_limit = visit.has_cells_past_limit;
            for (Move move = 0; move < 27; ++move) {
                if (visit.wakes[move] == kInfinity) continue;
                if (visit.wakes[move] <= limit)
                    queue.wake(queue.after(tile, move), visit.wakes[move]);
                meets_limit |= visit.wakes[move] > limit;
            }
            if (meets_limit && limit == ceiling) {
                leave_unfinished(visit.corner);
                lead -= static_cast<std::int64_t>(volume(kTileShape));
            }
            lead += visit.cells_reached -
                    price_of(terrain, visit) * (job.head_starts.empty() ? 1 : kPriceInChunks);
            team.monitor().reached(visit.cells_reached);
            team.monitor().worked(kTileSide * kTileSide);
        }
    }
    queue.for_each_waiting(leave_unfinished);
    result.covered = lattice.widened(result.covered, {0, 0, 0});
    return result;
}

void add_missing_marks(const Terrain& terrain, const FloodJob& job, const Box& box,
                       const Buffer<double>& distances, Buffer<Mark>& marks, Team& team) {
    constexpr std::size_t kRun = 64;
    const Lattice& lattice = terrain.lattice();
    const auto last = [&](int axis) { return box.corner[axis] + box.shape[axis] - 1; };
    const std::size_t first_node = lattice.node_of(box.corner);
    const std::size_t end_node = lattice.node_of({last(0), last(1), last(2)}) + std::size_t{1};
    team.in_pieces(
        (end_node - first_node + kRun - 1) / kRun, kRun, [&](std::size_t first, std::size_t end) {
            with_rules(terrain, [&]<Diagonals kDiagonals, class Costs>(const Costs& costs) {
                with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
                    using Lanes = LanesFor<Instructions>;
                    const ByMove<Lanes> lengths = lengths_in_lanes<Lanes>(terrain, job.unit);
                    const ByMove<std::ptrdiff_t> offsets = terrain.steps().offsets;
                    const std::size_t own_end = std::min(first_node + end * kRun, end_node);
                    for (std::size_t node = first_node + first * kRun; node < own_end;
                         node += kLanesIn<Lanes>) {
                        mark_cells<Lanes, kDiagonals>(
                            CellsFrom<Costs>{distances, costs, offsets, node}, lengths,
                            &marks[node]);
                    }
                });
            });
        });
}

}  // namespace voxpath
