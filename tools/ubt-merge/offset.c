#include "tools/ubt-merge/offset.h"

#include "common/base/units.h"

enum {
    /* A serial console holds up the kernel for about 5 ms between a line's stamp and its step. */
    MOMENT_TOLERANCE = 10 * MILLISECOND,
    /* NTP may slew systemd's clock against the trace's by this much: one part in 2,000. */
    DRIFT_DIVISOR = 2000,
    STAMP_TOLERANCE = MILLISECOND / 10,
    STAMP_DISTANCE_MAX = 1000 * MILLISECOND, /* from its fork, where no other fork limits it */
    FORK_CANDIDATES = 32,
};

/* Something that both streams show. The offset is from `low` to `high`. */
struct shared_moment {
    uint64_t time;
    int64_t low, high;
};

struct shared_moments {
    ARRAY(struct shared_moment) list;
    size_t kinds[MOMENT_KINDS];
};

struct agreement {
    int64_t offset;
    size_t count;
    /* Of those that agree: the greatest error, and the nearest upper limit of the offset. */
    uint64_t worst, room;
};

static int compare_times(const void *left, const void *right)
{
    const struct shared_moment *a = left, *b = right;

    return a->time != b->time ? compare_u64(a->time, b->time)
                              : (a->low > b->low) - (a->low < b->low);
}

static int compare_lows(const void *left, const void *right)
{
    const struct shared_moment *a = left, *b = right;

    return a->low != b->low ? (a->low > b->low) - (a->low < b->low) : compare_u64(a->time, b->time);
}

static uint64_t distance_i64(int64_t a, int64_t b)
{
    return a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
}

/* How many matches allow the offset that `chosen` gives. */
static struct agreement agreement_with(const struct shared_moment *matches, size_t count,
                                       struct shared_moment chosen, uint64_t tolerance)
{
    struct agreement agreement = {.offset = chosen.low, .room = UINT64_MAX};

    for (const struct shared_moment *match = matches; match < matches + count; match++) {
        const uint64_t error = chosen.low < match->low    ? distance_i64(chosen.low, match->low)
                               : chosen.low > match->high ? distance_i64(chosen.low, match->high)
                                                          : 0;

        if (error <= tolerance + distance_u64(match->time, chosen.time) / DRIFT_DIVISOR) {
            agreement.count++;
            agreement.worst = max_u64(agreement.worst, error);
            agreement.room = min_u64(agreement.room, distance_i64(chosen.low, match->high));
        }
    }
    return agreement;
}

/*
 * systemd stamps a unit's main process between that fork and its next one, or the one before. The
 * offset of each match is the trace's time minus systemd's. It is negated for stamps before the
 * fork, so that `low` is always by the unit's own fork.
 */
static struct shared_moments match_forks(const struct survey *trace, const struct units *units)
{
    const struct init_fork *forks = trace->init_forks.items;
    const size_t count = trace->init_forks.count;
    struct shared_moments matches = {0};
    struct map by_pid = {0};

    /* A pid that was used twice gets the index `count`. */
    for (size_t i = 0; i < count; i++)
        if (map_find_or_add(&by_pid, forks[i].pid, i) != i)
            map_put(&by_pid, forks[i].pid, (uint32_t)count);
    for (size_t i = 0; i < units->list.count; i++) {
        const struct unit *unit = &units->list.items[i];
        const size_t fork = map_get(&by_pid, unit->main_pid);
        const int64_t stamp = (int64_t)unit->exec_start;

        if (unit->main_pid == NONE || !unit->has_exec_start || fork >= count)
            continue;

        const uint64_t time = forks[fork].time;
        struct shared_moment match = {.time = time};

        if (units->stamps_before_fork) {
            match.low = stamp - (int64_t)time;
            match.high = stamp - (int64_t)(fork > 0 ? forks[fork - 1].time
                                                    : time - min_u64(time, STAMP_DISTANCE_MAX));
        } else {
            match.low = (int64_t)time - stamp;
            match.high =
                (int64_t)(fork + 1 < count ? forks[fork + 1].time
                                           : min_u64(time + STAMP_DISTANCE_MAX, TIME_MAX)) -
                stamp;
        }
        array_push(&matches.list, match);
    }
    map_free(&by_pid);
    return matches;
}

/* The greatest `low` is that of the unit for which systemd was held up least. */
static struct agreement agree_on_forks(struct shared_moments *matches)
{
    const size_t count = matches->list.count;
    struct agreement best = {0};

