/* Makes a step of each run of a unit, exact or a lower bound, or leaves it out. */
#include "common/stream/step_names.h"
#include "formats/boot/steps/pairing.h"

/* A job that is still running is shown again within this time. */
static const int64_t ANIMATION_PAUSE_MAX = 30 * ONE_SECOND;

static const struct finding_kind FAILED_UNITS = {
    "failed_units", SEVERITY_NOTICE, "units that failed",
    "their calls are marked as failed; 'systemctl status' tells why"};
static const struct finding_kind UNENDED_UNITS = {
    "unended_units", SEVERITY_NOTE, "units whose end is not in the log",
    "they were left out; systemd stops writing to the kernel's log and the console, so read the "
    "journal"};
static const struct finding_kind UNTIMED_UNITS = {
    "untimed_units", SEVERITY_NOTICE, "units on lines that have no time",
    "they are lower bounds, or were left out; capture with host stamps (grabserial -t, tio -t), or "
    "read the journal"};

/*
 * A lower bound. A job's time counts from when it was queued, and only a device's job runs from
 * then.
 */
static int64_t least_length(const struct unit_run *run)
{
    const int64_t between_lines = later_of(0, run->end - run->start);

    if (run->last_elapsed == NO_TIME)
        return between_lines;
    return later_of(between_lines, run->is_device
                                       ? run->last_elapsed
                                       : run->last_elapsed - run->first_elapsed - ONE_SECOND);
}

static struct span step_name(struct boot *boot, const struct unit_name *name)
{
    if (name->id.length > 0)
        return name->id;
    return name->is_cut ? boot_join_name(boot, name->head, "…", name->tail) : name->head;
}

static void add_step(struct boot_units *units, const struct unit_run *run)
{
    struct boot *boot = units->boot;
    const struct span name = step_name(boot, &run->name);
    const bool is_exact = run->start_from && run->end_from;
    const bool is_untimed =
        (run->begun_on && !run->start_from) || (run->ended_on && !run->end_from);
    const int64_t start = run->start_from ? run->start : later_of(0, run->end - least_length(run));

    findings_add(&boot->findings, &UNTIMED_UNITS, is_untimed && !run->has_failed, "%.*s",
                 SPAN_ARGS(name));
    /* A failure of unknown length is kept, unless the log has no times at all. */
    if (!is_exact && run->end <= start && !(run->has_failed && units->now > 0))
        return;

    const uint32_t index = boot_add_step(boot, STEP_UNIT, name, start, run->end);
    struct boot_step *step = step_at(boot, index);

    step->failed = run->has_failed;
    if (!run->ended_on) {
        step->repair = REPAIR_OPEN;
        step->bound = BOUND_LOG_CUT;
        findings_add(&boot->findings, &FINDING_OPEN_STEPS, 1, "%.*s", SPAN_ARGS(name));
    } else if (!is_exact || run->lacks_time) {
        step->bound = is_untimed || run->lacks_time ? BOUND_UNSTAMPED : BOUND_LOST;
    }
    if (run->result.length > 0)
        boot_add_text(boot, index, ARGUMENT_RESULT, run->result);
    findings_add(&boot->findings, &FAILED_UNITS, run->has_failed, "%.*s", SPAN_ARGS(name));
}

/* Decides how long a run without an end is known to have lasted. False if it is to be left out. */
static bool end_open_run(const struct boot_units *units, struct unit_run *run)
{
    if (run->last_elapsed != NO_TIME || run->has_failed) {
        /* If the boot went on, it is only the last line that is missing. */
        if (run->has_failed || units->has_ended ||
            units->last_report - run->end > ANIMATION_PAUSE_MAX)
            run->ended_on = CHANNEL_CONSOLE;
        return true;
    }
    run->end = units->now;
    /* A device that is found is often named by its model. */
    return units->shows_all_ends && !units->has_ended && !run->is_device;
}

void boot_units_add_steps(struct boot_units *units)
{
    for (size_t i = 0; i < units->runs.list.count; i++) {
        struct unit_run *run = &units->runs.list.items[i];

        if (run->ended_on || end_open_run(units, run))
            add_step(units, run);
        else
            findings_add(&units->boot->findings, &UNENDED_UNITS, 1, "%.*s",
                         SPAN_ARGS(step_name(units->boot, &run->name)));
    }
}
