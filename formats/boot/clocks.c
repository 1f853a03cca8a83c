/*
 * Converts the stamps on a boot's lines to times, and finds the kernel's zero on the host's clock.
 */
#include "common/base/units.h"
#include "formats/boot/boot.h"

enum {
    EXACT_DECIMALS = 3,
    /*
     * The kernel's clock rate is wrong if it gains 1/GAIN_MAX, or loses 1/LOSS_MAX, on the host's.
     */
    GAIN_MAX = 50,
    LOSS_MAX = 10, /* more lenient, since a console may fall behind */
    THIRDS = 3,
    /* A log was printed after the boot if it came this many times faster than it was logged. */
    REPRINT_SPEED_MIN = 10,
    REPRINT_LINES_MIN = 10,
};

static const int64_t ARRIVAL_JITTER = 20 * ONE_MILLISECOND;
/* A serial line takes milliseconds for a line, and a loader waits for its devices. */
static const int64_t REPRINT_LINE_TIME_MAX = 100 * ONE_MICROSECOND;
static const int64_t JUMP_MIN = 60 * ONE_SECOND;
/*
 * Lines later than this after init are not used to align the clocks: drift or a suspend would skew
 * the result.
 */
static const int64_t JOIN_AFTER_INIT = 30 * ONE_SECOND;

static const struct finding_kind WRONG_CLOCK_RATE = {
    "wrong_clock_rate", SEVERITY_DAMAGE, "boots whose kernel's clock ran at the wrong rate",
    "all of the kernel's times are wrong; check the timer's frequency or calibration"};
static const struct finding_kind LOST_DELTAS = {
    "lost_deltas", SEVERITY_NOTICE, "lines that lack the time since the line before",
    "dmesg's deltas leave it out after a stamp of 0, and with -e each minute, so the phases are "
    "lower bounds; use plain dmesg"};
static const struct finding_kind REPRINTED_LOGS = {
    "reprinted_logs", SEVERITY_NOTE, "logs that the host stamped after the boot",
    "the host's stamps were ignored; stamp the lines as they arrive (grabserial -t, tio -t)"};
static const struct finding_kind STAMP_OFFSET = {"stamp_offset", SEVERITY_NOTE,
                                                 "kernels whose stamps do not count from 0",
                                                 "that much was taken off every stamp"};

/* tio and ts -i can print the time since the previous line. Such stamps often decrease. */
static bool host_gives_deltas(const struct boot *boot, size_t stamped)
{
    int64_t previous = NO_TIME;
    size_t falls = 0;

    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct prefix *prefix = &boot->lines.items[i].prefix;

        if (prefix->host != NO_TIME && !prefix->is_in_journal) {
            falls += prefix->host < previous && prefix->host < 60 * ONE_SECOND &&
                     previous - prefix->host < ONE_DAY / 2;
            previous = prefix->host;
        }
    }
    return falls > 1 && falls > stamped / 50;
}

/* A host stamp that decreases, other than at midnight, means a clock reset and adds no time. */
static int64_t host_step(int64_t previous, int64_t next)
{
    if (next >= previous)
        return next - previous;
    return previous < ONE_DAY && previous - next > ONE_DAY / 2 ? next + ONE_DAY - previous : 0;
}

/* Stamps such as "[   0.900]" are the loader's own if other lines show that the host has none. */
static void find_loader_stamps(struct boot *boot)
{
    bool has_doubt = false, kernel_has_host = false, has_unstamped = false;

    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];

        has_doubt |= line->prefix.host_may_be_loader;
        kernel_has_host |= line->prefix.host != NO_TIME && is_kernel_line(line);
        has_unstamped |= line->prefix.host == NO_TIME && line->message.kind != MESSAGE_OTHER;
    }
    for (size_t i = 0; i < boot->lines.count && has_doubt && has_unstamped && !kernel_has_host;
         i++) {
        struct prefix *prefix = &boot->lines.items[i].prefix;

        if (is_kernel_line(&boot->lines.items[i]))
            break;
        if (prefix->host_may_be_loader) {
            prefix->loader = bounded_time(prefix->host);
            prefix->host = NO_TIME;
        }
    }
}

