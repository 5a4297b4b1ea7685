// What depends on the compiler or the processor.
//
// The core is built for the baseline instruction set. On x86-64, GCC and Clang compile each hot
// loop a second time for AVX2, and one copy is chosen at run time. Both give bit-identical results.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/tuning.h"

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define VOXPATH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#elif defined(_M_X64)
#include <xmmintrin.h>
#endif

// With the address sanitizer, loops that are inlined and unrolled take too long to compile.
#if defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
// Inlines all that a function calls, so that the callees are compiled for its instruction set too.
#define VOXPATH_FLATTEN __attribute__((flatten))
// Clang flattens only direct calls, so deeper callees need this.
#define VOXPATH_INLINE __attribute__((always_inline)) inline
// These go before a loop.
#define VOXPATH_UNROLL _Pragma("GCC unroll 27")
#define VOXPATH_KEEP_LOOP _Pragma("GCC unroll 1")
// Keeps rare work out of a flattened loop.
#define VOXPATH_RARE __attribute__((noinline, cold))
#else
#define VOXPATH_FLATTEN
#define VOXPATH_INLINE inline
#define VOXPATH_UNROLL
#define VOXPATH_KEEP_LOOP
#define VOXPATH_RARE
#endif

namespace voxpath {

// Asks for memory that will soon be read. The address need not be valid.
inline void prefetch([[maybe_unused]] std::uintptr_t address) {
    // NOLINTBEGIN(performance-no-int-to-ptr): a pointer outside its array would be undefined.
#ifdef __GNUC__
    __builtin_prefetch(reinterpret_cast<const void*>(address));
    __asm__ volatile("");  // or GCC takes a function that only prefetches for dead code
#elif defined(_M_X64)
    _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T0);
#endif
    // NOLINTEND(performance-no-int-to-ptr)
}

// Tells the processor that this thread is only waiting.
inline void spin_pause() {
#if defined(VOXPATH_AVX2) || defined(_M_X64)
    _mm_pause();
#endif
}

// Pads the stride between a grid's planes, given in values of `bytes` each, if it is large and
// close to a multiple of 2048 bytes, as it is when the sides are powers of two. Otherwise a cell's
// neighbours would map to the same few cache sets, and evict each other.
inline std::size_t staggered(std::size_t stride, std::size_t bytes) {
    constexpr std::size_t kPeriod = 2048;
    constexpr std::size_t kMargin = 256;
    if (stride * bytes < tuning.least_staggered_bytes) return stride;
    const bool is_close = (stride * bytes + kMargin) % kPeriod < 2 * kMargin;
    return is_close ? stride + 2 * kMargin / bytes : stride;
}

// Tags that tell a loop which instructions it may use: the baseline set, or AVX2 too.
struct Plain {};
struct Avx2 {};

#ifdef VOXPATH_AVX2
using EightWords = std::uint32_t __attribute__((vector_size(32)));
#endif

template <class Loop>
VOXPATH_FLATTEN auto run_plain(const Loop& loop) {
    return loop(Plain{});
}

#ifdef VOXPATH_AVX2
template <class Loop>
VOXPATH_AVX2 VOXPATH_FLATTEN auto run_avx2(const Loop& loop) {
    return loop(Avx2{});
}
#endif

// Calls loop(Avx2{}) if this processor can run it, and loop(Plain{}) if not.
template <class Loop>
auto with_best_instructions(const Loop& loop) {
#ifdef VOXPATH_AVX2
    if (tuning.use_avx2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
        return run_avx2(loop);
    }
#endif
    return run_plain(loop);
}

}  // namespace voxpath
