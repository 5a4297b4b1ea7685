// Each cell first holds -1 - its mark, which is the answer already where it was not reached. Routes
// are then followed back to a cell whose answer is known, and take that one.
#include "nearest_sources.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace voxpath {
namespace {

constexpr std::int32_t kUnreached = -1;

// Marks are fetched in pieces of whole bricks, small enough for the cache.
void write_marks(const Trail& trail, const Box& box, Buffer<std::int32_t>& numbers,
                 Monitor& monitor) {
    constexpr Shape kPiece = {4, 16, 1024};
    const Shape& shape = trail.terrain().lattice().shape();
    std::vector<Mark> marks(volume(kPiece));
    for (std::int64_t a = 0; a < box.shape[0]; a += kPiece[0]) {
        for (std::int64_t b = 0; b < box.shape[1]; b += kPiece[1]) {
            for (std::int64_t c = 0; c < box.shape[2]; c += kPiece[2]) {
                const Box piece{
                    {box.corner[0] + a, box.corner[1] + b, box.corner[2] + c},
                    {std::min(kPiece[0], box.shape[0] - a), std::min(kPiece[1], box.shape[1] - b),
                     std::min(kPiece[2], box.shape[2] - c)}};
                trail.get_marks(piece, marks.data());
                for_each_row(piece, [&](const Cell& first, std::size_t position) {
                    std::transform(&marks[position], &marks[position] + piece.shape[2],
                                   &numbers[position_of(shape, first)],
                                   [](Mark mark) { return kUnreached - mark; });
                });
                monitor.worked(volume(piece.shape));
            }
        }
    }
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

}  // namespace

Buffer<std::int32_t> nearest_sources(const Trail& trail, Nodes named, Monitor& monitor) {
    const Lattice& lattice = trail.terrain().lattice();
    const Shape& shape = lattice.shape();
    auto numbers = Buffer<std::int32_t>::uninitialised(volume(shape));
    if (!trail.reach().is_whole()) {
        monitor.in_pieces(numbers.size(), [&](std::size_t first, std::size_t end) {
            std::fill_n(&numbers[first], end - first, kUnreached);
        });
    }
    with_best_instructions([&](auto) {
        for (const Box& box : trail.reach().boxes) write_marks(trail, box, numbers, monitor);
    });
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
