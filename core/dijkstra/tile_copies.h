// Copies a few tiles out of the grid, each into one lane of the vectors, and back again.
//
// A tile comes with its halo. All outside the grid is NaN, like rock.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>

#include "dijkstra/lane_steps.h"
#include "dijkstra/tile.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/lanes.h"
#include "support/processor.h"

namespace voxpath {

template <class Lanes, Diagonals kDiagonals, bool kHasCosts>
class TileCopies {
protected:
    static constexpr int kLanes = kLanesIn<Lanes>;
    static constexpr int kSide = kTileSide + 2;

    TileCopies(const Terrain& terrain, Buffer<double>& distances)
        : planes_(
              static_cast<int>(std::min<std::int64_t>(terrain.lattice().shape()[0], kTileSide))),
          rows_(static_cast<int>(std::min<std::int64_t>(terrain.lattice().shape()[1], kTileSide))),
          lattice_(terrain.lattice()),
          narrow_costs_(std::get_if<Buffer<float>>(&terrain.costs())),
          wide_costs_(std::get_if<Buffer<double>>(&terrain.costs())),
          all_distances_(distances) {}

    // Indices run from -1, in the halo, to kTileSide.
    static constexpr int index_of(int a, int b, int c) {
        return ((a + 1) * kSide + b + 1) * kSide + c + 1;
    }

    VOXPATH_INLINE void copy_in(std::span<const TileVisit> group) {
        // Spare lanes repeat the last tile.
        for (int lane = 0; lane < kLanes; ++lane)
            sites_[lane] = site_of(group[std::min<std::size_t>(lane, group.size() - 1)].corner);
        const bool are_whole = std::ranges::all_of(sites_, [&](const Site& site) {
            return site.has_row(-1, -1) && site.has_row(planes_, rows_) && site.width == kTileSide;
        });
        for (int a = -1; a <= planes_; ++a) {
            for (int b = -1; b <= rows_; ++b) {
                const bool is_edge = (a < 0 || a == planes_) && (b < 0 || b == rows_);
                if (kDiagonals == Diagonals::kNone && is_edge) continue;
                copy_row_in(a, b, are_whole, all_distances_, &distances_[index_of(a, b, -1)]);
                if constexpr (kHasCosts) {
                    Lanes* const into = &costs_[index_of(a, b, -1)];
                    narrow_costs_ != nullptr ? copy_row_in(a, b, are_whole, *narrow_costs_, into)
                                             : copy_row_in(a, b, are_whole, *wide_costs_, into);
                }
            }
        }
    }

    VOXPATH_INLINE void copy_out(int tiles) {
        for (int a = 0; a < planes_; ++a) {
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
                        square[lane] = distances_[index_of(a, b, at + lane)];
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

    // The next tiles' rows are prefetched one at a time, while the current tiles are swept.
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

    alignas(64) std::array<Lanes, kSide * kSide * kSide> distances_;
    alignas(64) std::array<Lanes, kHasCosts ? kSide * kSide * kSide : 1> costs_;
    int planes_;  // in a tile: fewer than its side if the grid is thinner
    int rows_;

private:
    static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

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

    std::array<Site, kLanes> sites_{};
    std::array<std::int64_t, kLanes> next_corners_{};
    int next_row_ = 0;

    const Lattice& lattice_;
    const Buffer<float>* narrow_costs_;  // at most one of these two is there
    const Buffer<double>* wide_costs_;
    Buffer<double>& all_distances_;
};

}  // namespace voxpath
