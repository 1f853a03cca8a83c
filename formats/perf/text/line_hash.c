#include "formats/perf/text/line_hash.h"

#include "common/base/hash.h"

/* Gives the next line's feed and its hash; or NULL if no feed comes before `end`. */
typedef const char *line_scanner(const char *line, const char *end, uint64_t seed, uint64_t *hash);

static ALWAYS_INLINE void scan_lines(struct span text, struct hashed_lines *lines,
                                     line_scanner *scan)
{
    const uint64_t seed = hash_seed();
    const char *const end = text.data + text.length;
    const char *at = lines->starts[0] = text.data;
    size_t count = 0;

    while (count < HASHED_LINES_MAX && at < end && *at == '\t' &&
           (at = scan(at, end, seed, &lines->hashes[count])))
        lines->starts[++count] = ++at;
    lines->count = count;
}

static ALWAYS_INLINE const char *scan_plainly(const char *line, const char *end, uint64_t seed,
                                              uint64_t *hash)
{
    const char *feed = memchr(line, '\n', (size_t)(end - line));

    (void)seed;
    if (feed)
        *hash = hash_bytes((struct span){line, (size_t)(feed - line)});
    return feed;
}

#if defined __x86_64__ && defined __GNUC__
#include <immintrin.h>

#define WITH_VECTORS __attribute__((target("avx2,aes")))

enum {
    BLOCK_SIZE = 32
};

static bool has_vectors(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("aes");
}

struct lanes {
    __m128i low, high, key;
};

WITH_VECTORS static ALWAYS_INLINE struct lanes first_lanes(uint64_t seed)
{
    const __m128i key = _mm_set_epi64x((long long)seed, (long long)hash_mix(seed));

    return (struct lanes){key, _mm_aesenc_si128(key, key), key};
}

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

/* After each whole block. The last bytes make one with some that were added before. */
WITH_VECTORS static ALWAYS_INLINE uint64_t finish(struct lanes lanes, struct span line)
{
    if (UNLIKELY(line.length < BLOCK_SIZE))
        return hash_bytes(line);
    add_block(&lanes, line.data + line.length - BLOCK_SIZE);

    const __m128i length = _mm_cvtsi64_si128((long long)line.length);
    const __m128i both = _mm_aesenc_si128(_mm_aesenc_si128(lanes.low, length), lanes.high);

    return (uint64_t)_mm_cvtsi128_si64(_mm_aesenc_si128(
        _mm_aesenc_si128(_mm_aesenc_si128(both, lanes.key), lanes.key), lanes.key));
}

WITH_VECTORS static uint64_t hash_with_vectors(struct span line)
{
    struct lanes lanes = first_lanes(hash_seed());

    for (size_t at = 0; line.length - at >= BLOCK_SIZE; at += BLOCK_SIZE)
        add_block(&lanes, line.data + at);
    return finish(lanes, line);
}

/* One pass finds the end and the hash, which makes ubt-read about 6% faster. */
WITH_VECTORS static ALWAYS_INLINE const char *scan_with_vectors(const char *line, const char *end,
                                                                uint64_t seed, uint64_t *hash)
{
    struct lanes lanes = first_lanes(seed);

    for (const char *block = line; block < end; block += BLOCK_SIZE) {
        const uint32_t feeds = (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)block), _mm256_set1_epi8('\n')));

        if (feeds != 0) {
            const char *feed = block + lowest_bit(feeds);

            if (UNLIKELY(feed >= end))
                break;
            *hash = finish(lanes, (struct span){line, (size_t)(feed - line)});
            return feed;
        }
        add_block(&lanes, block);
    }
    return NULL;
}

WITH_VECTORS static void scan_lines_with_vectors(struct span text, struct hashed_lines *lines)
{
    scan_lines(text, lines, scan_with_vectors);
}
#endif

uint64_t script_hash_line(struct span line)
{
#ifdef WITH_VECTORS
    if (has_vectors())
        return hash_with_vectors(line);
#endif
    return hash_bytes(line);
}

void script_hash_lines(struct span text, struct hashed_lines *lines)
{
#ifdef WITH_VECTORS
    if (has_vectors()) {
        scan_lines_with_vectors(text, lines);
        return;
    }
#endif
    scan_lines(text, lines, scan_plainly);
}
