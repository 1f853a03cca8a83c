#include "formats/perfetto/read/packets.h"

#include "common/base/diag.h"
#include "formats/perfetto/proto.h"
#include "formats/perfetto/read/compressed.h"
#include "formats/perfetto/read/samples.h"
#include "formats/perfetto/read/track_events.h"

enum {
    SCAN_REACH = 64 << 10,
    FRAMES_PER_PROCESS = 1024,
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,
    DEFAULTS_TRACK_EVENT = 11,
    DEFAULTS_CLOCK_ID = 58,
    DEFAULTS_TRACK = 11,
    TREE_PROCESS = 1,
    TREE_THREAD = 2,
    TASK_ID = 1,
    THREAD_NAME = 2,
    THREAD_PROCESS = 3,
    PROCESS_ARGUMENT = 3,
};

static const struct finding_kind UNREADABLE_TAILS = {
    "unreadable_tails", SEVERITY_DAMAGE, "places where the packets stop making sense",
    "all before was kept, and all after is missing"};
static const struct finding_kind DROPPED_PACKETS = {
    "dropped_packets", SEVERITY_DAMAGE, "places where Perfetto dropped packets",
    "its buffer was full, so counts are too low; raise size_kb in the trace's buffers"};
static const struct finding_kind DAMAGED_COMPRESSION = {
    "damaged_compressed_packets", SEVERITY_DAMAGE, "compressed packets that cannot be unpacked",
    "what they held is missing"};
static const struct finding_kind UNTIMED_VALUES = {
    "untimed_counter_values", SEVERITY_DAMAGE,
    "counter values without a time, or on a clock that no snapshot ties to boot time",
    "they were dropped, so counters have gaps"};
static const struct finding_kind UNTIMED_EVENTS = {
    "untimed_track_events", SEVERITY_DAMAGE,
    "track events and samples without a time, or on a clock that no snapshot ties to boot time",
    "they were dropped, so counts are too low"};
static const struct finding_kind STATELESS_PACKETS = {
    "stateless_packets", SEVERITY_DAMAGE,
    "track events and samples that need packets which were lost",
    "they were dropped; raise size_kb in the trace's buffers, or set incremental_state_config"};

/* The packets of one writer, which share state. */
struct sequence {
    struct sequence_origin origin;
    uint32_t clock;
    uint64_t track;
    bool has_bundles;
    bool has_state;               /* no packet was lost since it was cleared */
    struct sequence_state *state; /* NULL until it is needed */
};

struct packet_scan {
    struct perfetto_trace *trace;
    struct read_cache cache;
    struct perfetto_machine *machine; /* of the current packet */
    struct map machine_places;
    uint32_t bundle_sequence; /* that of the last bundle */
    ARRAY(struct sequence) sequences;
    struct map sequence_places;
    uint32_t symbol_scopes;
    ARRAY(struct store_range) frames; /* zstd's, waiting to be unpacked together */
};

struct packet {
    uint64_t address;
    bool cut; /* by the end of the file */
    struct stored_field data;
    struct stored_field defaults;
    struct stored_field interned;
    uint32_t machine;
    uint32_t sequence;
    uint32_t clock;
    uint64_t time;
    bool timed, clears_state, needs_state, follows_drop, starts_sequence, by_service;
};

/* Reports damage to data that may have held bundles, and counts it as a loss. */
static void report_gap(struct packet_scan *scan, const struct finding_kind *kind, const char *what,
                       uint64_t address)
{
    store_report(&scan->trace->store, kind, what, address);
    scan->trace->recording.losses++;
}

