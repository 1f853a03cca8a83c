/* Finds the fields of an event that has no known layout, by the look of its text. */
#ifndef UBT_LINUX_TRACEPOINT_SPLIT_H
#define UBT_LINUX_TRACEPOINT_SPLIT_H

#include "common/base/array.h"
#include "common/stream/format.h"

struct field_list {
    ARRAY(struct field) fields;
    ARRAY(struct value) values;
};

static inline void field_list_add(struct field_list *list, struct span name, enum field_kind kind,
                                  struct value value)
{
    array_push(&list->fields, (struct field){name, kind});
    array_push(&list->values, value);
}

/* These add to the list, which then points into `text`. */

/* "NAME=VALUE NAME=VALUE". What comes before the first name is the field "text". */
void split_named_values(struct span text, struct field_list *list);
/* A system call's "fd: 3, buf: 7ffe0bab". False if it is something else. */
bool split_arguments(struct span text, struct field_list *list);

#endif
