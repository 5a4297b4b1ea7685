// Relaxes tiles of 8 x 8 x 8 cells until no step within them gains, as in fast sweeping (Zhao,
// 2005).
//
// Each lane of a vector holds another tile, so lanes never wait for each other. A tile is copied in
// with its halo. All outside the grid is NaN, like rock.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <variant>

#include "buffer.h"
#include "lane_steps.h"
#include "lanes.h"
#include "moves.h"
#include "processor.h"
#include "terrain.h"

namespace voxpath {

inline constexpr int kTileSide = 8;
inline constexpr Shape kTileShape = {kTileSide, kTileSide, kTileSide};

// One tile's turn, and what came of it.
struct TileVisit {
    Cell corner{};
    // For the tile at each move: the least distance to which a cell of it could now fall, or
    // infinity. That for kStay is finite if this tile has not come to rest.
    ByMove<double> wakes{};
    std::uint32_t sweeps = 0;  // up to the last that changed it
    std::uint32_t cells_reached = 0;
    bool has_cells_past_limit = false;
};

template <class Lanes, Diagonals kDiagonals, bool kHasCosts>
class TileRelaxer {
public:
    // Distances past the limit are not kept.
    TileRelaxer(const Terrain& terrain, Buffer<double>& distances, double unit, double limit)
        : lengths_(lengths_in_lanes<Lanes>(terrain, unit)),
          lattice_(terrain.lattice()),
          narrow_costs_(std::get_if<Buffer<float>>(&terrain.costs())),
          wide_costs_(std::get_if<Buffer<double>>(&terrain.costs())),
          all_distances_(distances),
          limit_(limit),
          levels_(static_cast<int>(std::min<std::int64_t>(lattice_.shape()[0], kTileSide))),
          rows_(static_cast<int>(std::min<std::int64_t>(lattice_.shape()[1], kTileSide))) {
        constexpr int kSlant = kDiagonals == Diagonals::kNone ? 1 : 2;
        for (auto& lanes : wakes_) lanes.fill(kInfinity);
        int turn = 0;
        for (int diagonal = 0; turn < levels_ * rows_; ++diagonal) {
            for (int a = 0; a < levels_; ++a) {
                const int b = diagonal - kSlant * a;
                if (b >= 0 && b < rows_) row_order_[turn++] = a * kTileSide + b;
            }
        }
    }

    // None of these tiles may touch another that is being relaxed.
    VOXPATH_INLINE void relax(std::span<TileVisit> visits) {
        while (!visits.empty()) {
            const std::span<TileVisit> group =
                visits.first(std::min<std::size_t>(kLanes, visits.size()));
            visits = visits.subspan(group.size());
            copy_in(group);
            plan_prefetches(visits.first(std::min<std::size_t>(kLanes, visits.size())));
            Lanes before;
            count_reached(before);
            sweep_until_still(group);
            find_wakes(std::make_integer_sequence<Move, 27>{});
            drop_past_limit(group);
            Lanes after;
            count_reached(after);
            for (std::size_t lane = 0; lane < group.size(); ++lane) {
                group[lane].cells_reached =
                    static_cast<std::uint32_t>(lane_of(after - before, static_cast<int>(lane)));
                for (Move move = 0; move < 27; ++move) group[lane].wakes[move] = wakes_[move][lane];
            }
            copy_out(static_cast<int>(group.size()));
        }
    }

private:
    using RowSet = std::uint64_t;  // bit 8 * a + b stands for row (a, b)

    static constexpr int kLanes = kLanesIn<Lanes>;
    static constexpr int kSide = kTileSide + 2;
    static constexpr int kMostSweeps = 32;
    static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

    // Indices run from -1, in the halo, to kTileSide.
    static constexpr int place_of(int a, int b, int c) {
        return ((a + 1) * kSide + b + 1) * kSide + c + 1;
    }

