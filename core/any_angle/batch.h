// Settles some cells together, by a variant of Lazy Theta* (Nash, Koenig and Tovey, 2010). A cell's
// parent is the waypoint before it, which may be far away, and a leg is the segment between them.
//
// A cell is queued at the distance of a grid step from one of its 26 neighbours. When it is popped,
// it tries the parents of some settled neighbours, and takes the best that it sees.
//
// So every distance is that of a legal route. None is longer than with 26 neighbours, by the usual
// argument for Dijkstra's algorithm: on the shortest such route, the first cell that is not yet
// settled is queued at no more than its distance along it, and cells are popped only within one
// step of the least in the queue.
//
// Most segments need not be walked. If a parent sees the four cells around the segment in some
// plane, it sees all between them too, since no cell of rock fits between those four segments.
//
// That misses a line of sight which no neighbour shares. So a flood from one source knows from
// view.h what the source sees, and a route is shortened afterwards by corridor.h.
//
// Which parents a cell keeps cannot be predicted. So each test is a pass over a list, which writes
// every entry and counts only those that pass, and has no branch for the processor to guess.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "any_angle/departure.h"
#include "any_angle/leg_table.h"
#include "any_angle/neighbourhood.h"
#include "any_angle/tree.h"
#include "grid/sight.h"
#include "support/monitor.h"

namespace voxpath {

// With uneven spacing the four cells in the nearest plane may not be settled yet, but those this
// many cells nearer to the parent nearly always are.
inline constexpr std::int64_t kSecondPlane = 4;

// The neighbours whose parents a cell tries, by the move back along the step that queued it: those
// that share a face with either end of that step. Asking all 26 would gain about 0.01%.
inline constexpr std::array<MoveSet, 33> kAsked = [] {
    std::array<MoveSet, 33> asked{};
    asked.fill(~MoveSet{0});  // for a source, which has no such step
    for (Move back = 0; back < 27; ++back) {
        const auto is_beside = [&](const Delta& delta) {
            int squared = 0;
            for (int axis = 0; axis < 3; ++axis) {
                const int apart = delta[axis] - kDeltas[back][axis];
                squared += apart * apart;
            }
            return squared <= 1;
        };
        asked[back] = kFaces | moves_where(is_beside);
    }
    return asked;
}();

// Two bounds on a leg's longest run.
struct Walks {
    std::int64_t longest_whole;  // past this, the second plane is tried first; over kSecondPlane
    std::int64_t longest;        // past this, only the second plane can show that a leg is clear
};

bool sees_by_walking(const Tree& tree, Node node, Node parent, const Offset& offset, Walks walks,
                     Monitor& monitor);

template <class Costs, class Instructions, std::size_t kCapacity>
class Batch {
public:
    struct Member {
        Node node;
        Node parent;
        MoveSet legal;
        MoveSet untried;  // the neighbours whose parents it may yet take
        double by_step;
        double least;  // what a leg must match
        Cell cell;

        [[nodiscard]] double distance() const { return std::min(least, by_step); }
    };

    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the lists are written before use.
    Batch(Tree& tree, const Costs& costs, LegTable& legs, Walks walks, Monitor& monitor)
        : tree_(tree),
          lattice_(tree.terrain->lattice()),
          steps_(tree.terrain->steps()),
          costs_(costs),
          legs_(legs),
          walks_(walks),
          is_wide_sight_(tree.terrain->rules().wide_sight),
          monitor_(monitor) {}

    [[nodiscard]] std::span<Member> members() { return {members_.data(), size_}; }

    // Asks for the memory of the first batch, since no earlier one has.
    void prefetch(Nodes first) {
        upcoming_ = first;
        for (std::size_t at = 0; at < first.size(); ++at) {
            prefetch_around(at, tree_.distances);
            prefetch_the_rest(at);
        }
    }

    // Takes up to kCapacity cells that are not settled yet. The next batch may take `upcoming`.
    void begin(Nodes nodes, Nodes upcoming) {
        size_ = nodes.size();
        upcoming_ = upcoming;
        for (std::size_t at = 0; at < size_; ++at) {
            prefetch_around(at, tree_.distances);
            Member& member = members_[at];
            const Node node = member.node = nodes[at];
            member.parent = tree_.parents[node];
            member.legal = steps_.legal_moves(steps_.surroundings(lattice_.open(), node));
            const MoveSet back = tree_.shifts.with(Instructions{}, member.parent - node);
            member.untried = member.legal & kAsked[std::countr_zero(back & steps_.allowed)] &
                             settled_around(Instructions{}, steps_, tree_.distances, node);
            member.by_step = tree_.distances[node];
            member.least = member.by_step * (member.parent == node ? 1 / kTie : kTie);
            member.cell = lattice_.cell_of(node);
        }
    }

    void choose_parents() {
        if (kCapacity == 1 || size_ < kLeastForPasses) {
            for (Member& member : members()) choose_parent_alone(member);
            return;
        }
        std::size_t count = list_parents();
        count = keep_those_in_line(count);
        count = keep_shorter(count);
        count = take_those_known_to_be_seen(count);
        // Walking is slow, so each cell walks its best leg first.
        while (count > 0) count = walk_best(count);
    }

