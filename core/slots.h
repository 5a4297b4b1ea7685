// A*'s marks and distances, kept side by side for the nodes that it touches, a page at a time.
//
// A route's search touches few cells, far apart. Kept by node, each would bring in fresh memory.
// Kept by slot, search after search reuses the same little memory, which stays in the cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "buffer.h"
#include "lattice.h"
#include "trail.h"

namespace voxpath {

class Slots {
public:
    static constexpr std::uint32_t kPage = 32;

    // Where one node's values are.
    struct Slot {
        std::uint32_t mark;
        std::uint32_t distance;
    };

    Slots(std::size_t nodes, bool has_distances)
        : first_slots_(Buffer<Slot>::zeroed(nodes / kPage + 1)),
          pages_(Buffer<std::uint32_t>::uninitialised(nodes / kPage + 2)),
          marks_(Buffer<Mark>::uninitialised(pages_.size() * kPage)),
          distances_(Buffer<double>::uninitialised(has_distances ? marks_.size() : 0)) {
        std::fill_n(marks_.data(), kPage, 0);
    }

    // Nodes that have no slots share those of the first page, which must never be written.
    [[nodiscard]] Slot find(Node node) const {
        const Slot first = first_slots_[node / kPage];
        return {first.mark + node % kPage, first.distance + node % kPage};
    }

    // Returns a slot of the node's own. Its mark begins as 0.
    Slot claim(Node node) {
        if (Slot& first = first_slots_[node / kPage]; first.mark == 0) {
            pages_[page_count_] = node / kPage;
            first = {page_count_++ * kPage, take_distances()};
            std::fill_n(&marks_[first.mark], kPage, 0);
        }
        return find(node);
    }

    // Lets another page use the room for the distances of this node's page.
    void release_distances(Node node) { released_.push_back(first_slots_[node / kPage].distance); }

    [[nodiscard]] Mark mark_at(Node node) const { return marks_[find(node).mark]; }
    Mark& mark(Slot slot) { return marks_[slot.mark]; }
    double& distance(Slot slot) { return distances_[slot.distance]; }

    void prefetch(Node node) const {
        marks_.prefetch(find(node).mark);
        distances_.prefetch(find(node).distance);
    }

    void clear() {
        while (page_count_ > 1) first_slots_[pages_[--page_count_]] = {};
        distance_pages_ = 1;
        released_.clear();
    }

private:
    std::uint32_t take_distances() {
        if (released_.empty()) return distance_pages_++ * kPage;
        const std::uint32_t first = released_.back();
        released_.pop_back();
        return first;
    }

    Buffer<Slot> first_slots_;     // for each page of nodes
    Buffer<std::uint32_t> pages_;  // those that have slots
    std::uint32_t page_count_ = 1;
    Buffer<Mark> marks_;
    Buffer<double> distances_;
    std::uint32_t distance_pages_ = 1;     // that were ever used in this search
    std::vector<std::uint32_t> released_;  // the first slots of those that are free again
};

}  // namespace voxpath
