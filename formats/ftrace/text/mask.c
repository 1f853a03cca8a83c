#include "formats/ftrace/text/mask.h"

#include "formats/encoding/text/scan.h"
#include "formats/ftrace/read/mask.h"
#include "formats/ftrace/text/line.h"
#include "formats/linux/tracepoint/pattern.h"

struct recording_cpus {
    uint32_t stated; /* by the header; 0 if unknown */
    struct map seen;
    bool has_switches;
};

/* A pass over one recording, ahead of its reader. */
struct pass {
    struct text_source source;
    uint64_t start;
    bool has_records;
    struct span text;
    struct ftrace_line line;
};

static struct pass pass_open(const struct text_source *source)
{
    struct pass pass = {.source = *source, .start = input_offset(source->lines.in)};

    pass.source.lines.converted = (struct output){0};
    return pass;
}

static bool pass_next(struct pass *pass)
{
    if (!text_source_next(&pass->source, &pass->text))
        return false;
    ftrace_line_parse(pass->text, &pass->line);
    pass->has_records |= pass->line.kind >= LINE_EVENT;
    return pass->line.kind != LINE_TRACER || !pass->has_records;
}

static void pass_close(struct pass *pass)
{
    lines_close(&pass->source.lines);
    input_seek(pass->source.lines.in, pass->start);
}

/* The kernel's header has "#P:4", and that of trace-cmd report "cpus=4". */
static void note_stated_count(struct recording_cpus *cpus, struct span text)
{
    if (span_starts_with(text, "# "))
        text = span_after(text, span_find(text, "#P:"));
    if (span_take_prefix(&text, "#P:") || span_take_prefix(&text, "cpus="))
        scan_id(&text, &cpus->stated);
}

/* Stops once every CPU has been seen, which in most texts is soon. */
static void count_cpus(struct recording_cpus *cpus, const struct text_source *source)
{
    struct pass pass = pass_open(source);
    const struct ftrace_line *line = &pass.line;

    while ((!pass.has_records || cpus->seen.count < cpus->stated) && pass_next(&pass)) {
        if (line->kind < LINE_EVENT && line->kind != LINE_LOST) {
            note_stated_count(cpus, pass.text);
        } else if (line->cpu != NONE) {
            map_find_or_add(&cpus->seen, line->cpu, 0);
            cpus->has_switches |=
                line->kind == LINE_EVENT && span_starts_with(line->body, "sched_switch:");
        }
    }
    pass_close(&pass);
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

static void follow_tasks(const struct recording_cpus *cpus, const struct text_source *source,
                         struct writer *writer)
{
    struct cpu_mask mask = cpu_mask_of(cpus->stated);
    struct pass pass = pass_open(source);

    for (uint32_t cpu = 0; cpu < mask.cpu_count; cpu++)
        if (map_get(&cpus->seen, cpu) != NONE)
            cpu_mask_note_data(&mask, cpu);
    while (mask.is_possible && !mask.is_found && pass_next(&pass))
        if (pass.line.kind == LINE_EVENT)
            note_event(&mask, &pass.line);
    pass_close(&pass);
    if (cpu_mask_must_be_assumed(&mask))
        cpu_mask_report(&mask, writer);
    cpu_mask_free(&mask);
}

void text_mask_report(const struct text_source *source, struct span header, struct writer *writer)
{
    struct recording_cpus cpus = {0};

    note_stated_count(&cpus, header);
    count_cpus(&cpus, source);
    if (cpus.seen.count < cpus.stated && cpus.has_switches)
        follow_tasks(&cpus, source, writer);
    map_free(&cpus.seen);
}
