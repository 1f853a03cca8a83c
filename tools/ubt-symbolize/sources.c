#include "tools/ubt-symbolize/sources.h"

#include "formats/binary/go/lines.h"

static void write_line(const struct sources *sources, uint32_t frame, struct dwarf_line line)
{
    if (line.number > 0)
        writer_line(sources->rewriter.writer, frame, line.file, line.number);
}

static void count_frame(struct sources *sources, uint32_t module, bool has_dwarf)
{
    sources->counts.frames++;
    array_extend(&sources->counts.without_dwarf, (size_t)module + 1);
    sources->counts.without_dwarf.items[module] += !has_dwarf;
}

/* A function's first instruction may belong to a call that is inlined into it. */
static void write_entry_line(struct sources *sources, struct dwarf *dwarf, uint64_t address,
                             uint32_t output)
{
    dwarf_chain_at(dwarf, address, &sources->chain);
    write_line(sources, output, sources->chain.functions.items[0].line);
}

static bool is_entry(const struct frame *frame)
{
    return frame->kind == FRAME_FUNCTION || frame->kind == FRAME_LEFT;
}

static uint32_t define_like(struct sources *sources, const struct frame *frame)
{
    return writer_frame(sources->rewriter.writer, (enum frame_kind)frame->kind,
                        rewrite_module(&sources->rewriter, frame->module), frame->address);
}

static void add_firmware_frame(struct sources *sources, uint32_t id, uint32_t output)
{
    const struct trace_part *part = &sources->rewriter.trace->part;
    const struct frame *frame = &part->frames.items[id];
    struct call_sites *sites = &sources->call_sites;

    firmware_name_frame(sources->firmware, part, id, output, sources->rewriter.writer);
    if (!sources->wants_lines)
        return;
    count_frame(sources, frame->module,
                call_sites_open(sites, &sources->native->search, &sources->files,
                                &part->modules.items[frame->module]));
    if (!sites->dwarf || !is_entry(frame))
        return;

    const struct frame_name name = firmware_find_name(sources->firmware, part, id);

    if (call_sites_have(sites, &name))
        write_entry_line(sources, sites->dwarf, name.address, output);
    else
        sources->counts.other_build_functions += name.text.length > 0;
}

static void add_inlined_frames(struct sources *sources, uint32_t id, const struct code_place *place,
                               bool wants_lines)
{
    const struct dwarf_chain *chain = &sources->chain;
    struct expanded_frame *expanded = &sources->frames.items[id];

    expanded->inlined_count = (uint32_t)chain->functions.count - 1;
    for (size_t i = 0; i < chain->functions.count; i++) {
        const struct dwarf_function *function = &chain->functions.items[i];
        const uint32_t output =
            i == 0 ? expanded->output
                   : define_like(sources, &sources->rewriter.trace->part.frames.items[id]);

        if (i > 0)
            native_write_name(sources->native, output,
                              &(struct frame_name){place->linked, 0, function->name},
                              sources->rewriter.writer);
        if (wants_lines)
            write_line(sources, output, function->line);
    }
}

/* Returns the line of the innermost function. Without `wants_chain`, the chain may not be set. */
static struct dwarf_line look_up_place(struct sources *sources, const struct code_place *place,
                                       bool wants_chain)
{
    struct search *search = &sources->native->search;
    struct go_function function;

    if (place->go && binary_go_function_at(&search->files, place->go, place->address, &function)) {
        go_chain_at(binary_go_trees(&search->files, place->go), &function, place->address,
                    &sources->chain);
    } else {
        struct dwarf *dwarf =
            debug_files_open(&sources->files, search, place->dwarf, place->program)->dwarf;

        if (!wants_chain)
            return dwarf_line_at(dwarf, place->address);
        dwarf_chain_at(dwarf, place->address, &sources->chain);
    }
    return array_last(&sources->chain.functions)->line;
}

