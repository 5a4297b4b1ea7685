#include "support/team.h"

#include <algorithm>
#include <chrono>
#include <system_error>

#include "support/tuning.h"

namespace voxpath {
namespace {

// Ends a worker's task early. The caller gets the exception that stopped the team instead.
struct Stopped : std::exception {};

// Waking a thread takes longer than many tasks do, so this spins for a while before it sleeps.
void wait_for_change(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
    const auto sleep_at = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
    while (value.load() == old && std::chrono::steady_clock::now() < sleep_at) {
        for (int look = 0; look < 64 && value.load() == old; ++look) spin_pause();
        if (value.load() == old) std::this_thread::yield();
    }
    value.wait(old);
}

}  // namespace

Team::~Team() {
    is_stopping_ = true;
    ++round_;
    round_.notify_all();
    for (std::thread& worker : workers_) worker.join();
}

void Team::run(std::size_t count, const Task& task) {
    if (count < 2 || size_ < 2) {
        for (std::size_t number = 0; number < count; ++number) task(number, monitor_);
        return;
    }
    start_workers(std::min(count, size_) - 1);
    task_ = &task;
    unfinished_ = static_cast<std::uint32_t>(count);
    unclaimed_ = static_cast<std::int64_t>(count);
    ++round_;
    round_.notify_all();
    take_tasks(monitor_);
    for (std::uint32_t left = 0; (left = unfinished_) != 0;) wait_for_change(unfinished_, left);
    if (first_error_) std::rethrow_exception(first_error_);
    monitor_.reached(workers_reached_.exchange(0));
}

void Team::in_pieces(std::size_t size, std::size_t cells_each,
                     const std::function<void(std::size_t, std::size_t)>& work) {
    const std::size_t piece = tuning.cells_per_piece / cells_each + 1;
    run((size + piece - 1) / piece, [&](std::size_t number, Monitor& monitor) {
        work(number * piece, std::min((number + 1) * piece, size));
        monitor.worked(piece * cells_each);
    });
}

void Team::start_workers(std::size_t workers) {
    try {
        while (workers_.size() < workers) workers_.emplace_back([this] { run_worker(); });
    } catch (const std::system_error&) {
        size_ = workers_.size() + 1;  // the system allows no more threads, so use these
    }
}

void Team::run_worker() {
    for (std::uint32_t round = round_; !is_stopping_; round = round_) {
        Monitor monitor([this](std::uint64_t /*cells_reached*/) {
            if (is_stopping_) throw Stopped{};
        });
        take_tasks(monitor);
        wait_for_change(round_, round);
    }
}

void Team::take_tasks(Monitor& monitor) {
    for (std::int64_t number = 0; (number = --unclaimed_) >= 0;) {
        const std::uint64_t reached_before = monitor.cells_reached();
        try {
            if (!is_stopping_) (*task_)(static_cast<std::size_t>(number), monitor);
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            if (!first_error_) first_error_ = std::current_exception();
            is_stopping_ = true;
        }
        if (&monitor != &monitor_) workers_reached_ += monitor.cells_reached() - reached_before;
        if (--unfinished_ == 0) unfinished_.notify_all();
    }
}

}  // namespace voxpath
