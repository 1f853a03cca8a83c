/* A pass over ftrace text ahead of the reader, for what a later line says of earlier ones. */
#ifndef UBT_FTRACE_TEXT_SURVEY_H
#define UBT_FTRACE_TEXT_SURVEY_H

#include "formats/encoding/text/losses.h"
#include "formats/ftrace/text/mask.h"

/* The task that a CPU's first banner takes off it, and so the one of its lines before that. */
struct first_task {
    uint32_t tid;
    struct span comm;
};

struct text_survey {
    struct text_losses losses;
    struct text_masks masks;
    struct map first_places; /* by recording, from 0, and CPU */
    ARRAY(struct first_task) first_tasks;
    struct pool comms;
};

/* Fills a zeroed struct, and leaves the input where it was. */
void text_survey_make(struct text_survey *survey, struct input *in);
/* NULL if the CPU has no banner. */
const struct first_task *text_survey_first_task(const struct text_survey *survey,
                                                uint32_t recording, uint32_t cpu);
void text_survey_free(struct text_survey *survey);

#endif
