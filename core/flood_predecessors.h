// The three ways in which a flood keeps its routes: as phases in bricks, as marks, or as anchors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "any_angle/waypoints.h"
#include "bfs/bricks.h"
#include "grid/predecessor_map.h"
#include "nearest_sources.h"

namespace voxpath {

inline Cell cell_before_mark(const Cell& cell, Mark mark) {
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

}  // namespace voxpath
