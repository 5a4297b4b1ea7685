// A priority queue of the active tiles, those with a cell that could improve, nearest first. A
// border of tiles that are never active surrounds the others.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "dijkstra/tile.h"
#include "grid/lattice.h"
#include "grid/moves.h"

namespace voxpath {

class TileQueue {
public:
    explicit TileQueue(const Shape& shape) {
        for (int axis = 2; axis >= 0; --axis) {
            const bool has_several = shape[axis] > kTileSide;
            strides_[axis] = has_several ? static_cast<std::int64_t>(size_) : 0;
            size_ *= has_several ? (shape[axis] + kTileSide - 1) / kTileSide + 2 : 1;
        }
        for (Move move = 0; move < 27; ++move) {
            const auto [a, b, c] = kDeltas[move];
            offsets_[move] = a * strides_[0] + b * strides_[1] + c * strides_[2];
        }
        keys_.assign(size_, kInfinity);
        blocked_in_round_.resize(size_);
    }

    [[nodiscard]] std::size_t tile_of(const Cell& cell) const {
        std::size_t tile = 0;
        for (int axis = 0; axis < 3; ++axis) tile += (cell[axis] / kTileSide + 1) * strides_[axis];
        return tile;
    }

    [[nodiscard]] Cell corner_of(std::size_t tile) const {
        Cell corner{};
        for (int axis = 0; axis < 3; ++axis) {
            if (strides_[axis] == 0) continue;
            corner[axis] = (static_cast<std::int64_t>(tile / strides_[axis]) - 1) * kTileSide;
            tile %= strides_[axis];
        }
        return corner;
    }

    [[nodiscard]] std::size_t after(std::size_t tile, Move move) const {
        return tile + offsets_[move];
    }

    void activate(std::size_t tile, double key) {
        if (key >= keys_[tile]) return;
        active_ += static_cast<std::size_t>(keys_[tile] == kInfinity);
        keys_[tile] = key;
        heap_.emplace(key, tile);
    }

    // Pops a round: the nearest tiles, no two of which touch. A tile that touches a nearer one
    // stays for a later round.
    void take_round(std::vector<TileVisit>& visits) {
        visits.clear();
        passed_over_.clear();
        std::vector<std::size_t> taken;
        ++round_;
        const std::size_t wanted =
            std::min(std::clamp(active_ / kActivePerTaken, kSmallestRound, kLargestRound), active_);
        for (std::size_t looked_at = 0; looked_at < wanted; heap_.pop()) {
            const auto [key, tile] = heap_.top();
            if (key != keys_[tile]) continue;
            ++looked_at;
            if (blocked_in_round_[tile] == round_) {
                passed_over_.push_back(tile);
                continue;
            }
            for (const std::int64_t offset : offsets_) blocked_in_round_[tile + offset] = round_;
            keys_[tile] = kInfinity;
            --active_;
            taken.push_back(tile);
        }
        std::ranges::sort(taken);  // so that tiles which share pages of memory come together
        for (const std::size_t tile : taken) visits.push_back({corner_of(tile)});
        for (const std::size_t tile : passed_over_) heap_.emplace(keys_[tile], tile);
    }

    [[nodiscard]] bool empty() const { return active_ == 0; }

    template <class Visit>
    void for_each_active(const Visit& visit) const {
        for (std::size_t tile = 0; tile < size_; ++tile) {
            if (keys_[tile] < kInfinity) visit(corner_of(tile));
        }
    }

private:
    // A round takes one in this many active tiles. If it took more, many would be relaxed too early
    // and then again. A tile gets 2 to 3 visits, and putting off the second gains nothing.
    static constexpr std::size_t kActivePerTaken = 8;
    static constexpr std::size_t kSmallestRound = 8;
    static constexpr std::size_t kLargestRound = 4096;

    using Entry = std::pair<double, std::size_t>;

    std::size_t size_ = 1;
    std::array<std::int64_t, 3> strides_{};
    ByMove<std::int64_t> offsets_{};
    std::vector<double> keys_;  // infinite for a tile that is not active
    std::size_t active_ = 0;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap_;
    std::uint32_t round_ = 0;
    std::vector<std::uint32_t> blocked_in_round_;
    std::vector<std::size_t> passed_over_;
};

}  // namespace voxpath
