/* This machine, and whether a recording was made on it. */
#ifndef UBT_SYMBOLIZE_HOST_H
#define UBT_SYMBOLIZE_HOST_H

#include "common/stream/trace.h"
#include "formats/elf/outline.h"

/* What the facts of a recording say. One that it lacks is neither the same nor different. */
struct origin {
    bool same_release;
    bool same_host;
    bool is_elsewhere;     /* the host's name and the kernel's release both differ */
    uint16_t other_family; /* of its processor, as in outline.h, if known and not this one's */
};

struct origin host_compare(const struct trace *trace);

/* The vdso that the running kernel gave this process, or NULL. */
struct input *host_open_vdso(void);

#endif
