/* Puts U-Boot, the hand-off, the kernel and user space on one clock, and in one tree. */
#include "formats/boot/boot.h"

/* The largest negative hand-off that is accepted as error in the host's stamps. */
static const int64_t JOIN_ERROR_MAX = 5 * ONE_MILLISECOND;
static const int64_t PAUSE_MAX = 60 * ONE_SECOND;

static const struct finding_kind UNKNOWN_HANDOFF = {
    "unknown_handoff", SEVERITY_NOTICE, "hand-offs to the kernel of unknown length",
    "'handoff' and 'boot' are lower bounds; capture with host stamps (grabserial -t, tio -t), or "
    "give --handoff"};
static const struct finding_kind TIMER_RESTARTS = {
    "timer_restarts", SEVERITY_NOTICE, "times U-Boot's timer started again",
    "that stage, 'u-boot' and 'boot' are lower bounds"};
static const struct finding_kind MIXED_STAGES = {
    "mixed_stages", SEVERITY_DAMAGE, "reports that mix the marks of SPL and U-Boot",
    "the timer started again and the report was sorted, so the stages are wrong and 'u-boot' is a "
    "lower bound; use U-Boot v2025.01 or later, or the stash"};
static const struct finding_kind LOST_BOOTSTAGE = {
    "lost_bootstage", SEVERITY_DAMAGE, "bootstage records missing or garbled",
    "stages are missing or run together; see LIMITS in ubt-boot(7)"};
static const struct finding_kind LATE_START = {
    "late_start", SEVERITY_DAMAGE, "logs that lack the kernel's first lines",
    "the earliest steps are missing; add log_buf_len=4M to the kernel's command line"};
static const struct finding_kind LATE_STEPS = {
    "late_steps", SEVERITY_NOTICE, "steps after a minute without any",
    "they may be no part of the boot, but 'userspace' and 'boot' include them; cut the log before "
    "them, or read the journal"};
static const struct finding_kind NO_INIT = {
    "no_init", SEVERITY_DAMAGE, "logs that do not show init being run",
    "the boot hung, or the log is cut or quiet; 'kernel' and 'boot' are lower bounds"};
static const struct finding_kind NO_INITCALLS = {
    "no_initcalls", SEVERITY_NOTICE, "logs without initcalls",
    "add 'initcall_debug log_buf_len=4M' to the kernel's command line, and read dmesg or add "
    "ignore_loglevel too"};
static const struct finding_kind NO_STAMPS = {
    "no_stamps", SEVERITY_NOTICE, "logs without the kernel's own stamps",
    "steps last as long as was printed, but their starts and the phases are lower bounds; use "
    "plain dmesg, and boot with printk.time=1"};

static uint32_t add_phase(struct boot *boot, struct child_list *children, struct span name,
                          int64_t start, int64_t end)
{
    const uint32_t phase = boot_add_step(boot, STEP_PHASE, name, start, end);

    boot_add_child(boot, children, phase);
    return phase;
}

static const struct boot_line *find_line(const struct boot *boot, enum message_kind kind)
{
    for (size_t i = 0; i < boot->lines.count && !is_kernel_line(&boot->lines.items[i]); i++)
        if (boot->lines.items[i].message.kind == kind)
            return &boot->lines.items[i];
    return NULL;
}

static int64_t arrival_of(const struct boot *boot, enum message_kind kind)
{
    const struct boot_line *line = find_line(boot, kind);

    return line ? line->prefix.host : NO_TIME;
}

/* If the end of SPL follows U-Boot's first mark, the report was sorted across a timer restart. */
static bool mixes_stages(const struct bootstage *records)
{
    bool has_begun = false;

    for (size_t i = 0; i < records->marks.count; i++) {
        const struct span name = records->marks.items[i].name;

        if (has_begun &&
            (span_is(name, "end phase") || span_is(name, "end SPL") || span_is(name, "end_spl")))
            return true;
        has_begun |= span_is(name, "board_init_f");
    }
    return false;
}

/* Returns the time of the mark "start_kernel", or NO_TIME. */
static int64_t add_stages(struct boot *boot, struct child_list *phases)
{
    const struct bootstage_record *marks = boot->bootstage.marks.items;
    struct child_list stages = {add_phase(boot, phases, span_of("u-boot"), 0, 0), NONE};
    int64_t now = marks[0].time, start_kernel = NO_TIME;

    for (size_t i = 1; i < boot->bootstage.marks.count; i++) {
        const bool restarts = marks[i].time < marks[i - 1].time;
        const int64_t end = bounded_time(now + marks[i].time - (restarts ? 0 : marks[i - 1].time));
        const uint32_t stage = add_phase(
            boot, &stages, boot_join_name(boot, marks[i - 1].name, "..", marks[i].name), now, end);

        if (restarts) {
            boot_set_bound(boot, stage, BOUND_TIMER_RESTART);
            findings_add(&boot->findings, &TIMER_RESTARTS, 1, "before %.*s",
                         SPAN_ARGS(marks[i].name));
        }
        now = end;
        if (span_is(marks[i].name, "start_kernel"))
            start_kernel = now;
    }
    if (mixes_stages(&boot->bootstage)) {
        boot_set_bound(boot, stages.parent, BOUND_TIMER_RESTART);
        findings_add(&boot->findings, &MIXED_STAGES, 1, NULL);
    }
    boot->uboot_end = step_at(boot, stages.parent)->end = now;
    return start_kernel;
}

