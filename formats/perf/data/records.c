/* Walks the records of a file, and decides when those that are held can be released. */
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/cursor.h"
#include "common/source/mapped_file.h"
#include "formats/perf/data/file.h"
#include "formats/perf/data/walk.h"

enum {
    UPDATE_NAME = 2,
    /* If this much is held and no round has ended, the rest of the file is prescanned for times. */
    HELD_WITHOUT_ROUNDS_MAX = 16 << 20,
    PRESCAN_BLOCK = 256 << 10,
    /* How much of a pipe is held back for a CPU that may yet report a loss. */
    HELD_FOR_QUIET_CPUS_MAX = 16 << 20,
};

static const struct finding_kind UNREADABLE_RECORDS = {
    "unreadable_tails", SEVERITY_DAMAGE, "places where the records stop making sense",
    "all before was kept, and all after is missing"};
static const struct finding_kind HARDWARE_TRACE = {
    "hardware_trace", SEVERITY_NOTICE, "blocks of hardware trace (Intel PT, CoreSight, SPE)",
    "they are not decoded; 'perf inject --itrace' turns them into samples"};

struct file_walk {
    struct perf_file *file;
    struct record_walk at;
    bool unpacked; /* the input is what the compressed records hold */
    bool has_rounds;
    uint64_t whole_until; /* the rounds so far show that no earlier record can come */
    bool knows_switches;
    uint32_t switches; /* the event that records context switches, or NONE */
    /* From a prescan: the earliest time at or after each PRESCAN_BLOCK from `prescan_start`. */
    ARRAY(uint64_t) earliest_times;
    uint64_t prescan_start;
    size_t next_block;
};

/* The event that records context switches; NULL if there is none, or all gaps are known. */
static const struct perf_event *switches_needing_gaps(struct file_walk *walk)
{
    const struct perf_session *session = walk->file->session;

    if (!walk->knows_switches && session->newest > 0) {
        walk->switches = perf_events_find_switches(&session->events);
        walk->knows_switches = true;
    }
    return !walk->knows_switches || walk->switches == NONE || session->unobserved.is_finished
               ? NULL
               : &session->events.list.items[walk->switches];
}

static bool is_known_cut(const struct perf_file *file)
{
    return file->cut || file->unfinished || file->packed.cut;
}

/* perf's rounds do not cover buffers in overwrite mode, which it reads last. */
static bool ends_round(const struct file_walk *walk, uint32_t type)
{
    return type == PERF_FINISHED_ROUND && !packed_has_pieces(&walk->file->packed) &&
           !walk->file->session->events.has_overwritten;
}

/* Moves to the end of the records. False if it stopped sooner, at a loss or at damage. */
static bool is_rest_whole(struct record_walk ahead)
{
    for (;;) {
        record_walk_skip_to_loss(&ahead);

        const enum record_step step = record_walk_next(&ahead);

        if (step != STEP_RECORD)
            return step == STEP_END;
        if (ahead.type == PERF_LOST || ahead.type == PERF_LOST_SAMPLES ||
            input_discard(ahead.in, ahead.payload) < ahead.payload)
            return false;
    }
}

/* Returns the time up to which the file has every record. */
static uint64_t preview_rest(const struct file_walk *walk)
{
    struct perf_session *session = walk->file->session;
    struct record_walk ahead = walk->at;
    uint64_t whole_until = walk->whole_until;
    uint64_t round_limit = walk->has_rounds ? session->newest : 0;
    uint64_t newest = session->newest;
    enum record_step step;

    while ((step = record_walk_next(&ahead)) == STEP_RECORD) {
        newest = max_u64(newest, perf_session_preview(session, ahead.record));
        if (ends_round(walk, ahead.type)) {
            whole_until = round_limit;
            round_limit = newest;
        }
        if (input_discard(ahead.in, ahead.payload) < ahead.payload)
            return whole_until;
    }
    return step != STEP_END || is_known_cut(walk->file) ? whole_until : TIME_MAX;
}

