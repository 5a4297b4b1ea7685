#include "grid/reach.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/tuning.h"

namespace voxpath {

Reach Reach::around(const Terrain& terrain, Nodes sources, double limit, Monitor& monitor) {
    const Lattice& lattice = terrain.lattice();
    if (std::isinf(limit)) return whole(lattice);
    std::array<double, 3> margins{};
    for (int axis = 0; axis < 3; ++axis) {
        const double cheapest_step = terrain.metric().heights()[axis] * terrain.least_cost();
        margins[axis] = std::max(limit, 0.0) / cheapest_step * (1 + 1e-9) + 1;
    }
    Reach reach{{}, 0};
    const auto fraction_of = [&](const Box& box) {
        return static_cast<double>(volume(box.shape)) /
               static_cast<double>(volume(lattice.shape()));
    };
    for (const Node source : sources) {
        Box box = lattice.widened({lattice.cell_of(source), {1, 1, 1}}, margins);
        // Sources often lie side by side, and then one merged box is smaller than the two together.
        while (!reach.boxes.empty()) {
            const Box& last = reach.boxes.back();
            const Box both = box_around(last, box);
            if (volume(both.shape) > volume(last.shape) + volume(box.shape)) break;
            reach.fraction -= fraction_of(last);
            reach.boxes.pop_back();
            box = both;
        }
        reach.boxes.push_back(box);
        reach.fraction += fraction_of(box);
        if (reach.fraction >= tuning.least_whole_share) return whole(lattice);
        monitor.worked(1);
    }
    return reach;
}

}  // namespace voxpath