    // With direction -1 it is mirrored along the first two axes, which changes no step's length.
    struct CellsAt {
        [[nodiscard]] VOXPATH_INLINE std::ptrdiff_t place_after(Move move) const {
            return place + direction * (kDeltas[move][0] * kSide + kDeltas[move][1]) * kSide +
                   kDeltas[move][2];
        }
        VOXPATH_INLINE void distance(Lanes& value, Move move) const {
            value = tile->distances_[place_after(move)];
        }
        VOXPATH_INLINE void cost(Lanes& value, Move move) const {
            value = tile->costs_[place_after(move)];
        }

        const TileRelaxer* tile;
        std::ptrdiff_t place;
        std::ptrdiff_t direction = 1;
    };

    template <MoveSet kMoves, Diagonals kRule = kDiagonals>
    VOXPATH_INLINE void lower_by(Lanes& distance, const CellsAt& cells) const {
        VOXPATH_UNROLL
        for (Move move = 0; move < 27; ++move) {
            if (((kMoves & moves_under(kRule)) >> move & 1) == 0) continue;
            Lanes candidate;
            by_way_of<kRule, kHasCosts>(candidate, cells, lengths_, move);
            lower_to(distance, candidate);
        }
    }

    // Where a tile lies in the lattice, and how much of it and its halo is inside the grid.
    struct Site {
        [[nodiscard]] bool has_row(int a, int b) const {
            return a >= first_a && a < end_a && b >= first_b && b < end_b;
        }

        std::int64_t corner;
        int first_a, end_a, first_b, end_b, width;
    };

    [[nodiscard]] Site site_of(const Cell& corner) const {
        const auto first = [&](int axis) { return corner[axis] > 0 ? -1 : 0; };
        const auto end = [&](int axis, int most) {
            return static_cast<int>(
                std::min<std::int64_t>(lattice_.shape()[axis] - corner[axis], most));
        };
        return {lattice_.node_of(corner), first(0),         end(0, kTileSide + 1), first(1),
                end(1, kTileSide + 1),    end(2, kTileSide)};
    }

    [[nodiscard]] std::int64_t offset_of_row(int a, int b) const {
        return a * std::int64_t{lattice_.strides()[0]} + b * std::int64_t{lattice_.strides()[1]};
    }

    VOXPATH_INLINE void copy_in(std::span<const TileVisit> group) {
        // Spare lanes repeat the last tile.
        for (int lane = 0; lane < kLanes; ++lane)
            sites_[lane] = site_of(group[std::min<std::size_t>(lane, group.size() - 1)].corner);
        const bool are_whole = std::ranges::all_of(sites_, [&](const Site& site) {
            return site.has_row(-1, -1) && site.has_row(levels_, rows_) && site.width == kTileSide;
        });
        for (int a = -1; a <= levels_; ++a) {
            for (int b = -1; b <= rows_; ++b) {
                const bool is_edge = (a < 0 || a == levels_) && (b < 0 || b == rows_);
                if (kDiagonals == Diagonals::kNone && is_edge) continue;
                copy_row_in(a, b, are_whole, all_distances_, &distances_[place_of(a, b, -1)]);
                if constexpr (kHasCosts) {
                    Lanes* const into = &costs_[place_of(a, b, -1)];
                    narrow_costs_ != nullptr ? copy_row_in(a, b, are_whole, *narrow_costs_, into)
                                             : copy_row_in(a, b, are_whole, *wide_costs_, into);
                }
            }
        }
    }

