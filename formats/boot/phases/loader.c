/* The phases before the kernel: from U-Boot's marks, systemd's totals, or the loaders' lines. */
#include "common/stream/step_names.h"
#include "formats/boot/phases/account.h"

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

/* The phase that the lines are in, as they are followed. */
struct loader_phase {
    struct child_list steps; /* the parent is NONE before the first banner */
    enum message_kind banner;
    int64_t now;
    bool is_timed; /* by the host, from its banner on */
};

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
static int64_t add_stages(struct account *account)
{
    struct boot *boot = account->boot;
    const struct bootstage_record *marks = boot->bootstage.marks.items;
    struct child_list stages = {
        account_add_phase(account, UBOOT_PHASE, boot->uboot_end, boot->uboot_end), NONE};
    int64_t now = boot->uboot_end + marks[0].time, start_kernel = NO_TIME;

    for (size_t i = 1; i < boot->bootstage.marks.count; i++) {
        const bool restarts = marks[i].time < marks[i - 1].time;
        const int64_t end = bounded_time(now + marks[i].time - (restarts ? 0 : marks[i - 1].time));
        const uint32_t stage =
            boot_add_step(boot, STEP_PHASE,
                          boot_join_name(boot, marks[i - 1].name, "..", marks[i].name), now, end);

        boot_add_child(boot, &stages, stage);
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
    step_at(boot, stages.parent)->is_divisible = false;
    boot->uboot_end = step_at(boot, stages.parent)->end = now;
    return start_kernel;
}

static size_t count_loader_lines(const struct account *account)
{
    const struct boot *boot = account->boot;
    const struct landmarks *lines = &account->lines;

    if (!lines->loader_end)
        return boot->lines.count;
    return (size_t)(lines->loader_end - boot->lines.items) + (lines->handover != NULL);
}

static bool is_banner(const struct boot_line *line)
{
    return line->message.kind == MESSAGE_BANNER || line->message.kind == MESSAGE_FIRMWARE ||
           line->message.kind == MESSAGE_LOADER;
}

static const struct boot_line *find_first_banner(const struct account *account)
{
    for (size_t i = 0; i < count_loader_lines(account); i++)
        if (is_banner(&account->boot->lines.items[i]))
            return &account->boot->lines.items[i];
    return NULL;
}

/*
 * The line that is printed directly after the mark "start_kernel". On Arm, from v2019.04 to
 * v2026.04, that is the report's heading, and "Starting kernel" follows its rows, which are empty.
 */
static const struct boot_line *find_line_after_mark(const struct account *account)
{
    const struct boot_line *handover = account->lines.handover;

    for (const struct boot_line *line = handover; line > account->boot->lines.items;) {
        if ((--line)->message.kind == MESSAGE_REPORT)
            return line;
        if (line->text_length > 0)
            break;
    }
    return handover;
}

static void join_marks_to_host(struct account *account, int64_t start_kernel)
{
    struct boot *boot = account->boot;

    /* U-Boot prints its own report directly after that mark. */
    account->host_is_exact = start_kernel != NO_TIME;
    if (start_kernel != NO_TIME && account->lines.handover &&
        find_line_after_mark(account)->prefix.host != NO_TIME) {
        boot->host_zero = start_kernel - find_line_after_mark(account)->prefix.host;
        return;
    }
    for (size_t i = 0; i < boot->lines.count && boot->host_zero == NO_TIME; i++) {
        const struct boot_line *line = &boot->lines.items[i];

        if (line->message.kind == MESSAGE_REPORT && line->prefix.host != NO_TIME)
            boot->host_zero = boot->uboot_end - line->prefix.host;
    }
}

/*
 * U-Boot's timer may have run since the reset, and the firmware is then within its first stage.
 * Only the host's stamps can tell. If the firmware came before, the marks are moved.
 */
static void add_marked_uboot(struct account *account)
{
    struct boot *boot = account->boot;
    const struct boot_line *first = find_first_banner(account);
    const bool has_firmware = first && first->message.kind != MESSAGE_BANNER;
    const uint32_t firmware = has_firmware ? account_add_phase(account, "firmware", 0, 0) : NONE;
    const uint32_t uboot = (uint32_t)boot->steps.count;

    join_marks_to_host(account, add_stages(account));
    if (!has_firmware)
        return;
    if (boot->host_zero == NO_TIME || first->prefix.host == NO_TIME) {
        boot_set_bound(boot, firmware, BOUND_UNSTAMPED);
        return;
    }

    const int64_t earlier = later_of(0, -(boot->host_zero + first->prefix.host));

    if (earlier == 0) {
        step_at(boot, firmware)->bound = BOUND_QUIET;
        return;
    }
    boot_move_steps(boot, uboot, (uint32_t)boot->steps.count, earlier);
    step_at(boot, firmware)->end = earlier;
    boot_set_bound(boot, firmware, BOUND_NO_START);
    boot->uboot_end += earlier;
    boot->host_zero += earlier;
}

static void add_stated_phase(struct account *account, const char *name, int64_t length)
{
    struct boot *boot = account->boot;

    if (length == NO_TIME)
        return;
    account_add_phase(account, name, boot->uboot_end, boot->uboot_end + length);
    boot->uboot_end += length;
    account->has_stated_loader = true;
}

/* A loader's own stamps are kept from where they last started again, if the host gives none. */
static void keep_loader_stamps(struct boot *boot, size_t count)
{
    int64_t next = boot->clocks.has_host ? NO_TIME : INT64_MAX;

    for (size_t i = boot->lines.count; i-- > 0;) {
        int64_t *stamp = &boot->lines.items[i].prefix.loader;

        if (*stamp == NO_TIME)
            continue;
        if (i < count)
            next = *stamp <= next ? *stamp : NO_TIME;
        *stamp = i < count ? next : NO_TIME;
    }
}

static void end_phase(struct account *account, const struct loader_phase *phase, bool is_timed)
{
    struct boot *boot = account->boot;
    const uint32_t step = phase->steps.parent;

    boot->uboot_end = step_at(boot, step)->end = phase->now;
    if (!is_timed || !phase->is_timed || boot->clocks.host_is_coarse)
        boot_set_bound(boot, step, BOUND_UNSTAMPED);
    else if (step == step_at(boot, boot->root)->first_child)
        boot_set_bound(boot, step, BOUND_NO_START);
}

static void begin_phase(struct account *account, struct loader_phase *phase,
                        enum message_kind banner, bool is_timed)
{
    const char *name = banner == MESSAGE_BANNER   ? UBOOT_PHASE
                       : banner == MESSAGE_LOADER ? "loader"
                                                  : "firmware";

    if (phase->steps.parent != NONE)
        end_phase(account, phase, is_timed);
    phase->steps =
        (struct child_list){account_add_phase(account, name, phase->now, phase->now), NONE};
    phase->banner = banner;
    phase->is_timed = is_timed;
}

/* "load zImage" after "reading zImage" or "Retrieving file: zImage", and otherwise "load". */
static struct span name_load(struct boot *boot, const struct boot_line *line)
{
    struct span file = line > boot->lines.items ? boot_line_text(boot, line - 1) : span_of("");

    if (span_take_prefix(&file, "reading ") || span_take_prefix(&file, "Retrieving file: "))
        return boot_join_name(boot, span_of("load"), " ", file);
    return span_of("load");
}

/* A step whose line states its length ends at that line or, without a time, as early as it can. */
static void add_stated_step(struct boot *boot, struct loader_phase *phase,
                            const struct boot_line *line)
{
    const struct span word = text_in_range(boot_line_text(boot, line), line->message.name);
    const bool is_load = line->message.kind == MESSAGE_LOADED;
    const int64_t length = time_of_units(line->message.number, ONE_MICROSECOND);
    const int64_t earliest = phase->steps.last == NONE ? step_at(boot, phase->steps.parent)->start
                                                       : step_at(boot, phase->steps.last)->end;
    uint64_t bytes;

    if (boot_line_time(boot, line) == NO_TIME)
        phase->now = bounded_time(phase->now + length);

    const uint32_t step = boot_add_step(boot, STEP_LINE, is_load ? name_load(boot, line) : word,
                                        later_of(earliest, phase->now - length), phase->now);

    boot_add_child(boot, &phase->steps, step);
    if (phase->now - length < earliest || line->message.is_partial)
        step_at(boot, step)->bound = BOUND_UNSTAMPED;
    if (is_load && span_to_decimal(word, &bytes))
        boot_add_number(boot, step, "bytes", (int64_t)min_u64(bytes, INT64_MAX));
}

/* The banner that the line implies, for a log that starts after it. */
static enum message_kind speaker_of(const struct boot *boot, const struct boot_line *line)
{
    switch (line->message.kind) {
    case MESSAGE_LOADED:
        return MESSAGE_BANNER;
    case MESSAGE_STARTING_KERNEL:
        return span_starts_with(boot_line_text(boot, line), "Starting") ? MESSAGE_BANNER
                                                                        : MESSAGE_LOADER;
    case MESSAGE_FIRMWARE_STEP:
        return MESSAGE_FIRMWARE;
    default:
        return is_banner(line) ? (enum message_kind)line->message.kind : MESSAGE_OTHER;
    }
}

static void follow_loader_line(struct account *account, struct loader_phase *phase,
                               const struct boot_line *line)
{
    struct boot *boot = account->boot;
    const enum message_kind kind = line->message.kind;

    if (line->prefix.host != NO_TIME && boot->host_zero != NO_TIME)
        phase->now = later_of(phase->now, boot->host_zero + line->prefix.host);
    /* Firmware that runs between SPL and U-Boot proper is part of "u-boot". */
    if (is_banner(line) && kind != phase->banner &&
        (kind != MESSAGE_FIRMWARE || phase->banner != MESSAGE_BANNER))
        begin_phase(account, phase, kind, line->prefix.host != NO_TIME);
    phase->now = later_of(phase->now, line->prefix.loader);
    if (kind == MESSAGE_LOADED || kind == MESSAGE_FIRMWARE_STEP)
        add_stated_step(boot, phase, line);
}

/* Time counts from the first banner: what came before may be a wait for the power to go on. */
static void add_loader_lines(struct account *account, size_t count)
{
    struct boot *boot = account->boot;
    const struct boot_line *const lines = boot->lines.items, *banner = find_first_banner(account);
    struct loader_phase phase = {.steps = {NONE, NONE}};
    size_t first = banner ? (size_t)(banner - lines) : 0, last = count;

    /* Without a message of its own or the kernel's to end it, the later lines may be anyone's. */
    const bool is_open = !account->lines.handover && account->lines.loader_end &&
                         !is_kernel_start(account->lines.loader_end);

    /* Milestones alone divide a boot that shows no kernel. */
    if (!account->lines.loader_end && account->options->mark_count > 0)
        return;
    while (last > 0 && speaker_of(boot, &lines[last - 1]) == MESSAGE_OTHER &&
           lines[last - 1].prefix.loader == NO_TIME)
        last--;
    if (last == 0)
        return;
    for (size_t i = first; i < count && boot->host_zero == NO_TIME; i++)
        if (lines[i].prefix.host != NO_TIME)
            boot->host_zero = -lines[i].prefix.host;
    account->host_is_exact = true;

    const enum message_kind speaker = speaker_of(boot, banner ? banner : &lines[last - 1]);

    begin_phase(account, &phase, speaker == MESSAGE_OTHER ? MESSAGE_LOADER : speaker,
                lines[first].prefix.host != NO_TIME);
    for (size_t i = first; i < (is_open ? last : count); i++)
        follow_loader_line(account, &phase, &lines[i]);
    end_phase(account, &phase, lines[count - 1].prefix.host != NO_TIME);
    if (!account->lines.handover && step_at(boot, phase.steps.parent)->bound == BOUND_NONE)
        step_at(boot, phase.steps.parent)->bound = BOUND_QUIET;
}

void account_add_loader(struct account *account)
{
    struct boot *boot = account->boot;
    const bool has_marks = boot->bootstage.marks.count > 0;

    findings_add(&boot->findings, &LOST_BOOTSTAGE,
                 max_u64(min_u64(boot->bootstage.lost, UINT32_MAX), account->lines.lost_marks),
                 NULL);
    if (has_marks) {
        add_marked_uboot(account);
    } else {
        add_stated_phase(account, "firmware", boot->kernel.totals.firmware);
        add_stated_phase(account, "loader", boot->kernel.totals.loader);
    }

    const size_t count = account->phases.last == NONE ? count_loader_lines(account) : 0;

    keep_loader_stamps(boot, count);
    add_loader_lines(account, count);
}
