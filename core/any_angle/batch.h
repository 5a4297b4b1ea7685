// Chooses the parents of some cells together, by a variant of Lazy Theta* (Nash, Koenig and Tovey,
// 2010). A cell's parent is the waypoint before it, which may be far away, and a leg is the segment
// between them.
//
// A cell is queued at the distance of a grid step from one of its 26 neighbours. When it is popped,
// it tries the parents of some settled neighbours, and takes the best that it sees.
//
// So every distance is that of a legal route. None is longer than with 26 neighbours, by the usual
// argument for Dijkstra's algorithm: on the shortest such route, the first cell that is not yet
// settled is queued at no more than its distance along it, and a cell is popped only when no
// step from another in the queue could shorten its distance.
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

#include "any_angle/candidates.h"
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

// Tests a leg that is not short. If its longest run is over `longest_walked`, only the second plane
// can show that it is clear.
bool sees_by_walking(const Tree& tree, Node node, Node parent, std::int64_t longest_walked,
                     Monitor& monitor);

template <class Costs, class Instructions, std::size_t kCapacity>
class Batch {
public:
    using Number = std::uint16_t;  // of a member, or of a candidate, where 0 is none

    struct Member {
        Node node;
        Node parent;
        MoveSet legal;
        MoveSet untried;  // the neighbours whose parents it may yet take
        double by_step;
        double least;  // what a leg must match
        Number last_candidate;
        Number best_candidate;

        [[nodiscard]] double distance() const { return std::min(least, by_step); }
    };

    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the lists are written before use.
    Batch(Tree& tree, const Costs& costs, LegTable& legs, std::int64_t longest_walked,
          Monitor& monitor)
        : tree_(tree),
          lattice_(tree.terrain->lattice()),
          steps_(tree.terrain->steps()),
          costs_(costs),
          legs_(legs),
          longest_walked_(longest_walked),
          monitor_(monitor) {
        candidates_.test[0] = SightTest::kNone;
    }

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
            member.by_step = tree_.distances[node];
            member.last_candidate = 0;
            take_the_step(member);
            member.legal = steps_.legal_moves(steps_.surroundings(lattice_.open(), node));
            const MoveSet back = tree_.shifts.with(Instructions{}, member.parent - node);
            member.untried = member.legal & kAsked[std::countr_zero(back & steps_.allowed)] &
                             settled_around(Instructions{}, steps_, tree_.distances, node);
            around_[at].read(Instructions{}, steps_, tree_.parents, node);
        }
    }

    void choose_parents() {
        const std::size_t count = list_candidates();
        candidates_.measure(Instructions{}, count, tree_, legs_);
        take_shortest_legs(count);
        make_sure_of_sight();
    }

    [[nodiscard]] MoveSet steps_to_try(const Member& member) const {
        const std::size_t at = &member - members_.data();
        prefetch_the_rest(at);
        const MoveSet unreached = around_[at].with(Instructions{}, 0);
        return member.legal &
               (unreached | improved_around(Instructions{}, steps_, tree_.lengths, costs_,
                                            tree_.distances, member.node, member.distance()));
    }

