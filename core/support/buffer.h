// A large array of plain values. Unlike a std::vector, it takes memory only where it is touched.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "support/processor.h"

namespace voxpath {

// How much of a large buffer will be touched, which decides the size of its pages.
enum class Use : std::uint8_t { kDense, kSparse };

template <class T>
class Buffer {
public:
    Buffer() = default;

    // Both throw std::bad_alloc if there is no room.
    static Buffer zeroed(std::size_t size, Use use = Use::kDense) {
        return {std::calloc(std::max<std::size_t>(size, 1), sizeof(T)), size, use};
    }
    static Buffer uninitialised(std::size_t size, Use use = Use::kDense) {
        if (size > SIZE_MAX / sizeof(T)) throw std::bad_alloc();
        return {std::malloc(std::max<std::size_t>(size, 1) * sizeof(T)), size, use};
    }

    [[nodiscard]] Buffer copy() const {
        Buffer twin = uninitialised(size_);
        std::copy_n(data(), size_, twin.data());
        return twin;
    }

    // Reinterprets the front of another buffer as `size` values of our type, and frees the rest.
    template <class Other>
    static Buffer from_front_of(Buffer<Other> other, std::size_t size) {
        assert(size > 0 && size * sizeof(T) <= other.size() * sizeof(Other));
        void* const whole = other.values_.release();
        void* const front = std::realloc(whole, size * sizeof(T));
        return {front != nullptr ? front : whole, size, Use::kDense};
    }

    // Frees the memory, and returns it to the system, which the allocator alone might not.
    void release_to_system() {
#ifdef __linux__
        advise(MADV_DONTNEED);
#endif
        *this = {};
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] T* data() { return values_.get(); }
    [[nodiscard]] const T* data() const { return values_.get(); }

    T& operator[](std::size_t index) {
        assert(index < size_);
        return data()[index];
    }
    const T& operator[](std::size_t index) const {
        assert(index < size_);
        return data()[index];
    }

    // The index may be out of range.
    void prefetch(std::size_t index) const {
        voxpath::prefetch(reinterpret_cast<std::uintptr_t>(data()) + index * sizeof(T));
    }

private:
    template <class Other>
    friend class Buffer;

    struct Free {
        void operator()(T* values) const { std::free(values); }
    };

    Buffer(void* memory, std::size_t size, Use use)
        : values_(static_cast<T*>(memory)), size_(size) {
        if (memory == nullptr) throw std::bad_alloc();
        choose_page_size(use);
    }

    // A search jumps between planes, which with small pages misses the TLB at nearly every step.
    void choose_page_size([[maybe_unused]] Use use) {
#ifdef MADV_HUGEPAGE
        advise(use == Use::kDense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
    }

#ifdef __linux__
    // Tells the system how a large buffer's pages will be used.
    void advise(int advice) {
        constexpr std::size_t kPage = 4096;
        constexpr std::size_t kLargestPage = 65536;  // the system rounds the length up to its own
        constexpr std::size_t kTwoHugePages = 4 << 20;
        void* first = data();
        std::size_t bytes = size_ * sizeof(T);
        if (bytes >= kTwoHugePages && std::align(kPage, kPage, first, bytes) != nullptr) {
            madvise(first, bytes / kLargestPage * kLargestPage, advice);
        }
    }
#endif

    std::unique_ptr<T, Free> values_;
    std::size_t size_ = 0;
};

}  // namespace voxpath
