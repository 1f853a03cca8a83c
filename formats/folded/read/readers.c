#include "formats/folded/read/readers.h"

#include <stdio.h>

#include "common/base/diag.h"
#include "common/source/stack_table.h"
#include "common/source/threads.h"
#include "common/stream/no_times.h"
#include "common/stream/summed.h"
#include "formats/folded/read/read.h"
#include "formats/folded/read/stack_map.h"

static const struct finding_kind SCALED_COUNTS = {
    "scaled_counts", SEVERITY_NOTICE, "files whose counts have fractions",
    "a weight is a whole number, so all were multiplied alike, and the unit says by how much"};
static const struct finding_kind UNENDED_COUNT = {
    "unended_count", SEVERITY_NOTICE, "counts on a last line that has no end",
    "it was taken as it is, and is too small if the file was cut there"};
static const struct finding_kind STACKLESS_ENTRIES = {
    "stackless_entries", SEVERITY_NOTICE, "entries of maps without stacks left out",
    "only a map that has kstack or ustack among its keys is a profile"};

/* The name of the samples, unless bpftrace's map has one. */
static const char TYPE_NAME[] = "counts";

struct sample_writer {
    struct writer *writer;
    const struct names *names;
    const char *file;
    uint64_t sum; /* of the weights */
    struct stack_table stacks;
    struct map frames_by_name, types_by_map;
    ARRAY(uint32_t) frames; /* of the current sample */
};

static struct sample_writer begin_samples(struct writer *writer, const struct names *names,
                                          const struct input *in, const char *source)
{
    writer_fact(writer, "source", "%s", source);
    writer_no_times(writer);
    writer_summed_samples(writer);
    return (struct sample_writer){writer, names, in->name, .stacks = {.writer = writer}};
}

static void end_samples(struct sample_writer *samples)
{
    stack_table_free(&samples->stacks);
    map_free(&samples->frames_by_name);
    map_free(&samples->types_by_map);
    array_free(&samples->frames);
}

/* It has no module, so no later stage takes its address of 0 for a real one. */
static uint32_t frame_of(struct sample_writer *samples, uint32_t name)
{
    const uint32_t next = samples->writer->part.frames;
    const uint32_t frame = map_find_or_add(&samples->frames_by_name, name, next);

    if (frame == next)
        writer_name(samples->writer, writer_frame(samples->writer, FRAME_RETURN, NONE, 0),
                    &(struct frame_name){.text = names_text(samples->names, name)});
    return frame;
}

static uint32_t type_of(struct sample_writer *samples, uint32_t map, const char *unit)
{
    const size_t next = samples->types_by_map.count;
    const uint32_t type =
        map_find_or_add(&samples->types_by_map, pair_key(map, unit[0] != '\0'), next);

    if (type == next) {
        const struct span given = map == NONE ? span_of("@") : names_text(samples->names, map);
        struct output name = {0};

        output_span(&name, span_is(given, "@") ? span_of(TYPE_NAME) : given);
        /* Sinks add up samples by their name, and must not mix units. */
        if (unit[0] != '\0')
            output_format(&name, ":%s", unit);
        writer_event_type(
            samples->writer,
            &(struct event_type){EVENT_SAMPLE, output_contents(&name), .unit = span_of(unit)});
        output_free(&name);
    }
    return type;
}

/* `event` has its type, thread and weight. `names` are the frames', root first. */
static void write_sample(struct sample_writer *samples, struct event event, const uint32_t *names,
                         size_t depth)
{
    if (event.weight > UINT64_MAX - samples->sum)
        fail("%s: the counts add up to more than 64 bits hold; use a larger unit", samples->file);
    samples->sum += event.weight;
    samples->frames.count = 0;
    for (size_t i = 0; i < depth; i++)
        array_push(&samples->frames, frame_of(samples, names[i]));
    event.stack = stack_table_whole(&samples->stacks, samples->frames.items, depth);
    event.cpu = NONE;
    writer_event(samples->writer, &event);
}

static void write_tree(struct sample_writer *samples, const struct tree *tree, const char *unit)
{
    uint32_t *path = allocate(DEPTH_MAX, sizeof *path);

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        const struct tree_node *node = &tree->nodes.items[walk.node];

        if (walk.leaving)
            continue;
        if (walk.depth > DEPTH_MAX)
            fail("%s: a stack is deeper than the limit of 65,536 frames", samples->file);
        path[walk.depth - 1] = node->label;
        if (node->self > 0)
            write_sample(samples,
                         (struct event){.type = type_of(samples, NONE, unit),
                                        .thread = NONE,
                                        .weight = node->self},
                         path, walk.depth);
    }
    free(path);
}

