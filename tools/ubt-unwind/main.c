/* ubt-unwind: replaces each sample's registers and stack copy by the frames of its callers. */
#include "common/base/units.h"
#include "common/source/stack_table.h"
#include "common/stream/rewrite.h"
#include "common/stream/stacks.h"
#include "common/tool/tool.h"
#include "tools/ubt-unwind/chain.h"

enum {
    OPTION_SYMFS = OPTION_LONG_ONLY
};

enum {
    BLOCK_SPAN = 100 * MILLISECOND
};

static const struct option_spec OPTIONS[] = {
    {'e', "elf", "FILE", "use this program, library or debug file (repeatable)"},
    {OPTION_SYMFS, "symfs", "DIR", "look for the recorded machine's files under DIR"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-unwind",
    .summary = "Find the callers of samples that were recorded with --call-graph dwarf.",
    .example = "ubt-read perf.data | ubt-unwind | ubt-symbolize | ubt-flame -o app.svg",
    .options = OPTIONS,
    .product = PRODUCT_STREAM,
};

struct unwinder {
    const struct tool *tool;
    struct trace trace;
    struct rewriter rewriter;
    struct search search;
    struct locations locations;
    struct outcomes outcomes;
    ARRAY(struct thread_code) threads;
    uint64_t last_version;
    uint32_t last_mapped;   /* the thread of the latest mappings */
    bool had_copy;          /* the last event */
    bool is_live;           /* a recorder is writing the input */
    bool has_inlined_calls; /* in the input's stacks, where each looks like one more caller */
    size_t files_passed_on; /* the modules defined, plus the programs that stacks have met */
    uint64_t block_start;   /* a time */
    struct stack_table stacks;
    uint32_t marked_root; /* a frame, or NONE until it is needed */
    struct location gap;  /* stands for missing frames */
    struct walked_stack walked;
    struct walked_stack merged; /* the same, with what the chain of frame pointers adds */
    struct frame_list recorded; /* the input's frames of the current event */
    ARRAY(uint32_t) frames;     /* and the output's, root first */
};

static void begin_part(void *context)
{
    struct unwinder *unwinder = context;

    writer_next_part(unwinder->tool->writer);
    rewrite_begin_part(&unwinder->rewriter);
    search_begin_part(&unwinder->search, unwinder->tool->in);
    unwinder->stacks = (struct stack_table){.writer = unwinder->tool->writer};
    unwinder->last_mapped = 0;
    unwinder->is_live = unwinder->has_inlined_calls = false;
    unwinder->marked_root = NONE;
    unwinder->gap = (struct location){.module = NONE, .frame = NONE};
}

static bool counts_copies(const struct record *record)
{
    struct cursor body = cursor_over(record->body, false);

    cursor_varint(&body);
    cursor_varint(&body);

    const struct span key = cursor_counted(&body);

    return span_is(key, FINDING_STACK_COPIES.key) || span_is(key, FINDING_LINK_REGISTERS.key);
}

static bool has_same_mappings(const struct thread_code *code, const struct record *record)
{
    if (code->version == 0 || code->mappings.count != record->number)
        return false;
    for (size_t i = 0; i < code->mappings.count; i++) {
        const struct code_mapping *a = &code->mappings.items[i];
        const struct code_mapping *b = &record->mappings[i];

        if (a->start != b->start || a->end != b->end || a->module != b->module ||
            a->offset != b->offset)
            return false;
    }
    return true;
}

/* The threads of a process get one version, so that they share their cached locations. */
static void take_mappings(struct unwinder *unwinder, const struct record *record)
{
    array_extend(&unwinder->threads, (size_t)record->id + 1);

    struct thread_code *code = &unwinder->threads.items[record->id];
    const struct thread_code *previous = &unwinder->threads.items[unwinder->last_mapped];

    code->version =
        has_same_mappings(previous, record) ? previous->version : ++unwinder->last_version;
    code->mappings.count = 0;
    for (size_t i = 0; i < record->number; i++)
        array_push(&code->mappings, record->mappings[i]);
    unwinder->last_mapped = record->id;
}

/*
 * Each copy has a block of its own, and later stages do some work for each block. So blocks are
 * joined, unless a recorder may be waiting to have them shown.
 */
static bool joins_next_block(struct unwinder *unwinder)
{
    const uint64_t time = unwinder->trace.part.event_time;

    if (time - unwinder->block_start < BLOCK_SPAN && !unwinder->is_live)
        return true;
    unwinder->block_start = time;
    return false;
}

static void take_record(void *context, const struct record *record)
{
    struct unwinder *unwinder = context;

    if (record->type == RECORD_EVENTS && unwinder->had_copy && joins_next_block(unwinder))
        return;
    if (record->type == RECORD_FACT) {
        unwinder->is_live = !unwinder->tool->in->seekable && is_from_ubt_record(&unwinder->trace);
        unwinder->has_inlined_calls = trace_fact(&unwinder->trace, FACT_INLINED).length > 0;
    }
    if (record->type == RECORD_MAPPINGS)
        take_mappings(unwinder, record);
    else if (record->type != RECORD_FINDING || !counts_copies(record))
        rewrite_record(&unwinder->rewriter, record);
}

static void take_calls(void *context, struct call_run *run)
{
    struct unwinder *unwinder = context;

    rewrite_calls(&unwinder->rewriter, run);
    writer_calls(unwinder->tool->writer, run);
}

static uint32_t define_marker(struct writer *writer, const char *name)
{
    const uint32_t frame = writer_frame(writer, FRAME_INSTRUCTION, NONE, 0);

    writer_name(writer, frame, &(struct frame_name){.text = span_of(name)});
    return frame;
}

static uint32_t marked_root(struct unwinder *unwinder)
{
    if (unwinder->marked_root == NONE)
        unwinder->marked_root = define_marker(unwinder->tool->writer, INCOMPLETE_STACK);
    return unwinder->marked_root;
}

/* A handler returns to the first instruction of the signal trampoline, which follows no call. */
static uint32_t define_frame(struct unwinder *unwinder, const struct location *location)
{
    const bool is_trampoline = location->go_kind == GO_FRAME_UNKNOWN
                                   ? location->is_signal_frame
                                   : location->go_kind == GO_FRAME_SIGNAL_RETURN;
    const bool follows_call = location->is_return && location->is_plausible && !is_trampoline;

    if (location == &unwinder->gap)
        return define_marker(unwinder->tool->writer, MISSING_FRAMES);
    return writer_frame(unwinder->tool->writer, follows_call ? FRAME_RETURN : FRAME_INSTRUCTION,
                        rewrite_module(&unwinder->rewriter, location->module), location->offset);
}

static ALWAYS_INLINE uint32_t frame_of(struct unwinder *unwinder, struct location *location)
{
    if (UNLIKELY(location->frame == NONE))
        location->frame = define_frame(unwinder, location);
    return location->frame;
}

static uint32_t stack_of_frames(struct unwinder *unwinder)
{
    return stack_table_whole(&unwinder->stacks, unwinder->frames.items, unwinder->frames.count);
}

static bool is_frame_at(const struct unwinder *unwinder, uint32_t id,
                        const struct location *location)
{
    const struct frame *frame = &unwinder->trace.part.frames.items[id];

    return frame->module == location->module && frame->address == location->offset;
}

/* Reads the recorded stack. Returns how many frames, from its root, are not the kernel's. */
static size_t read_recorded(struct unwinder *unwinder, uint32_t stack)
{
    size_t count = 0;

    stack_frames(&unwinder->trace, stack, &unwinder->recorded);
    while (count < unwinder->recorded.ids.count &&
           !trace_frame_is_kernel(&unwinder->trace, unwinder->recorded.ids.items[count]))
        count++;
    return count;
}

static void push_recorded(struct unwinder *unwinder, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        array_push(&unwinder->frames,
                   rewrite_frame(&unwinder->rewriter, unwinder->recorded.ids.items[i]));
}

/*
 * The unwound frames, with the kernel's frames of the recorded stack on top. A sample in user code
 * keeps its own leaf, which for a precise event is more exact than the registers. `users` is
 * what read_recorded() returned.
 */
static uint32_t join_stacks(struct unwinder *unwinder, size_t users,
                            const struct walked_stack *walked, bool has_root)
{
    const size_t count = unwinder->recorded.ids.count;
    const uint32_t leaf = count > 0 && users == count ? *array_last(&unwinder->recorded.ids) : NONE;
    const size_t kept = leaf != NONE && walked->frames[0]->module != NONE &&
                        !is_frame_at(unwinder, leaf, walked->frames[0]);

    unwinder->frames.count = 0;
    if (!has_root)
        array_push(&unwinder->frames, marked_root(unwinder));
    for (size_t i = walked->count; i-- > kept;)
        array_push(&unwinder->frames, frame_of(unwinder, walked->frames[i]));

    const size_t room = DEPTH_MAX - unwinder->frames.count;

    push_recorded(unwinder, count - (size_t)min_u64(count - users + kept, room), count);
    return stack_of_frames(unwinder);
}

/* These two give the output's stack, or NONE if the recorded one is to stay. */

static uint32_t unwind(struct unwinder *unwinder, const struct event *event)
{
    const struct walked_stack *walked = &unwinder->walked;
    const enum unwind_outcome outcome =
        walk_stack(&unwinder->locations, &unwinder->threads.items[event->thread], event->copy,
                   &unwinder->walked);
    const size_t users = read_recorded(unwinder, event->stack);
    struct stack_ending ending = {
        outcome, .module = walked->count > 0 ? walked->frames[walked->count - 1]->module : NONE};

    if (chain_may_add(walked, outcome)) {
        const struct recorded_chain chain = {event->copy, unwinder->recorded.ids.items,
                                             unwinder->has_inlined_calls ? 0 : users,
                                             unwinder->recorded.ids.count};

        if (chain_merge(&unwinder->locations, &chain, walked, &unwinder->gap, &unwinder->merged,
                        &ending))
            walked = &unwinder->merged;
    }
    outcomes_add(&unwinder->outcomes, ending, event->copy);
    if (outcome == UNWIND_OTHER_MACHINE)
        return NONE;
    return join_stacks(unwinder, users, walked,
                       ending.outcome == UNWIND_COMPLETE || ending.outcome == UNWIND_GAPPED);
}

static uint32_t add_caller_of_leaf(struct unwinder *unwinder, const struct event *event)
{
    struct location *leaf;
    struct location *caller = walk_link_register(
        &unwinder->locations, &unwinder->threads.items[event->thread], event->copy, &leaf);
    const size_t users = read_recorded(unwinder, event->stack);
    const size_t count = unwinder->recorded.ids.count;

    if (!caller && leaf->outcome != UNWIND_CONTINUES && leaf->outcome != UNWIND_COMPLETE)
        unwinder->outcomes.unchecked_leaves++;
    if (!caller || users == 0 || count == DEPTH_MAX ||
        (users > 1 && is_frame_at(unwinder, unwinder->recorded.ids.items[users - 2], caller)))
        return NONE;
    unwinder->frames.count = 0;
    push_recorded(unwinder, 0, users - 1);
    array_push(&unwinder->frames, frame_of(unwinder, caller));
    push_recorded(unwinder, users - 1, count);
    return stack_of_frames(unwinder);
}

/* The output is small and would wait in its buffer, while the next stage could load symbols. */
static void pass_on(struct unwinder *unwinder)
{
    struct writer *writer = unwinder->tool->writer;
    const size_t files = writer->part.modules + unwinder->locations.programs.list.count;

    if (LIKELY(files == unwinder->files_passed_on)) {
        writer_pass_on(writer);
        return;
    }
    unwinder->files_passed_on = files;
    writer_end_block(writer);
    output_flush(writer->out);
}

static void take_event(void *context, const struct event *event)
{
    struct unwinder *unwinder = context;
    struct event input = *event;
    uint32_t stack = NONE;

    unwinder->had_copy = event->copy != NULL;
    if (event->copy) {
        array_extend(&unwinder->threads, (size_t)event->thread + 1);
        stack = (is_link_register_only(event->copy) ? add_caller_of_leaf : unwind)(unwinder, event);
    }
    input.copy = NULL;
    if (stack != NONE)
        input.stack = NONE;

    struct event output = rewrite_event(&unwinder->rewriter, &input);

    if (stack != NONE)
        output.stack = stack;
    writer_event(unwinder->tool->writer, &output);
    pass_on(unwinder);
}

static void end_part(void *context)
{
    struct unwinder *unwinder = context;

    outcomes_report(&unwinder->outcomes, &unwinder->trace, &unwinder->tool->writer->findings);
    locations_end_part(&unwinder->locations);
    stack_table_free(&unwinder->stacks);
    for (size_t i = 0; i < unwinder->threads.count; i++)
        array_free(&unwinder->threads.items[i].mappings);
    array_free(&unwinder->threads);
}

static void free_unwinder(struct unwinder *unwinder)
{
    locations_free(&unwinder->locations);
    search_free(&unwinder->search);
    rewriter_free(&unwinder->rewriter);
    trace_free(&unwinder->trace);
    array_free(&unwinder->recorded.ids);
    array_free(&unwinder->frames);
}

int main(int argc, char *argv[])
{
    static const struct stream_handlers handlers = {.begin_part = begin_part,
                                                    .record = take_record,
                                                    .calls = take_calls,
                                                    .event = take_event,
                                                    .end_part = end_part,
                                                    .wants_orphans = true,
                                                    .allows_large_sums = true};
    struct tool *tool = tool_start(&SPEC, argc, argv);
    struct unwinder unwinder = {.tool = tool};

    unwinder.rewriter = (struct rewriter){.writer = tool->writer, .trace = &unwinder.trace};
    unwinder.locations.search = &unwinder.search;
    unwinder.locations.trace = &unwinder.trace;
    unwinder.locations.programs.files = &unwinder.search.files;
    for (const struct given_option *option; (option = tool_next_option(tool));) {
        if (option->spec->key == OPTION_SYMFS)
            unwinder.search.root = option->value;
        else
            array_push(&unwinder.search.given_paths, option->value);
    }
    search_check_paths(&unwinder.search);
    memory_use_huge_pages();
    tool_read(tool, &unwinder.trace, &handlers, &unwinder);

    /* Large tables are slow to free, and the next stage need not wait for that. */
    const int status = tool_finish(tool, STATUS_DONE);

    free_unwinder(&unwinder);
    return status;
}
