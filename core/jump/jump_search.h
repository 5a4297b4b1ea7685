// Jump point search from one end of a route. jump_search.cpp has the method.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/radix_heap.h"
#include "grid/terrain.h"
#include "jump/jumps.h"
#include "jump/plane_bits.h"
#include "jump/plane_goals.h"
#include "support/monitor.h"

namespace voxpath {

enum class JumpOutcome : std::uint8_t { kFound, kNoRoute, kUnfinished };

class JumpSearch {
public:
    // Tells whether jumps are exact here: on a flat grid without costs or sheared diagonals.
    static bool is_exact_on(const Terrain& terrain);

    JumpSearch(const Terrain& terrain, PlaneBits& bits);

    // Drops any earlier search. A route may be found a little past the limit, but none within it is
    // missed.
    void begin(Nodes starts, Nodes goals, double limit);
    // Goes on until the search ends or has done this much more work.
    JumpOutcome run(std::uint64_t budget, Monitor& monitor);

    // Since `begin`, in cells that it swept or tried to queue.
    [[nodiscard]] std::uint64_t work() const { return work_; }
    [[nodiscard]] std::size_t jump_point_count() const { return points_.size(); }
    // The least f-value in the queue. No route is shorter.
    [[nodiscard]] Key lower_bound() const { return heap_.key(); }
    // Call this only after kFound.
    [[nodiscard]] Route route(Wanted wanted, Monitor& monitor) const;

private:
    using Index = std::uint32_t;  // into points_

    struct JumpPoint {
        Key distance;
        Point point;
        Index parent;  // a start is its own
        std::uint8_t move;
        bool is_settled;
    };

    void offer_direct_route(const Point& goal);
    template <PlaneRule kRule>
    JumpOutcome settle_in_order(std::uint64_t budget, Monitor& monitor);
    [[nodiscard]] JumpBounds bounds_at(Key key) const;
    [[nodiscard]] Key open_distance(std::int64_t rows, std::int64_t columns) const;
    [[nodiscard]] Key estimate(const Point& point) const;
    void offer(const Successor& next, Key distance, Index parent);
    Index& slot_of(const Point& point);
    void grow_table();

    PlaneBits& bits_;
    PlaneRule rule_;
    // The lengths of a step down, to the right and diagonally: in the world, and as keys.
    std::array<double, 3> lengths_{};
    std::array<Key, 3> keys_{};
    double keys_per_length_;

    PlaneGoals goals_;
    RadixHeap heap_;  // of indices
    std::vector<JumpPoint> points_;
    // A hash table with linear probing, of 1 + each point's index. Its size is a power of two.
    std::vector<Index> table_;
    int hash_shift_ = 0;
    Key first_key_ = 0;
    Key last_key_ = 0;
    std::uint64_t work_ = 0;
    Index found_ = 0;
};

}  // namespace voxpath
