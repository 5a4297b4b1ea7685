// The reach of a flood: boxes that hold every cell within its limit. Only they need be initialised,
// so a short flood on a large grid is cheap.
#pragma once

#include <vector>

#include "grid/lattice.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

struct Reach {
    static Reach whole(const Lattice& lattice) { return {{lattice.whole()}, 1}; }
    // Covers the cells within the limit of a source, and their neighbours.
    static Reach around(const Terrain& terrain, Nodes sources, double limit, Monitor& monitor);

    [[nodiscard]] bool is_whole() const { return fraction == 1; }
    [[nodiscard]] Use use() const { return is_whole() ? Use::kDense : Use::kSparse; }

    // Calls visit(first cell, number of cells) for pieces of rows. A cell may come several times.
    template <class Visit>
    void for_each_run(std::int64_t longest, Monitor& monitor, const Visit& visit) const {
        for (const Box& box : boxes) {
            for_each_row(box, [&](Cell first, std::size_t /*position*/) {
                for (std::int64_t left = box.shape[2]; left > 0;
                     left -= longest, first[2] += longest) {
                    const auto count = static_cast<std::size_t>(std::min(left, longest));
                    visit(first, count);
                    monitor.worked(count);
                }
            });
        }
    }

    std::vector<Box> boxes;  // they may overlap
    double fraction;         // their volume over the grid's
};

}  // namespace voxpath
