// The nodes that a search has touched, so that clearing up takes time in proportion to those.
#pragma once

#include <algorithm>
#include <cstddef>

#include "grid/lattice.h"
#include "support/buffer.h"
#include "support/monitor.h"
#include "support/tuning.h"

namespace voxpath {

// It has a fixed capacity. Once that overflows, the whole grid may as well be cleared.
class NodeLog {
public:
    explicit NodeLog(std::size_t nodes_in_grid)
        : nodes_in_grid_(nodes_in_grid),
          first_(Buffer<Node>::uninitialised(
              std::min(nodes_in_grid / tuning.cells_per_log_entry, kLongest))) {}

    void add(Node node) {
        if (count_ < first_.size()) first_[count_] = node;
        ++count_;
    }
    void clear() { count_ = 0; }

    [[nodiscard]] std::size_t count() const { return count_; }
    [[nodiscard]] bool is_complete() const { return count_ <= first_.size(); }
    // Call this only if is_complete.
    [[nodiscard]] Nodes nodes() const { return {first_.data(), count_}; }

    // Visits every node that was added, and perhaps all the others too.
    template <class Visit>
    void for_each_candidate(Monitor& monitor, const Visit& visit) const {
        for (std::size_t at = 0; at < (is_complete() ? count_ : nodes_in_grid_); ++at) {
            visit(is_complete() ? first_[at] : static_cast<Node>(at));
            monitor.worked(1);
        }
    }

private:
    // Clearing this many takes a small part of a second, so it need not be interruptible.
    static constexpr std::size_t kLongest = 1 << 24;

    std::size_t nodes_in_grid_;
    Buffer<Node> first_;
    std::size_t count_ = 0;
};

}  // namespace voxpath