static void resolve_host(struct boot *boot)
{
    struct boot_clocks *clocks = &boot->clocks;
    size_t stamped = 0;
    unsigned decimals = 0;

    for (size_t i = 0; i < boot->lines.count; i++)
        stamped += boot->lines.items[i].prefix.host != NO_TIME;
    if (stamped == 0)
        return;
    clocks->has_host = stamped > boot->lines.count / 2;

    const bool gives_deltas = host_gives_deltas(boot, stamped);
    int64_t previous = NO_TIME, now = 0;

    for (size_t i = 0; i < boot->lines.count; i++) {
        struct prefix *prefix = &boot->lines.items[i].prefix;
        const int64_t printed = prefix->host;

        /* journald reads the kernel's lines when it starts, long after they were logged. */
        if (!clocks->has_host || (prefix->is_in_journal && prefix->source == SOURCE_KERNEL))
            prefix->host = NO_TIME;
        if (prefix->host == NO_TIME)
            continue;
        if (previous != NO_TIME)
            now = bounded_time(now + (gives_deltas ? printed : host_step(previous, printed)));
        previous = printed;
        prefix->host = now;
        decimals = prefix->host_decimals;
    }
    clocks->has_host = previous != NO_TIME;
    clocks->host_runs_slow = gives_deltas && decimals <= EXACT_DECIMALS;
    clocks->host_is_coarse = decimals < EXACT_DECIMALS || clocks->host_runs_slow;
}

/*
 * Some releases of journalctl stamp the kernel's lines with the time when journald read them. The
 * first line, whose printk time is 0, then has a stamp above 0.
 */
static void drop_journal_times(struct boot *boot)
{
    for (size_t i = 0; i < boot->lines.count; i++) {
        struct boot_line *line = &boot->lines.items[i];

        if (is_kernel_start(line))
            boot->clocks.stamps_are_journal_times |=
                line->prefix.is_in_journal && !line->prefix.is_wall_time && line->prefix.stamp > 0;
        /* With --no-hostname, systemd's lines look as they do in the kernel's log. */
        if (line->prefix.source == SOURCE_SYSTEMD)
            line->prefix.is_in_journal |= boot->clocks.stamps_are_journal_times;
        if (line->prefix.source != SOURCE_KERNEL)
            continue;
        if (!boot->clocks.stamps_are_journal_times)
            return;
        line->prefix.stamp = NO_TIME;
        line->prefix.is_relative = false;
    }
}

/*
 * dmesg prints a delta of 0 after a stamp of 0, so the time up to the first stamp above 0 is lost.
 * It shows as a run of zeros from the kernel's first line.
 */
static void find_lost_first_delta(struct boot *boot)
{
    struct boot_line *line = boot->lines.items;
    size_t first = 0;

    while (first < boot->lines.count && !is_kernel_start(&line[first]))
        first++;

    size_t last = first;

    while (last + 1 < boot->lines.count && line[last + 1].prefix.is_delta &&
           line[last + 1].prefix.stamp == line[first].prefix.stamp)
        last++;
    if (last > first)
        line[last].prefix.lost_delta = true;
}

static void resolve_stamps(struct boot *boot)
{
    int64_t zero = NO_TIME;

    for (size_t i = 0; i < boot->lines.count; i++) {
        struct prefix *prefix = &boot->lines.items[i].prefix;

        if (prefix->stamp == NO_TIME)
            continue;
        boot->clocks.has_stamps = !boot->clocks.stamps_are_journal_times;
        if (!prefix->is_relative)
            continue;
        boot->clocks.is_relative = true;
        if (zero == NO_TIME) {
            zero = prefix->stamp;
        } else if (prefix->is_delta && prefix->lost_delta) {
            boot->clocks.lost_deltas = true;
            findings_add(&boot->findings, &LOST_DELTAS, 1, NULL);
        }
        prefix->stamp = later_of(0, bounded_time(prefix->stamp - zero));
    }
}

/* A kernel that has no clock for its log stamps every line 0, up to init. */
static void drop_zero_stamps(struct boot *boot)
{
    bool has_init = false;

    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];

        if (line->prefix.stamp > 0)
            return;
        has_init |=
            line->message.kind == MESSAGE_RUN_INIT || line->message.kind == MESSAGE_FREEING_INIT;
    }
    for (size_t i = 0; i < boot->lines.count && has_init; i++) {
        boot->lines.items[i].prefix.stamp = NO_TIME;
        boot->lines.items[i].prefix.is_relative = false;
    }
}

