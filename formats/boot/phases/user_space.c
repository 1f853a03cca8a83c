/* Where a boot ends, the phases after init, and whether the boot failed. */
#include "common/stream/step_names.h"
#include "formats/boot/phases/account.h"

static const struct finding_kind LATE_STEPS = {
    "late_steps", SEVERITY_NOTE, "steps after a minute without any",
    "they may be no part of the boot, so 'userspace' and 'boot' leave them out"};
static const struct finding_kind FAILED_BOOT = {"failed_boot", SEVERITY_NOTICE, "boots that failed",
                                                "'boot' ends at that line, and meets no limit"};
static const struct finding_kind LATE_PANIC = {"late_panic", SEVERITY_NOTICE,
                                               "panics after the end of the boot",
                                               "the boot itself did not fail"};

static const struct boot_line *end_of_lines(const struct boot *boot)
{
    return boot->lines.count > 0 ? array_last(&boot->lines) + 1 : NULL;
}

/* The latest time of a line that was printed before `end`. */
static int64_t time_before(const struct boot *boot, const struct boot_line *end)
{
    int64_t time = NO_TIME;

    for (const struct boot_line *line = boot->lines.items; line < end; line++)
        time = later_of(time, boot_line_time(boot, line));
    return time;
}

/* The end at a line, which has its time or else came after the lines before it. */
static struct boot_end end_at_line(const struct account *account, const struct boot_line *line)
{
    const struct boot *boot = account->boot;
    const struct boot_clocks *clocks = &boot->clocks;
    bool is_exact;
    struct boot_end end = {line_earliest_time(boot, line, &is_exact), BOUND_NONE, true,
                           line_has_host_time(line)};

    if (end.time == NO_TIME || !is_exact)
        end.cause = BOUND_NO_END;
    else if (end.is_host_time ? clocks->host_is_coarse || clocks->has_wrong_rate
                              : clocks->lost_deltas || clocks->stamp_precision > 0)
        end.cause = BOUND_UNSTAMPED;
    if (end.time == NO_TIME)
        end.time = time_before(boot, line);
    return end;
}

static int64_t extend_to(int64_t end, int64_t start, int64_t time)
{
    return start != NO_TIME && (end == NO_TIME || start - end <= PAUSE_MAX) ? later_of(end, time)
                                                                            : end;
}

/* What user space prints on the console before any prompt is part of the boot. */
static void extend_by_console(const struct account *account, struct boot_end *end)
{
    const struct boot *boot = account->boot;

    for (const struct boot_line *line = account->lines.loader_end;
         line < end_of_lines(boot) && line->message.kind != MESSAGE_DMESG &&
         line->message.kind != MESSAGE_REBOOT;
         line++) {
        if (!line_has_host_time(line) || is_kernel_line(line) || line->prefix.is_unfinished)
            continue;

        const int64_t time = boot_line_time(boot, line);

        end->time = extend_to(end->time, time, time);
        end->is_host_time |= end->time == time;
    }
}

/*
 * How long a boot without an end is known to have gone on. The kernel's lines do not show that: it
 * logs for as long as the system is up.
 */
static struct boot_end last_activity(struct account *account)
{
    struct boot *boot = account->boot;
    const struct kernel_times *kernel = &boot->kernel;
    const struct boot_line *first = account->lines.user_space;
    struct boot_end end = {.time = NO_TIME, .cause = BOUND_NO_END};
    bool is_exact;

    if (kernel->init != NO_TIME)
        end.time = boot->kernel_zero + kernel->init;
    if (kernel->last_status != NO_TIME)
        end.time = later_of(end.time, boot->kernel_zero + kernel->last_status);
    if (first)
        end.time = later_of(end.time, line_earliest_time(boot, first, &is_exact));
    for (size_t i = 0; i < boot->milestones.count; i++)
        end.time = later_of(end.time, boot->milestones.items[i].time);
    for (uint32_t i = 0; i < boot->steps.count; i++)
        if (step_at(boot, i)->kind == STEP_LINE)
            end.time = later_of(end.time, step_at(boot, i)->end);
    for (uint32_t i = 0; i < account->line_step_count && end.time != NO_TIME; i++) {
        const struct boot_step *step = step_at(boot, i);

        if (step->name.length == 0 || step->kind == STEP_INITCALL)
            continue;
        end.time = extend_to(end.time, step->start, step->end);
        findings_add(&boot->findings, &LATE_STEPS, step->end > end.time, "%.*s",
                     SPAN_ARGS(step->name));
    }
    if (boot->clocks.has_host && end.time != NO_TIME && account->lines.loader_end)
        extend_by_console(account, &end);
    return end;
}

/* The last --mark is the end if all were found, and it came after init. */
static const struct boot_line *find_last_mark(const struct account *account)
{
    const struct boot *boot = account->boot;

    if (boot->milestones.count == 0 || boot->milestones.count < account->options->mark_count)
        return NULL;

    const struct milestone *last = array_last(&boot->milestones);
    const struct boot_line *line = &boot->lines.items[last->line];

    if (account->lines.loader_end && line <= account->lines.loader_end &&
        line != account->lines.user_space)
        return NULL;
    if (boot->kernel.init == NO_TIME)
        return is_kernel_line(line) && boot->kernel.has_start ? NULL : line;
    return last->time > boot->kernel_zero + boot->kernel.init ? line : NULL;
}

static struct boot_end find_stated_end(const struct boot *boot)
{
    const struct systemd_totals *totals = &boot->kernel.totals;
    const bool is_coarse =
        boot->clocks.has_estimates || boot->clocks.lost_deltas || boot->clocks.stamp_precision > 0;

