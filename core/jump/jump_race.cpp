#include "jump/jump_race.h"

#include <algorithm>
#include <cstddef>

namespace voxpath {
namespace {

// Jumps from different starts cross the same open cells, so from many, plain A* is quicker.
constexpr std::size_t kMostStarts = 64;
// Each scan looks the goals up, and they must be sorted first.
constexpr std::size_t kMostGoals = 1 << 14;
// The end that is ahead does up to this many times the other's work.
constexpr std::uint64_t kLead = 32;
// An end works for this long at a time, or an eighth as long as it has so far. A short route is
// found in the first turn, before the other end has begun.
constexpr std::uint64_t kLeastTurn = 100;

}  // namespace

bool JumpRace::suits(const Terrain& terrain, Nodes starts, Nodes goals) {
    return std::min(starts.size(), goals.size()) <= kMostStarts &&
           std::max(starts.size(), goals.size()) <= kMostGoals && JumpSearch::is_exact_on(terrain);
}

void JumpRace::begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit) {
    bits_.apply_edits(terrain);
    const bool is_forward = starts.size() <= goals.size();
    starts_ = is_forward ? starts : goals;
    goals_ = is_forward ? goals : starts;
    limit_ = limit;
    first_ = latest_ = is_forward ? &forward_ : &backward_;
    second_ = nullptr;
    work_ = 0;
    first_->begin(starts_, goals_, limit);
}

JumpOutcome JumpRace::run(std::uint64_t most_work, std::size_t most_points, Monitor& monitor) {
    const auto point_count = [&] {
        return first_->jump_point_count() + (second_ != nullptr ? second_->jump_point_count() : 0);
    };
    while (work_ < most_work && point_count() < most_points) {
        latest_ = &next_to_run();
        const std::uint64_t before = latest_->work();
        const JumpOutcome outcome = latest_->run(std::max(kLeastTurn, before / 8), monitor);
        work_ += latest_->work() - before;
        if (outcome != JumpOutcome::kUnfinished) return outcome;
    }
    return JumpOutcome::kUnfinished;
}

JumpSearch& JumpRace::next_to_run() {
    if (work_ == 0 || goals_.size() > kMostStarts) return *first_;
    if (second_ == nullptr) {
        second_ = first_ == &forward_ ? &backward_ : &forward_;
        second_->begin(goals_, starts_, limit_);
        return *second_;
    }
    const bool is_first_ahead = first_->lower_bound() >= second_->lower_bound();
    JumpSearch& ahead = is_first_ahead ? *first_ : *second_;
    JumpSearch& behind = is_first_ahead ? *second_ : *first_;
    return ahead.work() > kLead * behind.work() ? behind : ahead;
}

Route JumpRace::route(Wanted wanted, Monitor& monitor) const {
    Route route = latest_->route(wanted, monitor);
    if (latest_ == &backward_)
        std::reverse(route.cells.data(), route.cells.data() + route.cells.size());
    return route;
}

}  // namespace voxpath
