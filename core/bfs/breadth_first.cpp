// The frontier moves a brick at a time: a few shifts advance up to 64 cells, and each minute visits
// only the bricks that the frontier touches.
//
// Threads share a wide frontier by runs of bands. The bricks at the ends of a run, whose neighbours
// may be another thread's, are spread afterwards by one thread alone.
#include "bfs/breadth_first.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "bfs/brick_frontier.h"
#include "support/bands.h"
#include "support/tuning.h"

namespace voxpath {
namespace {

// How many bricks ahead to prefetch: about as many as are handled while memory answers.
constexpr std::size_t kLookAhead = 8;
// With many sources, one minute can touch most of the grid.
constexpr std::size_t kBricksPerCheck = 1024;
// Below this many bricks, a frontier is passages, where most steps lead nowhere.
constexpr std::size_t kThinFrontier = 16;
// Threads share out the frontier anew after this many minutes.
constexpr std::int64_t kMinutesPerSharing = 16;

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
                       BreadthFirstResult& result, Team& team)
        : lattice_(lattice),
          job_(job),
          result_(result),
          team_(team),
          monitor_(team.monitor()),
          bricks_(result.bricks.all()),
          goals_(lattice, result.bricks, job.goals, monitor_),
          may_skip_minutes_(job.head_starts.empty() && std::isinf(job.last_minute)),
          order_(job.head_starts.size()) {
        if (job.distances != nullptr) whole_.writer.emplace(*job.distances);
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::sort(order_, {}, [&](std::size_t source) { return job.head_starts[source]; });
        for (int axis = 0; axis < 3; ++axis) {
            Cell corner{};
            corner[axis] = 4;
            to_next_brick_[axis] = {result.bricks.strides()[axis], position_of(corner)};
        }
    }

    void run() {
        for (std::int64_t minute = 0; whole_.count > 0 || are_sources_waiting(); ++minute) {
            if (whole_.count == 0) minute = minute_of_next_source();
            if (static_cast<double>(minute) > job_.last_minute) break;
            while (are_sources_waiting() && minute_of_next_source() <= minute) join_next_source();
            if (whole_.count == 0) continue;
            if (whole_.count == 1 && may_skip_minutes_) minute = follow_passage(minute);
            if (is_worth_sharing()) {
                minute = result_.minutes = run_shared(minute);
                continue;
            }
            result_.minutes = minute;
            arrive(whole_, minute, monitor_);
            if (result_.goal) break;
            spread(whole_.arrivals, whole_, monitor_);
        }
        if (whole_.writer) whole_.writer->finish();
    }

private:
    [[nodiscard]] std::uint32_t position_of(const Cell& cell) const {
        return static_cast<std::uint32_t>(voxpath::position_of(lattice_.shape(), cell));
    }

    [[nodiscard]] std::int64_t minute_of_next_source() const {
        if (order_.empty()) return 0;
        return static_cast<std::int64_t>(job_.head_starts[order_[sources_joined_]]);
    }

    [[nodiscard]] bool are_sources_waiting() const { return sources_joined_ < job_.sources.size(); }

    void join_next_source() {
        const std::size_t source = order_.empty() ? sources_joined_ : order_[sources_joined_];
        const auto [a, b, c] = lattice_.cell_of(job_.sources[source]);
        const auto [brick, bit] = result_.bricks.place_of({a, b, c});
        whole_.make_room(1);
        offer<true>({brick, position_of({a & ~3, b & ~3, c & ~3})}, std::uint64_t{1} << bit,
                    whole_.listed.data(), whole_.count);
        ++sources_joined_;
        monitor_.worked(1);
    }

    // Lets the frontier enter those of these cells that are unseen, and lists their brick once. On
    // a wide frontier, doing that in vain is quicker than guessing whether there are any.
    template <bool kIsThin>
    void offer(const BrickAt& where, std::uint64_t cells, BrickAt* list, std::size_t& count) {
        if (kIsThin && cells == 0) return;
        Brick& brick = bricks_[where.brick];
        cells &= brick.unseen;
        if (kIsThin && cells == 0) return;
        if (kIsThin && brick.reached() == 0) prefetch_around(where.brick);
        const std::uint64_t arriving = brick.arriving;
        brick.arriving = arriving | cells;
        list[count] = where;
        count += static_cast<std::size_t>(arriving == 0) & static_cast<std::size_t>(cells != 0);
    }

    // In a passage nothing else fills the wait for memory, so bricks are asked for two steps early.
    void prefetch_around(std::uint32_t number) const {
        const std::int64_t level = to_next_brick_[0].brick;
        const std::int64_t row = to_next_brick_[1].brick;
        for (const std::int64_t offset :
             {level, row, 2 * level, 2 * row, level + row, level - row, std::int64_t{2}}) {
            bricks_.prefetch(number + offset);
            bricks_.prefetch(number - offset);
        }
    }

