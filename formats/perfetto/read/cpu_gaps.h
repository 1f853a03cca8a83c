/*
 * Finds the times at which a CPU's bundles are missing. An idle CPU has no events either, so this
 * uses only what the file states: a late first event or an early last one is not evidence.
 */
#ifndef UBT_PERFETTO_READ_CPU_GAPS_H
#define UBT_PERFETTO_READ_CPU_GAPS_H

#include "formats/perfetto/read/bundles.h"
#include "formats/perfetto/read/events.h"

/* Adds the gaps before each CPU's first bundle, and those of CPUs that have none. */
void cpu_gaps_add_initial(const struct bundles *bundles, const struct perfetto_recording *recording,
                          struct ftrace_events *events);
/* Adds the gap after a bundle, if there is one. `end` is the time of its last event. */
void cpu_gaps_add_after_bundle(const struct bundles *bundles,
                               const struct perfetto_recording *recording,
                               const struct bundle *bundle, uint64_t end,
                               struct ftrace_events *events);

#endif
