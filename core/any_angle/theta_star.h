// Finds an any-angle route, and reuses its memory for the next search. Unlike A*, it cannot jump
// over open space. batch.h has the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "any_angle/leg_table.h"
#include "any_angle/node_log.h"
#include "any_angle/open_list.h"
#include "any_angle/tree.h"
#include "astar/astar.h"
#include "astar/heuristic.h"
#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/monitor.h"

namespace voxpath {

// Its interface is AStar's, which astar/astar.h describes.
class ThetaStar {
public:
    using Outcome = AStar::Outcome;

    explicit ThetaStar(const Terrain& terrain);

    void begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit, Monitor& monitor);
    Outcome run(std::uint64_t budget, Monitor& monitor);
    void clear();

    [[nodiscard]] Key lower_bound() const { return open_.key(); }
    [[nodiscard]] std::size_t frontier_size() const { return open_.size(); }
    [[nodiscard]] Route route(Wanted wanted, Monitor& monitor) const;
    // Tells whether a limit has made any search leave out a cell and go on, since the last call.
    bool take_has_pruned() { return std::exchange(has_pruned_, false); }

    template <class Visit>
    void for_each_reached(Monitor& monitor, const Visit& visit) const {
        log_.for_each_candidate(monitor, [&](Node node) {
            if (tree_.parents[node] != 0) visit(node);
        });
    }

private:
    template <class Costs, class Instructions>
    class Loop;

    [[nodiscard]] bool is_cluttered() const;

    Tree tree_;  // its terrain is that of the latest search
    std::unique_ptr<LegTable> legs_;
    Heuristic heuristic_;
    Nodes goals_;
    Box goal_box_{};
    Bits is_goal_;

    OpenList open_;
    NodeLog log_;
    Key last_key_ = 0;
    Node found_ = 0;
    std::size_t cells_settled_ = 0;
    std::size_t cells_by_corners_ = 0;  // of those
    bool has_pruned_ = false;
};

}  // namespace voxpath
