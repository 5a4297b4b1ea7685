// The queue is Dial's buckets, each as wide as the shortest step (Dinitz, 1978). No step stays
// within a bucket, so the order inside one does not matter and the result is exact.
//
// Rock is NaN, which nothing improves. So one comparison tries a whole row of neighbours, and only
// the few that gain are visited.
//
// A wide frontier goes to tiles.h. If tiles do not pay, it is swept, as it would not fit the cache:
// the nodes are cut into bands at least one step thick, and one pass over the bands does
// kSweptBuckets buckets. Bucket j of a band depends only on earlier buckets of that band and the
// two beside it, so taking them in order of (band + j, j) is exact.
#include "dijkstra/dijkstra.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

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
// How many nodes ahead to prefetch: about as many as are settled while memory answers.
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
          costs_(costs),
          distances_(unreached_distances(terrain.lattice(), reach, team)),
          marks_(Buffer<Mark>::zeroed(terrain.lattice().size(), reach.use())),
          team_(team),
          monitor_(team.monitor()),
          buckets_per_unit_(job.unit / (terrain.shortest_side() * terrain.least_cost()) *
                            kNarrowing),
          limit_(job.limit / job.unit),
          least_growth_(job.always_rises ? 1 + std::numeric_limits<double>::epsilon() : 1),
          batch_(tuning.batch_size),
          bands_(marks_.size(), steps_.offsets[move_of(1, 1, 1)]),
          may_tile_(reach.is_whole() && terrain.lattice().shape()[2] > 2) {
        for (Move move = 0; move < 27; ++move) lengths_[move] = steps_.lengths[move] / job.unit;
    }

    DijkstraResult run(const FloodJob& job) {
        for (std::size_t at = 0; at < job.sources.size(); ++at) {
            add_source(job.sources[at], job.head_starts.empty() ? 0 : job.head_starts[at]);
        }
        while (heap_.advance()) {
            const Key key = heap_.key();
            if (may_tile_ && heap_.size() >= tuning.least_tiled_frontier &&
                monitor_.cells_reached() >= next_tiles_at_) {
                hand_to_tiles(job);
            } else if (heap_.bucket(key).size() >= tuning.wide_bucket &&
                       key <= tuning.last_swept_bucket) {
                sweep();
            } else if (heap_.holds_at_most(ShortList::kLongest / 3)) {
                follow_passages();
            } else {
                settle_all<false>(heap_.bucket(key), key);
            }
        }
        if (tiled_ && job.needs_trail)
            add_missing_marks(terrain_, job.unit, *tiled_, distances_, marks_, team_);
        return {std::move(distances_), std::move(marks_)};
    }

