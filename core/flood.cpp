#include "flood.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "breadth_first.h"
#include "bricks.h"
#include "nearest_sources.h"
#include "theta_star.h"

namespace voxpath {
namespace {

constexpr auto kInfinityBits = std::bit_cast<std::int64_t>(std::numeric_limits<double>::infinity());

// Returns 1 if a distance would overflow this type or fall below its normal range, and 0 if not.
// It has no branches, so that loops over it use vectors.
template <class Real>
std::int64_t is_lost_in(double distance) {
    const auto is_between = [&](double low, double high) {
        return static_cast<std::int64_t>(distance > low) &
               static_cast<std::int64_t>(distance < high);
    };
    return is_between(0, std::numeric_limits<Real>::min()) |
           is_between(std::numeric_limits<Real>::max(), std::numeric_limits<double>::infinity());
}

Cell cell_before_mark(const Cell& cell, Mark mark) {
    return is_reached(mark) ? moved(cell, move_in(mark), -1) : cell;
}

class BrickTrail : public Trail {
public:
    BrickTrail(std::shared_ptr<const Terrain> terrain, const Reach& reach, Bricks bricks)
        : Trail(std::move(terrain), reach), bricks_(std::move(bricks)) {}

    [[nodiscard]] Cell cell_before(const Cell& cell) const override {
        return cell_before_mark(cell, bricks_.mark_at(cell));
    }

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        const Cell cell = terrain().lattice().cell_of(end);
        if (!bricks_.is_reached(cell)) return std::nullopt;
        const std::size_t steps = bricks_.steps_to(cell, monitor);
        return Route{static_cast<double>(steps) * terrain().shortest_side(),
                     bricks_.cells_to(cell, steps, monitor)};
    }

    [[nodiscard]] Buffer<std::int32_t> source_numbers(Nodes named,
                                                      Monitor& monitor) const override {
        return nearest_sources(*this, bricks_, named, monitor);
    }

    void get_marks(const Box& box, Mark* marks) const override { bricks_.get_marks(box, marks); }

private:
    Bricks bricks_;
};

class MarkTrail : public Trail {
public:
    MarkTrail(std::shared_ptr<const Terrain> terrain, const Reach& reach, Buffer<Mark> marks)
        : Trail(std::move(terrain), reach), marks_(std::move(marks)) {}

    [[nodiscard]] Cell cell_before(const Cell& cell) const override {
        return cell_before_mark(cell, marks_[terrain().lattice().node_of(cell)]);
    }

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        if (!is_reached(marks_[end])) return std::nullopt;
        return trace(
            terrain(), [&](Node node) { return marks_[node]; }, end, Wanted::kCells, monitor);
    }

    [[nodiscard]] Buffer<std::int32_t> source_numbers(Nodes named,
                                                      Monitor& monitor) const override {
        return nearest_sources(*this, named, monitor);
    }

    void get_marks(const Box& box, Mark* marks) const override {
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            std::copy_n(&marks_[terrain().lattice().node_of(first)], box.shape[2],
                        marks + position);
        });
    }

private:
    Buffer<Mark> marks_;
};

class AnchorTrail : public Trail {
public:
    AnchorTrail(std::shared_ptr<const Terrain> terrain, const Reach& reach, Anchors anchors)
        : Trail(std::move(terrain), reach), anchors_(std::move(anchors)) {}

    [[nodiscard]] Cell cell_before(const Cell& cell) const override {
        const Node anchor = anchors_[terrain().lattice().node_of(cell)];
        return anchor == 0 ? cell : terrain().lattice().cell_of(anchor);
    }

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        if (anchors_[end] == 0) return std::nullopt;
        return trace_anchors(terrain(), anchors_, end, monitor);
    }

    [[nodiscard]] Buffer<std::int32_t> source_numbers(Nodes named,
                                                      Monitor& monitor) const override {
        return nearest_sources(*this, named, monitor);
    }

    void get_marks(const Box& box, Mark* marks) const override {
        for_each_in(box, [&](std::size_t position, Node node, Node anchor) {
            const Mark reached = anchor == node ? mark_of(kStay) : kByAnchor;
            marks[position] = anchor == 0 ? 0 : reached;
        });
    }

    void get_anchors(const Box& box, std::int32_t* indices) const override {
        for_each_in(box, [&](std::size_t position, Node /*node*/, Node anchor) {
            const Cell cell = anchor == 0 ? Cell{-1, -1, -1} : terrain().lattice().cell_of(anchor);
            std::ranges::copy(Route::waypoint(cell), indices + 3 * position);
        });
    }