static void note_field(struct packet *packet, const struct stored_field *field)
{
    if (field->wire == PROTOBUF_COUNTED) {
        if (field->number == PACKET_DEFAULTS)
            packet->defaults = *field;
        else if (field->number == PACKET_INTERNED_DATA)
            packet->interned = *field;
        else
            packet->data = *field;
    } else if (field->number == PACKET_TIMESTAMP) {
        packet->time = field->value;
        packet->timed = true;
    } else if (field->number == PACKET_SEQUENCE_ID) {
        packet->sequence = (uint32_t)field->value;
    } else if (field->number == PACKET_CLOCK_ID) {
        packet->clock = (uint32_t)field->value;
    } else if (field->number == PACKET_SEQUENCE_FLAGS || field->number == PACKET_STATE_CLEARED) {
        packet->clears_state |= (field->value & FLAG_STATE_CLEARED) != 0;
        packet->needs_state |= (field->value & FLAG_NEEDS_STATE) != 0;
    } else if (field->number == PACKET_PREVIOUS_DROPPED) {
        packet->follows_drop = field->value != 0;
    } else if (field->number == PACKET_FIRST_ON_SEQUENCE) {
        packet->starts_sequence = field->value != 0;
    } else if (field->number == PACKET_TRUSTED_UID) {
        packet->by_service = true;
    } else if (field->number == PACKET_MACHINE_ID) {
        packet->machine = (uint32_t)field->value;
    }
}

/*
 * From a cut packet only a bundle is kept, since it may be a CPU's whole recording. Its machine and
 * sequence ids are cut off, so it is kept only if the trace has one machine, and takes the sequence
 * of the last bundle.
 */
static void read_packet(struct packet_scan *scan, struct store_range message, struct packet *packet)
{
    struct stored_field field;
    enum field_step step;

    while ((step = read_cache_next(&scan->cache, &message, &field)) == FIELD_STEP_WHOLE)
        note_field(packet, &field);
    if (step == FIELD_STEP_END)
        return;
    if (!packet->cut) {
        report_gap(scan, &FINDING_GARBLED_RECORDS, "in a packet", message.at);
        *packet = (struct packet){0};
    } else if (field.number == PACKET_FTRACE_EVENTS && scan->trace->machines.count <= 1) {
        packet->data = field;
        packet->sequence = scan->bundle_sequence;
    }
}

/* Takes the next packet off `packets`. False at their end, or at damage that hides the rest. */
static bool next_packet(struct packet_scan *scan, struct store_range *packets,
                        struct packet *packet)
{
    const bool in_file = packets->at < scan->trace->store.in->size;
    struct stored_field field;

    *packet = (struct packet){.address = packets->at};

    const enum field_step step = read_cache_next(&scan->cache, packets, &field);
    const bool is_packet = field.number == TRACE_PACKET && field.wire == PROTOBUF_COUNTED;

    if (step == FIELD_STEP_END)
        return false;
    if (packet->address == 0 && !is_packet)
        fail("%s: found no Perfetto packet at offset 0; leave out -f to have the format recognised",
             scan->trace->store.in->name);
    if (step == FIELD_STEP_CUT && in_file && (is_packet || field.number == 0)) {
        store_report(&scan->trace->store, &FINDING_CUT_FILE, "in the packet", packet->address);
        packet->cut = scan->trace->recording.cut = true;
        packets->at = packets->end;
    } else if (step != FIELD_STEP_WHOLE || !is_packet) {
        report_gap(scan, &UNREADABLE_TAILS, "one", packet->address);
        return false;
    }
    read_packet(scan, field.body, packet);
    return true;
}

static struct sequence_state *state_of(struct packet_scan *scan, struct sequence *sequence)
{
    if (!sequence->state)
        sequence->state = sequence_state_new(&scan->machine->timeline, scan->trace->store.findings);
    return sequence->state;
}

static bool take_defaults(struct packet_scan *scan, struct sequence *sequence,
                          struct store_range message)
{
    struct protobuf_field fields[DEFAULTS_CLOCK_ID + 1], of_events[DEFAULTS_TRACK + 1];
    struct span bytes;

    if (!read_cache_message(&scan->cache, message, &bytes) ||
        !protobuf_gather(bytes, fields, COUNT_OF(fields)) ||
        !protobuf_gather(fields[DEFAULTS_TRACK_EVENT].bytes, of_events, COUNT_OF(of_events)))
        return false;
    sequence->clock = (uint32_t)fields[DEFAULTS_CLOCK_ID].value;
    sequence->track = of_events[DEFAULTS_TRACK].value;

    struct sequence_state *state = state_of(scan, sequence);

    return counter_sequence_take_defaults(&state->counters, fields[DEFAULTS_TRACK_EVENT].bytes) &&
           samples_take_defaults(state, bytes);
}

static struct perfetto_machine *machine_of(struct packet_scan *scan, uint32_t id)
{
    struct perfetto_trace *trace = scan->trace;
    const uint32_t place = map_find_or_add(&scan->machine_places, id, trace->machines.count);

