// The distance from a point to one cell of rock, which under shear is a parallelepiped.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "grid/metric.h"
#include "grid/moves.h"

namespace voxpath {

inline double dot(const Vector& first, const Vector& second) {
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2];
}

inline Vector minus(const Vector& first, const Vector& second) {
    return {first[0] - second[0], first[1] - second[1], first[2] - second[2]};
}

// One cell of rock. Points are counted in cells from its centre.
class RockCell {
public:
    RockCell(const Metric& metric, bool is_solid) : metric_(metric), half_(is_solid ? 0.5 : 0) {
        for (int axis = 0; axis < 3; ++axis) {
            Vector step{};
            step[axis] = 1;
            products_[axis] = metric.dots_with_axes(step);
            for (const double product : products_[axis])
                reaches_[axis] += half_ * std::abs(product);
        }
        for (int axis = 0; axis < 3; ++axis) {
            const int b = (axis + 1) % 3;
            const int c = (axis + 2) % 3;
            const auto& g = products_;
            const double area = g[b][b] * g[c][c] - g[b][c] * g[b][c];
            normals_[axis][axis] = 1;
            normals_[axis][b] = (g[b][c] * g[c][axis] - g[c][c] * g[b][axis]) / area;
            normals_[axis][c] = (g[b][c] * g[b][axis] - g[b][b] * g[c][axis]) / area;
            for (int other = 0; other < 3; ++other)
                slides_[axis][other] = g[axis][other] / g[axis][axis];
        }
    }

    // The greatest dot product of a step along each axis with any point of the cell.
    [[nodiscard]] const Vector& reaches() const { return reaches_; }

    // A quick lower bound on the squared gap: the tangent at the cell's centre, at its lowest.
    [[nodiscard]] double least_squared_gap(const Vector& point) const {
        const Vector slopes = metric_.dots_with_axes(point);
        return dot(point, slopes) -
               2 * half_ * (std::abs(slopes[0]) + std::abs(slopes[1]) + std::abs(slopes[2]));
    }

    // Returns the shortest vector from the cell to a point. It begins on a face that the point lies
    // beyond: at the point's foot or, if that lies beyond an edge, on such an edge.
    [[nodiscard]] Vector gap_to(const Vector& point) const {
        if (half_ == 0) return point;
        Vector shortest{};
        double least = kInfinity;
        for (int face = 0; face < 3; ++face) {
            if (std::abs(point[face]) <= half_) continue;
            const double above = point[face] - std::copysign(half_, point[face]);
            const Vector& normal = normals_[face];
            const Vector upright = {above * normal[0], above * normal[1], above * normal[2]};
            const Vector foot = minus(point, upright);
            bool is_on_face = true;
            for (const int edge : {(face + 1) % 3, (face + 2) % 3}) {
                if (std::abs(foot[edge]) <= half_) continue;
                is_on_face = false;
                const int along = 3 - face - edge;
                Vector gap = point;
                gap[face] = above;
                gap[edge] -= std::copysign(half_, foot[edge]);
                gap[along] -= std::clamp(dot(gap, slides_[along]), -half_, half_);
                if (const double square = metric_.squared_length(gap); square < least) {
                    least = square;
                    shortest = gap;
                }
            }
            if (is_on_face) return upright;
        }
        return shortest;
    }

private:
    Metric metric_;
    double half_;
    std::array<Vector, 3> products_{};  // of each pair of steps
    std::array<Vector, 3> normals_{};   // to each face, one plane of cells long
    std::array<Vector, 3> slides_{};    // their dot product with a vector projects it on each axis
    Vector reaches_{};
};

}  // namespace voxpath