    // While the whole frontier lies in one brick, as in a lone passage, it needs no lists.
    // Returns the minute in which it is about to spread over several, find a goal or die out.
    std::int64_t follow_passage(std::int64_t minute) {
        BrickAt& where = whole_.listed[0];
        const auto [level, row, column] = to_next_brick_;
        const std::array<BrickAt, 6> to_neighbours = {-level, -row, -column, column, row, level};
        for (;; ++minute) {
            std::array<std::uint64_t, 6> unseen{};
            VOXPATH_UNROLL
            for (int face = 0; face < 6; ++face)
                unseen[face] = bricks_[(where + to_neighbours[face]).brick].unseen;
            const std::uint64_t goals = goals_.in(where.brick);
            const std::uint64_t stops =
                goals | step_across<0, true>(unseen[0]) | step_across<1, true>(unseen[1]) |
                step_across<2, true>(unseen[2]) | step_across<2, false>(unseen[3]) |
                step_across<1, false>(unseen[4]) | step_across<0, false>(unseen[5]);
            Brick brick = bricks_[where.brick];
            const auto reach_arriving = [&](std::uint64_t next) {
                brick.set_phase(brick.arriving, minute);
                if (whole_.writer) {
                    whole_.writer->begin_minute(minute);
                    whole_.writer->note(where.corner, brick, brick.arriving);
                }
                monitor_.reached(std::popcount(brick.arriving));
                brick.unseen ^= brick.arriving;
                brick.arriving = next;
            };
            std::uint64_t within = 0;
            for (; (within = neighbours_within(brick.arriving) & (brick.unseen ^ brick.arriving)) !=
                       0 &&
                   (brick.arriving & stops) == 0;
                 ++minute)
                reach_arriving(within);

            const std::uint64_t cells = brick.arriving;
            const std::array<std::uint64_t, 6> across = {
                step_across<0, false>(cells) & unseen[0], step_across<1, false>(cells) & unseen[1],
                step_across<2, false>(cells) & unseen[2], step_across<2, true>(cells) & unseen[3],
                step_across<1, true>(cells) & unseen[4],  step_across<0, true>(cells) & unseen[5]};
            unsigned faces = 0;
            VOXPATH_UNROLL
            for (int face = 0; face < 6; ++face) faces |= unsigned{across[face] != 0} << face;
            const bool moves_on = std::has_single_bit(faces) && (within | (cells & goals)) == 0;
            if (moves_on) reach_arriving(0);
            bricks_[where.brick] = brick;
            if (!moves_on) return minute;
            const int face = std::countr_zero(faces);
            where = where + to_neighbours[face];
            prefetch_around(where.brick);
            bricks_[where.brick].arriving = across[face];
        }
    }

    // Takes the arriving cells out of the listed bricks, and stops if a goal is among them.
    void arrive(Frontier& frontier, std::int64_t minute, Monitor& monitor) {
        const std::size_t count = std::exchange(frontier.count, 0);
        frontier.arrivals.resize(count);
        const BrickAt* const listed = frontier.listed.data();
        Arrival* const arrivals = frontier.arrivals.data();
        if (frontier.writer) frontier.writer->begin_minute(minute);
        std::size_t reached = 0;
        for (std::size_t at = 0; at < count; ++at) {
            if (at + 2 * kLookAhead < count) bricks_.prefetch(listed[at + 2 * kLookAhead].brick);
            if (at % kBricksPerCheck == kBricksPerCheck - 1) monitor.worked(kBricksPerCheck);
            const BrickAt where = listed[at];
            Brick& brick = bricks_[where.brick];
            const std::uint64_t cells = std::exchange(brick.arriving, 0);
            brick.unseen ^= cells;
            arrivals[at] = {where, cells};
            brick.set_phase(cells, minute);
            reached += std::popcount(cells);
            if (const std::uint64_t found = cells & goals_.in(where.brick); found != 0) {
                const int bit = std::countr_zero(found);
                result_.goal =
                    cell_at(lattice_.shape(), where.corner + position_of(cell_in_brick(bit)));
                return;
            }
        }
        monitor.reached(reached);
    }

    // Offers the neighbours of cells that have arrived, and lists their bricks for the next minute.
    void spread(std::span<const Arrival> arrivals, Frontier& frontier, Monitor& monitor) {
        if (arrivals.size() < kThinFrontier) {
            spread_piece<true>(arrivals, frontier);
            return;
        }
        for (std::size_t first = 0; first < arrivals.size(); first += kBricksPerCheck) {
            spread_piece<false>(
                arrivals.subspan(first, std::min(kBricksPerCheck, arrivals.size() - first)),
                frontier);
            monitor.worked(kBricksPerCheck);
        }
    }