private:
    using Bucket = RadixHeap::Bucket;

    [[nodiscard]] Key key_at(double distance) const { return key_of(distance * buckets_per_unit_); }

    // Tells, sooner than key_at, whether a distance is in this bucket. It may not be before it.
    [[nodiscard]] bool is_within(Key key, double distance) const {
        if (key >= Key{1} << 51) return key_at(distance) == key;
        return distance * buckets_per_unit_ + 0.5 <
               static_cast<double>(static_cast<std::int64_t>(key) + 1);
    }

    void add_source(Node node, double distance) {
        monitor_.worked(1);
        if (is_reached(marks_[node])) return;
        distances_[node] = distance;
        marks_[node] = mark_of(kStay);
        heap_.push(key_at(distance), node);
    }

    // From here on, a cell that has a distance but no mark is in no bucket.
    void hand_to_tiles(const FloodJob& job) {
        const double ceiling = static_cast<double>(tuning.last_swept_bucket) / buckets_per_unit_;
        may_tile_ =
            heap_.key() < tuning.last_swept_bucket &&
            std::ranges::all_of(job.head_starts, [&](double start) { return start <= ceiling; });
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
        for (const Node node : frontier) marks_[node] = 0;
        const auto [unfinished, covered] =
            flood_by_tiles(terrain_, job, ceiling, std::move(frontier), distances_, team_);
        tiled_ = box_around(tiled_.value_or(covered), covered);
        for (const Box& box : unfinished) {
            for_each_row(box, [&](const Cell& first, std::size_t /*position*/) {
                for (std::int64_t at = 0; at < box.shape[2]; ++at) {
                    const auto node = static_cast<Node>(terrain_.lattice().node_of(first) + at);
                    if (distances_[node] < kInfinity && gaining_moves(node, distances_[node]) != 0)
                        heap_.push(key_at(distances_[node]), node);
                }
                monitor_.worked(box.shape[2]);
            });
        }
        // If tiles fail again, they will have cost little beside the work since.
        next_tiles_at_ =
            4 * monitor_.cells_reached() + 16 * std::uint64_t{tuning.tile_allowance} + 1;
    }

    // Goes on without the heap, until the frontier grows or dies out.
    void follow_passages() {
        ShortList waiting;
        while (heap_.advance()) {
            const Node node = heap_.pop();
            if (key_at(distances_[node]) == heap_.key())
                waiting.push({distances_[node], node, kStay});
        }
        heap_.clear();
        int scouted = 0;
        while (waiting.size() > 0 && waiting.size() <= ShortList::kLongest) {
            const ShortList::Entry cell = waiting.pop_nearest();
            if (cell.distance != distances_[cell.node]) continue;  // it has come nearer since
            if (--scouted < 0 && (kFaces >> cell.move & 1) != 0) {
                scouted = scout_passage(steps_, open_, cell.node, cell.move, [&](Node ahead) {
                    distances_.prefetch(ahead);
                    costs_.prefetch(ahead);
                    marks_.prefetch(ahead);
                });
            }
            const MoveSet onward =
                steps_.legal_moves(steps_.surroundings(open_, cell.node)) & onward_[cell.move];
            for_each_gain(cell.node, cell.distance, onward,
                          [&](Node next, Move move, double distance) {
                              distances_[next] = distance;
                              marks_[next] = mark_of(move);
                              waiting.push({distance, next, move});
                          });
            monitor_.reached(1);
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
                // A node that has since moved to an earlier bucket was settled there.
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
        for_each_gain(node, here, gaining_moves(node, here),
                      [&](Node next, Move move, double distance) {
                          const double before = std::exchange(distances_[next], distance);
                          const bool was_waiting = !tiled_ || marks_[next] != 0;
                          marks_[next] = mark_of(move);
                          const Key key = key_at(distance);
                          if (is_within(key, before) && was_waiting)
                              return;  // in the right bucket already
                          if (kSweeping && (key ^ current) < kSweptBuckets) {
                              push_to_sweep(key, next);
                              return;
                          }
                          heap_.push(key, next);
                          if (is_thin) {
                              // On a thin frontier its turn comes soon, and passages tend to run
                              // straight on.
                              prefetch_around(next);
                              prefetch_around(next + 2 * steps_.offsets[move]);
                          }
                      });
    }

    // Calls visit(neighbour, move, distance) for those of the moves that gain within the limit.
    template <class Visit>
    void for_each_gain(Node node, double here, MoveSet moves, const Visit& visit) {
        for_each_bit(moves, [&](Move move) {
            const Node next = steps_.after(node, move);
            const double distance = std::max(by_way_of(node, here, move), here * least_growth_);
            if (distance <= limit_ && distance < distances_[next]) visit(next, move, distance);
        });
    }

    [[nodiscard]] double by_way_of(Node node, double here, Move move) const {
        return here +
               step_length(lengths_[move], costs_[node], costs_[node + steps_.offsets[move]]);
    }

    // Returns the legal moves that bring a neighbour nearer.
    [[nodiscard]] MoveSet gaining_moves(Node node, double here) const {
        MoveSet moves = 0;
        if constexpr (kHasDiagonals) {
            for (Move first = 0; first < 27; first += 3) {
                moves |= gains_in_row(Instructions{}, node, here, first) << first;
            }
        } else {
            for (const Move move : kFaceMoves) moves |= is_gain(node, here, move) << move;
        }
        moves &= steps_.allowed;
        if (kHasDiagonals && steps_.needs_open_box && moves != 0) {
            moves &= with_open_box(steps_.surroundings(open_, node));
        }
        return moves;
    }

    [[nodiscard]] MoveSet is_gain(Node node, double here, Move move) const {
        return by_way_of(node, here, move) < distances_[node + steps_.offsets[move]] ? 1 : 0;
    }

    // Tries the three moves from `first` on, which lead to three nodes side by side.
    [[nodiscard]] MoveSet gains_in_row(Plain /*tag*/, Node node, double here, Move first) const {
        return is_gain(node, here, first) | is_gain(node, here, first + 1) << 1 |
               is_gain(node, here, first + 2) << 2;
    }

#ifdef VOXPATH_AVX2
    [[nodiscard]]
    VOXPATH_AVX2 MoveSet gains_in_row(Avx2 /*tag*/, Node node, double here, Move first) const {
        const std::size_t left = node + steps_.offsets[first + 1] - 1;
        return nearer_in_row(&lengths_[first], costs_, distances_, node, left, here);
    }
#endif

    void prefetch_around(std::size_t node) const {
        const auto prefetch_at = [&](std::size_t next) {
            distances_.prefetch(next);
            costs_.prefetch(next);
        };
        marks_.prefetch(node);
        if constexpr (kHasDiagonals) {
            for (Move first = 0; first < 27; first += 3) {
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
    const Costs& costs_;
    Buffer<double> distances_;
    Buffer<Mark> marks_;
    Team& team_;
    Monitor& monitor_;

    std::array<double, 28> lengths_{};  // by move, in units; the last row is read as four
    double buckets_per_unit_;
    double limit_;
    double least_growth_;

    RadixHeap heap_;
    std::vector<Node> batch_;
    std::vector<Bucket> swept_;  // in the order in which a sweep takes them
    Bands bands_;

    bool may_tile_;
    std::optional<Box> tiled_;         // holds all the cells that tiles have left without marks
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
