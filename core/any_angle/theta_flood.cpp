// Floods in rounds. Each takes the nearest bucket of the queue. Its cells choose their parents, by
// batch.h, from what earlier rounds found, and only then are they settled. So their order changes
// nothing, and a flood gives the same on any number of threads, and nearly so chunk by chunk.
//
// A large round is cut into stripes, by the sum of a cell's first two indices, so that any front
// along the axes crosses many. Threads share the even stripes or the odd ones, and so never touch
// the same cells.
#include "any_angle/theta_flood.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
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
#include "any_angle/source_legs.h"
#include "any_angle/view.h"
#include "support/processor.h"

namespace voxpath {
namespace {

// A bucket is a power of two wide, and at most this share of a step in its cell. So the cells
// around a leg are mostly settled before its end, and every chunk of a volume has the same buckets.
constexpr double kBucketInSteps = 0.5;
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

double bucket_for(double step) { return std::exp2(std::logb(kBucketInSteps * step)); }

// A cell that has chosen its parent, and waits to be settled.
struct Choice {
    Node node;
    Node parent;
    MoveSet steps_to_try;
    double distance;
};

struct alignas(64) Stripe {
    std::vector<Choice> choices;
    std::vector<OpenList::Entry> to_queue;
    std::size_t count_to_queue = 0;
};

class ThetaFlood {
public:
    ThetaFlood(const Terrain& terrain, const FloodJob& job, const Reach& reach, Team& team)
        : terrain_(terrain),
          lattice_(terrain.lattice()),
          reach_(reach),
          team_(team),
          tree_(terrain, job.unit, reach.use()),
          keys_per_unit_(1 / bucket_for(terrain.shortest_step() * terrain.least_cost() / job.unit)),
          keys_per_cost_(kBucketInSteps * terrain.shortest_step() / job.unit * keys_per_unit_),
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
                choose(round_, 0, stripes_[0], team_.monitor());
                settle(stripes_[0]);
                queue(stripes_[0]);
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
        source_legs_ = std::make_unique<SourceLegs>(
            tree_, view_from(terrain_, job.sources[0], reach_.boxes[0], reach_.use(), team_));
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

    // A cell is queued again only for a lower key, so no round holds it twice.
    template <class Costs>
    [[nodiscard]] Key key_at(double distance, const Costs& costs, Node node) const {
        const Key key = key_of(std::floor(distance * keys_per_unit_));
        if constexpr (std::is_same_v<Costs, NoCosts>) return key;
        const double width = std::clamp(costs[node] * keys_per_cost_, 1.0, kWidestBucket);
        return key & (0 - std::bit_floor(static_cast<Key>(static_cast<std::int32_t>(width))));
    }

    void queue(Stripe& stripe) {
        for (const auto& [key, node] : std::span(stripe.to_queue).first(stripe.count_to_queue))
            open_.push(key, node);
        stripe.count_to_queue = 0;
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

        // A stripe is settled once those beside it have chosen, and if it can, while in the cache.
        for (std::size_t pass = 0; pass < 3; ++pass) {
            std::atomic<std::size_t> next = pass % 2;
            team_.run(legs_.size(), [&](std::size_t worker, Monitor& monitor) {
                for (std::size_t at = 0; (at = next.fetch_add(2)) < kStripes;) {
                    const std::size_t first = firsts[at * kStripeWidth];
                    const std::size_t end = firsts[(at + 1) * kStripeWidth];
                    if (first == end) continue;
                    if (pass < 2)
                        choose({&sorted_[first], end - first}, worker, stripes_[at], monitor);
                    if (pass > 0) settle(stripes_[at]);
                }
            });
        }
        for (Stripe& stripe : stripes_) queue(stripe);
    }

    void choose(std::span<Node> popped, std::size_t worker, Stripe& stripe, Monitor& monitor) {
        // A cell is queued again when it moves to a nearer bucket, so it may be settled already.
        std::size_t count = 0;
        for (const Node node : popped) {
            popped[count] = node;
            count += static_cast<std::size_t>(!std::signbit(tree_.distances[node]));
        }
        stripe.choices.resize(count);
        if (count == 0) return;
        const auto batch_at = [&](std::size_t first) {
            return popped.subspan(std::min(first, count),
                                  std::min(kBatchSize, count - std::min(first, count)));
        };
        std::optional<LegTable>& legs = legs_[worker];
        if (!legs) legs.emplace(terrain_);
        const auto choose_all = [&]<class Costs>(const Costs& costs) {
            with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
                Batch<Costs, Instructions, kBatchSize> batch(tree_, costs, *legs,
                                                             kLongestFloodedLeg, monitor);
                if (round_.size() >= kBatchSize) batch.prefetch(batch_at(0));
                for (std::size_t at = 0; at < count; at += kBatchSize) {
                    batch.begin(batch_at(at), batch_at(at + kBatchSize));
                    if (source_legs_) source_legs_->take_unbeatable(batch.members(), costs);
                    batch.choose_parents();
                    note_choices(batch, costs, &stripe.choices[at]);
                    monitor.reached(batch.members().size());
                }
            });
        };
        std::visit(choose_all, terrain_.costs());
    }

