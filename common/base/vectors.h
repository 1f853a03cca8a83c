/*
 * AVX2 and AES instructions, for the processors that have them. Where WITH_VECTORS is defined, a
 * function that it marks may use them, and is called only if has_vectors().
 */
#ifndef UBT_BASE_VECTORS_H
#define UBT_BASE_VECTORS_H

#include "common/base/basics.h"

#if defined __x86_64__ && defined __GNUC__
#include <immintrin.h>

#define WITH_VECTORS __attribute__((target("avx2,aes,bmi,popcnt")))

static inline bool has_vectors(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("aes") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("popcnt");
}
#endif

#endif
