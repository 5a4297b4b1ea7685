#include "flood.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "any_angle/theta_flood.h"
#include "bfs/breadth_first.h"
#include "bfs/bricks.h"
#include "flood_predecessors.h"
#include "steps/step_search.h"

namespace voxpath {
namespace {

constexpr auto kInfinityBits = std::bit_cast<std::int64_t>(kInfinity);

// Returns 1 if a distance would overflow this type or fall below its normal range, and 0 if not.
// It has no branches, so that loops over it use vectors.
template <class Real>
std::int64_t is_lost_in(double distance) {
    const auto is_between = [&](double low, double high) {
        return static_cast<std::int64_t>(distance > low) &
               static_cast<std::int64_t>(distance < high);
    };
    return is_between(0, std::numeric_limits<Real>::min()) |
           is_between(std::numeric_limits<Real>::max(), kInfinity);
}

// Copies the distances of a run of cells from a search's array, indexed by node, into a field in
// index order. The two may overlap, if the field's part comes first. Returns false if a distance
// does not fit the field's type.
template <class Real>
bool copy_distances(const Lattice& lattice, const Buffer<double>& by_node, std::size_t first,
                    std::size_t end, std::byte* field) {
    return with_best_instructions([&](auto) {
        std::array<Real, 256> piece{};
        std::int64_t lost = 0;
        while (first < end) {
            const Cell cell = cell_at(lattice.shape(), first);
            const auto count =
                std::min<std::size_t>({piece.size(), end - first,
                                       static_cast<std::size_t>(lattice.shape()[2] - cell[2])});
            const double* const from = &by_node[lattice.node_of(cell)];
            for (std::size_t at = 0; at < count; ++at) {
                // Drop Theta*'s sign and turn rock's NaN into infinity, as integers so that the
                // loop is vectorised.
                const auto size = std::bit_cast<std::int64_t>(from[at]) & INT64_MAX;
                const auto distance =
                    std::bit_cast<double>(size < kInfinityBits ? size : kInfinityBits);
                piece[at] = static_cast<Real>(distance);
                lost |= is_lost_in<Real>(distance);
            }
            std::memcpy(field + first * sizeof(Real), piece.data(), count * sizeof(Real));
            first += count;
        }
        return lost == 0;
    });
}

// Turns a search's distances, by node, into a field in index order. If they cover the grid, the
// field overwrites them from the front, so the two never take memory at once.
template <class Real>
void keep_distances(Buffer<double> by_node, Flood& flood, Team& team) {
    const Lattice& lattice = flood.predecessors->terrain().lattice();
    std::atomic<bool> fits = true;
    const auto copy = [&](std::size_t first, std::size_t end, void* field) {
        if (!copy_distances<Real>(lattice, by_node, first, end, static_cast<std::byte*>(field)))
            fits = false;
    };
    if (!flood.predecessors->reach().is_whole()) {
        auto& field = flood.distances.emplace<Buffer<Real>>(
            team.filled(volume(lattice.shape()), std::numeric_limits<Real>::infinity()));
        flood.predecessors->reach().for_each_run(
            1024, team.monitor(), [&](const Cell& cell, std::size_t count) {
                const std::size_t first = position_of(lattice.shape(), cell);
                copy(first, first + count, field.data());
            });
    } else {
        // Each round converts only as many cells as fit into memory that has already been read, so
        // that no thread overwrites another's input.
        const std::size_t size = volume(lattice.shape());
        for (std::size_t done = 0, end = 0; done < size; done = end) {
            const std::size_t room =
                lattice.node_of(cell_at(lattice.shape(), done)) * sizeof(double) / sizeof(Real);
            end = std::min(std::max<std::size_t>(room, done + tuning.cells_per_piece), size);
            team.in_pieces(end - done, 1, [&](std::size_t first, std::size_t last) {
                copy(done + first, done + last, by_node.data());
            });
        }
        flood.distances = Buffer<Real>::from_front_of(std::move(by_node), size);
    }
    flood.fits = fits;
}

Flood flood_breadth_first(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job,
                          const Reach& reach, Precision precision, Team& team) {
    const Lattice& lattice = terrain->lattice();
    const double step = terrain->shortest_step() / job.unit;
    Flood flood;
    const double max_level = job.limit / terrain->shortest_step();
    std::optional<BrickDistances> distances;
    if (precision == Precision::kFloat32) distances.emplace(lattice, reach, step, max_level, team);
    const BreadthFirstJob search{.sources = job.sources,
                                 .initial_distances = job.initial_distances,
                                 .max_level = max_level,
                                 .distances = distances ? &*distances : nullptr,
                                 .reach = &reach};
    BreadthFirstResult result = breadth_first_search(lattice, search, team);
    if (distances) flood.distances = distances->finish(result.bricks, team);
    flood.predecessors =
        std::make_shared<BrickPredecessors>(terrain, reach, std::move(result.bricks));
    flood.fits = result.last_level == 0 ||
                 (is_lost_in<float>(step) |
                  is_lost_in<float>(static_cast<double>(result.last_level) * step)) == 0;
    flood.is_exact = step == 1 && static_cast<double>(result.last_level) <= tuning.last_exact_level;
    return flood;
}

Flood as_field(Buffer<double> by_node, std::shared_ptr<PredecessorMap> predecessors,
               Precision precision, Team& team) {
    Flood flood{{}, std::move(predecessors)};
    if (precision == Precision::kFloat32) {
        keep_distances<float>(std::move(by_node), flood, team);
    } else if (precision == Precision::kFloat64) {
        flood.is_exact = true;
        keep_distances<double>(std::move(by_node), flood, team);
    }
    return flood;
}

template <class Real>
void keep_reached(const Lattice& lattice, const StepSearch& search, Flood& flood, Team& team) {
    auto& field = flood.distances.emplace<Buffer<Real>>(
        team.filled(volume(lattice.shape()), std::numeric_limits<Real>::infinity()));
    search.for_each_reached(lattice, team.monitor(), [&](const Cell& cell, double distance) {
        field[position_of(lattice.shape(), cell)] = static_cast<Real>(distance);
        flood.fits &= is_lost_in<Real>(distance) == 0;
    });
}

Flood flood_by_steps(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job,
                     Precision precision, Monitor& monitor) {
    const Lattice& lattice = terrain->lattice();
    StepSearch search(*terrain, job.is_backward,
                      job.limit < kInfinity ? Use::kSparse : Use::kDense);
    search.flood(*terrain, job, monitor);
    Team alone(1, monitor);
    Flood flood;
    flood.is_exact = precision == Precision::kFloat64;
    if (precision == Precision::kFloat32) keep_reached<float>(lattice, search, flood, alone);
    if (precision == Precision::kFloat64) keep_reached<double>(lattice, search, flood, alone);
    Reach reach = Reach::whole(lattice);
    if (job.limit < kInfinity && !job.sources.empty()) {
        Box box{lattice.cell_of(job.sources.front()), {1, 1, 1}};
        search.for_each_reached(lattice, monitor, [&](const Cell& cell, double /*distance*/) {
            box = box_around(box, {cell, {1, 1, 1}});
        });
        const auto cells = static_cast<double>(volume(box.shape));
        reach = {{box}, cells / static_cast<double>(volume(lattice.shape()))};
    }
    flood.predecessors = std::make_shared<StepPredecessors>(terrain, reach, search.take_arrivals());
    return flood;
}

Flood flood_by_best_search(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job,
                           Precision precision, Monitor& monitor) {
    if (terrain->step_set() != nullptr) return flood_by_steps(terrain, job, precision, monitor);
    Team team(job.threads, monitor);
    const Reach reach = Reach::around(*terrain, job.sources, job.limit, monitor);
    if (terrain->has_equal_steps() && precision != Precision::kFloat64) {
        return flood_breadth_first(terrain, job, reach, precision, team);
    }
    if (terrain->rules().any_angle) {
        auto [distances, parents] = flood_at_any_angle(*terrain, job, reach, team);
        return as_field(std::move(distances),
                        std::make_shared<AnyAnglePredecessors>(terrain, reach, std::move(parents)),
                        precision, team);
    }
    auto [distances, parent_moves] = dijkstra_search(*terrain, job, reach, team);
    return as_field(std::move(distances),
                    std::make_shared<MovePredecessors>(terrain, reach, std::move(parent_moves)),
                    precision, team);
}

}  // namespace

Flood flood(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job, Precision precision,
            Monitor& monitor) {
    Flood found = flood_by_best_search(terrain, job, precision, monitor);
    if (!job.needs_predecessors) found.predecessors.reset();  // tiles may have left it incomplete
    return found;
}

}  // namespace voxpath
