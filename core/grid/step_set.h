// Movement as data: the set of steps from any cell, links between particular cells, and the axes
// that wrap. Leaps, walkers, portals and periodic grids are all this, and steps/ searches it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "grid/lattice.h"
#include "grid/metric.h"
#include "grid/moves.h"

namespace voxpath {

using Wraps = std::array<bool, 3>;

// Both ends of a step must be open in the terrain.
struct Step {
    Offset offset;
    double length;  // without costs
    // These must be open too, in the terrain's `room`. Their corners count from the step's start.
    std::vector<Box> sweeps;
};

// Costs do not change a link's length.
struct Link {
    Node from;
    Node to;
    double length;
};

// The steps and links of one direction of search.
class StepTable {
public:
    StepTable(const Lattice& lattice, std::vector<Step> steps, std::vector<Link> links);

    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
    // What each step adds to a node, unless it crosses a face of the grid.
    [[nodiscard]] const std::vector<std::ptrdiff_t>& node_offsets() const { return node_offsets_; }
    [[nodiscard]] const std::vector<Link>& links() const { return links_; }

    // Calls visit(its number, link) for each link from a node.
    template <class Visit>
    void for_each_link(Node from, const Visit& visit) const {
        if (links_.empty()) return;
        const std::size_t run = from / kNodesPerRun;
        for (std::uint32_t at = first_link_[run]; at < first_link_[run + 1]; ++at) {
            if (links_[at].from == from) visit(at, links_[at]);
        }
    }

private:
    // The index has an entry for each run of nodes, which keeps it to two bits a cell.
    static constexpr std::size_t kNodesPerRun = 16;

    std::vector<Step> steps_;
    std::vector<std::ptrdiff_t> node_offsets_;
    std::vector<Link> links_;  // in order of `from`
    std::vector<std::uint32_t> first_link_;
};

// It never changes, so the copies of a terrain share one.
class StepSet {
public:
    StepSet(const Lattice& lattice, const std::vector<Step>& steps, const std::vector<Link>& links,
            const Wraps& wraps, bool charges_on_entry);

    // A backward search takes every step and link from its end to its start.
    [[nodiscard]] const StepTable& table(bool is_backward) const {
        return is_backward ? backward_ : forward_;
    }
    [[nodiscard]] const Wraps& wraps() const { return wraps_; }
    // If so, a step pays the cost of its last cell, and otherwise the mean of its two.
    [[nodiscard]] bool charges_on_entry() const { return charges_on_entry_; }

    // The least length of any link, and the least above 0. They are infinite if there is none.
    [[nodiscard]] double shortest_link() const { return shortest_link_; }
    [[nodiscard]] double shortest_real_link() const { return shortest_real_link_; }
    // Lower bounds on the length of every step, each as a length per cell along each axis. The
    // cells that remain to a goal, at those rates, give a consistent heuristic.
    [[nodiscard]] const std::vector<Vector>& least_rates() const { return least_rates_; }

    // Tells whether no step from this cell crosses a face of the grid.
    [[nodiscard]] bool is_interior(const Cell& cell) const {
        const auto is_clear = [&](int axis) {
            return cell[axis] >= longest_[axis] && cell[axis] + longest_[axis] < shape_[axis];
        };
        return is_clear(0) && is_clear(1) && is_clear(2);
    }

    // Returns the cell at an offset. It lies outside the grid only along an axis that does not
    // wrap.
    [[nodiscard]] Cell cell_after(const Cell& cell, const Offset& offset) const {
        Cell after{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t at = cell[axis] + offset[axis];
            const std::int64_t side = shape_[axis];
            after[axis] = wraps_[axis] && (at < 0 || at >= side) ? (at % side + side) % side : at;
        }
        return after;
    }

    [[nodiscard]] bool holds(const Cell& cell) const {
        const auto fits = [&](int axis) { return cell[axis] >= 0 && cell[axis] < shape_[axis]; };
        return fits(0) && fits(1) && fits(2);
    }

    // Returns the offset between two cells that goes the shorter way round each axis that wraps.
    [[nodiscard]] Offset shorter_offset(const Cell& from, const Cell& to) const;
    // Tells whether every cell that a step from this cell sweeps is open in `room`.
    [[nodiscard]] bool has_room(const Lattice& room, const Cell& from, const Step& step) const;

private:
    Shape shape_;
    Wraps wraps_;
    bool charges_on_entry_;
    Offset longest_{};  // the most that any step changes each index
    std::vector<Vector> least_rates_;
    double shortest_link_ = kInfinity;
    double shortest_real_link_ = kInfinity;
    StepTable forward_;
    StepTable backward_;
};

inline Offset negated(const Offset& offset) { return {-offset[0], -offset[1], -offset[2]}; }

inline Offset sum_of(const Offset& first, const Offset& second) {
    return {first[0] + second[0], first[1] + second[1], first[2] + second[2]};
}

}  // namespace voxpath
