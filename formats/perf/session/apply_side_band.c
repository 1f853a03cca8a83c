/* The records that are not samples: mappings, threads, switches and losses. */
#include "common/base/cursor.h"
#include "common/stream/command_facts.h"
#include "formats/perf/session/loss.h"
#include "formats/perf/session/session.h"

enum {
    KSYMBOL_UNREGISTER = 1
};

struct side_band {
    struct perf_session *session;
    const struct perf_sample *trailer;
    struct cursor body;
    uint32_t type;
    uint16_t misc;
};

static struct span take_text(struct side_band *record)
{
    return span_until_nul(cursor_bytes(&record->body, record->body.left));
}

/*
 * Mappings that perf synthesises for a running process have no time, and come before all records.
 */
static struct mapping_time time_of_mapping(const struct side_band *record)
{
    const struct perf_session *session = record->session;

    return (struct mapping_time){
        record->trailer->time != 0 ? record->trailer->time : session->newest,
        max_u64(session->newest, session->last_sample), session->written, session->created};
}

static void apply_mapping(struct side_band *record)
{
    struct cursor *body = &record->body;
    const uint32_t mode = record->trailer->mode;
    struct new_mapping mapping = {mode == MISC_KERNEL, .pid = cursor_u32(body)};

    cursor_u32(body);
    mapping.start = cursor_u64(body);
    mapping.length = cursor_u64(body);
    mapping.file_offset = cursor_u64(body);
    if (record->type == PERF_MMAP2 && (record->misc & MISC_MMAP_BUILD_ID)) {
        const uint8_t size = cursor_u8(body);

        cursor_skip(body, 3);
        mapping.build_id = cursor_bytes(body, BUILD_ID_SIZE);
        mapping.build_id.length = (size_t)min_u64(size, mapping.build_id.length);
    } else if (record->type == PERF_MMAP2) {
        mapping.device = (uint64_t)cursor_u32(body) << 32;
        mapping.device |= cursor_u32(body);
        mapping.inode = cursor_u64(body);
        mapping.generation = cursor_u64(body);
    }
    if (record->type == PERF_MMAP2)
        cursor_skip(body, 2 * sizeof(uint32_t));
    mapping.path = take_text(record);
    mapping.is_data = record->misc & MISC_MMAP_DATA;
    mapping.time = time_of_mapping(record);
    if (mode < MISC_OTHER)
        memory_map_add(&record->session->map, &mapping);
    if (mode == MISC_USER && !mapping.is_data)
        task_events_map_code(record->session, record->trailer, mapping.pid, mapping.path);
}

static void apply_kernel_symbol(struct side_band *record)
{
    struct cursor *body = &record->body;
    struct new_mapping mapping = {true, .start = cursor_u64(body), .path = span_of("[bpf]")};

    mapping.length = cursor_u32(body);
    cursor_u16(body);

    const uint16_t flags = cursor_u16(body);

    mapping.symbol = take_text(record);
    if (!(flags & KSYMBOL_UNREGISTER))
        memory_map_add(&record->session->map, &mapping);
}

static void apply_comm(struct side_band *record)
{
    struct perf_session *session = record->session;
    const uint32_t pid = cursor_u32(&record->body);
    const uint32_t tid = cursor_u32(&record->body);
    const struct span comm = take_text(record);

    threads_describe(&session->threads, pid, tid, record->trailer->cpu, comm);
    if (record->misc & MISC_COMM_EXEC) {
        memory_map_fork(&session->map, pid, NONE);
        task_events_begin_exec(session, pid);
    }
    /* perf gives this name to the child that is about to run its command. */
    if (record->trailer->time == 0 && span_is(comm, "perf-exec") &&
        perf_events_find_switches(&session->events) != NONE)
        writer_fact(session->writer, FACT_COMMAND_PID, "%" PRIu32, pid);
}

