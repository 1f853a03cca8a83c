/*
 * Converts the wall-clock times of a journal or a syslog file to times since the kernel's start.
 * A step of the wall clock is taken out, together with the unknown time that passed around it.
 */
#include "common/base/units.h"
#include "formats/boot/boot.h"

enum {
    ANNOUNCEMENT_LINES = 4 /* how far from a step its announcement may be */
};

/* Lines of different programs are out of order by up to a second, and stamps are rounded. */
static const int64_t STEP_MIN = 2 * ONE_SECOND;
/* The error of the kernel's first stamp that still allows it to be the time of logging. */
static const int64_t FIRST_STAMP_MAX = 20 * ONE_MILLISECOND;

static const struct finding_kind CLOCK_STEPS = {
    "wall_clock_steps", SEVERITY_NOTICE, "steps of the wall clock",
    "they were taken out, and what spans one is a lower bound; use journalctl -o json"};
static const struct finding_kind WHOLE_SECONDS = {
    "whole_seconds", SEVERITY_NOTICE, "journals with times in whole seconds",
    "units may be up to a second longer or shorter; use journalctl -o json"};

struct journal_clock {
    struct boot *boot;
    struct boot_line *first, *end;
    struct boot_line *finished; /* systemd's totals, or NULL */
    int64_t uptime;             /* at that line */
};

static struct boot_line *next_dated(const struct journal_clock *clock, struct boot_line *line)
{
    while (line < clock->end && !line->prefix.is_wall_time)
        line++;
    return line;
}

#define FOR_DATED(line, clock)                                         \
    for (struct boot_line *line = (clock)->first; line < (clock)->end; \
         line = next_dated(clock, line + 1))

static void find_totals(struct journal_clock *clock)
{
    struct systemd_totals totals;

    FOR_DATED(line, clock)
    {
        if (line->prefix.source == SOURCE_SYSTEMD &&
            line->message.kind == MESSAGE_STARTUP_FINISHED &&
            systemd_totals_parse(boot_line_text(clock->boot, line), &totals)) {
            clock->finished = line;
            clock->uptime = systemd_uptime(&totals);
            return;
        }
    }
}

/* How much longer the log is, up to systemd's totals, than they say that the boot was. */
static int64_t excess(const struct journal_clock *clock)
{
    return clock->finished->prefix.host - clock->first->prefix.host - clock->uptime;
}

static bool is_announced(const struct journal_clock *clock, const struct boot_line *line)
{
    static const char *const announcements[] = {
        "Time has been changed",    "Clock change detected", "Initial clock synchronization",
        "Initial synchronization",  "Synchronized to time",  "System clock was stepped",
        "step time server",         "setting system clock",  "System clock time ",
        "System time before build", "Time jumped",           "time stepped by",
    };
    const ptrdiff_t before = (ptrdiff_t)earlier_of(line - clock->first, ANNOUNCEMENT_LINES);
    const ptrdiff_t after = (ptrdiff_t)earlier_of(clock->end - line, ANNOUNCEMENT_LINES);

    for (const struct boot_line *near = line - before; near < line + after; near++)
        for (size_t i = 0; i < COUNT_OF(announcements); i++)
            if (contains(boot_line_text(clock->boot, near), announcements[i]))
                return true;
    return false;
}

static void note_step(struct boot *boot, struct boot_line *line, int64_t step)
{
    line->prefix.lost_delta = boot->clocks.has_clock_steps = true;
    findings_add(&boot->findings, &CLOCK_STEPS, 1, "%s by about %s", step < 0 ? "back" : "forward",
                 format_duration((uint64_t)(step < 0 ? -step : step)).text);
}

/* `latest` is the latest time so far. Lines that systemd's totals confirm have no step forward. */
static bool is_step(const struct journal_clock *clock, struct boot_line *line, int64_t latest,
                    bool is_confirmed)
{
    const int64_t gap = line->prefix.host - latest;

    if (gap < -STEP_MIN) {
        /* One line alone was only delivered late. */
        const struct boot_line *next = next_dated(clock, line + 1);

        return next == clock->end || next->prefix.host - latest < -STEP_MIN;
    }
    return gap > STEP_MIN && !is_confirmed && (gap >= ONE_HOUR || is_announced(clock, line));
}

/* Makes the times count from the first line. */
static void remove_steps(const struct journal_clock *clock)
{
    const bool totals_fit = clock->finished && excess(clock) < STEP_MIN &&
                            clock->finished->prefix.host >= clock->first->prefix.host;
    int64_t latest = clock->first->prefix.host, now = 0;

    FOR_DATED(line, clock)
    {
        const int64_t gap = line->prefix.host - latest;

        if (is_step(clock, line, latest, totals_fit && line <= clock->finished)) {
            note_step(clock->boot, line, gap);
            latest = line->prefix.host;
        } else if (gap > 0) {
            now = bounded_time(now + bounded_time(gap));
            latest = line->prefix.host;
        }
        /* systemd stamps its lines as it sends them, so they can be earlier than the last. */
        const bool is_earlier =
            gap < 0 && gap >= -STEP_MIN && line->prefix.source == SOURCE_SYSTEMD;

        line->prefix.host = is_earlier ? later_of(0, now + gap) : now;
    }
}

