/* Sets the initial values of an object's variables. */
#ifndef UBT_BINARY_BPF_ASSIGN_H
#define UBT_BINARY_BPF_ASSIGN_H

#include "formats/binary/bpf/object.h"

/*
 * `assignment` is NAME=VALUE, where NAME is a variable with any .MEMBER and [INDEX] after it,
 * MAP.max_entries, or a kernel function. Returns a problem, as text to free, or NULL.
 */
char *bpf_assign(struct bpf_object *object, struct span assignment);

#endif
