#include "formats/boot/steps/units.h"

#include "formats/boot/message/unit_message.h"

/* systemd's default. */
static const int64_t DEVICE_TIMEOUT = 90 * ONE_SECOND;

/* A message, with what its line adds to it. */
struct unit_report {
    struct unit_message message;
    struct unit_name name;
    const struct boot_line *line;
    enum unit_channel channel;
    int64_t time; /* the earliest possible, unless it is exact */
    bool is_exact;
};

static struct span text_of(const struct boot *boot, const struct boot_line *line)
{
    return text_in_range(boot_line_text(boot, line), line->message.name);
}

static bool starts_journal(const struct unit_message *message)
{
    const struct unit_name name = unit_name_of(message->unit);

    return message->event == UNIT_STARTED &&
           unit_name_is(&name, "systemd-journald.service", "Journal Service");
}

struct boot_units boot_units_open(struct boot *boot)
{
    struct boot_units units = {
        .boot = boot, .queued = NO_TIME, .host_lag = NO_TIME, .failed = NONE};
    bool has_kernel = false;

    boot->kernel.switch_root = boot->kernel.last_status = NO_TIME;
    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];
        struct unit_message message;

        has_kernel |= line->message.kind == MESSAGE_VERSION;
        units.has_status_lines |= line->message.kind == MESSAGE_UNIT_STATUS;
        if (has_kernel && units.journal_line == 0 && line->message.kind == MESSAGE_UNIT_ENDS &&
            line->prefix.is_in_journal && unit_message_parse(text_of(boot, line), &message) &&
            starts_journal(&message))
            units.journal_line = i;
    }
    return units;
}

void boot_units_classify(struct boot_units *units, struct boot_line *line)
{
    struct unit_message message;

    units->losses += line->prefix.lost_delta;
    units->may_be_running |=
        units->has_status_lines &&
        (line->message.kind == MESSAGE_RUN_INIT || line->message.kind == MESSAGE_FREEING_INIT);
    if (units->may_be_running && line->message.kind == MESSAGE_OTHER &&
        line->prefix.source == SOURCE_UNKNOWN &&
        unit_message_parse(boot_line_text(units->boot, line), &message) &&
        message.event == UNIT_BEGINS) {
        line->message.kind = MESSAGE_UNIT_BEGINS;
        line->message.name = (struct text_range){0, (uint16_t)line->text_length};
    }
}

/* Before journald starts, a line's journal time may be when it was read from the kernel's log. */
static bool is_stamped_late(const struct boot_units *units, const struct boot_line *line)
{
    const struct boot *boot = units->boot;

    return line->prefix.is_in_journal && line < &boot->lines.items[units->journal_line] &&
           (line->has_estimate || boot->clocks.stamps_are_journal_times);
}

static bool has_time(const struct boot_line *line)
{
    return line->prefix.stamp != NO_TIME && (!line->has_estimate || line->prefix.host != NO_TIME);
}

/* Of a line that has one. */
static int64_t time_of(const struct boot_units *units, const struct boot_line *line)
{
    return later_of(0,
                    line->prefix.stamp - (line->has_estimate ? later_of(0, units->host_lag) : 0));
}

/* The first stamp after a line, or BOOT_TIME_MAX. */
static int64_t next_stamp(struct boot_units *units, const struct boot_line *line)
{
    const struct boot *boot = units->boot;
    size_t *next = &units->next_timed;

    *next = (size_t)max_u64(*next, (uint64_t)(line - boot->lines.items) + 1);
    while (*next < boot->lines.count && !has_time(&boot->lines.items[*next]))
        ++*next;
    return *next < boot->lines.count ? boot->lines.items[*next].prefix.stamp : BOOT_TIME_MAX;
}

static void take_start(struct boot_units *units, const struct unit_report *report)
{
    struct unit_run *run =
        unit_runs_find_start(&units->runs, &report->name, report->channel, report->time);

    if (!run) {
        run = unit_runs_add(&units->runs, &report->name, report->time);
        run->start = next_stamp(units, report->line);
        run->losses = units->losses;
        run->is_device = report->message.is_device;
    }
    /* Only the journal has every line, so elsewhere the first run's end was lost. */
    if ((run->begun_on & report->channel) && report->channel != CHANNEL_JOURNAL) {
        run->start = next_stamp(units, report->line);
        run->begun_on = run->start_from = 0;
    }
    run->begun_on |= report->channel;
    if (report->is_exact && report->channel > run->start_from) {
        run->start = report->time;
        run->start_from = report->channel;
    }
}

