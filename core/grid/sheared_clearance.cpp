// A distance transform that goes axis by axis needs right angles. So this halves the grid again and
// again, and keeps for each box only the rock that could be nearest to one of its cells: the
// filtering algorithm of Kanungo and others (2002).
#include "grid/sheared_clearance.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "grid/moves.h"

namespace voxpath {
namespace {

// Below this many pairs of a cell and a candidate, trying all is quicker than halving again.
constexpr std::size_t kFewPairs = 200;

// A box, and the run of candidates that were kept for the box that it is a half of.
struct Part {
    Box box;
    std::size_t first;
    std::size_t end;
};

// Adds to the end of `rock` those of a part's candidates that it still needs.
void filter(const Part& part, const Metric& metric, std::vector<Cell>& rock) {
    Vector half{};
    for (int axis = 0; axis < 3; ++axis)
        half[axis] = static_cast<double>(part.box.shape[axis] - 1) / 2;
    const auto from_middle = [&](const Cell& cell) {
        const auto [a, b, c] = as_vector(offset_between(part.box.corner, cell));
        return metric.squared_length({a - half[0], b - half[1], c - half[2]});
    };
    const Cell best =
        *std::ranges::min_element(&rock[part.first], rock.data() + part.end, {}, from_middle);
    const double least = from_middle(best);
    rock.push_back(best);
    for (std::size_t at = part.first; at < part.end; ++at) {
        // The difference of two squared distances is linear, so it is least at a corner of the box.
        const Cell other = rock[at];
        const Vector slopes = metric.dots_with_axes(as_vector(offset_between(best, other)));
        double lead = from_middle(other) - least;
        for (int axis = 0; axis < 3; ++axis) lead -= 2 * half[axis] * std::abs(slopes[axis]);
        if (lead < 0) rock.push_back(other);
    }
}

}  // namespace

void sheared_clearance(const Shape& shape, const std::uint8_t* is_open, std::vector<Cell> rock,
                       const Metric& metric, float* lengths, Monitor& monitor) {
    const auto position_of = [&](const Cell& cell) {
        return (cell[0] * shape[1] + cell[1]) * shape[2] + cell[2];
    };
    std::vector<Part> waiting = {{{{}, shape}, 0, rock.size()}};
    while (!waiting.empty()) {
        const Part part = waiting.back();
        const Box& box = part.box;
        waiting.pop_back();
        bool has_open_cell = false;
        for_each_row(box, [&](const Cell& first, std::size_t /*position*/) {
            const std::uint8_t* const row = is_open + position_of(first);
            has_open_cell =
                has_open_cell || std::find(row, row + box.shape[2], 1) != row + box.shape[2];
        });
        if (!has_open_cell) continue;
        rock.resize(part.end);
        filter(part, metric, rock);
        monitor.worked(part.end - part.first);

        const std::size_t kept = rock.size() - part.end;
        if (volume(box.shape) > 1 && volume(box.shape) * kept > kFewPairs) {
            const auto extent = [&](int axis) {
                return static_cast<double>(box.shape[axis] - 1) * metric.sides()[axis];
            };
            const int axis = std::ranges::max({0, 1, 2}, {}, extent);
            Box low = box;
            Box high = box;
            low.shape[axis] /= 2;
            high.corner[axis] += low.shape[axis];
            high.shape[axis] -= low.shape[axis];
            for (const Box& half : {high, low}) waiting.push_back({half, part.end, rock.size()});
            continue;
        }
        for_each_row(box, [&](Cell cell, std::size_t /*position*/) {
            for (; cell[2] < box.corner[2] + box.shape[2]; ++cell[2]) {
                if (is_open[position_of(cell)] == 0) continue;
                double least = kInfinity;
                for (std::size_t at = part.end; at < rock.size(); ++at)
                    least = std::min(
                        least, metric.squared_length(as_vector(offset_between(cell, rock[at]))));
                lengths[position_of(cell)] = static_cast<float>(std::sqrt(least));
            }
        });
        monitor.worked(volume(box.shape));
    }
}

}  // namespace voxpath
