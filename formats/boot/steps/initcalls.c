/* Pairs the lines of initcalls and of async work, and decides how long each lasted. */
#include "common/base/units.h"
#include "formats/boot/steps/pairing.h"
#include "formats/boot/steps/probes.h"
#include "formats/encoding/text/scan.h"

/* The units, in nanoseconds, of a kernel that converts times with a shift instead of a division. */
enum {
    SHIFTED_MICROSECOND = 1 << 10,
    SHIFTED_MILLISECOND = 1 << 20,
};

/*
 * The longest timer tick. A printed duration may exceed the time between its stamps by this much.
 */
static const int64_t TICK_MAX = 10 * ONE_MILLISECOND;

static const struct finding_kind CONTRADICTED_TIMES = {
    "contradicted_times", SEVERITY_NOTICE, "steps printed as longer than their stamps allow",
    "they last from stamp to stamp"};

/* With link-time optimisation, an initcall is "__initstub__kmod_FILE__COUNTER_LINE_NAMELEVEL". */
static struct span name_in_stub(struct span stub)
{
    static const char *const levels[] = {"early", "rootfs", "con", "s", ""};
    struct span name = stub;
    uint64_t number;

    if (!span_take_prefix(&name, "__initstub__kmod_"))
        return stub;
    name = span_after(name, span_find(name, "__"));
    if (!span_take_prefix(&name, "__") || !scan_digits(&name, &number) || !scan_char(&name, '_') ||
        !scan_digits(&name, &number) || !scan_char(&name, '_'))
        return stub;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        /* "s" and "" follow the level's digit, which is removed too. */
        const size_t length = strlen(levels[i]) + (strlen(levels[i]) <= 1);

        if (name.length > length && span_ends_with(name, levels[i]))
            return (struct span){name.data, name.length - length};
    }
    return stub;
}

/* Removes a compiler's suffix and an async cookie, which change between builds and runs. */
static struct span stable_name(struct span name, bool *is_async)
{
    struct span rest = name;
    uint64_t cookie;

    *is_async = scan_digits(&rest, &cookie) && scan_char(&rest, '_') && rest.length > 0;
    if (*is_async)
        name = rest;

    const char *dot = memchr(name.data, '.', name.length);

    if (dot && dot > name.data)
        name.length = (size_t)(dot - name.data);
    return name_in_stub(name);
}

static uint32_t add_function(struct pairing *pairing, const struct boot_line *line, uint32_t tid)
{
    struct boot *boot = pairing->boot;
    const struct span text = boot_line_text(boot, line);
    struct text_range module = line->message.module;
    bool is_async;
    struct span name = stable_name(text_in_range(text, line->message.name), &is_async);
    const bool is_built_in =
        module.length == 0 && boot->kernel.init == NO_TIME && (tid <= 1 || tid == NONE);

    if (module.length > 0)
        name = boot_join_name(boot, boot_join_name(boot, name, " [", text_in_range(text, module)),
                              "]", span_of(""));

    const uint32_t step = boot_add_step(boot,
                                        is_async      ? STEP_ASYNC
                                        : is_built_in ? STEP_INITCALL
                                                      : STEP_MODULE,
                                        name, line->prefix.stamp, line->prefix.stamp);

    boot->steps.items[step].tid = tid;
    boot->kernel.has_initcalls |= !is_async && is_built_in;
    return step;
}

static bool is_initcall(const struct boot_step *step)
{
    return step->kind == STEP_INITCALL || step->kind == STEP_MODULE;
}

void pairing_take_calling(struct pairing *pairing, const struct boot_line *line)
{
    const uint32_t tid =
        line->message.number == NONE ? line->prefix.caller : (uint32_t)line->message.number;
    const uint32_t index = add_function(pairing, line, tid);
    const struct boot_step *step = &pairing->boot->steps.items[index];
    bool overlaps = false;

    for (size_t i = pairing->open.count; i-- > 0;) {
        struct open_step *open = &pairing->open.items[i];
        const struct boot_step *other = step_of(pairing, open);

        if (other->kind == step->kind &&
            (step->kind == STEP_INITCALL || (tid != NONE && other->tid == tid)))
            pairing_lose_end(pairing, open);
        else if (is_initcall(other) && is_initcall(step))
            overlaps = open->overlaps = true;
    }
    pairing_open(pairing, line, index)->overlaps = overlaps;
}