    void settle() {
        for (const Member& member : members()) {
            tree_.parents[member.node] = member.parent;
            tree_.distances[member.node] = -member.distance();
        }
        monitor_.reached(size_);
    }

    [[nodiscard]] MoveSet steps_to_try(const Member& member) const {
        prefetch_the_rest(&member - members_.data());
        return member.legal & improved_around(Instructions{}, steps_, tree_.lengths, costs_,
                                              tree_.distances, member.node);
    }

private:
    static constexpr bool kHasCosts = !std::is_same_v<Costs, NoCosts>;
    static constexpr std::size_t kMostCandidates = 26 * kCapacity + 1;
    static constexpr std::size_t kLeastForPasses = 4;
    using Number = std::uint16_t;

    struct Candidate {
        Offset offset;
        double distance;
        LegTable::List list;
        Node parent;
        MoveSet sharing;  // the neighbours that have this parent
        Number member;
        bool is_seen;
    };

    template <class Values>
    void prefetch_around(std::size_t at, const Values& values) const {
        if (at >= upcoming_.size()) return;
        for (Move middle = 1; middle < 27; middle += 3) {
            values.prefetch(upcoming_[at] + steps_.offsets[middle] - 1);
            values.prefetch(upcoming_[at] + steps_.offsets[middle] + 1);
        }
    }

    void prefetch_the_rest(std::size_t at) const {
        if (at >= upcoming_.size()) return;
        prefetch_around(at, tree_.parents);
        prefetch_around(at, costs_);
        for (Move first = 1; first < 27; first += 9) {
            lattice_.open().prefetch(upcoming_[at] + steps_.offsets[first]);
            lattice_.open().prefetch(upcoming_[at] + steps_.offsets[first + 6]);
        }
    }

    // The same choice by branches, which is quicker where passes would be short.
    void choose_parent_alone(Member& member) {
        if (member.untried == 0) return;
        NodesAround& parents = around_[0];
        parents.read(steps_, tree_.parents, member.node);
        std::size_t count = 0;
        while (member.untried != 0) {
            Candidate& candidate = candidates_[count];
            take_next_parent(parents, member, candidate);
            if (!is_in_line(candidate, member)) continue;
            if constexpr (kHasCosts) candidate.list = legs_.list_for(candidate.offset);
            if (!is_shorter(candidate, member)) continue;
            if (candidate.is_seen) {
                take_if(true, candidate, member);
            } else {
                ++count;
            }
        }
        while (count > 0) {
            const std::span left(candidates_.data(), count);
            Candidate& best = *std::ranges::min_element(left, {}, &Candidate::distance);
            if (best.distance > member.least) return;
            if (kHasCosts ? is_listed_leg_clear(best, member) : sees(best, member)) {
                take_if(true, best, member);
                return;
            }
            best = candidates_[--count];
        }
    }

    static void take_next_parent(const NodesAround& parents, Member& member, Candidate& candidate) {
        candidate.parent = parents.nodes[std::countr_zero(member.untried)];
        candidate.sharing = parents.with(Instructions{}, candidate.parent);
        member.untried &= ~candidate.sharing;
    }

    // A parent that no cell along the segment has chosen is seldom both visible and best.
    bool is_in_line(Candidate& candidate, const Member& member) const {
        const Offset offset = offset_between(member.cell, lattice_.cell_of(candidate.parent));
        const auto [first_move, around] = departure_along(offset);
        candidate.offset = offset;
        candidate.is_seen = (around & ~candidate.sharing) == 0;
        // Wide sight needs room for a step to each of those cells. Past them, the proof holds.
        const MoveSet needed = first_move | (around & (0 - MoveSet{is_wide_sight_}));
        const bool is_too_long = kHasCosts && longest_run(offset) > kLongestShortLeg;
        return (static_cast<int>((around & candidate.sharing) != 0) &
                static_cast<int>((needed & ~member.legal) == 0) & static_cast<int>(!is_too_long)) !=
               0;
    }

    // With costs, the candidate must have its list.
    bool is_shorter(Candidate& candidate, const Member& member) const {
        double length = tree_.metric.length(candidate.offset);
        if constexpr (kHasCosts)
            length *=
                legs_.mean_cost(costs_, std::min(member.node, candidate.parent), candidate.list);
        candidate.distance = length - tree_.distances[candidate.parent];
        return candidate.distance <= member.least;
    }

    [[nodiscard]] bool is_listed_leg_clear(const Candidate& candidate, const Member& member) const {
        return legs_.is_clear(lattice_.open(), std::min(member.node, candidate.parent),
                              candidate.list);
    }

    [[nodiscard]] bool sees(const Candidate& candidate, const Member& member) const {
        return sees_by_walking(tree_, member.node, candidate.parent, candidate.offset, walks_,
                               monitor_);
    }

