/* The interface of a reader of an outside format. tools/ubt-read/readers.c lists them. */
#ifndef UBT_FORMATS_READER_H
#define UBT_FORMATS_READER_H

#include "common/base/patterns.h"
#include "common/stream/writer.h"
#include "formats/identify.h"

/* A milestone of a boot: the first line that the pattern matches. */
struct read_mark {
    struct span name;
    struct patterns pattern;
};

struct read_options {
    struct read_mark *marks;
    size_t mark_count;
    struct patterns *steps; /* a line of a boot that matches begins a step; or NULL */
    bool has_handoff;
    uint64_t handoff; /* from U-Boot's last mark to the kernel's zero */
    bool has_depth_limit;
    uint32_t depth_limit; /* calls this deep have no exits; 0: all have */
};

struct reader {
    const char *name;     /* for -f */
    enum content content; /* what chooses it without -f; no trace if only -f can */
    /*
     * Writes the input's contents to the writer's current part, and to further parts if it holds
     * several recordings. Damage goes to the writer's findings; input that is of no use calls
     * fail().
     */
    void (*read)(struct input *in, struct writer *writer, const struct read_options *options);
};

#endif
