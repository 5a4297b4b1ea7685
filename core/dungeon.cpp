#include "dungeon.h"

#include <stdexcept>
#include <vector>

#include "breadth_first.h"

namespace voxpath {
namespace {

std::vector<Node> nodes_with(char letter, const Lattice& lattice, std::string_view cells,
                             Monitor& monitor) {
    std::vector<Node> nodes;
    for (auto at = cells.find(letter); at != std::string_view::npos;
         at = cells.find(letter, at + 1)) {
        nodes.push_back(lattice.node_of(cell_at(lattice.shape(), at)));
        monitor.worked(1);
    }
    return nodes;
}

}  // namespace

std::optional<std::int64_t> escape_minutes(const Shape& shape, std::string_view cells,
                                           Monitor& monitor) {
    Lattice lattice(shape);
    if (cells.size() != volume(shape))
        throw std::invalid_argument("the cells do not fit the shape");
    const std::vector<Node> starts = nodes_with('S', lattice, cells, monitor);
    const std::vector<Node> exits = nodes_with('E', lattice, cells, monitor);
    if (exits.empty()) return std::nullopt;

    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(cells.data());
    const std::int64_t level_size = shape[1] * shape[2];
    for (std::int64_t level = 0; level < shape[0]; ++level) {
        lattice.set_open({{level, 0, 0}, {1, shape[1], shape[2]}}, bytes + level * level_size, '#');
        monitor.worked(level_size);
    }
    const auto result = breadth_first_search(lattice, {.sources = starts, .goals = exits}, monitor);
    if (!result.goal) return std::nullopt;
    return result.minutes;
}

}  // namespace voxpath
