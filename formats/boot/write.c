/* Writes a boot as a part: its main tree, the parallel threads, and its lines as events. */
#include "common/base/map.h"
#include "common/stream/bounds.h"
#include "common/stream/steps.h"
#include "formats/boot/boot.h"
#include "formats/boot/settings.h"

enum boot_event_type {
    EVENT_LOG,
    EVENT_MILESTONE,
    EVENT_ACCUMULATED,
};

/* An index into the lines, milestones or accumulators, or into the steps. */
struct timed_index {
    int64_t time;
    uint32_t index;
    uint32_t type;
};

struct boot_writing {
    struct boot *boot;
    struct writer *writer;
    int64_t origin; /* a milestone may precede the reset of U-Boot's timer */
    ARRAY(struct call) calls;
    ARRAY(struct step_threads) threads; /* one group for each kind and tid */
    struct map groups;
    ARRAY(struct timed_index) order;
};

static bool is_root(const struct boot_step *step)
{
    return step->parent == NONE && step->name.length > 0;
}

static void write_facts(const struct boot *boot, struct writer *writer)
{
    const struct kernel_times *kernel = &boot->kernel;
    const struct boot_settings settings = boot_settings_of(boot);

    writer_fact(writer, "format", "boot");
    if (settings.countdown > 0)
        writer_fact(writer, "countdown", "%" PRId64, time_of_units(settings.countdown, ONE_SECOND));
    if (settings.is_quiet)
        writer_fact(writer, "quiet", "1");
    if (settings.root_delay > 0)
        writer_fact(writer, "root_delay", "%" PRId64,
                    time_of_units(settings.root_delay, ONE_SECOND));
    if (kernel->release.length > 0)
        writer_fact(writer, "kernel", "%.*s", SPAN_ARGS(kernel->release));
    if (kernel->first_line && kernel->printing_estimated != NO_TIME)
        writer_fact(writer, "printing", "%" PRId64 " %" PRId64 " %" PRId64,
                    kernel->printing_measured, kernel->printing_estimated,
                    boot->kernel_zero + (kernel->init != NO_TIME ? kernel->init : kernel->last));
}

/*
 * A printed duration may slightly exceed the time between the stamps, and stamps from different
 * CPUs may be out of order. So a step and its children are moved to start no sooner than
 * `earliest`. Returns the step's end.
 */
/* NOLINTNEXTLINE(misc-no-recursion): probes.c limits the depth */
static int64_t add_calls(struct boot_writing *writing, const struct boot_step *step, int64_t shift,
                         int64_t earliest, int64_t latest)
{
    const struct boot_step *steps = writing->boot->steps.items;
    const int64_t start = earlier_of(later_of(step->start + shift, earliest), latest);
    const int64_t end = earlier_of(start + (step->end - step->start), latest);
    const uint32_t site = step == &steps[writing->boot->root]
                              ? step_main_site(writing->writer, step->name)
                              : step_site(writing->writer, step->name);

    array_push(&writing->calls, (struct call){.time = (uint64_t)(start - writing->origin),
                                              .site = site,
                                              .kind = CALL_ENTER});
    earliest = start;

    enum bound_cause bound = step->bound;
    const struct span *arguments = step->arguments.length > 0 ? &step->arguments : NULL;

    for (uint32_t child = step->first_child; child != NONE; child = steps[child].next_sibling) {
        earliest = add_calls(writing, &steps[child], start - step->start, earliest, end);
        if (bound_affects_callers(array_last(&writing->calls)->bound))
            bound = bound_combine(bound, array_last(&writing->calls)->bound);
    }
    array_push(&writing->calls, (struct call){.time = (uint64_t)(end - writing->origin),
                                              .site = site,
                                              .kind = CALL_EXIT,
                                              .repair = step->repair,
                                              .bound = (uint8_t)bound,
                                              .failed = step->failed,
                                              .arguments = arguments});
    return end;
}

static void write_tree(struct boot_writing *writing, const struct boot_step *root, uint32_t thread)
{
    writing->calls.count = 0;
    add_calls(writing, root, 0, root->start, root->end);
    writer_calls(writing->writer,
                 &(struct call_run){thread, NONE, writing->calls.items, writing->calls.count});
}

static uint32_t find_side_thread(struct boot_writing *writing, const struct boot_step *step)
{
    static const char *const names[] = {
        [STEP_MODULE] = "modules",   [STEP_ASYNC] = "async",           [STEP_PROBE] = "probes",
        [STEP_UNIT] = "units",       [STEP_MILESTONES] = "milestones", [STEP_LINE] = "steps",
        [STEP_CALLBACK] = "devices",
    };
    const uint32_t group =
        map_find_or_add(&writing->groups, pair_key(step->kind, step->tid), writing->threads.count);

    array_extend(&writing->threads, (size_t)group + 1);
    return step_free_thread(writing->writer, &writing->threads.items[group], step->tid,
                            names[step->kind], (uint64_t)(step->start - writing->origin),
                            (uint64_t)(step->end - writing->origin));
}

static int compare_timed(const void *left, const void *right)
{
    const struct timed_index *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return compare_u64(pair_key(a->type, a->index), pair_key(b->type, b->index));
}