/* Sets `host_zero` if the log allows. Returns true if it is exact, false if a lower bound. */
static bool add_uboot(struct boot *boot, struct child_list *phases)
{
    const int64_t starting = arrival_of(boot, MESSAGE_STARTING_KERNEL);
    const int64_t report = arrival_of(boot, MESSAGE_REPORT);

    if (boot->bootstage.marks.count > 0) {
        const int64_t start_kernel = add_stages(boot, phases);

        if (start_kernel != NO_TIME && starting != NO_TIME) {
            boot->host_zero = start_kernel - starting;
            return true;
        }
        if (report != NO_TIME)
            boot->host_zero = boot->uboot_end - report;
        /* U-Boot prints its own report directly after that mark. */
        return start_kernel != NO_TIME;
    }
    if (starting == NO_TIME)
        return false;
    boot->host_zero = 0;
    boot->uboot_end = starting;
    boot_set_bound(boot, add_phase(boot, phases, span_of("u-boot"), 0, starting), BOUND_UNSTAMPED);
    return true;
}

static void add_handoff(struct boot *boot, struct child_list *phases, bool host_is_exact,
                        const struct read_options *options)
{
    const struct boot_clocks *clocks = &boot->clocks;
    const bool is_joined = boot->host_zero != NO_TIME && clocks->is_joined;
    const int64_t joined = is_joined ? boot->host_zero + clocks->kernel_zero - boot->uboot_end : 0;
    const int64_t length = options->has_handoff ? time_of_units(options->handoff, 1)
                                                : bounded_time(later_of(0, joined));
    const uint32_t handoff =
        add_phase(boot, phases, span_of("handoff"), boot->uboot_end, boot->uboot_end + length);

    boot->kernel_zero = boot->uboot_end + length;
    /* Without stamps, the kernel's clock starts with the arrival of its first line. */
    if (!clocks->has_stamps && !options->has_handoff && boot->host_zero != NO_TIME &&
        clocks->kernel_zero != NO_TIME)
        boot->kernel_zero = later_of(boot->kernel_zero, boot->host_zero + clocks->kernel_zero);
    if (options->has_handoff || (is_joined && host_is_exact && joined >= -JOIN_ERROR_MAX))
        return;
    boot->lacks_handoff = true;
    step_at(boot, handoff)->repair = REPAIR_LOST;
    boot_set_bound(boot, handoff, BOUND_HANDOFF);
    findings_add(&boot->findings, &UNKNOWN_HANDOFF, 1,
                 clocks->has_host && clocks->host_is_coarse ? "the host's stamps are too coarse"
                                                            : NULL);
}

static void add_kernel(struct boot *boot, struct child_list *phases, size_t step_count)
{
    const struct kernel_times *kernel = &boot->kernel;
    const bool has_init = kernel->init != NO_TIME;
    struct child_list initcalls = {
        add_phase(boot, phases, span_of("kernel"), boot->kernel_zero,
                  boot->kernel_zero + (has_init ? kernel->init : kernel->last)),
        NONE};

    for (uint32_t i = 0; i < step_count; i++)
        if (step_at(boot, i)->kind == STEP_INITCALL)
            boot_add_child(boot, &initcalls, i);
    if (!has_init) {
        struct boot_step *phase = step_at(boot, initcalls.parent);

        if (initcalls.last != NONE)
            phase->end = later_of(phase->end, step_at(boot, initcalls.last)->end);
        phase->repair = step_at(boot, boot->root)->repair = REPAIR_OPEN;
        boot_set_bound(boot, initcalls.parent, BOUND_LOG_CUT);
    }
    if (!boot->clocks.has_stamps || boot->clocks.lost_deltas ||
        (!kernel->has_start && boot->clocks.is_relative))
        boot_set_bound(boot, initcalls.parent, BOUND_UNSTAMPED);
    findings_add(&boot->findings, &NO_STAMPS, !boot->clocks.has_stamps, NULL);
    findings_add(&boot->findings, &NO_INIT, !has_init, NULL);
    findings_add(&boot->findings, &NO_INITCALLS, !kernel->has_initcalls, NULL);
}