static int64_t printed_time(const struct pairing *pairing, const struct message *message,
                            const struct boot_step *step)
{
    if (message->is_in_milliseconds)
        return time_of_units(message->number, SHIFTED_MILLISECOND);
    if (step->kind == STEP_ASYNC || pairing->has_short_units)
        return time_of_units(message->number, SHIFTED_MICROSECOND);
    return time_of_units(message->number, ONE_MICROSECOND);
}

/*
 * The time between the stamps includes printing the "calling" line; the printed duration does not.
 * The difference is the cost of printing.
 */
static void measure_printing(struct pairing *pairing, const struct open_step *open, int64_t cost)
{
    struct kernel_times *kernel = &pairing->boot->kernel;

    /* With tick-based stamps some costs are negative and others too high; the errors cancel. */
    kernel->printing_measured = bounded_time(kernel->printing_measured + cost);
    pairing->other_bytes -= open->line_length;
    array_push(&pairing->costs,
               earlier_of(later_of(cost, 0), ONE_SECOND) * 1000 / open->line_length);
}

void pairing_keep_result(struct boot *boot, uint32_t step, const struct message *message)
{
    /* For async work, kernels before 5.13 print a 0 that is no result. */
    if (message->has_result && step_at(boot, step)->kind != STEP_ASYNC)
        boot_add_number(boot, step, "ret", message->result);
}

static void take_lone_return(struct pairing *pairing, const struct boot_line *line)
{
    const uint32_t index = add_function(pairing, line, line->prefix.caller);
    struct boot_step *step = &pairing->boot->steps.items[index];
    const int64_t printed = printed_time(pairing, &line->message, step);

    if (line->has_estimate)
        pairing->now = step->end = bounded_time(step->start + printed);
    else
        step->start = later_of(0, step->end - printed);
    pairing_count_unpaired(pairing, step);
    pairing_keep_result(pairing->boot, index, &line->message);
}

void pairing_take_returned(struct pairing *pairing, const struct boot_line *line)
{
    struct open_step *open = pairing_find(pairing, line);

    if (!open) {
        take_lone_return(pairing, line);
        return;
    }

    struct boot_step *step = step_of(pairing, open);
    const int64_t printed = printed_time(pairing, &line->message, step);
    const int64_t stamped = later_of(0, line->prefix.stamp - step->start);
    const bool lacks_stamps = line->has_estimate || open->has_estimate;
    bool is_reliable = !open->is_on_ticks && !open->overlaps;

    if (is_reliable && !lacks_stamps && printed > stamped + TICK_MAX) {
        findings_add(&pairing->boot->findings, &CONTRADICTED_TIMES, 1, "%.*s",
                     SPAN_ARGS(step->name));
        is_reliable = false;
    }
    step->end = bounded_time(step->start + (is_reliable || lacks_stamps ? printed : stamped));
    if (lacks_stamps) {
        if (line->prefix.is_relative)
            pairing->recovered =
                bounded_time(pairing->recovered + later_of(0, step->end - line->prefix.stamp));
        pairing->now = later_of(pairing->now, step->end);
        step->bound = open->overlaps ? BOUND_UNSTAMPED : BOUND_NONE;
    } else if (is_reliable && step->kind == STEP_INITCALL && !line->message.is_in_milliseconds) {
        measure_printing(pairing, open, stamped - printed);
    }
    pairing_keep_result(pairing->boot, open->step, &line->message);
    probes_settle(pairing->boot, open->step, true);
    pairing_remove(pairing, open);
}

/* An approximate median, by bisection: quicker than sorting a few hundred values. */
static int64_t median(const int64_t *values, size_t count)
{
    int64_t low = 0, high = 0;

    for (size_t i = 0; i < count; i++)
        high = later_of(high, values[i]);
    while (high - low > high / 256) {
        const int64_t middle = low + (high - low) / 2;
        size_t below = 0;

        for (size_t i = 0; i < count; i++)
            below += values[i] <= middle;
        if (2 * below >= count)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

/* Assumes that the other lines have the median cost per byte of the "calling" lines. */
void pairing_estimate_printing(struct pairing *pairing)
{
    struct kernel_times *kernel = &pairing->boot->kernel;

    if (pairing->costs.count == 0)
        return;

    const uint64_t cost = (uint64_t)median(pairing->costs.items, pairing->costs.count);

    kernel->printing_measured = later_of(kernel->printing_measured, 0);
    kernel->printing_estimated =
        kernel->printing_measured + time_of_units(scale_u64(pairing->other_bytes, cost, 1000), 1);
}
