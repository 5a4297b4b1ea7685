// A*'s heuristic for any set of steps: a lower bound on the length from a cell to the goals.
//
// Take a norm of the cells that remain along each axis. No step shrinks that norm faster than some
// rate for each unit of its length, so the norm over that rate is a consistent bound. We take the
// greatest of several: the Euclidean norm, and the sum over each subset of the axes. A route that
// takes a link is no shorter than that link and the bound from its end.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "grid/step_set.h"
#include "grid/terrain.h"

namespace voxpath {

class Estimate {
public:
    // There must be a goal.
    Estimate(const Terrain& terrain, Nodes goals)
        : shape_(terrain.lattice().shape()),
          wraps_(terrain.step_set()->wraps()),
          sides_(terrain.metric().sides()) {
        const Lattice& lattice = terrain.lattice();
        goals_ = {lattice.cell_of(goals.front()), {1, 1, 1}};
        for (const Node goal : goals)
            goals_ = box_around(goals_, {lattice.cell_of(goal), {1, 1, 1}});
        const StepTable& table = terrain.step_set()->table(false);
        terrain.rules().any_angle ? rate_any_angle(terrain.metric()) : rate_steps(table);
        for (double& scale : scales_) scale = scale < kInfinity ? scale * terrain.least_cost() : 0;
        for (const Link& link : table.links()) {
            if (link.length < by_link_)
                by_link_ = std::min(by_link_, link.length + from(lattice.cell_of(link.to)));
        }
    }

    [[nodiscard]] double from(const Cell& cell) const {
        Offset gaps{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t before = goals_.corner[axis] - cell[axis];
            const std::int64_t gap =
                std::max<std::int64_t>({before, 1 - before - goals_.shape[axis], 0});
            const std::int64_t other_way = shape_[axis] + 1 - goals_.shape[axis] - gap;
            gaps[axis] = wraps_[axis] ? std::min(gap, other_way) : gap;
        }
        const Norms norms = norms_of(gaps);
        double bound = 0;
        for (std::size_t at = 0; at < norms.size(); ++at)
            bound = std::max(bound, norms[at] * scales_[at]);
        return std::min(bound, by_link_);
    }

private:
    using Norms = std::array<double, 8>;  // the first is the Euclidean one

    [[nodiscard]] Norms norms_of(const Offset& offset) const {
        const Vector cells = as_vector(offset);
        const double a = std::abs(cells[0]) * sides_[0];
        const double b = std::abs(cells[1]) * sides_[1];
        const double c = std::abs(cells[2]) * sides_[2];
        return {std::sqrt(a * a + b * b + c * c), a, b, c, a + b, a + c, b + c, a + b + c};
    }

    void rate_steps(const StepTable& table) {
        scales_.fill(kInfinity);
        for (const Step& step : table.steps()) {
            const Norms norms = norms_of(step.offset);
            for (std::size_t at = 0; at < norms.size(); ++at) {
                if (norms[at] > 0) scales_[at] = std::min(scales_[at], step.length / norms[at]);
            }
        }
    }

    void rate_any_angle(const Metric& metric) {
        scales_[0] = metric.is_sheared() ? 0 : 1;
        for (int axis = 0; axis < 3; ++axis)
            scales_[1 + axis] = metric.heights()[axis] / sides_[axis];
    }

    Shape shape_;
    Wraps wraps_;
    Spacing sides_;
    Box goals_{};
    Norms scales_{};  // the least length for each unit of each norm
    double by_link_ = kInfinity;
};

}  // namespace voxpath
