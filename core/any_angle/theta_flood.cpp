// Floods in rounds. Each takes the nearest bucket of the queue, whose cells batch.h settles.
//
// A large round is cut into stripes, by the sum of a cell's first two indices, so that any front
// along the axes crosses many. Threads share the even stripes and then the odd ones, and so never
// touch the same cells. The stripes do not depend on the number of threads, so nor does the result.
#include "any_angle/theta_flood.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "any_angle/batch.h"
#include "any_angle/open_list.h"
#include "any_angle/view.h"
#include "support/processor.h"

namespace voxpath {
namespace {

// Buckets are a third of a step wide, so that the cells around a leg are mostly settled before its
// end. Wider ones save a few percent, but then the order within a bucket sways twice as many
// lengths, and chunks agree less with memory. With costs, most steps span several buckets anyway.
constexpr double kBucketsPerStep = 3;
constexpr double kWidestBucket = 1024;  // in keys
// A flood is not straightened afterwards, so it walks farther than a route's search.
constexpr std::int64_t kLongestFloodedLeg = 4096;
constexpr std::size_t kBatchSize = 32;
// A round takes no more than this share of a large grid, which bounds the memory for its lists.
constexpr std::size_t kCellsPerRoundCell = 128;
constexpr std::size_t kLeastFullRound = 16'384;

constexpr std::size_t kLeastStripedRound = 512;
// A cell reads as far as the second plane and writes its neighbours, along each of two axes. Wider
// stripes share fewer rows, but leave fewer for the threads.
constexpr std::size_t kStripeWidth = 16;
static_assert(kStripeWidth >= 2 * kSecondPlane + 2);
// The stripes repeat after this many, which must be even.
constexpr std::size_t kStripes = 64;
constexpr std::size_t kDiagonals = kStripes * kStripeWidth;

// The cells that a stripe has to queue.
struct alignas(64) Outbox {
    std::vector<OpenList::Entry> entries;
    std::size_t count = 0;
};

class ThetaFlood {
public:
    ThetaFlood(const Terrain& terrain, const FloodJob& job, const Reach& reach, Team& team)
        : terrain_(terrain),
          lattice_(terrain.lattice()),
          reach_(reach),
          team_(team),
          tree_(terrain, job.unit, reach.use()),
          keys_per_unit_((terrain.has_costs() ? 1 : kBucketsPerStep) * job.unit /
                         (terrain.shortest_step() * terrain.least_cost())),
          per_least_cost_(1 / terrain.least_cost()),
          limit_(job.limit / job.unit),
          legs_(std::min(team.size(), kStripes / 2)) {
        add_sources(job);
        go_on_from(job.settled);
    }

    AnyAngleFlood run() {
        const std::size_t most = std::max(lattice_.size() / kCellsPerRoundCell, kLeastFullRound);
        while (open_.pop_nearest(most, round_)) {
            // With one cell in a row, a read of three nodes would reach into other stripes.
            if (round_.size() < kLeastStripedRound || lattice_.shape()[2] == 1) {
                settle(round_, 0, outboxes_[0], team_.monitor());
                queue(outboxes_[0]);
            } else {
                settle_in_stripes();
            }
        }
        if (reach_.is_whole()) {
            team_.in_pieces(lattice_.size(), 1,
                            [&](std::size_t first, std::size_t end) { finish(first, end); });
        } else {
            reach_.for_each_run(1024, team_.monitor(), [&](const Cell& cell, std::size_t count) {
                finish(lattice_.node_of(cell), lattice_.node_of(cell) + count);
            });
        }
        return {std::move(tree_.distances), std::move(tree_.parents)};
    }

private:
    void add_sources(const FloodJob& job) {
        for (std::size_t at = 0; at < job.sources.size(); ++at) {
            const double initial = job.initial_distances.empty() ? 0 : job.initial_distances[at];
            if (initial <= limit_) offer(job.sources[at], job.sources[at], initial);
            team_.monitor().worked(1);
        }
        const auto is_first = [&](Node source) { return source == job.sources[0]; };
        if (job.sources.empty() || !std::ranges::all_of(job.sources, is_first)) return;
        if (tree_.parents[job.sources[0]] == 0) return;
        view_ = std::make_unique<View>(
            view_from(terrain_, job.sources[0], reach_.boxes[0], reach_.use(), team_));
        view_distance_ = tree_.distances[view_->source];
    }

