// Relaxes tiles until no step within them improves a cell, as in fast sweeping (Zhao, 2005). A
// sweep is one pass over a tile's rows, and sweeps go forwards and backwards in turn.
//
// Each lane of a vector holds a different tile, so no lane depends on another.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "dijkstra/lane_steps.h"
#include "dijkstra/tile_copies.h"
#include "grid/moves.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/lanes.h"
#include "support/processor.h"

namespace voxpath {

template <class Lanes, Diagonals kDiagonals, bool kHasCosts>
class TileRelaxer : TileCopies<Lanes, kDiagonals, kHasCosts> {
public:
    // Distances past the limit are not kept.
    TileRelaxer(const Terrain& terrain, Buffer<double>& distances, double unit, double limit)
        : Copies(terrain, distances),
          lengths_(lengths_in_lanes<Lanes>(terrain, unit)),
          limit_(limit) {
        for (Move move = 0; move < 27; ++move) {
            const auto [a, b, c] = kDeltas[move];
            mirrored_lengths_[move] = lengths_[move_of(-a, -b, c)];
        }
        constexpr int kSlant = kDiagonals == Diagonals::kNone ? 1 : 2;
        for (auto& lanes : activation_keys_) lanes.fill(kInfinity);
        int turn = 0;
        for (int diagonal = 0; turn < planes_ * rows_; ++diagonal) {
            for (int a = 0; a < planes_; ++a) {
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
            Copies::copy_in(group);
            Copies::plan_prefetches(visits.first(std::min<std::size_t>(kLanes, visits.size())));
            Lanes before;
            count_reached(before);
            sweep_until_converged(group);
            find_activation_keys(std::make_integer_sequence<Move, 27>{});
            drop_past_limit(group);
            Lanes after;
            count_reached(after);
            for (std::size_t lane = 0; lane < group.size(); ++lane) {
                // A limit that has fallen since the last visit may drop more cells than were
                // gained.
                const double gained = lane_of(after - before, static_cast<int>(lane));
                group[lane].cells_reached = static_cast<std::uint32_t>(std::max(gained, 0.0));
                for (Move move = 0; move < 27; ++move)
                    group[lane].activation_keys[move] = activation_keys_[move][lane];
            }
            Copies::copy_out(static_cast<int>(group.size()));
        }
    }

private:
    using Copies = TileCopies<Lanes, kDiagonals, kHasCosts>;
    using Copies::costs_, Copies::distances_, Copies::planes_, Copies::rows_;
    using Copies::kLanes, Copies::kSide, Copies::index_of;
    using RowSet = std::uint64_t;  // bit 8 * a + b stands for row (a, b)

    static constexpr int kMostSweeps = 32;

    // Reads a cell's neighbours. With direction -1 they are mirrored along the first two axes, so
    // that one loop serves for both directions of a sweep.
    struct CellsAt {
        [[nodiscard]] VOXPATH_INLINE std::ptrdiff_t index_after(Move move) const {
            return index + direction * (kDeltas[move][0] * kSide + kDeltas[move][1]) * kSide +
                   kDeltas[move][2];
        }
        VOXPATH_INLINE void distance(Lanes& value, Move move) const {
            value = tile->distances_[index_after(move)];
        }
        VOXPATH_INLINE void cost(Lanes& value, Move move) const {
            value = tile->costs_[index_after(move)];
        }

        const TileRelaxer* tile;
        std::ptrdiff_t index;
        std::ptrdiff_t direction = 1;
    };

    template <MoveSet kMoves, Diagonals kRule = kDiagonals>
    VOXPATH_INLINE void lower_by(Lanes& distance, const CellsAt& cells) const {
        const ByMove<Lanes>& lengths = cells.direction > 0 ? lengths_ : mirrored_lengths_;
        VOXPATH_UNROLL
        for (Move move = 0; move < 27; ++move) {
            if (((kMoves & moves_under(kRule)) >> move & 1) == 0) continue;
            Lanes candidate;
            distance_via<kRule, kHasCosts>(candidate, cells, lengths, move);
            lower_to(distance, candidate);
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
        for (int a = 0; a < planes_; ++a) {
            for (int b = 0; b < rows_; ++b) visit(index_of(a, b, 0));
        }
    }

    [[nodiscard]] VOXPATH_INLINE bool has_rock() const {
        Lanes sum{};
        for (int a = -1; a <= planes_ && lanes_below(Lanes{} - 1, sum) == low_bits(kLanes); ++a) {
            for (int at = index_of(a, -1, -1); at <= index_of(a, rows_, kTileSide); ++at)
                sum += distances_[at];
        }
        return lanes_below(Lanes{} - 1, sum) != low_bits(kLanes);
    }

    // One sweep forwards and one backwards together try every move.
    VOXPATH_INLINE void sweep_until_converged(std::span<TileVisit> group) {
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
        store(activation_keys_[kStay].data(), least_changed);
    }

    // Each row takes the steps from the rows before it, and then those along it in both directions.
    // Only rows that are `due`, or follow one that changes, can improve. Returns those that
    // changed.
    template <Diagonals kRule>
    VOXPATH_INLINE RowSet sweep(int direction, RowSet due, Lanes& least_changed) {
        constexpr MoveSet kFromEarlierRows =
            moves_where([](const Delta& d) { return (d[0] != 0 ? d[0] : d[1]) == -1; });
        RowSet changed = 0;
        for (int turn = 0; turn < planes_ * rows_; ++turn) {
            const int row = row_order_[direction > 0 ? turn : planes_ * rows_ - 1 - turn];
            Copies::prefetch_row();
            if ((due >> row & 1) == 0) continue;
            const std::ptrdiff_t first = index_of(row / kTileSide, row % kTileSide, -1);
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
    VOXPATH_INLINE void find_activation_keys(std::integer_sequence<Move, kTowards...> /*all*/) {
        (find_activation_key<kTowards>(), ...);
    }

    // Finds the least distance that a step would improve in one part of the halo: a face, an edge
    // or a corner.
    template <Move kTowards>
    VOXPATH_INLINE void find_activation_key() {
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
                index_of(first(kWay[0], planes_), first(kWay[1], rows_), first(kWay[2], kTileSide));
            const int width = count(kWay[2], kTileSide);
            Lanes least = Lanes{} + kInfinity;
            for (int a = 0; a < count(kWay[0], planes_); ++a) {
                for (int b = 0; b < count(kWay[1], rows_); ++b) {
                    VOXPATH_KEEP_LOOP
                    for (int c = 0; c < width; ++c) {
                        const std::ptrdiff_t index = corner + (a * kSide + b) * kSide + c;
                        Lanes now = distances_[index];
                        lower_by<kFromInside>(now, {this, index});
                        lower_where_less(least, now, distances_[index]);
                    }
                }
            }
            store(activation_keys_[kTowards].data(), least);
        }
    }

    alignas(64) ByMove<Lanes> lengths_;
    alignas(64) ByMove<Lanes> mirrored_lengths_;  // these differ only under shear
    // Rows go by diagonals, so that consecutive ones are independent and their work can overlap.
    std::array<int, kTileSide * kTileSide> row_order_{};
    ByMove<std::array<double, kLanes>> activation_keys_{};
    double limit_;
};

}  // namespace voxpath