/* A step that nothing announced shows only as an excess over the totals. It is the longest gap. */
static void remove_silent_step(struct journal_clock *clock)
{
    struct boot_line *step = NULL;
    int64_t longest = 0, latest = 0;

    if (!clock->finished || excess(clock) < STEP_MIN)
        return;
    FOR_DATED(line, clock)
    {
        if (line <= clock->finished && line->prefix.host - latest > longest) {
            longest = line->prefix.host - latest;
            step = line;
        }
        latest = later_of(latest, line->prefix.host);
    }
    if (!step || longest < excess(clock) - ONE_SECOND) {
        clock->finished = NULL;
        return;
    }
    note_step(clock->boot, step, longest);
    for (struct boot_line *line = step; line < clock->end; line = next_dated(clock, line + 1))
        line->prefix.host -= longest;
}

/* The wall clock's time at the kernel's start, or NO_TIME. */
static int64_t find_zero(const struct journal_clock *clock)
{
    int64_t zero = INT64_MAX;

    if (clock->finished)
        return clock->finished->prefix.host - clock->uptime;
    /* A line is never received before it is logged. */
    FOR_DATED(line, clock)
    {
        if (line->prefix.stamp != NO_TIME)
            zero = earlier_of(zero, line->prefix.host - line->prefix.stamp);
    }
    return zero == INT64_MAX ? NO_TIME : zero;
}

/*
 * A logger stamps what was logged before it started with the time at which it read it. Returns the
 * line after those.
 */
static const struct boot_line *find_backlog_end(const struct journal_clock *clock)
{
    const struct boot_line *end = clock->first;
    int64_t syslog_start = NO_TIME;

    FOR_DATED(line, clock)
    {
        const struct span text = boot_line_text(clock->boot, line);

        if (span_starts_with(text, "systemd-journal") && span_ends_with(text, "Journal started"))
            return line;
        if (syslog_start == NO_TIME && line->prefix.host <= ONE_SECOND &&
            (span_starts_with(text, "rsyslogd") || span_starts_with(text, "syslog-ng")))
            syslog_start = line->prefix.host;
        if (syslog_start != NO_TIME && line->prefix.host <= syslog_start + ONE_SECOND)
            end = line + 1;
    }
    return end;
}

static void set_stamps(const struct journal_clock *clock, int64_t zero)
{
    struct boot_clocks *clocks = &clock->boot->clocks;
    const struct boot_line *backlog_end = clock->first;
    bool has_receipt_times = false;

    FOR_DATED(line, clock)
    {
        if (!is_kernel_start(line))
            continue;
        has_receipt_times = zero == NO_TIME || line->prefix.host - zero > FIRST_STAMP_MAX;
        if (has_receipt_times)
            backlog_end = find_backlog_end(clock);
        clocks->stamps_are_journal_times |=
            line->prefix.stamp == NO_TIME && (has_receipt_times || clocks->stamp_precision > 0);
        break;
    }
    FOR_DATED(line, clock)
    {
        struct prefix *prefix = &line->prefix;
        /* The kernel's steps keep the durations that it printed. */
        const bool is_untimed =
            line < backlog_end ||
            (prefix->source == SOURCE_KERNEL && clocks->stamps_are_journal_times &&
             (line->message.kind != MESSAGE_OTHER || backlog_end == clock->first));

        if (prefix->stamp == NO_TIME && !is_untimed) {
            prefix->is_relative = zero == NO_TIME;
            prefix->stamp = later_of(0, bounded_time(prefix->host - (zero == NO_TIME ? 0 : zero)));
        }
        prefix->host = NO_TIME;
    }
}

void boot_resolve_journal_clock(struct boot *boot)
{
    if (boot->lines.count == 0)
        return;

    struct journal_clock clock = {.boot = boot, .end = boot->lines.items + boot->lines.count};

    clock.first = next_dated(&clock, boot->lines.items);
    if (clock.first == clock.end)
        return;
    if (clock.first->prefix.host_decimals == 0) {
        boot->clocks.stamp_precision = ONE_SECOND;
        findings_add(&boot->findings, &WHOLE_SECONDS, 1, NULL);
    }
    find_totals(&clock);
    remove_steps(&clock);
    remove_silent_step(&clock);
    set_stamps(&clock, find_zero(&clock));
}

/* Whether one of the times, which are in order, is within the step. */
static bool spans_any(const struct boot_step *step, const int64_t *times, size_t count)
{
    size_t low = 0;

    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (times[middle] < step->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && times[low] <= step->end;
}

void boot_bound_at_clock_steps(struct boot *boot)
{
    ARRAY(int64_t) times = {0};

    for (size_t i = 0; i < boot->lines.count && boot->clocks.has_clock_steps; i++) {
        const struct boot_line *line = &boot->lines.items[i];

        if (line->prefix.is_wall_time && line->prefix.lost_delta && line->prefix.stamp != NO_TIME)
            array_push(&times, boot->kernel_zero + line->prefix.stamp);
    }
    for (uint32_t i = 0; i < boot->steps.count && times.count > 0; i++) {
        const struct boot_step *step = step_at(boot, i);
        /* systemd measures its totals on the monotonic clock, and units.c marks the units. */
        const bool is_timed_by_lines =
            step->kind == STEP_MILESTONES ||
            (step->kind == STEP_PHASE && boot->kernel.totals.total == NO_TIME);

        if (is_timed_by_lines && spans_any(step, times.items, times.count))
            boot_set_bound(boot, i, BOUND_UNSTAMPED);
    }
    array_free(&times);
}