    template <class Chosen, class Costs>
    void note_choices(Chosen& batch, const Costs& costs, Choice* choices) const {
        if (source_legs_ && terrain_.has_costs()) {
            for (auto& member : batch.members()) source_legs_->take_unless_longer(member, costs);
        }
        for (const auto& member : batch.members()) {
            const bool goes_on = member.distance() <= limit_ || may_lead_within_limit(member);
            *choices++ = {member.node, member.parent, goes_on ? batch.steps_to_try(member) : 0,
                          member.distance()};
        }
    }

    void settle(Stripe& stripe) {
        const auto settle_all = [&](const auto& costs) {
            with_best_instructions([&](auto /*tag*/) {
                for (std::span<const Choice> left = stripe.choices; !left.empty();) {
                    const std::size_t count = std::min(left.size(), kBatchSize);
                    settle_some(left.first(count), costs, stripe);
                    left = left.subspan(count);
                }
            });
        };
        std::visit(settle_all, terrain_.costs());
    }

    template <class Costs>
    void settle_some(std::span<const Choice> choices, const Costs& costs, Stripe& stripe) {
        // The steps are listed first, since a loop over each cell's own is hard to predict.
        struct Step {
            Node node;
            Move move;
        };
        std::array<Step, 26 * kBatchSize + 8> listed;
        std::size_t count = 0;
        for (const Choice& choice : choices) {
            tree_.parents[choice.node] = choice.parent;
            tree_.distances[choice.node] = -choice.distance;
            MoveSet moves = choice.steps_to_try;
            const std::size_t end = count + std::popcount(moves);
            do {
                for (int at = 0; at < 8; ++at, moves &= moves - 1)
                    listed[count++] = {choice.node, std::countr_zero(moves)};
            } while (count < end);
            count = end;
        }
        // The cache may have dropped these since the choice.
        for (const auto [node, move] : std::span(listed.data(), count)) {
            const Node next = terrain_.steps().after(node, move);
            tree_.distances.prefetch(next);
            tree_.parents.prefetch(next);
            costs.prefetch(next);
        }
        if (stripe.to_queue.size() < stripe.count_to_queue + count)
            stripe.to_queue.resize(stripe.count_to_queue + count);
        OpenList::Entry* const first = stripe.to_queue.data();
        OpenList::Entry* entry = first + stripe.count_to_queue;
        for (const auto [node, move] : std::span(listed.data(), count)) {
            const Node next = terrain_.steps().after(node, move);
            const double before = tree_.distances[next];
            const double distance =
                step_length(tree_.lengths[move], costs[node], costs[next]) - tree_.distances[node];
            const Node old_parent = tree_.parents[next];
            const bool is_new = old_parent == 0;
            // A tie goes to the lower node, whichever came first.
            const bool is_taken =
                is_new | (distance < before) | ((distance == before) & (node < old_parent));
            const std::array<double, 2> distances = {before, distance};
            const std::array<Node, 2> parents = {old_parent, node};
            tree_.distances[next] = distances[is_taken];
            tree_.parents[next] = parents[is_taken];
            const Key key = key_at(distance, costs, next);
            *entry = {key, next};
            entry += is_new | (key < key_at(std::max(before, 0.0), costs, next));
        }
        stripe.count_to_queue = entry - first;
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
        } else if (source_legs_ && source_legs_->view().sees(node)) {
            // A cell may be seen through a gap, and so lie within the limit when no neighbour does.
            const auto straight = [&](const auto& costs) {
                return source_legs_->distance_to(node, costs, limit_);
            };
            tree_.distances[node] = -std::visit(straight, terrain_.costs());
            if (-tree_.distances[node] <= limit_) tree_.parents[node] = source_legs_->view().source;
        }
    }

    const Terrain& terrain_;
    const Lattice& lattice_;
    const Reach& reach_;
    Team& team_;
    Tree tree_;
    double keys_per_unit_;
    double keys_per_cost_;  // in a bucket
    double limit_;          // in units

    std::unique_ptr<SourceLegs> source_legs_;  // if there is one source

    OpenList open_;
    std::vector<Node> round_;
    std::vector<std::uint16_t> diagonals_;  // of the round's cells
    std::vector<Node> sorted_;
    std::array<Stripe, kStripes> stripes_;
    std::vector<std::optional<LegTable>> legs_;  // by thread
};

}  // namespace

AnyAngleFlood flood_at_any_angle(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                                 Team& team) {
    return ThetaFlood(terrain, job, reach, team).run();
}

}  // namespace voxpath
