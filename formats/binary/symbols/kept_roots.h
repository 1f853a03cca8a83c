/*
 * Keeps the files of a process with another root directory, as in a container, within reach after
 * it has exited. A zeroed struct keeps none.
 */
#ifndef UBT_BINARY_SYMBOLS_KEPT_ROOTS_H
#define UBT_BINARY_SYMBOLS_KEPT_ROOTS_H

#include "common/base/names.h"

/* The root itself is not open, since it could then not be unmounted. */
struct kept_root {
    int mounts;       /* the namespace, which the kernel would otherwise unmount */
    int top;          /* the namespace's root directory */
    const char *path; /* to the process's root, through `top` */
};

struct kept_roots {
    struct names roots;
    ARRAY(struct kept_root) list; /* by the id of the root */
    bool is_full;
};

/*
 * `root` is /proc/PID/root. If the process has changed its root since the last call, the new one
 * counts. False if nothing was added.
 */
bool kept_roots_add(struct kept_roots *kept, struct span root);
/* The path that stands for a root: the same one, unless it is kept. */
struct span kept_roots_path(const struct kept_roots *kept, struct span root);
void kept_roots_free(struct kept_roots *kept);

#endif
