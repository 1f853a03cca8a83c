#include "formats/perf/session/sample.h"

#include "common/base/cursor.h"

enum {
    WORD = 8,
    TRAILER_FIELDS = HAS_TID | HAS_TIME | HAS_ID | HAS_STREAM_ID | HAS_CPU | HAS_IDENTIFIER,
};

/* Records that perf synthesises have the id 0. */
static uint32_t event_with_id_at(const struct perf_events *events, struct span record,
                                 size_t offset)
{
    if (offset < PERF_HEADER_SIZE || offset > record.length || record.length - offset < WORD)
        return NONE;

    const uint64_t id = load_u64((const uint8_t *)record.data + offset, events->big_endian);

    return id == 0 ? 0 : map_get(&events->by_id, id);
}

static bool has_ids(const struct perf_events *events)
{
    return events->list.count > 1 && events->by_id.count > 0 &&
           (events->list.items[0].sample_type & (HAS_ID | HAS_IDENTIFIER));
}

/* All events put the id in the same place, so the first one says where. */
uint32_t perf_event_of_sample(const struct perf_events *events, struct span record)
{
    if (!has_ids(events))
        return events->list.count > 0 ? 0 : NONE;

    const uint64_t fields = events->list.items[0].sample_type;
    const size_t before =
        fields & HAS_IDENTIFIER ? 0 : perf_words(fields, HAS_IP | HAS_TID | HAS_TIME | HAS_ADDR);

    return event_with_id_at(events, record, PERF_HEADER_SIZE + before * WORD);
}

uint32_t perf_event_of_trailer(const struct perf_events *events, struct span record)
{
    if (!has_ids(events) || !(events->list.items[0].flags & ATTR_SAMPLE_ID_ALL))
        return events->list.count > 0 ? 0 : NONE;

    const uint64_t fields = events->list.items[0].sample_type;
    const size_t after = fields & HAS_IDENTIFIER ? 0 : perf_words(fields, HAS_STREAM_ID | HAS_CPU);
    const uint32_t index = event_with_id_at(events, record, record.length - (after + 1) * WORD);

    /* perf's own side-band events are not in the file, and have the first event's layout. */
    return index == NONE ? 0 : index;
}

static ALWAYS_INLINE uint64_t take_if(struct cursor *cursor, uint64_t present, uint64_t otherwise)
{
    return present ? cursor_u64(cursor) : otherwise;
}

static ALWAYS_INLINE void take_thread_and_time(struct cursor *cursor, uint64_t fields,
                                               struct perf_sample *sample)
{
    sample->pid = fields & HAS_TID ? cursor_u32(cursor) : NONE;
    sample->tid = fields & HAS_TID ? cursor_u32(cursor) : NONE;
    sample->time = take_if(cursor, fields & HAS_TIME, 0);
}

static ALWAYS_INLINE void take_ids_and_cpu(struct cursor *cursor, uint64_t fields,
                                           struct perf_sample *sample)
{
    cursor_skip(cursor, (fields & HAS_ID ? WORD : 0) + (fields & HAS_STREAM_ID ? WORD : 0));
    sample->cpu = fields & HAS_CPU ? cursor_u32(cursor) : NONE;
    cursor_skip(cursor, fields & HAS_CPU ? sizeof(uint32_t) : 0);
}

static ALWAYS_INLINE struct span take_words(struct cursor *cursor, uint64_t count,
                                            size_t words_each)
{
    return cursor_bytes(cursor, count <= UINT32_MAX ? count * words_each * WORD : UINT64_MAX);
}

static ALWAYS_INLINE struct span take_counters(struct cursor *cursor, uint64_t format)
{
    const size_t times = perf_words(format, READ_TIME_ENABLED | READ_TIME_RUNNING);
    const size_t each = 1 + perf_words(format, READ_ID | READ_LOST);

    if (!(format & READ_GROUP))
        return take_words(cursor, 1, each + times);

    const uint64_t count = cursor_u64(cursor);

    cursor_skip(cursor, times * WORD);
    return take_words(cursor, count, each);
}

static ALWAYS_INLINE struct cursor open_record(struct span record, bool big_endian,
                                               struct perf_sample *sample)
{
    struct cursor cursor = cursor_over(record, big_endian);