/*
 * A gap must be written where it begins, but the file reveals it only later. So the rest of the
 * file is read ahead: first only the record headers, and then in full if there is any gap.
 */
static void find_gaps_ahead(struct file_walk *walk, const struct perf_event *switches)
{
    struct unobserved *unobserved = &walk->file->session->unobserved;
    const uint64_t start = input_offset(walk->at.in);
    const bool is_plain = !is_known_cut(walk->file) &&
                          !unobserved_needs_all_records(unobserved, switches) &&
                          is_rest_whole(walk->at);

    input_seek(walk->at.in, start);
    unobserved_finish(unobserved, switches, is_plain ? TIME_MAX : preview_rest(walk));
    input_seek(walk->at.in, start);
}

/*
 * A pipe cannot be read ahead, so records are held until every CPU has reported up to their time.
 */
static void end_round_of_pipe(struct perf_session *session, const struct perf_event *switches)
{
    if (session->queue.held > HELD_FOR_QUIET_CPUS_MAX)
        unobserved_check_cpus(&session->unobserved, switches);
    perf_session_end_round_holding(
        session, unobserved_known_until(&session->unobserved, switches, session->round_limit),
        HELD_FOR_QUIET_CPUS_MAX);
}

static void end_round(struct file_walk *walk)
{
    struct perf_session *session = walk->file->session;
    const struct perf_event *switches = switches_needing_gaps(walk);
    const bool releases = session->round_limit > walk->whole_until;

    walk->has_rounds = true;
    walk->whole_until = session->round_limit;
    if (switches && !walk->at.in->seekable) {
        end_round_of_pipe(session, switches);
        return;
    }
    if (switches && releases && !unobserved_all_cpus_reach(&session->unobserved, walk->whole_until))
        find_gaps_ahead(walk, switches);
    perf_session_end_round(session);
}

static void prescan(struct file_walk *walk)
{
    const struct perf_event *switches = switches_needing_gaps(walk);

    input_make_seekable(walk->at.in);
    if (switches)
        find_gaps_ahead(walk, switches);
    walk->prescan_start = input_offset(walk->at.in);
    array_push(&walk->earliest_times, UINT64_MAX);
    while (record_walk_next(&walk->at) == STEP_RECORD) {
        const uint64_t time = perf_session_time_of(walk->file->session, walk->at.record);

        while (walk->earliest_times.count <=
               (walk->at.offset - walk->prescan_start) / PRESCAN_BLOCK)
            array_push(&walk->earliest_times, UINT64_MAX);
        if (time > 0)
            *array_last(&walk->earliest_times) = min_u64(*array_last(&walk->earliest_times), time);
        input_discard(walk->at.in, walk->at.payload);
    }
    for (size_t i = walk->earliest_times.count - 1; i-- > 0;)
        walk->earliest_times.items[i] =
            min_u64(walk->earliest_times.items[i], walk->earliest_times.items[i + 1]);
    input_seek(walk->at.in, walk->prescan_start);
}

/*
 * Old files and simpleperf's have no rounds, and those of a compressed file are outside its data.
 */
