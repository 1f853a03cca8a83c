/*
 * Upgrades a part of version 1.0 or 1.1 as it is read. Those versions record lower bounds in facts,
 * in a finding, or not at all; the handlers get marks on calls and omitted calls instead.
 */
#ifndef UBT_STREAM_UPGRADE_H
#define UBT_STREAM_UPGRADE_H

#include "common/io/output.h"
#include "common/stream/reader.h"

/* What the facts and the calls so far have shown. A zeroed struct is one for a current part. */
struct upgrade {
    bool is_needed;
    bool is_uboot, is_boot, is_filtered;
    bool ends_at_limit;
    bool has_stop, has_calls, has_bounded_root, was_throttled;
    uint8_t total_bound;
    struct map bounds;                  /* by label: the cause that a fact gives */
    ARRAY(uint64_t) entries;            /* by site */
    ARRAY(uint64_t) listed;             /* by frame */
    ARRAY(struct omitted_call) dropped; /* as facts list them */
    struct output body;
};

/* These are for the reader, and do nothing to a current part. */
void upgrade_begin_part(struct stream_reader *reader, unsigned minor);
/* May change the record. False if the handlers are not to get it. */
bool upgrade_definition(struct stream_reader *reader, struct record *record);
void upgrade_end_part(struct stream_reader *reader);
/* Whether an exit made up for the trace's end needs upgrade_add_stop() before it. */
bool upgrade_awaits_stop(const struct stream_reader *reader, uint32_t thread);

/* Call these two only for a part that needs them. */
void upgrade_add_stop(struct stream_reader *reader, uint32_t thread);
void upgrade_calls(struct stream_reader *reader, struct call_run *run);

void upgrade_free(struct upgrade *upgrade);

#endif
