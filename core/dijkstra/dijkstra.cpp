// Finds a distance field where steps differ in length, by Dijkstra's algorithm (1959) with a bucket
// queue (Dial, 1969). Each bucket is as wide as the shortest step (Dinitz, 1978). No step stays
// within a bucket, so the order inside one does not matter and the result is exact.
//
// Rock has the distance NaN, which no comparison improves. So one vector comparison tests a whole
// row of neighbours, and only the few that improve are visited. A queue without branches is no
// quicker.
//
// The size of the frontier picks one of four ways to go on, which all give the same distances:
// - A few cells are kept in a sorted array (passages.h).
// - A moderate frontier is settled bucket by bucket.
// - A wide one is relaxed in tiles (tiles.h).
// - If the rock is too tight for tiles, a wide one is swept in bands, so that the work fits the
//   cache. One pass over the bands settles kSweptBuckets buckets. Bucket j of a band depends only
//   on earlier buckets of that band and the two beside it, so the order (band + j, j) is exact.
#include "dijkstra/dijkstra.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "dijkstra/goal_watch.h"
#include "dijkstra/passages.h"
#include "dijkstra/tile_parent_moves.h"
#include "dijkstra/tiles.h"
#include "grid/radix_heap.h"
#include "grid/row_steps.h"
#include "support/bands.h"
#include "support/processor.h"

namespace voxpath {
namespace {

// It must divide 64, so that the buckets of one sweep are all near ones in the heap.
constexpr Key kSweptBuckets = 32;
// How many nodes ahead to prefetch: about as many as are settled during one cache miss.
constexpr std::size_t kLookAhead = 8;
// Narrows the buckets slightly, so that rounding cannot keep a step inside one.
constexpr double kNarrowing = 1 + 0x1p-20;

Buffer<double> unreached_distances(const Lattice& lattice, const Reach& reach, Team& team) {
    auto distances = Buffer<double>::uninitialised(lattice.size() + 64, reach.use());
    const auto set_up = [&](std::size_t first, std::size_t end) {
        with_best_instructions([&](auto) {
            for (; first < end; first += 64) {
                const std::uint64_t rock = ~lattice.open().word_from(first);
                for (std::uint64_t at = 0; at < 64; ++at) {
                    const std::uint64_t nan_bit = (rock >> at & 1) << 51;
                    distances[first + at] =
                        std::bit_cast<double>(std::bit_cast<std::uint64_t>(kInfinity) | nan_bit);
                }
            }
        });
    };
    if (reach.is_whole()) {
        team.in_pieces((lattice.size() + 63) / 64, 64,
                       [&](std::size_t first, std::size_t end) { set_up(64 * first, 64 * end); });
        return distances;
    }
    for (Box box : reach.boxes) {
        for (int axis = 0; axis < 3; ++axis) {
            if (lattice.shape()[axis] == 1) continue;
            box.corner[axis] -= 1;  // to take in the grid's border
            box.shape[axis] += 2;
        }
        for_each_row(box, [&](const Cell& first, std::size_t /*position*/) {
            set_up(lattice.node_of(first), lattice.node_of(first) + box.shape[2]);
            team.monitor().worked(box.shape[2]);
        });
    }
    return distances;
}

template <class Costs, bool kHasDiagonals, class Instructions>
class DijkstraSearch {
public:
    DijkstraSearch(const Terrain& terrain, const Costs& costs, const FloodJob& job,
                   const Reach& reach, Team& team)
        : terrain_(terrain),
          open_(terrain.lattice().open()),
          steps_(terrain.steps()),
          onward_(moves_onward(terrain)),
          has_planes_(terrain.lattice().shape()[0] > 1),
          costs_(costs),
          distances_(unreached_distances(terrain.lattice(), reach, team)),
          parent_moves_(Buffer<ParentMove>::zeroed(terrain.lattice().size(), reach.use())),
          team_(team),
          monitor_(team.monitor()),
          buckets_per_unit_(job.unit / (terrain.shortest_step() * terrain.least_cost()) *
                            kNarrowing),
          limit_(job.limit / job.unit),
          goal_watch_(job.goals),
          least_growth_(job.always_rises ? 1 + std::numeric_limits<double>::epsilon() : 1),
          batch_(tuning.batch_size),
          bands_(parent_moves_.size(), steps_.offsets[move_of(1, 1, 1)]),
          may_tile_(reach.is_whole() && terrain.lattice().shape()[2] > 2) {
        for (Move move = 0; move < 27; ++move) lengths_[move] = steps_.lengths[move] / job.unit;
    }