static void read_folded(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct folded folded = {0};
    struct sample_writer samples = begin_samples(writer, &folded.labels, in, "folded stacks");
    char unit[sizeof "1e-4294967295"] = "";

    (void)options;
    folded_add_lines(&folded, in, "");
    folded_finish(&folded, false);
    for (size_t i = 0; i < folded.findings.list.count; i++)
        findings_merge(&writer->findings, &folded.findings.list.items[i]);
    findings_add(&writer->findings, &UNENDED_COUNT, folded.unended_line != 0, "line %" PRIu64,
                 folded.unended_line);
    if (folded.decimals > 0) {
        snprintf(unit, sizeof unit, "1e-%u", folded.decimals);
        findings_add(&writer->findings, &SCALED_COUNTS, 1, "in units of %s", unit);
    }
    write_tree(&samples, &folded.tree, unit);
    end_samples(&samples);
    folded_free(&folded);
}

/* An entry of bpftrace's with no stack counts only if another of its map has one. */
struct held_entry {
    uint32_t map;
    uint64_t count;
    size_t first_key, key_count;
};

struct held_entries {
    ARRAY(struct held_entry) list;
    ARRAY(uint32_t) keys;
};

static void hold_entry(struct held_entries *held, const struct stack_map_entry *entry)
{
    array_push(&held->list, (struct held_entry){entry->map, entry->count, held->keys.count,
                                                entry->frames.count});
    for (size_t i = 0; i < entry->frames.count; i++)
        array_push(&held->keys, entry->frames.items[i]);
}

static void write_held(struct sample_writer *samples, struct held_entries *held)
{
    for (size_t i = 0; i < held->list.count; i++) {
        const struct held_entry *entry = &held->list.items[i];
        const uint32_t type = map_get(&samples->types_by_map, pair_key(entry->map, 0));

        if (type == NONE)
            findings_add(&samples->writer->findings, &STACKLESS_ENTRIES, 1, "the first is of %.*s",
                         SPAN_ARGS(names_text(samples->names, entry->map)));
        else
            write_sample(
                samples, (struct event){.type = type, .thread = NONE, .weight = entry->count},
                entry->key_count ? held->keys.items + entry->first_key : NULL, entry->key_count);
    }
    array_free(&held->list);
    array_free(&held->keys);
}

static uint32_t thread_of(struct threads *threads, const struct stack_map_parser *parser)
{
    const struct stack_map_entry *entry = &parser->entry;

    if (entry->tid == NONE)
        return NONE;
    threads_describe(threads, NONE, entry->tid, NONE, names_text(&parser->names, entry->comm));
    return threads_id(threads, NONE, entry->tid, NONE);
}

static void read_stack_maps(struct input *in, struct writer *writer,
                            const struct read_options *options)
{
    struct stack_map_parser parser = {lines_open(in), .findings = &writer->findings};
    const struct stack_map_entry *entry = &parser.entry;
    struct sample_writer samples = begin_samples(writer, &parser.names, in, "stack maps");
    struct threads threads = {.writer = writer};
    struct held_entries held = {0};

    (void)options;
    while (stack_map_next(&parser)) {
        const char *unit = entry->map == NONE && parser.counts_us ? "us" : "";

        findings_add(&writer->findings, &UNENDED_COUNT, parser.lines.unfinished, "line %" PRIu64,
                     parser.lines.number);
        if (entry->map != NONE && !entry->has_stack)
            hold_entry(&held, entry);
        else
            write_sample(&samples,
                         (struct event){.type = type_of(&samples, entry->map, unit),
                                        .thread = thread_of(&threads, &parser),
                                        .weight = entry->count},
                         entry->frames.items, entry->frames.count);
    }
    if (parser.lines.unfinished)
        diag_cut_input();
    if (samples.types_by_map.count == 0 && !in->unpacker_failed)
        fail("%s: found no stack with a count; expected a map as bpftrace prints @[kstack], or "
             "the output of a bcc tool such as offcputime",
             in->name);
    findings_add(&writer->findings, &FINDING_CUT_FILE, parser.first_line != 0,
                 "in the entry that begins on line %" PRIu64, parser.first_line);
    write_held(&samples, &held);
    threads_free(&threads);
    end_samples(&samples);
    stack_map_free(&parser);
}

const struct reader FOLDED_READER = {"folded", CONTENT_FOLDED, read_folded};
const struct reader STACK_MAP_READER = {"stack-map", CONTENT_STACK_MAP, read_stack_maps};
