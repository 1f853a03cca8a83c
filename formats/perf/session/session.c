/* Holds records, and releases them in order. */
#include "formats/perf/session/session.h"

#include "common/base/cursor.h"
#include "formats/perf/session/loss.h"

enum {
    HELD_MAX = 256 << 20,
    /* How much is held back for a user stack that the kernel has yet to send. */
    HELD_FOR_DEFERRED_MAX = 32 << 20,
};

static const struct finding_kind MISSING_USER_STACKS = {
    "missing_user_stacks", SEVERITY_NOTICE, "samples whose deferred user stack never came",
    "they have only their kernel frames"};

struct perf_session *perf_session_new(struct writer *writer, bool big_endian)
{
    struct perf_session *session = allocate(1, sizeof *session);

    session->writer = session->map.writer = session->threads.writer = writer;
    session->chains.table.writer = writer;
    session->chains.map = &session->map;
    session->events.big_endian = session->chains.big_endian = big_endian;
    writer_fact(writer, FACT_MAPPINGS, "1");
    return session;
}

static uint32_t type_of(const struct perf_session *session, struct span record)
{
    return load_u32((const uint8_t *)record.data, session->events.big_endian);
}

static bool is_used(uint32_t type)
{
    static const uint32_t types =
        1 << PERF_MMAP | 1 << PERF_LOST | 1 << PERF_COMM | 1 << PERF_THROTTLE | 1 << PERF_FORK |
        1 << PERF_SAMPLE | 1 << PERF_MMAP2 | 1 << PERF_LOST_SAMPLES | 1 << PERF_SWITCH |
        1 << PERF_SWITCH_CPU_WIDE | 1 << PERF_KSYMBOL | 1 << PERF_CALLCHAIN_DEFERRED;

    return type < 32 && (types >> type & 1);
}

/* Whether a non-sample record has room for its fixed-size fields before its trailer. */
static ALWAYS_INLINE bool has_fixed_fields(uint32_t type, const struct perf_sample *trailer)
{
    static const uint8_t sizes[] = {
        [PERF_MMAP] = 32,           [PERF_LOST] = 16,    [PERF_COMM] = 8,
        [PERF_FORK] = 16,           [PERF_MMAP2] = 64,   [PERF_LOST_SAMPLES] = 8,
        [PERF_SWITCH_CPU_WIDE] = 8, [PERF_KSYMBOL] = 16, [PERF_EXIT] = 16,
    };

    return type >= COUNT_OF(sizes) || trailer->size - PERF_HEADER_SIZE >= sizes[type];
}

/* Returns the record's event, or NONE if the record is invalid. */
static ALWAYS_INLINE uint32_t parse(const struct perf_session *session, struct span record,
                                    struct perf_sample *sample)
{
    const struct perf_events *events = &session->events;
    const bool is_sample = type_of(session, record) == PERF_SAMPLE;
    const uint32_t index =
        is_sample ? perf_event_of_sample(events, record) : perf_event_of_trailer(events, record);

    if (index == NONE)
        return NONE;
    return (is_sample ? perf_parse_sample : perf_parse_trailer)(&events->list.items[index], record,
                                                                events->big_endian, sample)
               ? index
               : NONE;
}

uint64_t perf_session_time_of(const struct perf_session *session, struct span record)
{
    struct perf_sample sample;

    if (!is_used(type_of(session, record)) || parse(session, record, &sample) == NONE)
        return 0;
    return sample.time;
}

static bool is_intercepted(const struct perf_session *session, uint32_t event, struct span record,
                           const struct perf_sample *sample)
{
    return session->intercept &&
           session->intercept(type_of(session, record), event, record, sample);
}

static bool is_tracepoint_or_switch(const struct perf_session *session, uint32_t type,
                                    uint32_t index)
{
    return type == PERF_SAMPLE ? session->events.list.items[index].source == SOURCE_TRACEPOINT
                               : type == PERF_SWITCH || type == PERF_SWITCH_CPU_WIDE;
}

/*
 * From Linux 6.16 a BPF program sends an --off-cpu sample, from whichever task is running, with the
 * true one as RAW data. That has the tid before the pid in some versions of perf, and after it in
 * others: the pid is the one with mappings.
 */
