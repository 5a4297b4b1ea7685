// Finds one shortest route on a flat grid by jump point search (Harabor and Grastien, 2011 and
// 2014): A* that queues only the cells at which a route may have to turn. jumps.h finds those.
//
// Distances are integers, so routes of equal length tie exactly, and the newest goes first. Jump
// points are few and far apart, so they are kept in a hash table, which takes no memory for the
// cells between them.
#include "jump/jump_search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "support/processor.h"

namespace voxpath {
namespace {

// The key of the shortest step. Rounding the others adds less than 1e-9 to a route's length.
constexpr Key kUnit = Key{1} << 31;
// Up to here a diagonal step stays longer than either side, even when it is rounded.
constexpr double kMostUneven = 1e4;
// Longer scans save few jump points, and waste more beside a route through open space.
constexpr int kMostWords = 8;
// The direct route is tested cell by cell, so a long query skips it and scans by words.
constexpr std::int32_t kLongestDirectRoute = 128;
constexpr int kFirstTableBits = 8;

constexpr Move move_along(int axis) { return kStay + kMoveStrides[axis]; }

// `count` equal steps. Their kind is an index into JumpSearch's lengths.
struct Run {
    int kind;
    Point step;
    std::int32_t count;
};

// Returns the runs that make up a jump, in order: diagonal, then up or down, then sideways.
std::array<Run, 3> runs_between(const Point& from, const Point& to, PlaneRule rule) {
    const Point sign{to[0] < from[0] ? -1 : 1, to[1] < from[1] ? -1 : 1};
    const Point span{std::abs(to[0] - from[0]), std::abs(to[1] - from[1])};
    const std::int32_t both = rule == PlaneRule::kFour ? 0 : std::min(span[0], span[1]);
    return {
        {{2, sign, both}, {0, {sign[0], 0}, span[0] - both}, {1, {0, sign[1]}, span[1] - both}}};
}

}  // namespace

bool JumpSearch::is_exact_on(const Terrain& terrain) {
    const std::optional<PlaneAxes> axes = plane_axes(terrain.lattice().shape());
    if (!axes || terrain.has_costs() || terrain.rules().any_angle) return false;
    if (terrain.steps().has_diagonals && terrain.metric().is_sheared()) return false;
    const auto [shorter, longer] =
        std::minmax(terrain.metric().sides()[(*axes)[0]], terrain.metric().sides()[(*axes)[1]]);
    // Within this size, a point fits 32 bits with room to spare, and any f-value fits a key.
    const auto nodes = static_cast<double>(terrain.lattice().size());
    return longer <= kMostUneven * shorter && nodes * (longer / shorter) < 0x1p31;
}

JumpSearch::JumpSearch(const Terrain& terrain, PlaneBits& bits) : bits_(bits), rule_(bits.rule()) {
    const ByMove<double>& lengths = terrain.steps().lengths;
    const Move down = move_along(bits.axes()[0]);
    const Move right = move_along(bits.axes()[1]);
    lengths_ = {lengths[down], lengths[right], lengths[down + right - kStay]};
    const double shortest = std::min(lengths_[0], lengths_[1]);
    keys_per_length_ = kUnit / shortest;
    for (int kind = 0; kind < 3; ++kind) keys_[kind] = key_of(lengths_[kind] / shortest * kUnit);
    if (rule_ == PlaneRule::kFour) keys_[2] = keys_[0] + keys_[1];
}

void JumpSearch::begin(Nodes starts, Nodes goals, double limit) {
    heap_.clear();
    points_.clear();
    table_.assign(std::size_t{1} << kFirstTableBits, 0);
    hash_shift_ = 64 - kFirstTableBits;
    work_ = 0;
    goals_.assign(bits_, goals);
    const double most = limit * keys_per_length_ * (1 + 1e-9);
    last_key_ = most < 0x1p63 ? static_cast<Key>(most) : ~Key{0};
    for (const Node start : starts)
        offer({bits_.point_of(start), kStay}, 0, static_cast<Index>(points_.size()));
    heap_.advance();
    first_key_ = heap_.key();
    if (starts.size() == 1 && goals.size() == 1 && !points_.empty())
        offer_direct_route(bits_.point_of(goals[0]));
}

// No route beats the heuristic's own, so if that is open, it spares a short query all its scans.
void JumpSearch::offer_direct_route(const Point& goal) {
    const Point start = points_[0].point;
    const Point span{std::abs(goal[0] - start[0]), std::abs(goal[1] - start[1])};
    if (std::max(span[0], span[1]) > kLongestDirectRoute) return;
    const Lattice& lattice = bits_.lattice();
    const Bits& open = lattice.open();
    std::int64_t node = lattice.node_of(bits_.cell_of(start));
    for (const Run& run : runs_between(start, goal, rule_)) {
        const std::int64_t down = run.step[0] * std::int64_t{lattice.strides()[bits_.axes()[0]]};
        const std::int64_t right = run.step[1] * std::int64_t{lattice.strides()[bits_.axes()[1]]};
        const bool needs_open_box = run.kind == 2 && rule_ == PlaneRule::kEightNeedingOpenBox;
        for (std::int32_t taken = 0; taken < run.count; ++taken, node += down + right) {
            if (!open[node + down + right]) return;
            if (needs_open_box && !(open[node + down] && open[node + right])) return;
        }
    }
    offer({goal, kStay}, open_distance(span[0], span[1]), 0);
}

JumpOutcome JumpSearch::run(std::uint64_t budget, Monitor& monitor) {
    if (rule_ == PlaneRule::kFour) return settle_in_order<PlaneRule::kFour>(budget, monitor);
    if (rule_ == PlaneRule::kEightCuttingCorners)
        return settle_in_order<PlaneRule::kEightCuttingCorners>(budget, monitor);
    return settle_in_order<PlaneRule::kEightNeedingOpenBox>(budget, monitor);
}

template <PlaneRule kRule>
JumpOutcome JumpSearch::settle_in_order(std::uint64_t budget, Monitor& monitor) {
    return with_best_instructions([&](auto) {
        Jumps<kRule> jumps(bits_, goals_);
        for (const std::uint64_t end = work_ + budget; work_ < end;) {
            if (!heap_.advance()) return JumpOutcome::kNoRoute;
            const Index index = heap_.pop();
            const JumpPoint here = points_[index];
            if (here.is_settled) continue;
            points_[index].is_settled = true;
            if (goals_.holds(here.point)) {
                found_ = index;
                return JumpOutcome::kFound;
            }
            const JumpBounds bounds = bounds_at(heap_.key());
            bits_.prepare_around(here.point, bounds.words);
            const std::uint64_t swept = jumps.cells_swept();
            const std::span<const Successor> successors = jumps.from(here.point, here.move, bounds);
            for (const Successor& next : successors) {
                const Key jump = open_distance(std::abs(next.point[0] - here.point[0]),
                                               std::abs(next.point[1] - here.point[1]));
                offer(next, here.distance + jump, index);
            }
            const std::uint64_t work = 1 + successors.size() + jumps.cells_swept() - swept;
            work_ += work;
            monitor.reached(work);
        }
        return JumpOutcome::kUnfinished;
    });
}

// A scan need not be much longer than the route. A sweep may stray about as far as the route is
// known to, so that it covers few cells that plain A* would have left alone.
JumpBounds JumpSearch::bounds_at(Key key) const {
    return {static_cast<int>(std::min<Key>(1 + key / kUnit / 64, kMostWords)),
            static_cast<int>(std::min<Key>(1 + (key - first_key_) / kUnit, kLongestSweep))};
}

// The octile distance, or with 4 neighbours the Manhattan distance.
Key JumpSearch::open_distance(std::int64_t rows, std::int64_t columns) const {
    const std::int64_t both = std::min(rows, columns);
    return (rows - both) * keys_[0] + (columns - both) * keys_[1] + both * keys_[2];
}

Key JumpSearch::estimate(const Point& point) const {
    return open_distance(goals_.gap(point, 0), goals_.gap(point, 1));
}

void JumpSearch::offer(const Successor& next, Key distance, Index parent) {
    Index& slot = slot_of(next.point);
    if (slot != 0 && points_[slot - 1].distance <= distance) return;
    const Key key = distance + estimate(next.point);
    if (key > last_key_) return;
    if (slot == 0) {
        points_.emplace_back();
        slot = static_cast<Index>(points_.size());
    }
    points_[slot - 1] = {distance, next.point, parent, static_cast<std::uint8_t>(next.move), false};
    heap_.push(key, slot - 1);
    if (2 * points_.size() > table_.size()) grow_table();
}

// Returns the slot that holds a point, or the empty one where it belongs.
JumpSearch::Index& JumpSearch::slot_of(const Point& point) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;  // Fibonacci hashing
    const auto word = std::bit_cast<std::uint64_t>(point);
    for (std::size_t at = word * kGoldenRatio >> hash_shift_;;
         at = (at + 1) & (table_.size() - 1)) {
        Index& slot = table_[at];
        if (slot == 0 || std::bit_cast<std::uint64_t>(points_[slot - 1].point) == word) return slot;
    }
}

