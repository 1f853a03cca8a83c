#include "formats/perf/text/line_hash.h"

#include "common/base/hash.h"
#include "common/base/vectors.h"

typedef uint64_t line_hasher(struct span line, uint64_t seed);

static ALWAYS_INLINE void hash_lines(struct hashed_lines *hashed, line_hasher *hash)
{
    const uint64_t seed = hash_seed();
    const char *const *starts = hashed->index.starts;
    size_t run_end = hashed->index.count;
    size_t run_count = 0;
    uint64_t rest_hash = 0;

    hashed->lines[run_end].run_end = run_end;
    for (size_t i = run_end; i-- > 0;) {
        struct hashed_line *line = &hashed->lines[i];

        if (*starts[i] == '\t') {
            line->hash = hash(indexed_line(&hashed->index, i), seed);
            line->rest_hash = rest_hash;
            rest_hash = (rest_hash << 23 | rest_hash >> 41) * HASH_MULTIPLIER + line->hash;
        } else {
            hashed->run_starts[run_count] = (uint16_t)(i + 1);
            run_count += run_end > i + 1;
            run_end = i;
            rest_hash = 0;
        }
        line->run_end = run_end;
    }
    hashed->run_count = run_count;
}

static ALWAYS_INLINE uint64_t hash_plainly(struct span line, uint64_t seed)
{
    (void)seed;
    return hash_bytes(line);
}

#ifdef WITH_VECTORS
enum {
    BLOCK_SIZE = 32
};

struct lanes {
    __m128i low, high, key;
};

/* Two rounds of AES spread each byte over all of its lane, before the next block can undo it. */
WITH_VECTORS static ALWAYS_INLINE __m128i add_half(__m128i lane, __m128i key, const char *bytes)
{
    return _mm_aesenc_si128(_mm_aesenc_si128(lane, key), _mm_loadu_si128((const void *)bytes));
}

WITH_VECTORS static ALWAYS_INLINE void add_block(struct lanes *lanes, const char *block)
{
    lanes->low = add_half(lanes->low, lanes->key, block);
    lanes->high = add_half(lanes->high, lanes->key, block + BLOCK_SIZE / 2);
}

/* Blocks overlap, so that a line of up to four takes no branch on its length. */
WITH_VECTORS static ALWAYS_INLINE uint64_t hash_with_vectors(struct span line, uint64_t seed)
{
    if (UNLIKELY(line.length < BLOCK_SIZE))
        return hash_bytes(line);

    const __m128i key = _mm_set_epi64x((long long)seed, (long long)hash_mix(seed));
    const __m128i length = _mm_cvtsi64_si128((long long)line.length);
    const size_t last = line.length - BLOCK_SIZE;
    struct lanes lanes = {key, _mm_aesenc_si128(key, key), key};

    add_block(&lanes, line.data);
    add_block(&lanes, line.data + min_u64(BLOCK_SIZE, last));
    add_block(&lanes, line.data + min_u64((size_t)2 * BLOCK_SIZE, last));
    for (size_t at = (size_t)3 * BLOCK_SIZE; at < last; at += BLOCK_SIZE)
        add_block(&lanes, line.data + at);
    add_block(&lanes, line.data + last);

    const __m128i both = _mm_aesenc_si128(_mm_aesenc_si128(lanes.low, length), lanes.high);

    return (uint64_t)_mm_cvtsi128_si64(
        _mm_aesenc_si128(_mm_aesenc_si128(_mm_aesenc_si128(both, key), key), key));
}

WITH_VECTORS static uint64_t hash_line_with_vectors(struct span line)
{
    return hash_with_vectors(line, hash_seed());
}

WITH_VECTORS static void hash_lines_with_vectors(struct hashed_lines *hashed)
{
    hash_lines(hashed, hash_with_vectors);
}
#endif

uint64_t script_hash_line(struct span line)
{
#ifdef WITH_VECTORS
    if (has_vectors())
        return hash_line_with_vectors(line);
#endif
    return hash_bytes(line);
}

void script_hash_lines(struct hashed_lines *hashed)
{
#ifdef WITH_VECTORS
    if (has_vectors()) {
        hash_lines_with_vectors(hashed);
        return;
    }
#endif
    hash_lines(hashed, hash_plainly);
}