/*
 * Some kernels take printk times from a counter that started before the kernel. The offset shows in
 * the first line or, as under Xen, as a jump from 0 before the first clocksource.
 */
static int64_t find_stamp_offset(const struct boot *boot)
{
    int64_t first = 0;
    bool has_start = false;

    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];

        if (line->prefix.is_relative)
            break;
        if (is_kernel_start(line) && !has_start && line->prefix.stamp != 0)
            return later_of(0, line->prefix.stamp);
        has_start |= is_kernel_start(line);
        if (has_start && first == 0)
            first = later_of(0, line->prefix.stamp);
        if (first > 0 && first < JUMP_MIN)
            break;
        if (line->message.kind == MESSAGE_CLOCKSOURCE)
            return first;
    }
    return 0;
}

static void remove_stamp_offset(struct boot *boot)
{
    const int64_t zero = find_stamp_offset(boot);

    if (zero == 0)
        return;
    /* Keep the stamps if they restart from 0, as when the kernel switches to its own clock. */
    for (size_t i = 0; i < boot->lines.count; i++) {
        const int64_t stamp = boot->lines.items[i].prefix.stamp;

        if (stamp > 0 && stamp < zero / 2)
            return;
    }
    findings_add(&boot->findings, &STAMP_OFFSET, 1, "%s", format_duration((uint64_t)zero).text);
    for (size_t i = 0; i < boot->lines.count; i++) {
        struct prefix *prefix = &boot->lines.items[i].prefix;

        if (prefix->stamp != NO_TIME)
            prefix->stamp = later_of(0, prefix->stamp - zero);
    }
}

static bool has_both_stamps(const struct boot_line *line)
{
    return line->prefix.stamp != NO_TIME && line->prefix.host != NO_TIME && !line->is_replayed &&
           !line->prefix.is_relative && !line->prefix.is_in_journal;
}

/* The lines that were sent as they were logged: those after the last console was enabled. */
struct live_lines {
    size_t first, end;
    int64_t from, to; /* their stamps */
    bool may_be_none; /* the log ends while the earlier lines are being sent */
};

static struct live_lines find_live_lines(const struct boot *boot)
{
    struct live_lines live = {.from = NO_TIME, .to = NO_TIME};
    int64_t limit = BOOT_TIME_MAX;
    bool has_console = false;

    for (size_t i = 0; i < boot->lines.count; i++) {
        const struct boot_line *line = &boot->lines.items[i];
        const enum message_kind kind = line->message.kind;

        if (!has_both_stamps(line))
            continue;
        if (line->prefix.stamp > limit)
            break;
        if (live.from == NO_TIME || (kind == MESSAGE_CONSOLE && limit == BOOT_TIME_MAX)) {
            live.first = i;
            live.from = line->prefix.stamp;
        }
        if (kind == MESSAGE_RUN_INIT || kind == MESSAGE_FREEING_INIT)
            limit = line->prefix.stamp + JOIN_AFTER_INIT;
        live.may_be_none |= is_kernel_start(line);
        live.may_be_none &= !has_console && limit == BOOT_TIME_MAX;
        has_console |= kind == MESSAGE_CONSOLE;
        live.to = later_of(live.to, line->prefix.stamp);
        live.end = i + 1;
    }
    return live;
}

static bool drifts(int64_t from, int64_t to, int64_t span, int sign)
{
    return (to - from) * sign > span / (sign < 0 ? GAIN_MAX : LOSS_MAX) + ARRIVAL_JITTER;
}