static void sort_order(struct boot_writing *writing)
{
    for (size_t i = 1; i < writing->order.count; i++) {
        if (writing->order.items[i].time < writing->order.items[i - 1].time) {
            array_sort(&writing->order, compare_timed);
            return;
        }
    }
}

static void write_side_steps(struct boot_writing *writing)
{
    const struct boot *boot = writing->boot;

    for (uint32_t i = 0; i < boot->steps.count; i++)
        if (i != boot->root && is_root(&boot->steps.items[i]))
            array_push(&writing->order, (struct timed_index){boot->steps.items[i].start, i, 0});
    sort_order(writing);
    for (size_t i = 0; i < writing->order.count; i++) {
        const struct boot_step *step = &boot->steps.items[writing->order.items[i].index];

        write_tree(writing, step, find_side_thread(writing, step));
    }
}

static void order_events(struct boot_writing *writing)
{
    const struct boot *boot = writing->boot;

    writing->order.count = 0;
    for (uint32_t i = 0; i < boot->bootstage.accumulators.count; i++)
        array_push(&writing->order, (struct timed_index){boot->uboot_end, i, EVENT_ACCUMULATED});
    for (uint32_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];

        if (line->message.kind < MESSAGE_CALLING && line->text_length > 0 &&
            boot_line_time(boot, line) >= writing->origin)
            array_push(&writing->order,
                       (struct timed_index){boot_line_time(boot, line), i, EVENT_LOG});
    }
    for (uint32_t i = 0; i < boot->milestones.count; i++)
        array_push(&writing->order,
                   (struct timed_index){boot->milestones.items[i].time, i, EVENT_MILESTONE});
    sort_order(writing);
}

static uint32_t define_event_type(struct writer *writer, enum boot_event_type type)
{
    static const char *const names[] = {"log", "milestone", "accumulated"};
    const struct field fields[] = {{span_of(type == EVENT_LOG ? "text" : "name"), FIELD_TEXT},
                                   {span_of("duration_ns"), FIELD_UNSIGNED}};

    return writer_event_type(writer,
                             &(struct event_type){EVENT_PLAIN, span_of(names[type]), span_of(""),
                                                  fields, type == EVENT_ACCUMULATED ? 2 : 1});
}

static void write_events(struct boot_writing *writing, uint32_t thread)
{
    const struct boot *boot = writing->boot;
    uint32_t types[] = {NONE, NONE, NONE};

    order_events(writing);
    for (size_t i = 0; i < writing->order.count; i++) {
        const struct timed_index *next = &writing->order.items[i];
        struct value values[2] = {0};

        if (next->type == EVENT_LOG) {
            values[0] = value_of_span(boot_line_text(boot, &boot->lines.items[next->index]));
        } else if (next->type == EVENT_MILESTONE) {
            values[0] = value_of_span(boot->milestones.items[next->index].name);
        } else {
            values[0] = value_of_span(boot->bootstage.accumulators.items[next->index].name);
            values[1].number = (uint64_t)boot->bootstage.accumulators.items[next->index].time;
        }
        if (types[next->type] == NONE)
            types[next->type] = define_event_type(writing->writer, next->type);
        writer_event(writing->writer,
                     &(struct event){.time = (uint64_t)(next->time - writing->origin),
                                     .type = types[next->type],
                                     .thread = thread,
                                     .cpu = NONE,
                                     .stack = NONE,
                                     .values = values});
    }
}

static void write_part(struct boot *boot, struct writer *writer)
{
    struct boot_writing writing = {.boot = boot, .writer = writer};
    const struct boot_step *root = &boot->steps.items[boot->root];

    if (boot->milestones.count > 0)
        writing.origin = earlier_of(0, boot->milestones.items[0].time);
    write_facts(boot, writer);
    writer_start(writer, 0);

    const uint32_t thread = writer_thread(writer, NONE, NONE, span_of("boot"));

    if (is_root(root))
        write_tree(&writing, root, thread);
    write_side_steps(&writing);
    write_events(&writing, thread);
    array_free(&writing.calls);
    for (size_t i = 0; i < writing.threads.count; i++)
        step_threads_free(&writing.threads.items[i]);
    array_free(&writing.threads);
    map_free(&writing.groups);
    array_free(&writing.order);
}

void boot_write_steps(struct boot *boot, struct writer *writer)
{
    writer_next_part(writer);
    write_part(boot, writer);
    for (size_t i = 0; i < boot->findings.list.count; i++)
        findings_merge(&writer->findings, &boot->findings.list.items[i]);
}

bool boot_write(struct boot *boot, struct writer *writer, const struct read_options *options)
{
    bool has_calls = false;

    boot_resolve_clocks(boot);
    boot_find_steps(boot);
    boot_build_phases(boot, options);
    boot_bound_at_clock_steps(boot);
    for (size_t i = 0; i < boot->steps.count && !has_calls; i++) {
        const struct boot_step *step = step_at(boot, (uint32_t)i);

        has_calls = is_root(step) && (boot->clocks.has_times || step->end > step->start);
    }
    if (!has_calls && boot->milestones.count == 0)
        return false;
    boot_write_steps(boot, writer);
    return true;
}
