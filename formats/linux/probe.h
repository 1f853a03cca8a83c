/*
 * The names of places to probe: kprobe/FUNC, kretprobe/FUNC, uprobe/PATH:FUNC, uretprobe/PATH:FUNC
 * and tracepoint/GROUP/NAME. A problem is returned as text to free, which says what is wrong but
 * does not repeat the probe; NULL means none. Nothing here needs privilege.
 */
#ifndef UBT_LINUX_PROBE_H
#define UBT_LINUX_PROBE_H

#include "common/base/span.h"

enum probe_kind {
    PROBE_KERNEL,
    PROBE_USER,
    PROBE_TRACEPOINT,
};

enum {
    /* The kernel's limit on the names of its own symbols. */
    PROBE_NAME_MAX = 511
};

struct probe {
    enum probe_kind kind;
    bool is_return;
    char *text;      /* the whole of it, as given */
    char *name;      /* of the function or the tracepoint */
    char *group;     /* of a tracepoint */
    char *path;      /* of a uprobe's file; probe_locate() makes it absolute */
    uint64_t offset; /* in that file, set by probe_locate(); or in a kprobe's function */
};

/* The forms, for a message. */
extern const char PROBE_FORMS[];

/* The caller calls probe_free() whatever the result. */
char *probe_parse(struct span text, struct probe *probe);
/* Finds a uprobe's function in its file. Other kinds need nothing. */
char *probe_locate(struct probe *probe);
/* Whether two located probes are on one function or tracepoint, be it at entry or return. */
bool probe_same_place(const struct probe *a, const struct probe *b);
void probe_free(struct probe *probe);

#endif
