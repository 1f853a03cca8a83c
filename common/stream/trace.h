/*
 * What a reader knows of the streams it has read so far: the definitions of the current part, and
 * what adds up across parts. Tools only look; reader.h fills it in. A zeroed struct is an empty
 * one.
 *
 * Ids of frames, sites, threads, stacks and types belong to a part. A *label* is the id, in
 * `labels`, of a text to show; it holds across parts, which is how they add up by name.
 */
#ifndef UBT_STREAM_TRACE_H
#define UBT_STREAM_TRACE_H

#include "common/stream/findings.h"
#include "common/stream/namesakes.h"
#include "common/stream/open_gaps.h"

struct frame {
    uint64_t address; /* in the module's own addressing; see enum module_kind */
    uint64_t linked;  /* in the symbol table's addressing; set by a name record */
    uint32_t offset;  /* in its symbol */
    uint32_t module;  /* or NONE */
    uint32_t label;   /* its name, else its address or module; set by the next block or count */
    uint8_t kind;
    bool looked_up; /* a symbol was looked up */
    bool named;     /* a symbol was found */
};

/* Where in the source a frame's address is. */
struct source_line {
    uint32_t file;   /* a label */
    uint32_t number; /* from 1; 0 if the frame has no line */
};

struct site {
    uint32_t label; /* the function's; set by the next block */
    uint32_t function;
    uint32_t caller; /* or NONE */
    bool is_main;    /* its outermost calls take the elapsed time; other calls run beside them */
};

struct open_call {
    uint64_t time;
    uint32_t site;
};

struct thread {
    uint32_t pid; /* these three may be NONE */
    uint32_t tid;
    uint32_t comm;                /* a label */
    uint64_t time;                /* of its last call */
    bool was_stopped;             /* its log ends on purpose */
    ARRAY(struct open_call) open; /* outermost first, as of the end of the last run */
};

struct stack {
    uint32_t parent; /* or NONE */
    uint32_t frame;
    uint32_t depth; /* known from the next block on */
};

struct fact {
    struct span key;
    struct span value;
};

struct trace_part {
    ARRAY(struct module) modules;
    ARRAY(struct frame) frames;
    ARRAY(struct source_line) lines; /* by frame; may be short */
    ARRAY(struct site) sites;
    ARRAY(struct thread) threads;
    ARRAY(struct stack) stacks;
    ARRAY(struct event_type) types;
    ARRAY(struct fact) facts;
    struct map last_facts; /* by the hash of a key: the place of the last fact with that hash */
    ARRAY(uint32_t) sample_ids; /* by type: its name in the trace's `sample_names`, or NONE */
    struct open_gaps gaps;
    struct pool pool;
    size_t labelled_frames;
    size_t labelled_sites;
    bool started;
    uint64_t start;      /* when the trace began, whatever a filter has taken since */
    uint64_t end;        /* the latest time so far */
    uint64_t event_time; /* of the last event */
};

struct trace {
    struct trace_part part;
    uint64_t part_count; /* the current one included */
    struct names labels;
    struct namesakes namesakes;
    bool separates_namesakes; /* in the labels of sites; a tool that adds up sets this */
    ARRAY(uint64_t) listed;   /* by label: the calls that function lists give; may be short */
    struct findings findings;
    bool has_calls, has_events, has_counts;
    /* Of the parts that have ended. */
    bool has_frames;       /* in a module; ubt-symbolize can name no others */
    bool has_some_names;   /* some frame has been looked up */
    bool lacks_names;      /* some frame is left for ubt-symbolize to look up */
    bool has_names;        /* has_some_names, and not lacks_names */
    bool calls_lack_names; /* the function of some site has not been looked up */
    bool has_origin;
    uint64_t origin;        /* the start of the first part that has one */
    uint64_t earlier_parts; /* their lengths, added up */

    /* The reader keeps these within 64 bits, so no share of one can overflow. */
    uint64_t time_in_calls; /* of all threads; may include up to 2 ms before each outermost call */
    uint64_t listed_sum;
    struct names sample_names;
    ARRAY(uint64_t) weights; /* by id in `sample_names` */
};

static inline struct span trace_label(const struct trace *trace, uint32_t label)
{
    return names_text(&trace->labels, label);
}

static inline struct span trace_frame_label(const struct trace *trace, uint32_t frame)
{
    return trace_label(trace, trace->part.frames.items[frame].label);
}

static inline struct source_line trace_frame_line(const struct trace *trace, uint32_t frame)
{
    return frame < trace->part.lines.count ? trace->part.lines.items[frame]
                                           : (struct source_line){0};
}

static inline uint32_t trace_site_label(const struct trace *trace, uint32_t site)
{
    return trace->part.sites.items[site].label;
}

/* For NONE, returns a thread with no known details. */
static inline const struct thread *trace_thread(const struct trace *trace, uint32_t thread)
{
    static const struct thread unknown = {.pid = NONE, .tid = NONE, .comm = NONE};

    return thread == NONE ? &unknown : &trace->part.threads.items[thread];
}

static inline bool trace_is_empty(const struct trace *trace)
{
    return !trace->has_calls && !trace->has_events && !trace->has_counts;
}

/* A time in the current part, counted from the start with the parts laid end to end. */
static inline uint64_t trace_elapsed(const struct trace *trace, uint64_t time)
{
    return trace->earlier_parts + (time > trace->part.start ? time - trace->part.start : 0);
}

/* The same, on the clock of the first part. It may be past TIME_MAX. */
static inline uint64_t trace_timeline(const struct trace *trace, uint64_t time)
{
    return add_saturating(trace->origin, trace_elapsed(trace, time));
}

static inline uint64_t trace_listed(const struct trace *trace, uint32_t label)
{
    return label < trace->listed.count ? trace->listed.items[label] : 0;
}

/* A fact of the current part, the last if there are several; empty if there is none. */
struct span trace_fact(const struct trace *trace, const char *key);
/* The index of a type's field, or NONE. */
uint32_t event_type_field(const struct event_type *type, const char *name);
bool trace_frame_is_kernel(const struct trace *trace, uint32_t frame);
/* The label of a frame's function, given that of its name; see namesakes.h. */
uint32_t trace_function_label(struct trace *trace, uint32_t frame, uint32_t label);

/* A pattern for a name matches the functions of that name in all modules. */
static inline bool trace_label_matches(const struct trace *trace, uint32_t label,
                                       struct patterns *patterns)
{
    return namesakes_match(&trace->namesakes, &trace->labels, label, patterns);
}

void trace_free(struct trace *trace);

/* For the reader. */
void trace_begin_part(struct trace *trace);
void trace_end_part(struct trace *trace);
void trace_set_start(struct trace *trace, uint64_t time);
/* Labels the frames and sites defined since it was last called. */
void trace_label_frames(struct trace *trace);

#endif
