/* What --auto learns from a first reading of a stream. */
#ifndef UBT_MERGE_SURVEY_H
#define UBT_MERGE_SURVEY_H

#include "common/io/input.h"
#include "common/schedule/units.h"

/* The first byte of a moment's key. */
enum moment_kind {
    MOMENT_STEP, /* the start of a call or an initcall; then its name */
    MOMENT_FORK, /* then the parent's and the child's ids */
    MOMENT_MARK, /* a milestone, a trace marker or a line of a log; then its text */
    MOMENT_KINDS,
};

/* The time of a moment that comes more than once, and so cannot be matched. */
#define MOMENT_REPEATED UINT64_MAX

struct step {
    uint64_t start, end;
    uint32_t thread, tid;
    bool in_main_call; /* or is that call */
    bool has_ordering; /* a unit with its After= */
    bool failed;
    bool is_dropped; /* the other stream has it too */
};

/* The calls of one name. */
struct steps {
    ARRAY(struct step) list;
    bool are_too_many; /* to be steps of a boot; the list is then empty */
};

struct init_fork {
    uint64_t time;
    uint32_t pid;
};

struct survey {
    struct names moment_keys;
    ARRAY(uint64_t) moments; /* by key */
    struct names step_names;
    ARRAY(struct steps) steps;          /* by name */
    ARRAY(uint32_t) site_names;         /* by site: one more than its name's id; may be short */
    ARRAY(struct init_fork) init_forks; /* those of PID 1, in order */
    struct units units;
};

/* The input is left ready to be read again. */
struct survey survey_stream(struct input *in);
/* The step that an entry or exit belongs to, when the stream is read again; or NULL. */
const struct step *survey_find_step(const struct survey *survey, uint32_t thread,
                                    const struct call *call);
void survey_free(struct survey *survey);

#endif
