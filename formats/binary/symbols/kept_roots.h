/*
 * Keeps the files of a process with another root directory, as in a container, within reach after
 * it has exited. A zeroed struct keeps none.
 */
#ifndef UBT_BINARY_SYMBOLS_KEPT_ROOTS_H
#define UBT_BINARY_SYMBOLS_KEPT_ROOTS_H

#include "common/base/names.h"

struct kept_root {
    int directory;
    int mounts;       /* the namespace, without which the kernel unmounts what is below */
    struct span path; /* to `directory` */
};

struct kept_roots {
    struct names roots;
    ARRAY(struct kept_root) list; /* by the id of the root */
};

/* `root` is /proc/PID/root. False if it is not, is kept already, or cannot be kept. */
bool kept_roots_add(struct kept_roots *kept, struct span root);
/* The path that stands for a root: the same one, unless it is kept. */
struct span kept_roots_path(const struct kept_roots *kept, struct span root);
void kept_roots_free(struct kept_roots *kept);

#endif
