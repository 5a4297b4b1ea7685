#include "flood.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "breadth_first.h"
#include "bricks.h"
#include "theta_star.h"

namespace voxpath {
namespace {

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

class BrickTrail : public Trail {
public:
    BrickTrail(std::shared_ptr<const Terrain> terrain, Bricks bricks)
        : Trail(std::move(terrain)), bricks_(std::move(bricks)) {}

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        const Cell cell = terrain().lattice().cell_of(end);
        if (!bricks_.is_reached(cell)) return std::nullopt;
        const std::size_t steps = bricks_.steps_to(cell, monitor);
        return Route{static_cast<double>(steps) * terrain().shortest_side(),
                     bricks_.cells_to(cell, steps, monitor)};
    }

    void get_marks(const Box& box, Mark* marks) const override { bricks_.get_marks(box, marks); }

private:
    Bricks bricks_;
};

class MarkTrail : public Trail {
public:
    MarkTrail(std::shared_ptr<const Terrain> terrain, Buffer<Mark> marks)
        : Trail(std::move(terrain)), marks_(std::move(marks)) {}

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        if (!is_reached(marks_[end])) return std::nullopt;
        return trace(terrain(), marks_, end, Wanted::kCells, monitor);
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
    AnchorTrail(std::shared_ptr<const Terrain> terrain, Anchors anchors)
        : Trail(std::move(terrain)), anchors_(std::move(anchors)) {}

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        if (anchors_[end] == 0) return std::nullopt;
        return trace(terrain(), anchors_, end, monitor);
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

// Turns a search's distances, by node, into a field in index order. The field overwrites them from
// the front, so the two never take memory at once.
template <class Real>
void keep_distances(const Lattice& lattice, Buffer<double> by_node, Flood& flood,
                    Monitor& monitor) {
    auto* const field = reinterpret_cast<std::byte*>(by_node.data());
    const auto width = static_cast<std::size_t>(lattice.shape()[2]);
    std::array<Real, 256> piece{};
    const auto convert = [&](const double* from, std::size_t count) {
        std::int64_t lost = 0;
        for (std::size_t at = 0; at < count; ++at) {
            const double distance = std::abs(from[at]);
            piece[at] = static_cast<Real>(distance);
            lost |= is_lost_in<Real>(distance);
        }
        if (lost != 0) flood.fits = false;
    };
    with_best_instructions([&](auto) {
        for_each_row(lattice.whole(), [&](const Cell& first, std::size_t position) {
            for (std::size_t column = 0; column < width; column += piece.size()) {
                const std::size_t count = std::min(piece.size(), width - column);
                convert(&by_node[lattice.node_of(first) + column], count);
                std::memcpy(field + (position + column) * sizeof(Real), piece.data(),
                            count * sizeof(Real));
                monitor.worked(count);
            }
        });
    });
    flood.distances = Buffer<Real>::from_front_of(std::move(by_node), volume(lattice.shape()));
}

Flood flood_breadth_first(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job,
                          Monitor& monitor) {
    const Lattice& lattice = terrain->lattice();
    const double step = terrain->shortest_side() / job.unit;
    Flood flood;
    auto& distances = flood.distances.emplace<Buffer<float>>(
        Buffer<float>::uninitialised(volume(lattice.shape())));
    monitor.in_pieces(distances.size(), [&](std::size_t first, std::size_t end) {
        std::fill_n(&distances[first], end - first, std::numeric_limits<float>::infinity());
    });
    const BreadthFirstJob search{.sources = job.sources,
                                 .head_starts = job.head_starts,
                                 .last_minute = job.limit / terrain->shortest_side(),
                                 .distances = &distances,
                                 .step_length = step};
    BreadthFirstResult result = breadth_first_search(lattice, search, monitor);
    flood.trail = std::make_shared<BrickTrail>(terrain, std::move(result.bricks));
    flood.fits =
        result.minutes == 0 || (is_lost_in<float>(step) |
                                is_lost_in<float>(static_cast<double>(result.minutes) * step)) == 0;
    flood.is_exact = step == 1 && static_cast<double>(result.minutes) <= tuning.last_exact_minute;
    return flood;
}

Flood as_field(Buffer<double> by_node, std::shared_ptr<Trail> trail, Precision precision,
               Monitor& monitor) {
    Flood flood{{}, std::move(trail)};
    const Lattice& lattice = flood.trail->terrain().lattice();
    if (precision == Precision::kFloat32) {
        keep_distances<float>(lattice, std::move(by_node), flood, monitor);
    } else {
        flood.is_exact = true;
        keep_distances<double>(lattice, std::move(by_node), flood, monitor);
    }
    return flood;
}

}  // namespace

Flood flood(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job, Precision precision,
            Monitor& monitor) {
    if (terrain->has_equal_steps() && precision == Precision::kFloat32) {
        return flood_breadth_first(terrain, job, monitor);
    }
    if (terrain->rules().any_angle) {
        auto [distances, anchors] = ThetaStar::flood(*terrain, job, monitor);
        return as_field(std::move(distances),
                        std::make_shared<AnchorTrail>(terrain, std::move(anchors)), precision,
                        monitor);
    }
    auto [distances, marks] = dijkstra_search(*terrain, job, monitor);
    return as_field(std::move(distances), std::make_shared<MarkTrail>(terrain, std::move(marks)),
                    precision, monitor);
}

}  // namespace voxpath
