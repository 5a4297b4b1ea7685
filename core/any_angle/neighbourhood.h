// Questions about the 26 cells around a node, each answered as a set of moves. A distance is 0
// until its cell is reached, and negated once it is settled.
#pragma once

#include <array>
#include <cassert>
#include <cmath>
#include <cstddef>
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

// Calls visit(the row's first move, its first value) for the nine rows of three around a node.
template <class T, class Visit>
VOXPATH_INLINE void for_each_row_around(const Steps& steps, const Buffer<T>& values, Node node,
                                        const Visit& visit) {
    const std::ptrdiff_t plane = steps.offsets[move_of(1, 0, 0)];
    const std::ptrdiff_t row = steps.offsets[move_of(0, 1, 0)];
    assert(node > plane + row && node + plane + row + 2 < std::ssize(values));
    const auto in_plane = [&](Move first, const T* middle) {
        visit(first, middle - row - 1);
        visit(first + 3, middle - 1);
        visit(first + 6, middle + row - 1);
    };
    in_plane(0, &values[node] - plane);
    in_plane(9, &values[node]);
    in_plane(18, &values[node] + plane);
}

// A node for each move, such as the parent of the cell that it leads to.
struct NodesAround {
    alignas(32) std::array<Node, 32> nodes;

    void read(Plain /*tag*/, const Steps& steps, const Parents& parents, Node node) {
        for_each_row_around(steps, parents, node, [&](Move first, const Node* row) {
            std::memcpy(&nodes[first], row, 3 * sizeof(Node));
        });
    }

    [[nodiscard]] MoveSet with(Plain /*tag*/, Node wanted) const {
        return moves_passing([&](Move move) { return nodes[move] == wanted; });
    }

#ifdef VOXPATH_AVX2
    // Like three_from, it leaves a fourth unread.
    VOXPATH_AVX2 void read(Avx2 /*tag*/, const Steps& steps, const Parents& parents, Node node) {
        std::memset(&nodes[28], 0, 4 * sizeof(Node));
        for_each_row_around(steps, parents, node, [&](Move first, const Node* row) VOXPATH_AVX2 {
            _mm_storeu_si128(reinterpret_cast<__m128i*>(&nodes[first]),
                             _mm_maskload_epi32(reinterpret_cast<const int*>(row),
                                                _mm_set_epi32(0, -1, -1, -1)));
        });
    }

    [[nodiscard]] VOXPATH_AVX2 MoveSet with(Avx2 /*tag*/, Node wanted) const {
        const __m256i all = _mm256_set1_epi32(static_cast<int>(wanted));
        const auto* const eights = reinterpret_cast<const __m256i*>(nodes.data());
        const auto sixteen = [&](int first) VOXPATH_AVX2 {
            return _mm256_packs_epi32(_mm256_cmpeq_epi32(eights[first], all),
                                      _mm256_cmpeq_epi32(eights[first + 1], all));
        };
        // Packing works within each half of a vector, so the bytes must be put back in order.
        return _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(
            _mm256_packs_epi16(sixteen(0), sixteen(2)), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
#endif
};

inline MoveSet settled_around(Plain /*tag*/, const Steps& steps, const Buffer<double>& distances,
                              Node node) {
    return moves_passing(
        [&](Move move) { return std::signbit(distances[steps.after(node, move)]); });
}

// Returns the cells that are reached already, and that a step would improve from a node at the
// distance `here`.
template <class Costs>
MoveSet improved_around(Plain /*tag*/, const Steps& steps, const StepLengths& lengths,
                        const Costs& costs, const Buffer<double>& distances, Node node,
                        double here) {
    return moves_passing([&](Move move) {
        const Node next = steps.after(node, move);
        return here + step_length(lengths[move], costs[node], costs[next]) < distances[next];
    });
}

#ifdef VOXPATH_AVX2
// It leaves a fourth unread, since another thread may be writing that.
VOXPATH_AVX2 inline __m256d three_from(const double* first) {
    return _mm256_maskload_pd(first, _mm256_set_epi64x(0, -1, -1, -1));
}

VOXPATH_AVX2 inline MoveSet settled_around(Avx2 /*tag*/, const Steps& steps,
                                           const Buffer<double>& distances, Node node) {
    MoveSet moves = 0;
    for_each_row_around(steps, distances, node, [&](Move first, const double* row) VOXPATH_AVX2 {
        moves |= _mm256_movemask_pd(three_from(row)) << first;
    });
    return moves;
}

template <class Costs>
VOXPATH_AVX2 MoveSet improved_around(Avx2 /*tag*/, const Steps& steps, const StepLengths& lengths,
                                     const Costs& costs, const Buffer<double>& distances, Node node,
                                     double here) {
    constexpr bool kHasCosts = !std::is_same_v<Costs, NoCosts>;
    MoveSet moves = 0;
    for_each_row_around(steps, distances, node, [&](Move first, const double* row) VOXPATH_AVX2 {
        __m256d step = _mm256_loadu_pd(&lengths[first]);
        if constexpr (kHasCosts)
            apply_costs(step, _mm256_set1_pd(costs[node]),
                        four_from(costs, row - distances.data()));
        const int lanes =
            _mm256_movemask_pd(_mm256_cmp_pd(here + step, three_from(row), _CMP_LT_OQ));
        moves |= (kHasCosts ? lanes & 7 : lanes) << first;  // rock's cost may be negative
    });
    return moves;
}
#endif

}  // namespace voxpath
