/* The records that are not blocks. */
#include <stdarg.h>

#include "common/base/diag.h"
#include "common/stream/writer.h"

static struct output *begin_record(struct writer *writer)
{
    output_clear(&writer->record);
    return &writer->record;
}

static void put_optional(struct output *body, uint32_t id)
{
    output_varint(body, (uint32_t)(id + 1));
}

static void end_record(struct writer *writer, enum record_type type)
{
    writer_put_record(writer, type, output_contents(&writer->record));
}

/* For a record that changes the meaning of the timed data after it. */
static void end_record_in_order(struct writer *writer, enum record_type type)
{
    writer_copy(writer, type, output_contents(&writer->record));
}

void writer_fact(struct writer *writer, const char *key, const char *format, ...)
{
    struct output *body = begin_record(writer);
    va_list values;

    va_start(values, format);
    char *text = format_string_from(format, values);
    va_end(values);
    output_counted(body, span_of(key));
    output_counted(body, span_of(text));
    free(text);
    end_record(writer, RECORD_FACT);
}

void writer_inode(struct writer *writer, uint32_t id, const struct module *module)
{
    struct output *body = begin_record(writer);

    output_varint(body, id);
    output_varint(body, module->device);
    output_varint(body, module->inode);
    output_varint(body, module->generation);
    output_varint(body, module->version);
    end_record(writer, RECORD_INODE);
}

uint32_t writer_module(struct writer *writer, const struct module *module)
{
    struct output *body = begin_record(writer);

    output_varint(body, module->kind);
    output_varint(body, module->base);
    output_varint(body, module->granule);
    output_counted(body, module->path);
    output_counted(body, module->build_id);
    output_counted(body, module->anchor);
    output_varint(body, module->size);
    end_record(writer, RECORD_MODULE);
    if (module->inode != 0)
        writer_inode(writer, writer->part.modules, module);
    return writer->part.modules++;
}

uint32_t writer_frame(struct writer *writer, enum frame_kind kind, uint32_t module,
                      uint64_t address)
{
    struct output *body = begin_record(writer);

    output_varint(body, kind);
    put_optional(body, module);
    output_varint(body, address);
    end_record(writer, RECORD_FRAME);
    return writer->part.frames++;
}

void writer_name(struct writer *writer, uint32_t frame, const struct frame_name *name)
{
    struct output *body = begin_record(writer);

    output_varint(body, frame);
    output_varint(body, name->address);
    output_varint(body, name->offset);
    output_varint(body, name->text.length);
    writer_put_record_with_tail(writer, RECORD_NAME, output_contents(body), name->text);
}

void writer_line(struct writer *writer, uint32_t frame, struct span file, uint32_t line)
{
    struct output *body = begin_record(writer);

    output_varint(body, frame);
    output_varint(body, line);
    output_counted(body, file);
    end_record(writer, RECORD_LINE);
}

void writer_symbol(struct writer *writer, uint32_t module, uint64_t address, struct span name)
{
    struct output *body = begin_record(writer);

    output_varint(body, module);
    output_varint(body, address);
    output_counted(body, name);
    end_record(writer, RECORD_SYMBOL);
}

static uint32_t put_site(struct writer *writer, uint32_t function, uint32_t caller, unsigned flags)
{
    struct output *body = begin_record(writer);

    output_varint(body, function);
    put_optional(body, caller);
    if (flags != 0)
        output_varint(body, flags);
    end_record(writer, RECORD_SITE);
    return writer->part.sites++;
}

uint32_t writer_site(struct writer *writer, uint32_t function, uint32_t caller)
{
    return put_site(writer, function, caller, 0);
}

uint32_t writer_main_site(struct writer *writer, uint32_t function)
{
    return put_site(writer, function, NONE, SITE_MAIN);
}

uint32_t writer_thread(struct writer *writer, uint32_t pid, uint32_t tid, struct span comm)
{
    struct output *body = begin_record(writer);

    put_optional(body, pid);
    put_optional(body, tid);
    output_counted(body, comm);
    end_record(writer, RECORD_THREAD);
    return writer->part.threads++;
}

void writer_rename(struct writer *writer, uint32_t thread, uint32_t pid, struct span comm)
{
    struct output *body = begin_record(writer);

    output_varint(body, thread);
    put_optional(body, pid);
    output_counted(body, comm);
    end_record_in_order(writer, RECORD_RENAME);
}

uint32_t writer_stack(struct writer *writer, uint32_t parent, const uint32_t *frames, size_t count)
{
    if (count == 0)
        return parent;
    if (count > STACKS_MAX - writer->part.stacks)
        fail("more stacks than a stream's limit of 4,194,304 between resets");

    struct output *body = begin_record(writer);

    put_optional(body, parent);
    output_varint(body, count);

    uint8_t *at = output_reserve(body, count * VARINT_MAX);

    for (size_t i = 0; i < count; i++)
        at = store_varint(at, frames[i]);
    output_advance(body, at);
    end_record(writer, RECORD_STACK);
    writer->part.stacks += (uint32_t)count;
    return writer->part.stacks - 1;
}

