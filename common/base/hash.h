/* Hashes of numbers and of bytes. Those of bytes differ from one process to the next. */
#ifndef UBT_BASE_HASH_H
#define UBT_BASE_HASH_H

#include "common/base/span.h"

/* 2^64 over the golden ratio: the high bits of a product with it depend on all of a key's. */
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t hash_mix(uint64_t value)
{
    value *= HASH_MULTIPLIER;
    value ^= value >> 32;
    return value * UINT64_C(0xd6e8feb86659fd93);
}

uint64_t hash_seed(void);
uint64_t hash_bytes(struct span bytes);

#endif
