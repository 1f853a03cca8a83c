#include "formats/perf/live/tracker.h"

#include <unistd.h>

#include "formats/perf/live/module_ids.h"
#include "formats/perf/live/namespaces.h"

const struct live_system LIVE_SYSTEM = {namespaces_root_of, namespaces_jit_map_of,
                                        build_id_of_module, module_has_go_code};

const struct finding_kind FINDING_HIDDEN_MAPPINGS = {
    "hidden_mappings", SEVERITY_NOTICE, "processes whose mappings may not be read",
    "their code cannot be named; that takes root or CAP_SYS_PTRACE"};

struct perf_attr tracker_dummy_attr(void)
{
    return (struct perf_attr){SOURCE_SOFTWARE, .config = CONFIG_DUMMY, .period = 1,
                              .sample_type = COMMON_FIELDS, .flags = USER_ONLY};
}

/* An old kernel refuses what it does not know, so features are dropped, newest first. */
struct perf_attr tracker_choose(uint32_t cpu)
{
    static const uint64_t newest_first[] = {ATTR_BUILD_ID, ATTR_KERNEL_SYMBOLS, ATTR_USE_CLOCK,
                                            ATTR_MMAP2};
    struct perf_attr attr = tracker_dummy_attr();

    attr.clock = LINUX_CLOCK_MONOTONIC;
    attr.flags |= ATTR_DISABLED | ATTR_MMAP | ATTR_COMM | ATTR_TASK | ATTR_BUILD_ID |
                  ATTR_KERNEL_SYMBOLS | ATTR_USE_CLOCK | ATTR_MMAP2;

    int fd = perf_call_open_counting_lost(&attr, 0, cpu);

    for (size_t i = 0; fd < 0 && i < COUNT_OF(newest_first); i++) {
        attr.flags &= ~newest_first[i];
        fd = perf_call_open_counting_lost(&attr, 0, cpu);
    }
    if (fd >= 0)
        close(fd);
    return attr;
}
