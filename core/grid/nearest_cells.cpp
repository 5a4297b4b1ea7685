#include "grid/nearest_cells.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "grid/step_set.h"
#include "support/processor.h"

namespace voxpath {
namespace {

// Gaps that differ by less than this are equal but for rounding.
constexpr double kTie = 1 + 1e-14;
// A prime, so that the sample does not fall in step with the rows.
constexpr std::size_t kRunsPerSample = 101;
constexpr Shape kOneCell = {1, 1, 1};
constexpr std::size_t kMostGoalsInLeaf = 64;
constexpr std::size_t kVector = 4;  // doubles
// With this many goals or more, it pays to leave out the inner ones.
constexpr std::size_t kManyGoals = 32;

// Returns a bit for each of 64 cells in a row, set where it lies in the box.
std::uint64_t cells_in(const Box& box, const Cell& first) {
    for (int axis = 0; axis < 2; ++axis) {
        if (first[axis] < box.corner[axis] || first[axis] >= box.corner[axis] + box.shape[axis])
            return 0;
    }
    const auto before = [&](std::int64_t end) {
        return end > first[2] ? low_bits(std::min<std::int64_t>(end - first[2], 64)) : 0;
    };
    return before(box.corner[2] + box.shape[2]) & ~before(box.corner[2]);
}

// Where an axis wraps, each goal also lies beyond the face that is farther from it.
void add_repeats(const Terrain& terrain, std::vector<Cell>& cells) {
    for (int axis = 0; axis < 3 && terrain.step_set() != nullptr; ++axis) {
        const std::int64_t side = terrain.lattice().shape()[axis];
        for (std::size_t at = terrain.step_set()->wraps()[axis] ? cells.size() : 0; at-- > 0;) {
            Cell repeat = cells[at];
            repeat[axis] += 2 * repeat[axis] < side ? side : -side;
            cells.push_back(repeat);
        }
    }
}

bool wraps(const Terrain& terrain) {
    return terrain.step_set() != nullptr &&
           std::ranges::count(terrain.step_set()->wraps(), true) > 0;
}

}  // namespace

NearestCells::NearestCells(const Terrain& terrain, Nodes goals, Monitor& monitor)
    : terrain_(terrain), monitor_(monitor) {
    if (goals.size() >= kManyGoals && !terrain.metric().is_sheared() && !wraps(terrain)) {
        Bits& is_goal = is_goal_.emplace(terrain.lattice().size());
        for (const Node goal : goals) is_goal.set(goal);
    }
    const Steps& steps = terrain.steps();
    const MoveSet faces = steps.allowed & kFaces;
    for (const Node goal : goals) {
        const bool is_inner =
            is_goal_ && faces != 0 && (faces & ~steps.surroundings_by_faces(*is_goal_, goal)) == 0;
        if (!is_inner) goals_.push_back(terrain.lattice().cell_of(goal));
        monitor.worked(1);
    }
    add_repeats(terrain, goals_);
    build_tree();
}

void NearestCells::build_tree() {
    tree_ = {subtree_of(0, goals_.size())};
    for (std::size_t at = 0; at < tree_.size(); ++at) {
        const Subtree whole = tree_[at];
        if (whole.end - whole.first <= kMostGoalsInLeaf) continue;
        const int axis = axis_with_most([&](int along) {
            return static_cast<double>(whole.box.shape[along] - 1) *
                   terrain_.metric().sides()[along];
        });
        const std::size_t middle = (whole.first + whole.end) / 2;
        Cell* const cells = goals_.data();
        std::nth_element(
            cells + whole.first, cells + middle, cells + whole.end,
            [axis](const Cell& one, const Cell& other) { return one[axis] < other[axis]; });
        tree_[at].halves = tree_.size();
        tree_.push_back(subtree_of(whole.first, middle));
        tree_.push_back(subtree_of(middle, whole.end));
        monitor_.worked(whole.end - whole.first);
    }
    for (int axis = 0; axis < 3; ++axis) {
        indices_[axis].resize(goals_.size() + kVector, kInfinity);
        std::ranges::transform(goals_, indices_[axis].begin(), [axis](const Cell& goal) {
            return static_cast<double>(goal[axis]);
        });
    }
}

NearestCells::Subtree NearestCells::subtree_of(std::size_t first, std::size_t end) const {
    Cell low = goals_[first];
    Cell high = low;
    for (std::size_t at = first; at < end; ++at) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], goals_[at][axis]);
            high[axis] = std::max(high[axis], goals_[at][axis]);
        }
    }
    return {first, end, box_around({low, kOneCell}, {high, kOneCell})};
}

std::vector<Node> NearestCells::in(const Set& set) {
    const Lattice& lattice = terrain_.lattice();
    const auto [a, b, c] = terrain_.metric().heights();
    least_ = kInfinity;
    Box done{};
    for (double margin = 2 * terrain_.shortest_step();; margin *= 2) {
        const Box box =
            lattice.widened(tree_[0].box, {margin / a + 1, margin / b + 1, margin / c + 1});
        look_in(set, {{box}, 0}, std::exchange(done, box));
        if (least_ <= margin * margin || box.shape == lattice.shape()) return sorted_nearest();
    }
}

std::vector<Node> NearestCells::in(const Set& set, const Reach& reach) {
    least_ = kInfinity;
    look_in(set, reach, {});
    return sorted_nearest();
}

std::vector<Node> NearestCells::sorted_nearest() {
    std::vector<Node> nodes = std::exchange(nearest_, {});
    std::ranges::sort(nodes);
    // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile the subrange that returns.
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
}

