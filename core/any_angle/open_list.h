// The queue of an any-angle search. Settling a cell may lower its distance, so its neighbours' keys
// may lie below the current one, which a radix heap cannot take. Those wait apart, and come first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "grid/lattice.h"
#include "grid/radix_heap.h"

namespace voxpath {

class OpenList {
public:
    using Entry = std::pair<Key, Node>;

    // The highest key that has been the least.
    [[nodiscard]] Key key() const { return heap_.key(); }
    [[nodiscard]] std::size_t size() const { return heap_.size() + overdue_.size(); }

    void push(Key key, Node node) {
        if (key < heap_.key()) {
            overdue_.emplace(key, node);
        } else {
            heap_.push(key, node);
        }
    }

    // Returns false if it is empty. Call this before each pop.
    bool advance() { return !overdue_.empty() || heap_.advance(); }

    Node pop() {
        if (overdue_.empty()) return heap_.pop();
        const Node node = overdue_.top().second;
        overdue_.pop();
        return node;
    }

    // Replaces `nodes` by up to `most` with the least key. Returns false if there are none.
    bool pop_nearest(std::size_t most, std::vector<Node>& nodes) {
        nodes.clear();
        if (!advance()) return false;
        if (overdue_.empty()) {
            RadixHeap::Bucket& bucket = heap_.bucket(heap_.key());
            nodes.resize(std::min(bucket.size(), most));
            Node* next = nodes.data();
            heap_.pool().pop_many(bucket, nodes.size(), [&](Node node) { *next++ = node; });
        } else {
            const Key least = overdue_.top().first;
            while (nodes.size() < most && !overdue_.empty() && overdue_.top().first == least)
                nodes.push_back(pop());
        }
        return true;
    }

    void clear() {
        heap_.clear();
        overdue_ = {};
    }

private:
    RadixHeap heap_;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> overdue_;
};

}  // namespace voxpath
