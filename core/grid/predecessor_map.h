// What a search leaves behind, from which routes are traced: the predecessor of each cell that it
// reached. On a grid that is one byte, the move from the cell's parent.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "grid/lattice.h"
#include "grid/moves.h"
#include "grid/reach.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// The low five bits are 1 + the move that led to the cell, or 0 if it was not reached. A source was
// reached by kStay. The stored field format has the same values. A* keeps flags in the other bits.
// It is a char8_t because a std::uint8_t may alias anything, so each write would force reloads.
using ParentMove = char8_t;
inline constexpr ParentMove kMoveBits = 31;
// Reached by a step that may be longer than any move: an any-angle leg, a leap or a link.
inline constexpr ParentMove kAnyAngleStep = 29;

constexpr ParentMove as_parent_move(Move move) { return static_cast<ParentMove>(move + 1); }
constexpr bool is_reached(ParentMove parent_move) { return (parent_move & kMoveBits) != 0; }
constexpr Move move_in(ParentMove parent_move) { return (parent_move & kMoveBits) - 1; }

// One step of a route, where its two cells do not tell all.
struct Leg {
    Offset offset;  // as it was travelled, which may be across joined faces
    double length;  // without costs
    bool is_link;
};

struct Route {
    using Waypoint = std::array<std::int32_t, 3>;

    static Waypoint waypoint(const Cell& cell) {
        return {static_cast<std::int32_t>(cell[0]), static_cast<std::int32_t>(cell[1]),
                static_cast<std::int32_t>(cell[2])};
    }

    double length = 0;
    Buffer<Waypoint> cells;   // with both ends; empty if only the length was wanted
    std::vector<Leg> legs{};  // only on a terrain with a set of steps
};

enum class Wanted : std::uint8_t { kLength, kCells };

// Follows parent moves back from a node that was reached, and returns the route from its source. A
// cell on the way that has none was jumped over by A*, with the same move as the cell after it.
template <class ParentMoveAt>
Route trace(const Terrain& terrain, const ParentMoveAt& parent_move_at, Node end, Wanted wanted,
            Monitor& monitor) {
    const Steps& steps = terrain.steps();
    double length = 0;
    std::vector<std::uint8_t> moves;  // last first; saves a second pass of cache misses
    const auto follow_back = [&](const auto& costs) {
        Move move = kStay;
        for (Node node = end;; monitor.worked(1)) {
            if (const ParentMove parent_move = parent_move_at(node); is_reached(parent_move))
                move = move_in(parent_move);
            if (move == kStay) return;
            const Node before = steps.before(node, move);
            length += step_length(steps.lengths[move], costs[before], costs[node]);
            if (wanted == Wanted::kCells) moves.push_back(static_cast<std::uint8_t>(move));
            node = before;
        }
    };
    std::visit(follow_back, terrain.costs());
    if (wanted == Wanted::kLength) return {length, {}};

    std::size_t count = moves.size();
    auto cells = Buffer<Route::Waypoint>::uninitialised(count + 1);
    Cell cell = terrain.lattice().cell_of(end);
    cells[count] = Route::waypoint(cell);
    for (const Move move : moves) {
        cell = moved(cell, move, -1);
        cells[--count] = Route::waypoint(cell);
        monitor.worked(1);
    }
    return {length, std::move(cells)};
}

// The routes of a field. flood_predecessors.h has an implementation for each search.
class PredecessorMap {
public:
    PredecessorMap(std::shared_ptr<const Terrain> terrain, Reach reach)
        : terrain_(std::move(terrain)), reach_(std::move(reach)) {}
    virtual ~PredecessorMap() = default;

    [[nodiscard]] const Terrain& terrain() const { return *terrain_; }
    [[nodiscard]] const Reach& reach() const { return reach_; }

    // Returns the cell before this one on its route. A source or an unreached cell is its own.
    [[nodiscard]] virtual Cell cell_before(const Cell& cell) const = 0;
    // Returns the route from the nearest source, or nothing if the node was not reached.
    [[nodiscard]] virtual std::optional<Route> route_to(Node end, Monitor& monitor) const = 0;
    // See nearest_sources.h.
    [[nodiscard]] virtual Buffer<std::int32_t> source_numbers(Nodes named,
                                                              Monitor& monitor) const = 0;
    // Writes the parent moves of a box, in index order.
    virtual void get_parent_moves(const Box& box, ParentMove* parent_moves) const = 0;
    // For any-angle floods: writes the three indices of each cell's parent in a box, or -1 for
    // none.
    virtual void get_parents(const Box& box, std::int32_t* indices) const {
        std::fill_n(indices, 3 * volume(box.shape), -1);
    }

private:
    std::shared_ptr<const Terrain> terrain_;
    Reach reach_;
};

}  // namespace voxpath