    // Lists the distinct parents around each member. Each round takes one more from every member.
    std::size_t list_parents() {
        std::array<Number, kCapacity + 1> going;
        std::size_t left = 0;
        for (std::size_t at = 0; at < size_; ++at) {
            going[left] = static_cast<Number>(at);
            left += static_cast<std::size_t>(members_[at].untried != 0);
        }
        for (const Number at : std::span(going.data(), left))
            around_[at].read(steps_, tree_.parents, members_[at].node);
        std::size_t count = 0;
        while (left > 0) {
            for (const Number at : std::span(going.data(), std::exchange(left, 0))) {
                Candidate& candidate = candidates_[count++];
                candidate.member = at;
                take_next_parent(around_[at], members_[at], candidate);
                tree_.distances.prefetch(candidate.parent);
                going[left] = at;
                left += static_cast<std::size_t>(members_[at].untried != 0);
            }
        }
        return count;
    }

    std::size_t keep_those_in_line(std::size_t count) {
        std::size_t kept = 0;
        for (std::size_t at = 0; at < count; ++at) {
            kept_[kept] = static_cast<Number>(at);
            kept += static_cast<std::size_t>(
                is_in_line(candidates_[at], members_[candidates_[at].member]));
        }
        return kept;
    }

    template <class Test>
    std::size_t keep_if(std::size_t count, const Test& test) {
        std::size_t kept = 0;
        for (const Number at : std::span(kept_.data(), count)) {
            kept_[kept] = at;
            kept +=
                static_cast<std::size_t>(test(candidates_[at], members_[candidates_[at].member]));
        }
        return kept;
    }

    std::size_t keep_shorter(std::size_t count) {
        if constexpr (kHasCosts) {
            for (const Number at : std::span(kept_.data(), count))
                candidates_[at].list = legs_.list_for(candidates_[at].offset);
        }
        return keep_if(count, [&](Candidate& candidate, const Member& member) {
            return is_shorter(candidate, member);
        });
    }

    static void take_if(bool is_seen, const Candidate& candidate, Member& member) {
        const std::array<double, 2> distances = {kInfinity, candidate.distance};
        const double distance = distances[static_cast<std::size_t>(is_seen)];
        const Node is_taken = 0 - static_cast<Node>(is_seen & (candidate.distance <= member.least));
        member.parent ^= (member.parent ^ candidate.parent) & is_taken;
        member.least = std::min(distance, member.least);
    }

    std::size_t take_those_known_to_be_seen(std::size_t count) {
        return keep_if(count, [&](const Candidate& candidate, Member& member) {
            if constexpr (!kHasCosts) legs_.prefetch_list_for(candidate.offset);
            take_if(candidate.is_seen, candidate, member);
            return !candidate.is_seen;
        });
    }

    // Walks each member's shortest leg, if it would gain by that, and returns how many are left.
    std::size_t walk_best(std::size_t count) {
        std::array<double, kCapacity> best{};
        for (std::size_t at = 0; at < size_; ++at) best[at] = members_[at].least;
        count = keep_if(count, [&](const Candidate& candidate, const Member& member) {
            best[candidate.member] = std::min(candidate.distance, best[candidate.member]);
            return candidate.distance <= member.least;
        });
        std::array<Number, kCapacity + 1> walked;
        std::size_t walks = 0;
        count = keep_if(count, [&](const Candidate& candidate, const Member& /*member*/) {
            const bool is_best = candidate.distance == best[candidate.member];
            // A second leg of the same length must wait for the next round.
            const std::array<double, 2> next_best = {best[candidate.member], -kInfinity};
            best[candidate.member] = next_best[static_cast<std::size_t>(is_best)];
            walked[walks] = static_cast<Number>(&candidate - candidates_.data());
            walks += static_cast<std::size_t>(is_best);
            return !is_best;
        });
        if constexpr (!kHasCosts) {
            for (const Number at : std::span(walked.data(), std::exchange(walks, 0))) {
                Candidate& candidate = candidates_[at];
                Member& member = members_[candidate.member];
                if (longest_run(candidate.offset) <= kLongestShortLeg) {
                    candidate.list = legs_.list_for(candidate.offset);
                    walked[walks++] = at;
                } else {
                    take_if(sees(candidate, member), candidate, member);
                }
            }
        }
        for (const Number at : std::span(walked.data(), walks)) {
            const Candidate& candidate = candidates_[at];
            Member& member = members_[candidate.member];
            take_if(is_listed_leg_clear(candidate, member), candidate, member);
        }
        return keep_if(count, [](const Candidate& candidate, const Member& member) {
            return candidate.distance < member.least;
        });
    }

    Tree& tree_;
    const Lattice& lattice_;
    const Steps& steps_;
    const Costs& costs_;
    LegTable& legs_;
    Walks walks_;
    bool is_wide_sight_;
    Monitor& monitor_;

    std::size_t size_ = 0;
    Nodes upcoming_;
    std::array<Member, kCapacity> members_;
    std::array<NodesAround, kCapacity> around_;
    std::array<Candidate, kMostCandidates> candidates_;
    std::array<Number, kMostCandidates> kept_;  // the candidates that have passed every test so far
};

}  // namespace voxpath
