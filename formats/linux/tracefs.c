#include "formats/linux/tracefs.h"

#include <errno.h>
#include <sys/stat.h>

#include "common/base/memory.h"
#include "formats/linux/kernel_file.h"

static char *describe_refusal(const char *path)
{
    return format_string("no permission to read %s; run as root, or with CAP_DAC_READ_SEARCH and "
                         "CAP_PERFMON",
                         path);
}

char *tracefs_find(const char **path)
{
    static const char *const places[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    const char *refused = NULL;

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *events = format_string("%s/events", places[i]);
        struct stat status;
        const int error = stat(events, &status) == 0 ? 0 : errno;

        free(events);
        if (error == 0) {
            *path = places[i];
            return NULL;
        }
        if (!refused && (error == EACCES || error == EPERM))
            refused = places[i];
    }
    if (refused)
        return describe_refusal(refused);
    return format_string("tracefs is not mounted; as root, run: mount -t tracefs tracefs %s",
                         places[0]);
}

char *tracefs_event_id(const char *group, const char *name, uint64_t *id)
{
    const char *root = "";
    char *problem = tracefs_find(&root);

    if (problem)
        return problem;

    char *line = kernel_file_line("%s/events/%s/%s/id", root, group, name);

    if (!line && (errno == EACCES || errno == EPERM))
        problem = describe_refusal(root);
    else if (!line || !span_to_decimal(span_of(line), id))
        problem = format_string("this kernel has no such tracepoint; %s/available_events lists "
                                "those that it has",
                                root);
    free(line);
    return problem;
}
