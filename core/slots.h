// Gives the nodes that a search touches places side by side, a page of them at a time.
//
// A route's search touches few cells, far apart. Kept by node, each would bring in fresh memory.
// Kept by slot, search after search reuses the same little memory, which stays in the cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "buffer.h"
#include "lattice.h"

namespace voxpath {

class Slots {
public:
    static constexpr std::uint32_t kPage = 32;

    explicit Slots(std::size_t nodes)
        : first_slots_(Buffer<std::uint32_t>::zeroed(nodes / kPage + 1)),
          pages_(Buffer<std::uint32_t>::uninitialised(nodes / kPage + 2)) {}

    // The most slots that there can be.
    [[nodiscard]] std::size_t capacity() const { return pages_.size() * kPage; }

    // Nodes that have no slots share those of the first page, which must never be written.
    [[nodiscard]] std::size_t find(Node node) const {
        return first_slots_[node / kPage] + node % kPage;
    }

    // Returns a slot of the node's own. If that takes a new page, it calls set_up(first slot).
    template <class SetUp>
    std::size_t claim(Node node, const SetUp& set_up) {
        std::uint32_t& first = first_slots_[node / kPage];
        if (first == 0) {
            pages_[page_count_] = node / kPage;
            first = page_count_++ * kPage;
            set_up(first);
        }
        return first + node % kPage;
    }

    void clear() {
        while (page_count_ > 1) first_slots_[pages_[--page_count_]] = 0;
    }

private:
    Buffer<std::uint32_t> first_slots_;  // for each page of nodes
    Buffer<std::uint32_t> pages_;        // those that have slots, in the order of their slots
    std::uint32_t page_count_ = 1;
};

}  // namespace voxpath
