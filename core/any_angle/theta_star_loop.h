// The loop of the any-angle search, a variant of Lazy Theta* (Nash, Koenig and Tovey, 2010). A
// cell's parent is the waypoint before it, which may be far away, and a leg is the segment between
// them.
//
// A cell is queued at the distance of a grid step from one of its 26 neighbours. When it is popped,
// it tries the parents of its settled neighbours, best first, and takes one that it sees.
//
// So every distance is that of a legal route. None is longer than with 26 neighbours, by the usual
// argument for Dijkstra's algorithm: on the shortest such route, the first cell that is not yet
// settled is queued at no more than its distance along it, and the queue always gives the least.
//
// Most segments need not be walked. If a parent sees the four cells around the segment in some
// plane, it sees all between them too, since no cell of rock fits between those four segments.
//
// That misses a line of sight which no neighbour shares. So a flood from one source knows from
// view.h what the source sees, and a route is shortened afterwards by corridor.h.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "any_angle/departure.h"
#include "any_angle/theta_star.h"
#include "grid/row_steps.h"
#include "grid/sight.h"
#include "support/processor.h"

namespace voxpath {

template <class Test>
MoveSet moves_passing(const Test& test) {
    MoveSet moves = 0;
    for (Move move = 0; move < 27; ++move) moves |= MoveSet{test(move)} << move;
    return moves;
}

// The parents of the cells around a node, by move.
struct ParentsAround {
    alignas(32) std::array<Node, 32> parents{};

    [[nodiscard]] MoveSet with(Plain /*tag*/, Node parent) const {
        return moves_passing([&](Move move) { return parents[move] == parent; });
    }
#ifdef VOXPATH_AVX2
    [[nodiscard]] VOXPATH_AVX2 MoveSet with(Avx2 /*tag*/, Node parent) const {
        const __m256i wanted = _mm256_set1_epi32(static_cast<int>(parent));
        MoveSet moves = 0;
        for (int first = 0; first < 32; first += 8) {
            const auto* const eight = reinterpret_cast<const __m256i*>(&parents[first]);
            const __m256i is_same = _mm256_cmpeq_epi32(_mm256_load_si256(eight), wanted);
            moves |= static_cast<MoveSet>(_mm256_movemask_ps(_mm256_castsi256_ps(is_same)))
                     << first;
        }
        return moves;
    }
#endif
};

template <class Costs, class Instructions>
class ThetaStar::Loop {
public:
    Loop(ThetaStar& search, const Costs& costs, Monitor& monitor)
        : search_(search),
          steps_(search.terrain_->steps()),
          costs_(costs),
          distances_(search.distances_),
          parents_(search.parents_),
          monitor_(monitor) {}

    Outcome find_goal(std::uint64_t budget) {
        for (std::uint64_t left = budget; left > 0;) {
            if (search_.overdue_.empty() && !search_.heap_.advance()) {
                return search_.heap_.key() > search_.last_key_ ? Outcome::kGivenUp
                                                               : Outcome::kTrapped;
            }
            if (!kHasCosts && search_.heap_.key() > search_.last_key_) return Outcome::kGivenUp;
            const Node node = pop();
            if (!settle<true>(node)) continue;
            if (search_.is_goal_[node]) {
                search_.found_ = node;
                run_on();
                return Outcome::kFound;
            }
            --left;
        }
        return Outcome::kUnfinished;
    }

    void flood() {
        RadixHeap& heap = search_.heap_;
        std::vector<Node> batch;
        while (heap.advance()) {
            RadixHeap::Bucket& bucket = heap.bucket(heap.key());
            batch.clear();
            heap.pool().pop_many(bucket, tuning.batch_size,
                                 [&](Node node) { batch.push_back(node); });
            is_thin_ = batch.size() < 4 * kLookAhead;
            for (std::size_t at = 0; at < batch.size(); ++at) {
                if (at + kLookAhead < batch.size()) prefetch_around(batch[at + kLookAhead]);
                settle<false>(batch[at]);
                while (!search_.overdue_.empty()) settle<false>(pop_overdue());
            }
        }
    }

private:
    static constexpr bool kHasCosts = !std::is_same_v<Costs, NoCosts>;
    // With uneven spacing the four cells in the nearest plane may not be settled yet, but those
    // this many cells nearer to the parent nearly always are.
    static constexpr std::int64_t kSecondPlane = 4;
    // A flood is not straightened afterwards, so it walks farther than a route's search.
    static constexpr std::int64_t kLongestWalkInFlood = 4096;
    // A route's search pops this many cells after the goal, to show the corridor more ways.
    static constexpr int kPopsPastGoal = 150;
    static constexpr std::size_t kLookAhead = 6;

    struct Candidate {
        double distance;
        Node parent;
        Offset offset;
    };

    void run_on() {
        search_.last_key_ = ~Key{0};  // the route must not depend on the limit
        for (int left = kPopsPastGoal; left > 0; --left) {
            if (search_.overdue_.empty() && !search_.heap_.advance()) return;
            settle<true>(pop());
        }
    }

