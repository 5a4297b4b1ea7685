// The two priority queues of the search over a set of steps. Both may hold stale entries.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "grid/lattice.h"
#include "grid/radix_heap.h"

namespace voxpath {

// Buckets as wide as the shortest step or link (Dinitz, 1978). Only a link of length 0 can
// improve a cell of the current bucket, which is then settled again.
class BucketQueue {
public:
    static constexpr bool kIsInOrder = false;

    explicit BucketQueue(double width) : per_length_(1 / width) {}

    void push(double distance, double /*estimate*/, Node node) {
        heap_.push(std::max(key_of(distance * per_length_), heap_.key()), node);
    }
    // Returns 0 if it is empty.
    Node pop() { return heap_.advance() ? heap_.pop() : 0; }

private:
    double per_length_;
    RadixHeap heap_;
};

// A binary heap, by f-value. Among those that are equal but for rounding, the cell that is nearest
// to the goal comes first.
class OrderedQueue {
public:
    static constexpr bool kIsInOrder = true;

    void push(double distance, double estimate, Node node) {
        const double total = distance + estimate;
        const auto tie = static_cast<Key>(estimate > 0 ? estimate / total * kTieBits : 0);
        entries_.push_back({(std::bit_cast<Key>(total) & ~kTieBits) | tie, node});
        std::ranges::push_heap(entries_, std::ranges::greater{}, &Entry::key);
    }

    Node pop() {
        if (entries_.empty()) return 0;
        std::ranges::pop_heap(entries_, std::ranges::greater{}, &Entry::key);
        const Node node = entries_.back().node;
        entries_.pop_back();
        return node;
    }

private:
    // The last bits of an f-value, worth a part in 10^12, make way for the tie-break.
    static constexpr Key kTieBits = 4095;

    struct Entry {
        Key key;
        Node node;
    };

    std::vector<Entry> entries_;
};

}  // namespace voxpath
