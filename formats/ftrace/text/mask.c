#include "formats/ftrace/text/mask.h"

#include "formats/encoding/text/scan.h"
#include "formats/ftrace/text/line.h"
#include "formats/ftrace/text/source.h"
#include "formats/linux/tracepoint/pattern.h"

struct mask_search {
    struct text_masks masks;
    struct map seen; /* by recording and CPU */
    uint32_t recording;
    bool has_records;
    struct cpu_mask mask; /* of that recording, in the second pass */
};

static struct recording_cpus *current(struct mask_search *search)
{
    array_extend(&search->masks.recordings, (size_t)search->recording + 1);
    return &search->masks.recordings.items[search->recording];
}

static bool lacks_cpus(const struct recording_cpus *cpus)
{
    return cpus->seen < cpus->stated && cpus->seen > 0 && cpus->has_switches;
}

static bool begins_recording(struct mask_search *search, const struct ftrace_line *line)
{
    const bool begins = line->kind == LINE_TRACER && search->has_records;

    search->has_records = line->kind >= LINE_EVENT || (search->has_records && !begins);
    return begins;
}

/* The kernel's header has "#P:4", and that of trace-cmd report "cpus=4". */
static void note_stated_count(struct recording_cpus *cpus, struct span text)
{
    if (span_starts_with(text, "# "))
        text = span_after(text, span_find(text, "#P:"));
    if (span_take_prefix(&text, "#P:") || span_take_prefix(&text, "cpus="))
        scan_id(&text, &cpus->stated);
}

static void count_cpus(struct mask_search *search, struct text_source *source)
{
    struct recording_cpus *cpus = current(search);
    struct ftrace_line line;
    struct span text;

    while (text_source_next(source, &text)) {
        /* Once every CPU has been seen, only the next header matters. */
        if (search->has_records && cpus->seen >= cpus->stated && !span_starts_with(text, "#") &&
            !span_starts_with(text, "cpus="))
            continue;
        ftrace_line_parse(text, &line);
        if (begins_recording(search, &line)) {
            search->recording++;
            cpus = current(search);
        }
        if (line.kind < LINE_EVENT && line.kind != LINE_LOST) {
            note_stated_count(cpus, text);
        } else if (line.cpu != NONE) {
            const size_t count = search->seen.count;

            cpus->seen += map_find_or_add(&search->seen, pair_key(search->recording, line.cpu),
                                          count) == count;
            cpus->has_switches |=
                line.kind == LINE_EVENT && span_starts_with(line.body, "sched_switch:");
        }
    }
}

static uint64_t field_named(const struct line_pattern *pattern, const struct value *values,
                            const char *name)
{
    for (size_t i = 0; pattern->steps[i].kind != PATTERN_END; i++)
        if (span_is(pattern->steps[i].name, name))
            return values[i].number;
    return NONE;
}

static void note_fields(struct cpu_mask *mask, struct span event, uint64_t time,
                        const struct line_pattern *pattern, const struct value *values)
{
    const uint64_t tid = field_named(pattern, values, "pid");
    const uint64_t target = field_named(pattern, values, "target_cpu");

    if (span_is(event, "sched_switch")) {
        cpu_mask_note_arrival(mask, field_named(pattern, values, "next_pid"), time);
    } else if (span_is(event, "sched_waking")) {
        cpu_mask_note_last_cpu(mask, tid, target, time);
    } else if (span_starts_with(event, "sched_wakeup")) {
        cpu_mask_note_next_cpu(mask, tid, target, time);
    } else if (span_is(event, "sched_migrate_task")) {
        cpu_mask_note_next_cpu(mask, tid, field_named(pattern, values, "dest_cpu"), time);
        cpu_mask_note_last_cpu(mask, tid, field_named(pattern, values, "orig_cpu"), time);
    }
}

static void note_event(struct cpu_mask *mask, const struct ftrace_line *line)
{
    struct span fields = line->body;
    const struct span event = span_take_until(&fields, ':');
    struct value values[PATTERN_STEPS_MAX];

    if (!span_starts_with(event, "sched_"))
        return;
    for (const struct event_layout *layout = NULL; (layout = event_layout_next(event, layout));) {
        const struct line_pattern pattern = pattern_compile(layout->pattern);

        if (pattern_match(&pattern, span_trim(fields), values)) {
            note_fields(mask, event, line->time, &pattern, values);
            return;
        }
    }
}

static void begin_mask(struct mask_search *search)
{
    if (!lacks_cpus(current(search)))
        return;
    search->mask = cpu_mask_of(current(search)->stated);
    for (uint32_t cpu = 0; cpu < search->mask.cpu_count; cpu++)
        if (map_get(&search->seen, pair_key(search->recording, cpu)) != NONE)
            cpu_mask_note_data(&search->mask, cpu);
}

static void end_mask(struct mask_search *search)
{
    struct cpu_mask *mask = &search->mask;
    struct recording_cpus *cpus = current(search);

    cpus->is_masked = cpu_mask_must_be_assumed(mask);
    cpus->mask = (struct cpu_mask){
        .is_found = mask->is_found, .cpu = mask->cpu, .tid = mask->tid, .time = mask->time};
    cpu_mask_free(mask);
}

static void follow_tasks(struct mask_search *search, struct text_source *source)
{
    struct ftrace_line line;
    struct span text;

    begin_mask(search);
    while (text_source_next(source, &text)) {
        ftrace_line_parse(text, &line);
        if (begins_recording(search, &line)) {
            end_mask(search);
            search->recording++;
            begin_mask(search);
        } else if (line.kind == LINE_EVENT && search->mask.is_possible && !search->mask.is_found) {
            note_event(&search->mask, &line);
        }
    }
    end_mask(search);
}

static void make_pass(struct mask_search *search, struct input *in,
                      void (*pass)(struct mask_search *search, struct text_source *source))
{
    const uint64_t start = input_offset(in);
    struct text_source source = text_source_open(in);

    search->recording = 0;
    search->has_records = false;
    pass(search, &source);
    lines_close(&source.lines);
    input_seek(in, start);
}

struct text_masks text_masks_find(struct input *in)
{
    struct mask_search search = {0};
    bool has_candidate = false;

    make_pass(&search, in, count_cpus);
    for (size_t i = 0; i < search.masks.recordings.count; i++)
        has_candidate |= lacks_cpus(&search.masks.recordings.items[i]);
    if (has_candidate)
        make_pass(&search, in, follow_tasks);
    map_free(&search.seen);
    return search.masks;
}

void text_masks_report(const struct text_masks *masks, uint32_t recording, struct writer *writer)
{
    if (recording < masks->recordings.count && masks->recordings.items[recording].is_masked)
        cpu_mask_report(&masks->recordings.items[recording].mask, writer);
}

void text_masks_free(struct text_masks *masks)
{
    array_free(&masks->recordings);
}
