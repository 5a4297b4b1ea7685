// At right angles, the squared distance to a box of rock is a sum over the axes, so the transform
// goes axis by axis. The first pass counts cells. The others take the lower envelope of parabolas
// (Felzenszwalb and Huttenlocher, 2012), which here stand on the cells' faces, not their centres.
#include "grid/clearance.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "grid/moves.h"
#include "grid/sheared_clearance.h"

namespace voxpath {
namespace {

constexpr float kFar = std::numeric_limits<float>::infinity();
// Lines that lie side by side are taken together, so that whole cache lines are used.
constexpr std::size_t kCountedLines = 512;
constexpr std::size_t kCopiedLines = 16;

// The lines of cells along one axis.
struct Lines {
    Lines(const Obstacles& obstacles, const Metric& metric, int axis)
        : cells(volume(obstacles.shape)),
          length(obstacles.shape[axis]),
          side(metric.sides()[axis]),
          walls(obstacles.walls[axis]),
          half_rock(obstacles.is_rock_solid ? 0.5 : 0) {
        for (int later = axis + 1; later < 3; ++later) stride *= obstacles.shape[later];
    }

    // Calls visit(the first cell's position, the number of lines) for each bundle of lines.
    template <class Visit>
    void in_bundles(std::size_t most, const Visit& visit) const {
        for (std::size_t slab = 0; slab < cells; slab += length * stride) {
            for (std::size_t line = 0; line < stride; line += most)
                visit(slab + line, std::min(most, stride - line));
        }
    }

    std::size_t cells;
    std::size_t length;
    std::size_t stride = 1;
    double side;
    std::array<bool, 2> walls;
    double half_rock;  // how far rock reaches from its cell's centre, in cells
};

// Writes each cell's squared distance to the nearest obstacle in its own line.
void count_along(const Lines& lines, const std::uint8_t* is_open, float* squares,
                 Monitor& monitor) {
    std::array<double, kCountedLines> gaps{};  // in cells, from the last obstacle in each line
    const auto sweep = [&](std::size_t first, std::size_t count, bool is_back) {
        std::fill_n(gaps.begin(), count, lines.walls[is_back ? 1 : 0] ? 0 : kInfinity);
        for (std::size_t step = 0; step < lines.length; ++step) {
            const std::size_t row =
                first + (is_back ? lines.length - 1 - step : step) * lines.stride;
            for (std::size_t line = 0; line < count; ++line) {
                gaps[line] = is_open[row + line] != 0 ? gaps[line] + 1 : 0;
                const double length = std::max(gaps[line] - lines.half_rock, 0.0) * lines.side;
                const auto square = static_cast<float>(length * length);
                squares[row + line] = is_back ? std::min(squares[row + line], square) : square;
            }
            monitor.worked(count);
        }
    };
    lines.in_bundles(kCountedLines, [&](std::size_t first, std::size_t count) {
        sweep(first, count, false);
        sweep(first, count, true);
    });
}

// Lowers each squared distance in a line to the least that can be had by way of another cell.
class Envelope {
public:
    explicit Envelope(const Lines& lines)
        : weight_(lines.side * lines.side),
          half_rock_(lines.half_rock),
          length_(static_cast<std::ptrdiff_t>(lines.length)),
          parabolas_(lines.length + 3) {}

    // The line has one more value beyond each end: 0 for a wall, and otherwise infinity.
    void lower(float* line) {
        // Nothing beyond rock can be nearer than that rock, so each run of open cells stands alone.
        for (std::ptrdiff_t first = 0; first < length_; ++first) {
            if (line[first] == 0) continue;
            std::ptrdiff_t end = first + 1;
            while (end < length_ && line[end] != 0) ++end;
            lower_run(line, first, end);
            first = end;
        }
    }

private:
    struct Parabola {
        double place;
        double height;
        double lowest_from;
    };

    void lower_run(float* line, std::ptrdiff_t first, std::ptrdiff_t end) {
        const std::ptrdiff_t back = half_rock_ > 0 ? 1 : 0;  // a face belongs to two cells
        std::size_t count = 0;
        for (std::ptrdiff_t at = first - 1 + back; at <= end; ++at) {
            const float height = std::min(line[at - back], line[at]);
            if (height == kFar) continue;
            Parabola next{static_cast<double>(at) - half_rock_, height, -kInfinity};
            for (; count > 0; --count) {
                const Parabola& last = parabolas_[count - 1];
                next.lowest_from =
                    (last.place + next.place) / 2 +
                    (next.height - last.height) / (2 * weight_ * (next.place - last.place));
                if (next.lowest_from > last.lowest_from) break;
            }
            parabolas_[count++] = next;
        }
        if (count == 0) return;
        parabolas_[count].lowest_from = kInfinity;
        const Parabola* lowest = parabolas_.data();
        for (std::ptrdiff_t at = first; at < end; ++at) {
            const auto place = static_cast<double>(at);
            while (lowest[1].lowest_from < place) ++lowest;
            const double gap = place - lowest->place;
            line[at] = std::min(line[at], static_cast<float>(lowest->height + weight_ * gap * gap));
        }
    }

    double weight_;
    double half_rock_;
    std::ptrdiff_t length_;
    std::vector<Parabola> parabolas_;
};

void spread_along(const Lines& lines, float* squares, Monitor& monitor) {
    if (lines.length == 1 && !lines.walls[0] && !lines.walls[1]) return;
    Envelope envelope(lines);
    const std::size_t pitch = lines.length + 2;
    std::vector<float> copies(kCopiedLines * pitch);
    for (std::size_t line = 0; line < kCopiedLines; ++line) {
        copies[line * pitch] = lines.walls[0] ? 0 : kFar;
        copies[line * pitch + pitch - 1] = lines.walls[1] ? 0 : kFar;
    }
    lines.in_bundles(kCopiedLines, [&](std::size_t first, std::size_t count) {
        const auto for_each_cell = [&](const auto& visit) {
            for (std::size_t at = 0; at < lines.length; ++at) {
                for (std::size_t line = 0; line < count; ++line)
                    visit(squares[first + at * lines.stride + line], copies[line * pitch + 1 + at]);
            }
        };
        for_each_cell([](float square, float& copy) { copy = square; });
        for (std::size_t line = 0; line < count; ++line) envelope.lower(&copies[line * pitch + 1]);
        for_each_cell([](float& square, float copy) { square = copy; });
        monitor.worked(count * lines.length);
    });
}

}  // namespace

void find_clearance(const Obstacles& obstacles, const Metric& metric, float* lengths,
                    Monitor& monitor) {
    if (metric.is_sheared()) {
        find_sheared_clearance(obstacles, metric, lengths, monitor);
        return;
    }
    // Counting needs no copy of a line, so it takes the longest axis.
    const Shape& shape = obstacles.shape;
    const int longest = axis_with_most([&](int axis) { return shape[axis]; });
    count_along({obstacles, metric, longest}, obstacles.is_open, lengths, monitor);
    for (int axis = 0; axis < 3; ++axis) {
        if (axis != longest) spread_along({obstacles, metric, axis}, lengths, monitor);
    }
    for (std::size_t at = 0, cells = volume(shape); at < cells; ++at) {
        lengths[at] = std::sqrt(lengths[at]);
        monitor.worked(1);
    }
}

}  // namespace voxpath
