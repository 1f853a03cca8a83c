#include "common/base/hash.h"

#include "common/base/clock.h"

uint64_t hash_seed(void)
{
    static uint64_t seed;

    if (seed == 0)
        seed = hash_mix(hash_mix((uintptr_t)&seed) ^ clock_now()) | 1;
    return seed;
}

/* Takes in two words: the halves of their full product depend on every bit of both. */
static uint64_t mix_in(uint64_t hash, const uint64_t words[2], uint64_t secret)
{
    uint64_t high;
    const uint64_t low = multiply_wide(words[0] ^ secret, words[1] ^ hash, &high);

    return high ^ low;
}

uint64_t hash_bytes(struct span bytes)
{
    uint64_t hash = hash_seed();
    const uint64_t secret = hash * HASH_MULTIPLIER;
    uint64_t words[2] = {0};

    for (size_t at = 0; at + sizeof words < bytes.length; at += sizeof words)
        hash = mix_in(hash, memcpy(words, bytes.data + at, sizeof words), secret);
    /* Some bytes may be hashed twice, which avoids a loop of unpredictable length. */
    if (bytes.length >= sizeof words) {
        memcpy(words, bytes.data + bytes.length - sizeof words, sizeof words);
    } else if (bytes.length >= sizeof *words) {
        memcpy(&words[0], bytes.data, sizeof *words);
        memcpy(&words[1], bytes.data + bytes.length - sizeof *words, sizeof *words);
    } else {
        for (size_t at = 0; at < bytes.length; at++)
            words[0] = words[0] << 8 | (uint8_t)bytes.data[at];
    }
    return mix_in(hash + bytes.length * secret, words, secret);
}
