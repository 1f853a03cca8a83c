#include "common/stream/rewrite.h"

enum {
    /* Half of the limit, which leaves room for the stacks of one more event. */
    STACKS_BEFORE_RESET = STACKS_MAX / 2
};

uint32_t id_table_set(struct id_table *table, uint32_t id, uint32_t output)
{
    array_extend(&table->list, (size_t)id + 1);
    table->list.items[id] = output + 1;
    return output;
}

uint32_t rewrite_module(const struct rewriter *rewriter, uint32_t module)
{
    return id_table_get(&rewriter->modules, module);
}

uint32_t rewrite_thread(const struct rewriter *rewriter, uint32_t thread)
{
    return id_table_get(&rewriter->threads, thread);
}

uint32_t rewrite_frame(struct rewriter *rewriter, uint32_t frame)
{
    const uint32_t known = id_table_get(&rewriter->frames, frame);

    if (known != NONE || frame == NONE)
        return known;

    const struct frame *input = &rewriter->trace->part.frames.items[frame];
    const uint32_t id = writer_frame(rewriter->writer, (enum frame_kind)input->kind,
                                     rewrite_module(rewriter, input->module), input->address);
    struct frame_name name = {input->linked, .offset = input->offset};
    const struct source_line line = trace_frame_line(rewriter->trace, frame);

    if (input->named)
        name.text = trace_label(rewriter->trace, input->label);
    if (input->looked_up)
        writer_name(rewriter->writer, id, &name);
    if (line.number > 0)
        writer_line(rewriter->writer, id, trace_label(rewriter->trace, line.file), line.number);
    return id_table_set(&rewriter->frames, frame, id);
}

uint32_t rewrite_site(struct rewriter *rewriter, uint32_t site)
{
    const uint32_t known = id_table_get(&rewriter->sites, site);

    if (LIKELY(known != NONE) || site == NONE)
        return known;

    const struct site *input = &rewriter->trace->part.sites.items[site];
    const uint32_t function = rewrite_frame(rewriter, input->function);
    const uint32_t caller = rewrite_frame(rewriter, input->caller);

    return id_table_set(&rewriter->sites, site,
                        input->is_main ? writer_main_site(rewriter->writer, function)
                                       : writer_site(rewriter->writer, function, caller));
}

static uint32_t extend_stack(struct rewriter *rewriter, uint32_t parent, uint32_t frame)
{
    if (rewriter->extend_stack)
        return rewriter->extend_stack(rewriter->context, parent, frame);

    const uint32_t top = rewrite_frame(rewriter, frame);

    return writer_stack(rewriter->writer, parent, &top, 1);
}

uint32_t rewrite_stack(struct rewriter *rewriter, uint32_t stack)
{
    const struct stack *stacks = rewriter->trace->part.stacks.items;

    if (rewriter->stack_resets != rewriter->writer->part.stack_resets)
        rewriter->stacks.list.count = 0;
    rewriter->stack_resets = rewriter->writer->part.stack_resets;
    for (; stack != NONE && id_table_get(&rewriter->stacks, stack) == NONE;
         stack = stacks[stack].parent)
        array_push(&rewriter->unwritten, stack);

    uint32_t output = id_table_get(&rewriter->stacks, stack);

    while (rewriter->unwritten.count > 0) {
        stack = rewriter->unwritten.items[--rewriter->unwritten.count];
        output = extend_stack(rewriter, output, stacks[stack].frame);
        id_table_set(&rewriter->stacks, stack, output);
    }
    return output;
}

uint32_t rewrite_type(struct rewriter *rewriter, uint32_t type)
{
    const uint32_t known = id_table_get(&rewriter->types, type);

    if (LIKELY(known != NONE) || type == NONE)
        return known;
    return id_table_set(
        &rewriter->types, type,
        writer_event_type(rewriter->writer, &rewriter->trace->part.types.items[type]));
}

void rewrite_calls(struct rewriter *rewriter, struct call_run *run)
{
    run->thread = rewrite_thread(rewriter, run->thread);
    for (size_t i = 0; i < run->count; i++)
        run->calls[i].site = rewrite_site(rewriter, run->calls[i].site);
}

struct event rewrite_event(struct rewriter *rewriter, const struct event *event)
{
    const struct event_type *type = &rewriter->trace->part.types.items[event->type];
    struct event output = *event;

    if (rewriter->writer->part.stacks > STACKS_BEFORE_RESET)
        writer_reset_stacks(rewriter->writer);
    array_reserve(&rewriter->values, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        rewriter->values.items[i] = event->values[i];
        if (type->fields[i].kind == FIELD_FRAME)
            rewriter->values.items[i].number =
                rewrite_frame(rewriter, (uint32_t)event->values[i].number);
    }
    output.values = rewriter->values.items;
    output.type = rewrite_type(rewriter, event->type);
    output.thread = rewrite_thread(rewriter, event->thread);
    output.stack = rewrite_stack(rewriter, event->stack);
    return output;
}

