/* Writes calls that have a name and no address, such as the phases of a boot and its units. */
#ifndef UBT_STREAM_STEPS_H
#define UBT_STREAM_STEPS_H

#include "common/base/heap.h"
#include "common/stream/writer.h"

/* Each of these defines a frame and a site, and returns the site. */
uint32_t step_site(struct writer *writer, struct span name);
uint32_t step_main_site(struct writer *writer, struct span name);

void step_enter(struct writer *writer, uint32_t thread, uint32_t site, uint64_t time);
/* `exit` has the time, the site and the outcome. */
void step_exit(struct writer *writer, uint32_t thread, struct call exit);
/* A call without callees, on a site of its own. `exit` has the end and the outcome. */
void step_write(struct writer *writer, uint32_t thread, struct span name, uint64_t start,
                struct call exit);

/* The threads of steps that may overlap. A zeroed struct has none. The heaps' values are ids. */
struct step_threads {
    struct heap busy; /* by the end of the last step */
    struct heap idle; /* by id */
};

/*
 * The first thread that is free from `start` to `end`, defined by `tid` and `comm` if there is
 * none. Steps come in the order of their starts.
 */
uint32_t step_free_thread(struct writer *writer, struct step_threads *threads, uint32_t tid,
                          const char *comm, uint64_t start, uint64_t end);
void step_threads_free(struct step_threads *threads);

#endif