void writer_reset_stacks(struct writer *writer)
{
    begin_record(writer);
    end_record_in_order(writer, RECORD_STACK_RESET);
    writer->part.stacks = 0;
    writer->part.stack_resets++;
}

uint32_t writer_adopt_event_type(struct writer *writer, const struct event_type *type)
{
    array_push(&writer->shapes, (struct event_shape){type->class == EVENT_SAMPLE,
                                                     writer->field_kinds.count, type->field_count});
    for (size_t i = 0; i < type->field_count; i++)
        array_push(&writer->field_kinds, (uint8_t)type->fields[i].kind);
    return (uint32_t)writer->shapes.count - 1;
}

uint32_t writer_event_type(struct writer *writer, const struct event_type *type)
{
    struct output *body = begin_record(writer);

    output_varint(body, type->class);
    output_counted(body, type->name);
    output_counted(body, type->unit);
    output_varint(body, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        output_varint(body, type->fields[i].kind);
        output_counted(body, type->fields[i].name);
    }
    end_record(writer, RECORD_EVENT_TYPE);
    return writer_adopt_event_type(writer, type);
}

void writer_count(struct writer *writer, uint32_t frame, uint64_t calls)
{
    struct output *body = begin_record(writer);

    output_varint(body, frame);
    output_varint(body, calls);
    end_record(writer, RECORD_COUNT);
    writer->part.has_data = true;
}

void encode_omitted(struct output *body, const struct omitted_call *call)
{
    output_varint(body, call->time);
    put_optional(body, call->thread);
    put_optional(body, call->site);
    output_varint(body, call->bound);
    output_varint(
        body, (call->failed ? OUTCOME_FAILED : 0) | (call->is_outermost ? OMITTED_OUTERMOST : 0) |
                  (call->of_samples ? OMITTED_SAMPLES : 0) | (call->was_main ? OMITTED_MAIN : 0));
}

void writer_omitted(struct writer *writer, const struct omitted_call *call)
{
    encode_omitted(begin_record(writer), call);
    end_record_in_order(writer, RECORD_OMITTED);
}

void encode_stop(struct output *body, const struct log_stop *stop)
{
    output_varint(body, stop->thread);
    output_counted(body, stop->name);
    output_varint(body, stop->count);
    for (size_t i = 0; i < stop->count; i++)
        output_varint(body, stop->functions[i]);
}

void writer_stop(struct writer *writer, const struct log_stop *stop)
{
    encode_stop(begin_record(writer), stop);
    end_record_in_order(writer, RECORD_STOP);
}

void writer_start(struct writer *writer, uint64_t time)
{
    if (writer->part.started)
        return;
    output_varint(begin_record(writer), min_u64(time, TIME_MAX));
    end_record_in_order(writer, RECORD_START);
}

void writer_gap(struct writer *writer, const struct gap *gap)
{
    struct output *body = begin_record(writer);

    put_optional(body, gap->cpu);
    output_varint(body, gap->cause);
    output_varint(body, gap->edge);
    put_optional(body, gap->of_one_task ? gap->tid : NONE);
    if (gap->lacks_own_events)
        output_varint(body, 1);
    end_record_in_order(writer, RECORD_GAP);
}

void writer_loss(struct writer *writer, uint32_t cpu)
{
    writer_gap(writer, &(struct gap){cpu, GAP_LOST, .edge = GAP_WHOLE});
}

void writer_mappings(struct writer *writer, uint32_t thread, const struct code_mapping *mappings,
                     size_t count)
{
    struct output *body = begin_record(writer);

    output_varint(body, thread);
    output_varint(body, count);
    for (size_t i = 0; i < count; i++) {
        output_varint(body, mappings[i].start);
        output_varint(body, mappings[i].end - mappings[i].start);
        output_varint(body, mappings[i].module);
        output_varint(body, mappings[i].offset);
    }
    end_record_in_order(writer, RECORD_MAPPINGS);
}

void writer_put_stack_copy(struct writer *writer, const struct event *event, uint64_t time)
{
    const struct stack_copy *copy = event->copy;
    struct output *body = begin_record(writer);

    output_varint(body, event->thread);
    output_varint(body, time);
    output_varint(body, copy->machine);
    output_varint(body, (copy->big_endian ? COPY_BIG_ENDIAN : 0) | (copy->is_full ? COPY_FULL : 0));
    output_varint(body, copy->pc);
    output_varint(body, copy->known);

    uint8_t *at = output_reserve(body, COUNT_OF(copy->registers) * VARINT_MAX);

    for (uint64_t left = copy->known; left != 0; left &= left - 1)
        at = store_varint(at, copy->registers[lowest_bit(left)]);
    output_advance(body, at);
    output_varint(body, copy->bytes.length);
    writer_end_block(writer);
    writer_put_record_with_tail(writer, RECORD_STACK_COPY, output_contents(body), copy->bytes);
}
