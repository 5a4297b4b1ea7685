// Relaxes three steps at once with AVX2, to three consecutive nodes. The vector reads a fourth too.
#pragma once

#include <cassert>
#include <cstddef>
#include <type_traits>

#include "grid/moves.h"
#include "grid/terrain.h"
#include "support/buffer.h"
#include "support/processor.h"

#ifdef VOXPATH_AVX2
namespace voxpath {

VOXPATH_AVX2 inline __m256d four_from(const Buffer<float>& values, std::size_t first) {
    assert(first + 4 <= values.size());
    return _mm256_cvtps_pd(_mm_loadu_ps(&values[first]));
}

VOXPATH_AVX2 inline __m256d four_from(const Buffer<double>& values, std::size_t first) {
    assert(first + 4 <= values.size());
    return _mm256_loadu_pd(&values[first]);
}

// Returns a bit for each of the three nodes from `left` on, set if a step from `node` improves it.
template <class Costs>
VOXPATH_AVX2 MoveSet improved_in_row(const double* geometric_lengths, const Costs& costs,
                                     const Buffer<double>& distances, Node node, std::size_t left,
                                     double here) {
    __m256d lengths = _mm256_loadu_pd(geometric_lengths);
    if constexpr (!std::is_same_v<Costs, NoCosts>) {
        apply_costs(lengths, _mm256_set1_pd(costs[node]), four_from(costs, left));
    }
    const __m256d is_nearer = _mm256_cmp_pd(here + lengths, four_from(distances, left), _CMP_LT_OQ);
    return _mm256_movemask_pd(is_nearer) & 7;
}

}  // namespace voxpath
#endif
