// A progress callback for long searches. The callback stops a search by throwing.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "support/processor.h"
#include "support/tuning.h"

namespace voxpath {

// Belongs to one call on one thread. Every loop that grows with the grid must call `worked` or
// `reached`, or Ctrl-C could not stop it.
class Monitor {
public:
    using Listener = std::function<void(std::uint64_t cells_reached)>;

    explicit Monitor(Listener listener) : listener_(std::move(listener)) {}

    // Counts work that is not progress, such as filling an array.
    void worked(std::size_t cells) {
        until_check_ -= static_cast<std::int64_t>(cells);
        if (until_check_ < 0) check_clock();
    }

    void reached(std::size_t cells) {
        reached_ += cells;
        worked(cells);
    }

    [[nodiscard]] std::uint64_t cells_reached() const { return reached_; }

    // Returns a monitor for a side job, whose cells do not count as progress.
    [[nodiscard]] Monitor aside() {
        return Monitor([this](std::uint64_t /*cells_reached*/) { listener_(reached_); });
    }

private:
    using Clock = std::chrono::steady_clock;

    VOXPATH_RARE void check_clock() {
        until_check_ = tuning.cells_between_checks;
        const std::chrono::duration<double> silence = Clock::now() - last_report_;
        if (silence.count() >= tuning.seconds_between_reports) {
            listener_(reached_);
            last_report_ = Clock::now();
        }
    }

    Listener listener_;
    std::uint64_t reached_ = 0;
    std::int64_t until_check_ = tuning.cells_between_checks;
    Clock::time_point last_report_ = Clock::now();
};

}  // namespace voxpath