static void add_native_frame(struct sources *sources, uint32_t id, uint32_t output)
{
    const struct trace *trace = sources->rewriter.trace;
    const struct frame *frame = &trace->part.frames.items[id];
    const struct code_place place =
        native_name_frame(sources->native, trace, id, output, sources->rewriter.writer);
    const bool has_line = trace_frame_line(trace, id).number > 0;
    const bool has_source = place.dwarf || place.go;

    if (!sources_are_wanted(sources))
        return;
    /*
     * Frames that an earlier stage added for inlined calls share the address of their outer frame.
     */
    if (sources->was_expanded && frame->named) {
        sources->counts.already_expanded += sources->wants_lines && has_source && !has_line;
        sources->had_lines |= has_line;
        return;
    }
    if (place.is_in_program && !sources->was_expanded)
        count_frame(sources, frame->module, has_source);
    if (!has_source)
        return;

    const struct dwarf_line line =
        look_up_place(sources, &place, sources->wants_inlines || is_entry(frame));

    if (sources->wants_inlines && !is_entry(frame))
        add_inlined_frames(sources, id, &place, sources->wants_lines || has_line);
    else if (sources->wants_lines)
        write_line(sources, output,
                   is_entry(frame) ? sources->chain.functions.items[0].line : line);
}

/* Calls of different functions may share a rounded return address, so each gets its own frame. */
static void add_firmware_site(struct sources *sources, uint32_t id)
{
    struct rewriter *rewriter = &sources->rewriter;
    const struct trace_part *part = &rewriter->trace->part;
    const struct site *site = &part->sites.items[id];

    if (!sources->call_sites.dwarf || site->caller == NONE ||
        !firmware_has_frame(part, site->caller) || !firmware_has_frame(part, site->function))
        return;

    const struct frame *caller = &part->frames.items[site->caller];
    const struct frame_name name = firmware_find_name(sources->firmware, part, site->caller);

    if (!call_sites_have(&sources->call_sites, &name))
        return;

    const struct dwarf_line line =
        call_sites_line(&sources->call_sites, &sources->native->search.files, name.address,
                        part->modules.items[caller->module].granule,
                        firmware_find_name(sources->firmware, part, site->function).address);

    sources->counts.unclear_sites += line.number == 0;
    if (line.number == 0)
        return;

    const uint32_t output = define_like(sources, caller);

    writer_name(rewriter->writer, output, &name);
    write_line(sources, output, line);
    id_table_set(&rewriter->sites, id,
                 writer_site(rewriter->writer, rewrite_frame(rewriter, site->function), output));
}

void sources_catch_up(struct sources *sources)
{
    const struct trace_part *part = &sources->rewriter.trace->part;
    const bool has_new_frames = sources->frames.count < part->frames.count;

    while (sources->frames.count < part->frames.count) {
        const uint32_t id = (uint32_t)sources->frames.count;
        const bool is_timed =
            timed_stacks_take_frame(&sources->timed, sources->native, sources->rewriter.trace, id);
        const uint32_t output = is_timed ? NONE : rewrite_frame(&sources->rewriter, id);

        array_push(&sources->frames, (struct expanded_frame){output, 0});
        if (is_timed)
            continue;
        if (firmware_has_frame(part, id))
            add_firmware_frame(sources, id, output);
        else
            add_native_frame(sources, id, output);
    }
    if (has_new_frames)
        native_end_batch(sources->native, sources->rewriter.writer);
    for (; sources->sites_done < part->sites.count; sources->sites_done++) {
        timed_stacks_define_plain(&sources->timed, sources->native, &sources->rewriter,
                                  part->sites.items[sources->sites_done].function);
        timed_stacks_define_plain(&sources->timed, sources->native, &sources->rewriter,
                                  part->sites.items[sources->sites_done].caller);
        add_firmware_site(sources, (uint32_t)sources->sites_done);
    }
}

