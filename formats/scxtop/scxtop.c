#include "formats/scxtop/scxtop.h"

#include "common/io/failure.h"
#include "formats/scxtop/framing.h"
#include "formats/scxtop/sorter.h"

#define MINUTE_NS UINT64_C(60000000000)
#define DAY_NS (MINUTE_NS * 60 * 24)

enum {
    /* How many later records a jump in time is checked against. */
    LOOK_AHEAD = 3
};

static const char DROPPED[] = "they were dropped, so counts are too low";

static const struct finding_kind UNKNOWN_TYPES = {
    "unknown_types", SEVERITY_DAMAGE, "records of an unknown type",
    "they were dropped; they are garbled, or from a scxtop later than 1.1.2"};
static const struct finding_kind BAD_SIZES = {
    "bad_sizes", SEVERITY_DAMAGE, "records with an impossible size",
    "the rest of the input was dropped; scxtop 1.1.0 has no sizes and needs -f scxtop"};
static const struct finding_kind BAD_TIMES = {"bad_times", SEVERITY_DAMAGE,
                                              "records with an impossible time", DROPPED};
static const struct finding_kind BAD_CPUS = {"bad_cpus", SEVERITY_DAMAGE,
                                             "records with an impossible CPU", DROPPED};
static const struct finding_kind BAD_STACKS = {"bad_stacks", SEVERITY_DAMAGE,
                                               "stacks of more than 127 frames",
                                               "their samples were kept without them"};
static const struct finding_kind UNENDED_COMMS = {"unended_comms", SEVERITY_NOTICE,
                                                  "task names without their NUL",
                                                  "all 16 bytes were taken as the name"};

struct softirq_times {
    uint64_t entry, exit;
};

struct scxtop_reading {
    struct input *in;
    struct findings *findings;
    struct scxtop_layout layout;
    struct scxtop_sorter sorter;
    bool has_time;
    uint64_t time;                        /* of the last record that was kept */
    bool dropping;                        /* the last record was dropped */
    ARRAY(struct softirq_times) softirqs; /* the last of each CPU */
};

/*
 * A time over a minute from the last one is wrong if most of the next three records jump back. One
 * record cannot decide, since it may be the garbled one. With no sound record after it, or a
 * dropped one before it, a time is wrong if it is over a day from the last.
 */
static bool has_outlying_time(struct scxtop_reading *reading, const struct scxtop_header *header)
{
    const uint64_t jump = distance_u64(header->time, reading->time);
    const bool forward = header->time > reading->time;
    unsigned seen = 0;
    unsigned returning = 0;
    struct scxtop_header next;

    if (jump <= MINUTE_NS)
        return false;
    if (reading->has_time && reading->dropping && jump > DAY_NS)
        return true;
    for (size_t ahead = header->size;
         seen < LOOK_AHEAD && scxtop_peek_header(reading->in, reading->layout, ahead, &next) &&
         next.flaw == SCXTOP_SOUND;
         ahead += next.size) {
        seen++;
        returning += distance_u64(next.time, header->time) > MINUTE_NS &&
                     (next.time < header->time) == forward;
    }
    return seen > 0 ? 2 * returning > seen : reading->has_time && jump > DAY_NS;
}

static bool has_impossible_softirq(const struct scxtop_reading *reading,
                                   const struct scxtop_header *header)
{
    if (header->type != SCXTOP_SOFTIRQ)
        return false;

    const uint8_t *record = input_data(reading->in);
    const uint64_t entry = load_u64(record + SCXTOP_AT_ENTRY_TIME, reading->layout.big_endian);
    const uint64_t exit = load_u64(record + SCXTOP_AT_EXIT_TIME, reading->layout.big_endian);

    return entry > exit || exit > TIME_MAX || distance_u64(exit, header->time) > MINUTE_NS;
}

/* Tells later stages not to measure across a record, if it may have been a switch or a wake-up. */
static void note_loss(struct scxtop_reading *reading, const struct scxtop_header *header)
{
    const bool type_holds = header->flaw != SCXTOP_BAD_SIZE && header->flaw != SCXTOP_BAD_TYPE;
    const bool time_holds = distance_u64(header->time, reading->time) <= MINUTE_NS;

    if (!type_holds || scxtop_is_scheduling(header->type))
        scxtop_sorter_add_loss(&reading->sorter, time_holds ? header->time : reading->time);
}

