#include "formats/uboot/recording.h"

#include "common/base/sorted.h"
#include "formats/uboot/bounds.h"
#include "formats/uboot/relocation.h"

enum {
    BATCH = 1024,
    CPU = 0,
    PID = 1,
    RECENT_BITS = 13,
    READ_AHEAD = 2048, /* bytes: a mapped file is not in the cache */
};

static const struct finding_kind ZERO_RECORDS = {"zero_records", SEVERITY_DAMAGE,
                                                 "all-zero records",
                                                 "the tracing hook was re-entered, by an interrupt "
                                                 "or a traced timer, so calls are missing; look "
                                                 "for 'recursion detected' on the console"};
static const struct finding_kind RELOCATED = {
    "relocated_records", SEVERITY_NOTE, "records corrected for relocation",
    "U-Boot logged them after it moved and before it allowed for that; no number changes"};

void recording_begin(struct recording *recording, const struct uboot_source *source,
                     uint64_t text_base)
{
    const struct uboot_layout *layout = source->layout;
    struct writer *writer = source->writer;

    *recording = (struct recording){source, repair_new(writer), .clock.mask = UBOOT_TIME_MASK};
    recording->recent = allocate_resident((size_t)1 << RECENT_BITS, sizeof *recording->recent);
    /* The key 0 belongs in the first place and no other, and 1 not in that. */
    recording->recent[0].key = 1;
    writer_fact(writer, "source", "U-Boot trace");
    writer_fact(writer, "format", "uboot");
    writer_fact(writer, "layout", "%" PRIu32 "-byte header (%s), %s-endian", layout->header_size,
                layout->releases, layout->big_endian ? "big" : "little");
    writer_fact(writer, "clock", "microseconds, 30 bits");
    if (!uboot_layout_is_old(layout))
        writer_fact(writer, "text_base", "0x%" PRIx64, text_base);
    recording->frames.writer = writer;
    recording->frames.module =
        writer_module(writer, &(struct module){MODULE_IMAGE, text_base, layout->granule,
                                               .path = span_of("u-boot")});
    recording->thread = writer_thread(writer, PID, PID, span_of("u-boot"));
}

static void move_entries(const struct recording *recording, struct recent_site *recent)
{
    if (recent->entries > 0)
        recording->logged.items[recent->site].entries += recent->entries;
    recent->entries = 0;
}

static void move_all_entries(const struct recording *recording)
{
    for (size_t i = 0; i < (size_t)1 << RECENT_BITS; i++)
        move_entries(recording, &recording->recent[i]);
}

void recording_end(struct recording *recording)
{
    move_all_entries(recording);
    uboot_mark_bounds(recording);
    repair_finish(recording->repair);
    frame_table_free(&recording->frames);
    map_free(&recording->sites);
    array_free(&recording->logged);
    array_free(&recording->listed);
    free(recording->recent);
}

/* Offsets are even, so the key's lowest bit is free to tell an orphan's site from an entry's. */
static ALWAYS_INLINE uint32_t site_of(struct recording *recording, struct uboot_call call)
{
    const bool orphan = call.kind == UBOOT_EXIT;
    const uint64_t key = pair_key(call.function, call.caller | orphan);
    struct writer *writer = recording->source->writer;
    const uint32_t site = map_find_or_add(&recording->sites, key, writer->part.sites);

    if (site != writer->part.sites)
        return site;

    const uint32_t function =
        frame_table_id(&recording->frames, orphan ? FRAME_LEFT : FRAME_FUNCTION, call.function);

    array_push(&recording->logged, (struct logged_site){function, 0});
    return writer_site(writer, function,
                       frame_table_id(&recording->frames, FRAME_RETURN, call.caller));
}

void recording_add_count(struct recording *recording, uint32_t function, uint32_t calls)
{
    const uint32_t frame = frame_table_id(&recording->frames, FRAME_FUNCTION, function);

    array_extend(&recording->listed, (size_t)frame + 1);
    recording->listed.items[frame] += calls;
    writer_count(recording->source->writer, frame, calls);
}

