// How a search over a set of steps came to each cell, and the routes that follow from that.
#pragma once

#include <cstdint>
#include <utility>

#include "grid/predecessor_map.h"
#include "grid/step_set.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// One of these, or kFirstStep + a step's number, with the links numbered on after the steps.
using Arrival = std::uint32_t;
inline constexpr Arrival kNotReached = 0;
inline constexpr Arrival kAtSource = 1;
inline constexpr Arrival kByLeg = 2;
inline constexpr Arrival kFirstStep = 3;
// The search keeps its flags above these.
inline constexpr Arrival kArrivalBits = (Arrival{1} << 30) - 1;

struct Arrivals {
    Arrivals(const Terrain& terrain, bool is_backward, Use use);

    [[nodiscard]] Arrival at(Node node) const { return by_node[node] & kArrivalBits; }
    [[nodiscard]] Offset leg_to(Node node) const {
        return {legs[node][0], legs[node][1], legs[node][2]};
    }
    // Returns the cell before one that was reached and is no source, and the leg from there.
    [[nodiscard]] std::pair<Cell, Leg> step_back(const Terrain& terrain, const Cell& cell) const;
    // Returns the route in the direction of travel: from the source, or after a backward search
    // to it.
    [[nodiscard]] Route trace(const Terrain& terrain, Node end, Monitor& monitor) const;
    // These are as in PredecessorMap. A step to a neighbour has its move even across joined faces,
    // and a parent across those lies outside the grid, so that the step's offset is kept.
    void get_parent_moves(const Terrain& terrain, const Box& box, ParentMove* parent_moves) const;
    void get_parents(const Terrain& terrain, const Box& box, std::int32_t* indices) const;

    Buffer<Arrival> by_node;
    Buffer<Route::Waypoint> legs;  // only with any-angle steps: the offset of each kByLeg
    bool is_backward;
};

}  // namespace voxpath
