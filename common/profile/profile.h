/*
 * Adds a stream up into call trees, for every sink that aggregates. Unlike things are never added
 * together: calls, and each type of event, are a *measure* with a tree of its own. Parts, threads
 * and call sites are merged by name.
 *
 *     struct profile profile = {0};
 *     tool_read(tool, &profile.trace, &PROFILE_HANDLERS, &profile);
 *     const struct measure *measure = profile_choose(&profile, CHOOSE_ANY);
 */
#ifndef UBT_PROFILE_PROFILE_H
#define UBT_PROFILE_PROFILE_H

#include "common/profile/elapsed.h"
#include "common/profile/tree.h"
#include "common/stream/reader.h"
#include "common/stream/stacks.h"

enum measure_kind {
    MEASURE_CALLS,   /* self is self time; count is calls */
    MEASURE_SAMPLES, /* self is weight; count is samples */
    MEASURE_EVENTS,  /* self and count are both the number of events */
    MEASURE_LIST,    /* stacks of one frame; count is a function list's calls, and self is 0 */
};

struct measure {
    enum measure_kind kind;
    struct span name;  /* "calls", or the event's; both end in a NUL */
    struct span unit;  /* of self: "ns", "cycles", "events" */
    struct tree tree;  /* its labels are the trace's */
    uint64_t beside;   /* of the tree's total, what ran beside a main call; set with the totals */
    struct map leaves; /* by thread's node and stack, where threads share one */
    bool lacks_counts; /* its source gave only sums, so how many samples there were is unknown */
};

/* How the stacks of events are labelled. */
struct profile_options {
    const char *event;   /* the measure to choose, or NULL */
    bool no_thread_root; /* leave out the thread's name, which is otherwise the outermost frame */
    bool with_pid;       /* "name-12" */
    bool with_tid;       /* "name-12/13" */
    bool marks_kernel;   /* "schedule_[k]" */
    bool by_line;        /* also of calls; the labels are then for profile_lines.h to explain */
    bool by_caller; /* with `by_line`: a line inlined into several functions is not one call site */
    bool by_file;   /* in place of each function, its source file, or else its module */
    bool by_thread; /* also of calls; profile_threads.h explains the outermost labels */
};

/* A line in a function; for calls, the line in `caller` that calls it. All but lines are labels. */
struct labelled_line {
    uint32_t function;
    struct source_line line;
    uint32_t caller; /* NONE for events, and without `by_caller` */
};

/* What an outermost label stands for, with `by_thread`. */
struct thread_label {
    uint32_t thread_plus_one; /* the label of the thread; 0 if this is no such label */
    uint32_t inner;           /* the label that it would otherwise be; NONE for the thread itself */
};

/* The nodes that a call site last led to, from two different parents; the latest first. */
struct last_child {
    uint32_t parent_plus_one[2];
    uint32_t child[2];
};

struct last_node {
    uint32_t measure_plus_one;
    uint32_t root;
    uint32_t node;
};

/* A zeroed struct is an empty profile. Set `options` before reading. */
struct profile {
    struct profile_options options;
    struct trace trace;
    ARRAY(struct measure) measures; /* calls, the function list, then events as they were defined */
    struct names measure_keys;
    ARRAY(bool) thread_names;            /* by label; may be short */
    ARRAY(struct labelled_line) lines;   /* likewise */
    ARRAY(struct thread_label) threaded; /* likewise */
    struct map threaded_labels;          /* by thread and inner label */
    size_t event_nodes;                  /* that events have added, to all the trees together */
    struct elapsed elapsed;
    uint64_t open_calls; /* those that may have gone on after the trace ended, omitted ones too */
    uint8_t sample_bound;
    bool is_filtered; /* some part is; set by profile_end_part() */
    bool finished;