/* User space lasts until "Startup finished", or else until the last step or milestone. */
static void add_user_space(struct boot *boot, struct child_list *phases, size_t step_count)
{
    const struct kernel_times *kernel = &boot->kernel;
    const bool has_init = kernel->init != NO_TIME && !boot->clocks.stamps_are_journal_times;
    int64_t start = has_init ? boot->kernel_zero + kernel->init : INT64_MAX;
    int64_t end = NO_TIME;
    enum bound_cause cause = BOUND_NONE;

    for (uint32_t i = 0; i < step_count; i++) {
        const struct boot_step *step = step_at(boot, i);

        if (step->name.length == 0 || step->kind == STEP_INITCALL ||
            (!has_init && step->kind != STEP_UNIT))
            continue;
        if (!has_init)
            start = earlier_of(start, step->start);
        if (kernel->finished == NO_TIME && step->start - later_of(start, end) > PAUSE_MAX)
            findings_add(&boot->findings, &LATE_STEPS, 1, "%.*s", SPAN_ARGS(step->name));
        end = later_of(end, step->end);
        cause = step->repair == REPAIR_OPEN ? BOUND_LOG_CUT : cause;
    }
    for (size_t i = 0; i < boot->milestones.count; i++)
        end = later_of(end, boot->milestones.items[i].time);
    if (kernel->finished != NO_TIME) {
        end = boot->kernel_zero + kernel->finished;
        cause = BOUND_NONE;
    }
    if (end <= start)
        return;
    if (!has_init)
        cause = BOUND_LOST;
    if (boot->clocks.has_estimates || boot->clocks.lost_deltas ||
        (boot->clocks.host_runs_slow && boot->milestones.count > 0))
        cause = BOUND_UNSTAMPED;

    const uint32_t phase = add_phase(boot, phases, span_of("userspace"), start, end);

    if (cause != BOUND_NONE)
        boot_set_bound(boot, phase, cause);
}

/* Without U-Boot's marks, time counts from the first line that the host saw. */
static void place_kernel(struct boot *boot, struct child_list *phases, bool host_is_exact,
                         const struct read_options *options)
{
    const int64_t on_host = boot->clocks.kernel_zero;

    if (phases->last != NONE)
        add_handoff(boot, phases, host_is_exact, options);
    else if (on_host != NO_TIME)
        boot->kernel_zero = later_of(0, on_host);
    boot->later_host_zero = on_host != NO_TIME ? boot->kernel_zero - on_host : boot->host_zero;
    if (boot->host_zero == NO_TIME)
        boot->host_zero = boot->later_host_zero;
}

/*
 * Whether the log lacks its first lines and so some steps. A quiet console, or a journal of systemd
 * alone, also lacks the first lines, but loses no steps by that.
 */
static bool starts_late(const struct boot *boot, size_t step_count)
{
    bool has_steps = boot->kernel.init != NO_TIME;

    for (uint32_t i = 0; i < step_count && !has_steps; i++)
        has_steps = step_at(boot, i)->kind != STEP_UNIT;
    return has_steps && !boot->kernel.has_start;
}

void boot_build_phases(struct boot *boot, const struct read_options *options)
{
    const struct kernel_times *kernel = &boot->kernel;
    const size_t step_count = boot->steps.count;
    struct child_list phases = {boot_add_step(boot, STEP_PHASE, span_of("boot"), 0, 0), NONE};

    boot->root = phases.parent;
    boot->kernel_zero = boot->uboot_end = 0;
    boot->host_zero = NO_TIME;
    boot->lacks_handoff = false;
    findings_add(&boot->findings, &LOST_BOOTSTAGE,
                 max_u64(min_u64(boot->bootstage.lost, UINT32_MAX),
                         find_line(boot, MESSAGE_BOOTSTAGE_FULL) != NULL),
                 NULL);

    const bool host_is_exact = add_uboot(boot, &phases);

    if (kernel->first_line)
        place_kernel(boot, &phases, host_is_exact, options);
    else if (phases.last == NONE)
        boot->host_zero = 0;
    for (uint32_t i = 0; i < step_count; i++) {
        step_at(boot, i)->start += boot->kernel_zero;
        step_at(boot, i)->end += boot->kernel_zero;
    }
    boot_time_milestones(boot);
    if (kernel->has_start || kernel->has_initcalls || kernel->init != NO_TIME)
        add_kernel(boot, &phases, step_count);
    else if (kernel->first_line && phases.last != NONE && boot->milestones.count == 0)
        boot_set_bound(boot, boot->root, BOUND_LOG_CUT);
    findings_add(&boot->findings, &LATE_START, starts_late(boot, step_count), NULL);
    add_user_space(boot, &phases, step_count);
    boot_add_milestones(boot, &phases);
    if (phases.last == NONE) {
        step_at(boot, boot->root)->name.length = 0;
        return;
    }

    struct boot_step *root = step_at(boot, boot->root);

    root->end = step_at(boot, phases.last)->end;
    if (boot->milestones.count > 0 && kernel->finished == NO_TIME)
        root->end = later_of(root->end, array_last(&boot->milestones)->time);
}
