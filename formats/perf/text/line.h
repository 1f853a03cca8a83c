/* Takes the lines of perf script's text apart: the line that opens a sample, and its frames. */
#ifndef UBT_PERF_TEXT_LINE_H
#define UBT_PERF_TEXT_LINE_H

#include "common/base/span.h"

/* perf pads these fields on the left. */
enum {
    COMM_WIDTH = 16,
    TID_WIDTH = 5, /* or more */
    SECONDS_WIDTH = 5,
    PERIOD_WIDTH = 10,
    ADDRESS_WIDTH = 16,
};

/*
 * Which fields a file has. One line cannot always tell: "42" may be a name or a thread's id, and
 * "worker 1" a name, or a name and an id.
 */
struct script_columns {
    bool may_have_time; /* if true, a line must have one, unless `is_guess` */
    bool may_have_tid;  /* likewise for the tid */
    bool may_have_cpu;
    bool is_guess;
    bool has_event;
    bool has_chains;
    bool has_modules;
    bool has_ip_after_fields; /* of a tracepoint */
};

/* For a line of a file whose columns are not known yet. */
extern const struct script_columns SCRIPT_ANY_COLUMNS;

struct script_head {
    struct span comm; /* these four may be empty */
    struct span event;
    struct span record;     /* from "PERF_RECORD_" on, in a line that is no sample */
    struct span rest;       /* a tracepoint's fields, or the sampled frame */
    const char *time_start; /* in the line, if it has a time */
    uint64_t time;
    uint64_t period;
    uint32_t pid, tid, cpu; /* each may be NONE */
    bool has_time, has_period, has_tid, has_cpu;
    /* The head before opened a sample with no rest, and differs only in its time and period. */
    bool repeats_last;
    bool name_has_cpu; /* in a guess: by the padding, what was taken for the CPU ends the name */
};

struct script_frame {
    uint64_t address;
    uint64_t offset;    /* in the symbol */
    struct span symbol; /* empty if it is unknown */
    struct span module; /* likewise for the tid */
    bool was_sought;    /* the text has symbols */
};

/* False if the line does not have the columns. */
bool script_parse_head(struct span line, const struct script_columns *columns,
                       struct script_head *head);
/* Takes "ADDRESS SYMBOL (MODULE)" off the end of a head's rest. Empty if it is not there. */
struct span script_take_ip(struct span *rest);
/* "ADDRESS SYMBOL+0x1f (MODULE)", of which only the address must be there. */
bool script_parse_frame(struct span text, bool has_modules, struct script_frame *frame);
/*
 * The same but quicker. False unless the text has perf's padding and ends with " (MODULE)", which
 * is a plain module.
 */
bool script_parse_frame_in(struct span text, struct span module, struct script_frame *frame);
/* Whether any frame that ends with this in brackets has it for its module. */
bool script_is_plain_module(struct span module);

/*
 * Whether its event has fields. Old releases of perf print a tracepoint's name without its system.
 */
bool script_is_tracepoint(const struct script_head *head);

#endif