    if (place == trace->machines.count) {
        store_count(&trace->store, LIMIT_MACHINES, 1);
        array_push(&trace->machines,
                   (struct perfetto_machine){id, .clocks.store = &trace->store,
                                             .counters.readings.store = &trace->store,
                                             .timeline = perfetto_timeline_new()});
    }
    return &trace->machines.items[place];
}

/*
 * The service always flags the first packet that it reads from a sequence as following a drop. So
 * if the first one in the file lacks the flag, earlier packets were lost.
 */
static struct sequence_origin origin_of(const struct packet *packet)
{
    struct sequence_origin origin = {packet->sequence, .by_service = packet->by_service};

    if (packet->starts_sequence)
        origin.start = SEQUENCE_START_PRESENT;
    else if (packet->by_service && packet->sequence != 0 && !packet->follows_drop)
        origin.start = SEQUENCE_START_MISSING;
    return origin;
}

static struct sequence *follow_sequence(struct packet_scan *scan, const struct packet *packet)
{
    const uint64_t key = pair_key(packet->machine, packet->sequence);
    const uint32_t place = map_find_or_add(&scan->sequence_places, key, scan->sequences.count);
    const bool begun = place < scan->sequences.count;

    if (!begun) {
        store_count(&scan->trace->store, LIMIT_DEFINITIONS, 1);
        array_push(&scan->sequences, (struct sequence){.origin = origin_of(packet)});
    }

    struct sequence *sequence = &scan->sequences.items[place];

    sequence->has_bundles |= packet->data.number == PACKET_FTRACE_EVENTS;
    if (packet->follows_drop && begun) {
        store_report(&scan->trace->store, &DROPPED_PACKETS, "one", packet->address);
        scan->trace->recording.losses += sequence->has_bundles;
    }
    if (!begun || packet->follows_drop || packet->clears_state)
        sequence->origin.symbol_scope = ++scan->symbol_scopes;
    sequence->has_state = packet->clears_state || (sequence->has_state && !packet->follows_drop);
    if (packet->clears_state && sequence->state)
        sequence_state_clear(sequence->state);
    if (packet->clears_state) {
        sequence->clock = 0;
        sequence->track = 0;
    }
    if (packet->defaults.number && !take_defaults(scan, sequence, packet->defaults.body))
        store_report(&scan->trace->store, &FINDING_GARBLED_RECORDS, "a packet", packet->address);
    return sequence;
}

/* The process tree has only command lines. One names its process until an event gives a comm. */
static struct span command_of(struct span process)
{
    struct cursor cursor = cursor_over(process, false);
    struct protobuf_field field;

    while (protobuf_next(&cursor, &field))
        if (field.number == PROCESS_ARGUMENT)
            return span_starts_with(field.bytes, "/") ? span_basename(field.bytes) : field.bytes;
    return (struct span){0};
}

static bool take_process_tree(struct packet_scan *scan, struct store_range tree)
{
    struct protobuf_field fields[THREAD_PROCESS + 1];
    struct stored_field task;
    struct span bytes;

    while (read_cache_next(&scan->cache, &tree, &task) == FIELD_STEP_WHOLE) {
        if (task.number != TREE_PROCESS && task.number != TREE_THREAD)
            continue;
        if (!read_cache_message(&scan->cache, task.body, &bytes) ||
            !protobuf_gather(bytes, fields, COUNT_OF(fields)))
            return false;

        const uint32_t tid = perfetto_task_id(fields[TASK_ID].value);

        if (task.number == TREE_PROCESS)
            ftrace_events_describe_task(&scan->machine->events, tid, tid, command_of(bytes));
        else
            ftrace_events_describe_task(&scan->machine->events,
                                        perfetto_task_id(fields[THREAD_PROCESS].value), tid,
                                        fields[THREAD_NAME].bytes);
    }
    return range_size(tree) == 0;
}