static void rewrite_omitted(struct rewriter *rewriter, struct omitted_call call)
{
    call.thread = rewrite_thread(rewriter, call.thread);
    call.site = rewrite_site(rewriter, call.site);
    writer_omitted(rewriter->writer, &call);
}

static void rewrite_stop(struct rewriter *rewriter, struct log_stop stop)
{
    uint32_t *functions = allocate(stop.count, sizeof *functions);

    for (size_t i = 0; i < stop.count; i++)
        functions[i] = rewrite_frame(rewriter, stop.functions[i]);
    stop.thread = rewrite_thread(rewriter, stop.thread);
    stop.functions = functions;
    writer_stop(rewriter->writer, &stop);
    free(functions);
}

static void rewrite_thread_record(struct rewriter *rewriter, const struct record *record)
{
    const struct thread *thread = &rewriter->trace->part.threads.items[record->id];
    const struct span comm =
        thread->comm == NONE ? (struct span){0} : trace_label(rewriter->trace, thread->comm);

    if (record->type == RECORD_RENAME)
        writer_rename(rewriter->writer, rewrite_thread(rewriter, record->id), thread->pid, comm);
    else
        id_table_set(&rewriter->threads, record->id,
                     writer_thread(rewriter->writer, thread->pid, thread->tid, comm));
}

static void rewrite_mappings(struct rewriter *rewriter, const struct record *record)
{
    const size_t count = (size_t)record->number;
    struct code_mapping *mappings = allocate(count, sizeof *mappings);

    for (size_t i = 0; i < count; i++) {
        mappings[i] = record->mappings[i];
        mappings[i].module = rewrite_module(rewriter, mappings[i].module);
    }
    writer_mappings(rewriter->writer, rewrite_thread(rewriter, record->id), mappings, count);
    free(mappings);
}

void rewrite_record(struct rewriter *rewriter, const struct record *record)
{
    const struct module *modules = rewriter->trace->part.modules.items;
    struct writer *writer = rewriter->writer;

    switch (record->type) {
    case RECORD_OMITTED:
        rewrite_omitted(rewriter, record->omitted);
        break;
    case RECORD_STOP:
        rewrite_stop(rewriter, record->stop);
        break;
    case RECORD_MODULE:
        id_table_set(&rewriter->modules, record->id, writer_module(writer, &modules[record->id]));
        break;
    case RECORD_INODE:
        writer_inode(writer, rewrite_module(rewriter, record->id), &modules[record->id]);
        break;
    case RECORD_SYMBOL:
        writer_symbol(writer, rewrite_module(rewriter, record->id), record->number, record->text);
        break;
    case RECORD_THREAD:
    case RECORD_RENAME:
        rewrite_thread_record(rewriter, record);
        break;
    case RECORD_MAPPINGS:
        rewrite_mappings(rewriter, record);
        break;
    case RECORD_STACK_RESET:
        writer_reset_stacks(writer);
        break;
    case RECORD_COUNT:
        writer_count(writer, rewrite_frame(rewriter, record->id), record->number);
        break;
    case RECORD_START:
        writer_start(writer, record->number);
        break;
    case RECORD_CALLS:
    case RECORD_EVENTS:
        /* So that live data does not wait. */
        writer_end_block(writer);
        break;
    case RECORD_FRAME:
    case RECORD_NAME:
    case RECORD_LINE:
    case RECORD_SITE:
    case RECORD_STACK:
    case RECORD_EVENT_TYPE:
        break;
    default:
        writer_copy(writer, record->type, record->body);
    }
}

void rewrite_begin_part(struct rewriter *rewriter)
{
    array_free(&rewriter->modules.list);
    array_free(&rewriter->frames.list);
    array_free(&rewriter->sites.list);
    array_free(&rewriter->threads.list);
    array_free(&rewriter->stacks.list);
    array_free(&rewriter->types.list);
}

/* Returns the count. */
static uint32_t keep_ids(struct id_table *table, size_t count)
{
    for (uint32_t id = 0; id < count; id++)
        id_table_set(table, id, id);
    return (uint32_t)count;
}

void rewrite_rest_of_part(struct rewriter *rewriter)
{
    const struct trace_part *input = &rewriter->trace->part;
    struct writer_part *output = &rewriter->writer->part;

    rewrite_begin_part(rewriter);
    output->modules = keep_ids(&rewriter->modules, input->modules.count);
    output->frames = keep_ids(&rewriter->frames, input->frames.count);
    output->sites = keep_ids(&rewriter->sites, input->sites.count);
    output->threads = keep_ids(&rewriter->threads, input->threads.count);
    output->stacks = keep_ids(&rewriter->stacks, input->stacks.count);
    rewriter->stack_resets = output->stack_resets;
    for (uint32_t id = 0; id < input->types.count; id++)
        id_table_set(&rewriter->types, id,
                     writer_adopt_event_type(rewriter->writer, &input->types.items[id]));
}

void rewriter_free(struct rewriter *rewriter)
{
    rewrite_begin_part(rewriter);
    array_free(&rewriter->unwritten);
    array_free(&rewriter->values);
}
