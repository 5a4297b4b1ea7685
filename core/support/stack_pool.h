// Many stacks that share their memory, in linked blocks.
//
// A queue fills and empties thousands of buckets in turn. With a std::vector for each, every one
// would keep the room that it needed at its fullest.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <utility>
#include <vector>

#include "support/buffer.h"
#include "support/processor.h"
#include "support/tuning.h"

namespace voxpath {

template <class T>
class StackPool {
public:
    static constexpr std::size_t kBlockSize = 64;

private:
    // Blocks are allocated in slabs that double up to this many, a few megabytes.
    static constexpr std::size_t kLargestSlab = 4096;

    struct Block {
        Block* under;
        std::array<T, kBlockSize> items;
    };

public:
    class Stack {
    public:
        [[nodiscard]] std::size_t size() const { return size_; }
        [[nodiscard]] bool empty() const { return size_ == 0; }

    private:
        friend StackPool;
        Block* top_ = nullptr;
        std::size_t size_ = 0;
    };

    void push(Stack& stack, const T& item) {
        if (stack.size_ % kBlockSize == 0) {
            Block* const block = take_block();
            block->under = std::exchange(stack.top_, block);
        }
        stack.top_->items[stack.size_++ % kBlockSize] = item;
    }

    T pop(Stack& stack) {
        assert(!stack.empty());
        Block* const block = stack.top_;
        const std::size_t index = --stack.size_ % kBlockSize;
        if (index == 0) {
            stack.top_ = block->under;
            block->under = std::exchange(free_, block);
            --blocks_in_use_;
        }
        return block->items[index];
    }

    // Pops up to `most` items, and calls visit(item) for each. That may push to other stacks.
    template <class Visit>
    void pop_many(Stack& stack, std::size_t most, const Visit& visit) {
        Stack left = stack;  // a copy, which the compiler can keep in registers
        const std::size_t kept = left.size_ - std::min(most, left.size_);
        while (left.size_ > kept) visit(pop(left));
        stack = left;
    }

    // Takes back every block at once. Each stack must then be replaced by an empty one.
    void reset() {
        free_ = fresh_ = fresh_end_ = nullptr;
        slabs_used_ = blocks_in_use_ = 0;
    }

    [[nodiscard]] std::size_t room_in_use() const { return blocks_in_use_ * kBlockSize; }

private:
    Block* take_block() {
        ++blocks_in_use_;
        if (free_ != nullptr) return std::exchange(free_, free_->under);
        if (fresh_ == fresh_end_) open_next_slab();
        return fresh_++;
    }

    VOXPATH_RARE void open_next_slab() {
        if (slabs_used_ == slabs_.size()) {
            const std::size_t blocks =
                slabs_.empty() ? tuning.first_slab : 2 * slabs_.back().size();
            slabs_.push_back(Buffer<Block>::uninitialised(std::min(blocks, kLargestSlab)));
        }
        Buffer<Block>& slab = slabs_[slabs_used_++];
        fresh_ = slab.data();
        fresh_end_ = fresh_ + slab.size();
    }

    std::vector<Buffer<Block>> slabs_;
    std::size_t slabs_used_ = 0;
    std::size_t blocks_in_use_ = 0;
    Block* free_ = nullptr;   // a chain of those that were given back
    Block* fresh_ = nullptr;  // what is left of the latest slab
    Block* fresh_end_ = nullptr;
};

}  // namespace voxpath
