#include "formats/linux/probe_device.h"

#include "common/base/memory.h"
#include "formats/linux/kernel_file.h"

enum {
    RETURN_PROBE = 1 << 0
};

char *probe_device_describe(const struct probe *probe, struct perf_attr *attr)
{
    const bool is_user = probe->kind == PROBE_USER;
    const char *device = is_user ? "uprobe" : "kprobe";
    char *line = kernel_file_line("/sys/bus/event_source/devices/%s/type", device);
    uint64_t type = 0;
    const bool found = line && span_to_decimal(span_of(line), &type);

    free(line);
    if (!found)
        return format_string("this kernel has no %ss; they take CONFIG_%s_EVENTS, and /sys mounted",
                             device, is_user ? "UPROBE" : "KPROBE");
    attr->source = (uint32_t)type;
    attr->config = probe->is_return ? RETURN_PROBE : 0;
    attr->config1 = (uintptr_t)(is_user ? probe->path : probe->name);
    attr->config2 = probe->offset;
    return NULL;
}
