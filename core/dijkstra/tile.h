// A tile is 8 x 8 x 8 cells that are relaxed together. Its halo is the cells just around it.
//
// Copying a tile in takes nearly as long as sweeping it, but neither tiles of side 4 nor tiles 16
// long are quicker.
#pragma once

#include <cstdint>

#include "grid/lattice.h"
#include "grid/moves.h"

namespace voxpath {

inline constexpr int kTileSide = 8;
inline constexpr Shape kTileShape = {kTileSide, kTileSide, kTileSide};

// One relaxation of a tile, and its results.
struct TileVisit {
    Cell corner{};
    // For the adjacent tile at each move: the least distance to which one of its cells could now be
    // improved, or infinity. The entry for kStay is finite if this tile has not converged.
    ByMove<double> activation_keys{};
    std::uint32_t sweeps = 0;  // up to the last that changed it
    std::uint32_t cells_reached = 0;
    bool has_cells_past_limit = false;
};

}  // namespace voxpath