bool uboot_gaps_touch(struct uboot_gaps gaps, uint64_t offset, size_t size)
{
    const size_t passed = sorted_count_up_to(gaps.ranges, gaps.count, end, offset);

    return passed < gaps.count && gaps.ranges[passed].start < offset + size;
}

/* Whether an entry that has just been made is at the depth where exits are not logged. */
static bool lacks_exit(struct recording *recording)
{
    const struct read_options *options = recording->source->options;

    if (!options->has_depth_limit)
        return depth_limit_enter(&recording->limit);
    return options->depth_limit > 0 &&
           repair_depth(recording->repair, recording->thread) >= options->depth_limit;
}

static void take_call(struct recording *recording, struct uboot_call call, uint64_t offset)
{
    struct repair *repair = recording->repair;
    const struct moment moment = {repair_clock(repair, &recording->clock, call.time, offset),
                                  recording->thread, CPU};

    if (call.kind == UBOOT_ENTER) {
        const uint32_t site = site_of(recording, call);

        repair_enter(repair, moment, call.function, site);
        recording->logged.items[site].entries++;
        log_end_enter(&recording->end);
        if (lacks_exit(recording)) {
            repair_close(repair, moment,
                         (struct call){.repair = REPAIR_LOST, .bound = BOUND_NO_EXIT});
            log_end_lose_exit(&recording->end);
        }
    } else {
        log_end_exit(&recording->end);
        recording->limit.level--;
        if (!repair_exit(repair, moment, call.function))
            repair_orphan(repair, moment, site_of(recording, call));
    }
}

/* Each record is looked at once, however often this is called. */
static void correct_relocation(struct recording *recording, size_t available)
{
    const struct uboot_source *source = recording->source;
    const size_t ahead = (size_t)min_u64(available, RELOCATION_LOOK_AHEAD);
    const size_t seen =
        (size_t)(max_u64(recording->relocation_sought, recording->records) - recording->records);
    const struct uboot_relocation found =
        relocation_correct(input_data(source->in), seen, ahead, source->layout->big_endian);

    recording->relocation_sought = recording->records + ahead - 1;
    if (found.records > 0)
        recording->relocation_record = recording->records + found.pair;
    findings_add(&source->writer->findings, &RELOCATED, found.records, "moved by 0x%" PRIx32,
                 found.distance);
}

/* The next record, whatever it is. `available` are in the buffer; `left` are in the chunk. */
static void take_record(struct recording *recording, size_t available, uint64_t left)
{
    const struct uboot_source *source = recording->source;
    const struct uboot_layout *layout = source->layout;
    const uint64_t offset = input_offset(source->in);
    struct findings *findings = &source->writer->findings;

    correct_relocation(recording, available);
    if (recording->records == recording->relocation_record)
        log_end_forget_depth(&recording->end);

    const struct uboot_call call = uboot_call_at(input_data(source->in), layout->big_endian);

    if (source->gaps.count > 0 && uboot_gaps_touch(source->gaps, offset, UBOOT_CALL_SIZE))
        return;
    if (uboot_call_is_zero(call)) {
        findings_add(findings, &ZERO_RECORDS, 1, "first at offset %" PRIu64, offset);
    } else if (call.kind == UBOOT_TEXT_BASE && uboot_layout_is_old(layout)) {
        recording->limit.sought = recording->limit.known = false;
        log_end_forget_depth(&recording->end);
    } else if (call.kind > UBOOT_ENTER || ((call.function | call.caller) & 1) != 0) {
        findings_add(findings, &FINDING_GARBLED_RECORDS, 1, "first at offset %" PRIu64, offset);
    } else {
        if (uboot_layout_is_old(layout) && !source->options->has_depth_limit)
            depth_limit_learn(&recording->limit, source->in, layout, left);
        take_call(recording, call, offset);
    }
}

/* False if the site is new or has a long id, or the caller's offset is odd. */
static NEVER_INLINE bool cache_site(const struct recording *recording, struct recent_site *place,
                                    const uint8_t *record)
{
    const struct uboot_call call = uboot_call_at(record, recording->source->layout->big_endian);
    const uint32_t site = map_get(&recording->sites, pair_key(call.function, call.caller));

    if (site > SHORT_SITE_MAX || (call.caller & 1))
        return false;
    move_entries(recording, place);
    *place = (struct recent_site){load_u64(record, host_is_big_endian()), 0, (uint16_t)site};
    return true;
}

