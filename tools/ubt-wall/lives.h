/* Divides the life of each thread of one part among states and stacks, as a schedule is read. */
#ifndef UBT_WALL_LIVES_H
#define UBT_WALL_LIVES_H

#include "common/base/patterns.h"
#include "common/schedule/schedule.h"
#include "common/stream/rewrite.h"

/* Which threads are written. With neither list: the followed command's, or else all. */
struct wall_selection {
    struct patterns comms;
    struct intervals pids;
    bool has_matched;
};

struct lives;

/* Takes over the schedule's handlers. The caller keeps all three arguments. */
struct lives *lives_new(struct schedule *schedule, struct rewriter *rewriter,
                        struct wall_selection *selection);
/* These two pass their argument on to the schedule. */
void lives_record(struct lives *lives, const struct record *record);
void lives_event(struct lives *lives, const struct event *event);
/* Ends the schedule's part, writes the rest of each life, and releases them. */
void lives_finish(struct lives *lives);

#endif
