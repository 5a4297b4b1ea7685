// SIMD vectors of doubles: four lanes with AVX2, two without, and one if the compiler has no vector
// types. They are passed by reference, as code built without AVX cannot pass four lanes by value.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "support/processor.h"

namespace voxpath {

#ifdef __GNUC__
using TwoLanes = double __attribute__((vector_size(16)));
using FourLanes = double __attribute__((vector_size(32)));
template <class Instructions>
using LanesFor = std::conditional_t<std::is_same_v<Instructions, Avx2>, FourLanes, TwoLanes>;
#else
template <class Instructions>
using LanesFor = double;
#endif

template <class Lanes>
inline constexpr int kLanesIn = sizeof(Lanes) / sizeof(double);

template <class Lanes>
VOXPATH_INLINE double lane_of(const Lanes& lanes, int lane) {
    std::array<double, kLanesIn<Lanes>> values;
    std::memcpy(values.data(), &lanes, sizeof(Lanes));
    return values[lane];
}

template <class Lanes, class Real>
VOXPATH_INLINE void load(Lanes& lanes, const Real* from) {
    std::array<double, kLanesIn<Lanes>> values;
    for (int lane = 0; lane < kLanesIn<Lanes>; ++lane) values[lane] = from[lane];
    std::memcpy(&lanes, values.data(), sizeof(Lanes));
}

template <class Lanes>
VOXPATH_INLINE void store(double* into, const Lanes& lanes) {
    std::memcpy(into, &lanes, sizeof(Lanes));
}

// Lowers each lane to the candidate's, if that is less. Where either is NaN, the lane stays.
template <class Lanes>
VOXPATH_INLINE void lower_to(Lanes& lanes, const Lanes& candidate) {
    lanes = candidate < lanes ? candidate : lanes;
}

// Makes a lane NaN wherever `first` or `second` is NaN.
template <class Lanes>
VOXPATH_INLINE void spread_nan(Lanes& lanes, const Lanes& first, const Lanes& second) {
    lanes = first + second >= 0 ? lanes : std::numeric_limits<double>::quiet_NaN();
}

// Returns a bit for each lane in which the first is less than the second.
template <class Lanes>
VOXPATH_INLINE unsigned lanes_below(const Lanes& first, const Lanes& second) {
    unsigned bits = 0;
    for (int lane = 0; lane < kLanesIn<Lanes>; ++lane)
        bits |= unsigned{lane_of(first, lane) < lane_of(second, lane)} << lane;
    return bits;
}

// Returns a byte for each lane, which must hold a whole number below 128.
template <class Lanes>
VOXPATH_INLINE std::uint32_t as_bytes(const Lanes& lanes) {
    std::uint32_t bytes = 0;
    for (int lane = 0; lane < kLanesIn<Lanes>; ++lane)
        bytes |= static_cast<std::uint32_t>(lane_of(lanes, lane)) << 8 * lane;
    return bytes;
}

// Swaps the rows and columns of a square of lanes.
inline void transpose(std::array<double, 1>& /*square*/) {}

#ifdef __GNUC__
VOXPATH_INLINE void transpose(std::array<TwoLanes, 2>& square) {
    square = {TwoLanes{square[0][0], square[1][0]}, TwoLanes{square[0][1], square[1][1]}};
}
#endif

#ifdef VOXPATH_AVX2
VOXPATH_AVX2 inline void load(FourLanes& lanes, const double* from) {
    lanes = _mm256_loadu_pd(from);
}
VOXPATH_AVX2 inline void load(FourLanes& lanes, const float* from) {
    lanes = _mm256_cvtps_pd(_mm_loadu_ps(from));
}

VOXPATH_AVX2 inline void store(double* into, const FourLanes& lanes) {
    _mm256_storeu_pd(into, lanes);
}

inline void lower_to(TwoLanes& lanes, const TwoLanes& candidate) {
    lanes = _mm_min_pd(candidate, lanes);
}
VOXPATH_AVX2 inline void lower_to(FourLanes& lanes, const FourLanes& candidate) {
    lanes = _mm256_min_pd(candidate, lanes);
}

VOXPATH_AVX2 inline void spread_nan(FourLanes& lanes, const FourLanes& first,
                                    const FourLanes& second) {
    lanes = _mm256_or_pd(lanes, _mm256_cmp_pd(first, second, _CMP_UNORD_Q));
}

VOXPATH_AVX2 inline unsigned lanes_below(const FourLanes& first, const FourLanes& second) {
    return _mm256_movemask_pd(_mm256_cmp_pd(first, second, _CMP_LT_OQ));
}

VOXPATH_AVX2 inline std::uint32_t as_bytes(const FourLanes& lanes) {
    return _mm_cvtsi128_si32(
        _mm_shuffle_epi8(_mm256_cvttpd_epi32(lanes), _mm_set1_epi32(0x0C080400)));
}

VOXPATH_AVX2 inline void transpose(std::array<FourLanes, 4>& square) {
    const __m256d even = _mm256_unpacklo_pd(square[0], square[1]);
    const __m256d odd = _mm256_unpackhi_pd(square[0], square[1]);
    const __m256d later_even = _mm256_unpacklo_pd(square[2], square[3]);
    const __m256d later_odd = _mm256_unpackhi_pd(square[2], square[3]);
    square[0] = _mm256_permute2f128_pd(even, later_even, 0x20);
    square[1] = _mm256_permute2f128_pd(odd, later_odd, 0x20);
    square[2] = _mm256_permute2f128_pd(even, later_even, 0x31);
    square[3] = _mm256_permute2f128_pd(odd, later_odd, 0x31);
}
#endif

}  // namespace voxpath