    template <class Real>
    VOXPATH_INLINE void copy_row_in(int a, int b, bool are_whole, const Buffer<Real>& all,
                                    Lanes* into) const {
        std::array<std::array<Real, kSide>, kLanes> padded;
        std::array<const Real*, kLanes> rows;
        VOXPATH_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
            const Site& site = sites_[lane];
            const std::int64_t first = site.corner + offset_of_row(a, b) - 1;
            if (are_whole || (site.has_row(a, b) && site.width == kTileSide)) [[likely]] {
                rows[lane] = &all[first];
                continue;
            }
            padded[lane].fill(static_cast<Real>(kNan));
            if (site.has_row(a, b)) std::copy_n(&all[first], site.width + 1, padded[lane].begin());
            rows[lane] = padded[lane].data();
        }
        VOXPATH_UNROLL
        for (int at = 0; at < kSide; at += kLanes) {
            const int first = std::min(at, kSide - kLanes);
            std::array<Lanes, kLanes> square;
            VOXPATH_UNROLL
            for (int lane = 0; lane < kLanes; ++lane) load(square[lane], rows[lane] + first);
            transpose(square);
            VOXPATH_UNROLL
            for (int lane = at - first; lane < kLanes; ++lane) into[first + lane] = square[lane];
        }
    }

    // Returns how many cells of each tile have a distance.
    VOXPATH_INLINE void count_reached(Lanes& count) const {
        count = Lanes{};
        for_each_row_inside([&](std::ptrdiff_t first) {
            Lanes in_row{};
            VOXPATH_UNROLL
            for (int at = 0; at < kTileSide; ++at)
                in_row += distances_[first + at] < kInfinity ? 1.0 : Lanes{};
            count += in_row;
        });
    }

    VOXPATH_INLINE void drop_past_limit(std::span<TileVisit> group) {
        Lanes least_dropped = Lanes{} + kInfinity;
        for_each_row_inside([&](std::ptrdiff_t first) {
            for (int at = 0; at < kTileSide; ++at) {
                Lanes& distance = distances_[first + at];
                lower_to(least_dropped, distance > limit_ ? distance : kInfinity);
                distance = distance > limit_ ? kInfinity : distance;
            }
        });
        for (std::size_t lane = 0; lane < group.size(); ++lane)
            group[lane].has_cells_past_limit =
                lane_of(least_dropped, static_cast<int>(lane)) < kInfinity;
    }

    template <class Visit>
    VOXPATH_INLINE void for_each_row_inside(const Visit& visit) const {
        for (int a = 0; a < levels_; ++a) {
            for (int b = 0; b < rows_; ++b) visit(place_of(a, b, 0));
        }
    }

    VOXPATH_INLINE void copy_out(int tiles) {
        for (int a = 0; a < levels_; ++a) {
            for (int b = 0; b < rows_; ++b) {
                std::array<std::array<double, kTileSide>, kLanes> cut_short;
                std::array<double*, kLanes> rows;
                unsigned short_lanes = 0;
                VOXPATH_UNROLL
                for (int lane = 0; lane < kLanes; ++lane) {
                    const Site& site = sites_[lane];
                    const bool is_kept = lane < tiles && site.has_row(a, b);
                    rows[lane] = is_kept && site.width == kTileSide
                                     ? &all_distances_[site.corner + offset_of_row(a, b)]
                                     : cut_short[lane].data();
                    short_lanes |= unsigned{is_kept && site.width < kTileSide} << lane;
                }
                VOXPATH_UNROLL
                for (int at = 0; at < kTileSide; at += kLanes) {
                    std::array<Lanes, kLanes> square;
                    VOXPATH_UNROLL
                    for (int lane = 0; lane < kLanes; ++lane)
                        square[lane] = distances_[place_of(a, b, at + lane)];
                    transpose(square);
                    VOXPATH_UNROLL
                    for (int lane = 0; lane < kLanes; ++lane) store(rows[lane] + at, square[lane]);
                }
                for_each_bit(short_lanes, [&](int lane) {
                    std::copy_n(cut_short[lane].begin(), sites_[lane].width,
                                &all_distances_[sites_[lane].corner + offset_of_row(a, b)]);
                });
            }
        }
    }

    // The next tiles' rows are asked for one at a time, while these are swept.
    VOXPATH_INLINE void plan_prefetches(std::span<const TileVisit> next) {
        next_row_ = next.empty() ? kSide * kSide : 0;
        for (std::size_t lane = 0; lane < next.size(); ++lane)
            next_corners_[lane] = lattice_.node_of(next[lane].corner);
    }

