// Decides when A* should give way to a flood, so that a route never costs much more than a field.
//
// A flood takes a fraction of A*'s time over each cell, but must set up its whole reach, and has no
// heuristic to guide it. So A* goes on only while it looks like finishing first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "astar/astar.h"
#include "grid/lattice.h"
#include "grid/reach.h"
#include "grid/terrain.h"
#include "support/monitor.h"
#include "support/tuning.h"

namespace voxpath {

class Handover {
public:
    Handover(const Terrain& terrain, Nodes starts, double limit)
        : terrain_(terrain), starts_(starts), limit_(limit) {}

    // Spends a budget of cells through run(cells), which tells whether the search has ended.
    // Returns true if it has, or if it should now give way. Only A* with unequal steps does that.
    template <class Search, class Run>
    bool ends_within(std::uint64_t budget, const Search& search, Monitor& monitor, const Run& run) {
        if constexpr (std::is_same_v<Search, AStar>) {
            while (budget > 0 && !terrain_.has_equal_steps()) {
                const std::uint64_t cells = std::min(budget, next_look_ - settled_);
                if (run(cells) || is_due(cells, search, monitor)) return true;
                budget -= cells;
            }
        }
        return run(budget);
    }

private:
    // A flood covers about this many cells in the time that A* takes over one.
    static constexpr double kFloodedPerSettled = 16;
    static constexpr double kFloodedPerSettledIfFlat = 5;
    // The first look comes just after a flood fill has had its turn to find the ends apart.
    static constexpr double kFloodedAtFirstLook = 112;
    // A small reach in a large grid lies on many fresh pages, which take as long as this many
    // cells.
    static constexpr double kSetUpOfReach = 1 << 20;

    bool is_due(std::uint64_t cells, const AStar& search, Monitor& monitor) {
        settled_ += cells;
        if (settled_ < next_look_) return false;
        if (in_reach_ == 0) in_reach_ = cells_to_flood(monitor);
        const auto first_look = static_cast<std::uint64_t>(in_reach_ / kFloodedAtFirstLook);
        if (settled_ < first_look) {
            next_look_ = first_look;
            return false;
        }
        next_look_ = settled_ + settled_ / 2;
        const bool is_flat = std::ranges::min(terrain_.lattice().shape()) == 1;
        const double flood = in_reach_ / (is_flat ? kFloodedPerSettledIfFlat : kFloodedPerSettled);
        return static_cast<double>(settled_) >= flood / 2 ||
               search.cells_foreseen(is_flat ? 2 : 3) >= flood;
    }

    double cells_to_flood(Monitor& monitor) const {
        const auto size = static_cast<double>(terrain_.lattice().size());
        const double fraction = Reach::around(terrain_, starts_, limit_, monitor).fraction;
        return std::min(size, size * fraction + kSetUpOfReach);
    }

    const Terrain& terrain_;
    Nodes starts_;
    double limit_;
    double in_reach_ = 0;  // cells; not worked out for a short search
    std::uint64_t settled_ = 0;
    std::uint64_t next_look_ = std::uint64_t{8} * tuning.first_trial + 2;
};

}  // namespace voxpath