static enum track_event_result add_to_timeline(struct perfetto_timeline *timeline, uint32_t kind,
                                               const struct timeline_packet *data)
{
    switch (kind) {
    case PACKET_TRACK_EVENT:
        return track_events_add(timeline, data);
    case PACKET_PERF_SAMPLE:
        return samples_add_perf(timeline, data);
    case PACKET_STACK_SAMPLE:
        return samples_add_stack(timeline, data);
    case PACKET_STREAMING_PROFILE:
        return samples_add_streaming(timeline, data);
    default:
        return perfetto_timeline_describe_thread(timeline, data) ? TRACK_EVENT_COUNTED
                                                                 : TRACK_EVENT_MALFORMED;
    }
}

static bool take_track_data(struct packet_scan *scan, const struct packet *packet,
                            struct sequence *sequence, struct span bytes)
{
    struct sequence_state *state = state_of(scan, sequence);
    const struct timeline_packet data = {
        bytes, state, &scan->machine->counters,
        .setting = {packet->timed, packet->time, sequence->track, &state->counters}};
    const uint32_t kind = packet->data.number;
    const struct finding_kind *untimed = &UNTIMED_VALUES;
    enum track_event_result result = TRACK_EVENT_OTHER;

    if (packet->needs_state && !sequence->has_state) {
        store_report(&scan->trace->store, &STATELESS_PACKETS, "one", packet->address);
        return true;
    }
    if (kind == PACKET_TRACK_EVENT)
        result = counters_add_event(&scan->machine->counters, bytes, &data.setting);
    if (result == TRACK_EVENT_OTHER) {
        result = add_to_timeline(&scan->machine->timeline, kind, &data);
        untimed = &UNTIMED_EVENTS;
    }
    if (result == TRACK_EVENT_OTHER)
        skipped_count(&scan->trace->skipped, SKIPPED_PACKET, kind);
    else if (result == TRACK_EVENT_UNTIMED)
        store_report(&scan->trace->store, untimed, "one", packet->address);
    return result != TRACK_EVENT_MALFORMED;
}

/* A bundle's interned data are the kernel's symbols, which may be too many to hold at once. */
static bool take_interned(struct packet_scan *scan, const struct packet *packet,
                          struct sequence *sequence)
{
    struct span bytes;

    if (!packet->interned.number || packet->data.number == PACKET_FTRACE_EVENTS)
        return true;
    return read_cache_message(&scan->cache, packet->interned.body, &bytes) &&
           interned_add(&state_of(scan, sequence)->interned, bytes);
}

/* False if the data is malformed. */
static bool take_data(struct packet_scan *scan, const struct packet *packet,
                      struct sequence *sequence)
{
    struct perfetto_trace *trace = scan->trace;
    struct perfetto_machine *machine = scan->machine;
    const struct store_range body = packet->data.body;
    struct span bytes;

    switch (packet->data.number) {
    case PACKET_FTRACE_EVENTS:
        trace->recording.closed = false;
        scan->bundle_sequence = packet->sequence;
        bundles_add(&machine->bundles, &trace->recording, sequence->origin, &scan->cache, body,
                    range_size(body) < packet->data.value);
        return kernel_symbols_add(&machine->events.symbols, sequence->origin.symbol_scope,
                                  &scan->cache, packet->interned.body);
    case PACKET_PROCESS_TREE:
        return take_process_tree(scan, body);
    case PACKET_FTRACE_STATS:
        trace->recording.closed = true;
        return read_cache_message(&scan->cache, body, &bytes) &&
               bundles_add_stats(&machine->bundles, bytes);
    case PACKET_CLOCK_SNAPSHOT:
        return read_cache_message(&scan->cache, body, &bytes) &&
               clocks_add_snapshot(&scan->machine->clocks, packet->sequence, bytes);
    case PACKET_TRACK_DESCRIPTOR:
        return read_cache_message(&scan->cache, body, &bytes) &&
               counters_describe(&machine->counters, bytes);
    case PACKET_TRACK_EVENT:
    case PACKET_PERF_SAMPLE:
    case PACKET_STACK_SAMPLE:
    case PACKET_STREAMING_PROFILE:
    case PACKET_THREAD_DESCRIPTOR:
        return read_cache_message(&scan->cache, body, &bytes) &&
               take_track_data(scan, packet, sequence, bytes);
    case PACKET_TRACE_STATS:
        return read_cache_message(&scan->cache, body, &bytes) &&
               recording_add_stats(&trace->recording, bytes);
    case PACKET_SERVICE_EVENT:
        return read_cache_message(&scan->cache, body, &bytes) &&
               recording_add_event(&trace->recording, bytes, packet->time);
    case PACKET_SYSTEM_INFO:
        return read_cache_message(&scan->cache, body, &bytes) &&
               task_state_take_system(&machine->events.states, bytes);
    /* These are about the recording, and not part of what was recorded. */
    case 0:
    case PACKET_TRACE_CONFIG:
    case PACKET_SYNCHRONIZATION_MARKER:
    case PACKET_EXTENSION_DESCRIPTOR:
    case PACKET_TRACE_UUID:
    case PACKET_PROVENANCE:
        return true;
    default:
        skipped_count(&trace->skipped, SKIPPED_PACKET, packet->data.number);
        return true;
    }
}

