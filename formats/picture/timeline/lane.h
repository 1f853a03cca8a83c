/*
 * A lane of a timeline: nested boxes, of which those shorter than a resolution are merged with what
 * is inside them and with their short neighbours. That bounds how many there are in a row.
 */
#ifndef UBT_PICTURE_TIMELINE_LANE_H
#define UBT_PICTURE_TIMELINE_LANE_H

#include "common/base/array.h"

/* lanes.js has the same numbers. */
enum lane_kind {
    LANE_MILESTONES,
    LANE_LOG,
    LANE_GAPS,
    LANE_CPU,
    LANE_WAITS, /* for a CPU */
    LANE_THREAD,
    LANE_TASK,
    LANE_KIND_COUNT,
};

/*
 * Of a thread's lane, in the order of the page. Lanes that are not plain and have one name stand
 * together, under one title.
 */
enum lane_role {
    LANE_PLAIN,
    LANE_PATH,
    LANE_PATH_REPEATED,
    LANE_BOOT_MAIN,
    LANE_BOOT_FAILED,
    LANE_BOOT_REPEATED,
    LANE_BOOT_OTHER,
};

/* What a task was doing. states.c and states.js have a row for each. */
enum box_state {
    BOX_STATELESS,
    BOX_RUNNING,
    BOX_RUNNABLE,
    BOX_SLEEPING,
    BOX_UNINTERRUPTIBLE,
    BOX_BLOCKED,
    BOX_STATE_COUNT,
};

/* lanes.js has the same numbers. */
enum box_flag {
    BOX_UNKNOWN = 1, /* what happened in its time is unknown; if merged, in most of its time */
    BOX_START_MADE_UP = 2,
    BOX_END_MADE_UP = 4,
    BOX_LOWER_BOUND = 8, /* its duration is a lower bound */
    BOX_REPEATED = 16,   /* it is also in another lane */
    BOX_FAILED = 32,     /* it failed or, if merged, some call in it did */
    BOX_ON_PATH = 64,
};

/* A call, a run, a wait, a task's state, a milestone or unknown time; or several, merged. */
struct lane_box {
    uint64_t start;
    uint64_t end;
    uint64_t count;   /* how many were merged into it */
    uint64_t inner;   /* how many calls were inside those, and have no box */
    uint64_t busy;    /* the durations of those that are known, added up */
    uint64_t unknown; /* and of the others */
    uint64_t running; /* in a task's lane: the parts of `busy` in these two states */
    uint64_t runnable;
    uint32_t label;  /* NONE if they have none in common */
    uint32_t tid;    /* of a run or a wait; in a task's lane, of the waker. May be NONE */
    uint32_t detail; /* a label, or NONE: the waker's name, or the arguments of a step of a path */
    uint16_t depth;
    uint8_t flags;
    uint8_t state; /* if merged, the one that took most of the time */
};

struct lane {
    enum lane_kind kind;
    uint32_t number; /* of a CPU, or a thread's tid; may be NONE */
    uint32_t comm;   /* a label, or NONE */
    enum lane_role role;
    uint32_t section;             /* where parts are stacked, the number of its part; otherwise 0 */
    uint32_t place;               /* of a task, in the order of the tree of forks */
    uint32_t indent;              /* and its depth there */
    bool is_on_path;              /* of a task */
    uint64_t part;                /* the last that used it */
    uint64_t until;               /* the end of its last box or idle time */
    ARRAY(struct lane_box) boxes; /* in the order of their ends, so each follows those inside it */
    ARRAY(bool) made_up;          /* by depth: whether the open call's entry was synthesised */
};

/* Whether its boxes are instants, which have no duration. */
static inline bool lane_has_instants(const struct lane *lane)
{
    return lane->kind <= LANE_LOG;
}

static inline bool lane_is_repeated(const struct lane *lane)
{
    return lane->role == LANE_PATH_REPEATED || lane->role == LANE_BOOT_FAILED ||
           lane->role == LANE_BOOT_REPEATED;
}

static inline struct lane_box lane_box_of(uint64_t start, uint64_t end, uint32_t label)
{
    return (struct lane_box){start,          end,         .count = 1,    .busy = end - start,
                             .label = label, .tid = NONE, .detail = NONE};
}

static inline struct lane_box lane_box_as_unknown(struct lane_box box)
{
    box.unknown = box.busy;
    box.busy = 0;
    box.flags |= BOX_UNKNOWN;
    return box;
}

/* Returns by how much the number of boxes has grown, which may be negative. */
ptrdiff_t lane_add(struct lane *lane, struct lane_box box, uint64_t resolution);
/* The lane with boxes of its own, at another resolution. The caller frees them. */
struct lane lane_coarsened(const struct lane *lane, uint64_t resolution);
/* Indexes of the boxes, in the order of their starts, outer ones first. The caller frees them. */
uint32_t *lane_outer_first(const struct lane *lane);

#endif
