/* Writes samples as events: as one for each counter, where a sample reads several. */
#include "common/base/cursor.h"
#include "formats/linux/tracepoint/common_flags.h"
#include "formats/perf/session/registers.h"
#include "formats/perf/session/session.h"

static const struct finding_kind LBR_STACKS = {
    "lbr_stacks", SEVERITY_NOTICE, "samples with their stack in branch records (--call-graph lbr)",
    "ubt does not read those, so their callers in user code may be missing or wrong; record with "
    "-g"};
static const struct finding_kind SHORT_FIELDS = {"short_tracepoints", SEVERITY_DAMAGE,
                                                 "tracepoints shorter than their format",
                                                 "the missing fields are 0 or empty"};

static void write_event(struct perf_session *session, const struct perf_event *source,
                        const struct perf_sample *sample, struct event *event)
{
    struct value *values = session->values.items;

    values[0].number = sample->address;
    if (source->format && !event_format_decode(source->format, sample->raw, values) &&
        sample->raw.length > 0)
        findings_add(&session->writer->findings, &SHORT_FIELDS, 1, "first at time %" PRIu64 " ns",
                     sample->time);
    event->context = source->format && sample->raw.length > COMMON_FLAGS_AT
                         ? context_of_common_flags((uint8_t)sample->raw.data[COMMON_FLAGS_AT])
                         : CONTEXT_UNKNOWN;
    event->type = source->type;
    event->values = values;
    writer_event(session->writer, event);
    if (UNLIKELY(session->on_exec) && source->format &&
        span_is(event_format_type(source->format)->name, EXEC_TRACEPOINT))
        session->on_exec(sample->pid);
}

/* An inherited counter counts separately for each thread. */
static uint64_t counter_change(struct perf_session *session, uint64_t id, uint32_t tid,
                               uint64_t reading)
{
    const uint64_t key[] = {id, tid};
    const uint32_t place = names_intern(&session->counter_keys, span_of_bytes(key, sizeof key));

    array_extend(&session->counters, (size_t)place + 1);

    const uint64_t before = session->counters.items[place];

    session->counters.items[place] = reading;
    return reading >= before ? reading - before : reading;
}

static void write_counters(struct perf_session *session, const struct perf_event *leader,
                           const struct perf_sample *sample, struct event *event)
{
    const uint64_t format = leader->read_format;
    const uint64_t times =
        format & READ_GROUP ? 0 : perf_words(format, READ_TIME_ENABLED | READ_TIME_RUNNING);
    struct cursor counters = cursor_over(sample->counters, session->events.big_endian);

    while (counters.left > 0) {
        const uint64_t reading = cursor_u64(&counters);

        cursor_skip(&counters, times * sizeof(uint64_t));

        const uint64_t id = cursor_u64(&counters);
        const uint32_t member = map_get(&session->events.by_id, id);

        cursor_skip(&counters, format & READ_LOST ? sizeof(uint64_t) : 0);
        event->weight =
            counter_change(session, id, leader->flags & ATTR_INHERIT ? sample->tid : NONE, reading);
        if (member != NONE && event->weight > 0)
            write_event(session, &session->events.list.items[member], sample, event);
    }
}

static void write_new_mappings(struct perf_session *session, uint32_t pid, uint32_t thread)
{
    const struct process *process = memory_map_process(&session->map, pid);

    array_extend(&session->code_versions, (size_t)thread + 1);
    if (session->code_versions.items[thread] != process->code_version)
        memory_map_write_code(&session->map, process, thread);
    session->code_versions.items[thread] = process->code_version;
}

/* False if the sample has no link register that could add to its chain. */
static bool take_link_register(struct perf_session *session, const struct perf_event *source,
                               const struct perf_sample *sample, struct stack_copy *copy)
{
    uint64_t addresses[2] = {0};

    if (!perf_link_register(source, sample, session->family, session->events.big_endian, copy) ||
        chains_user_addresses(&session->chains, sample, addresses, COUNT_OF(addresses)) == 0 ||
        addresses[1] == copy->registers[AARCH64_LINK_REGISTER])
        return false;
    copy->pc = addresses[0];
    findings_add(&session->writer->findings, &FINDING_LINK_REGISTERS, 1, NULL);
    return true;
}

/* False if the sample has nothing for ubt-unwind. */
static bool take_copy(struct perf_session *session, const struct perf_event *source,
                      const struct perf_sample *sample, struct stack_copy *copy)
{
    /* The stack of a hypervisor or a guest does not continue that of the thread. */
    if (sample->mode >= MISC_OTHER)
        return false;
    if (!sample->has_stack_copy)
        return sample->registers.length > 0 && take_link_register(session, source, sample, copy);
    perf_stack_copy(source, sample, session->family, session->events.big_endian, copy);
    return true;
}

static void write_sample(struct perf_session *session, uint32_t index,
                         const struct perf_sample *sample, uint32_t stack)
{
    const struct perf_event *source = &session->events.list.items[index];
    const uint64_t fields = source->sample_type;
    struct event event = {sample->time, sample->period, .thread = NONE, .cpu = sample->cpu,
                          .stack = stack};
    struct stack_copy copy;

    if (session->events.defined < session->events.list.count) {
        perf_events_define(&session->events, session->writer);
        array_extend(&session->values, session->events.fields_max + 1);
    }
    if (fields & HAS_TID)
        event.thread = threads_id(&session->threads, sample->pid, sample->tid, sample->cpu);

    if (sample->has_stack_copy)
        findings_add(&session->writer->findings, &FINDING_STACK_COPIES, 1, NULL);
    if (event.thread != NONE && take_copy(session, source, sample, &copy)) {
        write_new_mappings(session, sample->pid, event.thread);
        event.copy = &copy;
    }
    if ((fields & HAS_BRANCH_STACK) && (source->branch_type & BRANCH_CALL_STACK))
        findings_add(&session->writer->findings, &LBR_STACKS, 1, NULL);
    if ((fields & HAS_READ) && (source->read_format & READ_ID) && session->events.by_id.count > 0)
        write_counters(session, source, sample, &event);
    else
        write_event(session, source, sample, &event);
}

void perf_apply_batch(struct perf_session *session)
{
    struct sample_batch *batch = &session->batch;
    uint32_t stacks[CHAINS_BATCH];

    if (batch->count == 0)
        return;
    chains_find_stacks(&session->chains, batch->samples, batch->count, stacks);
    for (size_t i = 0; i < batch->count; i++)
        write_sample(session, batch->events[i], &batch->samples[i], stacks[i]);
    chains_end_batch(&session->chains);
    batch->count = 0;
}
