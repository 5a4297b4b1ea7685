// Questions about the 26 cells around a node, each answered as a set of moves. A distance is 0
// until its cell is reached, and negated once it is settled.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "any_angle/waypoints.h"
#include "grid/moves.h"
#include "grid/row_steps.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/processor.h"

namespace voxpath {

// The geometric length of each move, in units, and one spare for vector reads.
using StepLengths = std::array<double, 28>;

template <class Test>
MoveSet moves_passing(const Test& test) {
    MoveSet moves = 0;
    for (Move move = 0; move < 27; ++move) moves |= MoveSet{test(move)} << move;
    return moves;
}

// A node for each move, such as the parent of the cell that it leads to.
struct NodesAround {
    alignas(32) std::array<Node, 32> nodes;

    void read(const Steps& steps, const Parents& parents, Node node) {
        std::memset(&nodes[24], 0, 8 * sizeof(Node));
        for (Move first = 0; first < 27; first += 3)
            std::memcpy(&nodes[first], &parents[node + steps.offsets[first + 1] - 1],
                        3 * sizeof(Node));
    }

    [[nodiscard]] MoveSet with(Plain /*tag*/, Node wanted) const {
        return moves_passing([&](Move move) { return nodes[move] == wanted; });
    }
#ifdef VOXPATH_AVX2
    [[nodiscard]] VOXPATH_AVX2 MoveSet with(Avx2 /*tag*/, Node wanted) const {
        const __m256i all = _mm256_set1_epi32(static_cast<int>(wanted));
        MoveSet moves = 0;
        for (int first = 0; first < 32; first += 8) {
            const auto* const eight = reinterpret_cast<const __m256i*>(&nodes[first]);
            const __m256i is_same = _mm256_cmpeq_epi32(_mm256_load_si256(eight), all);
            moves |= static_cast<MoveSet>(_mm256_movemask_ps(_mm256_castsi256_ps(is_same)))
                     << first;
        }
        return moves;
    }
#endif
};

inline MoveSet settled_around(Plain /*tag*/, const Steps& steps, const Buffer<double>& distances,
                              Node node) {
    return moves_passing(
        [&](Move move) { return std::signbit(distances[steps.after(node, move)]); });
}

// Returns the cells at a distance of 0, and those that a step from this settled node would improve.
template <class Costs>
MoveSet improved_around(Plain /*tag*/, const Steps& steps, const StepLengths& lengths,
                        const Costs& costs, const Buffer<double>& distances, Node node) {
    return moves_passing([&](Move move) {
        const Node next = steps.after(node, move);
        return std::bit_cast<std::uint64_t>(distances[next]) == 0 ||
               step_length(lengths[move], costs[node], costs[next]) - distances[node] <
                   distances[next];
    });
}

#ifdef VOXPATH_AVX2
// It leaves a fourth unread, since another thread may be writing that.
VOXPATH_AVX2 inline __m256d three_from(const Buffer<double>& values, std::size_t first) {
    return _mm256_maskload_pd(&values[first], _mm256_set_epi64x(0, -1, -1, -1));
}

VOXPATH_AVX2 inline MoveSet settled_around(Avx2 /*tag*/, const Steps& steps,
                                           const Buffer<double>& distances, Node node) {
    MoveSet moves = 0;
    for (Move first = 0; first < 27; first += 3)
        moves |= _mm256_movemask_pd(three_from(distances, node + steps.offsets[first + 1] - 1))
                 << first;
    return moves;
}

template <class Costs>
VOXPATH_AVX2 MoveSet improved_around(Avx2 /*tag*/, const Steps& steps, const StepLengths& lengths,
                                     const Costs& costs, const Buffer<double>& distances,
                                     Node node) {
    const double here = -distances[node];
    MoveSet moves = 0;
    for (Move first = 0; first < 27; first += 3) {
        const std::size_t left = node + steps.offsets[first + 1] - 1;
        __m256d step = _mm256_loadu_pd(&lengths[first]);
        if constexpr (!std::is_same_v<Costs, NoCosts>)
            apply_costs(step, _mm256_set1_pd(costs[node]), four_from(costs, left));
        const __m256d there = three_from(distances, left);
        const __m256i is_zero = _mm256_cmpeq_epi64(_mm256_castpd_si256(there), __m256i{});
        const __m256d is_improved = _mm256_or_pd(_mm256_cmp_pd(here + step, there, _CMP_LT_OQ),
                                                 _mm256_castsi256_pd(is_zero));
        moves |= (_mm256_movemask_pd(is_improved) & 7U) << first;
    }
    return moves;
}
#endif

}  // namespace voxpath
