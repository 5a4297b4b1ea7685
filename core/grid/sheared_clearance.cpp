// A distance transform that goes axis by axis needs right angles. So this halves the grid again and
// again, and keeps for each box only the rock that could be nearest to one of its cells: the
// filtering algorithm of Kanungo and others (2002). Near rock, many candidates are almost as near
// as the best, so there each cell just looks at the cells around it, nearest first.
#include "grid/sheared_clearance.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "grid/moves.h"
#include "grid/rock_cell.h"

namespace voxpath {
namespace {

// Below this many pairs of a cell and a candidate, trying all is quicker than halving again.
constexpr std::size_t kFewPairs = 200;
// Cells look around where one in this many is a candidate. They look about this many cells far.
constexpr std::size_t kCrowded = 16;
constexpr double kCellsLookedAt = 4;

struct Neighbour {
    double gap;
    Offset offset;
};

// A box, and the run of candidates that were kept for the box that it is a half of.
struct Part {
    Box box;
    std::size_t first;
    std::size_t end;
    bool has_looked_around = false;
};

class Transform {
public:
    Transform(const Obstacles& obstacles, const Metric& metric, float* lengths, Monitor& monitor)
        : obstacles_(obstacles),
          metric_(metric),
          cell_(metric, obstacles.is_rock_solid),
          lengths_(lengths),
          monitor_(monitor) {}

    void run() {
        begin();
        list_neighbours();
        std::vector<Part> waiting = {{{{}, obstacles_.shape}, 0, rock_.size()}};
        while (!waiting.empty()) {
            const Part part = waiting.back();
            const Box& box = part.box;
            waiting.pop_back();
            if (!has_unfinished_cell(box)) continue;
            rock_.resize(part.end);
            const double gap = rock_.empty() ? kInfinity : filter(part);
            const std::size_t cells = volume(box.shape);
            const std::size_t kept = rock_.size() - part.end;
            if (cells == 1 || cells * kept <= kFewPairs) {
                try_all_pairs(box, part.end);
                continue;
            }
            const bool looks =
                !part.has_looked_around && cells <= kept * kCrowded && gap <= looked_at_;
            if (looks) look_around(box);
            const auto extent = [&](int axis) {
                return static_cast<double>(box.shape[axis] - 1) * metric_.sides()[axis];
            };
            const int axis = axis_with_most(extent);
            Box low = box;
            Box high = box;
            low.shape[axis] /= 2;
            high.corner[axis] += low.shape[axis];
            high.shape[axis] -= low.shape[axis];
            for (const Box& half : {high, low})
                waiting.push_back({half, part.end, rock_.size(), looks || part.has_looked_around});
        }
    }

private:
    [[nodiscard]] bool is_open(const Cell& cell) const {
        return obstacles_.is_open[position_of(obstacles_.shape, cell)] != 0;
    }

    [[nodiscard]] float& length_at(const Cell& cell) const {
        return lengths_[position_of(obstacles_.shape, cell)];
    }

    [[nodiscard]] bool is_unfinished(const Cell& cell) const { return length_at(cell) < 0; }

    void finish(const Cell& cell, double gap) const {
        length_at(cell) = std::min(-length_at(cell), static_cast<float>(gap));
    }

    // Tells whether a cell lies in the grid and is open or, as asked, is rock.
    [[nodiscard]] bool is_there(const Cell& cell, bool as_open) const {
        const auto fits = [&](int axis) {
            return cell[axis] >= 0 && cell[axis] < obstacles_.shape[axis];
        };
        return fits(0) && fits(1) && fits(2) && is_open(cell) == as_open;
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
    void begin() {
        for_each_cell({{}, obstacles_.shape}, [&](const Cell& cell) {
            const double length = is_open(cell) ? -distance_to_walls(cell) : 0;
            length_at(cell) = static_cast<float>(length);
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
        return std::ranges::any_of(kFaceMoves,
                                   [&](Move move) { return is_there(moved(cell, move), true); });
    }

    [[nodiscard]] bool has_unfinished_cell(const Box& box) const {
        bool has_one = false;
        for_each_row(box, [&](const Cell& first, std::size_t /*position*/) {
            const float* const row = &length_at(first);
            has_one =
                has_one || std::any_of(row, row + box.shape[2], [](float at) { return at < 0; });
        });
        return has_one;
    }

    void list_neighbours() {
        const Spacing& heights = metric_.heights();
        const double usual = std::cbrt(heights[0] * heights[1] * heights[2]);
        looked_at_ = kCellsLookedAt * std::min(usual, 3 * std::ranges::min(heights));
        Box around{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::int64_t span = std::min<std::int64_t>(
                std::llround(looked_at_ / heights[axis]), obstacles_.shape[axis] - 1);
            around.corner[axis] = -span;
            around.shape[axis] = 2 * span + 1;
        }
        for_each_cell(around, [&](const Offset& offset) {
            const double gap = std::sqrt(metric_.squared_length(cell_.gap_to(as_vector(offset))));
            if (gap <= looked_at_) neighbours_.push_back({gap, offset});
        });
        std::ranges::sort(neighbours_, {}, &Neighbour::gap);
    }

    void look_around(const Box& box) {
        for_each_cell(box, [&](const Cell& cell) {
            if (!is_unfinished(cell)) return;
            const auto rock = std::ranges::find_if(neighbours_, [&](const Neighbour& other) {
                return is_there(offset_between(other.offset, cell), false);
            });
            if (rock != neighbours_.end()) finish(cell, rock->gap);
        });
    }

    // Returns the candidate, from `first` up to `end`, that looks nearest to a point.
    [[nodiscard]] std::size_t likeliest(const Vector& point, std::size_t first, std::size_t end) {
        bounds_.resize(end - first);
        for (std::size_t at = first; at < end; ++at)
            bounds_[at - first] = cell_.least_squared_gap(minus(point, rock_[at]));
        monitor_.worked(end - first);
        return first + (std::ranges::min_element(bounds_) - bounds_.begin());
    }

    // Adds to the end of the candidates those of a part's that it still needs. Returns about how
    // far the middle of its box is from rock.
    double filter(const Part& part) {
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
        return std::sqrt(metric_.squared_length(gap));
    }

    void try_all_pairs(const Box& box, std::size_t first) {
        for_each_cell(box, [&](const Cell& cell) {
            if (!is_unfinished(cell)) return;
            if (rock_.empty()) {
                finish(cell, kInfinity);
                return;
            }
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
            finish(cell, std::sqrt(least));
        });
    }

    const Obstacles& obstacles_;
    const Metric& metric_;
    RockCell cell_;
    float* lengths_;  // an unfinished cell has minus its distance from the walls
    Monitor& monitor_;
    double looked_at_ = 0;
    std::vector<Neighbour> neighbours_;  // all within that gap, nearest first
    std::vector<Vector> rock_;    // the candidates of each part, after those of the larger ones
    std::vector<double> bounds_;  // on the squared gaps of those that `likeliest` last saw
};

}  // namespace

void find_sheared_clearance(const Obstacles& obstacles, const Metric& metric, float* lengths,
                            Monitor& monitor) {
    Transform(obstacles, metric, lengths, monitor).run();
}

}  // namespace voxpath