    template <bool kIsThin>
    void spread_piece(std::span<const Arrival> arrivals, Frontier& frontier) {
        frontier.make_room(7 * arrivals.size());
        const auto [level, row, column] = to_next_brick_;
        BrickAt* const list = frontier.listed.data();
        std::size_t count = frontier.count;
        for (std::size_t at = 0; at < arrivals.size(); ++at) {
            if (at + kLookAhead < arrivals.size()) {
                const std::uint32_t ahead = arrivals[at + kLookAhead].where.brick;
                bricks_.prefetch(ahead - level.brick);
                bricks_.prefetch(ahead - row.brick);
                bricks_.prefetch(ahead - column.brick);
                bricks_.prefetch(ahead + column.brick);
                bricks_.prefetch(ahead + row.brick);
                bricks_.prefetch(ahead + level.brick);
            }
            const BrickAt here = arrivals[at].where;
            const std::uint64_t cells = arrivals[at].cells;
            // Here, so that spreading fills the wait for that memory.
            if (frontier.writer) frontier.writer->note(here.corner, bricks_[here.brick], cells);
            offer<kIsThin>(here + -level, step_across<0, false>(cells), list, count);
            offer<kIsThin>(here + -row, step_across<1, false>(cells), list, count);
            offer<kIsThin>(here + -column, step_across<2, false>(cells), list, count);
            offer<kIsThin>(here, neighbours_within(cells), list, count);
            offer<kIsThin>(here + column, step_across<2, true>(cells), list, count);
            offer<kIsThin>(here + row, step_across<1, true>(cells), list, count);
            offer<kIsThin>(here + level, step_across<0, true>(cells), list, count);
        }
        frontier.count = count;
    }

    [[nodiscard]] bool is_worth_sharing() const {
        return team_.size() > 1 && whole_.count >= 2 * std::size_t{tuning.least_share} &&
               job_.goals.empty() && !are_sources_waiting();
    }

    // Runs for some minutes on several threads, and returns the last of them.
    VOXPATH_RARE std::int64_t run_shared(std::int64_t first_minute) {
        const Bands bands =
            share_out(whole_, shares_, result_.bricks, job_.distances, team_.size());
        const auto step = [&](std::int64_t minute) {
            team_.run(shares_.size(), [&](std::size_t at, Monitor& monitor) {
                with_best_instructions(
                    [&](auto) { advance_share(shares_[at], bands, minute, monitor); });
            });
            if (whole_.writer) whole_.writer->begin_minute(minute);
            with_best_instructions([&](auto) {
                for (const Frontier& share : shares_) spread(share.at_ends, whole_, monitor_);
            });
            hand_out(whole_, shares_, bands);
            return std::ranges::any_of(shares_,
                                       [](const Frontier& share) { return share.count > 0; });
        };
        std::int64_t minute = first_minute;
        while (step(minute) && minute + 1 < first_minute + kMinutesPerSharing &&
               static_cast<double>(minute + 1) <= job_.last_minute)
            ++minute;
        gather(shares_, whole_);
        return minute;
    }

    void advance_share(Frontier& share, const Bands bands, std::int64_t minute, Monitor& monitor) {
        arrive(share, minute, monitor);
        share.at_ends.clear();
        std::erase_if(share.arrivals, [&](const Arrival& arrival) {
            const std::ptrdiff_t band = bands.of(arrival.where.brick);
            const bool is_at_end = band == share.first_band || band == share.last_band;
            if (is_at_end) share.at_ends.push_back(arrival);
            return is_at_end;
        });
        spread(share.arrivals, share, monitor);
    }

    const Lattice& lattice_;
    const BreadthFirstJob& job_;
    BreadthFirstResult& result_;
    Team& team_;
    Monitor& monitor_;
    Buffer<Brick>& bricks_;
    Goals goals_;

    Frontier whole_;
    std::vector<Frontier> shares_;

    bool may_skip_minutes_;             // whether nothing has to happen in each of them
    std::vector<std::uint32_t> order_;  // of the sources, by head start
    std::size_t sources_joined_ = 0;
    std::array<BrickAt, 3> to_next_brick_{};
};

}  // namespace

BreadthFirstResult breadth_first_search(const Lattice& lattice, const BreadthFirstJob& job,
                                        Team& team) {
    BreadthFirstResult result{
        Bricks(lattice, job.reach != nullptr ? *job.reach : Reach::whole(lattice), team.monitor())};
    with_best_instructions([&](auto) { BreadthFirstSearch(lattice, job, result, team).run(); });
    return result;
}

}  // namespace voxpath
