/*
 * The rules, applied to the trace being read and kept by id, so that a call or an event costs a
 * look-up. A function is judged once, when it is first met in the data and not when it is defined:
 * a pattern that matches only what an earlier filter took away still counts as unmatched.
 */
#ifndef UBT_FILTER_VERDICTS_H
#define UBT_FILTER_VERDICTS_H

#include "common/stream/reader.h"
#include "tools/ubt-filter/rules.h"

/* Set the first two members and zero the rest. */
struct verdicts {
    struct rules *rules;
    const struct trace *trace;
    ARRAY(uint8_t) labels; /* 0 until judged */

    /* Of the current part. */
    ARRAY(uint8_t) sites; /* 0 until judged */
    size_t judged_sites;
    ARRAY(bool) threads;
    ARRAY(bool) types;
    struct intervals ranges; /* -r, on the part's clock */
    struct intervals marked; /* the one window of --from and --until; an end not yet met is NEVER */
};

void verdicts_begin_part(struct verdicts *verdicts);
/* To be shown every record. */
void verdicts_note_record(struct verdicts *verdicts, const struct record *record);
/* Fills in `sites` for these calls. */
void verdicts_judge_run(struct verdicts *verdicts, const struct call_run *run);
uint8_t verdicts_of_frame(struct verdicts *verdicts, uint32_t frame);
/* Either may be NONE. */
bool verdicts_admit(const struct verdicts *verdicts, uint32_t thread, uint32_t cpu);
/* Opens or closes the marked window, if an entry or a sample with this verdict does that. */
void verdicts_move_marks(struct verdicts *verdicts, unsigned verdict, uint64_t time);
void verdicts_free(struct verdicts *verdicts);

#endif