    DijkstraResult run(const FloodJob& job) {
        for (std::size_t at = 0; at < job.sources.size(); ++at) {
            add_source(job.sources[at],
                       job.initial_distances.empty() ? 0 : job.initial_distances[at]);
        }
        while (heap_.advance()) {
            goal_watch_.lower(limit_, distances_, monitor_);
            const Key key = heap_.key();
            if (may_tile_ && heap_.size() >= tuning.least_tiled_frontier &&
                monitor_.cells_reached() >= next_tiles_at_) {
                hand_to_tiles(job);
            } else if (heap_.bucket(key).size() >= tuning.wide_bucket &&
                       key <= tuning.last_swept_bucket) {
                sweep();
            } else if (heap_.holds_at_most(SmallQueue::kLongest / 3)) {
                follow_passages();
            } else {
                settle_all<false>(heap_.bucket(key), key);
            }
        }
        if (tiled_ && job.needs_predecessors)
            add_missing_parent_moves(terrain_, job.unit, *tiled_, distances_, parent_moves_, team_);
        return {std::move(distances_), std::move(parent_moves_)};
    }

private:
    using Bucket = RadixHeap::Bucket;

    [[nodiscard]] Key key_at(double distance) const { return key_of(distance * buckets_per_unit_); }

    // Tells whether a distance is in this bucket, more quickly than key_at. The distance must not
    // belong to an earlier bucket.
    [[nodiscard]] bool is_within(Key key, double distance) const {
        if (key >= Key{1} << 51) return key_at(distance) == key;
        return distance * buckets_per_unit_ + 0.5 <
               static_cast<double>(static_cast<std::int64_t>(key) + 1);
    }

    void add_source(Node node, double distance) {
        monitor_.worked(1);
        if (is_reached(parent_moves_[node])) return;
        distances_[node] = distance;
        parent_moves_[node] = as_parent_move(kStay);
        heap_.push(key_at(distance), node);
    }

    // Empties the queue into the tiles, and queues what they leave unfinished. From here on, a cell
    // that has a distance but no parent move is not in the queue.
    void hand_to_tiles(const FloodJob& job) {
        const double ceiling = static_cast<double>(tuning.last_swept_bucket) / buckets_per_unit_;
        may_tile_ = heap_.key() < tuning.last_swept_bucket &&
                    std::ranges::all_of(
                        job.initial_distances, [&](double initial) { return initial <= ceiling; });
        if (!may_tile_) return;

        std::vector<Node> frontier;
        frontier.reserve(heap_.size());
        while (heap_.advance()) {
            const Node node = heap_.pop();
            monitor_.worked(1);
            if (key_at(distances_[node]) == heap_.key()) frontier.push_back(node);
        }
        heap_ = {};
        if (frontier.empty() || !suits_tiles(terrain_, frontier)) {
            for (const Node node : frontier) heap_.push(key_at(distances_[node]), node);
            next_tiles_at_ = 2 * monitor_.cells_reached() + 16 * frontier.size() + 1;
            return;
        }
        for (const Node node : frontier) parent_moves_[node] = 0;
        const auto [unfinished, covered] =
            flood_by_tiles(terrain_, job, ceiling, std::move(frontier), distances_, team_);
        tiled_ = box_around(tiled_.value_or(covered), covered);
        for (const Box& box : unfinished) {
            for_each_row(box, [&](const Cell& first, std::size_t /*position*/) {
                for (std::int64_t at = 0; at < box.shape[2]; ++at) {
                    const auto node = static_cast<Node>(terrain_.lattice().node_of(first) + at);
                    if (distances_[node] < kInfinity &&
                        improving_moves(node, distances_[node]) != 0)
                        heap_.push(key_at(distances_[node]), node);
                }
                monitor_.worked(box.shape[2]);
            });
        }
        // Back off, so that another failed try at tiles costs little beside the work done in
        // between.
        next_tiles_at_ =
            4 * monitor_.cells_reached() + 16 * std::uint64_t{tuning.tile_allowance} + 1;
    }

