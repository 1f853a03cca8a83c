/* Whether a kernel's symbols match a recording. A symbol list has no build-id to compare. */
#ifndef UBT_SYMBOLIZE_KERNEL_FIT_H
#define UBT_SYMBOLIZE_KERNEL_FIT_H

#include "common/stream/trace.h"
#include "formats/binary/symbols/listing/kallsyms.h"

enum kernel_fit {
    KERNEL_FITS,
    KERNEL_OTHER_BUILD,   /* the list is the running kernel's, which has another build-id */
    KERNEL_OTHER_SIZE,    /* the recorded kernel's code was longer or shorter */
    KERNEL_OTHER_ENTRIES, /* the traced functions do not start where the symbols do */
    /* the list is not from the recorded boot, and nothing ties it to its build */
    KERNEL_OTHER_BOOT,
    /* the symbols are where they were linked, and KASLR may have moved them */
    KERNEL_UNKNOWN_SLIDE,
};

/* Judges by the frames that the part has defined so far. `kernel` is as for kernel_find(). */
enum kernel_fit kernel_fit_of(const struct kallsyms *table, const struct module *kernel,
                              const struct trace_part *part);

#endif
