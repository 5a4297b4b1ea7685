// A flood is a search from some sources to every cell within a limit, which gives a distance field.
// This picks the search for it: breadth-first, Dijkstra's, Theta*, or that for a set of steps.
#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "dijkstra/dijkstra.h"
#include "grid/predecessor_map.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/monitor.h"

namespace voxpath {

enum class Precision : std::uint8_t { kNoDistances, kFloat32, kFloat64 };

struct Flood {
    // In index order, and infinite in rock and where unreached.
    std::variant<Buffer<float>, Buffer<double>> distances;
    std::shared_ptr<PredecessorMap> predecessors;
    // False if a distance lies outside the range of the type that holds it.
    bool fits = true;
    // True if the distances are as exact as float64, which small whole numbers are in float32 too.
    bool is_exact = false;
};

// Where steps are equal, initial distances must be whole numbers of steps, and the unit one step.
Flood flood(const std::shared_ptr<const Terrain>& terrain, const FloodJob& job, Precision precision,
            Monitor& monitor);

}  // namespace voxpath