    array_sort(&matches->list, compare_lows);
    for (size_t i = 1; i <= min_u64(count, FORK_CANDIDATES); i++) {
        const struct agreement next = agreement_with(
            matches->list.items, count, matches->list.items[count - i], STAMP_TOLERANCE);

        if (next.count > best.count)
            best = next;
    }
    return best;
}

static struct shared_moments match_moments(const struct survey surveys[SIDES])
{
    const struct survey *base = &surveys[BASE], *other = &surveys[OTHER];
    struct shared_moments matches = {0};

    for (uint32_t i = 0; i < base->moments.count; i++) {
        const struct span key = names_text(&base->moment_keys, i);
        const uint32_t j = names_find(&other->moment_keys, key);
        const uint64_t time = base->moments.items[i];

        if (j == NONE || time == MOMENT_REPEATED || other->moments.items[j] == MOMENT_REPEATED)
            continue;

        const int64_t offset = (int64_t)time - (int64_t)other->moments.items[j];

        array_push(&matches.list, (struct shared_moment){time, offset, offset});
        matches.kinds[(size_t)key.data[0]]++;
    }
    return matches;
}

static void report(struct agreement agreement, size_t count, const char *what)
{
    diag_report("--auto comes to --shift %" PRId64 "ns: %zu of %zu %s agree, to within %s",
                agreement.offset, agreement.count, count, what,
                format_duration(max_u64(agreement.worst, agreement.room)).text);
}

/* On x86 a trace's clock parts from printk's early in the boot, so the later half decides. */
static int64_t offset_by_moments(struct input *const inputs[SIDES], struct shared_moments *matches)
{
    const size_t count = matches->list.count, late_count = count - (count - 1) / 2;
    struct shared_moment *late = matches->list.items + (count - late_count);

    array_sort(&matches->list, compare_times);
    qsort(late, late_count, sizeof *late, compare_lows);

    const struct shared_moment median = late[late_count / 2];
    const size_t agreeing = agreement_with(late, late_count, median, MOMENT_TOLERANCE).count;

    if (agreeing * 2 <= late_count)
        fail("%s and %s: --auto: no offset suits more than %zu of the last %zu moments that both "
             "show, so they are of different boots or a clock runs at the wrong rate; take both "
             "from one boot, or give --align",
             inputs[BASE]->name, inputs[OTHER]->name, agreeing, late_count);

    char *what =
        format_string("moments (%zu steps, %zu forks, %zu marks)", matches->kinds[MOMENT_STEP],
                      matches->kinds[MOMENT_FORK], matches->kinds[MOMENT_MARK]);

    report(agreement_with(matches->list.items, count, median, MOMENT_TOLERANCE), count, what);
    free(what);
    return median.low;
}

/* False if the trace forks none of the units' processes. */
static bool offset_by_forks(struct input *const inputs[SIDES], const struct survey surveys[SIDES],
                            size_t trace, int64_t *offset)
{
    struct shared_moments matches = match_forks(&surveys[trace], &surveys[!trace].units);
    struct agreement agreement = agree_on_forks(&matches);
    const size_t count = matches.list.count;

    array_free(&matches.list);
    if (count == 0)
        return false;
    /* Boots of one image give out much the same pids, at much the same times. */
    if ((count - agreement.count) * 20 > count)
        fail("%s: --auto: these are units of another boot than %s: only %zu of %zu main processes "
             "started when the trace forks them; save 'systemctl show' in the boot that is traced",
             inputs[!trace]->name, inputs[trace]->name, agreement.count, count);
    if ((trace == OTHER) != surveys[!trace].units.stamps_before_fork)
        agreement.offset = -agreement.offset;
    report(agreement, count, "forks of units");
    *offset = agreement.offset;
    return true;
}

int64_t find_offset(struct input *const inputs[SIDES], const struct survey surveys[SIDES])
{
    int64_t offset;

    if (offset_by_forks(inputs, surveys, BASE, &offset) ||
        offset_by_forks(inputs, surveys, OTHER, &offset))
        return offset;

    struct shared_moments matches = match_moments(surveys);

    if (matches.list.count == 0 &&
        (surveys[BASE].units.has_ordering || surveys[OTHER].units.has_ordering))
        fail("%s and %s: --auto: they share nothing, not even a fork of a unit's main process; "
             "trace sched:sched_process_fork, and save all of 'systemctl show' in the same boot",
             inputs[BASE]->name, inputs[OTHER]->name);
    if (matches.list.count == 0)
        fail("%s and %s: --auto: they share no initcall, fork or mark; record one of those in "
             "both, or give --align or --shift",
             inputs[BASE]->name, inputs[OTHER]->name);
    offset = offset_by_moments(inputs, &matches);
    array_free(&matches.list);
    return offset;
}