    cursor_u32(&cursor);
    /* Clearing the whole struct would take as long as all the rest. */
    sample->mode = cursor_u16(&cursor) & MISC_MODE_MASK;
    sample->counters = sample->chain = sample->raw = sample->registers = (struct span){0};
    cursor_u16(&cursor);
    return cursor;
}

/*
 * Takes what follows the RAW data. The count of valid stack bytes comes after the stack, so a
 * record that was trimmed to its `size` lacks it, and all of its stack is valid.
 */
static void take_user_state(struct span record, bool big_endian, const struct perf_event *event,
                            struct perf_sample *sample)
{
    struct cursor cursor = cursor_over(span_after(record, sample->size), big_endian);

    if (event->sample_type & HAS_BRANCH_STACK) {
        const uint64_t count = cursor_u64(&cursor);

        take_if(&cursor, event->branch_type & BRANCH_HW_INDEX, 0);
        take_words(&cursor, count, event->branch_type & BRANCH_COUNTERS ? 4 : 3);
    }
    sample->registers = span_of_bytes(cursor.at, 0);
    if (take_if(&cursor, event->sample_type & HAS_REGS_USER, 0) != 0)
        sample->registers.length =
            WORD + take_words(&cursor, perf_words(event->user_registers, UINT64_MAX), 1).length;

    const uint64_t size = take_if(&cursor, event->sample_type & HAS_STACK_USER, 0);

    sample->has_stack_copy = size > 0;
    sample->stack = cursor_bytes(&cursor, min_u64(size, cursor.left));
    sample->size = record.length - cursor.left - sample->stack.length;
    if (size > 0 && cursor.left >= WORD)
        sample->stack.length = (size_t)min_u64(cursor_u64(&cursor), size);
    sample->is_stack_full = sample->stack.length == size;
    sample->size += sample->stack.length;
}

bool perf_parse_sample(const struct perf_event *event, struct span record, bool big_endian,
                       struct perf_sample *sample)
{
    const uint64_t fields = event->sample_type;
    struct cursor cursor = open_record(record, big_endian, sample);

    take_if(&cursor, fields & HAS_IDENTIFIER, 0);
    sample->has_ip = fields & HAS_IP;
    sample->ip = take_if(&cursor, fields & HAS_IP, 0);
    take_thread_and_time(&cursor, fields, sample);
    sample->address = take_if(&cursor, fields & HAS_ADDR, 0);
    take_ids_and_cpu(&cursor, fields, sample);
    sample->period = take_if(&cursor, fields & HAS_PERIOD, event->period);
    if (fields & HAS_READ)
        sample->counters = take_counters(&cursor, event->read_format);
    if (fields & HAS_CALLCHAIN)
        sample->chain = take_words(&cursor, cursor_u64(&cursor), 1);
    if (fields & HAS_RAW)
        sample->raw = cursor_bytes(&cursor, cursor_u32(&cursor));
    sample->size = record.length - cursor.left;
    sample->has_stack_copy = false;
    if (UNLIKELY(fields & (HAS_REGS_USER | HAS_STACK_USER)))
        take_user_state(record, big_endian, event, sample);
    return !cursor.overrun;
}

bool perf_parse_off_cpu(struct perf_sample *sample, bool big_endian)
{
    struct cursor cursor = cursor_over(sample->raw, big_endian);

    take_thread_and_time(&cursor, HAS_TID, sample);
    sample->period = cursor_u64(&cursor);
    sample->chain = take_words(&cursor, cursor_u64(&cursor), 1);
    sample->mode = MISC_USER;
    sample->has_ip = sample->has_stack_copy = false;
    return !cursor.overrun;
}

bool perf_parse_trailer(const struct perf_event *event, struct span record, bool big_endian,
                        struct perf_sample *sample)
{
    const uint64_t fields = event->flags & ATTR_SAMPLE_ID_ALL ? event->sample_type : 0;

    *sample = (struct perf_sample){0};

    struct cursor cursor = open_record(record, big_endian, sample);
    const size_t size = perf_words(fields, TRAILER_FIELDS) * WORD;

    if (size > cursor.left)
        return false;
    cursor_skip(&cursor, cursor.left - size);
    sample->size = record.length - size;
    take_thread_and_time(&cursor, fields, sample);
    take_ids_and_cpu(&cursor, fields, sample);
    return !cursor.overrun;
}
