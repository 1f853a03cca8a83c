/* Where the path ends, and how far back it goes: by the options, or else by what was recorded. */
#ifndef UBT_PATH_GOAL_H
#define UBT_PATH_GOAL_H

#include "tools/ubt-path/history.h"
#include "tools/ubt-path/request.h"

struct goal {
    uint64_t start, end;
    uint32_t task;  /* NONE if the moment belongs to none */
    uint32_t unit;  /* whose readiness it is, or NONE */
    bool has_start; /* otherwise `start` is only that of the trace */
    bool is_open;   /* the trace ends first */
};

struct moment_of_thread {
    bool is_found;
    uint64_t time;
    uint32_t tid;
};

/* The milestones and calls of one part that can be goals. */
struct goal_search {
    struct path_request *request;
    struct moment_of_thread match;    /* the first that --to matches */
    struct moment_of_thread boot_end; /* of a main call */
    ARRAY(uint8_t) site_matches;      /* plus one */
};

static inline struct goal_search goal_search_for(struct path_request *request)
{
    return (struct goal_search){.request = request};
}

/* A milestone, or the end of a call, on a thread that may be NONE. */
void goal_search_take(struct goal_search *search, const struct trace *trace, struct span name,
                      uint32_t thread, uint64_t time);
/* For every run that is not one of units. */
void goal_search_take_calls(struct goal_search *search, const struct trace *trace,
                            const struct call_run *run);
void goal_search_free(struct goal_search *search);

/* After tasks_link(). Fails if the goal never happens. */
struct goal goal_choose(struct goal_search *search, const struct history *history,
                        const struct units *units);

#endif
