/*
 * Counts what the kernel lost, and marks it in the stream, for a file and a live recording alike.
 * unobserved.h works out for how long a CPU was losing records.
 */
#ifndef UBT_PERF_SESSION_LOSS_H
#define UBT_PERF_SESSION_LOSS_H

#include "formats/perf/session/sample.h"

/* Of a whole LOST or LOST_SAMPLES record. Samples that a filter dropped on purpose are no loss. */
uint64_t perf_loss_count(struct span record, bool big_endian);
/* Adds such a record to the findings and, if it has a time, writes a gap. */
void perf_loss_mark(struct writer *writer, struct span record, bool big_endian,
                    const struct perf_sample *trailer);
/*
 * The kernel reports a loss with the next record that fits, so a loss at the end goes unreported.
 * This marks it. `lost` is the whole recording's total if `is_exact`, and otherwise the least that
 * was lost at the end.
 */
void perf_loss_mark_last(struct writer *writer, uint64_t lost, bool is_exact);

#endif