    Node pop() { return search_.overdue_.empty() ? search_.heap_.pop() : pop_overdue(); }

    Node pop_overdue() {
        const Node node = search_.overdue_.top().second;
        search_.overdue_.pop();
        return node;
    }

    // Returns false if the node was settled already.
    template <bool kHasGoals>
    bool settle(Node node) {
        if (std::signbit(distances_[node])) return false;
        const Cell cell = search_.lattice_->cell_of(node);
        const MoveSet open = steps_.surroundings(search_.lattice_->open(), node);
        const MoveSet legal = steps_.legal_moves(open);
        ParentsAround around;
        for (Move first = 0; first < 27; first += 3) {
            std::memcpy(&around.parents[first], &parents_[node + steps_.offsets[first + 1] - 1],
                        4 * sizeof(Node));
        }
        choose_leg<kHasGoals>(node, cell, around, legal);

        const double here = distances_[node];
        distances_[node] = -here;
        monitor_.reached(1);
        if (!is_worth_expanding<kHasGoals>(node, cell, here)) {
            search_.has_pruned_ = true;
            return true;
        }
        const MoveSet unreached = around.with(Instructions{}, 0);
        const MoveSet improving = (unreached | improved_around(Instructions{}, node, here)) & legal;
        for_each_bit(improving, [&](Move move) {
            const Node next = steps_.after(node, move);
            const double before = distances_[next];
            const double distance = distance_via(node, here, move);
            const bool is_new = (unreached >> move & 1) != 0;
            distances_[next] = distance;
            parents_[next] = node;
            if constexpr (kHasGoals) {
                if (is_new) search_.log_.add(next);
                search_.enqueue(search_.key_at(moved(cell, move), distance), next);
            } else {
                // Until a cell is reached, its distance holds the view's lower bound, or 0.
                if (kHasCosts && is_new && before > 0 && before <= distance * kLooseTie)
                    search_.view_->is_promising.set(next);
                const Key key = key_of(distance * search_.keys_per_unit_);
                const bool is_queued = !is_new && key == key_of(before * search_.keys_per_unit_);
                if (!is_queued) search_.enqueue(key, next);
                // A thin frontier reaches this node soon, and passages tend to run straight on.
                if (is_thin_) prefetch_around(next + steps_.offsets[move]);
            }
        });
        return true;
    }

    // With costs, a cell that is past the limit may pass a better parent on to one that is not.
    template <bool kHasGoals>
    [[nodiscard]] bool is_worth_expanding(Node node, const Cell& cell, double here) const {
        if constexpr (kHasGoals) {
            return !kHasCosts || search_.heap_.key() <= search_.last_key_ ||
                   search_.heuristic_.key_past(search_.heuristic_.straight_line(cell)) <=
                       search_.last_key_;
        }
        if (!kHasCosts || here <= search_.limit_) return here <= search_.limit_;
        const Offset leg = offset_between(cell, search_.lattice_->cell_of(parents_[node]));
        const double at_least_cost = search_.metric_.length(leg) * search_.terrain_->least_cost();
        return at_least_cost - distances_[parents_[node]] <= search_.limit_;
    }

    template <bool kHasGoals>
    void choose_leg(Node node, const Cell& cell, const ParentsAround& around, MoveSet legal) {
        const View* const view = kHasGoals ? nullptr : search_.view_.get();
        const bool is_plain = view != nullptr && view->is_plain[node];
        // Nothing can beat a straight leg through the cheapest cells.
        const bool is_cheapest = !kHasCosts || costs_[node] == search_.terrain_->least_cost();
        if (is_plain && is_cheapest && try_straight(node, cell)) return;
        choose_parent(node, cell, around, settled_around(Instructions{}, node), legal,
                      kHasGoals ? kLongestWalkedLeg : kLongestWalkInFlood);
        if (kHasCosts && view != nullptr && (is_plain || view->is_promising[node]))
            try_straight(node, cell);
    }

    // Takes the leg from the view's source, unless that is longer.
    bool try_straight(Node node, const Cell& cell) {
        const double straight = search_.straight_distance(node, cell, costs_);
        if (straight > distances_[node] * kTie) return false;
        distances_[node] = std::min(straight, distances_[node]);
        parents_[node] = search_.view_->source;
        return true;
    }

