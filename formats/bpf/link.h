/* Makes one piece of code of a program and all the functions that it calls, as the kernel wants. */
#ifndef UBT_BPF_LINK_H
#define UBT_BPF_LINK_H

#include "common/io/output.h"
#include "formats/bpf/object.h"

/*
 * `program` is a function's index. `map_fds` has a descriptor for each map of the object, or is
 * NULL if the code is only to be measured. Returns the code, in memory, for output_free().
 */
struct output bpf_link(const struct bpf_object *object, uint32_t program, const int *map_fds);

#endif