    // Goes on without the heap, until the frontier grows or dies out.
    void follow_passages() {
        SmallQueue waiting;
        while (heap_.advance()) {
            const Node node = heap_.pop();
            if (key_at(distances_[node]) == heap_.key())
                waiting.push({distances_[node], node, kStay});
        }
        heap_.clear();
        int prefetched = 0;
        while (waiting.size() > 0 && waiting.size() <= SmallQueue::kLongest) {
            const SmallQueue::Entry cell = waiting.pop_nearest();
            if (cell.distance != distances_[cell.node]) continue;  // a stale entry
            if (--prefetched < 0 && (kFaces >> cell.move & 1) != 0) {
                prefetched =
                    look_along_passage(steps_, open_, cell.node, cell.move, [&](Node ahead) {
                        distances_.prefetch(ahead);
                        costs_.prefetch(ahead);
                        parent_moves_.prefetch(ahead);
                    });
            }
            const MoveSet onward =
                steps_.legal_moves(steps_.surroundings(open_, cell.node)) & onward_[cell.move];
            for_each_improvement(cell.node, cell.distance, onward,
                                 [&](Node next, Move move, double distance) {
                                     distances_[next] = distance;
                                     parent_moves_[next] = as_parent_move(move);
                                     waiting.push({distance, next, move});
                                 });
            monitor_.reached(1);
            goal_watch_.lower(limit_, distances_, monitor_);
        }
        while (waiting.size() > 0) {
            const auto [distance, node, move] = waiting.pop_nearest();
            if (distance == distances_[node]) heap_.push(key_at(distance), node);
        }
    }

    // Settles all that is left of the kSweptBuckets buckets which include the current one.
    void sweep() {
        swept_.resize((bands_.count() + kSweptBuckets) * kSweptBuckets);
        const Key first = heap_.key() / kSweptBuckets * kSweptBuckets;
        for (Key key = heap_.key(); key < first + kSweptBuckets; ++key) {
            Bucket& bucket = heap_.bucket(key);
            monitor_.worked(bucket.size());
            heap_.pool().pop_many(bucket, bucket.size(),
                                  [&](Node node) { push_to_sweep(key, node); });
        }
        for (std::size_t at = 0; at < swept_.size(); ++at) {
            settle_all<true>(swept_[at], first + at % kSweptBuckets);
        }
    }

    void push_to_sweep(Key key, Node node) {
        const std::size_t band = bands_.of(node);
        const std::size_t bucket = key % kSweptBuckets;
        heap_.pool().push(swept_[(band + bucket) * kSweptBuckets + bucket], node);
    }

    template <bool kSweeping>
    void settle_all(Bucket& bucket, Key key) {
        while (!bucket.empty()) {
            std::size_t count = 0;
            heap_.pool().pop_many(bucket, batch_.size(), [&](Node node) {
                if (kSweeping && count < kLookAhead) prefetch_around(node);
                batch_[count++] = node;
            });
            const bool is_thin = !kSweeping && count < 4 * kLookAhead;
            std::size_t settled = 0;
            for (std::size_t at = 0; at < count; ++at) {
                if (at + kLookAhead < count) prefetch_around(batch_[at + kLookAhead]);
                // Skip a stale entry: the node moved to an earlier bucket, and was settled there.
                if (key_at(distances_[batch_[at]]) != key) continue;
                settle<kSweeping>(batch_[at], key, is_thin);
                ++settled;
            }
            monitor_.reached(settled);
        }
    }

    template <bool kSweeping>
    void settle(Node node, Key current, bool is_thin) {
        const double here = distances_[node];
        for_each_improvement(node, here, improving_moves(node, here),
                             [&](Node next, Move move, double distance) {
                                 const double before = std::exchange(distances_[next], distance);
                                 const bool was_waiting = !tiled_ || parent_moves_[next] != 0;
                                 parent_moves_[next] = as_parent_move(move);
                                 const Key key = key_at(distance);
                                 if (is_within(key, before) && was_waiting)
                                     return;  // in the right bucket already
                                 if (kSweeping && (key ^ current) < kSweptBuckets) {
                                     push_to_sweep(key, next);
                                     return;
                                 }
                                 heap_.push(key, next);
                                 if (is_thin) {
                                     // A thin frontier reaches this node soon, and passages tend to
                                     // run straight on.
                                     prefetch_around(next);
                                     prefetch_around(next + 2 * steps_.offsets[move]);
                                 }
                             });
    }

    // Calls visit(neighbour, move, distance) for each move that improves a neighbour's distance and
    // stays within the limit.
    template <class Visit>
    void for_each_improvement(Node node, double here, MoveSet moves, const Visit& visit) {
        for_each_bit(moves, [&](Move move) {
            const Node next = steps_.after(node, move);
            const double distance = std::max(distance_via(node, here, move), here * least_growth_);
            if (distance <= limit_ && distance < distances_[next]) visit(next, move, distance);
        });
    }