void JumpSearch::grow_table() {
    table_.assign(4 * table_.size(), 0);
    hash_shift_ -= 2;
    for (Index index = 0; index < points_.size(); ++index)
        slot_of(points_[index].point) = index + 1;
}

Route JumpSearch::route(Wanted wanted, Monitor& monitor) const {
    // Calls visit(index into lengths_, step, count) for each straight run, from the goal back.
    const auto for_each_run = [&](const auto& visit) {
        for (Index index = found_; points_[index].parent != index; index = points_[index].parent) {
            const auto runs =
                runs_between(points_[points_[index].parent].point, points_[index].point, rule_);
            for (const Run& run : {runs[2], runs[1], runs[0]}) visit(run.kind, run.step, run.count);
            monitor.worked(1);
        }
    };
    std::array<std::size_t, 3> counts{};
    for_each_run(
        [&](int kind, const Point& /*step*/, std::int32_t count) { counts[kind] += count; });
    std::size_t left = counts[0] + counts[1] + counts[2];
    // Equal steps are counted together, so that routes which tie have one length, bit for bit.
    if (lengths_[0] == lengths_[1]) counts = {counts[0] + counts[1], 0, counts[2]};
    Route route;
    for (int kind = 0; kind < 3; ++kind)
        route.length += static_cast<double>(counts[kind]) * lengths_[kind];
    if (wanted == Wanted::kLength) return route;

    route.cells = Buffer<Route::Waypoint>::uninitialised(left + 1);
    Route::Waypoint cell = route.cells[left] =
        Route::waypoint(bits_.cell_of(points_[found_].point));
    for_each_run([&](int /*kind*/, const Point& step, std::int32_t count) {
        const Route::Waypoint change = Route::waypoint(bits_.cell_of(step));
        for (; count > 0; --count) {
            cell = {cell[0] - change[0], cell[1] - change[1], cell[2] - change[2]};
            route.cells[--left] = cell;
        }
    });
    return route;
}

}  // namespace voxpath