static uint32_t extend_stack_with(void *context, uint32_t parent, uint32_t output, uint32_t frame)
{
    struct sources *sources = context;
    const struct expanded_frame expanded = {output, sources->frames.items[frame].inlined_count};
    const uint32_t depth = parent == NONE ? 0 : sources->depths.items[parent];
    const uint32_t count = (uint32_t)min_u64(1 + expanded.inlined_count, DEPTH_MAX - depth);

    sources->counts.deep_frames += 1 + expanded.inlined_count - count;
    if (count == 0)
        return parent;
    sources->path.count = 0;
    for (uint32_t i = 0; i < count; i++)
        array_push(&sources->path, expanded.output + i);

    const uint32_t stack =
        writer_stack(sources->rewriter.writer, parent, sources->path.items, count);

    array_extend(&sources->depths, (size_t)stack + 1);
    sources->depths.items[stack] = depth + count;
    return stack;
}

static uint32_t extend_stack(void *context, uint32_t parent, uint32_t frame)
{
    const struct sources *sources = context;

    return extend_stack_with(context, parent, sources->frames.items[frame].output, frame);
}

void sources_begin_part(struct sources *sources)
{
    rewrite_begin_part(&sources->rewriter);
    sources->rewriter.extend_stack = extend_stack;
    sources->rewriter.context = sources;
    sources->frames.count = sources->sites_done = 0;
    timed_stacks_free(&sources->timed);
    sources->was_expanded = sources->had_lines = false;
    if (sources->wants_inlines)
        writer_fact(sources->rewriter.writer, FACT_INLINED, "yes");
}

void sources_begin_in_part(struct sources *sources)
{
    const struct trace_part *part = &sources->rewriter.trace->part;

    sources_begin_part(sources);
    rewrite_rest_of_part(&sources->rewriter);
    for (uint32_t id = 0; id < part->frames.count; id++)
        array_push(&sources->frames, (struct expanded_frame){id, 0});
    sources->depths.count = 0;
    for (size_t i = 0; i < part->stacks.count; i++) {
        const uint32_t parent = part->stacks.items[i].parent;
        const uint32_t depth = parent == NONE ? 1 : sources->depths.items[parent] + 1;

        array_push(&sources->depths, depth);
    }
}

void sources_record(struct sources *sources, const struct record *record)
{
    const struct trace_part *part = &sources->rewriter.trace->part;
    const struct span key =
        record->type == RECORD_FACT ? part->facts.items[record->id].key : (struct span){0};

    if (record_needs_names(record->type))
        sources_catch_up(sources);
    if (record->type == RECORD_STACK_RESET)
        timed_stacks_reset(&sources->timed);
    sources->was_expanded |= span_is(key, FACT_INLINED);
    if (!sources->wants_inlines || !span_is(key, FACT_INLINED))
        rewrite_record(&sources->rewriter, record);
}

void sources_calls(struct sources *sources, struct call_run *run)
{
    sources_catch_up(sources);
    rewrite_calls(&sources->rewriter, run);
    writer_calls(sources->rewriter.writer, run);
}

void sources_event(struct sources *sources, const struct event *event)
{
    sources_catch_up(sources);

    const struct event output =
        timed_stacks_event(&sources->timed, sources->native, &sources->rewriter, event,
                           (struct stack_extender){extend_stack_with, sources});

    writer_event(sources->rewriter.writer, &output);
}

void sources_end_part(struct sources *sources)
{
    /* The earlier stage gave lines too, so these frames have none to get. */
    if (sources->had_lines)
        sources->counts.already_expanded = 0;
    report_sources(&sources->counts, &sources->files, sources->rewriter.trace,
                   &sources->rewriter.writer->findings);
    array_free(&sources->counts.without_dwarf);
    sources->counts = (struct source_counts){0};
}

void sources_free(struct sources *sources)
{
    rewriter_free(&sources->rewriter);
    timed_stacks_free(&sources->timed);
    debug_files_free(&sources->files);
    call_sites_free(&sources->call_sites);
    array_free(&sources->chain.functions);
    array_free(&sources->path);
    array_free(&sources->frames);
    array_free(&sources->depths);
}
