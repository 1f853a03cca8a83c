/* Gives a thread to each step that runs beside the main call. A zeroed struct has no threads. */
#ifndef UBT_BOOT_SIDE_THREADS_H
#define UBT_BOOT_SIDE_THREADS_H

#include "common/base/heap.h"
#include "common/base/map.h"
#include "formats/boot/boot.h"

/* The threads of the steps of one kind and one tid. The heaps' values are the threads' ids. */
struct thread_group {
    struct heap busy; /* by the end of the last step */
    struct heap idle; /* by id */
};

struct side_threads {
    ARRAY(struct thread_group) groups;
    struct map by_key;
};

/* The first thread that is free for the step, or a new one. Steps come in the order of `start`. */
uint32_t side_threads_take(struct side_threads *threads, struct writer *writer,
                           const struct boot_step *step, const char *name);
void side_threads_free(struct side_threads *threads);

#endif