static bool unwrap_off_cpu(struct perf_session *session, struct perf_sample *sample)
{
    if (!perf_parse_off_cpu(sample, session->events.big_endian)) {
        findings_add(&session->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                     "first an --off-cpu sample that is too short");
        return false;
    }

    const uint32_t first = sample->pid;

    if (!memory_map_process(&session->map, first)->space &&
        memory_map_process(&session->map, sample->tid)->space) {
        sample->pid = sample->tid;
        sample->tid = first;
    }
    return true;
}

/* A held record was valid when it was taken, but a mapped file may have been overwritten since. */
static bool is_intact(struct perf_session *session, bool is_parsed)
{
    if (UNLIKELY(!is_parsed))
        findings_add(&session->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                     "first one that changed while the file was being read");
    return is_parsed;
}

/* False if the sample has to wait. */
static ALWAYS_INLINE bool add_to_batch(struct perf_session *session,
                                       const struct reorder_item *item, bool may_wait)
{
    const struct span record = span_of_bytes(item->bytes, item->size);
    const struct perf_event *event = &session->events.list.items[item->tag];
    struct sample_batch *batch = &session->batch;
    struct perf_sample *sample = &batch->samples[batch->count];

    if (!is_intact(session, perf_parse_sample(event, record, session->events.big_endian, sample)))
        return true;
    if (UNLIKELY(event->has_raw_off_cpu) && !unwrap_off_cpu(session, sample))
        return true;
    if (!chains_complete(&session->chains, sample)) {
        if (may_wait && session->queue.held < HELD_FOR_DEFERRED_MAX)
            return false;
        findings_add(&session->writer->findings, &MISSING_USER_STACKS, 1, NULL);
    }
    if (sample->has_stack_copy && session->map.live)
        chains_trim_for_copy(&session->chains, sample);
    sample->time = item->time;
    if (!is_intercepted(session, item->tag, record, sample))
        batch->events[batch->count++] = item->tag;
    return true;
}

/* False if the item has to wait. */
static ALWAYS_INLINE bool apply(struct perf_session *session, const struct reorder_item *item,
                                bool may_wait)
{
    const struct span record = span_of_bytes(item->bytes, item->size);
    const uint32_t type = type_of(session, record);
    const bool may_end_gap = session->unobserved.gaps.list.count > 0 &&
                             is_tracepoint_or_switch(session, type, item->tag);
    struct perf_sample trailer;

    /* Flush the batch before any record that writes to the stream or changes the memory map. */
    if (type != PERF_SAMPLE || may_end_gap || session->intercept ||
        session->batch.count == CHAINS_BATCH)
        perf_apply_batch(session);
    if (may_end_gap)
        gaps_advance(&session->unobserved.gaps, item->time, session->writer);
    if (type == PERF_SAMPLE)
        return add_to_batch(session, item, may_wait);
    if (is_intact(session, perf_parse_trailer(&session->events.list.items[item->tag], record,
                                              session->events.big_endian, &trailer) &&
                               has_fixed_fields(type, &trailer)) &&
        !is_intercepted(session, item->tag, record, &trailer))
        perf_apply_side_band(session, record, &trailer);
    return true;
}

static void release(struct perf_session *session, uint64_t time, size_t bytes_kept, bool may_wait)
{
    struct reorder_item item;

    while (session->queue.held > bytes_kept && reorder_peek(&session->queue, time, &item) &&
           apply(session, &item, may_wait)) {
        session->released = item.time;
        reorder_pop(&session->queue);
    }
    perf_apply_batch(session);
}

void perf_session_release(struct perf_session *session, uint64_t time)
{
    release(session, time, 0, true);
}

/* A buffer read early in this round may lack what happened while the others were being read. */
void perf_session_end_round(struct perf_session *session)
{
    perf_session_release(session, session->round_limit);
    session->round_limit = session->newest;
}

void perf_session_end_round_holding(struct perf_session *session, uint64_t time, size_t bytes)
{
    release(session, session->round_limit, bytes, true);
    session->round_limit = min_u64(session->round_limit, time);
    perf_session_end_round(session);
}

