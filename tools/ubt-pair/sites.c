#include "tools/ubt-pair/sites.h"

#include "common/schedule/softirqs.h"
#include "common/stream/values.h"

static uint32_t define_site(struct pair_sites *sites, struct span name, bool is_main)
{
    struct writer *writer = sites->rewriter->writer;
    const uint32_t id = names_intern(&sites->names, name);
    const uint32_t known = id_table_get(&sites->by_name, id);

    if (known != NONE)
        return known;

    /* Formats that name functions by address need a different one for each. */
    const uint64_t address = ((uint64_t)id + 1) * 16;
    const uint32_t frame = writer_frame(writer, FRAME_FUNCTION, NONE, address);

    writer_name(writer, frame, &(struct frame_name){address, 0, name});
    return id_table_set(&sites->by_name, id,
                        is_main ? writer_main_site(writer, frame)
                                : writer_site(writer, frame, NONE));
}

uint32_t site_of_name(struct pair_sites *sites, struct span name)
{
    return define_site(sites, name, false);
}

uint32_t site_of_main_call(struct pair_sites *sites, struct span name)
{
    return define_site(sites, name, true);
}

static uint32_t site_of_frame(struct pair_sites *sites, uint32_t frame)
{
    const uint32_t known = id_table_get(&sites->by_frame, frame);

    if (known != NONE)
        return known;
    return id_table_set(
        &sites->by_frame, frame,
        writer_site(sites->rewriter->writer, rewrite_frame(sites->rewriter, frame), NONE));
}

/*
 * perf leaves a function's address as a number. Made into a frame, it can be named by
 * ubt-symbolize.
 */
static uint32_t site_of_address(struct pair_sites *sites, uint64_t address)
{
    const struct trace_part *part = &sites->rewriter->trace->part;
    struct writer *writer = sites->rewriter->writer;
    uint32_t site = map_get(&sites->by_address, address);
    uint32_t kernel = NONE;

    if (site != NONE)
        return site;
    for (uint32_t i = 0; i < part->modules.count && kernel == NONE; i++)
        if (part->modules.items[i].kind == MODULE_KERNEL)
            kernel = rewrite_module(sites->rewriter, i);
    site = writer_site(writer, writer_frame(writer, FRAME_FUNCTION, kernel, address), NONE);
    map_put(&sites->by_address, address, site);
    return site;
}

/*
 * A module's init function is freed once it has run, so a name that was looked up later is that of
 * whatever took its place. The kernel's own initcalls all run on tasks 0 and 1.
 */
static bool is_of_module(const struct trace *trace, const struct event *event, uint32_t field)
{
    const struct event_type *type = &trace->part.types.items[event->type];
    const uint32_t tid = trace_thread(trace, event->thread)->tid;

    if (tid != NONE && tid > 1)
        return true;
    if (field == NONE)
        return false;
    if (type->fields[field].kind == FIELD_TEXT)
        return span_ends_with(value_span(event->values[field]), "]");
    if (type->fields[field].kind != FIELD_FRAME)
        return false;

    const struct frame *frame = &trace->part.frames.items[event->values[field].number];

    return span_ends_with(trace_label(trace, frame->label), "]") ||
           (frame->module != NONE &&
            trace->part.modules.items[frame->module].kind == MODULE_KERNEL_MODULE);
}

static const char *prefix_of(uint32_t pair)
{
    if (pair == PAIR_RAW_SYSCALL)
        return "syscall ";
    if (pair == PAIR_IRQ)
        return "irq ";
    return pair == PAIR_SOFTIRQ ? "softirq " : "";
}

static uint32_t site_of_field(struct pair_sites *sites, const struct event *event,
                              const struct pair_edge *edge)
{
    const uint32_t pair = edge->pair;
    const struct trace *trace = sites->rewriter->trace;
    const struct event_type *type = &trace->part.types.items[event->type];
    const struct field *field = &type->fields[edge->name];
    const struct value value = event->values[edge->name];
    struct output *text = &sites->text;

    if (field->kind == FIELD_FRAME)
        return site_of_frame(sites, (uint32_t)value.number);
    if (field->kind < FIELD_REAL && (pair == PAIR_INITCALL || pair == PAIR_WORK))
        return site_of_address(sites, value.number);
    output_text(text, prefix_of(pair));
    if (pair >= PAIR_CUSTOM && field->kind != FIELD_TEXT) {
        output_span(text, edge->start);
        output_format(text, " %.*s=", SPAN_ARGS(field->name));
    }
    if (field->kind == FIELD_TEXT)
        output_span(text, value.number > 0 ? value_span(value) : edge->start);
    else if (pair == PAIR_SOFTIRQ && softirq_name(value.number))
        output_text(text, softirq_name(value.number));
    else
        output_value(text, trace, field->kind, value, ESCAPE_TERMINAL);
    return site_of_name(sites, output_contents(text));
}

uint32_t site_of_edge(struct pair_sites *sites, const struct event *event,
                      const struct pair_edge *edge, struct span module)
{
    const struct trace *trace = sites->rewriter->trace;
    const struct event_type *type = &trace->part.types.items[event->type];
    struct output *text = &sites->text;
    struct span syscall = {0};

    if (edge->pair == PAIR_SYSCALL)
        syscall = syscall_of_type(type);
    else if (edge->pair == PAIR_RAW_SYSCALL)
        syscall = syscall_name(&sites->syscalls, trace, event);
    output_clear(text);
    if (edge->pair == PAIR_INITCALL && module.length > 0) {
        output_format(text, "init_module [%.*s]", SPAN_ARGS(module));
    } else if (edge->pair == PAIR_INITCALL && is_of_module(trace, event, edge->name)) {
        output_text(text, "init_module");
    } else if (syscall.length > 0) {
        output_text(text, "sys_");
        output_span(text, syscall);
    } else if (edge->name != NONE) {
        return site_of_field(sites, event, edge);
    } else {
        output_span(text, edge->pair == PAIR_WORK ? span_of("work item") : edge->start);
    }
    return site_of_name(sites, output_contents(text));
}

void pair_sites_free(struct pair_sites *sites)
{
    names_free(&sites->names);
    array_free(&sites->by_name.list);
    array_free(&sites->by_frame.list);
    map_free(&sites->by_address);
    syscall_names_clear(&sites->syscalls);
    output_free(&sites->text);
    *sites = (struct pair_sites){.rewriter = sites->rewriter};
}
