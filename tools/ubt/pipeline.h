/* Stages joined by pipes: printed as a shell would take them, or run without one. */
#ifndef UBT_FRONT_PIPELINE_H
#define UBT_FRONT_PIPELINE_H

#include "common/base/array.h"
#include "common/io/output.h"

enum {
    STAGES_MAX = 16,
    SIDES = 2,
};

enum stage_input {
    INPUT_OWN,   /* it is a source */
    INPUT_PIPE,  /* the stage before, on standard input */
    INPUT_SIDES, /* the last stages of the two pipelines before, as its last operands */
};

struct pipeline_stage {
    char *program;
    ARRAY(char *) arguments;
    enum stage_input input;
};

/* Each stage comes after those that it reads. */
struct pipeline {
    struct pipeline_stage stages[STAGES_MAX];
    size_t count;
};

/* Appends the stage that runs ubt-`name`. */
struct pipeline_stage *pipeline_add(struct pipeline *pipeline, const char *name,
                                    enum stage_input input);
void stage_add(struct pipeline_stage *stage, const char *argument);
void pipeline_free(struct pipeline *pipeline);

void pipeline_print(struct output *out, const struct pipeline *pipeline);
/*
 * Runs the programs in `directory`, and returns the last stage's status or, if that is 0, the
 * highest of the others. If a signal ends the last stage, it ends this process too.
 */
int pipeline_run(const struct pipeline *pipeline, const char *directory);

#endif
