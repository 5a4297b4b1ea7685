// The contest problem, straight from a dungeon's text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "grid/lattice.h"
#include "support/monitor.h"

namespace voxpath {

// Returns the minutes from S to the nearest E, or nothing if there is no way. `cells` has one of
// "#.SE" for each cell, in index order; any other count throws std::invalid_argument.
std::optional<std::int64_t> escape_minutes(const Shape& shape, std::string_view cells,
                                           Monitor& monitor);

}  // namespace voxpath