static void take_running(struct boot_units *units, const struct unit_report *report)
{
    struct unit_run *run =
        unit_runs_find_end(&units->runs, &report->name, report->channel, report->time);

    units->now = later_of(units->now, bounded_time(units->queued + report->message.elapsed));
    if (!run) {
        run = unit_runs_add(&units->runs, &report->name, report->time);
        run->start = report->is_exact ? report->time : next_stamp(units, report->line);
        run->is_device = report->message.is_device;
    }
    if (run->ended_on)
        return;
    if (run->first_elapsed == NO_TIME)
        run->first_elapsed = report->message.elapsed;
    run->last_elapsed = report->message.elapsed;
    run->end = units->now;
}

/*
 * Most releases do not log the start of a wait for a device. It starts with the first jobs, and
 * one that timed out lasted at least until now or for the default time.
 */
static struct unit_run *add_failure(struct boot_units *units, const struct unit_report *report)
{
    struct unit_run *run = unit_runs_add(&units->runs, &report->name, report->time);

    if (report->message.is_device)
        run->start = later_of(units->queued, report->time - DEVICE_TIMEOUT);
    else if (span_is(report->message.result, "dependency"))
        run->start_from = report->is_exact ? report->channel : 0; /* it never ran */
    return run;
}

static void take_end(struct boot_units *units, const struct unit_report *report)
{
    const bool fails = report->message.event == UNIT_FAILS;
    struct unit_run *run =
        unit_runs_find_end(&units->runs, &report->name, report->channel, report->time);

    if (!run && report->message.event == UNIT_STARTED)
        units->started = report->message.unit;
    if (!run && !fails)
        return;
    if (!run)
        run = add_failure(units, report);
    if (!run->ended_on || (report->is_exact && report->channel > run->end_from)) {
        run->end = report->time;
        run->end_from = report->is_exact ? report->channel : 0;
        run->lacks_time = run->begun_on && run->losses != units->losses;
    }
    run->ended_on |= report->channel;
    if (!fails)
        return;
    run->has_failed = true;
    units->failed = (uint32_t)(run - units->runs.list.items);
    if (run->result.length == 0)
        run->result = report->message.result;
    if (run->result.length == 0 && run->name.id.length == 0) {
        run->result = units->unclaimed_result;
        units->unclaimed_id.length = units->unclaimed_result.length = 0;
    }
}

/* In the journal, a start was cancelled. Elsewhere its end may have been lost, long before. */
static void take_stop(struct boot_units *units, const struct unit_report *report)
{
    if (report->channel == CHANNEL_JOURNAL) {
        take_end(units, report);
        return;
    }

    struct unit_run *run =
        unit_runs_find_end(&units->runs, &report->name, report->channel, report->time);

    if (run)
        run->ended_on |= report->channel;
}

/* A result that no "Failed to start" has claimed is of a unit that failed once it had started. */
static void settle_result(struct boot_units *units)
{
    if (units->unclaimed_id.length == 0)
        return;

    const struct unit_name name = unit_name_of(units->unclaimed_id);
    struct unit_run *run = unit_runs_find_latest(&units->runs, &name);

    if (!run) {
        run = unit_runs_add(&units->runs, &name, units->unclaimed_time);
        run->ended_on = CHANNEL_CONSOLE | CHANNEL_JOURNAL | CHANNEL_KMSG;
        run->end_from = CHANNEL_KMSG;
    }
    run->has_failed = true;
    if (run->result.length == 0)
        run->result = units->unclaimed_result;
    units->unclaimed_id.length = units->unclaimed_result.length = 0;
}

/*
 * A result names the unit by its id, and the "Failed to start" next to it perhaps by its
 * description. The result comes second in releases before 2018.
 */
static void take_result(struct boot_units *units, const struct unit_report *report, uint32_t failed)
{
    struct unit_run *last = failed == NONE ? NULL : &units->runs.list.items[failed];

    if (last && last->name.id.length == 0 &&
        (last->result.length == 0 || report->message.result.length == 0)) {
        if (last->result.length == 0)
            last->result = report->message.result;
        return;
    }
    units->unclaimed_id = report->message.unit;
    units->unclaimed_result = report->message.result;
    units->unclaimed_time = report->time;
}

static void switch_root(struct boot_units *units, int64_t time)
{
    units->boot->kernel.has_initrd = true;
    units->boot->kernel.switch_root = time;
    units->queued = NO_TIME;
}

static bool ends_start_up(const struct unit_report *report)
{
    return report->message.event == UNIT_TARGET_STOPPED &&
           (unit_name_is(&report->name, "multi-user.target", "Multi-User System") ||
            unit_name_is(&report->name, "graphical.target", "Graphical Interface"));
}

