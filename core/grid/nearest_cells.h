// Finds the cells of a set that lie nearest to any goal, in a straight line. That
// distance is called the gap here, to tell it from the length of a route.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "grid/lattice.h"
#include "grid/reach.h"
#include "grid/terrain.h"
#include "support/bits.h"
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
    // A run of goals_, the smallest box that holds them, and where its two halves are in tree_.
    struct Subtree {
        std::size_t first;
        std::size_t end;
        Box box;
        std::size_t halves = 0;  // 0 in a leaf
    };

    void build_tree();
    [[nodiscard]] Subtree subtree_of(std::size_t first, std::size_t end) const;
    void look_in(const Set& set, const Reach& reach, const Box& done);
    void try_run(const Set& set, const Cell& first, std::size_t count, const Box& done);
    [[nodiscard]] std::uint64_t inner_cells(const Set& set, const Cell& first, std::size_t count,
                                            std::uint64_t cells) const;
    void try_cell(const Cell& cell);
    [[nodiscard]] std::vector<Node> sorted_nearest();
    [[nodiscard]] double squared_gap(const Box& first, const Box& second) const;
    [[nodiscard]] double squared_gap_to_leaf(const Box& box, const Subtree& leaf) const;
    [[nodiscard]] double squared_gap_to_goals(const Box& box, double bound);
    [[nodiscard]] double search_tree(const Box& box, double bound);

    const Terrain& terrain_;
    Monitor& monitor_;
    // A bit for each goal, if they are many, and no axis is sheared or wraps. Then inner goals and
    // inner cells are left out, since one of their neighbours is always nearer.
    std::optional<Bits> is_goal_;
    // A k-d tree (Bentley, 1975), with the root first. Each subtree is split across its longest
    // side.
    std::vector<Cell> goals_;
    std::vector<Subtree> tree_;
    std::array<std::vector<double>, 3> indices_;  // of goals_ along each axis, then infinities
    std::vector<std::pair<double, std::size_t>> waiting_;  // subtrees, with their squared gaps
    std::vector<Node> nearest_;                            // so far
    double least_ = 0;                                     // their squared gap
};

}  // namespace voxpath
