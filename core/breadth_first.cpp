// The frontier moves a brick at a time: a few shifts advance up to 64 cells, and each minute visits
// only the bricks that the frontier touches.
#include "breadth_first.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace voxpath {
namespace {

// How many bricks ahead to prefetch: about as many as are handled while memory answers.
constexpr std::size_t kLookAhead = 8;
// With many sources, one minute can touch most of the grid.
constexpr std::size_t kBricksPerCheck = 1024;

// Where a brick is, or how far it is from one brick to another.
struct BrickAt {
    std::uint32_t brick;
    std::uint32_t corner;  // the position of its first cell in the grid, in index order
};

// The goals as a word for each brick, from the first that holds one to the last.
class Goals {
public:
    Goals(const Lattice& lattice, const Bricks& bricks, Nodes goals, Monitor& monitor) {
        if (goals.empty()) return;
        const auto for_each_place = [&](const auto& visit) {
            for (const Node goal : goals) {
                visit(bricks.place_of(lattice.cell_of(goal)));
                monitor.worked(1);
            }
        };
        std::uint32_t last = 0;
        for_each_place([&](const Bricks::Place& place) {
            first_ = std::min(first_, place.brick);
            last = std::max(last, place.brick);
        });
        words_ = Buffer<std::uint64_t>::zeroed(last - first_ + 1);
        for_each_place([&](const Bricks::Place& place) {
            words_[place.brick - first_] |= std::uint64_t{1} << place.bit;
        });
    }

    [[nodiscard]] std::uint64_t in(std::uint32_t brick) const {
        return brick - first_ < words_.size() ? words_[brick - first_] : 0;
    }

private:
    std::uint32_t first_ = UINT32_MAX;
    Buffer<std::uint64_t> words_;
};

class BreadthFirstSearch {
public:
    BreadthFirstSearch(const Lattice& lattice, const BreadthFirstJob& job,
                       BreadthFirstResult& result, Monitor& monitor)
        : lattice_(lattice),
          job_(job),
          result_(result),
          monitor_(monitor),
          bricks_(result.bricks.all()),
          goals_(lattice, result.bricks, job.goals, monitor),
          // `offer` writes one entry past the end of the list.
          listed_(Buffer<BrickAt>::uninitialised(bricks_.size() + 1)),
          next_listed_(Buffer<BrickAt>::uninitialised(bricks_.size() + 1)),
          frontier_(Buffer<std::uint64_t>::uninitialised(bricks_.size())),
          may_skip_minutes_(job.distances == nullptr && job.head_starts.empty() &&
                            std::isinf(job.last_minute)),
          order_(job.head_starts.size()) {
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::sort(order_, {}, [&](std::size_t source) { return job.head_starts[source]; });
        for (int bit = 0; bit < 64; ++bit) {
            bit_positions_[bit] = position_of({bit / 16, bit / 4 % 4, bit % 4});
        }
        for (int axis = 0; axis < 3; ++axis) {
            Cell corner{};
            corner[axis] = 4;
            to_next_brick_[axis] = {result.bricks.strides()[axis], position_of(corner)};
        }
    }

    void run() {
        for (std::int64_t minute = 0; count_ > 0 || sources_joined_ < job_.sources.size();
             ++minute) {
            if (count_ == 0) minute = minute_of_next_source();
            if (static_cast<double>(minute) > job_.last_minute) break;
            while (sources_joined_ < job_.sources.size() && minute_of_next_source() <= minute) {
                join_next_source();
            }
            if (count_ == 0) continue;
            if (count_ == 1 && may_skip_minutes_) minute = run_through_brick(minute);
            result_.minutes = minute;
            if (arrive(minute)) break;
            spread(minute);
        }
        finish_writes();
    }

private:
    [[nodiscard]] std::uint32_t position_of(const Cell& cell) const {
        return static_cast<std::uint32_t>(voxpath::position_of(lattice_.shape(), cell));
    }

    [[nodiscard]] std::int64_t minute_of_next_source() const {
        if (order_.empty()) return 0;
        return static_cast<std::int64_t>(job_.head_starts[order_[sources_joined_]]);
    }

    void join_next_source() {
        const std::size_t source = order_.empty() ? sources_joined_ : order_[sources_joined_];
        const Cell cell = lattice_.cell_of(job_.sources[source]);
        const auto [brick, bit] = result_.bricks.place_of(cell);
        const BrickAt where{brick, position_of(cell) - bit_positions_[bit]};
        offer(where, std::uint64_t{1} << bit, listed_.data(), count_);
        ++sources_joined_;
        monitor_.worked(1);
    }

    // Lets the frontier enter those of these cells that are unseen, and lists their brick once.
    void offer(const BrickAt& where, std::uint64_t cells, BrickAt* list, std::size_t& count) {
        Brick& brick = bricks_[where.brick];
        cells &= brick.unseen;
        if (cells == 0) return;
        brick.unseen ^= cells;
        list[count] = where;
        count += static_cast<std::size_t>(brick.arriving == 0);
        brick.arriving |= cells;
    }

    // While the whole frontier stays inside one brick, as in a lone passage, it needs no lists.
    // Returns the minute in which it is about to leave the brick, find a goal or die out.
    std::int64_t run_through_brick(std::int64_t minute) {
        const std::uint32_t number = listed_[0].brick;
        const auto [level, row, column] = result_.bricks.strides();
        const std::uint64_t stops = goals_.in(number) |
                                    step_across<0, true>(bricks_[number - level].unseen) |
                                    step_across<1, true>(bricks_[number - row].unseen) |
                                    step_across<2, true>(bricks_[number - column].unseen) |
                                    step_across<2, false>(bricks_[number + column].unseen) |
                                    step_across<1, false>(bricks_[number + row].unseen) |
                                    step_across<0, false>(bricks_[number + level].unseen);
        Brick brick = bricks_[number];
        for (; (brick.arriving & stops) == 0; ++minute) {
            const std::uint64_t next = neighbours_within(brick.arriving) & brick.unseen;
            if (next == 0) break;
            brick.set_phase(brick.arriving, minute);
            brick.unseen ^= next;
            brick.arriving = next;
        }
        bricks_[number] = brick;
        return minute;
    }

