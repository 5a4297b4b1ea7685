// Finds what a source sees by beam tracing (Heckbert and Hanrahan, 1984), in time that follows the
// number of cells, where walking to each would also follow their distance.
//
// A beam is the rays within a range of slopes. It moves out along one axis, a layer of cells at a
// time, and the source plainly sees every cell in it until it touches rock or another cost. From
// then on it is split to stay about as narrow as a cell. It lists the rock that it touches, and
// tests the ray to each of its cells against that list alone. It ends where rock covers it. The
// least cost that it touches in each layer bounds the length of every leg within it.
//
// Slopes come from halving, so all the arithmetic on them is exact.
#include "any_angle/view.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "support/processor.h"
#include "support/tuning.h"

namespace voxpath {
namespace {

// Two bounds on the work for one cell. A beam ends once it has grazed this many runs of rock, or
// is this many layers out and has met another cost. Theta* is then left to find the straight legs.
constexpr std::size_t kMostGrazed = 1024;
constexpr std::int64_t kLongestUnevenBeam = 128;
constexpr double kWidestUnevenBeam = 2;
// A beam that is no wider than a cell touches about this many in a layer, at most.
constexpr std::size_t kMostTouched = 16;
// Threads share a face's beams once there are this many. No two of them hold the same cell.
constexpr std::size_t kLeastTasks = 32;

// The slopes across one axis. `high` is left to the next beam, if there is one.
struct Slopes {
    double low;
    double high;
};
using Beam = std::array<Slopes, 2>;

// Offsets from the source across one axis, with both ends.
struct Range {
    std::int64_t first;
    std::int64_t last;
};
using Patch = std::array<Range, 2>;

struct Task {
    Beam beam;
    std::int64_t first_to_scan;  // all the layers before it are plain
    std::int64_t first_to_mark;
};

// Cells of rock in line, in one layer after another.
struct Run {
    Offset last;
    std::int64_t first_layer;
};

std::int64_t rounded_down(double value) { return static_cast<std::int64_t>(std::floor(value)); }
std::int64_t rounded_up(double value) { return static_cast<std::int64_t>(std::ceil(value)); }

// Traces the beams that leave through one face of the source. Its offsets are a layer, and then
// the two other axes in order.
template <class Costs>
class Pyramid {
public:
    Pyramid(const Terrain& terrain, const Costs& costs, View& view, const Box& box, int face,
            Monitor& monitor)
        : terrain_(terrain),
          open_(terrain.lattice().open()),
          costs_(costs),
          view_(view),
          monitor_(monitor),
          direction_(face % 2 * 2 - 1) {
        const int axis = face / 2;
        const auto range_along = [&](int along) {
            const std::int64_t first = box.corner[along] - view_.cell[along];
            return Range{first, first + box.shape[along] - 1};
        };
        axes_ = {axis, axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
        last_layer_ = direction_ > 0 ? range_along(axis).last : -range_along(axis).first;
        for (int at = 0; at < 3; ++at) strides_[at] = terrain_.lattice().strides()[axes_[at]];
        strides_[0] *= direction_;
        for (int side = 0; side < 2; ++side) bounds_[side] = range_along(axes_[side + 1]);
    }

    // Traces until the face's beam has split into several, and returns what is left of those.
    std::vector<Task> first_tasks() {
        Beam whole{};
        for (int side = 0; side < 2; ++side) {
            if (bounds_[side].first < bounds_[side].last) whole[side] = {-1, 1};
        }
        waiting_ = {{whole, 0, 1}};
        while (!waiting_.empty() && waiting_.size() < kLeastTasks) {
            for (const Task& task : std::exchange(waiting_, {})) follow(task);
        }
        return std::move(waiting_);
    }

    void trace(const Task& first) {
        waiting_ = {first};
        while (!waiting_.empty()) {
            const Task task = waiting_.back();
            waiting_.pop_back();
            follow(task);
        }
    }

private:
    static constexpr bool kHasCosts = !std::is_same_v<Costs, NoCosts>;

    void follow(const Task& task) {
        const Beam& beam = task.beam;
        const double width = std::max(beam[0].high - beam[0].low, beam[1].high - beam[1].low);
        const double own_cost = costs_[view_.source];
        std::int64_t plain_layers = task.first_to_scan;
        // At least the sum of costs along a ray, from the source to the front of the layer.
        double passed =
            own_cost * (static_cast<double>(std::max<std::int64_t>(plain_layers, 1)) - 0.5);
        grazed_.clear();
        is_even_ = true;
        for (std::int64_t layer = task.first_to_scan; layer <= last_layer_; ++layer) {
            const double cells_across = width * static_cast<double>(layer);
            const auto [least_cost, has_rock] = scan(beam, layer, cells_across);
            if (grazed_.empty() && is_even_) {
                plain_layers = layer + 1;
            } else if (is_too_wide(cells_across)) {
                split({beam, plain_layers, std::max(layer, task.first_to_mark)});
                return;
            }
            if (least_cost == kInfinity || (has_rock && is_covered(beam, layer))) return;
            if (grazed_.size() > kMostGrazed || (!is_even_ && layer > kLongestUnevenBeam)) return;
            if (layer >= task.first_to_mark) mark(beam, layer, passed);
            if (layer > 0) passed += least_cost;
        }
    }

    // Costs are only bounded, for which a coarser beam will do.
    [[nodiscard]] bool is_too_wide(double cells_across) const {
        return grazed_.empty() ? !is_even_ && cells_across > kWidestUnevenBeam : cells_across > 1;
    }

    void split(const Task& task) {
        const auto half = [](const Slopes& slopes, int which) {
            const double middle = (slopes.low + slopes.high) / 2;
            return which == 0 ? Slopes{slopes.low, middle} : Slopes{middle, slopes.high};
        };
        const auto halves = [&](int side) {
            return task.beam[side].low < task.beam[side].high ? 2 : 1;
        };
        for (int first = 0; first < halves(0); ++first) {
            for (int second = 0; second < halves(1); ++second) {
                waiting_.push_back(task);
                waiting_.back().beam = {half(task.beam[0], first), half(task.beam[1], second)};
            }
        }
    }

    // Notes the rock and the other costs that the beam may touch in a layer, and returns the least
    // cost there and whether there is rock. It stops at rock that will split the beam.
    std::pair<double, bool> scan(const Beam& beam, std::int64_t layer, double cells_across) {
        const bool is_wide_sight = terrain_.rules().wide_sight;
        const double depth = is_wide_sight ? 1 : 0.5;
        const double near = std::max(static_cast<double>(layer) - depth, 0.0);
        const double far = static_cast<double>(layer) + depth;
        const Patch touched = patch_of(beam, [&](const Slopes& slopes) {
            const double low = std::min(slopes.low * near, slopes.low * far);
            const double high = std::max(slopes.high * near, slopes.high * far);
            return is_wide_sight ? Range{rounded_down(low), rounded_up(high)}
                                 : Range{rounded_up(low - 0.5), rounded_down(high + 0.5)};
        });
        double least_cost = kInfinity;
        double most_cost = 0;
        bool has_rock = false;
        all_in(touched, layer, [&](const Offset& offset, Node node) {
            if (!open_[node]) {
                has_rock = true;
                graze(offset);
                return !is_too_wide(cells_across);
            }
            least_cost = std::min<double>(least_cost, costs_[node]);
            most_cost = std::max<double>(most_cost, costs_[node]);
            return true;
        });
        const double own_cost = costs_[view_.source];
        is_even_ &= least_cost >= own_cost && most_cost <= own_cost;
        return {least_cost, has_rock};
    }

    // Joining rock into runs keeps the list short along a wall.
    void graze(const Offset& rock) {
        const Offset before = {rock[0] - 1, rock[1], rock[2]};
        const std::size_t recent = std::min(grazed_.size(), kMostTouched);
        for (Run& run : std::span(grazed_).last(recent)) {
            if (run.last == before) {
                run.last = rock;
                return;
            }
        }
        grazed_.push_back({rock, rock[0]});
    }

    // Tells whether every ray is in rock halfway through a layer.
    bool is_covered(const Beam& beam, std::int64_t layer) {
        const auto depth = static_cast<double>(layer);
        const Patch crossed = patch_of(beam, [&](const Slopes& slopes) {
            return Range{rounded_up(slopes.low * depth - 0.5),
                         rounded_down(slopes.high * depth + 0.5)};
        });
        return all_in(crossed, layer, [&](const Offset&, Node node) { return !open_[node]; });
    }

    // Records the cells of a layer whose centres lie in the beam, and are seen.
    void mark(const Beam& beam, std::int64_t layer, double passed) {
        const auto depth = static_cast<double>(layer);
        const Patch inside = patch_of(beam, [&](const Slopes& slopes) {
            const bool has_next = slopes.low < slopes.high && slopes.high < 1;
            return Range{rounded_up(slopes.low * depth),
                         rounded_up(slopes.high * depth) - static_cast<int>(has_next)};
        });
        all_in(inside, layer, [&](const Offset& offset, Node node) {
            const auto hides = [&](const Run& rock) { return blocks(rock, offset); };
            if (!open_[node] || std::ranges::any_of(grazed_, hides)) return true;
            if (!kHasCosts || is_even_) {
                std::atomic_ref(view_.is_plain.word(node / 64))
                    .fetch_or(std::uint64_t{1} << node % 64, std::memory_order_relaxed);
            } else {
                view_.set_least_mean_cost(node, (passed + costs_[node] / 2) / depth);
            }
            return true;
        });
        monitor_.worked(grazed_.size());
    }

    // The rule of grid/sight.h for one run of rock, by the separating axis theorem. Its middle and
    // its reach are in half cells.
    [[nodiscard]] bool blocks(const Run& rock, const Offset& leg) const {
        const auto [layer, row, at] = rock.last;
        const auto is_beside = [](std::int64_t index, std::int64_t end) {
            return index < std::min<std::int64_t>(end, 0) || index > std::max<std::int64_t>(end, 0);
        };
        if (is_beside(row, leg[1]) || is_beside(at, leg[2])) return false;
        const Rules& rules = terrain_.rules();
        const std::int64_t margin = rules.wide_sight ? 2 : 1;
        const Offset middle = {rock.first_layer + layer, 2 * row, 2 * at};
        const Offset reach = {layer - rock.first_layer + margin, margin, margin};
        for (int axis = 0; axis < 3; ++axis) {
            const int next = (axis + 1) % 3;
            const std::int64_t gap = std::abs(leg[axis] * middle[next] - leg[next] * middle[axis]);
            const std::int64_t needed =
                std::abs(leg[axis]) * reach[next] + std::abs(leg[next]) * reach[axis];
            const bool may_touch = (rules.cut_corners || rules.wide_sight) && needed > 0;
            if (gap > needed || (gap == needed && may_touch)) return false;
        }
        return true;
    }

    template <class RangeOf>
    [[nodiscard]] Patch patch_of(const Beam& beam, const RangeOf& range_of) const {
        const auto clipped = [&](int side) {
            const Range range = range_of(beam[side]);
            return Range{std::max(range.first, bounds_[side].first),
                         std::min(range.last, bounds_[side].last)};
        };
        return {clipped(0), clipped(1)};
    }

    // Calls test(offset, node) for the cells of a patch, until one fails.
    template <class Test>
    bool all_in(const Patch& patch, std::int64_t layer, const Test& test) {
        for (std::int64_t row = patch[0].first; row <= patch[0].last; ++row) {
            const std::int64_t middle = view_.source + layer * strides_[0] + row * strides_[1];
            for (std::int64_t at = patch[1].first; at <= patch[1].last; ++at) {
                if (!test(Offset{layer, row, at}, static_cast<Node>(middle + at * strides_[2])))
                    return false;
            }
            monitor_.worked(std::max<std::int64_t>(patch[1].last - patch[1].first, 1));
        }
        return true;
    }

    const Terrain& terrain_;
    const Bits& open_;
    const Costs& costs_;
    View& view_;
    Monitor& monitor_;

    std::array<int, 3> axes_{};
    std::int64_t direction_;
    Offset strides_{};
    std::int64_t last_layer_ = 0;
    Patch bounds_{};
    std::vector<Task> waiting_;

    // What the current beam has touched.
    std::vector<Run> grazed_;
    bool is_even_ = true;
};

}  // namespace

View view_from(const Terrain& terrain, Node source, const Box& box, Use use, Team& team) {
    const std::size_t size = terrain.lattice().size();
    View view{source, terrain.lattice().cell_of(source), Bits(size),
              Buffer<std::uint16_t>::zeroed(terrain.has_costs() ? size : 0, use),
              terrain.least_cost()};
    Team alone(1, team.monitor());
    Team& tracers = volume(box.shape) < tuning.cells_per_piece ? alone : team;
    for (int face = 0; face < 6; ++face) {
        const auto with_pyramid = [&](Monitor& monitor, const auto& work) {
            const auto with_costs = [&](const auto& costs) {
                with_best_instructions(
                    [&](auto) { work(Pyramid(terrain, costs, view, box, face, monitor)); });
            };
            std::visit(with_costs, terrain.costs());
        };
        std::vector<Task> tasks;
        with_pyramid(team.monitor(), [&](auto pyramid) { tasks = pyramid.first_tasks(); });
        tracers.run(tasks.size(), [&](std::size_t number, Monitor& monitor) {
            with_pyramid(monitor, [&](auto pyramid) { pyramid.trace(tasks[number]); });
        });
    }
    return view;
}

}  // namespace voxpath
