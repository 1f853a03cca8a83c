/* Builds steps from the lines of the kernel and of systemd. */
#include "formats/boot/steps/pairing.h"
#include "formats/boot/steps/probes.h"
#include "formats/linux/kernel_version.h"

enum {
    EXACT_MICROSECONDS_FROM = LINUX_VERSION(5, 18),
    PROBE_DEFERRED = 517, /* EPROBE_DEFER; some kernels print it without the sign */
};

static const struct finding_kind DEFERRED_PROBES = {
    "deferred_probes", SEVERITY_NOTE, "probes that were deferred",
    "each has ret=517 or ret=-517, and the kernel tries its device again"};
static const struct finding_kind DROPPED_MESSAGES = {
    "dropped_messages", SEVERITY_DAMAGE, "messages that the kernel dropped",
    "steps may be missing; add log_buf_len=4M to the kernel's command line"};

/*
 * The open step on the probe's thread or, without thread ids, the only open step that can have run
 * the probe. NONE if there are several.
 */
static uint32_t find_prober(const struct pairing *pairing, uint32_t caller, int64_t start)
{
    uint32_t found = NONE;

    for (size_t i = 0; i < pairing->open.count; i++) {
        const struct open_step *open = &pairing->open.items[i];
        const struct boot_step *step = step_of(pairing, open);

        if (step->start > start || (caller == NONE ? open->is_waiting : step->tid != caller))
            continue;
        if (found != NONE)
            return NONE;
        found = open->step;
    }
    return found;
}

static void take_probe(struct pairing *pairing, const struct boot_line *line)
{
    struct boot *boot = pairing->boot;
    const struct span device = text_in_range(boot_line_text(boot, line), line->message.name);
    const int64_t printed = time_of_units(line->message.number, ONE_MICROSECOND);
    const int64_t start = later_of(0, line->prefix.stamp - (line->has_estimate ? 0 : printed));
    const uint32_t probe =
        boot_add_step(boot, STEP_PROBE, boot_join_name(boot, span_of(""), "probe ", device), start,
                      bounded_time(start + printed));
    const uint32_t parent =
        line->has_estimate ? NONE : find_prober(pairing, line->prefix.caller, start);

    pairing_keep_result(boot, probe, &line->message);
    findings_add(&boot->findings, &DEFERRED_PROBES, abs(line->message.result) == PROBE_DEFERRED,
                 "%.*s", SPAN_ARGS(device));
    if (parent != NONE)
        probes_adopt(boot, parent, probe);
}

static void take_wait(struct pairing *pairing, const struct message *message)
{
    for (size_t i = 0; i < pairing->open.count; i++)
        if (step_of(pairing, &pairing->open.items[i])->tid == message->number)
            pairing->open.items[i].is_waiting = message->kind == MESSAGE_WAITING;
}

static void take_loss(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->open.count; i++)
        pairing->open.items[i].may_have_ended = true;
}

/* A garbled closing line still ends its step if its stamp and name are intact. */
static void take_garbled(struct pairing *pairing, const struct boot_line *line)
{
    struct open_step *open = pairing_find(pairing, line);

    if (!open || open->has_estimate || line->has_estimate) {
        take_loss(pairing);
        return;
    }
    step_of(pairing, open)->end = later_of(step_of(pairing, open)->start, line->prefix.stamp);
    probes_settle(pairing->boot, open->step, false);
    pairing_remove(pairing, open);
}

static void take_kernel_milestone(struct pairing *pairing, const struct boot_line *line)
{
    struct kernel_times *kernel = &pairing->boot->kernel;

    if (line->message.kind == MESSAGE_VERSION) {
        kernel->release = text_in_range(boot_line_text(pairing->boot, line), line->message.name);
        pairing->has_short_units = line->message.number < EXACT_MICROSECONDS_FROM;
    } else if (line->message.kind == MESSAGE_CLOCKSOURCE) {
        pairing->is_on_ticks = false;
    } else if (line->message.kind == MESSAGE_RUN_INIT ||
               (line->message.kind == MESSAGE_FREEING_INIT && kernel->init == NO_TIME)) {
        kernel->init = line->prefix.stamp;
    }
}

static void take_line(struct pairing *pairing, const struct boot_line *line)
{
    struct boot *boot = pairing->boot;

    switch (line->message.kind) {
    case MESSAGE_CALLING:
        pairing_take_calling(pairing, line);
        break;
    case MESSAGE_RETURNED:
        pairing_take_returned(pairing, line);
        break;
    case MESSAGE_PROBE:
        take_probe(pairing, line);
        break;
    case MESSAGE_WAITING:
    case MESSAGE_CONTINUING:
        take_wait(pairing, &line->message);
        break;
    case MESSAGE_DROPPED:
        findings_add(&boot->findings, &DROPPED_MESSAGES, min_u64(line->message.number, UINT32_MAX),
                     NULL);
        take_loss(pairing);
        break;
    case MESSAGE_GARBLED:
        findings_add(&boot->findings, &FINDING_GARBLED_RECORDS, 1, "'%.*s'",
                     SPAN_ARGS(boot_line_text(boot, line)));
        take_garbled(pairing, line);
        break;
    case MESSAGE_SUSPEND:
        pairing->has_suspended = true;
        break;
    default:
        take_kernel_milestone(pairing, line);
    }
}

