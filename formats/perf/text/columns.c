#include "formats/perf/text/columns.h"

#include "common/base/map.h"
#include "common/io/lines.h"
#include "formats/encoding/text/scan.h"

enum {
    FIRST_SNIFF_SIZE = 512,
    SNIFF_SIZE = 256 << 10, /* the header of a large machine is long */
    HEADS_MAX = 200,
    CERTAIN_HEADS = 20,
    PARSED_FRAMES_MAX = 100, /* of text whose heads have times */
    ADDRESS_COLUMN_END = 17, /* after a tab */
};

struct line_counts {
    size_t heads, times, tids, events; /* of the lines that can only be perf's */
    size_t ambiguous, ambiguous_tids;  /* lines such as "perf 100", which open samples or do not */
    size_t frames, aligned_frames, modules;
    size_t tracepoints, tracepoint_ips;
    size_t cpus, unpadded_cpus, name_changes; /* of those heads; a name is known by its hash */
    uint64_t last_name;
    size_t stray_frames; /* untimed heads with a frame, under a timed head without one */
    bool awaits_frames;
    size_t ips, foreign;
    bool has_header, has_switches, has_maps;
};

bool script_is_source_line(struct span line)
{
    if (!span_take_prefix(&line, "  ") || line.length == 0 || is_blank(line.data[0]))
        return false;
    if (span_ends_with(line, " (inlined)"))
        line.length -= strlen(" (inlined)");

    size_t start = line.length;

    while (start > 0 && is_digit(line.data[start - 1]))
        start--;
    if (start < line.length)
        return start > 0 && line.data[start - 1] == ':';
    return span_ends_with(line, "]") && span_find(line, " ") == line.length;
}

bool script_is_unindented_frame(struct span line)
{
    struct script_frame frame;

    return !is_blank(line.data[0]) && span_ends_with(line, ")") &&
           script_parse_frame(line, false, &frame) && frame.module.length > 0;
}

static void count_frame(struct line_counts *counts, struct span text)
{
    struct script_frame frame;

    counts->ips++;
    counts->modules += script_parse_frame(text, false, &frame) && frame.module.length > 0;
}

static bool is_common_counter(struct span event)
{
    return span_starts_with(event, "cycles") || span_starts_with(event, "cpu") ||
           span_starts_with(event, "task-clock") || span_starts_with(event, "instructions");
}

/* perf starts a line with an address only in its first 17 columns. bcc indents its stacks more. */
static bool is_indented_frame(struct span line)
{
    const size_t indent = scan_blanks(&line);
    const struct span word = scan_word(&line);
    uint64_t address;

    return indent + word.length > ADDRESS_COLUMN_END && span_to_hex(word, &address);
}

static bool is_certain_head(const struct script_head *head, bool has_ip)
{
    const bool has_number = head->has_tid || head->has_period || head->cpu != NONE;
    const bool is_tracepoint =
        span_find(head->event, ":") < head->event.length && script_is_tracepoint(head);
    const bool ends = span_trim(head->rest).length == 0;

    if (head->has_time)
        return has_number || head->event.length > 0 || ends;
    if (head->event.length > 0 && is_tracepoint)
        return has_number || ends || span_find(head->rest, "=") < head->rest.length;
    return has_ip || (ends && (head->cpu != NONE || is_common_counter(head->event) ||
                               (has_number && head->event.length > 0)));
}

static void count_task(struct line_counts *counts, struct span line, const struct script_head *head)
{
    const uint64_t name = hash_bytes(head->comm);

    counts->tids += head->has_tid;
    counts->cpus += head->has_cpu && !head->name_has_cpu;
    counts->unpadded_cpus += head->has_cpu && head->comm.length > 0 && !is_blank(line.data[0]);
    counts->name_changes += counts->heads > 1 && name != counts->last_name;
    counts->last_name = name;
}

static void count_head(struct line_counts *counts, struct span line, struct script_head *head)
{
    const struct span ip = script_take_ip(&head->rest);

    counts->stray_frames += counts->awaits_frames && !head->has_time && ip.length > 0;
    counts->awaits_frames = head->has_time && ip.length == 0;
    if (!is_certain_head(head, ip.length > 0 && !is_indented_frame(line))) {
        counts->ambiguous++;
        counts->ambiguous_tids += head->has_tid;
        return;
    }
    counts->heads++;
    counts->times += head->has_time;
    count_task(counts, line, head);
    counts->events += head->event.length > 0;
    if (ip.length > 0)
        count_frame(counts, ip);
    if (script_is_tracepoint(head)) {
        counts->tracepoints++;
        counts->tracepoint_ips += ip.length > 0;
    }
}

