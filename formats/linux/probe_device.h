/* Kprobes and uprobes that are tied to one perf event, and leave nothing in tracefs. */
#ifndef UBT_LINUX_PROBE_DEVICE_H
#define UBT_LINUX_PROBE_DEVICE_H

#include "formats/linux/perf_call.h"
#include "formats/linux/probe.h"

/* Makes `attr` stand for the located probe, and point into it. Returns a problem, as in probe.h. */
char *probe_device_describe(const struct probe *probe, struct perf_attr *attr);

#endif
