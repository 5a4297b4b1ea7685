#include "grid/step_set.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace voxpath {
namespace {

std::vector<Step> turned_round(std::vector<Step> steps) {
    for (Step& step : steps) {
        step.offset = negated(step.offset);
        for (Box& box : step.sweeps) box.corner = sum_of(box.corner, step.offset);
    }
    return steps;
}

std::vector<Link> turned_round(std::vector<Link> links) {
    for (Link& link : links) std::swap(link.from, link.to);
    return links;
}

// Raises the rates of some axes together, a bit for each, as far as every step allows.
void raise(Vector& rates, unsigned axes, const std::vector<Step>& steps) {
    double rise = kInfinity;
    for (const Step& step : steps) {
        double spare = step.length;
        double cells = 0;
        for (unsigned axis = 0; axis < 3; ++axis) {
            const auto run = static_cast<double>(std::abs(step.offset[axis]));
            spare -= rates[axis] * run;
            cells += (axes >> axis & 1) != 0 ? run : 0;
        }
        if (cells > 0) rise = std::min(rise, std::max(spare, 0.0) / cells);
    }
    for_each_bit(axes, [&](int axis) { rates[axis] += std::isinf(rise) ? 0 : rise; });
}

// Begins with each set of axes, and then raises the rest in turn. For neighbours that gives the
// Manhattan and octile heuristics.
std::vector<Vector> least_rates_of(const std::vector<Step>& steps) {
    std::vector<Vector> found;
    for (unsigned first = 1; first < 8; ++first) {
        for (const auto& rest : {std::array{1U, 2U, 4U}, std::array{4U, 2U, 1U}}) {
            Vector rates{};
            raise(rates, first, steps);
            for (const unsigned axis : rest) raise(rates, axis, steps);
            const auto covers = [](const Vector& high, const Vector& low) {
                return std::ranges::equal(
                    high, low, [](double one, double other) { return one >= other * (1 - 1e-12); });
            };
            if (std::ranges::any_of(found, [&](const Vector& at) { return covers(at, rates); }))
                continue;
            std::erase_if(found, [&](const Vector& at) { return covers(rates, at); });
            found.push_back(rates);
        }
    }
    return found;
}

}  // namespace

StepTable::StepTable(const Lattice& lattice, std::vector<Step> steps, std::vector<Link> links)
    : steps_(std::move(steps)), links_(std::move(links)) {
    const auto [plane, row, column] = lattice.strides();
    for (const Step& step : steps_)
        node_offsets_.push_back(step.offset[0] * plane + step.offset[1] * row + step.offset[2]);
    if (links_.empty()) return;
    std::ranges::stable_sort(links_, {}, &Link::from);
    first_link_.resize(lattice.size() / kNodesPerRun + 2);
    for (const Link& link : links_) ++first_link_[link.from / kNodesPerRun + 1];
    std::partial_sum(first_link_.begin(), first_link_.end(), first_link_.begin());
}

StepSet::StepSet(const Lattice& lattice, const std::vector<Step>& steps,
                 const std::vector<Link>& links, const Wraps& wraps, bool charges_on_entry)
    : shape_(lattice.shape()),
      wraps_(wraps),
      charges_on_entry_(charges_on_entry),
      least_rates_(least_rates_of(steps)),
      forward_(lattice, steps, links),
      backward_(lattice, turned_round(steps), turned_round(links)) {
    for (const Link& link : links) {
        shortest_link_ = std::min(shortest_link_, link.length);
        if (link.length > 0) shortest_real_link_ = std::min(shortest_real_link_, link.length);
    }
    for (const Step& step : steps) {
        for (int axis = 0; axis < 3; ++axis)
            longest_[axis] = std::max(longest_[axis], std::abs(step.offset[axis]));
    }
}

Offset StepSet::shorter_offset(const Cell& from, const Cell& to) const {
    Offset offset = offset_between(from, to);
    for (int axis = 0; axis < 3; ++axis) {
        if (wraps_[axis] && 2 * std::abs(offset[axis]) > shape_[axis])
            offset[axis] += offset[axis] > 0 ? -shape_[axis] : shape_[axis];
    }
    return offset;
}

bool StepSet::has_room(const Lattice& room, const Cell& from, const Step& step) const {
    bool is_open = true;
    for (const Box& box : step.sweeps) {
        for_each_row(box, [&](Offset offset, std::size_t /*position*/) {
            for (std::int64_t left = box.shape[2]; is_open && left > 0; --left, ++offset[2]) {
                const Cell cell = cell_after(from, offset);
                is_open = holds(cell) && room.open()[room.node_of(cell)];
            }
        });
    }
    return is_open;
}

}  // namespace voxpath
