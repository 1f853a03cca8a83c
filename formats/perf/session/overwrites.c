#include "formats/perf/session/overwrites.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/base/units.h"
#include "common/source/mapped_file.h"

enum {
    /* A file's times come from the last timer tick. */
    TICK_MAX = 10 * MILLISECOND,
    FIRST_SECOND = 1000 * MILLISECOND,
    /* The scheduler's clock and the monotonic one are taken to agree to 1 part in this many. */
    DRIFT_DIVISOR = 5000,
};

static bool stat_mapped(const struct module *module, struct stat *status)
{
    char *path = copy_span(module->path);
    char *place = format_string("%.*s%s", (int)module->anchor.length,
                                module->anchor.length > 0 ? module->anchor.data : "", path);
    const bool exists = path[0] == '/' && (stat(place, status) == 0 || stat(path, status) == 0);

    free(place);
    free(path);
    return exists;
}

static uint64_t before(uint64_t time, uint64_t interval)
{
    return time - min_u64(time, interval);
}

static uint64_t written_by(struct mapping_time time)
{
    return time.written != 0 ? time.written : clock_read(CLOCK_REALTIME);
}

/* The latest wall-clock time of the mapping: every later record came before the file's end. */
static uint64_t bound_by_end(struct mapping_time time)
{
    return before(written_by(time), before(time.latest, time.mapped)) + TICK_MAX;
}

/*
 * The same bound for a recording that was copied or piped. Its clock counts from a boot no later
 * than the current one. A time in the first second must be from another clock, as no program runs
 * so early.
 */
static uint64_t bound_by_boot(struct mapping_time time, uint64_t drift)
{
    if (time.mapped < FIRST_SECOND)
        return UINT64_MAX;
    return before(clock_read(CLOCK_REALTIME), before(clock_now(), time.mapped)) + drift + TICK_MAX;
}

/*
 * cp -p preserves mtime but not ctime. A new hard link also updates ctime, and perf makes one for
 * its cache.
 */
static bool is_written_after(const struct stat *status, uint64_t time)
{
    return clock_nanoseconds(status->st_ctim) > time &&
           (clock_nanoseconds(status->st_mtim) > time || status->st_nlink == 1);
}

uint64_t overwrites_version(const struct module *module, struct mapping_time time)
{
    struct stat status;

    if (!stat_mapped(module, &status) || !file_has_inode(&status, module))
        return 0;

    const uint64_t by_boot = bound_by_boot(time, clock_now() / DRIFT_DIVISOR);

    return is_written_after(&status, min_u64(bound_by_end(time), by_boot)) ? VERSION_OVERWRITTEN
                                                                           : file_version(&status);
}

bool overwrites_during_recording(const struct module *module, struct mapping_time time)
{
    struct stat status;

    if (!stat_mapped(module, &status) ||
        !(file_has_device(&status, module) || file_has_inode(&status, module)))
        return false;

    const uint64_t modified = clock_nanoseconds(status.st_mtim);

    /* perf may end long after its last sample. A file written while it ran gets no allowance. */
    const bool is_newer = time.created != 0 && modified > time.created + TICK_MAX;

    return modified <= written_by(time) &&
           (modified > bound_by_end(time) || (is_newer && modified > bound_by_boot(time, 0)));
}
