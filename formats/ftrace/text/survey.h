/* A first pass over ftrace text, to collect what later lines reveal about earlier ones. */
#ifndef UBT_FTRACE_TEXT_SURVEY_H
#define UBT_FTRACE_TEXT_SURVEY_H

#include "formats/encoding/text/losses.h"

/* The task that a CPU's first banner switches out, to which the CPU's earlier lines belong. */
struct first_task {
    uint32_t tid;
    struct span comm;
};

struct text_survey {
    struct text_losses losses;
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