    /* By the ids of the current part. */
    ARRAY(struct last_child) site_children;
    ARRAY(uint32_t) thread_nodes;  /* where each thread is in the tree of calls */
    ARRAY(uint32_t) thread_labels; /* plus one */
    ARRAY(uint32_t) frame_labels;  /* plus one; these two only by line or file */
    ARRAY(uint32_t) site_labels;
    ARRAY(uint32_t) type_measures;
    ARRAY(struct last_node) stack_nodes;
    ARRAY(uint32_t) with_leaves; /* the measures whose `leaves` are not empty */
    size_t leaf_count;           /* in all of those */
    ARRAY(uint32_t) path;
};

/* Their context is a struct profile, or a struct that starts with one. A sink may wrap any; one
 * that wraps `calls` must also wrap or clear `call_bytes`. */
extern const struct stream_handlers PROFILE_HANDLERS;
void profile_begin_part(void *context);
void profile_record(void *context, const struct record *record);
void profile_calls(void *context, struct call_run *run);
void profile_call_bytes(void *context, struct call_bytes *bytes);
void profile_event(void *context, const struct event *event);
void profile_end_part(void *context);
/*
 * For a sink that times stacks itself, and so passes on no calls: the node of an event's thread and
 * stack in the tree of calls, which is the first measure's.
 */
uint32_t profile_stack_node(struct profile *profile, const struct event *event);

enum measure_choice {
    CHOOSE_ANY,
    CHOOSE_CALLS,
    CHOOSE_EVENTS,
};

/*
 * Finishes the trees and returns one measure, never NULL: the event named in the options, else the
 * first that has data of calls, samples, other events and the function list, else an empty one of
 * calls. Warns of what that leaves out. Fails if the trace has data, but none of what was asked
 * for.
 */
struct measure *profile_choose(struct profile *profile, enum measure_choice choice);
/*
 * The index of the measure that it would return, or NONE if there is no such data. This neither
 * finishes the profile, nor warns, nor fails.
 */
uint32_t profile_find(const struct profile *profile, enum measure_choice choice);
/* Whether that measure is calls that all have names, so that the samples' frames do not matter. */
bool profile_finds_named_calls(struct profile *profile, enum measure_choice choice);
/* Its kind, except for the scheduler's events: perf gives those as samples, but they are no
 * profile. */
enum measure_kind measure_rank(const struct measure *measure);
/* For what draws or sorts by the number of samples. Fails if that is unknown. */
void measure_require_counts(const struct measure *measure);
void profile_free(struct profile *profile);

static inline bool profile_names_thread(const struct profile *profile, uint32_t label)
{
    return label < profile->thread_names.count && profile->thread_names.items[label];
}

static inline bool measure_is_time(const struct measure *measure)
{
    return span_is(measure->unit, "ns");
}

/* The headline, and the whole of which each share is a part: for a boot, its elapsed time. */
static inline uint64_t measure_total(const struct measure *measure)
{
    return tree_total(&measure->tree) - measure->beside;
}

/*
 * The part of a row's weight that its share of measure_total() is taken from. Only a row that ran
 * wholly beside a main call can exceed the total.
 */
static inline uint64_t measure_share_weight(const struct measure *measure, uint64_t weight,
                                            uint64_t beside, struct marks marks)
{
    return marks.is_beside ? weight : min_u64(weight - beside, measure_total(measure));
}

static inline struct marks measure_marks(const struct measure *measure)
{
    return tree_marks(&measure->tree, TREE_ROOT);
}

/* Whether it counts calls, and not samples or events. */
static inline bool measure_counts_calls(const struct measure *measure)
{
    return measure->kind == MEASURE_CALLS || measure->kind == MEASURE_LIST;
}

static inline bool measure_has_data(const struct measure *measure)
{
    return measure->tree.nodes.count > 1;
}

/*
 * For output that shows whole stacks: takes the module off each function of a finished tree, unless
 * it has a sibling of the same name. Its labels then no longer tell functions apart.
 */
void profile_drop_modules(struct profile *profile, struct tree *tree);

/*
 * A finished copy of a measure of a profile that is still being read, in which the open calls end
 * now, as lower bounds. The caller frees its tree, which is not to be added to.
 */
struct measure profile_snapshot(const struct profile *profile, uint32_t index);

/* For profile_choose(): finishes every tree, once. */
void profile_finish(struct profile *profile);

#endif
