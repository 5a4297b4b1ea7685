#include "grid/nearest_cells.h"

#include <algorithm>
#include <utility>

#include "grid/step_set.h"

namespace voxpath {
namespace {

// Gaps that differ by less than this are equal but for rounding.
constexpr double kTie = 1 + 1e-14;
// A prime, so that the sample does not fall in step with the rows.
constexpr std::size_t kRunsPerSample = 101;
constexpr Shape kOneCell = {1, 1, 1};

// Where an axis wraps, each goal also lies beyond the face that is farther from it.
std::vector<Cell> with_repeats(const Terrain& terrain, Nodes goals) {
    std::vector<Cell> cells(goals.size());
    std::ranges::transform(goals, cells.begin(),
                           [&](Node goal) { return terrain.lattice().cell_of(goal); });
    for (int axis = 0; axis < 3 && terrain.step_set() != nullptr; ++axis) {
        const std::int64_t side = terrain.lattice().shape()[axis];
        for (std::size_t at = terrain.step_set()->wraps()[axis] ? cells.size() : 0; at-- > 0;) {
            Cell repeat = cells[at];
            repeat[axis] += 2 * repeat[axis] < side ? side : -side;
            cells.push_back(repeat);
        }
    }
    return cells;
}

}  // namespace

NearestCells::NearestCells(const Terrain& terrain, Nodes goals, Monitor& monitor)
    : terrain_(terrain), monitor_(monitor) {
    goals_ = with_repeats(terrain, goals);
    root_ = {0, goals_.size(), {goals_.front(), kOneCell}};
    for (const Cell& goal : goals_) {
        root_.box = box_around(root_.box, {goal, kOneCell});
        monitor.worked(1);
    }
    for (waiting_ = {root_}; !waiting_.empty();) {
        const Subtree subtree = waiting_.back();
        waiting_.pop_back();
        if (subtree.end - subtree.first < 2) continue;
        const int axis = axis_to_split(subtree);
        Cell* const cells = goals_.data();
        std::nth_element(
            cells + subtree.first, cells + (subtree.first + subtree.end) / 2, cells + subtree.end,
            [axis](const Cell& one, const Cell& other) { return one[axis] < other[axis]; });
        for (const Subtree& half : halves(subtree)) waiting_.push_back(half);
        monitor.worked(subtree.end - subtree.first);
    }
}

std::vector<Node> NearestCells::in(const Set& set) {
    const Lattice& lattice = terrain_.lattice();
    const auto [a, b, c] = terrain_.metric().heights();
    for (double margin = 2 * terrain_.shortest_step();; margin *= 2) {
        const Box box =
            lattice.widened(root_.box, {margin / a + 1, margin / b + 1, margin / c + 1});
        std::vector<Node> nodes = in(set, {{box}, 0});
        if (least_ <= margin * margin || box.shape == lattice.shape()) return nodes;
    }
}

std::vector<Node> NearestCells::in(const Set& set, const Reach& reach) {
    std::vector<Node> nodes;
    least_ = kInfinity;
    const auto try_cell = [&](const Cell& cell) {
        const double gap = squared_gap_to_goals({cell, kOneCell}, least_ * kTie);
        if (gap > least_ * kTie) return;
        if (gap * kTie < least_) nodes.clear();
        least_ = std::min(least_, gap);
        nodes.push_back(terrain_.lattice().node_of(cell));
    };
    const auto try_run = [&](const Cell& first, std::size_t count) {
        const Box run{first, {1, 1, static_cast<std::int64_t>(count)}};
        if (squared_gap(run, root_.box) > least_ * kTie) return;
        const std::uint64_t cells = set(first, count) & low_bits(count);
        if (cells == 0 || squared_gap_to_goals(run, least_ * kTie) > least_ * kTie) return;
        for_each_bit(cells, [&](int at) { try_cell({first[0], first[1], first[2] + at}); });
    };
    // A sample of runs gives a first bound. Without it, each run on the way towards the goals would
    // be the best so far, and none could be skipped.
    std::size_t runs = 0;
    reach.for_each_run(64, monitor_, [&](const Cell& first, std::size_t count) {
        if (++runs % kRunsPerSample == 0) try_run(first, count);
    });
    reach.for_each_run(64, monitor_, try_run);
    std::ranges::sort(nodes);
    // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile the subrange that returns.
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
}

int NearestCells::axis_to_split(const Subtree& subtree) const {
    const auto side = [&](int axis) {
        return static_cast<double>(subtree.box.shape[axis] - 1) * terrain_.metric().sides()[axis];
    };
    const int longer = side(0) >= side(1) ? 0 : 1;
    return side(longer) >= side(2) ? longer : 2;
}

std::array<NearestCells::Subtree, 2> NearestCells::halves(const Subtree& subtree) const {
    const int axis = axis_to_split(subtree);
    const std::size_t middle = (subtree.first + subtree.end) / 2;
    const std::int64_t before = goals_[middle][axis] - subtree.box.corner[axis];
    Subtree low{subtree.first, middle, subtree.box};
    Subtree high{middle + 1, subtree.end, subtree.box};
    low.box.shape[axis] = before + 1;
    high.box.corner[axis] += before;
    high.box.shape[axis] -= before;
    return {low, high};
}

// It is exact for two cells, and otherwise may be less.
double NearestCells::squared_gap(const Box& first, const Box& second) const {
    Offset low{};
    Offset high{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t ahead = second.corner[axis] - first.corner[axis];
        low[axis] = ahead - first.shape[axis] + 1;
        high[axis] = ahead + second.shape[axis] - 1;
    }
    return terrain_.metric().least_squared_length(low, high);
}

// The result is exact if it is at most `bound`. Otherwise it is some value above `bound`.
double NearestCells::squared_gap_to_goals(const Box& box, double bound) {
    double least = kInfinity;
    for (waiting_.assign(1, root_); !waiting_.empty();) {
        const Subtree subtree = waiting_.back();
        waiting_.pop_back();
        if (subtree.first == subtree.end) continue;
        if (const double gap = squared_gap(box, subtree.box); gap > bound || gap >= least) continue;
        least = std::min(least,
                         squared_gap(box, {goals_[(subtree.first + subtree.end) / 2], kOneCell}));
        auto [farther, nearer] = halves(subtree);
        if (squared_gap(box, farther.box) < squared_gap(box, nearer.box))
            std::swap(farther, nearer);
        waiting_.push_back(farther);
        waiting_.push_back(nearer);
        monitor_.worked(1);
    }
    return least;
}

}  // namespace voxpath
