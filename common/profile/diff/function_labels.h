/*
 * Gives a function one label in both traces: without a compiler's suffixes, and with its module if
 * that is needed in either. A zeroed struct is ready for use.
 */
#ifndef UBT_PROFILE_DIFF_FUNCTION_LABELS_H
#define UBT_PROFILE_DIFF_FUNCTION_LABELS_H

#include "common/stream/trace.h"

struct function_labels {
    struct map shared;          /* the labels of names that two modules of one trace have */
    struct map in_two_programs; /* those that two programs have */
    struct map names;           /* by a label with a module: that of its name */
};

/* Called for both traces, before function_labels_find(). `labels` are the comparison's. */
void function_labels_survey(struct function_labels *functions, struct names *labels,
                            const struct trace *trace);
/* The comparison's label for one of the trace's. */
uint32_t function_labels_find(struct function_labels *functions, struct names *labels,
                              const struct trace *trace, uint32_t own_label);
/* A pattern for a name matches the functions of that name in all modules. */
bool function_labels_match(const struct function_labels *functions, const struct names *labels,
                           uint32_t label, struct patterns *patterns);
void function_labels_free(struct function_labels *functions);

#endif
