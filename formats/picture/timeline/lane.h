/*
 * A lane of a timeline: nested boxes, of which those shorter than a resolution are merged with what
 * is inside them and with their short neighbours. That bounds how many there are in a row.
 */
#ifndef UBT_PICTURE_TIMELINE_LANE_H
#define UBT_PICTURE_TIMELINE_LANE_H

#include "common/base/array.h"

/* In the order of the page. lanes.js has the same numbers. */
enum lane_kind {
    LANE_MILESTONES,
    LANE_LOG,
    LANE_GAPS,
    LANE_CPU,
    LANE_THREAD,
};

/* Of a thread's lane. Those of a boot that have one name stand together, under one title. */
enum lane_role {
    LANE_PLAIN,
    LANE_BOOT_MAIN,
    LANE_BOOT_REPEATED,
    LANE_BOOT_OTHER,
};

/* lanes.js has the same numbers. */
enum box_flag {
    BOX_UNKNOWN = 1, /* what happened in its time is unknown; if merged, in most of its time */
    BOX_START_MADE_UP = 2,
    BOX_END_MADE_UP = 4,
    BOX_LOWER_BOUND = 8, /* its duration is a lower bound */
    BOX_REPEATED = 16,   /* it is also in another lane */
    BOX_FAILED = 32,     /* it failed or, if merged, some call in it did */
};

/* A call, a run on a CPU, a milestone or unknown time; or several of them, merged. */
struct lane_box {
    uint64_t start;
    uint64_t end;
    uint64_t count;   /* how many were merged into it */
    uint64_t inner;   /* how many calls were inside those, and have no box */
    uint64_t busy;    /* the durations of those that are known, added up */
    uint64_t unknown; /* and of the others */
    uint32_t label;   /* NONE if they have none in common */
    uint32_t tid;     /* of a run, or NONE */
    uint16_t depth;
    uint8_t flags;
};

struct lane {
    enum lane_kind kind;
    uint32_t number; /* of a CPU, or a thread's tid; may be NONE */
    uint32_t comm;   /* a label, or NONE */
    enum lane_role role;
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

/* Returns by how much the number of boxes has grown, which may be negative. */
ptrdiff_t lane_add(struct lane *lane, struct lane_box box, uint64_t resolution);
/* The lane with boxes of its own, at another resolution. The caller frees them. */
struct lane lane_coarsened(const struct lane *lane, uint64_t resolution);
/* Indexes of the boxes, in the order of their starts, outer ones first. The caller frees them. */
uint32_t *lane_outer_first(const struct lane *lane);

#endif
