// A fork-join team of threads for one call. They start when first needed and end with the call, so
// a process that forks between calls has none to lose.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

class Team {
public:
    using Task = std::function<void(std::size_t number, Monitor& monitor)>;

    // The caller's thread counts as one, and is the only one that uses its monitor.
    Team(std::size_t threads, Monitor& monitor) : size_(threads), monitor_(monitor) {}
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team();

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Monitor& monitor() const { return monitor_; }

    // Runs tasks 0 to count - 1, in any order, and waits for them. If one throws, so does this.
    void run(std::size_t count, const Task& task);

    // Calls work(first, end) on pieces that cover 0 to `size`. Each item is `cells_each` cells of
    // work, which sets the size of a piece.
    void in_pieces(std::size_t size, std::size_t cells_each,
                   const std::function<void(std::size_t, std::size_t)>& work);

    // Returns a new buffer with one value everywhere.
    template <class T>
    Buffer<T> filled(std::size_t size, T value) {
        auto values = Buffer<T>::uninitialised(size);
        in_pieces(size, 1, [&](std::size_t first, std::size_t end) {
            std::fill_n(&values[first], end - first, value);
        });
        return values;
    }

private:
    void start_workers(std::size_t workers);
    void run_worker();
    void take_tasks(Monitor& monitor);

    std::size_t size_;
    Monitor& monitor_;
    std::vector<std::thread> workers_;

    const Task* task_ = nullptr;
    std::atomic<std::int64_t> unclaimed_ = 0;
    std::atomic<std::uint32_t> unfinished_ = 0;
    std::atomic<std::uint32_t> round_ = 0;  // workers wait for it to change
    std::atomic<std::uint64_t> workers_reached_ = 0;
    std::atomic<bool> is_stopping_ = false;
    std::mutex mutex_;  // guards first_error_
    std::exception_ptr first_error_;
};

}  // namespace voxpath
