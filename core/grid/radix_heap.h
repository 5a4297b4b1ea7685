// A monotone priority queue of nodes, whose keys never fall below the current one: a radix heap in
// base 64 (Ahuja, Mehlhorn, Orlin and Tarjan, 1990).
//
// A node waits in the bucket named by the highest digit in which its key differs from the current
// key. So each of the 64 near buckets holds one exact key, and a far bucket is redistributed when
// its turn comes. Among equal keys, the newest node comes first.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstdint>

#include "grid/lattice.h"
#include "support/bits.h"
#include "support/stack_pool.h"

namespace voxpath {

using Key = std::uint64_t;

// Rounds a value of 0 or more to a key. From 2^53 on, each successive double gets the next key, so
// that keys stay in order and even infinity has one.
inline Key key_of(double value) {
    constexpr Key kAllWhole = Key{1} << 53;
    constexpr auto kAllWholeValue = static_cast<double>(kAllWhole);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is not negative, and llround is slow.
    if (value < kAllWholeValue) return static_cast<std::int64_t>(value + 0.5);
    return std::bit_cast<Key>(value) - std::bit_cast<Key>(kAllWholeValue) + kAllWhole;
}

class RadixHeap {
public:
    using Pool = StackPool<Node>;
    using Bucket = Pool::Stack;

    [[nodiscard]] Key key() const { return key_; }
    // About how many nodes it holds, counted in whole blocks.
    [[nodiscard]] std::size_t size() const {
        return near_pool_.room_in_use() + far_pool_.room_in_use();
    }
    [[nodiscard]] bool holds_at_most(std::size_t nodes) const {
        if (size() > nodes * Pool::kBlockSize) return false;
        std::size_t count = 0;
        for_each_bit(occupied_[0], [&](int value) { count += near_[value].size(); });
        for (int digit = 1; digit < kDigits && count <= nodes; ++digit) {
            for_each_bit(occupied_[digit],
                         [&](int value) { count += far_[digit - 1][value].entries.size(); });
        }
        return count <= nodes;
    }

    // The nodes with one key, which may differ from the current one only in its last digit.
    Bucket& bucket(Key key) { return near_[key % 64]; }
    // The pool that pushes to and pops from a bucket. Callers may keep their own buckets in it.
    Pool& pool() { return near_pool_; }

    void push(Key key, Node node) {
        assert(key >= key_);
        if ((key ^ key_) < 64) {
            near_pool_.push(bucket(key), node);
            occupied_[0] |= std::uint64_t{1} << key % 64;
            return;
        }
        const auto digit = static_cast<unsigned>(63 - std::countl_zero(key ^ key_)) / 6;
        const Key value = (key >> 6 * digit) % 64;
        FarBucket& waiting = far_[digit - 1][value];
        waiting.least = std::min(waiting.least, key);
        far_pool_.push(waiting.entries, {key, node});
        occupied_[digit] |= std::uint64_t{1} << value;
    }

    // Raises the current key to the least in the heap. Returns false if the heap is empty.
    bool advance() {
        return advance([](Node) {});
    }

    // The same, but calls prefetch_node(node) for some nodes that will soon be popped.
    template <class Prefetch>
    bool advance(const Prefetch& prefetch_node) {
        while (bucket(key_).empty()) {
            occupied_[0] &= ~(std::uint64_t{1} << key_ % 64);
            if (occupied_[0] != 0) {
                key_ = key_ / 64 * 64 + std::countr_zero(occupied_[0]);
            } else if (!redistribute_nearest_far_bucket(prefetch_node)) {
                return false;
            }
        }
        return true;
    }

    // Takes a node with the current key. `advance` must have returned true.
    Node pop() { return near_pool_.pop(bucket(key_)); }

    void clear() {
        for_each_bit(occupied_[0], [&](int value) { near_[value] = {}; });
        for (int digit = 1; digit < kDigits; ++digit) {
            for_each_bit(occupied_[digit], [&](int value) { far_[digit - 1][value] = {}; });
        }
        occupied_ = {};
        near_pool_.reset();
        far_pool_.reset();
        key_ = 0;
    }

private:
    static constexpr int kDigits = 11;  // 64 bits, at 6 a digit
    // Only buckets of 2 to this many nodes are prefetched. A lone node is popped too soon for that
    // to help, and in a larger bucket most nodes wait until the cache has dropped their data.
    static constexpr std::size_t kMostPrefetched = 128;

#pragma pack(push, 4)  // 12 bytes and not 16
    struct Entry {
        Key key;
        Node node;
    };
#pragma pack(pop)

    struct FarBucket {
        StackPool<Entry>::Stack entries;
        Key least = ~Key{0};
    };

    template <class Prefetch>
    bool redistribute_nearest_far_bucket(const Prefetch& prefetch_node) {
        for (int digit = 1; digit < kDigits; ++digit) {
            std::uint64_t& occupied = occupied_[digit];
            if (occupied == 0) continue;
            FarBucket waiting = std::exchange(far_[digit - 1][std::countr_zero(occupied)], {});
            occupied &= occupied - 1;
            key_ = waiting.least;
            const std::size_t count = waiting.entries.size();
            while (!waiting.entries.empty()) {
                const Entry entry = far_pool_.pop(waiting.entries);
                if (count > 1 && count <= kMostPrefetched) prefetch_node(entry.node);
                push(entry.key, entry.node);
            }
            return true;
        }
        return false;
    }

    Key key_ = 0;
    // For each digit, a bit for each bucket that may hold nodes.
    std::array<std::uint64_t, kDigits> occupied_{};
    std::array<Bucket, 64> near_{};
    std::array<std::array<FarBucket, 64>, kDigits - 1> far_{};
    Pool near_pool_;
    StackPool<Entry> far_pool_;
};

}  // namespace voxpath
