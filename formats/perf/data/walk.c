#include "formats/perf/data/walk.h"

#include "common/base/cursor.h"
#include "common/io/lines.h"
#include "formats/linux/perf_abi.h"

enum {
    TEXT_SNIFF_SIZE = 64,
    TRACING_RECORD_SIZE = 16, /* at most, as perf writes it */
    LONG_RECORD_SIZE = 1024,
    RECORDS_AHEAD = 2,
    FIELDS_SIZE = 320, /* of a sample, up to the end of its registers */
    CACHE_LINE_SIZE = 64,
};

/* `perf record -o - 2>&1` ends with perf's own messages. */
static bool is_at_messages(struct input *in)
{
    const struct span rest = input_peek(in, TEXT_SNIFF_SIZE);

    return span_until_nul(rest).length == rest.length && looks_like_text(rest);
}

static uint64_t payload_of(const struct record_walk *walk)
{
    struct cursor body = cursor_over(span_after(walk->record, PERF_HEADER_SIZE), walk->big_endian);
    const uint64_t size = cursor_sized(&body, walk->type == PERF_AUXTRACE ? 8 : 4);

    /* Old simpleperf has the tracing data inside the record. */
    return walk->type == PERF_TRACING_DATA && walk->record.length > TRACING_RECORD_SIZE &&
                   size <= body.left
               ? 0
               : size;
}

/*
 * Samples with stack copies have one size, and only their first and last bytes are read. In a
 * mapped file those are not in the cache.
 */
static ALWAYS_INLINE void prefetch_fields(const struct input *in, size_t size)
{
    const size_t ahead = RECORDS_AHEAD * size;

    if (in->end - in->start < ahead + FIELDS_SIZE)
        return;
    for (size_t at = ahead - sizeof(uint64_t); at < ahead + FIELDS_SIZE; at += CACHE_LINE_SIZE)
        PREFETCH(input_data(in) + at);
}

enum record_step record_walk_next(struct record_walk *walk)
{
    struct input *in = walk->in;

    walk->offset = input_offset(in);
    if (walk->offset >= walk->end)
        return STEP_END;

    const size_t available = input_fill(in, PERF_HEADER_SIZE);

    if (available < PERF_HEADER_SIZE)
        return available == 0 && walk->end == UINT64_MAX ? STEP_END : STEP_CUT;

    size_t size = load_u16(input_data(in) + 6, walk->big_endian);

    walk->type = load_u32(input_data(in), walk->big_endian);
    walk->payload = 0;
    if (UNLIKELY(walk->type > SIMPLEPERF_TYPES)) {
        size |= (size_t)load_u16(input_data(in) + 4, walk->big_endian) << 16;
        walk->payload = size - PERF_HEADER_SIZE;
    }
    if (size < PERF_HEADER_SIZE || walk->type >= PERF_TYPE_LIMIT || size > walk->end - walk->offset)
        return walk->end == UINT64_MAX && is_at_messages(in) ? STEP_END : STEP_INVALID;
    size -= (size_t)walk->payload;
    if (input_fill(in, size) < size)
        return STEP_CUT;
    walk->record = span_of_bytes(input_data(in), size);
    if (walk->type == PERF_TRACING_DATA || walk->type == PERF_AUXTRACE) {
        walk->payload = payload_of(walk);
        if (walk->payload > walk->end - walk->offset - size)
            return STEP_INVALID;
    }
    input_skip(in, size);
    if (size >= LONG_RECORD_SIZE)
        prefetch_fields(in, size);
    return STEP_RECORD;
}

void record_walk_skip_to_loss(struct record_walk *walk)
{
    const uint64_t offset = input_offset(walk->in);
    const size_t available =
        (size_t)min_u64(input_fill(walk->in, 0), offset < walk->end ? walk->end - offset : 0);
    const uint8_t *data = input_data(walk->in);
    size_t at = 0;

    while (available - at >= PERF_HEADER_SIZE) {
        const uint32_t type = load_u32(data + at, walk->big_endian);
        const size_t size = load_u16(data + at + 6, walk->big_endian);

        if (type >= PERF_ATTR || type == PERF_LOST || type == PERF_LOST_SAMPLES ||
            size < PERF_HEADER_SIZE || size > available - at)
            break;
        at += size;
    }
    input_skip(walk->in, at);
}