    void go_on_from(const Settled& settled) {
        for (std::size_t at = 0; at < settled.cells.size(); ++at) {
            const Node node = settled.cells[at];
            tree_.distances[node] = -settled.distances[at];
            tree_.parents[node] = settled.parents[at] == 0 ? node : settled.parents[at];
        }
        const Steps& steps = terrain_.steps();
        const auto step_from = [&](Node parent, const auto& costs) {
            for_each_bit(steps.legal_moves(steps.surroundings(lattice_.open(), parent)),
                         [&](Move move) {
                             const Node node = steps.after(parent, move);
                             const double step =
                                 step_length(tree_.lengths[move], costs[parent], costs[node]);
                             offer(node, parent, step - tree_.distances[parent]);
                         });
        };
        for (std::size_t at = 0; at < settled.cells.size(); ++at) {
            if (settled.parents[at] == 0) continue;
            std::visit([&](const auto& costs) { step_from(settled.cells[at], costs); },
                       terrain_.costs());
            team_.monitor().worked(1);
        }
    }

    void offer(Node node, Node parent, double distance) {
        const bool is_new = tree_.parents[node] == 0;
        const double before = tree_.distances[node];
        if (!is_new && distance >= before) return;
        tree_.distances[node] = distance;
        tree_.parents[node] = parent;
        const auto push = [&](const auto& costs) {
            const Key key = key_at(distance, costs, node);
            if (is_new || key < key_at(before, costs, node)) open_.push(key, node);
        };
        std::visit(push, terrain_.costs());
    }

    // A cell is queued again only for a lower key, so no round holds it twice. Every step into a
    // costly cell is long, so it may take a coarser key. That makes for fewer and fuller rounds.
    template <class Costs>
    [[nodiscard]] Key key_at(double distance, const Costs& costs, Node node) const {
        const Key key = key_of(distance * keys_per_unit_);
        if constexpr (std::is_same_v<Costs, NoCosts>) return key;
        const double least_step = (costs[node] * per_least_cost_ + 1) / 2;
        const auto width = static_cast<std::int32_t>(std::clamp(least_step, 1.0, kWidestBucket));
        return key & (0 - std::bit_floor(static_cast<Key>(width)));
    }

    void queue(Outbox& outbox) {
        for (const auto& [key, node] : std::span(outbox.entries).first(outbox.count))
            open_.push(key, node);
        outbox.count = 0;
    }

    void settle_in_stripes() {
        // A counting sort by diagonal, which also brings cells that share rows together.
        std::array<std::uint32_t, kDiagonals + 1> firsts{};
        diagonals_.resize(round_.size());
        sorted_.resize(round_.size());
        for (std::size_t at = 0; at < round_.size(); ++at) {
            const Cell cell = lattice_.cell_of(round_[at]);
            diagonals_[at] = static_cast<std::uint32_t>(cell[0] + cell[1]) % kDiagonals;
            ++firsts[diagonals_[at]];
        }
        std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
        for (std::size_t at = 0; at < round_.size(); ++at)
            sorted_[--firsts[diagonals_[at]]] = round_[at];

        for (std::size_t parity = 0; parity < 2; ++parity) {
            std::atomic<std::size_t> next = parity;
            team_.run(legs_.size(), [&](std::size_t worker, Monitor& monitor) {
                for (std::size_t stripe = 0; (stripe = next.fetch_add(2)) < kStripes;) {
                    const std::size_t first = firsts[stripe * kStripeWidth];
                    const std::size_t end = firsts[(stripe + 1) * kStripeWidth];
                    if (first < end)
                        settle({&sorted_[first], end - first}, worker, outboxes_[stripe], monitor);
                }
            });
        }
        for (Outbox& outbox : outboxes_) queue(outbox);
    }

