// A distance transform that goes axis by axis needs right angles. So this halves the grid again and
// again, and keeps for each box only the rock that could be nearest to one of its cells: the
// filtering algorithm of Kanungo and others (2002).
#include "grid/sheared_clearance.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "grid/moves.h"

namespace voxpath {
namespace {

// Below this many pairs of a cell and a candidate, trying all is quicker than halving again.
constexpr std::size_t kFewPairs = 200;

double dot(const Vector& first, const Vector& second) {
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2];
}

Vector minus(const Vector& first, const Vector& second) {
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

// A box, and the run of candidates that were kept for the box that it is a half of.
struct Part {
    Box box;
    std::size_t first;
    std::size_t end;
};

class Transform {
public:
    Transform(const Obstacles& obstacles, const Metric& metric, Monitor& monitor)
        : obstacles_(obstacles),
          metric_(metric),
          cell_(metric, obstacles.is_rock_solid),
          monitor_(monitor) {}

    void write(float* lengths) {
        begin(lengths);
        if (rock_.empty()) return;
        std::vector<Part> waiting = {{{{}, obstacles_.shape}, 0, rock_.size()}};
        while (!waiting.empty()) {
            const Part part = waiting.back();
            const Box& box = part.box;
            waiting.pop_back();
            if (!has_open_cell(box)) continue;
            rock_.resize(part.end);
            filter(part);
            if (volume(box.shape) == 1 ||
                volume(box.shape) * (rock_.size() - part.end) <= kFewPairs) {
                try_all_pairs(box, part.end, lengths);
                continue;
            }
            const auto extent = [&](int axis) {
                return static_cast<double>(box.shape[axis] - 1) * metric_.sides()[axis];
            };
            const int axis = std::ranges::max({0, 1, 2}, {}, extent);
            Box low = box;
            Box high = box;
            low.shape[axis] /= 2;
            high.corner[axis] += low.shape[axis];
            high.shape[axis] -= low.shape[axis];
            for (const Box& half : {high, low}) waiting.push_back({half, part.end, rock_.size()});
        }
    }

private:
    [[nodiscard]] bool is_open(const Cell& cell) const {
        return obstacles_.is_open[position_of(obstacles_.shape, cell)] != 0;
    }

    template <class Visit>
    void for_each_cell(const Box& box, const Visit& visit) {
        for_each_row(box, [&](Cell cell, std::size_t /*position*/) {
            for (; cell[2] < box.corner[2] + box.shape[2]; ++cell[2]) {
                visit(cell);
                monitor_.worked(1);
            }
        });
    }

    // Writes each cell's distance from the walls, and lists the rock that may be nearer.
    void begin(float* lengths) {
        for_each_cell({{}, obstacles_.shape}, [&](const Cell& cell) {
            const double length = is_open(cell) ? distance_to_walls(cell) : 0;
            lengths[position_of(obstacles_.shape, cell)] = static_cast<float>(length);
            if (!is_open(cell) && (!obstacles_.is_rock_solid || is_exposed(cell)))
                rock_.push_back(as_vector(cell));
        });
    }

    [[nodiscard]] double distance_to_walls(const Cell& cell) const {
        double least = kInfinity;
        for (int axis = 0; axis < 3; ++axis) {
            const std::array planes = {cell[axis], obstacles_.shape[axis] - 1 - cell[axis]};
            for (int end = 0; end < 2; ++end) {
                const double cells = static_cast<double>(planes[end]) + 0.5;
                if (obstacles_.walls[axis][end])
                    least = std::min(least, cells * metric_.heights()[axis]);
            }
        }
        return least;
    }

    [[nodiscard]] bool is_exposed(const Cell& cell) const {
        for (int axis = 0; axis < 3; ++axis) {
            for (const int step : {-1, 1}) {
                Cell next = cell;
                next[axis] += step;
                if (next[axis] >= 0 && next[axis] < obstacles_.shape[axis] && is_open(next))
                    return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool has_open_cell(const Box& box) const {
        bool has_one = false;
        for_each_row(box, [&](const Cell& first, std::size_t /*position*/) {
            const std::uint8_t* const row =
                obstacles_.is_open + position_of(obstacles_.shape, first);
            has_one = has_one || std::find(row, row + box.shape[2], 1) != row + box.shape[2];
        });
        return has_one;
    }

    // Returns the candidate, from `first` up to `end`, that looks nearest to a point.
    [[nodiscard]] std::size_t likeliest(const Vector& point, std::size_t first, std::size_t end) {
        bounds_.resize(end - first);
        for (std::size_t at = first; at < end; ++at)
            bounds_[at - first] = cell_.least_squared_gap(minus(point, rock_[at]));
        monitor_.worked(end - first);
        return first + (std::ranges::min_element(bounds_) - bounds_.begin());
    }

    // Adds to the end of the candidates those of a part's that it still needs.
    void filter(const Part& part) {
        Vector half{};
        Vector middle{};
        for (int axis = 0; axis < 3; ++axis) {
            half[axis] = static_cast<double>(part.box.shape[axis] - 1) / 2;
            middle[axis] = static_cast<double>(part.box.corner[axis]) + half[axis];
        }
        const std::size_t best = likeliest(middle, part.first, part.end);
        const Vector gap = cell_.gap_to(minus(middle, rock_[best]));
        const Vector nearest = minus(middle, gap);
        const double to_beat = metric_.squared_length(gap) + 2 * dot(half, cell_.reaches());
        for (std::size_t at = part.first; at < part.end; ++at) {
            // The difference of the squared distances to two points is linear, so it is least at a
            // corner of the box.
            const Vector other = rock_[at];
            const Vector slopes = metric_.dots_with_axes(minus(other, nearest));
            double lead = bounds_[at - part.first] - to_beat;
            for (int axis = 0; axis < 3; ++axis) lead -= 2 * half[axis] * std::abs(slopes[axis]);
            if (lead < 0 || at == best) rock_.push_back(other);
        }
    }

    void try_all_pairs(const Box& box, std::size_t first, float* lengths) {
        for_each_cell(box, [&](const Cell& cell) {
            if (!is_open(cell)) return;
            const Vector point = as_vector(cell);
            const auto squared_gap = [&](std::size_t at) {
                return metric_.squared_length(cell_.gap_to(minus(point, rock_[at])));
            };
            const std::size_t best = likeliest(point, first, rock_.size());
            double least = squared_gap(best);
            for (std::size_t at = first; at < rock_.size(); ++at) {
                if (at != best && bounds_[at - first] < least)
                    least = std::min(least, squared_gap(at));
            }
            float& length = lengths[position_of(obstacles_.shape, cell)];
            length = std::min(length, static_cast<float>(std::sqrt(least)));
        });
    }

    const Obstacles& obstacles_;
    const Metric& metric_;
    RockCell cell_;
    Monitor& monitor_;
    std::vector<Vector> rock_;    // the candidates of each part, after those of the larger ones
    std::vector<double> bounds_;  // on the squared gaps of those that `likeliest` last saw
};

}  // namespace

void find_sheared_clearance(const Obstacles& obstacles, const Metric& metric, float* lengths,
                            Monitor& monitor) {
    Transform(obstacles, metric, monitor).write(lengths);
}

}  // namespace voxpath