private:
    template <class Visit>
    void for_each_in(const Box& box, const Visit& visit) const {
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            const Node node = terrain().lattice().node_of(first);
            for (std::int64_t at = 0; at < box.shape[2]; ++at)
                visit(position + at, static_cast<Node>(node + at), anchors_[node + at]);
        });
    }

    Anchors anchors_;
};

template <class Real>
Buffer<Real> all_unreached(const Lattice& lattice, Team& team) {
    auto distances = Buffer<Real>::uninitialised(volume(lattice.shape()));
    team.in_pieces(distances.size(), 1, [&](std::size_t first, std::size_t end) {
        std::fill_n(&distances[first], end - first, std::numeric_limits<Real>::infinity());
    });
    return distances;
}

// Copies the distances of a run of cells in index order, from a search's nodes into a field. The
// two may overlap, if the field's part comes first. Returns false if one does not fit the field's
// type.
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
                // It drops the sign, and turns NaN into infinity. As integers, that uses vectors.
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
    const Lattice& lattice = flood.trail->terrain().lattice();
    std::atomic<bool> fits = true;
    const auto copy = [&](std::size_t first, std::size_t end, void* field) {
        if (!copy_distances<Real>(lattice, by_node, first, end, static_cast<std::byte*>(field)))
            fits = false;
    };
    if (!flood.trail->reach().is_whole()) {
        auto& field = flood.distances.emplace<Buffer<Real>>(all_unreached<Real>(lattice, team));
        flood.trail->reach().for_each_run(
            1024, team.monitor(), [&](const Cell& cell, std::size_t count) {
                const std::size_t first = position_of(lattice.shape(), cell);
                copy(first, first + count, field.data());
            });
    } else {
        // Threads may share as many cells as will fit into the memory that has been read.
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
    const double step = terrain->shortest_side() / job.unit;
    Flood flood;
    const double last_minute = job.limit / terrain->shortest_side();
    std::optional<BrickDistances> distances;
    if (precision == Precision::kFloat32)
        distances.emplace(lattice, reach, step, last_minute, team);
    const BreadthFirstJob search{.sources = job.sources,
                                 .head_starts = job.head_starts,
                                 .last_minute = last_minute,
                                 .distances = distances ? &*distances : nullptr,
                                 .reach = &reach};
    BreadthFirstResult result = breadth_first_search(lattice, search, team);
    if (distances) flood.distances = distances->finish(result.bricks, team);
    flood.trail = std::make_shared<BrickTrail>(terrain, reach, std::move(result.bricks));
    flood.fits =
        result.minutes == 0 || (is_lost_in<float>(step) |
                                is_lost_in<float>(static_cast<double>(result.minutes) * step)) == 0;
    flood.is_exact = step == 1 && static_cast<double>(result.minutes) <= tuning.last_exact_minute;
    return flood;
}

Flood as_field(Buffer<double> by_node, std::shared_ptr<Trail> trail, Precision precision,
               Team& team) {
    Flood flood{{}, std::move(trail)};
    if (precision == Precision::kFloat32) {
        keep_distances<float>(std::move(by_node), flood, team);
    } else if (precision == Precision::kFloat64) {
        flood.is_exact = true;
        keep_distances<double>(std::move(by_node), flood, team);
    }
    return flood;
}

}  // namespace

Flood flood(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job, Precision precision,
            Monitor& monitor) {
    Team team(job.threads, monitor);
    const Reach reach = Reach::around(*terrain, job.sources, job.limit, monitor);
    if (terrain->has_equal_steps() && precision != Precision::kFloat64) {
        return flood_breadth_first(terrain, job, reach, precision, team);
    }
    if (terrain->rules().any_angle) {
        auto [distances, anchors] = ThetaStar::flood(*terrain, job, reach, monitor);
        return as_field(std::move(distances),
                        std::make_shared<AnchorTrail>(terrain, reach, std::move(anchors)),
                        precision, team);
    }
    auto [distances, marks] = dijkstra_search(*terrain, job, reach, team);
    return as_field(std::move(distances),
                    std::make_shared<MarkTrail>(terrain, reach, std::move(marks)), precision, team);
}

}  // namespace voxpath