    void settle(std::span<Node> popped, std::size_t worker, Outbox& outbox, Monitor& monitor) {
        // A cell is queued again when it moves to a nearer bucket, so it may be settled already.
        std::size_t count = 0;
        for (const Node node : popped) {
            popped[count] = node;
            count += static_cast<std::size_t>(!std::signbit(tree_.distances[node]));
        }
        if (count == 0) return;
        const auto batch_at = [&](std::size_t first) {
            return popped.subspan(std::min(first, count),
                                  std::min(kBatchSize, count - std::min(first, count)));
        };
        std::optional<LegTable>& legs = legs_[worker];
        if (!legs) legs.emplace(terrain_);
        const auto settle_all = [&]<class Costs>(const Costs& costs) {
            with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
                Batch<Costs, Instructions, kBatchSize> batch(tree_, costs, *legs,
                                                             kLongestFloodedLeg, monitor);
                if (round_.size() >= kBatchSize) batch.prefetch(batch_at(0));
                for (std::size_t at = 0; at < count; at += kBatchSize) {
                    batch.begin(batch_at(at), batch_at(at + kBatchSize));
                    if (view_) take_unbeatable_legs(batch.members(), costs);
                    batch.choose_parents();
                    if (view_ && terrain_.has_costs())
                        take_straight_legs(batch.members(), costs, monitor);
                    batch.settle();
                    expand(batch, costs, outbox);
                }
            });
        };
        std::visit(settle_all, terrain_.costs());
    }

    // Nothing can beat a straight leg through the cheapest cells.
    template <class Member, class Costs>
    void take_unbeatable_legs(std::span<Member> members, const Costs& costs) const {
        if (terrain_.has_costs()) {
            for (const Member& member : members) view_->bounds.prefetch(member.node);  // for later
        }
        if (costs[view_->source] != terrain_.least_cost()) return;
        for (Member& member : members) {
            if (view_->is_plain[member.node] && try_straight(member, costs)) member.untried = 0;
        }
    }

    template <class Member, class Costs>
    void take_straight_legs(std::span<Member> members, const Costs& costs, Monitor& monitor) const {
        for (Member& member : members) try_straight(member, costs);
        monitor.worked(members.size());
    }

    // Takes the leg from the view's source, unless that is longer.
    template <class Member, class Costs>
    bool try_straight(Member& member, const Costs& costs) const {
        const double most = member.distance() * kTie;
        const double straight = straight_distance(member.node, costs, most);
        if (straight > most || straight == kInfinity) return false;
        member.least = std::min(straight, member.least);
        member.parent = view_->source;
        return true;
    }

    // Returns the distance by one leg from the view's source. It may give infinity past `most`.
    template <class Costs>
    [[nodiscard]] double straight_distance(Node node, const Costs& costs, double most) const {
        const Offset offset = offset_between(lattice_.cell_of(node), view_->cell);
        const double length = tree_.metric.length(offset);
        if (view_->is_plain[node]) return view_distance_ + length * costs[node];
        if constexpr (!std::is_same_v<Costs, NoCosts>) {
            const double bound = view_->least_mean_cost(node);
            if (bound < kInfinity && view_distance_ + length * bound <= most * kLooseTie) {
                return view_distance_ +
                       length * mean_cost_of_clear_leg(lattice_, costs, node, offset);
            }
        }
        return kInfinity;
    }

