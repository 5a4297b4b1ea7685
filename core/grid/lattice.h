// Which cells are open, one bit each, inside a border of rock.
//
// A plane is the cells that share one index, usually the first, and a row those that share the
// first two. A 2D grid is one plane. Cell (a, b, c) is node origin + a * plane + b * row + c. One
// cell of rock ends each row and one row of rock each plane, so a step is an offset and needs no
// bounds check. An axis of length 1 has no steps, and so no border.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/bits.h"

namespace voxpath {

using Cell = std::array<std::int64_t, 3>;
using Shape = std::array<std::int64_t, 3>;
// A cell's flat index in the lattice, which counts the border too. No cell is node 0.
using Node = std::uint32_t;
using Nodes = std::span<const Node>;

struct Box {
    Cell corner;
    Shape shape;
};

inline std::size_t volume(const Shape& shape) { return shape[0] * shape[1] * shape[2]; }

// Returns the first axis for which measure(axis) is greatest.
template <class Measure>
int axis_with_most(const Measure& measure) {
    return std::max({0, 1, 2}, [&](int one, int other) { return measure(one) < measure(other); });
}

// A position is a cell's flat index in a C-ordered array ("index order"), which has no border.
inline Cell cell_at(const Shape& shape, std::size_t position) {
    const auto at = static_cast<std::int64_t>(position);
    return {at / shape[2] / shape[1], at / shape[2] % shape[1], at % shape[2]};
}

inline std::size_t position_of(const Shape& shape, const Cell& cell) {
    return (cell[0] * shape[1] + cell[1]) * shape[2] + cell[2];
}

// Returns the smallest box that holds both.
inline Box box_around(const Box& first, const Box& second) {
    Box both{};
    for (int axis = 0; axis < 3; ++axis) {
        both.corner[axis] = std::min(first.corner[axis], second.corner[axis]);
        both.shape[axis] = std::max(first.corner[axis] + first.shape[axis],
                                    second.corner[axis] + second.shape[axis]) -
                           both.corner[axis];
    }
    return both;
}

// Calls visit(first cell, its position among the box's cells) for each row, in index order.
template <class Visit>
void for_each_row(const Box& box, const Visit& visit) {
    std::size_t position = 0;
    for (std::int64_t a = 0; a < box.shape[0]; ++a) {
        for (std::int64_t b = 0; b < box.shape[1]; ++b) {
            visit(Cell{box.corner[0] + a, box.corner[1] + b, box.corner[2]}, position);
            position += box.shape[2];
        }
    }
}

class Lattice {
public:
    // All cells begin as rock. Throws std::invalid_argument if the nodes would not fit 32 bits.
    explicit Lattice(const Shape& shape);

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] Box whole() const { return {{0, 0, 0}, shape_}; }
    [[nodiscard]] std::array<Node, 3> strides() const { return {plane_, row_, 1}; }
    // The number of nodes, with the border.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const Bits& open() const { return open_; }

    [[nodiscard]] bool holds(const Box& box) const;
    // Returns a box with this many more cells on each side, as far as the grid goes.
    [[nodiscard]] Box widened(const Box& box, const std::array<double, 3>& margins) const;

    [[nodiscard]] Node node_of(const Cell& cell) const {
        return static_cast<Node>(origin_ + cell[0] * plane_ + cell[1] * row_ + cell[2]);
    }
    [[nodiscard]] Cell cell_of(Node node) const {
        const Node in_plane = (node - origin_) % plane_;
        return {(node - origin_) / plane_, in_plane / row_, in_plane % row_};
    }

    void set_open(Node node, bool is_open) { open_.assign(node, is_open); }

    // These three take a byte for each cell of a box, in index order.

    // Makes a cell rock where its byte is `rock`, and open elsewhere.
    void set_open(const Box& box, const std::uint8_t* bytes, std::uint8_t rock);
    // Writes 1 for an open cell and 0 for rock.
    void get_open(const Box& box, std::uint8_t* bytes) const;
    // Returns the cells whose byte is not 0, with or without those that are rock.
    [[nodiscard]] std::vector<Node> nodes_in(const Box& box, const std::uint8_t* bytes,
                                             bool keeps_rock) const;

private:
    Shape shape_;
    Node row_;
    Node plane_;
    Node origin_;
    std::size_t size_;
    Bits open_;
};

}  // namespace voxpath