/* For a process that was already running, perf synthesises a fork, and then all of its mappings. */
static void apply_fork(struct side_band *record)
{
    struct perf_session *session = record->session;
    const uint32_t pid = cursor_u32(&record->body);
    const uint32_t parent_pid = cursor_u32(&record->body);
    const uint32_t tid = cursor_u32(&record->body);
    const uint32_t parent_tid = cursor_u32(&record->body);

    threads_create(&session->threads, pid, tid, threads_comm(&session->threads, parent_tid, NONE));
    if (pid != parent_pid && pid == tid)
        memory_map_fork(&session->map, pid, record->misc & MISC_FORK_EXEC ? NONE : parent_pid);
    task_events_fork(session, record->trailer, parent_pid, parent_tid, tid);
}

static void apply_exit(struct side_band *record)
{
    const uint32_t pid = cursor_u32(&record->body);

    cursor_u32(&record->body);
    task_events_exit(record->session, record->trailer, pid, cursor_u32(&record->body));
}

static void apply_switch(struct side_band *record)
{
    static const struct field fields[] = {
        {{"out", 3}, FIELD_UNSIGNED},
        {{"preempt", 7}, FIELD_UNSIGNED},
        {{"other_pid", 9}, FIELD_SIGNED},
        {{"other_tid", 9}, FIELD_SIGNED},
    };
    struct perf_session *session = record->session;
    const struct perf_sample *trailer = record->trailer;
    const bool cpu_wide = record->type == PERF_SWITCH_CPU_WIDE;
    uint32_t *type = &session->switch_types[cpu_wide];
    struct value values[COUNT_OF(fields)] = {{.number = (record->misc & MISC_SWITCH_OUT) != 0},
                                             {.number = (record->misc & MISC_SWITCH_PREEMPT) != 0}};

    for (size_t i = 2; cpu_wide && i < COUNT_OF(values); i++)
        values[i].number = (uint64_t)(int32_t)cursor_u32(&record->body);
    if (trailer->time == 0)
        return;
    if (*type == 0)
        *type = 1 + writer_event_type(session->writer,
                                      &(struct event_type){EVENT_PLAIN, span_of("perf:switch"),
                                                           .fields = fields,
                                                           .field_count = cpu_wide ? 4 : 2});

    const uint32_t thread = threads_id(&session->threads, trailer->pid, trailer->tid, trailer->cpu);

    writer_event(session->writer, &(struct event){trailer->time, 0, *type - 1, thread, trailer->cpu,
                                                  NONE, .values = values});
}

static void apply_throttle(struct writer *writer)
{
    const struct omitted_call samples = omitted_samples(writer->part.event_time);

    if (findings_count(&writer->findings, FINDING_THROTTLES.key) == 0)
        writer_omitted(writer, &samples);
    findings_add(&writer->findings, &FINDING_THROTTLES, 1, NULL);
}

void perf_apply_side_band(struct perf_session *session, struct span bytes,
                          const struct perf_sample *trailer)
{
    struct side_band record = {
        session, trailer,
        .body = cursor_over((struct span){bytes.data, trailer->size}, session->events.big_endian)};

    record.type = cursor_u32(&record.body);
    record.misc = cursor_u16(&record.body);
    cursor_u16(&record.body);
    if (record.type == PERF_MMAP || record.type == PERF_MMAP2)
        apply_mapping(&record);
    else if (record.type == PERF_KSYMBOL)
        apply_kernel_symbol(&record);
    else if (record.type == PERF_COMM)
        apply_comm(&record);
    else if (record.type == PERF_FORK)
        apply_fork(&record);
    else if (record.type == PERF_EXIT)
        apply_exit(&record);
    else if (record.type == PERF_SWITCH || record.type == PERF_SWITCH_CPU_WIDE)
        apply_switch(&record);
    else if (record.type == PERF_LOST || record.type == PERF_LOST_SAMPLES)
        perf_loss_mark(session->writer, bytes, session->events.big_endian, trailer);
    else if (record.type == PERF_THROTTLE)
        apply_throttle(session->writer);
}