static void take_packet(struct packet_scan *scan, struct packet *packet)
{
    scan->machine = machine_of(scan, packet->machine);

    struct sequence *sequence = follow_sequence(scan, packet);
    const uint32_t clock = packet->clock ? packet->clock : sequence->clock;

    scan->trace->by_service |= packet->by_service;
    packet->timed = packet->timed &&
                    clocks_convert(&scan->machine->clocks, packet->sequence, clock, &packet->time);
    if (!take_interned(scan, packet, sequence) || !take_data(scan, packet, sequence))
        store_report(&scan->trace->store, &FINDING_GARBLED_RECORDS, "a packet", packet->address);
}

/* No producer compresses twice, and nested compression could recurse without end. */
static void take_unpacked(struct packet_scan *scan, struct store_range packets, uint64_t origin)
{
    struct packet packet;

    while (next_packet(scan, &packets, &packet)) {
        if (packet.data.number == PACKET_ZLIB || packet.data.number == PACKET_ZSTD)
            report_gap(scan, &DAMAGED_COMPRESSION, "one inside another,", origin);
        else
            take_packet(scan, &packet);
    }
}

static void take_compressed(struct packet_scan *scan, enum packet_field method,
                            struct store_range packed)
{
    struct store_range unpacked;

    if (method == PACKET_ZLIB ? perfetto_unpack_zlib(&scan->cache, packed, &unpacked)
                              : perfetto_unpack_zstd(&scan->cache, &packed, 1, &unpacked))
        take_unpacked(scan, unpacked, packed.at);
    else
        report_gap(scan, &DAMAGED_COMPRESSION, "one", packed.at);
}

/* If they fail together, they are tried one by one, so that only the damaged ones are lost. */
static void take_frames(struct packet_scan *scan)
{
    const struct store_range *frames = scan->frames.items;
    const size_t count = scan->frames.count;
    struct store_range unpacked;

    if (count > 1 && perfetto_unpack_zstd(&scan->cache, frames, count, &unpacked))
        take_unpacked(scan, unpacked, frames[0].at);
    else
        for (size_t i = 0; i < count; i++)
            take_compressed(scan, PACKET_ZSTD, frames[i]);
    scan->frames.count = 0;
}

void perfetto_scan_packets(struct perfetto_trace *trace)
{
    struct packet_scan scan = {
        .trace = trace,
        .cache = {.store = &trace->store, .read_ahead = SCAN_REACH, .limit = UINT64_MAX}};
    struct store_range packets = {0, trace->store.in->size};
    struct packet packet;

    while (next_packet(&scan, &packets, &packet)) {
        if (packet.data.number != PACKET_ZSTD || scan.frames.count == FRAMES_PER_PROCESS)
            take_frames(&scan);
        if (packet.data.number == PACKET_ZSTD)
            array_push(&scan.frames, packet.data.body);
        else if (packet.data.number == PACKET_ZLIB)
            take_compressed(&scan, PACKET_ZLIB, packet.data.body);
        else
            take_packet(&scan, &packet);
        trace->has_zlib |= packet.data.number == PACKET_ZLIB;
        trace->has_zstd |= packet.data.number == PACKET_ZSTD;
    }
    take_frames(&scan);
    trace->recording.cut |= trace->store.in->unpacker_failed;
    read_cache_free(&scan.cache);
    map_free(&scan.machine_places);
    for (size_t i = 0; i < scan.sequences.count; i++)
        sequence_state_free(scan.sequences.items[i].state);
    array_free(&scan.sequences);
    map_free(&scan.sequence_places);
    array_free(&scan.frames);
}