    template <class Settled, class Costs>
    void expand(Settled& batch, const Costs& costs, Outbox& outbox) {
        // The steps are listed first, since a loop over each cell's own is hard to predict.
        struct Step {
            Node node;
            Move move;
        };
        std::array<Step, 26 * kBatchSize + 8> listed;
        std::size_t count = 0;
        for (const auto& member : batch.members()) {
            if (member.distance() > limit_ && !may_lead_within_limit(member)) continue;
            MoveSet moves = batch.steps_to_try(member);
            const std::size_t end = count + std::popcount(moves);
            do {
                for (int at = 0; at < 8; ++at, moves &= moves - 1)
                    listed[count++] = {member.node, std::countr_zero(moves)};
            } while (count < end);
            count = end;
        }
        if (outbox.entries.size() < outbox.count + count)
            outbox.entries.resize(outbox.count + count);
        OpenList::Entry* const first = outbox.entries.data();
        OpenList::Entry* entry = first + outbox.count;
        for (const auto [node, move] : std::span(listed.data(), count)) {
            const Node next = terrain_.steps().after(node, move);
            const double before = tree_.distances[next];
            const double distance =
                step_length(tree_.lengths[move], costs[node], costs[next]) - tree_.distances[node];
            const Node old_parent = tree_.parents[next];
            const bool is_new = old_parent == 0;
            const bool is_taken = is_new | (distance < before);
            const std::array<double, 2> distances = {before, distance};
            const std::array<Node, 2> parents = {old_parent, node};
            tree_.distances[next] = distances[is_taken];
            tree_.parents[next] = parents[is_taken];
            const Key key = key_at(distance, costs, next);
            *entry = {key, next};
            entry += is_new | (key < key_at(before, costs, next));
        }
        outbox.count = entry - first;
        if (round_.size() >= kBatchSize) return;
        // A thin frontier reaches these cells soon, and passages tend to run straight on.
        const Steps& steps = terrain_.steps();
        for (const auto [node, move] : std::span(listed.data(), count)) {
            for (Move middle = 1; middle < 27; middle += 3) {
                const std::size_t ahead = node + 2 * steps.offsets[move] + steps.offsets[middle];
                tree_.distances.prefetch(ahead);
                tree_.parents.prefetch(ahead);
                costs.prefetch(ahead);
            }
        }
    }

    // With costs, a cell that is past the limit may pass a better parent on to one that is not.
    template <class Member>
    [[nodiscard]] bool may_lead_within_limit(const Member& member) const {
        const Offset leg =
            offset_between(lattice_.cell_of(member.node), lattice_.cell_of(member.parent));
        const double at_least_cost = tree_.metric.length(leg) * terrain_.least_cost();
        return terrain_.has_costs() && at_least_cost - tree_.distances[member.parent] <= limit_;
    }

    // Leaves a parent only where the distance is within the limit, and infinity elsewhere.
    void finish(std::size_t first, std::size_t end) {
        if (limit_ < kInfinity) {
            for (std::size_t node = first; node < end; ++node) apply_limit(static_cast<Node>(node));
        }
        double* const distances = tree_.distances.data();
        const Node* const parents = tree_.parents.data();
        for (std::size_t node = first; node < end; ++node) {
            const std::uint64_t if_unreached = 0 - static_cast<std::uint64_t>(parents[node] == 0);
            distances[node] = std::bit_cast<double>(
                (std::bit_cast<std::uint64_t>(distances[node]) & ~if_unreached) |
                (std::bit_cast<std::uint64_t>(kInfinity) & if_unreached));
        }
    }

    void apply_limit(Node node) {
        if (tree_.parents[node] != 0) {
            if (-tree_.distances[node] > limit_) tree_.parents[node] = 0;
        } else if (view_ && view_->sees(node)) {
            // A cell may be seen through a gap, and so lie within the limit when no neighbour does.
            const auto straight = [&](const auto& costs) {
                return straight_distance(node, costs, limit_);
            };
            tree_.distances[node] = -std::visit(straight, terrain_.costs());
            if (-tree_.distances[node] <= limit_) tree_.parents[node] = view_->source;
        }
    }

    const Terrain& terrain_;
    const Lattice& lattice_;
    const Reach& reach_;
    Team& team_;
    Tree tree_;
    double keys_per_unit_;
    double per_least_cost_;
    double limit_;  // in units

    std::unique_ptr<View> view_;  // if there is one source
    double view_distance_ = 0;    // that source's own

    OpenList open_;
    std::vector<Node> round_;
    std::vector<std::uint16_t> diagonals_;  // of the round's cells
    std::vector<Node> sorted_;
    std::array<Outbox, kStripes> outboxes_;
    std::vector<std::optional<LegTable>> legs_;  // by thread
};

}  // namespace

AnyAngleFlood flood_at_any_angle(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                                 Team& team) {
    return ThetaFlood(terrain, job, reach, team).run();
}

}  // namespace voxpath
