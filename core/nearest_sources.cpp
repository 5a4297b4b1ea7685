// Routes are followed back to a cell whose answer is known, and all on the way take that answer.
#include "nearest_sources.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "team.h"

namespace voxpath {
namespace {

constexpr std::int32_t kUnreached = -1;

Buffer<std::int32_t> numbers_outside_reach(const Trail& trail, Monitor& monitor) {
    const std::size_t size = volume(trail.terrain().lattice().shape());
    return trail.reach().is_whole() ? Buffer<std::int32_t>::uninitialised(size)
                                    : Team(1, monitor).filled(size, kUnreached);
}

// A cell first holds -1 - its mark, which is the answer already where it was not reached.
void write_marks(const Trail& trail, Buffer<std::int32_t>& numbers, Monitor& monitor) {
    std::array<Mark, 1024> marks{};
    trail.reach().for_each_run(marks.size(), monitor, [&](const Cell& first, std::size_t count) {
        trail.get_marks({first, {1, 1, static_cast<std::int64_t>(count)}}, marks.data());
        std::transform(marks.data(), marks.data() + count,
                       &numbers[position_of(trail.terrain().lattice().shape(), first)],
                       [](Mark mark) { return kUnreached - mark; });
    });
}

template <class Before>
void follow_routes(const Trail& trail, Buffer<std::int32_t>& numbers, Monitor& monitor,
                   const Before& before) {
    const Shape& shape = trail.terrain().lattice().shape();
    const auto follow = [&](std::size_t first) {
        std::size_t end = first;
        for (; numbers[end] < kUnreached; end = before(end)) monitor.worked(1);
        for (std::size_t at = first; at != end;)
            numbers[std::exchange(at, before(at))] = numbers[end];
    };
    trail.reach().for_each_run(1024, monitor, [&](const Cell& cell, std::size_t count) {
        const std::size_t first = position_of(shape, cell);
        for (std::size_t at = first; at < first + count; ++at) {
            const std::int32_t number = numbers[before(at)];
            if (number < kUnreached) {
                follow(at);
            } else {
                numbers[at] = number;
            }
        }
    });
}

// A branch is the cells of a brick whose routes all enter it, or begin, at one cell. There are far
// fewer branches than cells, and routes are followed from one branch to the next.
class Branches {
public:
    Branches(const Bricks& bricks, Use use)
        : bricks_(bricks), firsts_(Buffer<std::uint32_t>::zeroed(bricks.all().size(), use)) {}

    void add_brick(std::uint32_t brick) {
        std::uint64_t left = bricks_.all()[brick].reached();
        if (left == 0 || firsts_[brick] != 0) return;
        firsts_[brick] = static_cast<std::uint32_t>(branches_.size());
        const Arrivals arrivals = bricks_.arrivals_in(brick);
        std::uint64_t roots = arrivals.sources;
        for (const std::uint64_t entries : arrivals.across) roots |= entries;
        for_each_bit(roots, [&](int root) {
            const std::uint64_t cells = roots >> root == 1 ? left : grown_from(root, arrivals);
            left ^= cells;
            int face = 0;
            for (int at = 0; at < 6; ++at)
                face += (at + 1) * static_cast<int>(arrivals.across[at] >> root & 1);
            branches_.push_back({cells, kUnknown, static_cast<std::uint8_t>(root),
                                 static_cast<std::uint8_t>(face)});
        });
    }

    void name_source(const Cell& cell, std::int32_t source) {
        if (!bricks_.is_reached(cell)) return;
        Branch& branch = branch_at(bricks_.place_of(cell));
        if (branch.source == kUnknown) branch.source = source;
    }

    std::array<std::int32_t, 64> sources_in(std::uint32_t brick, Monitor& monitor) {
        std::array<std::int32_t, 64> sources;
        sources.fill(kUnreached);
        Branch* branch = &branches_[firsts_[brick]];
        for (std::uint64_t left = bricks_.all()[brick].reached(); left != 0;
             left ^= branch++->cells) {
            const std::int32_t source = follow(branch, brick, monitor);
            for_each_bit(branch->cells, [&](int bit) { sources[bit] = source; });
        }
        monitor.worked(sources.size());
        return sources;
    }

private:
    static constexpr std::int32_t kUnknown = -2;

    struct Branch {
        std::uint64_t cells;
        std::int32_t source;
        std::uint8_t root;
        std::uint8_t face;  // 1 + the place in kFaceMoves of the move into the root; 0 at a source
    };

