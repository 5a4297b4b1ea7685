// The one search for every terrain that has a set of steps. See step_search.cpp for its method.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "grid/flood_job.h"
#include "grid/terrain.h"
#include "steps/arrivals.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

// It owns its scratch memory. If a call throws, it must not be used again.
class StepSearch {
public:
    StepSearch(const Terrain& terrain, bool is_backward, Use use);

    // Returns a shortest route from any start to any goal, or nothing if none is within the limit.
    std::optional<Route> route(const Terrain& terrain, Nodes starts, Nodes goals, double limit,
                               Monitor& monitor);

    // Searches every cell within the limit. Call it once, and then read the results.
    void flood(const Terrain& terrain, const FloodJob& job, Monitor& monitor);
    // Calls visit(cell, distance in the job's units) for each cell that the flood reached.
    template <class Visit>
    void for_each_reached(const Lattice& lattice, Monitor& monitor, const Visit& visit) const {
        for (const Node node : touched_) {
            if (arrivals_.at(node) != kNotReached) visit(lattice.cell_of(node), distance_at(node));
            monitor.worked(1);
        }
    }
    Arrivals take_arrivals() { return std::move(arrivals_); }

private:
    template <class Costs, class Queue>
    class Run;

    // A distance is kept with its bits inverted. Fresh memory is then farther than any, and
    // needs no filling.
    static std::uint64_t nearness_of(double distance) {
        return ~std::bit_cast<std::uint64_t>(distance);
    }
    [[nodiscard]] double distance_at(Node node) const {
        return std::bit_cast<double>(~nearness_[node]);
    }

    Buffer<std::uint64_t> nearness_;
    Arrivals arrivals_;
    std::vector<Node> touched_;
};

}  // namespace voxpath