/* Only its size says where a record ends, so nothing after a bad one can be found for certain. */
static void skip_rest(struct input *in)
{
    for (size_t held; (held = input_fill(in, SCXTOP_RECORD_SIZE + 1)) > SCXTOP_RECORD_SIZE;)
        input_skip(in, held - SCXTOP_RECORD_SIZE);
    failure_check_rest(in, FAILED_BPF, SCXTOP_RECORD_SIZE);
    input_skip(in, input_fill(in, 1));
}

static void drop(struct scxtop_reading *reading, const struct scxtop_header *header)
{
    const struct {
        const struct finding_kind *kind;
        const char *member;
        uint64_t value;
    } flaws[] = {
        [SCXTOP_BAD_SIZE] = {&BAD_SIZES, "size", header->size},
        [SCXTOP_BAD_TYPE] = {&UNKNOWN_TYPES, "type", header->type},
        [SCXTOP_BAD_TIME] = {&BAD_TIMES, "time", header->time},
        [SCXTOP_BAD_CPU] = {&BAD_CPUS, "CPU", header->cpu},
    };

    findings_add(reading->findings, flaws[header->flaw].kind, 1,
                 "first at offset %" PRIu64 ", %s %" PRIu64, input_offset(reading->in),
                 flaws[header->flaw].member, flaws[header->flaw].value);
    note_loss(reading, header);
    reading->dropping = true;
    if (header->flaw == SCXTOP_BAD_SIZE)
        skip_rest(reading->in);
    else
        input_skip(reading->in, header->size);
}

static void check_comms(struct scxtop_reading *reading, const struct scxtop_type *type)
{
    for (const struct scxtop_member *member = type->members; member->name; member++) {
        const size_t offset = scxtop_offset(reading->layout, member);

        if (member->kind == SCXTOP_COMM &&
            !memchr(input_data(reading->in) + offset, 0, SCXTOP_COMM_SIZE))
            findings_add(reading->findings, &UNENDED_COMMS, 1, "first at offset %" PRIu64,
                         input_offset(reading->in) + offset);
    }
}

/* The bytes of one of a sample's stacks. An impossible depth is made 0. */
static size_t check_stack(struct scxtop_reading *reading, size_t depth_offset)
{
    uint8_t *at = input_data(reading->in) + depth_offset;
    const uint32_t depth = load_u32(at, reading->layout.big_endian);

    if (depth <= SCXTOP_STACK_MAX)
        return depth * sizeof(uint64_t);
    findings_add(reading->findings, &BAD_STACKS, 1, "first at offset %" PRIu64 ", size %" PRIu32,
                 input_offset(reading->in) + depth_offset, depth);
    memset(at, 0, sizeof depth);
    return 0;
}

/* Most of a sample is unused frames, which need not wait in the sorter. Returns its new size. */
static size_t pack_sample(struct scxtop_reading *reading)
{
    uint8_t *record = input_data(reading->in);
    const size_t kernel_end = SCXTOP_AT_KERNEL_STACK + check_stack(reading, SCXTOP_AT_KERNEL_DEPTH);
    const size_t user_size = check_stack(reading, SCXTOP_AT_USER_DEPTH);

    memmove(record + kernel_end, record + SCXTOP_AT_USER_STACK, user_size);
    return kernel_end + user_size;
}

/*
 * Outside tracing mode scxtop notes only some entries, but sends every exit, with the time of the
 * last entry that it noted on that CPU, or 0.
 */
