// Finds distances and routes where every step has the same length, by level-synchronous
// breadth-first search (Moore, 1959). A cell's level is its number of steps from a source.
//
// The search is bit-parallel. A brick of 4 x 4 x 4 cells is one word (see bricks.h), so a few
// shifts advance up to 64 cells, and each level visits only the bricks that the frontier touches. A
// level has two stages: `arrive` visits the cells that were offered, and `spread` offers their
// neighbours for the next level. A field visits each brick about ten times, once for each level
// that crosses it. The frontier is left unsorted, as sorting it by address gains nothing.
//
// Threads split a wide frontier into shares, each a run of bands (see support/bands.h). The bricks
// in a share's first and last band may have another thread's bricks as neighbours, so one thread
// spreads those afterwards.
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

// How many bricks ahead to prefetch: about as many as are handled during one cache miss.
constexpr std::size_t kLookAhead = 8;
// The monitor is called after this many bricks, since one level may touch most of the grid.
constexpr std::size_t kBricksPerCheck = 1024;
// A frontier of fewer bricks is probably in narrow passages, where most steps meet rock.
constexpr std::size_t kThinFrontier = 16;
// The frontier is split among the threads again after this many levels, to balance their load.
constexpr std::int64_t kLevelsPerSharing = 16;

// The goal cells as a bit mask for each brick, from the first brick with a goal to the last.
class Goals {
public:
    Goals(const Lattice& lattice, const Bricks& bricks, Nodes goals, Monitor& monitor) {
        if (goals.empty()) return;
        const auto for_each_address = [&](const auto& visit) {
            for (const Node goal : goals) {
                visit(bricks.address_of(lattice.cell_of(goal)));
                monitor.worked(1);
            }
        };
        std::uint32_t last = 0;
        for_each_address([&](const Bricks::Address& address) {
            first_ = std::min(first_, address.brick);
            last = std::max(last, address.brick);
        });
        words_ = Buffer<std::uint64_t>::zeroed(last - first_ + 1);
        for_each_address([&](const Bricks::Address& address) {
            words_[address.brick - first_] |= std::uint64_t{1} << address.bit;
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
          may_skip_checks_(job.initial_distances.empty() && std::isinf(job.max_level)),
          order_(job.initial_distances.size()) {
        if (job.distances != nullptr) whole_.writer.emplace(*job.distances);
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::sort(order_, {},
                          [&](std::size_t source) { return job.initial_distances[source]; });
        for (int axis = 0; axis < 3; ++axis) {
            Cell corner{};
            corner[axis] = 4;
            to_next_brick_[axis] = {result.bricks.strides()[axis], position_of(corner)};
        }
    }

    void run() {
        for (std::int64_t level = 0; whole_.count > 0 || are_sources_waiting(); ++level) {
            if (whole_.count == 0) level = level_of_next_source();
            if (static_cast<double>(level) > job_.max_level) break;
            while (are_sources_waiting() && level_of_next_source() <= level) join_next_source();
            if (whole_.count == 0) continue;
            if (whole_.count == 1 && may_skip_checks_) level = follow_passage(level);
            if (is_worth_sharing()) {
                level = result_.last_level = run_shared(level);
                continue;
            }
            result_.last_level = level;
            arrive(whole_, level, monitor_);
            if (result_.goal) break;
            spread(whole_.arrivals, whole_, monitor_);
        }
        if (whole_.writer) whole_.writer->finish();
    }

private:
    [[nodiscard]] std::uint32_t position_of(const Cell& cell) const {
        return static_cast<std::uint32_t>(voxpath::position_of(lattice_.shape(), cell));
    }

    [[nodiscard]] std::int64_t level_of_next_source() const {
        if (order_.empty()) return 0;
        return static_cast<std::int64_t>(job_.initial_distances[order_[sources_joined_]]);
    }

    [[nodiscard]] bool are_sources_waiting() const { return sources_joined_ < job_.sources.size(); }

    void join_next_source() {
        const std::size_t source = order_.empty() ? sources_joined_ : order_[sources_joined_];
        const auto [a, b, c] = lattice_.cell_of(job_.sources[source]);
        const auto [brick, bit] = result_.bricks.address_of({a, b, c});
        whole_.make_room(1);
        offer<true>({brick, position_of({a & ~3, b & ~3, c & ~3})}, std::uint64_t{1} << bit,
                    whole_.listed.data(), whole_.count);
        ++sources_joined_;
        monitor_.worked(1);
    }

    // Adds the unvisited ones among these cells to the next level, and lists their brick once. On a
    // wide frontier it has no branches, since wasted work costs less than mispredictions.
    template <bool kIsThin>
    void offer(const BrickAt& where, std::uint64_t cells, BrickAt* list, std::size_t& count) {
        if (kIsThin && cells == 0) return;
        Brick& brick = bricks_[where.brick];
        cells &= brick.unvisited;
        if (kIsThin && cells == 0) return;
        if (kIsThin && brick.reached() == 0) prefetch_around(where.brick);
        const std::uint64_t arriving = brick.arriving;
        brick.arriving = arriving | cells;
        list[count] = where;
        count += static_cast<std::size_t>(arriving == 0) & static_cast<std::size_t>(cells != 0);
    }

    // A thin frontier has no other work to hide a cache miss, so this prefetches two bricks ahead.
    void prefetch_around(std::uint32_t number) const {
        const std::int64_t plane = to_next_brick_[0].brick;
        const std::int64_t row = to_next_brick_[1].brick;
        for (const std::int64_t offset :
             {plane, row, 2 * plane, 2 * row, plane + row, plane - row, std::int64_t{2}}) {
            bricks_.prefetch(number + offset);
            bricks_.prefetch(number - offset);
        }
    }

    // A fast path without lists, for a frontier that lies in one brick, as in a lone passage.
    // Returns the level at which it is about to enter several bricks, find a goal or die out.
    std::int64_t follow_passage(std::int64_t level) {
        BrickAt& where = whole_.listed[0];
        const auto [plane, row, column] = to_next_brick_;
        const std::array<BrickAt, 6> to_neighbours = {-plane, -row, -column, column, row, plane};
        for (;; ++level) {
            std::array<std::uint64_t, 6> unvisited{};
            VOXPATH_UNROLL
            for (int face = 0; face < 6; ++face)
                unvisited[face] = bricks_[(where + to_neighbours[face]).brick].unvisited;
            const std::uint64_t goals = goals_.in(where.brick);
            const std::uint64_t stops =
                goals | step_across<0, true>(unvisited[0]) | step_across<1, true>(unvisited[1]) |
                step_across<2, true>(unvisited[2]) | step_across<2, false>(unvisited[3]) |
                step_across<1, false>(unvisited[4]) | step_across<0, false>(unvisited[5]);
            Brick brick = bricks_[where.brick];
            const auto reach_arriving = [&](std::uint64_t next) {
                brick.set_phase(brick.arriving, level);
                if (whole_.writer) {
                    whole_.writer->begin_level(level);
                    whole_.writer->note(where.corner, brick, brick.arriving);
                }
                monitor_.reached(std::popcount(brick.arriving));
                brick.unvisited ^= brick.arriving;
                brick.arriving = next;
            };
            std::uint64_t within = 0;
            for (; (within = neighbours_within(brick.arriving) &
                             (brick.unvisited ^ brick.arriving)) != 0 &&
                   (brick.arriving & stops) == 0;
                 ++level)
                reach_arriving(within);

            const std::uint64_t cells = brick.arriving;
            const std::array<std::uint64_t, 6> across = {
                step_across<0, false>(cells) & unvisited[0],
                step_across<1, false>(cells) & unvisited[1],
                step_across<2, false>(cells) & unvisited[2],
                step_across<2, true>(cells) & unvisited[3],
                step_across<1, true>(cells) & unvisited[4],
                step_across<0, true>(cells) & unvisited[5]};
            unsigned faces = 0;
            VOXPATH_UNROLL
            for (int face = 0; face < 6; ++face) faces |= unsigned{across[face] != 0} << face;
            const bool moves_on = std::has_single_bit(faces) && (within | (cells & goals)) == 0;
            if (moves_on) reach_arriving(0);
            bricks_[where.brick] = brick;
            if (!moves_on) return level;
            const int face = std::countr_zero(faces);
            where = where + to_neighbours[face];
            prefetch_around(where.brick);
            bricks_[where.brick].arriving = across[face];
        }
    }

    // Visits the arriving cells of the listed bricks, and stops if a goal is among them.
    void arrive(Frontier& frontier, std::int64_t level, Monitor& monitor) {
        const std::size_t count = std::exchange(frontier.count, 0);
        frontier.arrivals.resize(count);
        const BrickAt* const listed = frontier.listed.data();
        Arrival* const arrivals = frontier.arrivals.data();
        if (frontier.writer) frontier.writer->begin_level(level);
        std::size_t reached = 0;
        for (std::size_t at = 0; at < count; ++at) {
            if (at + 2 * kLookAhead < count) bricks_.prefetch(listed[at + 2 * kLookAhead].brick);
            if (at % kBricksPerCheck == kBricksPerCheck - 1) monitor.worked(kBricksPerCheck);
            const BrickAt where = listed[at];
            Brick& brick = bricks_[where.brick];
            const std::uint64_t cells = std::exchange(brick.arriving, 0);
            brick.unvisited ^= cells;
            arrivals[at] = {where, cells};
            brick.set_phase(cells, level);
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

    // Offers the neighbours of the cells just visited, and lists their bricks for the next level.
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
        const auto [plane, row, column] = to_next_brick_;
        BrickAt* const list = frontier.listed.data();
        std::size_t count = frontier.count;
        for (std::size_t at = 0; at < arrivals.size(); ++at) {
            if (at + kLookAhead < arrivals.size()) {
                const std::uint32_t ahead = arrivals[at + kLookAhead].where.brick;
                bricks_.prefetch(ahead - plane.brick);
                bricks_.prefetch(ahead - row.brick);
                bricks_.prefetch(ahead - column.brick);
                bricks_.prefetch(ahead + column.brick);
                bricks_.prefetch(ahead + row.brick);
                bricks_.prefetch(ahead + plane.brick);
            }
            const BrickAt here = arrivals[at].where;
            const std::uint64_t cells = arrivals[at].cells;
            // Done here and not in `arrive`, so that spreading hides the writes' cache misses.
            if (frontier.writer) frontier.writer->note(here.corner, bricks_[here.brick], cells);
            offer<kIsThin>(here + -plane, step_across<0, false>(cells), list, count);
            offer<kIsThin>(here + -row, step_across<1, false>(cells), list, count);
            offer<kIsThin>(here + -column, step_across<2, false>(cells), list, count);
            offer<kIsThin>(here, neighbours_within(cells), list, count);
            offer<kIsThin>(here + column, step_across<2, true>(cells), list, count);
            offer<kIsThin>(here + row, step_across<1, true>(cells), list, count);
            offer<kIsThin>(here + plane, step_across<0, true>(cells), list, count);
        }
        frontier.count = count;
    }

    [[nodiscard]] bool is_worth_sharing() const {
        return team_.size() > 1 && whole_.count >= 2 * std::size_t{tuning.least_share} &&
               job_.goals.empty() && !are_sources_waiting();
    }

    // Runs up to kLevelsPerSharing levels on several threads, and returns the last of them.
    VOXPATH_RARE std::int64_t run_shared(std::int64_t first_level) {
        const Bands bands =
            share_out(whole_, shares_, result_.bricks, job_.distances, team_.size());
        const auto step = [&](std::int64_t level) {
            team_.run(shares_.size(), [&](std::size_t at, Monitor& monitor) {
                with_best_instructions(
                    [&](auto) { advance_share(shares_[at], bands, level, monitor); });
            });
            if (whole_.writer) whole_.writer->begin_level(level);
            with_best_instructions([&](auto) {
                for (const Frontier& share : shares_) spread(share.at_ends, whole_, monitor_);
            });
            hand_out(whole_, shares_, bands);
            return std::ranges::any_of(shares_,
                                       [](const Frontier& share) { return share.count > 0; });
        };
        std::int64_t level = first_level;
        while (step(level) && level + 1 < first_level + kLevelsPerSharing &&
               static_cast<double>(level + 1) <= job_.max_level)
            ++level;
        gather(shares_, whole_);
        return level;
    }

    void advance_share(Frontier& share, const Bands bands, std::int64_t level, Monitor& monitor) {
        arrive(share, level, monitor);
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

    bool may_skip_checks_;              // no late source and no limit needs a check at each level
    std::vector<std::uint32_t> order_;  // of the sources, by initial distance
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
