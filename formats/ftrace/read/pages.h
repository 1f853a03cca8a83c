/* Walks the records in one CPU's ring-buffer pages, holding only a few pages at a time. */
#ifndef UBT_FTRACE_READ_PAGES_H
#define UBT_FTRACE_READ_PAGES_H

#include "common/stream/format.h"
#include "formats/ftrace/read/file.h"
#include "formats/linux/tracepoint/common_flags.h"

enum {
    /* Every event starts with these. */
    COMMON_TYPE_AT = 0,
    COMMON_PID_AT = 4,
    COMMON_SIZE = 8,
};

/* Set the members down to `buffer_size` in a zeroed struct. */
struct page_walk {
    const struct dat_file *file;
    const struct input *source; /* the file, or the scratch file of unpacked pages */
    struct dat_cpu cpu;         /* its data is what has not been loaded yet */
    uint32_t page_size;
    size_t buffer_size; /* a multiple of the page size */

    struct span event; /* at least COMMON_SIZE bytes; none at the end */
    uint64_t time;     /* of that event, in nanoseconds */
    bool after_gap;    /* events are missing before it; for the caller to clear */
    enum gap_cause gap_cause;
    struct span kept; /* an earlier event, which stays readable if the caller puts it here */

    bool has_begun;     /* it has reached its first event */
    bool has_loss_flag; /* some page has said that events were lost */
    bool is_lookahead;
    uint64_t reading; /* of the ring buffer's clock */
    const uint8_t *at;
    const uint8_t *end; /* of the page's records */
    struct span pages;  /* those in the buffer after this one */
    struct output buffer;
    struct output kept_copy;
};

/* Moves to the first event. False if there is none. */
bool page_walk_begin(struct page_walk *walk);
/* Moves on to the next event. False at the end. */
bool page_walk_next(struct page_walk *walk);
/* A copy that ends with the pages in memory, and reports nothing. It is not to be freed. */
struct page_walk page_walk_lookahead(const struct page_walk *walk);
void page_walk_free(struct page_walk *walk);

#endif