/*
 * Gives a line without a stamp its earliest possible time, from the printed durations of earlier
 * steps and from its host time relative to the first such line.
 */
static void estimate_stamp(struct pairing *pairing, struct boot_line *line)
{
    struct boot_clocks *clocks = &pairing->boot->clocks;
    const int64_t host = line->prefix.host;

    line->has_estimate = true;
    clocks->has_estimates |=
        is_kernel_line(line) ? !clocks->has_stamps : line->prefix.source == SOURCE_SYSTEMD;
    line->prefix.stamp = pairing->now;
    /* Whole seconds are enough for the units on a console. */
    if (clocks->host_is_coarse && !is_kernel_line(line) &&
        (clocks->host_runs_slow || line->prefix.source == SOURCE_SYSTEMD))
        line->prefix.host = NO_TIME;
    if (line->prefix.host == NO_TIME)
        return;
    if (clocks->kernel_zero == NO_TIME)
        clocks->kernel_zero = host - pairing->now;

    const int64_t arrival =
        bounded_time(host - clocks->kernel_zero - (clocks->host_is_coarse ? ONE_SECOND : 0));

    line->prefix.stamp = later_of(is_kernel_line(line) ? pairing->now : 0, arrival);
}

/* Timekeeping counts ticks until its first clocksource, which a log that starts late may lack. */
static void find_start(struct pairing *pairing)
{
    struct boot *boot = pairing->boot;

    for (size_t i = 0; i < boot->lines.count && !pairing->is_on_ticks; i++) {
        const enum message_kind kind = boot->lines.items[i].message.kind;

        boot->kernel.has_start = kind == MESSAGE_FIRST_CPU || kind == MESSAGE_VERSION;
        pairing->is_on_ticks = boot->kernel.has_start || kind == MESSAGE_CLOCKSOURCE;
    }
}

static void follow_line(struct pairing *pairing, struct boot_line *line)
{
    struct kernel_times *kernel = &pairing->boot->kernel;
    const enum message_kind kind = line->message.kind;
    const bool is_kernel = is_kernel_line(line);
    const bool is_systemd = is_systemd_line(line);

    /* A journal's dates count from when journald started, which was after the kernel's steps. */
    if (line->prefix.is_relative && line->prefix.is_wall_time && !pairing->in_user_space)
        pairing->recovered = later_of(pairing->recovered, pairing->now - line->prefix.stamp);
    if (line->prefix.is_relative)
        line->prefix.stamp = bounded_time(line->prefix.stamp + pairing->recovered);
    else if (line->prefix.stamp == NO_TIME && (is_kernel || is_systemd))
        estimate_stamp(pairing, line);
    /* The time that dmesg -e left out may have been within any step that is open. */
    for (size_t i = 0; line->prefix.lost_delta && i < pairing->open.count; i++)
        pairing->open.items[i].has_estimate = true;
    pairing->now = later_of(pairing->now, line->prefix.stamp);
    pairing->in_user_space |= is_systemd;
    if (is_kernel && kernel->init == NO_TIME)
        pairing->other_bytes += line->text_length + STAMP_WIDTH;
    if (pairing->has_suspended && kind != MESSAGE_SUSPEND)
        line->message.kind = MESSAGE_OTHER;
    if (is_systemd)
        boot_units_take(&pairing->units, line, pairing->now);
    if (line->message.kind != MESSAGE_OTHER)
        take_line(pairing, line);
    if (is_kernel && !pairing->in_user_space && !pairing->has_suspended)
        kernel->last = pairing->now;
    if ((is_kernel || is_systemd) && !kernel->first_line)
        kernel->first_line = line;
}

void boot_find_steps(struct boot *boot)
{
    struct pairing pairing = {.boot = boot};

    boot->kernel = (struct kernel_times){
        .init = NO_TIME, .finished = NO_TIME, .totals = NO_TOTALS, .printing_estimated = NO_TIME};
    find_start(&pairing);
    pairing.units = boot_units_open(boot);
    for (size_t i = 0; i < boot->lines.count; i++) {
        boot_units_classify(&pairing.units, &boot->lines.items[i]);
        follow_line(&pairing, &boot->lines.items[i]);
    }
    boot_units_close(&pairing.units, pairing.now);
    pairing_close_all(&pairing);
    pairing_estimate_printing(&pairing);
    array_free(&pairing.open);
    array_free(&pairing.costs);
}
