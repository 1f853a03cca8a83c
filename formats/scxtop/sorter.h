/* Holds scxtop's records back until those of other ring buffers have had time to arrive. */
#ifndef UBT_SCXTOP_SORTER_H
#define UBT_SCXTOP_SORTER_H

#include "common/source/reorder.h"
#include "formats/scxtop/events.h"

/* Set `events` in a zeroed struct. */
struct scxtop_sorter {
    struct scxtop_events *events;
    struct reorder queue;
    uint64_t recent[4]; /* the times of the last few records */
    size_t next_recent;
    uint64_t block_time; /* when the last block was ended */
};

/* Copies a record, as scxtop_events_write() takes it, and writes those that are due. */
void scxtop_sorter_add(struct scxtop_sorter *sorter, uint32_t type, uint64_t time,
                       struct span record);
/* Marks the place of a dropped record. */
void scxtop_sorter_add_loss(struct scxtop_sorter *sorter, uint64_t time);
/* Writes the rest, and releases the sorter. */
void scxtop_sorter_finish(struct scxtop_sorter *sorter);

#endif