static void release_without_rounds(struct file_walk *walk)
{
    struct perf_session *session = walk->file->session;

    if (walk->earliest_times.count == 0 && session->queue.held > HELD_WITHOUT_ROUNDS_MAX)
        prescan(walk);
    if (walk->earliest_times.count == 0)
        return;

    const uint64_t block = (input_offset(walk->at.in) - walk->prescan_start) / PRESCAN_BLOCK;

    if (block >= walk->next_block && block < walk->earliest_times.count) {
        perf_session_release(session, walk->earliest_times.items[block]);
        walk->next_block = (size_t)block + 1;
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
static void take_own_record(struct file_walk *walk)
{
    struct perf_file *file = walk->file;
    const struct span bytes = span_after(walk->at.record, PERF_HEADER_SIZE);
    struct cursor body = cursor_over(bytes, file->big_endian);

    if (ends_round(walk, walk->at.type)) {
        end_round(walk);
    } else if ((walk->at.type == PERF_COMPRESSED || walk->at.type == PERF_COMPRESSED2) &&
               !walk->unpacked) {
        packed_add(
            &file->packed,
            cursor_bytes(&body, walk->at.type == PERF_COMPRESSED2 ? cursor_u64(&body) : body.left));
    } else if (walk->at.type == PERF_ATTR) {
        take_attr(file, bytes);
    } else if (walk->at.type == PERF_EVENT_TYPE) {
        perf_read_old_names(file, bytes);
    } else if (walk->at.type == PERF_EVENT_UPDATE) {
        take_update(file, &body);
    } else if (walk->at.type == PERF_BUILD_ID) {
        perf_read_build_ids(file, walk->at.record, walk->at.offset);
    } else if (walk->at.type == PERF_FEATURE) {
        const uint64_t feature = cursor_u64(&body);

        perf_read_feature(file, feature, span_of_bytes(body.at, body.left), walk->at.offset);
    } else if (walk->at.type == PERF_TRACING_DATA) {
        const uint32_t size = cursor_u32(&body);

        perf_read_tracing_data(file,
                               walk->at.payload > 0
                                   ? perf_peek_description(file, walk->at.in, walk->at.payload, 0)
                                   : cursor_bytes(&body, size),
                               walk->at.offset);
    } else if (walk->at.type > SIMPLEPERF_TYPES) {
        simpleperf_read_record(file, walk->at.type, walk->at.in, walk->at.payload);
    } else if (walk->at.type == PERF_AUXTRACE) {
        findings_add(&file->writer->findings, &HARDWARE_TRACE, 1, NULL);
    }
    if (body.overrun)
        findings_add(&file->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                     "first at offset %" PRIu64, walk->at.offset);
}

static void walk_records(struct file_walk walk)
{
    struct perf_file *file = walk.file;
    enum record_step step;

    while ((step = record_walk_next(&walk.at)) == STEP_RECORD) {
        if (walk.at.type < PERF_ATTR)
            perf_session_take(file->session, walk.at.record, walk.at.offset);
        else
            take_own_record(&walk);
        if (walk.at.payload > 0 && input_discard(walk.at.in, walk.at.payload) < walk.at.payload) {
            step = STEP_CUT;
            break;
        }
        if (!walk.has_rounds && (walk.unpacked || !packed_has_pieces(&file->packed)))
            release_without_rounds(&walk);
    }
    if (step != STEP_END && !file->cut)
        findings_add(&file->writer->findings,
                     step == STEP_CUT ? &FINDING_CUT_FILE : &UNREADABLE_RECORDS, 1,
                     "at offset %" PRIu64 "%s", walk.at.offset,
                     walk.unpacked ? " of the unpacked records" : "");
    file->cut |= step != STEP_END;

    const struct perf_event *switches = switches_needing_gaps(&walk);

    if (switches && (walk.unpacked || !packed_has_pieces(&file->packed)))
        unobserved_finish(&file->session->unobserved, switches,
                          is_known_cut(file) ? walk.whole_until : TIME_MAX);
    array_free(&walk.earliest_times);
}

void perf_read_records(struct perf_file *file, struct input *in, uint64_t end)
{
    struct stat status;

    if (fstat(in->fd, &status) == 0 && S_ISREG(status.st_mode))
        file->session->written = clock_nanoseconds(status.st_mtim);
    file->session->created = file_birth(in->fd);
    walk_records((struct file_walk){file, .at = {in, file->big_endian, .end = end}});
    if (!packed_has_pieces(&file->packed))
        return;

    struct input *unpacked = packed_open(&file->packed, file->name);

    walk_records((struct file_walk){
        file, {unpacked, file->big_endian, .end = UINT64_MAX}, .unpacked = true});

    const uint64_t offset = input_offset(unpacked);

    if (!packed_close(&file->packed, unpacked) && !file->cut)
        findings_add(&file->writer->findings, &UNREADABLE_RECORDS, 1,
                     "at offset %" PRIu64 " of the unpacked records, where zstd gave up", offset);
}