/* The minimum of host time minus printk time is constant, unless the clocks differ in rate. */
static void check_rate(struct boot *boot, const struct live_lines *live)
{
    const int64_t span = (live->to - live->from) / THIRDS + 1;
    const struct prefix *least[THIRDS] = {0};
    int64_t min_offsets[THIRDS];

    for (size_t i = live->first; i < live->end; i++) {
        const struct prefix *prefix = &boot->lines.items[i].prefix;

        /* Lines are stamped 0 until the clock runs, and may wait for the console. */
        if (!has_both_stamps(&boot->lines.items[i]) || prefix->stamp < later_of(1, live->from))
            continue;

        const int64_t third = (prefix->stamp - live->from) / span;

        if (!least[third] || prefix->host - prefix->stamp < min_offsets[third]) {
            least[third] = prefix;
            min_offsets[third] = prefix->host - prefix->stamp;
        }
    }
    if (!least[0] || !least[2])
        return;

    const int sign = min_offsets[2] < min_offsets[0] ? -1 : 1;

    if (!drifts(min_offsets[0], min_offsets[2], 2 * span, sign) ||
        (least[1] && !(drifts(min_offsets[0], min_offsets[1], 0, sign) &&
                       drifts(min_offsets[1], min_offsets[2], 0, sign))))
        return;
    boot->clocks.has_wrong_rate = true;
    findings_add(&boot->findings, &WRONG_CLOCK_RATE, 1, "it counted %s while the host counted %s",
                 format_duration((uint64_t)(least[2]->stamp - least[0]->stamp)).text,
                 format_duration((uint64_t)later_of(0, least[2]->host - least[0]->host)).text);
}

/*
 * A line is never received before it is logged, so the minimum of host time minus printk time is
 * the best estimate of the kernel's zero.
 */
static void join_kernel(struct boot *boot)
{
    const struct live_lines live = find_live_lines(boot);
    int64_t least = INT64_MAX;

    if (live.end == 0)
        return;
    if (!boot->clocks.host_is_coarse)
        check_rate(boot, &live);
    for (size_t i = 0; i < live.end; i++) {
        const struct boot_line *line = &boot->lines.items[i];

        if (has_both_stamps(line))
            least = earlier_of(least, line->prefix.host - line->prefix.stamp);
        /* If the rate is wrong, the error grows with time, so only the first line is used. */
        if (least != INT64_MAX && boot->clocks.has_wrong_rate)
            break;
    }
    boot->clocks.kernel_zero = least;
    boot->clocks.is_joined =
        !boot->clocks.host_is_coarse && !boot->clocks.has_wrong_rate && !live.may_be_none;
}

/* Whether the lines came much faster than the kernel, or without its stamps any board, printed
 * them. */
static bool is_reprinted(const struct boot *boot)
{
    const struct live_lines live = find_live_lines(boot);
    const struct boot_line *lines = boot->lines.items;
    int64_t last = 0;

    if (live.end > 0 && live.to > live.from && !live.may_be_none) {
        const int64_t arrival = lines[live.end - 1].prefix.host - lines[live.first].prefix.host;
        const int64_t error = boot->clocks.host_is_coarse ? ONE_SECOND : ARRIVAL_JITTER;

        if (arrival * REPRINT_SPEED_MIN + 2 * error < live.to - live.from)
            return true;
    }
    for (size_t i = 0; i < boot->lines.count; i++)
        last = later_of(last, lines[i].prefix.host);
    return boot->lines.count >= REPRINT_LINES_MIN && !boot->clocks.host_is_coarse &&
           last / (int64_t)boot->lines.count < REPRINT_LINE_TIME_MAX &&
           (live.end == 0 || last < live.to);
}

static void drop_host(struct boot *boot)
{
    for (size_t i = 0; i < boot->lines.count; i++)
        boot->lines.items[i].prefix.host = NO_TIME;
    boot->clocks.has_host = boot->clocks.host_is_coarse = boot->clocks.host_runs_slow = false;
    findings_add(&boot->findings, &REPRINTED_LOGS, 1, NULL);
}

void boot_resolve_clocks(struct boot *boot)
{
    boot->clocks = (struct boot_clocks){.kernel_zero = NO_TIME};
    drop_journal_times(boot);
    drop_zero_stamps(boot);
    find_lost_first_delta(boot);
    remove_stamp_offset(boot);
    boot_resolve_journal_clock(boot);
    resolve_stamps(boot);
    find_loader_stamps(boot);
    resolve_host(boot);
    if (boot->clocks.has_host && is_reprinted(boot))
        drop_host(boot);
    if (boot->clocks.has_host && boot->clocks.has_stamps)
        join_kernel(boot);
    for (size_t i = 0; i < boot->lines.count && !boot->clocks.has_times; i++) {
        const struct prefix *prefix = &boot->lines.items[i].prefix;

        boot->clocks.has_times =
            prefix->stamp != NO_TIME || prefix->host != NO_TIME || prefix->loader != NO_TIME;
    }
}
