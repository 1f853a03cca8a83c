/*
 * One thread's time, accounted for from its start with no holes and no overlaps. What the schedule
 * does not measure is [unknown].
 */
#ifndef UBT_WALL_LIFE_H
#define UBT_WALL_LIFE_H

#include "tools/ubt-wall/samples.h"

/* A sample that waits for the name of its waker. It owns its stack. */
struct held_sample {
    struct wall_sample sample;
    struct frame_list stack;
};

/* A zeroed struct is a life that has not begun. */
struct life {
    uint64_t accounted; /* up to this time */
    uint64_t last_seen;
    uint64_t fork_serial; /* the schedule's; 0 if the fork was not seen, or the thread has run */
    /* Accounted for, and yet to be written. */
    uint64_t running;                /* until a CPU sample gives it a stack */
    uint64_t unnamed[STATE_COUNT];   /* until the thread has an event of its own */
    struct frame_list stack;         /* of its last switch out */
    ARRAY(struct held_sample) woken; /* of the threads that it has woken in its first run */
    uint32_t pid, comm;              /* once it is named */
    uint32_t thread_plus_one;        /* the output's */
    bool has_begun;
    bool is_named;
    bool is_followed; /* the recorded command, or a descendant */
    bool is_selected;
};

/* The thread is known to exist at this time. */
void life_see(struct life *life, uint64_t time);
/* Moves on to `end`, and returns how much of the interval was not accounted for before. */
uint64_t life_advance(struct life *life, struct wall_samples *samples, uint64_t start,
                      uint64_t end);
/* The sample's thread is filled in. */
void life_write(struct life *life, struct wall_samples *samples, struct wall_sample sample);
/*
 * The same, but not until life_write_woken() of the waker. ftrace first shows the name that a new
 * thread has given itself when the thread is switched out.
 */
void life_write_after_waker(struct life *life, struct wall_samples *samples,
                            struct wall_sample sample, struct life *waker);
void life_write_woken(struct life *waker, struct wall_samples *samples);
/* Time with no stack and no waker. */
void life_write_state(struct life *life, struct wall_samples *samples, enum time_state state,
                      uint64_t weight);
/* Writes the running time, all but `kept`, with no stack. */
void life_write_running(struct life *life, struct wall_samples *samples, uint64_t kept);
/* From here on, samples have this name, and are written if `is_selected`. */
void life_name(struct life *life, struct wall_samples *samples, const struct thread *name,
               bool is_selected);
/* Writes what is left, up to when the thread was last seen, and releases the memory. */
void life_finish(struct life *life, struct wall_samples *samples);

#endif
