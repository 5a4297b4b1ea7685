#include "bfs/dungeon.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "bfs/breadth_first.h"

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
    const auto [planes, height, width] = shape;
    const std::int64_t rows_at_once = tuning.cells_between_checks / width + 1;
    for (std::int64_t plane = 0; plane < planes; ++plane) {
        for (std::int64_t row = 0; row < height; row += rows_at_once) {
            const Box box{{plane, row, 0}, {1, std::min(rows_at_once, height - row), width}};
            lattice.set_open(box, bytes + (plane * height + row) * width, '#');
            monitor.worked(volume(box.shape));
        }
    }
    Team alone(1, monitor);
    const auto result = breadth_first_search(lattice, {.sources = starts, .goals = exits}, alone);
    if (!result.goal) return std::nullopt;
    return result.last_level;
}

}  // namespace voxpath
