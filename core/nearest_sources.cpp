// Labels each cell of a field with its source, by path compression: a route is followed back to a
// cell whose source is known, and every cell on the way takes that source.
#include "nearest_sources.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "support/team.h"

namespace voxpath {
namespace {

constexpr std::int32_t kUnreached = -1;

Buffer<std::int32_t> numbers_outside_reach(const PredecessorMap& predecessors, Monitor& monitor) {
    const std::size_t size = volume(predecessors.terrain().lattice().shape());
    return predecessors.reach().is_whole() ? Buffer<std::int32_t>::uninitialised(size)
                                           : Team(1, monitor).filled(size, kUnreached);
}

// A cell first holds -1 - its parent move. For an unreached cell that is -1, its final answer.
void write_parent_moves(const PredecessorMap& predecessors, Buffer<std::int32_t>& numbers,
                        Monitor& monitor) {
    std::array<ParentMove, 1024> parent_moves{};
    predecessors.reach().for_each_run(
        parent_moves.size(), monitor, [&](const Cell& first, std::size_t count) {
            predecessors.get_parent_moves({first, {1, 1, static_cast<std::int64_t>(count)}},
                                          parent_moves.data());
            std::transform(parent_moves.data(), parent_moves.data() + count,
                           &numbers[position_of(predecessors.terrain().lattice().shape(), first)],
                           [](ParentMove parent_move) { return kUnreached - parent_move; });
        });
}

template <class Before>
void follow_routes(const PredecessorMap& predecessors, Buffer<std::int32_t>& numbers,
                   Monitor& monitor, const Before& before) {
    const Shape& shape = predecessors.terrain().lattice().shape();
    const auto follow = [&](std::size_t first) {
        std::size_t end = first;
        for (; numbers[end] < kUnreached; end = before(end)) monitor.worked(1);
        for (std::size_t at = first; at != end;)
            numbers[std::exchange(at, before(at))] = numbers[end];
    };
    predecessors.reach().for_each_run(1024, monitor, [&](const Cell& cell, std::size_t count) {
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

// A branch is a subtree of the shortest-path tree that lies within one brick. Its root is a source,
// or a cell whose parent is in another brick. There are far fewer branches than cells, so routes
// are followed from branch to branch.
class Branches {
public:
    Branches(const Bricks& bricks, const Reach& reach, Monitor& monitor)
        : bricks_(bricks), by_brick_(Buffer<InBrick>::zeroed(bricks.all().size(), reach.use())) {
        const auto for_each_reached_brick = [&](const auto& visit) {
            for (const Box& box : reach.boxes) {
                for_each_brick_run(box, [&](Cell corner) {
                    const std::int64_t end = std::min(corner[2] + 64, box.corner[2] + box.shape[2]);
                    for (; corner[2] < end; corner[2] += 4) {
                        const std::uint32_t brick = bricks.address_of(corner).brick;
                        if (bricks.all()[brick].reached() != 0) visit(brick);
                    }
                    monitor.worked(64);
                });
            }
        };
        std::uint32_t count = 0;
        for_each_reached_brick([&](std::uint32_t brick) {
            if (by_brick_[brick].count != 0) return;  // the boxes overlap
            by_brick_[brick] = branches_in(bricks.cells_by_parent_move(brick), count);
            count += by_brick_[brick].count;
        });
        branches_ = Buffer<Branch>::uninitialised(count);
        for_each_reached_brick([&](std::uint32_t brick) { link_to_parents(brick); });
    }

    void name_source(const Cell& cell, std::int32_t source) {
        if (!bricks_.is_reached(cell)) return;
        const auto [brick, bit] = bricks_.address_of(cell);
        Branch& branch = branches_[by_brick_[brick].branch_of(bit)];
        if (branch.source == kUnreached) branch.source = source;
    }

    std::array<std::int32_t, 64> sources_in(std::uint32_t brick, Monitor& monitor) {
        monitor.worked(64);
        const InBrick& own = by_brick_[brick];
        const std::uint64_t reached = bricks_.all()[brick].reached();
        const std::int32_t usual = reached != 0 ? source_of(own.first, monitor) : kUnreached;
        std::array<std::int32_t, 64> sources;
        for (int half = 0; half < 64; half += 32) {
            const auto bits = static_cast<std::uint32_t>(reached >> half);
            for (int bit = 0; bit < 32; ++bit)
                sources[half + bit] = (bits >> bit & 1) != 0 ? usual : kUnreached;
        }
        for (std::uint32_t number = 1; number < own.count; ++number) {
            const std::int32_t source = source_of(own.first + number, monitor);
            if (source == usual) continue;
            for_each_bit(own.cells_of(number), [&](int bit) { sources[bit] = source; });
        }
        return sources;
    }

private:
    static constexpr std::int32_t kUnknown = -2;

    struct Branch {
        std::uint32_t parent;
        std::int32_t source;
    };

    // A brick's branches are numbered from 0, in the order of their roots.
    struct InBrick {
        // Returns the index of a cell's branch among those of all bricks.
        [[nodiscard]] std::uint32_t branch_of(int bit) const {
            std::uint32_t number = 0;
            for (int digit = 0; digit < 6; ++digit) number |= (digits[digit] >> bit & 1) << digit;
            return first + number;
        }

        // The number must not be 0, which rock has too.
        [[nodiscard]] std::uint64_t cells_of(std::uint32_t number) const {
            std::uint64_t cells = ~std::uint64_t{0};
            for (int digit = 0; digit < 6; ++digit)
                cells &= (number >> digit & 1) != 0 ? digits[digit] : ~digits[digit];
            return cells;
        }

        std::array<std::uint64_t, 6> digits;  // word i has bit i of each cell's branch number
        std::uint32_t first;
        std::uint32_t count;
    };

    static std::uint64_t roots_in(const CellsByParentMove& by_move) {
        std::uint64_t roots = by_move.sources;
        for (const std::uint64_t entries : by_move.across) roots |= entries;
        return roots;
    }

    // Numbers the roots, and propagates those numbers from parents to children, a word at a time.
    static InBrick branches_in(const CellsByParentMove& by_move, std::uint32_t first) {
        InBrick found{{}, first, 0};
        for_each_bit(roots_in(by_move), [&](int root) {
            for (int digit = 0; digit < 6; ++digit)
                found.digits[digit] |= std::uint64_t{found.count >> digit & 1} << root;
            ++found.count;
        });
        const auto after = [&within = by_move.within](std::uint64_t cells) {
            return (cells >> 16 & within[0]) | (cells >> 4 & within[1]) | (cells >> 1 & within[2]) |
                   (cells << 1 & within[3]) | (cells << 4 & within[4]) | (cells << 16 & within[5]);
        };
        for (std::uint64_t next = after(roots_in(by_move)); next != 0; next = after(next)) {
            for (std::uint64_t& digit : found.digits) digit |= after(digit);
        }
        return found;
    }

    void link_to_parents(std::uint32_t brick) {
        const auto [plane, row, column] = bricks_.strides();
        // By face, in the order of kFaceMoves. The last is for a source: its own parent.
        const std::array<std::uint32_t, 7> bricks_back = {plane,   row,       column, 0 - column,
                                                          0 - row, 0 - plane, 0};
        constexpr std::array<int, 7> kBitsBack = {-48, -12, -3, 3, 12, 48, 0};
        const CellsByParentMove by_move = bricks_.cells_by_parent_move(brick);
        std::uint32_t branch = by_brick_[brick].first;
        for_each_bit(roots_in(by_move), [&](int root) {
            int face = 6;
            for (int at = 0; at < 6; ++at)
                face -= (6 - at) * static_cast<int>(by_move.across[at] >> root & 1);
            branches_[branch++] = {
                by_brick_[brick + bricks_back[face]].branch_of(root + kBitsBack[face]),
                face == 6 ? kUnreached : kUnknown};
        });
    }

    std::int32_t source_of(std::uint32_t branch, Monitor& monitor) {
        std::uint32_t known = branch;
        for (; branches_[known].source == kUnknown; known = branches_[known].parent)
            monitor.worked(1);
        for (; branch != known; branch = branches_[branch].parent)
            branches_[branch].source = branches_[known].source;
        return branches_[known].source;
    }

    const Bricks& bricks_;
    Buffer<InBrick> by_brick_;
    Buffer<Branch> branches_;
};

}  // namespace

Buffer<std::int32_t> nearest_sources(const PredecessorMap& predecessors, const Bricks& bricks,
                                     Nodes named, Monitor& monitor) {
    const Lattice& lattice = predecessors.terrain().lattice();
    Buffer<std::int32_t> numbers = numbers_outside_reach(predecessors, monitor);
    with_best_instructions([&](auto) {
        Branches branches(bricks, predecessors.reach(), monitor);
        for (std::size_t at = 0; at < named.size(); ++at) {
            branches.name_source(lattice.cell_of(named[at]), static_cast<std::int32_t>(at));
            monitor.worked(1);
        }
        for (const Box& box : predecessors.reach().boxes) {
            bricks.write_by_brick(box, lattice.whole(), numbers.data(), [&](std::uint32_t brick) {
                return branches.sources_in(brick, monitor);
            });
        }
    });
    return numbers;
}

Buffer<std::int32_t> nearest_sources(const PredecessorMap& predecessors, Nodes named,
                                     Monitor& monitor) {
    const Lattice& lattice = predecessors.terrain().lattice();
    const Shape& shape = lattice.shape();
    Buffer<std::int32_t> numbers = numbers_outside_reach(predecessors, monitor);
    with_best_instructions([&](auto) { write_parent_moves(predecessors, numbers, monitor); });
    for (std::size_t at = 0; at < named.size(); ++at) {
        std::int32_t& number = numbers[position_of(shape, lattice.cell_of(named[at]))];
        if (number < kUnreached) number = static_cast<std::int32_t>(at);
        monitor.worked(1);
    }

    // Each `before` returns a cell's parent, or the cell itself if its source is known.
    if (predecessors.terrain().rules().any_angle || predecessors.terrain().step_set() != nullptr) {
        follow_routes(predecessors, numbers, monitor, [&](std::size_t at) {
            return numbers[at] < kUnreached
                       ? position_of(shape, predecessors.cell_before(cell_at(shape, at)))
                       : at;
        });
        return numbers;
    }
    std::array<std::size_t, kMoveBits + 1> back{};
    for (Move move = 0; move < 27; ++move)
        back[as_parent_move(move)] = position_of(shape, moved({}, move, -1));
    follow_routes(predecessors, numbers, monitor,
                  [&](std::size_t at) { return at + back[std::max(kUnreached - numbers[at], 0)]; });
    return numbers;
}

}  // namespace voxpath
