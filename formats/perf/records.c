/* Walks the records of a file, and decides when those that are held can be released. */
#include "common/base/cursor.h"
#include "common/io/lines.h"
#include "formats/perf/file.h"

enum {
    UPDATE_NAME = 2,
    /* With this much held and no round in sight, the rest of the file is surveyed instead. */
    HELD_WITHOUT_ROUNDS_MAX = 16 << 20,
    SURVEY_STEP = 256 << 10,
    TEXT_SNIFF_SIZE = 64,
};

static const struct finding_kind UNREADABLE_RECORDS = {
    "unreadable_tails", SEVERITY_DAMAGE, "places where the records stop making sense",
    "all before was kept, and all after is missing"};
static const struct finding_kind HARDWARE_TRACE = {
    "hardware_trace", SEVERITY_NOTICE, "blocks of hardware trace (Intel PT, CoreSight, SPE)",
    "they are not decoded; 'perf inject --itrace' turns them into samples"};

enum step {
    STEP_RECORD,
    STEP_END,
    STEP_CUT,
    STEP_NONSENSE,
};

struct walk {
    struct perf_file *file;
    struct input *in;
    uint64_t end;
    bool unpacked; /* the input is what the compressed records hold */
    bool has_rounds;
    /* From a survey: the earliest time at or after each SURVEY_STEP from `survey_start`. */
    ARRAY(uint64_t) horizons;
    uint64_t survey_start;
    size_t next_horizon;

    /* The current record; its bytes are good until the input is next filled. */
    struct span record;
    uint64_t offset;
    uint32_t type;
    uint64_t payload; /* bytes that follow it, beyond its size */
};

/* `perf record -o - 2>&1` ends with perf's own messages. */
static bool is_at_messages(struct input *in)
{
    const struct span rest = input_peek(in, TEXT_SNIFF_SIZE);

    return span_until_nul(rest).length == rest.length && looks_like_text(rest);
}

static enum step next_record(struct walk *walk)
{
    struct input *in = walk->in;
    const bool big_endian = walk->file->big_endian;

    walk->offset = input_offset(in);
    if (walk->offset >= walk->end)
        return STEP_END;

    const size_t available = input_fill(in, PERF_HEADER_SIZE);

    if (available < PERF_HEADER_SIZE)
        return available == 0 && walk->end == UINT64_MAX ? STEP_END : STEP_CUT;

    const size_t size = load_u16(input_data(in) + 6, big_endian);

    walk->type = load_u32(input_data(in), big_endian);
    if (size < PERF_HEADER_SIZE || walk->type >= PERF_TYPE_LIMIT || size > walk->end - walk->offset)
        return walk->end == UINT64_MAX && is_at_messages(in) ? STEP_END : STEP_NONSENSE;
    if (input_fill(in, size) < size)
        return STEP_CUT;
    walk->record = span_of_bytes(input_data(in), size);
    walk->payload = 0;
    if (walk->type == PERF_TRACING_DATA || walk->type == PERF_AUXTRACE) {
        struct cursor body = cursor_over(span_after(walk->record, PERF_HEADER_SIZE), big_endian);

        walk->payload = cursor_sized(&body, walk->type == PERF_AUXTRACE ? 8 : 4);
        if (walk->payload > walk->end - walk->offset - size)
            return STEP_NONSENSE;
    }
    input_skip(in, size);
    return STEP_RECORD;
}

static void survey(struct walk *walk)
{
    input_make_seekable(walk->in);
    walk->survey_start = input_offset(walk->in);
    array_push(&walk->horizons, UINT64_MAX);
    while (next_record(walk) == STEP_RECORD) {
        const uint64_t time = perf_session_time_of(walk->file->session, walk->record);

        while (walk->horizons.count <= (walk->offset - walk->survey_start) / SURVEY_STEP)
            array_push(&walk->horizons, UINT64_MAX);
        if (time > 0)
            *array_last(&walk->horizons) = min_u64(*array_last(&walk->horizons), time);
        input_discard(walk->in, walk->payload);
    }
    for (size_t i = walk->horizons.count - 1; i-- > 0;)
        walk->horizons.items[i] = min_u64(walk->horizons.items[i], walk->horizons.items[i + 1]);
    input_seek(walk->in, walk->survey_start);
}

/*
 * Old files and simpleperf's have no rounds, and those of a compressed file are outside its data.
 */