/*
 * The hot loop. Stops at the first record that is in any way unusual, or is not in `recent`, a
 * direct-mapped cache in front of the map. Returns that record, and sets `missed` if it is such.
 */
static ALWAYS_INLINE const uint8_t *take_cached_calls(struct fast_calls *fast,
                                                      struct recent_site *recent,
                                                      const uint8_t *record, const uint8_t *end,
                                                      bool big_endian, struct recent_site **missed)
{
    for (; record < end; record += UBOOT_CALL_SIZE) {
        const struct uboot_call call = uboot_call_at(record, big_endian);

        if (call.kind == UBOOT_EXIT) {
            if (!fast_calls_exit(fast, call.time, call.function))
                break;
            continue;
        }

        const uint64_t key = load_u64(record, host_is_big_endian());
        struct recent_site *site = recent + (key * HASH_MULTIPLIER >> (64 - RECENT_BITS));

        if (UNLIKELY(call.kind != UBOOT_ENTER))
            break;
        if (UNLIKELY(site->key != key)) {
            *missed = site;
            break;
        }
        if (!fast_calls_enter(fast, call.time, call.function, site->site))
            break;
        site->entries++;
        PREFETCH(record + READ_AHEAD);
    }
    return record;
}

/* An entry deeper than any before it takes the slow path, so the loop need not check for one. */
static ALWAYS_INLINE size_t take_fast_calls(struct recording *recording, size_t count,
                                            bool big_endian)
{
    struct repair *repair = recording->repair;
    const uint64_t deepest = repair_depth(repair, recording->thread) + recording->end.levels_below;
    struct fast_calls fast =
        fast_calls_open(repair, recording->thread, CPU, &recording->clock, count, deepest);
    const uint8_t *const first = input_data(recording->source->in);
    const uint8_t *record = first;
    struct recent_site *missed;

    do {
        missed = NULL;
        record = take_cached_calls(&fast, recording->recent, record,
                                   first + count * UBOOT_CALL_SIZE, big_endian, &missed);
    } while (missed && cache_site(recording, missed, record));
    fast_calls_close(repair, recording->thread, &recording->clock, fast);

    const size_t depth = repair_depth(repair, recording->thread);

    if (record > first)
        recording->end = (struct log_end){deepest - depth, depth == deepest};
    return (size_t)(record - first) / UBOOT_CALL_SIZE;
}

static size_t take_usual_records(struct recording *recording, size_t count)
{
    const struct uboot_source *source = recording->source;

    /* While the clock reads 0, an all-zero record looks like an exit. */
    if (uboot_layout_is_old(source->layout) || source->options->depth_limit > 0 ||
        source->gaps.count > 0 || recording->clock.reading == 0)
        return 0;
    return source->layout->big_endian ? take_fast_calls(recording, count, true)
                                      : take_fast_calls(recording, count, false);
}

uint64_t recording_read_calls(struct recording *recording, uint64_t count)
{
    struct input *in = recording->source->in;
    uint64_t left = count;
    bool unusual = false;

    recording->limit.sought = recording->limit.known;
    recording->relocation_sought = 0;
    while (left > 0) {
        /* Whole batches only, so that the stream does not depend on how the input arrives. */
        const size_t wanted = (size_t)min_u64(left, unusual ? RELOCATION_LOOK_AHEAD : BATCH);
        const size_t available =
            (size_t)min_u64(input_fill(in, wanted * UBOOT_CALL_SIZE) / UBOOT_CALL_SIZE, left);
        const size_t batch = (size_t)min_u64(available, BATCH);
        size_t taken = 1;

        if (available == 0)
            break;
        if (unusual)
            take_record(recording, available, left);
        else
            taken = take_usual_records(recording, batch);
        unusual = !unusual && taken < batch;
        input_skip(in, taken * UBOOT_CALL_SIZE);
        /* Before a count in the cache could wrap. */
        if (UNLIKELY((recording->records ^ (recording->records + taken)) >> 31))
            move_all_entries(recording);
        recording->records += taken;
        left -= taken;
    }
    return count - left;
}