    VOXPATH_INLINE void prefetch_row() {
        if (next_row_ == kSide * kSide) return;
        const std::int64_t offset = offset_of_row(next_row_ / kSide - 1, next_row_ % kSide - 1) - 1;
        ++next_row_;
        VOXPATH_UNROLL
        for (const std::int64_t corner : next_corners_) {
            const std::int64_t first = corner + offset;
            for (const std::int64_t node : {first, first + kSide - 1}) {
                all_distances_.prefetch(node);
                if constexpr (kHasCosts)
                    narrow_costs_ != nullptr ? narrow_costs_->prefetch(node)
                                             : wide_costs_->prefetch(node);
            }
        }
    }

    [[nodiscard]] VOXPATH_INLINE bool has_rock() const {
        Lanes sum{};
        for (int a = -1; a <= levels_ && lanes_below(Lanes{} - 1, sum) == low_bits(kLanes); ++a) {
            for (int at = place_of(a, -1, -1); at <= place_of(a, rows_, kTileSide); ++at)
                sum += distances_[at];
        }
        return lanes_below(Lanes{} - 1, sum) != low_bits(kLanes);
    }

    // A sweep forwards and one backwards try every move.
    VOXPATH_INLINE void sweep_until_still(std::span<TileVisit> group) {
        // Without rock, no step cuts a corner, and sweeps need not check.
        const bool checks_corners = kDiagonals == Diagonals::kNeedingOpenBox && has_rock();
        constexpr Diagonals kUnchecked = std::min(kDiagonals, Diagonals::kCuttingCorners);
        Lanes least_changed{};
        RowSet changed_rows = 0;
        for (int count = 1; count <= kMostSweeps; ++count) {
            least_changed = Lanes{} + kInfinity;
            const int direction = count % 2 == 1 ? 1 : -1;
            const RowSet due = count <= 2 ? ~RowSet{0} : rows_after(changed_rows, direction);
            changed_rows = checks_corners ? sweep<kDiagonals>(direction, due, least_changed)
                                          : sweep<kUnchecked>(direction, due, least_changed);
            const unsigned changed = lanes_below(least_changed, Lanes{} + kInfinity);
            if (changed == 0 && count > 1) break;
            for (std::size_t lane = 0; lane < group.size(); ++lane) {
                if ((changed >> lane & 1) != 0) group[lane].sweeps = count;
            }
        }
        store(wakes_[kStay].data(), least_changed);
    }

    // Each row takes the steps from the rows before it, and then those along it in both directions.
    // Only the rows that are due, or come after one that changes, can gain. Returns those that did.
    template <Diagonals kRule>
    VOXPATH_INLINE RowSet sweep(int direction, RowSet due, Lanes& least_changed) {
        constexpr MoveSet kFromEarlierRows =
            moves_where([](const Delta& d) { return (d[0] != 0 ? d[0] : d[1]) == -1; });
        RowSet changed = 0;
        for (int turn = 0; turn < levels_ * rows_; ++turn) {
            const int row = row_order_[direction > 0 ? turn : levels_ * rows_ - 1 - turn];
            prefetch_row();
            if ((due >> row & 1) == 0) continue;
            const std::ptrdiff_t first = place_of(row / kTileSide, row % kTileSide, -1);
            Lanes least = Lanes{} + kInfinity;
            std::array<Lanes, kSide> now;
            std::array<Lanes, kSide> along;  // the length of the step from the cell before
            now[0] = distances_[first];
            now[kSide - 1] = distances_[first + kSide - 1];
            VOXPATH_UNROLL
            for (int at = 1; at < kSide; ++at) {
                along[at] = lengths_[move_of(0, 0, 1)];
                if constexpr (kHasCosts) along[at] *= costs_[first + at - 1] + costs_[first + at];
                if (at == kSide - 1) break;
                now[at] = distances_[first + at];
                lower_by<kFromEarlierRows, kRule>(now[at], {this, first + at, direction});
                lower_to(now[at], now[at - 1] + along[at]);
            }
            VOXPATH_UNROLL
            for (int at = kSide - 2; at > 0; --at) {
                lower_to(now[at], now[at + 1] + along[at + 1]);
                lower_where_less(least, now[at], distances_[first + at]);
                distances_[first + at] = now[at];
            }
            lower_to(least_changed, least);
            const RowSet bit = RowSet{lanes_below(least, Lanes{} + kInfinity) != 0} << row;
            changed |= bit;
            due |= rows_after(bit, direction);
        }
        return changed;
    }