    [[nodiscard]] double distance_via(Node node, double here, Move move) const {
        return here +
               step_length(lengths_[move], costs_[node], costs_[node + steps_.offsets[move]]);
    }

    // Returns the legal moves that improve a neighbour's distance.
    [[nodiscard]] MoveSet improving_moves(Node node, double here) const {
        MoveSet moves = 0;
        if constexpr (kHasDiagonals) {
            const auto try_plane = [&](int a) {
                for (Move first = move_of(a, -1, -1); first <= move_of(a, 1, -1); first += 3)
                    moves |= improving_in_row(Instructions{}, node, here, first) << first;
            };
            try_plane(0);
            if (has_planes_) {
                try_plane(-1);
                try_plane(1);
            }
        } else {
            for (const Move move : kFaceMoves) moves |= improves(node, here, move) << move;
        }
        moves &= steps_.allowed;
        if (kHasDiagonals && steps_.needs_open_box && moves != 0) {
            moves &= with_open_box(steps_.surroundings(open_, node));
        }
        return moves;
    }

    [[nodiscard]] MoveSet improves(Node node, double here, Move move) const {
        return distance_via(node, here, move) < distances_[node + steps_.offsets[move]] ? 1 : 0;
    }

    // Tries the three moves from `first` on, which lead to three nodes side by side.
    [[nodiscard]] MoveSet improving_in_row(Plain /*tag*/, Node node, double here,
                                           Move first) const {
        return improves(node, here, first) | improves(node, here, first + 1) << 1 |
               improves(node, here, first + 2) << 2;
    }

#ifdef VOXPATH_AVX2
    [[nodiscard]]
    VOXPATH_AVX2 MoveSet improving_in_row(Avx2 /*tag*/, Node node, double here, Move first) const {
        const std::size_t left = node + steps_.offsets[first + 1] - 1;
        return improved_in_row(&lengths_[first], costs_, distances_, node, left, here);
    }
#endif

    void prefetch_around(std::size_t node) const {
        const auto prefetch_at = [&](std::size_t next) {
            distances_.prefetch(next);
            costs_.prefetch(next);
        };
        parent_moves_.prefetch(node);
        if constexpr (kHasDiagonals) {
            for (Move first = 0; first < 27; first += 3) {
                if (!has_planes_ && kDeltas[first][0] != 0) continue;
                prefetch_at(node + steps_.offsets[first]);
                prefetch_at(node + steps_.offsets[first] + 3);
            }
        } else {
            for (const Move move : kFaceMoves) prefetch_at(node + steps_.offsets[move]);
        }
    }

    const Terrain& terrain_;
    const Bits& open_;
    const Steps steps_;
    const ByMove<MoveSet> onward_;
    const bool has_planes_;  // more than the one of a 2D grid
    const Costs& costs_;
    Buffer<double> distances_;
    Buffer<ParentMove> parent_moves_;
    Team& team_;
    Monitor& monitor_;

    std::array<double, 28> lengths_{};  // by move, in units; one spare for vector reads
    double buckets_per_unit_;
    double limit_;
    GoalWatch goal_watch_;
    double least_growth_;

    RadixHeap heap_;
    std::vector<Node> batch_;
    std::vector<Bucket> swept_;  // in the order in which a sweep takes them
    Bands bands_;

    bool may_tile_;
    std::optional<Box> tiled_;         // holds every cell that tiles left without a parent move
    std::uint64_t next_tiles_at_ = 0;  // in cells reached
};

template <bool kHasDiagonals, class Costs>
DijkstraResult run_search(const Terrain& terrain, const Costs& costs, const FloodJob& job,
                          const Reach& reach, Team& team) {
    return with_best_instructions([&]<class Instructions>(Instructions /*tag*/) {
        using Search = DijkstraSearch<Costs, kHasDiagonals, Instructions>;
        return Search(terrain, costs, job, reach, team).run(job);
    });
}

}  // namespace

DijkstraResult dijkstra_search(const Terrain& terrain, const FloodJob& job, const Reach& reach,
                               Team& team) {
    const auto search = [&](const auto& costs) {
        return terrain.steps().has_diagonals ? run_search<true>(terrain, costs, job, reach, team)
                                             : run_search<false>(terrain, costs, job, reach, team);
    };
    return std::visit(search, terrain.costs());
}

}  // namespace voxpath
