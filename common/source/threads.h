/*
 * A reader's table of the threads in one part of a stream. A thread is defined when it is first
 * used, and renamed when what is known of it changes. Each CPU's idle task, tid 0, is a thread of
 * its own; `cpu` matters for no other. Set `writer` in a zeroed struct.
 */
#ifndef UBT_SOURCE_THREADS_H
#define UBT_SOURCE_THREADS_H

#include "common/stream/writer.h"

struct known_thread {
    uint32_t id; /* NONE until it is defined */
    uint32_t pid;
    struct span comm;
};

struct threads {
    struct writer *writer;
    ARRAY(struct known_thread) known;
    struct map places;
    struct names comms;
};

/* The thread's id in the stream. `pid` may be NONE, which changes nothing. */
uint32_t threads_id(struct threads *threads, uint32_t pid, uint32_t tid, uint32_t cpu);
/* Notes a thread's process and name; NONE and an empty name leave what is known. */
void threads_describe(struct threads *threads, uint32_t pid, uint32_t tid, uint32_t cpu,
                      struct span comm);
/* threads_describe() and threads_id() in one. Unless `renames`, a name that is known stays. */
uint32_t threads_named_id(struct threads *threads, uint32_t pid, uint32_t tid, uint32_t cpu,
                          struct span comm, bool renames);
/* A new thread, even if an earlier one had its tid. */
void threads_create(struct threads *threads, uint32_t pid, uint32_t tid, struct span comm);
/* Empty if unknown. It lasts as long as the table. */
struct span threads_comm(const struct threads *threads, uint32_t tid, uint32_t cpu);
/* The process of a thread that is not an idle task; NONE if unknown. */
uint32_t threads_pid(const struct threads *threads, uint32_t tid);
void threads_free(struct threads *threads);

#endif
