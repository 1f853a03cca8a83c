/* Kprobes and uprobes that are tied to one perf event, and leave nothing in tracefs. */
#ifndef UBT_LINUX_PROBE_DEVICE_H
#define UBT_LINUX_PROBE_DEVICE_H

#include "formats/linux/perf_call.h"
#include "formats/linux/probe.h"

/*
 * Fills `attr` for the located probe, to whose strings it then points. Returns a problem, as in
 * probe.h.
 */
char *probe_device_describe(const struct probe *probe, struct perf_attr *attr);

#endif
