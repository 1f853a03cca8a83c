/* Names code without symbols after the start of its function. A zeroed struct is ready for use. */
#ifndef UBT_SYMBOLIZE_BOUNDS_H
#define UBT_SYMBOLIZE_BOUNDS_H

#include "common/io/output.h"
#include "formats/binary/symbols/cfi_file.h"

struct bounds {
    struct map ids; /* by the address of a struct binary */
    ARRAY(struct cfi_file) tables;
    struct output name;
    struct symbol symbol;
};

/*
 * A symbol such as [liblzma.so.5+0x1a2b0], good until the next call; NULL if no unwind table covers
 * the address. `path` is the recorded one. Damage becomes the program's `problem`.
 */
const struct symbol *bounds_find(struct bounds *bounds, struct files *files, struct binary *program,
                                 struct span path, uint64_t address);
void bounds_free(struct bounds *bounds);

#endif
