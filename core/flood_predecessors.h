// The predecessor map of each kind of flood: phases in bricks for breadth-first search, parent
// moves for Dijkstra's search, parent nodes for Theta*, and arrivals for a set of steps.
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
#include "steps/arrivals.h"

namespace voxpath {

inline Cell parent_of(const Cell& cell, ParentMove parent_move) {
    return is_reached(parent_move) ? moved(cell, move_in(parent_move), -1) : cell;
}

class BrickPredecessors : public PredecessorMap {
public:
    BrickPredecessors(std::shared_ptr<const Terrain> terrain, const Reach& reach, Bricks bricks)
        : PredecessorMap(std::move(terrain), reach), bricks_(std::move(bricks)) {}

    [[nodiscard]] Cell cell_before(const Cell& cell) const override {
        return parent_of(cell, bricks_.parent_move_at(cell));
    }

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        const Cell cell = terrain().lattice().cell_of(end);
        if (!bricks_.is_reached(cell)) return std::nullopt;
        const std::size_t steps = bricks_.steps_to(cell, monitor);
        return Route{static_cast<double>(steps) * terrain().shortest_step(),
                     bricks_.cells_to(cell, steps, monitor)};
    }

    [[nodiscard]] Buffer<std::int32_t> source_numbers(Nodes named,
                                                      Monitor& monitor) const override {
        return nearest_sources(*this, bricks_, named, monitor);
    }

    void get_parent_moves(const Box& box, ParentMove* parent_moves) const override {
        bricks_.get_parent_moves(box, parent_moves);
    }

private:
    Bricks bricks_;
};

class MovePredecessors : public PredecessorMap {
public:
    MovePredecessors(std::shared_ptr<const Terrain> terrain, const Reach& reach,
                     Buffer<ParentMove> parent_moves)
        : PredecessorMap(std::move(terrain), reach), parent_moves_(std::move(parent_moves)) {}

    [[nodiscard]] Cell cell_before(const Cell& cell) const override {
        return parent_of(cell, parent_moves_[terrain().lattice().node_of(cell)]);
    }

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        if (!is_reached(parent_moves_[end])) return std::nullopt;
        return trace(
            terrain(), [&](Node node) { return parent_moves_[node]; }, end, Wanted::kCells,
            monitor);
    }

    [[nodiscard]] Buffer<std::int32_t> source_numbers(Nodes named,
                                                      Monitor& monitor) const override {
        return nearest_sources(*this, named, monitor);
    }

    void get_parent_moves(const Box& box, ParentMove* parent_moves) const override {
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            std::copy_n(&parent_moves_[terrain().lattice().node_of(first)], box.shape[2],
                        parent_moves + position);
        });
    }

private:
    Buffer<ParentMove> parent_moves_;
};

class AnyAnglePredecessors : public PredecessorMap {
public:
    AnyAnglePredecessors(std::shared_ptr<const Terrain> terrain, const Reach& reach,
                         Parents parents)
        : PredecessorMap(std::move(terrain), reach), parents_(std::move(parents)) {}

    [[nodiscard]] Cell cell_before(const Cell& cell) const override {
        const Node parent = parents_[terrain().lattice().node_of(cell)];
        return parent == 0 ? cell : terrain().lattice().cell_of(parent);
    }

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        if (parents_[end] == 0) return std::nullopt;
        return trace_parents(terrain(), parents_, end, monitor);
    }

    [[nodiscard]] Buffer<std::int32_t> source_numbers(Nodes named,
                                                      Monitor& monitor) const override {
        return nearest_sources(*this, named, monitor);
    }

    void get_parent_moves(const Box& box, ParentMove* parent_moves) const override {
        for_each_in(box, [&](std::size_t position, Node node, Node parent) {
            const ParentMove reached = parent == node ? as_parent_move(kStay) : kAnyAngleStep;
            parent_moves[position] = parent == 0 ? 0 : reached;
        });
    }

    void get_parents(const Box& box, std::int32_t* indices) const override {
        for_each_in(box, [&](std::size_t position, Node /*node*/, Node parent) {
            const Cell cell = parent == 0 ? Cell{-1, -1, -1} : terrain().lattice().cell_of(parent);
            std::ranges::copy(Route::waypoint(cell), indices + 3 * position);
        });
    }

private:
    template <class Visit>
    void for_each_in(const Box& box, const Visit& visit) const {
        for_each_row(box, [&](const Cell& first, std::size_t position) {
            const Node node = terrain().lattice().node_of(first);
            for (std::int64_t at = 0; at < box.shape[2]; ++at)
                visit(position + at, static_cast<Node>(node + at), parents_[node + at]);
        });
    }

    Parents parents_;
};

class StepPredecessors : public PredecessorMap {
public:
    StepPredecessors(std::shared_ptr<const Terrain> terrain, const Reach& reach, Arrivals arrivals)
        : PredecessorMap(std::move(terrain), reach), arrivals_(std::move(arrivals)) {}

    [[nodiscard]] Cell cell_before(const Cell& cell) const override {
        const Arrival arrival = arrivals_.at(terrain().lattice().node_of(cell));
        return arrival <= kAtSource ? cell : arrivals_.step_back(terrain(), cell).first;
    }

    [[nodiscard]] std::optional<Route> route_to(Node end, Monitor& monitor) const override {
        if (arrivals_.at(end) == kNotReached) return std::nullopt;
        return arrivals_.trace(terrain(), end, monitor);
    }

    [[nodiscard]] Buffer<std::int32_t> source_numbers(Nodes named,
                                                      Monitor& monitor) const override {
        return nearest_sources(*this, named, monitor);
    }

    void get_parent_moves(const Box& box, ParentMove* parent_moves) const override {
        arrivals_.get_parent_moves(terrain(), box, parent_moves);
    }

    void get_parents(const Box& box, std::int32_t* indices) const override {
        arrivals_.get_parents(terrain(), box, indices);
    }

private:
    Arrivals arrivals_;
};

}  // namespace voxpath