    // Makes the arriving cells the frontier. Returns true if a goal is among them.
    bool arrive(std::int64_t minute) {
        const std::size_t count = count_;
        std::size_t reached = 0;
        for (std::size_t at = 0; at < count; ++at) {
            if (at + 2 * kLookAhead < count) bricks_.prefetch(listed_[at + 2 * kLookAhead].brick);
            if (at % kBricksPerCheck == kBricksPerCheck - 1) monitor_.worked(kBricksPerCheck);
            const BrickAt where = listed_[at];
            Brick& brick = bricks_[where.brick];
            const std::uint64_t cells = frontier_[at] = std::exchange(brick.arriving, 0);
            brick.set_phase(cells, minute);
            reached += std::popcount(cells);
            if (const std::uint64_t found = cells & goals_.in(where.brick); found != 0) {
                const std::uint32_t position =
                    where.corner + bit_positions_[std::countr_zero(found)];
                result_.goal = cell_at(lattice_.shape(), position);
                return true;
            }
        }
        monitor_.reached(reached);
        return false;
    }

    // The cells lie far apart in memory, so each is written a little after it is prefetched.
    void write_distances(std::uint32_t corner, std::uint64_t cells, float distance) {
        Buffer<float>& distances = *job_.distances;
        std::size_t delayed = delayed_;
        for_each_bit(cells, [&](int bit) {
            Write& oldest = writes_[delayed % writes_.size()];
            if (delayed++ >= writes_.size()) distances[oldest.position] = oldest.distance;
            oldest = {corner + bit_positions_[bit], distance};
            distances.prefetch(oldest.position);
        });
        delayed_ = delayed;
    }

    void finish_writes() {
        for (std::size_t at = 0; at < std::min(delayed_, writes_.size()); ++at) {
            (*job_.distances)[writes_[at].position] = writes_[at].distance;
        }
    }

    // Offers the frontier's neighbours, and lists their bricks for the next minute. Distances are
    // written in the same pass, so that this work fills the wait for their memory.
    void spread(std::int64_t minute) {
        const auto distance = static_cast<float>(static_cast<double>(minute) * job_.step_length);
        const auto [level, row, column] = to_next_brick_;
        const std::size_t count = count_;
        BrickAt* const list = next_listed_.data();
        std::size_t listed = 0;
        for (std::size_t at = 0; at < count; ++at) {
            if (at + kLookAhead < count) {
                const std::uint32_t ahead = listed_[at + kLookAhead].brick;
                bricks_.prefetch(ahead - level.brick);
                bricks_.prefetch(ahead - row.brick);
                bricks_.prefetch(ahead);
                bricks_.prefetch(ahead + row.brick);
                bricks_.prefetch(ahead + level.brick);
            }
            if (at % kBricksPerCheck == kBricksPerCheck - 1) monitor_.worked(kBricksPerCheck);
            const BrickAt here = listed_[at];
            const std::uint64_t cells = frontier_[at];
            if (job_.distances != nullptr) write_distances(here.corner, cells, distance);
            const auto before = [&](const BrickAt& step) {
                return BrickAt{here.brick - step.brick, here.corner - step.corner};
            };
            const auto after = [&](const BrickAt& step) {
                return BrickAt{here.brick + step.brick, here.corner + step.corner};
            };
            offer(before(level), step_across<0, false>(cells), list, listed);
            offer(before(row), step_across<1, false>(cells), list, listed);
            offer(before(column), step_across<2, false>(cells), list, listed);
            offer(here, neighbours_within(cells), list, listed);
            offer(after(column), step_across<2, true>(cells), list, listed);
            offer(after(row), step_across<1, true>(cells), list, listed);
            offer(after(level), step_across<0, true>(cells), list, listed);
        }
        std::swap(listed_, next_listed_);
        count_ = listed;
    }

    const Lattice& lattice_;
    const BreadthFirstJob& job_;
    BreadthFirstResult& result_;
    Monitor& monitor_;
    Buffer<Brick>& bricks_;
    Goals goals_;

    std::size_t count_ = 0;  // of the entries in listed_ and frontier_
    Buffer<BrickAt> listed_;
    Buffer<BrickAt> next_listed_;
    Buffer<std::uint64_t> frontier_;

    bool may_skip_minutes_;             // whether nothing has to happen in each of them
    std::vector<std::uint32_t> order_;  // of the sources, by head start
    std::size_t sources_joined_ = 0;

    std::array<std::uint32_t, 64> bit_positions_{};  // from a brick's first cell to each other
    std::array<BrickAt, 3> to_next_brick_{};

    struct Write {
        std::uint32_t position;
        float distance;
    };
    std::array<Write, 64> writes_{};  // a ring of the latest, which are not yet made
    std::size_t delayed_ = 0;
};

}  // namespace

BreadthFirstResult breadth_first_search(const Lattice& lattice, const BreadthFirstJob& job,
                                        Monitor& monitor) {
    BreadthFirstResult result{
        Bricks(lattice, job.reach != nullptr ? *job.reach : Reach::whole(lattice), monitor)};
    with_best_instructions([&](auto) { BreadthFirstSearch(lattice, job, result, monitor).run(); });
    return result;
}

}  // namespace voxpath