    if (totals->kernel != NO_TIME && totals->total != NO_TIME)
        return (struct boot_end){.time = boot->kernel_zero + systemd_uptime(totals),
                                 .is_shown = true};
    if (boot->kernel.finished != NO_TIME)
        return (struct boot_end){.time = boot->kernel_zero + boot->kernel.finished,
                                 .cause = is_coarse ? BOUND_UNSTAMPED : BOUND_NONE,
                                 .is_shown = true};
    return (struct boot_end){.time = NO_TIME};
}

struct boot_end account_find_end(struct account *account)
{
    const struct boot *boot = account->boot;
    const struct boot_line *ready = account->lines.ready, *fatal = account->lines.fatal;
    const struct boot_line *mark = find_last_mark(account);
    struct boot_end end = find_stated_end(boot);

    if (end.is_shown)
        return end;
    if (mark && !(fatal && fatal < mark))
        return end_at_line(account, mark);
    if (fatal && (!ready || fatal < ready || account->options->mark_count > 0)) {
        end = end_at_line(account, fatal);
        end.cause = end.cause == BOUND_NONE ? BOUND_NONE : BOUND_UNSTAMPED;
        end.is_shown = false;
        return end;
    }
    if (!ready)
        return last_activity(account);
    end = end_at_line(account, ready);
    /* A shell may be an emergency's, and a --mark that is missing may have been later. */
    if (is_shell_prompt(ready) || boot->milestones.count < account->options->mark_count)
        end.cause = BOUND_NO_END;
    return end;
}

/* Whether the log shows that init was in an initramfs. */
static bool runs_init_of_initramfs(const struct boot *boot)
{
    for (size_t i = 0; i < boot->lines.count; i++)
        if (boot->lines.items[i].message.kind == MESSAGE_RUN_INIT)
            return span_starts_with(boot_line_text(boot, &boot->lines.items[i]), "Run /init ");
    return false;
}

/* systemd counts an initrd as the kernel's time, unless it ran in it. */
static void add_initrd(struct boot *boot, uint32_t user_space)
{
    const struct kernel_times *kernel = &boot->kernel;
    const struct boot_step outer = *step_at(boot, user_space);
    struct child_list children = {user_space, NONE};
    int64_t start = outer.start, end;
    enum bound_cause cause = BOUND_NONE;

    if (kernel->totals.kernel != NO_TIME && kernel->totals.initrd != NO_TIME) {
        start = later_of(start, boot->kernel_zero + kernel->totals.kernel);
        end = boot->kernel_zero + kernel->totals.kernel + kernel->totals.initrd;
    } else if (kernel->totals.kernel != NO_TIME && runs_init_of_initramfs(boot)) {
        end = boot->kernel_zero + kernel->totals.kernel;
        if (end <= start)
            return;
    } else if (kernel->switch_root != NO_TIME) {
        end = boot->kernel_zero + kernel->switch_root;
        cause = kernel->init == NO_TIME || !boot->clocks.has_stamps ? BOUND_QUIET : BOUND_NONE;
    } else if (kernel->has_initrd) {
        end = start;
        cause = BOUND_QUIET;
    } else {
        return;
    }

    const uint32_t initrd =
        boot_add_step(boot, STEP_PHASE, span_of("initrd"), start, earlier_of(end, outer.end));

    step_at(boot, initrd)->bound = (uint8_t)cause;
    step_at(boot, initrd)->is_divisible = true;
    boot_add_child(boot, &children, initrd);
}

/* In a log that does not show when init ran, the time of its first line that came later. */
static int64_t first_activity(const struct account *account, struct boot_end end)
{
    const struct boot *boot = account->boot;
    const struct boot_line *line = account->lines.user_space;

    for (; line && line < end_of_lines(boot); line++)
        if (boot_line_time(boot, line) != NO_TIME &&
            (account->shares_clock || line_has_host_time(line) == boot->clocks.has_host))
            return earlier_of(boot_line_time(boot, line), end.time);
    return end.time;
}

void account_add_user_space(struct account *account, struct boot_end end)
{
    struct boot *boot = account->boot;
    const struct boot_step kernel = *step_at(boot, account->kernel);
    const bool is_other_clock = end.is_host_time && !account->shares_clock;
    const bool has_start =
        kernel.bound != BOUND_QUIET && !is_other_clock &&
        (boot->clocks.has_stamps || boot->clocks.has_host || kernel.bound == BOUND_NONE);
    const int64_t start =
        has_start ? kernel.end : later_of(kernel.end, first_activity(account, end));
    const uint32_t phase = account_add_phase(account, USERSPACE_PHASE, start, end.time);

    if (end.cause != BOUND_NONE)
        boot_set_bound(boot, phase, end.cause);
    else if (!has_start)
        step_at(boot, phase)->bound = BOUND_QUIET;
    else if (end.is_host_time && !boot->clocks.is_joined && !account->options->has_handoff)
        boot_set_bound(boot, phase, BOUND_UNSTAMPED);
    add_initrd(boot, phase);
}

void account_add_failure(struct account *account, struct boot_end end)
{
    struct boot *boot = account->boot;

    if (!account->lines.fatal)
        return;

    const struct span text = boot_line_text(boot, account->lines.fatal);

    findings_add(&boot->findings, end.is_shown ? &LATE_PANIC : &FAILED_BOOT, 1, "%.*s",
                 SPAN_ARGS(text));
    if (end.is_shown)
        return;
    step_at(boot, boot->root)->failed = step_at(boot, account->phases.last)->failed = true;
    boot_add_text(boot, boot->root, ARGUMENT_FAILURE, text);
}