static void count_line(struct line_counts *counts, struct span line, bool follows_margin)
{
    struct script_head head;
    struct script_frame frame;
    const bool is_head = script_parse_head(line, &SCRIPT_ANY_COLUMNS, &head);
    const bool has_event = is_head && head.event.length > 0;
    const bool may_be_frame =
        line.data[0] == '\t' || (follows_margin && line.data[0] == ' ') ||
        (follows_margin && counts->events > 0 && !has_event && script_is_unindented_frame(line));

    if (is_head && head.record.length > 0) {
        counts->has_switches |= span_starts_with(head.record, "PERF_RECORD_SWITCH");
        counts->has_header = true;
    } else if (may_be_frame && !(is_head && head.has_time) &&
               script_parse_frame(line, false, &frame)) {
        counts->frames++;
        counts->awaits_frames = false;
        counts->aligned_frames += line.data[0] == '\t' && line.length >= ADDRESS_COLUMN_END &&
                                  scan_word(&(struct span){line.data + ADDRESS_COLUMN_END - 1,
                                                           line.length - ADDRESS_COLUMN_END + 1})
                                          .length == 1;
        count_frame(counts, line);
    } else if (is_head && (head.has_time || !script_is_source_line(line))) {
        count_head(counts, line, &head);
    } else if (!script_is_source_line(line)) {
        counts->foreign++;
    }
}

/* bpftrace's "@[" or "@name[", but not a thread whose name starts with "@". */
static bool opens_map(struct span line)
{
    const struct span word = scan_word(&line);

    return span_starts_with(word, "@") &&
           (span_find(word, "[") < word.length || span_ends_with(word, ":"));
}

static bool is_certain_text(const struct line_counts *counts)
{
    return counts->times >= CERTAIN_HEADS && counts->ambiguous + counts->foreign == 0;
}

static struct line_counts count_lines(struct input *start, const struct script_margin *margin,
                                      bool stops_when_certain)
{
    struct lines lines = lines_open(start);
    struct line_counts counts = {0};
    bool follows_margin = false; /* in a paragraph whose first line is not indented */
    struct span line;

    while (counts.heads + counts.ambiguous + counts.foreign < HEADS_MAX &&
           !(stops_when_certain && is_certain_text(&counts)) &&
           script_next_line(&lines, margin, &line) && (!lines.unfinished || counts.heads == 0)) {
        if (counts.frames >= PARSED_FRAMES_MAX && counts.times > 0 &&
            span_starts_with(line, "\t")) {
            counts.frames++;
            counts.awaits_frames = false;
        } else if (span_trim(line).length == 0) {
            follows_margin = false;
        } else if (script_is_comment(line)) {
            counts.has_header |= span_starts_with(line, "# perf version :");
        } else {
            counts.has_maps |= opens_map(line);
            count_line(&counts, line, follows_margin);
            follows_margin |= !is_blank(line.data[0]) && span_find(line, ":") < line.length;
        }
    }
    lines_close(&lines);
    return counts;
}

static bool is_most(size_t part, size_t whole)
{
    return part > whole / 2;
}

/* bpftrace's maps can have frames like perf's. */
static bool is_recognised(const struct line_counts *counts)
{
    if (counts->heads > 0)
        return counts->heads + counts->frames > counts->ambiguous + counts->foreign &&
               (counts->times > 0 || !counts->has_maps);
    if (counts->frames > 0)
        return counts->aligned_frames == counts->frames && !counts->has_maps &&
               counts->frames >= counts->ambiguous + counts->foreign;
    return counts->has_header && counts->ambiguous + counts->foreign == 0;
}

static struct script_start examine(struct input *in, bool stops_when_certain)
{
    struct input *start = input_look_ahead(in, SNIFF_SIZE);
    const struct script_margin margin = script_margin_find(start);

    input_seek(start, 0);

    const struct line_counts counts = count_lines(start, &margin, stops_when_certain);
    const size_t heads = counts.heads > 0 ? counts.heads : counts.ambiguous;
    const size_t tids = counts.heads > 0 ? counts.tids : counts.ambiguous_tids;
    const bool is_guess = heads + counts.frames == 0;
    const bool has_tids = tids > 0 && tids >= heads - heads / 10;

    input_close(start);
    return (struct script_start){
        {.may_have_time = is_guess || is_most(counts.times, heads),
         .may_have_tid = is_guess || has_tids,
         .may_have_cpu = has_tids || counts.cpus >= counts.heads - counts.heads / 10,
         .is_guess = is_guess,
         .has_event = is_most(counts.events, heads),
         .has_chains = counts.frames > 0,
         .has_modules = is_most(counts.modules, counts.ips),
         .has_ip_after_fields = is_most(counts.tracepoint_ips, counts.tracepoints)},
        margin,
        .is_recognised = is_recognised(&counts),
        .is_certain = is_certain_text(&counts),
        .has_stray_frames = is_most(counts.stray_frames, counts.times),
        .has_doubtful_cpu = !has_tids && counts.heads > 0 && counts.unpadded_cpus == counts.heads &&
                            counts.name_changes == 0,
        .has_schedule = counts.tracepoints > 0 || counts.has_switches};
}

struct script_start script_examine(struct input *in)
{
    return examine(in, false);
}

bool perf_text_recognise(struct input *in, bool *is_certain)
{
    const struct script_start start = looks_like_text(input_peek(in, FIRST_SNIFF_SIZE))
                                          ? examine(in, true)
                                          : (struct script_start){0};

    *is_certain = start.is_certain;
    return start.is_recognised;
}
