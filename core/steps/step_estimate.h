// A*'s heuristic for any set of steps: a lower bound on the length from a cell to the goals.
//
// It is the greatest of the step set's linear bounds, or with any-angle steps the straight line. A
// route that takes a link is no shorter than that link and the bound from its end.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "grid/step_set.h"
#include "grid/terrain.h"

namespace voxpath {

class StepEstimate {
public:
    // There must be a goal.
    StepEstimate(const Terrain& terrain, Nodes goals)
        : terrain_(terrain), set_(*terrain.step_set()) {
        const Lattice& lattice = terrain.lattice();
        goals_ = {lattice.cell_of(goals.front()), {1, 1, 1}};
        for (const Node goal : goals)
            goals_ = box_around(goals_, {lattice.cell_of(goal), {1, 1, 1}});
        const std::vector<Link>& links = set_.table(false).links();
        if (links.size() > kMostLinksWeighed) {
            by_link_ = set_.shortest_link();
            return;
        }
        for (const Link& link : links) {
            if (link.length < by_link_)
                by_link_ = std::min(by_link_, link.length + from(lattice.cell_of(link.to)));
        }
    }

    [[nodiscard]] double from(const Cell& cell) const {
        Vector gaps{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t before = goals_.corner[axis] - cell[axis];
            auto gap = std::max<std::int64_t>({before, 1 - before - goals_.shape[axis], 0});
            if (set_.wraps()[axis])
                gap =
                    std::min(gap, terrain_.lattice().shape()[axis] + 1 - goals_.shape[axis] - gap);
            gaps[axis] = static_cast<double>(gap);
        }
        const double bound = terrain_.rules().any_angle ? straight(gaps) : by_steps(gaps);
        return std::min(bound * terrain_.least_cost(), by_link_);
    }

private:
    // Among more links than this, a short one ends near any goal, so there is no need to look.
    static constexpr std::size_t kMostLinksWeighed = 1024;

    [[nodiscard]] double by_steps(const Vector& gaps) const {
        double bound = 0;
        for (const Vector& rates : set_.least_rates())
            bound = std::max(bound, rates[0] * gaps[0] + rates[1] * gaps[1] + rates[2] * gaps[2]);
        return bound;
    }

    [[nodiscard]] double straight(const Vector& gaps) const {
        const Metric& metric = terrain_.metric();
        if (!metric.is_sheared()) return std::sqrt(metric.squared_length(gaps));
        const auto [a, b, c] = metric.heights();  // the gaps have no signs, which shear would need
        return std::max({gaps[0] * a, gaps[1] * b, gaps[2] * c});
    }

    const Terrain& terrain_;
    const StepSet& set_;
    Box goals_{};
    double by_link_ = kInfinity;
};

}  // namespace voxpath