static void take_report(struct boot_units *units, const struct unit_report *report)
{
    struct kernel_times *kernel = &units->boot->kernel;
    const enum unit_event event = report->message.event;
    /* For a service that starts at once, systemd 219 logs "Started" and then "Starting". */
    const bool has_started = span_equal(report->message.unit, units->started);
    const uint32_t failed = units->failed;

    units->has_ended |= ends_start_up(report);
    if (units->has_ended)
        return;
    if (event != UNIT_BEGINS || !has_started)
        units->started.length = 0;
    units->failed = NONE;
    units->shows_all_ends = report->channel == CHANNEL_JOURNAL && !starts_journal(&report->message);
    if (units->queued == NO_TIME)
        kernel->last_status = units->queued = report->time;
    if (event != UNIT_FAILS || report->time > units->unclaimed_time + ONE_SECOND)
        settle_result(units);
    if (event == UNIT_BEGINS && !has_started)
        take_start(units, report);
    else if (event == UNIT_RUNS)
        take_running(units, report);
    else if (event == UNIT_STOPPED)
        take_stop(units, report);
    else if (event == UNIT_RESULT)
        take_result(units, report, failed);
    else if (event == UNIT_STARTED || event == UNIT_ENDS || event == UNIT_FAILS)
        take_end(units, report);
    if (event == UNIT_BEGINS &&
        unit_name_is(&report->name, "initrd-switch-root.service", "Switch Root"))
        switch_root(units, report->time);
    units->last_report = units->now;
    if (event == UNIT_RUNS || units->now - kernel->last_status <= PAUSE_MAX)
        kernel->last_status = units->now;
}

static void take_unit_line(struct boot_units *units, const struct boot_line *line)
{
    const enum unit_channel channel = line->prefix.is_in_journal      ? CHANNEL_JOURNAL
                                      : line->message.name.start == 0 ? CHANNEL_CONSOLE
                                                                      : CHANNEL_KMSG;
    struct span text = text_of(units->boot, line);
    struct unit_report report = {.line = line,
                                 .channel = channel,
                                 .is_exact = has_time(line) && !is_stamped_late(units, line)};
    const bool is_status = line->message.kind == MESSAGE_UNIT_STATUS;

    while (is_status ? unit_message_take_status(&text, &report.message)
                     : unit_message_parse(text, &report.message)) {
        report.name = unit_name_of(report.message.unit);
        report.time = report.is_exact ? time_of(units, line) : units->now;
        if (!is_stamped_late(units, line) || report.message.event == UNIT_FAILS)
            take_report(units, &report);
        if (!is_status)
            break;
        report.is_exact = false;
    }
}

static void take_finish(struct boot_units *units, const struct boot_line *line)
{
    struct kernel_times *kernel = &units->boot->kernel;

    if (kernel->totals.total == NO_TIME)
        systemd_totals_parse(boot_line_text(units->boot, line), &kernel->totals);
    if (kernel->finished == NO_TIME && has_time(line) && line->prefix.source != SOURCE_UNKNOWN)
        kernel->finished = line->prefix.stamp;
    units->has_ended |= line->prefix.source != SOURCE_UNKNOWN;
}

/*
 * The host's clock is joined to the kernel's early in the boot, and x86 adjusts printk's clock
 * after that. A unit may have its start from one and its end from the other.
 */
static void measure_lag(struct boot_units *units, const struct boot_line *line)
{
    const struct boot_clocks *clocks = &units->boot->clocks;

    if (!clocks->is_joined || line->has_estimate || line->is_replayed ||
        line->prefix.host == NO_TIME || line->prefix.is_in_journal)
        return;

    const int64_t lag = line->prefix.host - clocks->kernel_zero - line->prefix.stamp;

    units->host_lag = units->host_lag == NO_TIME ? lag : earlier_of(units->host_lag, lag);
}

void boot_units_take(struct boot_units *units, const struct boot_line *line, int64_t now)
{
    struct kernel_times *kernel = &units->boot->kernel;

    units->now = later_of(units->now, has_time(line) ? time_of(units, line) : now);
    units->may_be_running = true;
    measure_lag(units, line);
    switch (line->message.kind) {
    case MESSAGE_UNIT_BEGINS:
    case MESSAGE_UNIT_ENDS:
    case MESSAGE_UNIT_STATUS:
        take_unit_line(units, line);
        break;
    case MESSAGE_IN_INITRD:
        kernel->has_initrd = true;
        break;
    case MESSAGE_SWITCH_ROOT:
        if (!units->has_ended)
            switch_root(units, has_time(line) ? line->prefix.stamp : units->now);
        break;
    case MESSAGE_SYSTEMD_RUNS:
        /* The kernel's log lacks the initrd's last lines. */
        if (kernel->has_initrd && kernel->switch_root == NO_TIME && has_time(line))
            switch_root(units, line->prefix.stamp);
        break;
    case MESSAGE_STARTUP_FINISHED:
        take_finish(units, line);
        break;
    default:
        break;
    }
}

void boot_units_close(struct boot_units *units, int64_t now)
{
    units->now = later_of(units->now, now);
    settle_result(units);
    boot_units_add_steps(units);
    unit_runs_free(&units->runs);
}
