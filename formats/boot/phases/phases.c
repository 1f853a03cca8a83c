/* Puts the loader, the hand-off, the kernel and user space on one clock, and in one tree. */
#include "common/stream/step_names.h"
#include "formats/boot/phases/account.h"

/* The largest negative hand-off that is accepted as error in the host's stamps. */
static const int64_t JOIN_ERROR_MAX = 5 * ONE_MILLISECOND;
/* A panic before this, in a log that shows nothing else of a boot, is taken to be in one. */
static const int64_t EARLY_PANIC_MAX = 60 * ONE_SECOND;

static const struct finding_kind UNKNOWN_HANDOFF = {
    "unknown_handoff", SEVERITY_NOTICE, "hand-offs to the kernel of unknown length",
    "'handoff' and 'boot' are lower bounds; capture with host stamps (grabserial -t, tio -t), or "
    "give --handoff"};
static const struct finding_kind LATE_START = {
    "late_start", SEVERITY_DAMAGE, "logs that lack the kernel's first lines",
    "the earliest steps are missing; add log_buf_len=4M to the kernel's command line"};
static const struct finding_kind NO_INIT = {
    "no_init", SEVERITY_NOTICE, "logs that do not show init being run",
    "'kernel' is a lower bound; capture the log to its end, without 'quiet'"};
static const struct finding_kind NO_INITCALLS = {
    "no_initcalls", SEVERITY_NOTICE, "logs without initcalls",
    "add 'initcall_debug log_buf_len=4M' to the kernel's command line, and read dmesg or add "
    "ignore_loglevel too"};
static const struct finding_kind NO_STAMPS = {
    "no_stamps", SEVERITY_NOTICE, "logs without the kernel's own stamps",
    "steps last as long as was printed, but their starts and the phases are lower bounds; use "
    "plain dmesg, and boot with printk.time=1"};

uint32_t account_add_phase(struct account *account, const char *name, int64_t start, int64_t end)
{
    const uint32_t phase = boot_add_step(account->boot, STEP_PHASE, span_of(name), start, end);

    step_at(account->boot, phase)->is_divisible = true;
    boot_add_child(account->boot, &account->phases, phase);
    return phase;
}

/* Returns whether its length is known. */
static bool add_handoff(struct account *account)
{
    struct boot *boot = account->boot;
    const struct read_options *options = account->options;
    const struct boot_clocks *clocks = &boot->clocks;
    const bool is_joined = boot->host_zero != NO_TIME && clocks->is_joined;
    const int64_t joined = is_joined ? boot->host_zero + clocks->kernel_zero - boot->uboot_end : 0;
    const int64_t length = options->has_handoff ? time_of_units(options->handoff, 1)
                                                : bounded_time(later_of(0, joined));

    account->handoff =
        account_add_phase(account, "handoff", boot->uboot_end, boot->uboot_end + length);
    boot->kernel_zero = boot->uboot_end + length;
    /* Without stamps, the kernel's clock starts with the arrival of its first line. */
    if (!clocks->has_stamps && !options->has_handoff && boot->host_zero != NO_TIME &&
        clocks->kernel_zero != NO_TIME)
        boot->kernel_zero = later_of(boot->kernel_zero, boot->host_zero + clocks->kernel_zero);

    struct boot_step *handoff = step_at(boot, account->handoff);

    /* Without the loader's last message, the time after its last line may be the loader's. */
    handoff->is_divisible = !account->lines.handover && boot->bootstage.marks.count == 0;
    return options->has_handoff ||
           (is_joined && account->host_is_exact && joined >= -JOIN_ERROR_MAX);
}

/* The host's stamps may give the boot's length, although not where the kernel began within it. */
static void bound_handoff(struct account *account, struct boot_end end)
{
    struct boot *boot = account->boot;

    step_at(boot, account->handoff)->repair = REPAIR_LOST;
    if (end.is_host_time && account->host_is_exact && boot->later_host_zero == boot->host_zero) {
        step_at(boot, account->handoff)->bound = BOUND_QUIET;
        return;
    }
    boot_set_bound(boot, account->handoff, BOUND_HANDOFF);
    findings_add(&boot->findings, &UNKNOWN_HANDOFF, 1,
                 boot->clocks.has_host && boot->clocks.host_is_coarse
                     ? "the host's stamps are too coarse"
                     : NULL);
}

