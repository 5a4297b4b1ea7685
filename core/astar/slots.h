// A*'s marks and distances, kept side by side for the nodes that it touches, a page at a time.
//
// A route's search touches few cells, far apart. Kept by node, each would bring in fresh memory.
// Kept by slot, search after search reuses the same little memory, which stays in the cache.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "support/buffer.h"

namespace voxpath {

class Slots {
public:
    static constexpr std::size_t kPage = 32;

    // Where one node's values are.
    using Slot = std::size_t;

    Slots(std::size_t nodes, bool has_distances)
        : page_of_(Buffer<Page>::zeroed(nodes / kPage + 1)),
          claimed_(Buffer<std::uint32_t>::uninitialised(page_of_.size())),
          marks_(Buffer<Mark>::uninitialised((has_distances ? 2 : 1) * first_retired() * kPage)),
          distances_(Buffer<double>::uninitialised(has_distances ? first_retired() * kPage : 0)) {
        std::fill_n(marks_.data(), kPage, 0);
    }

    // Nodes that have no slots share those of page 0, which must never be written.
    [[nodiscard]] Slot find(Node node) const {
        return page_of_[node / kPage] * kPage + node % kPage;
    }

    // Returns a slot of the node's own. Its mark begins as 0.
    Slot claim(Node node) {
        if (Page& page = page_of_[node / kPage]; page == 0) {
            claimed_[claimed_count_++] = node / kPage;
            page = take_page();
            std::fill_n(&marks_[page * kPage], kPage, 0);
        }
        return find(node);
    }

    // Retiring a page pays only in a large search, and only if unclaimed nodes are left to use it.
    [[nodiscard]] bool wants_pages_back() const {
        return claimed_count_ > page_of_.size() / 2 &&
               claimed_count_ + free_.size() < page_of_.size();
    }

    // Keeps only the marks of a node's page, and lets other nodes use its slots.
    void retire(Node node) {
        assert(!distances_.empty());
        Page& page = page_of_[node / kPage];
        const auto retired = static_cast<Page>(first_retired() + retired_count_++);
        std::copy_n(&marks_[page * kPage], kPage, &marks_[retired * kPage]);
        free_.push_back(std::exchange(page, retired));
    }

    [[nodiscard]] Mark mark_at(Node node) const { return marks_[find(node)]; }
    Mark& mark(Slot slot) { return marks_[slot]; }
    double& distance(Slot slot) { return distances_[slot]; }

    void prefetch(Node node) const {
        marks_.prefetch(find(node));
        distances_.prefetch(find(node));
    }

    void clear() {
        while (claimed_count_ > 0) page_of_[claimed_[--claimed_count_]] = 0;
        next_fresh_ = 1;
        retired_count_ = 0;
        free_.clear();
    }

private:
    using Page = std::uint32_t;

    // The pages from this one on have marks but no distances.
    [[nodiscard]] std::size_t first_retired() const { return page_of_.size() + 1; }

    Page take_page() {
        if (free_.empty()) return next_fresh_++;
        const Page page = free_.back();
        free_.pop_back();
        return page;
    }

    Buffer<Page> page_of_;           // for each run of kPage nodes
    Buffer<std::uint32_t> claimed_;  // the runs that have a page
    std::size_t claimed_count_ = 0;
    Buffer<Mark> marks_;
    Buffer<double> distances_;
    Page next_fresh_ = 1;
    std::size_t retired_count_ = 0;
    std::vector<Page> free_;
};

}  // namespace voxpath
