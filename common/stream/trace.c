#include "common/stream/trace.h"

#include "common/io/output.h"
#include "common/io/secrets.h"

static void free_part(struct trace_part *part)
{
    for (size_t i = 0; i < part->threads.count; i++)
        array_free(&part->threads.items[i].open);
    array_free(&part->modules);
    array_free(&part->frames);
    array_free(&part->lines);
    array_free(&part->sites);
    array_free(&part->threads);
    array_free(&part->stacks);
    array_free(&part->types);
    array_free(&part->facts);
    map_free(&part->last_facts);
    array_free(&part->sample_ids);
    open_gaps_free(&part->gaps);
    pool_free(&part->pool);
    *part = (struct trace_part){0};
}

void trace_begin_part(struct trace *trace)
{
    trace->earlier_parts = trace_elapsed(trace, trace->part.end);
    free_part(&trace->part);
    trace->namesakes.part_modules.count = 0;
    trace->part_count++;
}

/*
 * A trace.dat includes the kernel's symbols. Once they have named a frame, the kernel's other
 * frames count as looked up too.
 */
void trace_end_part(struct trace *trace)
{
    const struct trace_part *part = &trace->part;
    bool kernel_has_names = false;
    bool kernel_lacks_names = false;

    for (size_t id = 0; id < part->frames.count; id++) {
        const struct frame *frame = &part->frames.items[id];

        trace->has_some_names |= frame->looked_up;
        if (frame->module == NONE)
            continue;
        trace->has_frames = true;
        if (part->modules.items[frame->module].kind == MODULE_KERNEL) {
            kernel_has_names |= frame->looked_up;
            kernel_lacks_names |= !frame->looked_up;
        } else {
            trace->lacks_names |= !frame->looked_up;
        }
    }
    for (size_t id = 0; id < part->sites.count; id++) {
        const struct frame *function = &part->frames.items[part->sites.items[id].function];

        trace->calls_lack_names |= function->module != NONE && !function->looked_up;
    }
    trace->lacks_names |= kernel_lacks_names && !kernel_has_names;
    trace->has_names = trace->has_some_names && !trace->lacks_names;
}

void trace_set_start(struct trace *trace, uint64_t time)
{
    trace->part.started = true;
    trace->part.start = trace->part.end = time;
    if (!trace->has_origin)
        trace->origin = time;
    trace->has_origin = true;
}

void trace_free(struct trace *trace)
{
    free_part(&trace->part);
    names_free(&trace->labels);
    namesakes_free(&trace->namesakes);
    array_free(&trace->listed);
    names_free(&trace->sample_names);
    array_free(&trace->weights);
    findings_clear(&trace->findings);
}

struct span trace_fact(const struct trace *trace, const char *key)
{
    for (uint32_t i = map_get(&trace->part.last_facts, hash_bytes(span_of(key))) + 1; i-- > 0;)
        if (span_is(trace->part.facts.items[i].key, key))
            return trace->part.facts.items[i].value;
    return (struct span){0};
}

uint32_t event_type_field(const struct event_type *type, const char *name)
{
    for (size_t i = 0; i < type->field_count; i++)
        if (span_is(type->fields[i].name, name))
            return (uint32_t)i;
    return NONE;
}

bool trace_frame_is_kernel(const struct trace *trace, uint32_t frame)
{
    const uint32_t module = trace->part.frames.items[frame].module;

    return module != NONE && (trace->part.modules.items[module].kind == MODULE_KERNEL ||
                              trace->part.modules.items[module].kind == MODULE_KERNEL_MODULE);
}

uint32_t trace_function_label(struct trace *trace, uint32_t frame, uint32_t label)
{
    const struct frame *function = &trace->part.frames.items[frame];

    if (!trace->separates_namesakes || !function->named || function->module == NONE)
        return label;
    return namesakes_label(&trace->namesakes, &trace->labels, label,
                           &trace->part.modules.items[function->module], function->module);
}

/*
 * An unnamed function that was called is labelled by its address, to keep functions distinct. An
 * unnamed sampled address is labelled by its module, so that such samples add up.
 */
static void describe_unnamed(struct output *text, const struct frame *frame,
                             const struct module *module)
{
    const bool sampled = frame->kind == FRAME_RETURN || frame->kind == FRAME_INSTRUCTION;
    const bool in_image = module && module->kind == MODULE_IMAGE;
    struct span file = module ? span_basename(module->path) : (struct span){0};

    if (frame->looked_up && sampled && !in_image) {
        const bool bracketed = span_starts_with(file, "[");

        if (file.length == 0)
            file = span_of("unknown");
        output_text(text, bracketed ? "" : "[");
        output_span(text, file);
        output_text(text, bracketed ? "" : "]");
    } else if (module && module->kind == MODULE_FILE) {
        output_span(text, file);
        output_format(text, "+0x%" PRIx64, frame->address);
    } else {
        output_format(text, "0x%" PRIx64, frame->linked);
    }
}

void trace_label_frames(struct trace *trace)
{
    struct trace_part *part = &trace->part;
    struct output text = {0};

    for (; part->labelled_frames < part->frames.count; part->labelled_frames++) {
        struct frame *frame = &part->frames.items[part->labelled_frames];

        if (frame->named)
            continue;
        output_clear(&text);
        describe_unnamed(&text, frame,
                         frame->module == NONE ? NULL : &part->modules.items[frame->module]);
        frame->label = names_intern(&trace->labels, output_contents(&text));
        if (trace_frame_is_kernel(trace, (uint32_t)part->labelled_frames) &&
            span_starts_with(output_contents(&text), "0x"))
            secrets_note();
    }
    for (; part->labelled_sites < part->sites.count; part->labelled_sites++) {
        struct site *site = &part->sites.items[part->labelled_sites];

        site->label =
            trace_function_label(trace, site->function, part->frames.items[site->function].label);
    }
    output_free(&text);
}
