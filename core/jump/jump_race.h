// Runs jump point search from both ends of a route, until either finds it.
//
// A search out of a dead end is far cheaper than one into it. So the end with the higher f-value
// does most of the work, and the other does just enough to notice if it is shut in.
#pragma once

#include <cstdint>

#include "grid/lattice.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "jump/jump_search.h"
#include "jump/plane_bits.h"
#include "support/monitor.h"

namespace voxpath {

class JumpRace {
public:
    // Tells whether jumps are exact, and likely to be quicker than A*.
    static bool suits(const Terrain& terrain, Nodes starts, Nodes goals);

    // It serves this terrain and its edited copies.
    explicit JumpRace(const Terrain& terrain)
        : bits_(terrain), forward_(terrain, bits_), backward_(terrain, bits_) {}

    // Drops any earlier search. The lists must outlive this one.
    void begin(const Terrain& terrain, Nodes starts, Nodes goals, double limit);
    // Goes on until the search ends, or has done this much work in all, or holds this many points.
    JumpOutcome run(std::uint64_t most_work, std::size_t most_points, Monitor& monitor);

    [[nodiscard]] std::uint64_t work() const { return work_; }
    // Call this only after kFound.
    [[nodiscard]] Route route(Wanted wanted, Monitor& monitor) const;

private:
    JumpSearch& next_to_run();

    PlaneBits bits_;
    JumpSearch forward_;
    JumpSearch backward_;
    Nodes starts_;
    Nodes goals_;
    double limit_ = 0;
    JumpSearch* first_ = nullptr;
    JumpSearch* second_ = nullptr;  // until it has begun
    JumpSearch* latest_ = nullptr;
    std::uint64_t work_ = 0;
};

}  // namespace voxpath