/* Without a loader, time counts from the first line that the host saw. */
static void place_kernel(struct account *account)
{
    struct boot *boot = account->boot;
    const int64_t on_host = boot->clocks.kernel_zero;

    if (account->has_stated_loader) {
        boot->kernel_zero = boot->uboot_end;
    } else if (account->phases.last != NONE) {
        boot->lacks_handoff = !add_handoff(account);
    } else if (on_host > 0) {
        boot->kernel_zero = on_host;
        boot_set_bound(boot, boot->root, BOUND_NO_START);
    }
    boot->later_host_zero = on_host != NO_TIME ? boot->kernel_zero - on_host : boot->host_zero;
    if (boot->host_zero == NO_TIME)
        boot->host_zero = boot->later_host_zero;
    account->shares_clock =
        on_host != NO_TIME ? !boot->clocks.has_wrong_rate : account->options->has_handoff;
}

/*
 * Android's kernels may not say that they run init, or free their memory only long after. init logs
 * a line as it starts.
 */
static void find_init(struct account *account)
{
    const struct boot_line *line = account->lines.user_space;
    struct kernel_times *kernel = &account->boot->kernel;

    if (line && line->message.kind == MESSAGE_USER_SPACE && line->message.number &&
        line->prefix.stamp != NO_TIME &&
        (kernel->init == NO_TIME || line->prefix.stamp < kernel->init))
        kernel->init = line->prefix.stamp;
}

/* The time until which the kernel is known not to have run init, in a log that does not say. */
static int64_t last_before_init(const struct account *account)
{
    const struct boot *boot = account->boot;
    const struct boot_line *fatal = account->lines.fatal;
    const struct boot_line *end = account->lines.user_space ? account->lines.user_space : fatal;

    if (fatal && fatal->message.number && fatal->prefix.stamp != NO_TIME)
        return fatal->prefix.stamp;
    /* The few lines of a quiet kernel may all have come after init. */
    if (!boot->kernel.has_start && !boot->kernel.has_initcalls)
        return 0;
    if (!end || end < boot->kernel.first_line)
        return boot->kernel.last;
    for (end += end == fatal; end > boot->kernel.first_line;)
        if ((--end)->prefix.stamp != NO_TIME)
            return end->prefix.stamp;
    return 0;
}

static bool has_exact_stamps(const struct boot *boot)
{
    return boot->clocks.has_stamps && !boot->clocks.lost_deltas &&
           (boot->kernel.has_start || !boot->clocks.is_relative);
}

static void bound_kernel(struct account *account, bool reaches_user_space)
{
    struct boot *boot = account->boot;
    struct boot_step *phase = step_at(boot, account->kernel);
    const bool is_seen = boot->kernel.has_start || boot->kernel.has_initcalls;
    const struct boot_line *fatal = account->lines.fatal;

    if (boot->kernel.init == NO_TIME &&
        (reaches_user_space || (fatal && !fatal->message.number && !is_seen))) {
        phase->bound = BOUND_QUIET;
    } else if (boot->kernel.init == NO_TIME && !fatal) {
        phase->repair = step_at(boot, boot->root)->repair = REPAIR_OPEN;
        boot_set_bound(boot, account->kernel, BOUND_LOG_CUT);
    }
    if (!is_seen && boot->kernel.init == NO_TIME)
        return;
    if (!has_exact_stamps(boot))
        boot_set_bound(boot, account->kernel, BOUND_UNSTAMPED);
    findings_add(&boot->findings, &NO_STAMPS, !boot->clocks.has_stamps, NULL);
    findings_add(&boot->findings, &NO_INIT, boot->kernel.init == NO_TIME && !fatal, NULL);
}