    // Returns the rows that take steps from these in a sweep, and at the tile's sides a few more.
    static constexpr RowSet rows_after(RowSet rows, int direction) {
        const auto shifted = [&](int by) { return direction > 0 ? rows << by : rows >> by; };
        const RowSet straight = shifted(1) | shifted(kTileSide);
        if (kDiagonals == Diagonals::kNone) return straight;
        return straight | shifted(kTileSide - 1) | shifted(kTileSide + 1);
    }

    static VOXPATH_INLINE void lower_where_less(Lanes& least, const Lanes& now,
                                                const Lanes& before) {
        const Lanes changed = now < before ? now : kInfinity;
        lower_to(least, changed);
    }

    template <Move... kTowards>
    VOXPATH_INLINE void find_wakes(std::integer_sequence<Move, kTowards...> /*all*/) {
        (find_wake<kTowards>(), ...);
    }

    // Tries the steps into one part of the halo: a face, an edge or a corner.
    template <Move kTowards>
    VOXPATH_INLINE void find_wake() {
        static constexpr Delta kWay = kDeltas[kTowards];
        constexpr MoveSet kFromInside = moves_where([](const Delta& d) {
            const auto leads_back = [&](int axis) {
                return kWay[axis] == 0 || d[axis] == -kWay[axis];
            };
            return leads_back(0) && leads_back(1) && leads_back(2);
        });
        if constexpr (kTowards != kStay && (kFromInside & moves_under(kDiagonals)) != 0) {
            const auto first = [](int way, int side) { return way > 0 ? side : way; };
            const auto count = [](int way, int side) { return way != 0 ? 1 : side; };
            const std::ptrdiff_t corner =
                place_of(first(kWay[0], levels_), first(kWay[1], rows_), first(kWay[2], kTileSide));
            const int width = count(kWay[2], kTileSide);
            Lanes least = Lanes{} + kInfinity;
            for (int a = 0; a < count(kWay[0], levels_); ++a) {
                for (int b = 0; b < count(kWay[1], rows_); ++b) {
                    VOXPATH_KEEP_LOOP
                    for (int c = 0; c < width; ++c) {
                        const std::ptrdiff_t place = corner + (a * kSide + b) * kSide + c;
                        Lanes now = distances_[place];
                        lower_by<kFromInside>(now, {this, place});
                        lower_where_less(least, now, distances_[place]);
                    }
                }
            }
            store(wakes_[kTowards].data(), least);
        }
    }

    alignas(64) std::array<Lanes, kSide * kSide * kSide> distances_;
    alignas(64) std::array<Lanes, kHasCosts ? kSide * kSide * kSide : 1> costs_;
    alignas(64) ByMove<Lanes> lengths_;
    // By diagonals, so that a row seldom needs the one just before it, and the two can overlap in
    // time.
    std::array<int, kTileSide * kTileSide> row_order_{};
    ByMove<std::array<double, kLanes>> wakes_{};
    std::array<Site, kLanes> sites_{};
    std::array<std::int64_t, kLanes> next_corners_{};
    int next_row_ = 0;

    const Lattice& lattice_;
    const Buffer<float>* narrow_costs_;  // at most one of these two is there
    const Buffer<double>* wide_costs_;
    Buffer<double>& all_distances_;
    double limit_;
    int levels_;  // in a tile: fewer than its side if the grid is thinner
    int rows_;
};

}  // namespace voxpath
