/* The .dwo and .dwp files of split DWARF, each loaded once. A zeroed struct has none. */
#ifndef UBT_BINARY_SYMBOLS_SPLIT_FILES_H
#define UBT_BINARY_SYMBOLS_SPLIT_FILES_H

#include "formats/binary/dwarf/split.h"
#include "formats/binary/symbols/search.h"

struct split_file {
    struct dwarf_split_file contents;
    ARRAY(void *) memory;
};

struct split_files {
    struct map ids; /* by the address of a struct binary */
    ARRAY(struct split_file *) list;
};

/* Reads the sections. Free what is in `memory` afterwards. */
void split_file_load(struct elf *elf, struct split_file *file);
/*
 * Offers the skeleton each file that may have its unit. `holder` has the skeleton, and may be the
 * debug file of `program`. Returns a file that could not be read, if no other had the unit, or
 * NULL.
 */
const struct binary *split_files_seek(struct split_files *files, struct search *search,
                                      const struct binary *holder, const struct binary *program,
                                      struct dwarf_unit *skeleton);
void split_files_free(struct split_files *files);

#endif