    static std::uint64_t grown_from(int root, const Arrivals& arrivals) {
        std::uint64_t cells = 0;
        for (std::uint64_t added = std::uint64_t{1} << root; added != 0;) {
            cells |= added;
            const std::array<std::uint64_t, 6>& within = arrivals.within;
            added = (added >> 16 & within[0]) | (added >> 4 & within[1]) |
                    (added >> 1 & within[2]) | (added << 1 & within[3]) | (added << 4 & within[4]) |
                    (added << 16 & within[5]);
        }
        return cells;
    }

    Branch& branch_at(const Bricks::Place& place) {
        Branch* branch = &branches_[firsts_[place.brick]];
        while ((branch->cells >> place.bit & 1) == 0) ++branch;
        return *branch;
    }

    std::int32_t follow(Branch* branch, std::uint32_t brick, Monitor& monitor) {
        const auto [level, row, column] = bricks_.strides();
        const std::array<std::uint32_t, 6> bricks_back = {level,      row,     column,
                                                          0 - column, 0 - row, 0 - level};
        constexpr std::array<int, 6> kBitsBack = {-48, -12, -3, 3, 12, 48};
        for (on_the_way_.clear(); branch->source == kUnknown; monitor.worked(1)) {
            on_the_way_.push_back(branch);
            brick += bricks_back[branch->face - 1];
            branch = &branch_at({brick, branch->root + kBitsBack[branch->face - 1]});
        }
        for (Branch* const passed : on_the_way_) passed->source = branch->source;
        return branch->source;
    }

    const Bricks& bricks_;
    Buffer<std::uint32_t> firsts_;  // of each brick's branches, or 0
    std::vector<Branch> branches_ = std::vector<Branch>(1);
    std::vector<Branch*> on_the_way_;
};

}  // namespace

Buffer<std::int32_t> nearest_sources(const Trail& trail, const Bricks& bricks, Nodes named,
                                     Monitor& monitor) {
    const Lattice& lattice = trail.terrain().lattice();
    Buffer<std::int32_t> numbers = numbers_outside_reach(trail, monitor);
    Branches branches(bricks, trail.reach().use());
    with_best_instructions([&](auto) {
        for (const Box& box : trail.reach().boxes) {
            for_each_brick_run(box, [&](Cell corner) {
                const std::int64_t end = std::min(corner[2] + 64, box.corner[2] + box.shape[2]);
                for (; corner[2] < end; corner[2] += 4)
                    branches.add_brick(bricks.place_of(corner).brick);
                monitor.worked(64);
            });
        }
        for (std::size_t at = 0; at < named.size(); ++at) {
            branches.name_source(lattice.cell_of(named[at]), static_cast<std::int32_t>(at));
            monitor.worked(1);
        }
        for (const Box& box : trail.reach().boxes) {
            bricks.write_by_brick(box, lattice.whole(), numbers.data(), [&](std::uint32_t brick) {
                return branches.sources_in(brick, monitor);
            });
        }
    });
    return numbers;
}

Buffer<std::int32_t> nearest_sources(const Trail& trail, Nodes named, Monitor& monitor) {
    const Lattice& lattice = trail.terrain().lattice();
    const Shape& shape = lattice.shape();
    Buffer<std::int32_t> numbers = numbers_outside_reach(trail, monitor);
    with_best_instructions([&](auto) { write_marks(trail, numbers, monitor); });
    for (std::size_t at = 0; at < named.size(); ++at) {
        std::int32_t& number = numbers[position_of(shape, lattice.cell_of(named[at]))];
        if (number < kUnreached) number = static_cast<std::int32_t>(at);
        monitor.worked(1);
    }

    // Each `before` leaves a cell whose answer is known where it is.
    if (trail.terrain().rules().any_angle) {
        follow_routes(trail, numbers, monitor, [&](std::size_t at) {
            return numbers[at] < kUnreached
                       ? position_of(shape, trail.cell_before(cell_at(shape, at)))
                       : at;
        });
        return numbers;
    }
    std::array<std::size_t, kMoveBits + 1> back{};
    for (Move move = 0; move < 27; ++move)
        back[mark_of(move)] = position_of(shape, moved({}, move, -1));
    follow_routes(trail, numbers, monitor,
                  [&](std::size_t at) { return at + back[std::max(kUnreached - numbers[at], 0)]; });
    return numbers;
}

}  // namespace voxpath