// Tries the set's cells in the reach, but for those in a box that is done.
void NearestCells::look_in(const Set& set, const Reach& reach, const Box& done) {
    // A sample of runs gives a first bound. Without it, each run on the way towards the goals would
    // be the best so far, and none could be skipped.
    std::size_t runs = 0;
    reach.for_each_run(64, monitor_, [&](const Cell& first, std::size_t count) {
        if (++runs % kRunsPerSample == 0) try_run(set, first, count, done);
    });
    reach.for_each_run(64, monitor_, [&](const Cell& first, std::size_t count) {
        try_run(set, first, count, done);
    });
}

void NearestCells::try_run(const Set& set, const Cell& first, std::size_t count, const Box& done) {
    const Box run{first, {1, 1, static_cast<std::int64_t>(count)}};
    if (squared_gap(run, tree_[0].box) > least_ * kTie) return;
    const std::uint64_t in_set = set(first, count) & low_bits(count);
    std::uint64_t cells = in_set & ~cells_in(done, first);
    if (cells == 0) return;
    std::uint64_t goals = 0;
    if (is_goal_) {
        goals = cells & is_goal_->word_from(terrain_.lattice().node_of(first));
        cells &= goals | ~inner_cells(set, first, count, in_set);
    }
    // One look at the whole run may spare one at each cell.
    const bool are_several = std::popcount(cells) > 4;
    if (goals == 0 && are_several && squared_gap_to_goals(run, least_ * kTie) > least_ * kTie)
        return;
    for_each_bit(cells, [&](int at) { try_cell({first[0], first[1], first[2] + at}); });
}

// Returns those of a run's cells whose neighbours through faces, within the grid, are all in the
// set.
std::uint64_t NearestCells::inner_cells(const Set& set, const Cell& first, std::size_t count,
                                        std::uint64_t cells) const {
    const auto is_in_set = [&](const Cell& cell, std::size_t cell_count) {
        return terrain_.lattice().holds({cell, kOneCell}) ? set(cell, cell_count)
                                                          : ~std::uint64_t{0};
    };
    const Move right = move_of(0, 0, 1);
    const std::uint64_t before = is_in_set(moved(first, right, -1), 1) & 1;
    const std::uint64_t after =
        is_in_set(moved(first, right, static_cast<std::int64_t>(count)), 1) & 1;
    std::uint64_t inner = cells & (cells << 1 | before) & (cells >> 1 | after << (count - 1));
    for (const Move move : kFaceMoves) {
        if (inner != 0 && kDeltas[move][2] == 0) inner &= is_in_set(moved(first, move), count);
    }
    return inner;
}

void NearestCells::try_cell(const Cell& cell) {
    const Node node = terrain_.lattice().node_of(cell);
    const bool is_goal = is_goal_ && (*is_goal_)[node];
    const double gap = is_goal ? 0 : squared_gap_to_goals({cell, kOneCell}, least_ * kTie);
    if (gap > least_ * kTie) return;
    if (gap * kTie < least_) nearest_.clear();
    least_ = std::min(least_, gap);
    nearest_.push_back(node);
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

double NearestCells::squared_gap_to_leaf(const Box& box, const Subtree& leaf) const {
    double least = kInfinity;
    if (terrain_.metric().is_sheared()) {
        for (std::size_t at = leaf.first; at < leaf.end; ++at)
            least = std::min(least, squared_gap(box, {goals_[at], kOneCell}));
        return least;
    }
    const auto squared_gaps_along = [&](int axis) {
        const double half = static_cast<double>(box.shape[axis] - 1) / 2;
        return [half, middle = static_cast<double>(box.corner[axis]) + half,
                half_side = terrain_.metric().sides()[axis] / 2,
                indices = &indices_[axis][leaf.first]](std::size_t at) {
            const double beyond = std::abs(indices[at] - middle) - half;
            const double gap = (beyond + std::abs(beyond)) * half_side;  // 0 within the box
            return gap * gap;
        };
    };
    const auto a = squared_gaps_along(0);
    const auto b = squared_gaps_along(1);
    const auto c = squared_gaps_along(2);
    // Gaps are compared by their bits, which are in the same order, so that the loop uses vectors.
    // It runs on to a whole number of them. Past the leaf lie other goals, which do no harm.
    auto bits = std::bit_cast<std::int64_t>(least);
    const std::size_t count = (leaf.end - leaf.first + kVector - 1) / kVector * kVector;
    for (std::size_t at = 0; at < count; ++at)
        bits = std::min(bits, std::bit_cast<std::int64_t>(a(at) + b(at) + c(at)));
    return std::bit_cast<double>(bits);
}

// The result is exact if it is at most `bound`. Otherwise it is some value above `bound`.
double NearestCells::squared_gap_to_goals(const Box& box, double bound) {
    return with_best_instructions([&](auto) { return search_tree(box, bound); });
}

double NearestCells::search_tree(const Box& box, double bound) {
    double least = kInfinity;
    for (waiting_.assign(1, {squared_gap(box, tree_[0].box), 0}); !waiting_.empty();) {
        const auto [gap, index] = waiting_.back();
        waiting_.pop_back();
        if (gap > bound || gap >= least) continue;
        monitor_.worked(1);
        const Subtree& subtree = tree_[index];
        if (subtree.halves == 0) {
            least = std::min(least, squared_gap_to_leaf(box, subtree));
            continue;
        }
        std::pair farther{squared_gap(box, tree_[subtree.halves].box), subtree.halves};
        std::pair nearer{squared_gap(box, tree_[subtree.halves + 1].box), subtree.halves + 1};
        if (farther < nearer) std::swap(farther, nearer);
        waiting_.push_back(farther);
        waiting_.push_back(nearer);
    }
    return least;
}

}  // namespace voxpath