/* The kernel lasts until it runs init. systemd's figure is until systemd runs, which is later. */
static void add_kernel(struct account *account, bool reaches_user_space)
{
    struct boot *boot = account->boot;
    const struct kernel_times *kernel = &boot->kernel;
    const bool is_stated =
        kernel->totals.kernel != NO_TIME &&
        (kernel->init == NO_TIME || !has_exact_stamps(boot) || boot->clocks.stamp_precision > 0);
    const int64_t length = is_stated                 ? kernel->totals.kernel
                           : kernel->init != NO_TIME ? kernel->init
                                                     : last_before_init(account);
    struct child_list initcalls = {
        account_add_phase(account, KERNEL_PHASE, boot->kernel_zero, boot->kernel_zero + length),
        NONE};
    struct boot_step *phase = step_at(boot, initcalls.parent);

    account->kernel = initcalls.parent;
    for (uint32_t i = 0; i < account->line_step_count; i++)
        if (step_at(boot, i)->kind == STEP_INITCALL)
            boot_add_child(boot, &initcalls, i);
    if (kernel->init == NO_TIME && !is_stated && initcalls.last != NONE)
        phase->end = later_of(phase->end, step_at(boot, initcalls.last)->end);
    if (!is_stated)
        bound_kernel(account, reaches_user_space);
    findings_add(&boot->findings, &NO_INITCALLS,
                 !kernel->has_initcalls && (kernel->has_start || kernel->init != NO_TIME), NULL);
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

/* Other lines of the kernel's, with no loader before them, may be of a system that is long up. */
static bool shows_kernel(const struct account *account)
{
    const struct kernel_times *kernel = &account->boot->kernel;
    const struct landmarks *lines = &account->lines;

    if (kernel->has_start || kernel->has_initcalls || kernel->init != NO_TIME ||
        kernel->totals.total != NO_TIME)
        return true;
    if (lines->fatal &&
        (lines->fatal->message.number ||
         (lines->fatal->prefix.stamp != NO_TIME && lines->fatal->prefix.stamp < EARLY_PANIC_MAX)))
        return true;
    if (account->phases.last != NONE)
        return kernel->first_line || lines->user_space ||
               (lines->handover && account->boot->milestones.count > 0 &&
                account->boot->lines.items + array_last(&account->boot->milestones)->line >
                    lines->handover);
    for (uint32_t i = 0; i < account->line_step_count; i++)
        if (step_at(account->boot, i)->kind == STEP_UNIT && step_at(account->boot, i)->name.length)
            return true;
    return kernel->finished != NO_TIME;
}

static void end_root(struct account *account, struct boot_end end)
{
    struct boot *boot = account->boot;
    struct boot_step *root = step_at(boot, boot->root);

    root->end = step_at(boot, account->phases.last)->end;
    if (account->kernel == NONE || !end.is_shown)
        root->end = later_of(root->end, end.time);
    if (end.cause != BOUND_NONE && root->bound == BOUND_NONE)
        root->bound = (uint8_t)end.cause;
    root->is_divisible = true;
}

void boot_build_phases(struct boot *boot, const struct read_options *options)
{
    struct account account = {.boot = boot,
                              .options = options,
                              .lines = landmarks_find(boot),
                              .line_step_count = (uint32_t)boot->steps.count,
                              .handoff = NONE,
                              .kernel = NONE};

    boot->root = boot_add_step(boot, STEP_PHASE, span_of(BOOT_CALL), 0, 0);
    account.phases = (struct child_list){boot->root, NONE};
    boot->kernel_zero = boot->uboot_end = 0;
    boot->host_zero = boot->later_host_zero = NO_TIME;
    boot->lacks_handoff = false;
    find_init(&account);
    account_add_loader(&account);

    const bool has_kernel = shows_kernel(&account);

    if (has_kernel || boot->kernel.first_line)
        place_kernel(&account);
    else if (account.phases.last == NONE)
        boot->host_zero = 0;
    boot_move_steps(boot, 0, account.line_step_count, boot->kernel_zero);
    boot_time_milestones(boot);
    account_find_steps(&account);
    account_find_android_steps(&account);

    const struct boot_end end = account_find_end(&account);
    const bool reaches_user_space = boot->kernel.init != NO_TIME || account.lines.user_space ||
                                    boot->kernel.totals.total != NO_TIME || end.is_shown;

    if (boot->lacks_handoff)
        bound_handoff(&account, end);
    if (has_kernel)
        add_kernel(&account, reaches_user_space);
    if (has_kernel && reaches_user_space &&
        !(account.lines.fatal && account.lines.fatal->message.number))
        account_add_user_space(&account, end);
    findings_add(&boot->findings, &LATE_START, starts_late(boot, account.line_step_count), NULL);
    boot_add_milestones(boot, &account.phases);
    if (account.phases.last == NONE) {
        step_at(boot, boot->root)->name.length = 0;
        return;
    }
    end_root(&account, end);
    account_add_failure(&account, end);
    account_place_steps(&account);
    account_add_silences(&account);
}