    void choose_parent(Node node, const Cell& cell, const ParentsAround& around, MoveSet settled,
                       MoveSet legal, std::int64_t longest_walk) {
        // A parent that is known to be visible is taken at once. The others are tried afterwards,
        // best first, since walking a segment is slow.
        const double by_step = distances_[node];
        Node chosen = parents_[node];
        double least = chosen == node ? by_step / kTie : by_step * kTie;  // a source wins a tie
        std::size_t count = 0;
        for (MoveSet left = settled & legal; left != 0;) {
            const Node parent = around.parents[std::countr_zero(left)];
            const MoveSet sharing = around.with(Instructions{}, parent);
            left &= ~sharing;
            const Offset offset = offset_between(cell, search_.lattice_->cell_of(parent));
            const Departure departure = departure_along(offset);
            // A parent that no cell along the segment has chosen is seldom both visible and best.
            if ((departure.around & sharing) == 0 || (departure.first_move & legal) == 0) continue;
            // Wide sight needs room for a step to each of those cells. Past them, the proof holds.
            if ((departure.around & ~legal) != 0 && search_.terrain_->rules().wide_sight) continue;
            const double distance = distance_via(parent, node, offset);
            if (distance > least) continue;
            if (kHasCosts || (departure.around & ~sharing) == 0) {
                std::tie(least, chosen) = std::pair(distance, parent);
            } else {
                candidates_[count++] = {distance, parent, offset};
            }
        }
        while (count > 0) {
            Candidate& best = *std::ranges::min_element(
                candidates_.begin(), candidates_.begin() + count, {}, &Candidate::distance);
            if (best.distance > least) break;
            if (sees(node, best.parent, best.offset, longest_walk)) {
                std::tie(least, chosen) = std::pair(best.distance, best.parent);
                break;
            }
            best = candidates_[--count];
        }
        parents_[node] = chosen;
        distances_[node] = std::min(least, by_step);
    }

    // Returns the distance by a leg from a settled parent, whose own distance is stored negated. It
    // checks the line of sight only if there are costs.
    [[nodiscard]] double distance_via(Node parent, Node node, const Offset& offset) const {
        double length = search_.metric_.length(offset);
        if constexpr (kHasCosts) {
            if (longest_run(offset) > kLongestCostedLeg) return kInfinity;
            length *= Segment(*search_.terrain_, node, offset).mean_cost(costs_);
            monitor_.worked(1);
        }
        return length - distances_[parent];
    }

    [[nodiscard]] double distance_via(Node node, double here, Move move) const {
        const Node next = steps_.after(node, move);
        return here + step_length(search_.lengths_[move], costs_[node], costs_[next]);
    }

    [[nodiscard]] bool sees(Node node, Node parent, const Offset& offset,
                            std::int64_t longest_walk) const {
        const Segment segment(*search_.terrain_, node, offset);
        const std::int64_t longest = longest_run(offset);
        if (longest > 3 * kSecondPlane &&
            has_parent_in_second_plane(node, parent, offset, longest)) {
            return segment.is_clear_for(kSecondPlane);
        }
        if (longest > longest_walk) return false;
        monitor_.worked(longest);
        return segment.is_clear();
    }

    [[nodiscard]] bool has_parent_in_second_plane(Node node, Node parent, const Offset& offset,
                                                  std::int64_t longest) const {
        std::ptrdiff_t corner = node;
        std::array<std::ptrdiff_t, 3> across{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::ptrdiff_t stride = search_.lattice_->strides()[axis];
            const std::int64_t run = kSecondPlane * offset[axis];
            corner += run / longest * stride;
            if (run % longest != 0) across[axis] = run < 0 ? -stride : stride;
        }
        const auto [a, b, c] = across;  // one at least is 0
        const auto has_it = [&](std::ptrdiff_t part) { return parents_[corner + part] == parent; };
        return has_it(0) && has_it(a + b + c) && has_it(a) && has_it(b) && has_it(c);
    }

    [[nodiscard]] MoveSet settled_around(Plain /*tag*/, Node node) const {
        return moves_passing(
            [&](Move move) { return std::signbit(distances_[steps_.after(node, move)]); });
    }

    // Returns the queued neighbours that a step from this node would improve.
    [[nodiscard]] MoveSet improved_around(Plain /*tag*/, Node node, double here) const {
        return moves_passing([&](Move move) {
            return distance_via(node, here, move) < distances_[steps_.after(node, move)];
        });
    }

#ifdef VOXPATH_AVX2
    [[nodiscard]] VOXPATH_AVX2 MoveSet settled_around(Avx2 /*tag*/, Node node) const {
        MoveSet moves = 0;
        for (Move first = 0; first < 27; first += 3) {
            const __m256d row = four_from(distances_, node + steps_.offsets[first + 1] - 1);
            moves |= (_mm256_movemask_pd(row) & 7U) << first;
        }
        return moves;
    }

    [[nodiscard]] VOXPATH_AVX2 MoveSet improved_around(Avx2 /*tag*/, Node node, double here) const {
        MoveSet moves = 0;
        for (Move first = 0; first < 27; first += 3) {
            const std::size_t left = node + steps_.offsets[first + 1] - 1;
            moves |= improved_in_row(&search_.lengths_[first], costs_, distances_, node, left, here)
                     << first;
        }
        return moves;
    }
#endif

    void prefetch_around(std::size_t node) const {
        for (Move middle = 1; middle < 27; middle += 3) {
            distances_.prefetch(node + steps_.offsets[middle]);
            parents_.prefetch(node + steps_.offsets[middle]);
            costs_.prefetch(node + steps_.offsets[middle]);
        }
    }

    ThetaStar& search_;
    const Steps& steps_;
    const Costs& costs_;
    Buffer<double>& distances_;
    Parents& parents_;
    Monitor& monitor_;
    std::array<Candidate, 27> candidates_;
    bool is_thin_ = false;
};

}  // namespace voxpath