private:
    static constexpr bool kHasCosts = !std::is_same_v<Costs, NoCosts>;
    static constexpr std::size_t kMostCandidates = 26 * kCapacity;
    template <class T>
    using ByCandidate = std::array<T, 1 + kMostCandidates>;

    template <class T>
    void prefetch_around(std::size_t at, const Buffer<T>& values) const {
        if (at >= upcoming_.size()) return;
        for_each_row_around(steps_, values, upcoming_[at], [](Move /*first*/, const T* row) {
            voxpath::prefetch(reinterpret_cast<std::uintptr_t>(row));
            voxpath::prefetch(reinterpret_cast<std::uintptr_t>(row + 2));
        });
    }

    void prefetch_the_rest(std::size_t at) const {
        if (at >= upcoming_.size()) return;
        prefetch_around(at, tree_.parents);
        if constexpr (kHasCosts) prefetch_around(at, costs_);
        for (Move first = 1; first < 27; first += 9) {
            lattice_.open().prefetch(upcoming_[at] + steps_.offsets[first]);
            lattice_.open().prefetch(upcoming_[at] + steps_.offsets[first + 6]);
        }
    }

    void take_the_step(Member& member) const {
        member.parent = tree_.parents[member.node];
        member.least = member.by_step * (member.parent == member.node ? 1 / kTie : kTie);
        member.best_candidate = 0;
    }

    // Lists the distinct parents around each member. Each pass takes one more from every member.
    std::size_t list_candidates() {
        std::array<Number, kCapacity + 1> going;
        std::size_t left = 0;
        for (std::size_t at = 0; at < size_; ++at) {
            going[left] = static_cast<Number>(at);
            left += static_cast<std::size_t>(members_[at].untried != 0);
        }
        Number count = 0;
        while (left > 0) {
            for (const Number at : std::span(going.data(), std::exchange(left, 0))) {
                Member& member = members_[at];
                const Node parent = around_[at].nodes[std::countr_zero(member.untried)];
                const MoveSet sharing = around_[at].with(Instructions{}, parent);
                tree_.distances.prefetch(parent);
                ++count;
                candidates_.node[count] = member.node;
                candidates_.parent[count] = parent;
                candidates_.legal[count] = member.legal;
                candidates_.sharing[count] = sharing;
                owners_[count] = at;
                earlier_[count] = std::exchange(member.last_candidate, count);
                member.untried &= ~sharing;
                going[left] = at;
                left += static_cast<std::size_t>(member.untried != 0);
            }
        }
        return count;
    }

    // Each member takes its shortest leg, whether or not that is clear.
    void take_shortest_legs(std::size_t count) {
        ByCandidate<Number> listed;
        std::size_t kept = 0;
        for (std::size_t at = 1; at <= count; ++at) {
            listed[kept] = static_cast<Number>(at);
            distances_[at] = candidates_.length[at];
            kept += static_cast<std::size_t>(distances_[at] < kInfinity);
        }
        const std::span worth_trying(listed.data(), kept);
        if constexpr (kHasCosts) {
            for (const Number at : worth_trying) short_legs_[at] = leg_of(at);
            for (const Number at : worth_trying)
                distances_[at] *= legs_.mean_cost(Instructions{}, costs_, short_legs_[at]);
        }
        for (const Number at : worth_trying) {
            distances_[at] -= tree_.distances[candidates_.parent[at]];
            take_if_shorter(at, members_[owners_[at]]);
        }
    }

    void take_if_shorter(Number at, Member& member) const {
        const Node if_shorter = 0 - static_cast<Node>(distances_[at] <= member.least);
        member.parent ^= (member.parent ^ candidates_.parent[at]) & if_shorter;
        member.best_candidate ^= (member.best_candidate ^ at) & if_shorter;
        member.least = std::min(member.least, distances_[at]);
    }

    // Those whose leg is blocked fall back on the next best.
    void make_sure_of_sight() {
        std::array<Number, kCapacity + 1> listed;
        std::array<Number, kCapacity + 1> walked;
        std::array<Number, kCapacity + 1> blocked;
        std::size_t lists = 0;
        std::size_t walks = 0;
        std::size_t blocks = 0;
        for (const Member& member : members()) {
            const Number at = listed[lists] = walked[walks] = member.best_candidate;
            lists += static_cast<std::size_t>(candidates_.test[at] == SightTest::kByList);
            walks += static_cast<std::size_t>(candidates_.test[at] == SightTest::kByWalking);
        }
        if constexpr (!kHasCosts) {
            for (const Number at : std::span(listed.data(), lists)) short_legs_[at] = leg_of(at);
            for (const Number at : std::span(walked.data(), walks)) {
                blocked[blocks] = at;
                blocks += static_cast<std::size_t>(!is_clear_by_walking(at));
            }
        }
        for (const Number at : std::span(listed.data(), lists)) {
            blocked[blocks] = at;
            blocks += static_cast<std::size_t>(
                !legs_.is_clear(Instructions{}, lattice_.open(), short_legs_[at]));
        }
        for (const Number at : std::span(blocked.data(), blocks))
            take_next_best(members_[owners_[at]]);
    }

    void take_next_best(Member& member) {
        do {
            distances_[member.best_candidate] = kInfinity;
            take_the_step(member);
            for (Number at = member.last_candidate; at != 0; at = earlier_[at])
                take_if_shorter(at, member);
        } while (!is_clear(member.best_candidate));
    }

    [[nodiscard]] bool is_clear(Number at) {
        if (candidates_.test[at] == SightTest::kNone) return true;
        if (candidates_.test[at] == SightTest::kByWalking) return is_clear_by_walking(at);
        return legs_.is_clear(Instructions{}, lattice_.open(), leg_of(at));
    }

    [[nodiscard]] bool is_clear_by_walking(Number at) const {
        return sees_by_walking(tree_, candidates_.node[at], candidates_.parent[at], longest_walked_,
                               monitor_);
    }

    LegTable::Leg leg_of(Number at) {
        const auto& [a, b, c] = candidates_.runs;
        return legs_.leg_from(candidates_.node[at], {a[at], b[at], c[at]});
    }

    Tree& tree_;
    const Lattice& lattice_;
    const Steps& steps_;
    const Costs& costs_;
    LegTable& legs_;
    std::int64_t longest_walked_;
    Monitor& monitor_;

    std::size_t size_ = 0;
    Nodes upcoming_;
    std::array<Member, kCapacity> members_;
    std::array<NodesAround, kCapacity> around_;  // each member's neighbours' parents

    Candidates<kMostCandidates> candidates_;
    ByCandidate<Number> owners_;   // the member of each
    ByCandidate<Number> earlier_;  // the same member's candidate before it
    ByCandidate<double> distances_;
    ByCandidate<LegTable::Leg> short_legs_;
};

}  // namespace voxpath
