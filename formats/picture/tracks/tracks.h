/*
 * The rows of a timeline, which viewers call threads, and the processes that group them: their ids
 * and their names. Trace Event JSON and Perfetto's own format have the same.
 *
 * A viewer tells tracks apart by their ids alone. The trace's own ids are kept where they can do
 * that; one that is unknown, 0, already taken or from a later part is replaced by a spare, and goes
 * into the name instead.
 */
#ifndef UBT_PICTURE_TRACKS_TRACKS_H
#define UBT_PICTURE_TRACKS_TRACKS_H

#include "common/io/output.h"
#include "common/stream/trace.h"

enum {
    TRACKS_FIRST_SPARE = 5000000 /* above any id that Linux gives out */
};

struct viewer_track {
    uint32_t thread;   /* or NONE */
    uint32_t type;     /* of its samples; NONE for calls and other events */
    uint32_t cpu;      /* where it was first seen */
    uint32_t pid, tid; /* the file's */
};

struct track_group {
    uint32_t pid;    /* the trace's, or NONE */
    uint32_t id;     /* the file's */
    uint32_t thread; /* the first seen, or NONE */
};

/* Set `trace`, and zero the rest. All but `spares` is of the current part. */
struct tracks {
    const struct trace *trace;
    ARRAY(struct viewer_track) list;
    ARRAY(struct track_group) groups;
    struct map by_thread, by_cpu; /* each with the type; the second for events of no thread */
    struct map by_pid;
    struct map task_ids, taken_tids;
    uint32_t spares; /* how many have been given out */
};

/* Finds or adds a track, and returns its place in the list. */
uint32_t tracks_find(struct tracks *tracks, uint32_t thread, uint32_t cpu, uint32_t type);
/* The file's id for a process. `thread` is one of its threads, or NONE. */
uint32_t tracks_process(struct tracks *tracks, uint32_t pid, uint32_t thread);
/* The file's id for a task, which the first track of a thread with that tid has too. */
uint32_t tracks_task(struct tracks *tracks, uint32_t tid);
/* For other kinds of track: an id that no process or track has. */
uint32_t tracks_spare(struct tracks *tracks);

/* These add to `name`. A name is final when the part ends. */
void tracks_describe(struct output *name, const struct tracks *tracks,
                     const struct viewer_track *track);
void tracks_describe_process(struct output *name, const struct tracks *tracks,
                             const struct track_group *group);
/* Which part it is of, from the second on. */
void tracks_add_part(struct output *name, const struct trace *trace);

/* Forgets the part's tracks. */
void tracks_end_part(struct tracks *tracks);

#endif
