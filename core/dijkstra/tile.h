// A tile: 8 x 8 x 8 cells that are relaxed together.
#pragma once

#include <cstdint>

#include "grid/lattice.h"
#include "grid/moves.h"

namespace voxpath {

inline constexpr int kTileSide = 8;
inline constexpr Shape kTileShape = {kTileSide, kTileSide, kTileSide};

// One tile's turn, and what came of it.
struct TileVisit {
    Cell corner{};
    // For the tile at each move: the least distance to which a cell of it could now fall, or
    // infinity. That for kStay is finite if this tile has not come to rest.
    ByMove<double> wakes{};
    std::uint32_t sweeps = 0;  // up to the last that changed it
    std::uint32_t cells_reached = 0;
    bool has_cells_past_limit = false;
};

}  // namespace voxpath
