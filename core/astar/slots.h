// A*'s parent moves and distances, in a paged sparse array. A slot holds one node's values, and a
// page is the slots of 32 consecutive nodes, allocated when the search first touches one.
//
// A route's search touches few cells, far apart. In arrays indexed by node, each would fault in
// fresh memory. With pages, search after search reuses the same little memory, which stays in the
// cache. The price is a table look-up on every read: up to 10% on a route that settles much of the
// grid.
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

    // An index into the arrays of values.
    using Slot = std::size_t;

    Slots(std::size_t nodes, bool has_distances)
        : page_of_(Buffer<Page>::zeroed(nodes / kPage + 1)),
          claimed_(Buffer<std::uint32_t>::uninitialised(page_of_.size())),
          parent_moves_(
              Buffer<ParentMove>::uninitialised((has_distances ? 2 : 1) * first_retired() * kPage)),
          distances_(Buffer<double>::uninitialised(has_distances ? first_retired() * kPage : 0)) {
        std::fill_n(parent_moves_.data(), kPage, 0);
    }

    // Nodes that have no slots share those of page 0, which must never be written.
    [[nodiscard]] Slot find(Node node) const {
        return page_of_[node / kPage] * kPage + node % kPage;
    }

    // Returns the node's own slot, allocating its page if need be. Its parent move begins as 0.
    Slot claim(Node node) {
        if (Page& page = page_of_[node / kPage]; page == 0) {
            claimed_[claimed_count_++] = node / kPage;
            page = take_page();
            std::fill_n(&parent_moves_[page * kPage], kPage, 0);
        }
        return find(node);
    }

    // Retiring a page pays only in a large search, and only if unclaimed nodes are left to use it.
    [[nodiscard]] bool wants_pages_back() const {
        return claimed_count_ > page_of_.size() / 2 &&
               claimed_count_ + free_.size() < page_of_.size();
    }

    // Moves the parent moves of a node's page aside, drops its distances, and frees it for reuse.
    void retire(Node node) {
        assert(!distances_.empty());
        Page& page = page_of_[node / kPage];
        const auto retired = static_cast<Page>(first_retired() + retired_count_++);
        std::copy_n(&parent_moves_[page * kPage], kPage, &parent_moves_[retired * kPage]);
        free_.push_back(std::exchange(page, retired));
    }

    [[nodiscard]] ParentMove parent_move_at(Node node) const { return parent_moves_[find(node)]; }
    ParentMove& parent_move(Slot slot) { return parent_moves_[slot]; }
    double& distance(Slot slot) { return distances_[slot]; }

    void prefetch(Node node) const {
        parent_moves_.prefetch(find(node));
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

    // Retired pages are numbered from here. They have parent moves but no distances.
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
    Buffer<ParentMove> parent_moves_;
    Buffer<double> distances_;
    Page next_fresh_ = 1;
    std::size_t retired_count_ = 0;
    std::vector<Page> free_;
};

}  // namespace voxpath