static void note_loss(struct perf_session *session, uint32_t index, struct span record,
                      const struct perf_sample *trailer)
{
    struct unobserved *unobserved = &session->unobserved;
    const uint64_t count = perf_loss_count(record, session->events.big_endian);

    if (type_of(session, record) == PERF_LOST)
        unobserved_note_loss(unobserved, &session->events.list.items[index], trailer->cpu,
                             trailer->time, count);
    else if (trailer->time == 0)
        unobserved->total_losses = add_saturating(unobserved->total_losses, count);
}

static ALWAYS_INLINE void note_observed(struct perf_session *session, uint32_t type, uint32_t index,
                                        struct span record, const struct perf_sample *sample)
{
    if (is_tracepoint_or_switch(session, type, index))
        unobserved_note_record(&session->unobserved, sample->cpu, sample->time);
    else if (type == PERF_LOST || type == PERF_LOST_SAMPLES)
        note_loss(session, index, record, sample);
}

uint64_t perf_session_preview(struct perf_session *session, struct span record)
{
    const uint32_t type = type_of(session, record);
    struct perf_sample sample;
    const uint32_t index = is_used(type) ? parse(session, record, &sample) : NONE;

    if (index == NONE || !has_fixed_fields(type, &sample))
        return 0;
    if (sample.time > TIME_MAX && type == PERF_LOST_SAMPLES)
        sample.time = 0;
    if (sample.time > TIME_MAX)
        return 0;
    note_observed(session, type, index, record, &sample);
    return sample.time;
}

static bool take_deferred_chain(struct perf_session *session, struct span record,
                                const struct perf_sample *trailer)
{
    struct cursor body =
        cursor_over((struct span){record.data, trailer->size}, session->events.big_endian);

    cursor_skip(&body, PERF_HEADER_SIZE);

    const uint64_t cookie = cursor_u64(&body);
    const struct span chain = cursor_bytes(&body, min_u64(cursor_u64(&body), UINT32_MAX) * 8);

    if (!body.overrun)
        chains_add_deferred(&session->chains, cookie, chain, trailer->time, session->released);
    return !body.overrun;
}

void perf_session_take(struct perf_session *session, struct span record, uint64_t offset)
{
    const uint32_t type = type_of(session, record);
    struct perf_sample sample;

    if (!is_used(type) &&
        !(type == PERF_EXIT && (session->intercept || session->events.has_switch_records)))
        return;

    const uint32_t index = parse(session, record, &sample);

    if (index != NONE && type == PERF_SAMPLE && sample.time >= OFF_CPU_TIME)
        sample.time = session->newest;
    /* perf gives some synthesised records a time of all ones, which means no time. */
    if (index != NONE && type != PERF_SAMPLE && sample.time > TIME_MAX)
        sample.time = 0;
    if (index == NONE || sample.time > TIME_MAX || !has_fixed_fields(type, &sample) ||
        (type == PERF_CALLCHAIN_DEFERRED && !take_deferred_chain(session, record, &sample))) {
        findings_add(&session->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                     "first at offset %" PRIu64 ": its fields do not fit it, or its event", offset);
        return;
    }
    if (type == PERF_CALLCHAIN_DEFERRED)
        return;
    if (type == PERF_SAMPLE) {
        record.length = sample.size;
        if (!(session->events.list.items[index].sample_type & HAS_TIME))
            sample.time = session->newest;
    }
    if (!session->unobserved.is_finished)
        note_observed(session, type, index, record, &sample);
    reorder_push(&session->queue, sample.time, index, record);
    session->newest = max_u64(session->newest, sample.time);
    if (session->queue.held > HELD_MAX)
        release(session, UINT64_MAX, HELD_MAX / 2, false);
}

void perf_session_finish(struct perf_session *session)
{
    release(session, UINT64_MAX, 0, false);
    perf_events_free(&session->events);
    memory_map_free(&session->map);
    threads_free(&session->threads);
    chains_free(&session->chains);
    unobserved_free(&session->unobserved);
    reorder_free(&session->queue);
    array_free(&session->values);
    array_free(&session->counters);
    array_free(&session->code_versions);
    names_free(&session->counter_keys);
    map_free(&session->task_events.in_exec);
    free(session);
}
