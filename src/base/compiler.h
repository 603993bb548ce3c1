/* Compiler features and small sums, named once. */
#pragma once

#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* For the reductions of simd loops; a `value` that is NaN is passed over. Each compiler vectorises
 * only its own form. */
#ifdef __clang__
#define RUNNING_MIN(value, least) __builtin_elementwise_minimumnum(value, least)
#define RUNNING_MAX(value, most) __builtin_elementwise_maximumnum(value, most)
#else
#define RUNNING_MIN(value, least) MIN(value, least)
#define RUNNING_MAX(value, most) MAX(value, most)
#endif

enum { CACHE_LINE = 64 };

/* How many parts of that size it takes to hold `count`. */
ALWAYS_INLINE size_t divide_up(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

/* The index-th of `count` evenly spaced values from `low` to `high`. */
ALWAYS_INLINE double grid_point(double low, double high, size_t index, size_t count)
{
    const double share = count > 1 ? (double)index / (double)(count - 1) : 0;
    return low * (1 - share) + high * share;
}

/* Builds a function once per vector width; the loader picks the copy that suits the CPU.
 * ThreadSanitizer's runtime is not yet up when that choice is made. */
#if defined(HAVE_TARGET_CLONES) && !__has_feature(thread_sanitizer)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
