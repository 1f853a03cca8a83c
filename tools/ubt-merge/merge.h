/* Writes two streams as one part. */
#ifndef UBT_MERGE_MERGE_H
#define UBT_MERGE_MERGE_H

#include "common/tool/tool.h"
#include "tools/ubt-merge/survey.h"

enum {
    BASE,
    OTHER,
    SIDES
};

/*
 * `shift` is added to the times of OTHER. `surveys` is NULL, or for --auto says which steps to
 * drop. The caller keeps the inputs.
 */
void merge_streams(struct tool *tool, struct input *const inputs[SIDES], int64_t shift,
                   const struct survey *surveys);
_Noreturn void merge_refuse_parts(const char *name);

#endif
