/* The records that simpleperf adds to the format, and its list of events. */
#include "common/base/cursor.h"
#include "formats/perf/data/file.h"

enum simpleperf_record {
    SIMPLEPERF_SPLIT = 32772, /* a piece of a record that is larger than 64 KiB */
    SIMPLEPERF_SPLIT_END = 32773,
    SIMPLEPERF_EVENT_IDS = 32774,
    SIMPLEPERF_TRACING_DATA = 32777,
};

static void read_event_ids(struct perf_file *file, struct cursor *body)
{
    struct perf_events *events = &file->session->events;

    for (uint64_t left = cursor_u64(body); left > 0 && !body->overrun; left--) {
        const uint64_t index = cursor_u64(body);
        const uint64_t id = cursor_u64(body);

        if (index >= events->list.count)
            cursor_set_error(body);
        if (!body->overrun)
            perf_events_add_id(events, (uint32_t)index, id);
    }
}

static void read_body(struct perf_file *file, uint32_t type, struct cursor body, uint64_t offset)
{
    if (type == SIMPLEPERF_EVENT_IDS)
        read_event_ids(file, &body);
    else if (type == SIMPLEPERF_TRACING_DATA)
        perf_read_tracing_data(file, cursor_bytes(&body, cursor_u32(&body)), offset);
    if (body.overrun)
        findings_add(&file->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                     "first at offset %" PRIu64, offset);
}

void simpleperf_read_record(struct perf_file *file, uint32_t type, struct input *in, uint64_t size)
{
    const uint64_t offset = input_offset(in) - PERF_HEADER_SIZE;

    if (type == SIMPLEPERF_SPLIT) {
        output_span(&file->split, perf_peek_description(file, in, size, file->split.used));
    } else if (type == SIMPLEPERF_SPLIT_END) {
        struct cursor joined = cursor_over(output_contents(&file->split), file->big_endian);
        const uint32_t joined_type = cursor_u32(&joined);

        cursor_u32(&joined);
        read_body(file, joined_type, joined, offset);
        output_clear(&file->split);
    } else if (type == SIMPLEPERF_EVENT_IDS || type == SIMPLEPERF_TRACING_DATA) {
        read_body(file, type,
                  cursor_over(perf_peek_description(file, in, size, 0), file->big_endian), offset);
    }
}

/* Each line is "name,type,config". Other events than tracepoints keep the names that perf uses. */
static void read_event_types(struct perf_file *file, struct span lines)
{
    while (lines.length > 0) {
        struct span line = span_take_until(&lines, '\n');
        const struct span name = span_take_until(&line, ',');
        uint64_t config;

        if (span_take_prefix(&line, "2,") && span_to_decimal(line, &config))
            perf_events_add_old_name(&file->session->events, config, name);
    }
}

void simpleperf_read_meta_info(struct perf_file *file, struct cursor *pairs)
{
    while (pairs->left > 0) {
        const struct span key = cursor_string(pairs);
        const struct span value = cursor_string(pairs);

        if (span_is(key, "event_type_info"))
            read_event_types(file, value);
    }
}