static void keep_softirq(struct scxtop_reading *reading, uint32_t cpu, struct span record)
{
    const uint8_t *bytes = input_data(reading->in);
    const uint64_t entry = load_u64(bytes + SCXTOP_AT_ENTRY_TIME, reading->layout.big_endian);
    const uint64_t exit = load_u64(bytes + SCXTOP_AT_EXIT_TIME, reading->layout.big_endian);

    array_extend(&reading->softirqs, (size_t)cpu + 1);

    struct softirq_times *last = &reading->softirqs.items[cpu];
    const bool stale = entry == 0 || entry == last->entry || exit - entry > MINUTE_NS ||
                       (entry < last->exit && last->exit < exit);

    *last = (struct softirq_times){entry, exit};
    if (!stale)
        scxtop_sorter_add(&reading->sorter, SCXTOP_SOFTIRQ_ENTRY, entry, record);
    scxtop_sorter_add(&reading->sorter, stale ? SCXTOP_SOFTIRQ_LONE_EXIT : SCXTOP_SOFTIRQ, exit,
                      record);
}

static void keep(struct scxtop_reading *reading, const struct scxtop_header *header)
{
    const struct scxtop_type *type = &SCXTOP_TYPES[header->type];
    const uint8_t *bytes = input_data(reading->in);
    const struct span record = span_of_bytes(
        bytes, header->type == SCXTOP_PERF_SAMPLE ? pack_sample(reading) : type->size);

    check_comms(reading, type);
    if (header->type == SCXTOP_SOFTIRQ)
        keep_softirq(reading, header->cpu, record);
    else
        scxtop_sorter_add(&reading->sorter, header->type, header->time, record);
    reading->time = header->time;
    reading->has_time = true;
    reading->dropping = false;
    input_skip(reading->in, header->size);
}

/* False at the end of the input, and before a record that is cut. */
static bool read_record(struct scxtop_reading *reading)
{
    struct input *in = reading->in;
    struct scxtop_header header;

    if (!scxtop_peek_header(in, reading->layout, 0, &header))
        return false;
    if (!reading->layout.sized)
        scxtop_refuse_sized(in, reading->layout);
    if (header.flaw == SCXTOP_SOUND && scxtop_contains_next(in, reading->layout, &header))
        header.flaw = SCXTOP_BAD_SIZE;
    if (header.flaw != SCXTOP_BAD_SIZE && input_fill(in, header.size) < header.size) {
        note_loss(reading, &header);
        return false;
    }
    if (header.flaw == SCXTOP_SOUND &&
        (has_outlying_time(reading, &header) || has_impossible_softirq(reading, &header)))
        header.flaw = SCXTOP_BAD_TIME;
    if (header.flaw == SCXTOP_SOUND)
        keep(reading, &header);
    else
        drop(reading, &header);
    return true;
}

static void read_records(struct input *in, struct writer *writer, bool sized)
{
    const struct scxtop_layout layout = scxtop_identify(in, sized);
    struct scxtop_events events = scxtop_events_start(writer, layout);
    struct scxtop_reading reading = {in, &writer->findings, layout, .sorter.events = &events};

    writer_fact(writer, "source", "scxtop records");
    writer_fact(writer, "format", "%s", sized ? SCXTOP_SIZED_READER.name : SCXTOP_READER.name);
    writer_fact(writer, "layout", "%s records, %s-endian", sized ? "sized" : "2096-byte",
                layout.big_endian ? "big" : "little");
    while (read_record(&reading))
        continue;
    failure_check_rest(in, FAILED_BPF, SCXTOP_RECORD_SIZE);

    const size_t left = input_fill(in, 1);

    if (left > 0)
        findings_add(reading.findings, &FINDING_CUT_FILE, 1,
                     "%zu bytes into the record at offset %" PRIu64, left, input_offset(in));
    if (left > 0 && left < SCXTOP_HEADER_SIZE)
        scxtop_sorter_add_loss(&reading.sorter, reading.time);
    scxtop_sorter_finish(&reading.sorter);
    array_free(&reading.softirqs);
    scxtop_events_free(&events);
}

static void read_fixed(struct input *in, struct writer *writer, const struct read_options *options)
{
    (void)options;
    read_records(in, writer, false);
}

static void read_sized(struct input *in, struct writer *writer, const struct read_options *options)
{
    (void)options;
    read_records(in, writer, true);
}

const struct reader SCXTOP_READER = {"scxtop", CONTENT_OTHER_BINARY, read_fixed};
const struct reader SCXTOP_SIZED_READER = {"scxtop-sized", CONTENT_OTHER_BINARY, read_sized};
