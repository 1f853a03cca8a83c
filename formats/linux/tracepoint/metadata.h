/*
 * The parts of a trace.dat that describe its events. In version 6, and in perf's TRACING_DATA, they
 * follow each other in this order; in version 7 each after the first is a section.
 *
 * Each function moves the cursor past its part, or sets `overrun` if that is damaged.
 */
#ifndef UBT_LINUX_TRACEPOINT_METADATA_H
#define UBT_LINUX_TRACEPOINT_METADATA_H

#include "common/base/cursor.h"
#include "formats/linux/tracepoint/event_format.h"

#define DAT_MAGIC "\x17\x08\x44tracing"

struct dat_start {
    struct span version; /* "6", "7"; perf's is "0.5" or "0.6" */
    uint32_t long_size;  /* of the recording program, which may not be the kernel's */
    uint32_t page_size;
};

/* A ring-buffer page, as header_page has it. What it does not say is 0. */
struct dat_page_layout {
    uint32_t commit_offset;
    uint32_t commit_size; /* that of the kernel's long */
    uint32_t data_offset;
    uint32_t data_size;
};

/* From the magic number to the page size. Gives the cursor the file's byte order. */
struct dat_start dat_take_start(struct cursor *cursor);
/* header_page and header_event. */
struct dat_page_layout dat_take_headers(struct cursor *cursor);
void dat_take_ftrace_formats(struct cursor *cursor, struct event_formats *formats);
void dat_take_event_systems(struct cursor *cursor, struct event_formats *formats);

#endif
