// Any-angle search, after Lazy Theta* (Nash, Koenig and Tovey, 2010). With goals it finds a route,
// and reuses its memory for the next search. Without any it floods. Unlike A*, it cannot jump over
// open space. theta_star_loop.h has the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <queue>
#include <utility>
#include <vector>

#include "any_angle/node_log.h"
#include "any_angle/view.h"
#include "any_angle/waypoints.h"
#include "astar/astar.h"
#include "astar/heuristic.h"
#include "grid/flood_job.h"
#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/radix_heap.h"
#include "grid/reach.h"
#include "grid/sight.h"
#include "grid/terrain.h"
#include "support/bits.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

struct AnyAngleFlood {
    Buffer<double> distances;  // by node in the reach, with either sign; infinite where unreached
    Parents parents;
};

// Its interface is AStar's, which astar/astar.h describes.
class ThetaStar {
public:
    using Outcome = AStar::Outcome;

    explicit ThetaStar(const Terrain& terrain, Use use = Use::kDense);

    static AnyAngleFlood flood(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                               Monitor& monitor);

    void begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit, Monitor& monitor);
    Outcome run(std::uint64_t budget, Monitor& monitor);
    void clear();

    [[nodiscard]] Key lower_bound() const { return heap_.key(); }
    [[nodiscard]] std::size_t frontier_size() const { return heap_.size() + overdue_.size(); }
    [[nodiscard]] Route route(Wanted wanted, Monitor& monitor) const;
    // Tells whether a limit has made any search leave out a cell and go on, since the last call.
    bool take_has_pruned() { return std::exchange(has_pruned_, false); }

    template <class Visit>
    void for_each_reached(Monitor& monitor, const Visit& visit) const {
        log_.for_each_candidate(monitor, [&](Node node) {
            if (parents_[node] != 0) visit(node);
        });
    }

private:
    template <class Costs, class Instructions>
    class Loop;

    void set_unit(double unit);
    void add_source(Node node, Key key);
    void go_on_from(const Settled& settled, Monitor& monitor);
    [[nodiscard]] Key key_at(const Cell& cell, double distance) const;
    void enqueue(Key key, Node node);
    void reach_straight(Node node);

    // Returns the distance by one leg from the view's source, which must see the node.
    template <class Costs>
    [[nodiscard]] double straight_distance(Node node, const Cell& cell, const Costs& costs) const {
        const Offset offset = offset_between(cell, view_->cell);
        const double mean_cost =
            view_->is_plain[node] ? costs[node] : Segment(*terrain_, node, offset).mean_cost(costs);
        return metric_.length(offset) * mean_cost - distances_[view_->source];
    }

    const Terrain* terrain_;  // of the latest search
    const Lattice* lattice_;
    Heuristic heuristic_;
    Nodes goals_;
    Bits is_goal_;

    Metric metric_;                     // in units
    std::array<double, 28> lengths_{};  // by move, in units; one spare for vector reads
    double keys_per_unit_ = 1;
    double limit_ = kInfinity;

    RadixHeap heap_;
    // Settling a cell may lower its distance, so its neighbours' keys may lie below the radix
    // heap's current key, which that heap cannot take. They wait here, and are popped first.
    using Entry = std::pair<Key, Node>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> overdue_;

    Buffer<double> distances_;  // negated once the cell is settled
    Parents parents_;
    NodeLog log_;
    Key last_key_ = 0;
    Node found_ = 0;
    bool has_pruned_ = false;
    std::unique_ptr<View> view_;  // in a flood from one source
};

}  // namespace voxpath
