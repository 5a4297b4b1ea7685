// How long an offset between cells is: by a cell's sides, and by the angles between them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace voxpath {

// How the indices change from one cell to another, which may be far away.
using Offset = std::array<std::int64_t, 3>;
// The same, between any two points.
using Vector = std::array<double, 3>;
using Spacing = std::array<double, 3>;
// The cosines of the angles between axes 0 and 1, 0 and 2, and 1 and 2.
using Shear = std::array<double, 3>;

inline Vector as_vector(const Offset& offset) {
    return {static_cast<double>(offset[0]), static_cast<double>(offset[1]),
            static_cast<double>(offset[2])};
}

class Metric {
public:
    Metric() = default;
    Metric(const Spacing& sides, const Shear& shear)
        : sides_(sides), shear_(shear), heights_(sides), is_sheared_(shear != Shear{}) {
        // The volume of a cell over the area of a face, where all sides are 1.
        const auto [ab, ac, bc] = shear;
        const double squared_volume = 1 - ab * ab - ac * ac - bc * bc + 2 * ab * ac * bc;
        for (int axis = 0; axis < 3; ++axis)
            heights_[axis] *= std::sqrt(squared_volume / (1 - shear[2 - axis] * shear[2 - axis]));
    }

    [[nodiscard]] const Spacing& sides() const { return sides_; }
    // The distance between one plane of cells and the next, across each axis.
    [[nodiscard]] const Spacing& heights() const { return heights_; }
    [[nodiscard]] bool is_sheared() const { return is_sheared_; }

    [[nodiscard]] Metric in_units_of(double unit) const {
        return {{sides_[0] / unit, sides_[1] / unit, sides_[2] / unit}, shear_};
    }

    // It works through references so that Real may be a vector.
    template <class Real>
    void write_squared_length(const std::array<Real, 3>& vector, Real& squared) const {
        const Real a = vector[0] * sides_[0];
        const Real b = vector[1] * sides_[1];
        const Real c = vector[2] * sides_[2];
        squared = a * a + b * b + c * c;
        if (is_sheared_) squared += 2 * (shear_[0] * a * b + shear_[1] * a * c + shear_[2] * b * c);
    }

    [[nodiscard]] double squared_length(const Vector& vector) const {
        double squared = 0;
        write_squared_length(vector, squared);
        return squared;
    }

    [[nodiscard]] double length(const Offset& offset) const {
        return std::sqrt(squared_length(as_vector(offset)));
    }

    // Returns the dot product of a vector with one step along each axis.
    [[nodiscard]] Vector dots_with_axes(const Vector& vector) const {
        const double a = vector[0] * sides_[0];
        const double b = vector[1] * sides_[1];
        const double c = vector[2] * sides_[2];
        return {sides_[0] * (a + shear_[0] * b + shear_[1] * c),
                sides_[1] * (b + shear_[0] * a + shear_[2] * c),
                sides_[2] * (c + shear_[1] * a + shear_[2] * b)};
    }

    // Returns a lower bound on the squared length of every offset from `low` to `high`. It is exact
    // without shear, and for a single offset. Its root changes by no more than the box moves.
    [[nodiscard]] double least_squared_length(const Offset& low, const Offset& high) const {
        Offset gaps{};
        for (int axis = 0; axis < 3; ++axis)
            gaps[axis] = std::max<std::int64_t>({low[axis], -high[axis], 0});
        if (!is_sheared_) return squared_length(as_vector(gaps));
        // The box lies beyond each of its faces, and within a ball round its middle.
        Vector middle{};
        double radius = 0;
        double beyond_faces = 0;
        for (int axis = 0; axis < 3; ++axis) {
            middle[axis] = static_cast<double>(low[axis] + high[axis]) / 2;
            radius += static_cast<double>(high[axis] - low[axis]) / 2 * sides_[axis];
            beyond_faces = std::max(beyond_faces, static_cast<double>(gaps[axis]) * heights_[axis]);
        }
        if (radius == 0) return squared_length(middle);
        const double least = std::max(beyond_faces, std::sqrt(squared_length(middle)) - radius);
        return least * least;
    }

private:
    Spacing sides_{};
    Shear shear_{};
    Spacing heights_{};
    bool is_sheared_ = false;
};

}  // namespace voxpath