static void release_without_rounds(struct walk *walk)
{
    struct perf_session *session = walk->file->session;

    if (walk->horizons.count == 0 && session->queue.held > HELD_WITHOUT_ROUNDS_MAX)
        survey(walk);
    if (walk->horizons.count == 0)
        return;

    const uint64_t step = (input_offset(walk->in) - walk->survey_start) / SURVEY_STEP;

    if (step >= walk->next_horizon && step < walk->horizons.count) {
        perf_session_release(session, walk->horizons.items[step]);
        walk->next_horizon = (size_t)step + 1;
    }
}

static void take_attr(struct perf_file *file, struct span body)
{
    struct cursor cursor = cursor_over(body, file->big_endian);

    cursor_u32(&cursor);

    const uint32_t stated = cursor_u32(&cursor);
    const size_t size = (size_t)min_u64(stated > 0 ? stated : 64, body.length);

    perf_read_ids(file, perf_events_add(&file->session->events, (struct span){body.data, size}),
                  span_after(body, size));
}

static void take_update(struct perf_file *file, struct cursor *body)
{
    struct perf_events *events = &file->session->events;
    const uint64_t kind = cursor_u64(body);
    const uint32_t index = map_get(&events->by_id, cursor_u64(body));

    if (kind == UPDATE_NAME && body->left > 0)
        perf_events_set_name(events, index, span_until_nul(cursor_bytes(body, body->left)));
}

/* The records that perf itself adds. */
static void take_own_record(struct walk *walk)
{
    struct perf_file *file = walk->file;
    const struct span bytes = span_after(walk->record, PERF_HEADER_SIZE);
    struct cursor body = cursor_over(bytes, file->big_endian);

    if (walk->type == PERF_FINISHED_ROUND && !packed_has_pieces(&file->packed)) {
        walk->has_rounds = true;
        perf_session_end_round(file->session);
    } else if ((walk->type == PERF_COMPRESSED || walk->type == PERF_COMPRESSED2) &&
               !walk->unpacked) {
        packed_add(
            &file->packed,
            cursor_bytes(&body, walk->type == PERF_COMPRESSED2 ? cursor_u64(&body) : body.left));
    } else if (walk->type == PERF_ATTR) {
        take_attr(file, bytes);
    } else if (walk->type == PERF_EVENT_TYPE) {
        perf_read_old_names(file, bytes);
    } else if (walk->type == PERF_EVENT_UPDATE) {
        take_update(file, &body);
    } else if (walk->type == PERF_BUILD_ID) {
        perf_read_build_ids(file, walk->record, walk->offset);
    } else if (walk->type == PERF_FEATURE) {
        const uint64_t feature = cursor_u64(&body);

        perf_read_feature(file, feature, span_of_bytes(body.at, body.left), walk->offset);
    } else if (walk->type == PERF_TRACING_DATA) {
        perf_read_tracing_data(
            file, input_peek(walk->in, (size_t)min_u64(walk->payload, INT32_MAX)), walk->offset);
    } else if (walk->type == PERF_AUXTRACE) {
        findings_add(&file->writer->findings, &HARDWARE_TRACE, 1, NULL);
    }
    if (body.overrun)
        findings_add(&file->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                     "first at offset %" PRIu64, walk->offset);
}

static void walk_records(struct walk walk)
{
    struct perf_file *file = walk.file;
    enum step step;

    while ((step = next_record(&walk)) == STEP_RECORD) {
        if (walk.type < PERF_ATTR)
            perf_session_take(file->session, walk.record, walk.offset);
        else
            take_own_record(&walk);
        if (walk.payload > 0 && input_discard(walk.in, walk.payload) < walk.payload) {
            step = STEP_CUT;
            break;
        }
        if (!walk.has_rounds && (walk.unpacked || !packed_has_pieces(&file->packed)))
            release_without_rounds(&walk);
    }
    if (step != STEP_END && !file->cut)
        findings_add(&file->writer->findings,
                     step == STEP_CUT ? &FINDING_CUT_FILE : &UNREADABLE_RECORDS, 1,
                     "at offset %" PRIu64 "%s", walk.offset,
                     walk.unpacked ? " of the unpacked records" : "");
    file->cut |= step != STEP_END;
    array_free(&walk.horizons);
}

void perf_read_records(struct perf_file *file, struct input *in, uint64_t end)
{
    walk_records((struct walk){file, in, .end = end});
    if (!packed_has_pieces(&file->packed))
        return;

    struct input *unpacked = packed_open(&file->packed, file->name);

    walk_records((struct walk){file, unpacked, UINT64_MAX, .unpacked = true});

    const uint64_t offset = input_offset(unpacked);

    if (!packed_close(&file->packed, unpacked) && !file->cut)
        findings_add(&file->writer->findings, &UNREADABLE_RECORDS, 1,
                     "at offset %" PRIu64 " of the unpacked records, where zstd gave up", offset);
}
