// Finds the cells of a set that lie nearest to any goal, in a straight line. That
// distance is called the gap here, to tell it from the length of a route.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "grid/lattice.h"
#include "grid/reach.h"
#include "grid/terrain.h"
#include "support/monitor.h"

namespace voxpath {

class NearestCells {
public:
    // Returns a bit for each of up to 64 cells in a row, set where it is in the set.
    using Set = std::function<std::uint64_t(const Cell& first, std::size_t count)>;

    // There must be a goal. Goals may be rock.
    NearestCells(const Terrain& terrain, Nodes goals, Monitor& monitor);

    // Returns the nearest cell and all that tie with it, looking in ever larger boxes round the
    // goals.
    [[nodiscard]] std::vector<Node> in(const Set& set);
    // The same, but it looks only in these boxes.
    [[nodiscard]] std::vector<Node> in(const Set& set, const Reach& reach);

private:
    // A run of goals_, and a box that holds them.
    struct Subtree {
        std::size_t first;
        std::size_t end;
        Box box;
    };

    [[nodiscard]] int axis_to_split(const Subtree& subtree) const;
    [[nodiscard]] std::array<Subtree, 2> halves(const Subtree& subtree) const;
    [[nodiscard]] double squared_gap(const Box& first, const Box& second) const;
    [[nodiscard]] double squared_gap_to_goals(const Box& box, double bound);

    const Terrain& terrain_;
    Monitor& monitor_;
    // A k-d tree (Bentley, 1975): the middle goal of each subtree splits its box's longest side.
    std::vector<Cell> goals_;
    Subtree root_{};
    std::vector<Subtree> waiting_;
    double least_ = 0;  // the squared gap of the cells that were last returned
};

}  // namespace voxpath
