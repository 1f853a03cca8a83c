/* The directories and files that a line table's header lists. A zeroed struct has none. */
#ifndef UBT_BINARY_DWARF_LINE_FILES_H
#define UBT_BINARY_DWARF_LINE_FILES_H

#include "formats/binary/dwarf/units.h"

struct line_file {
    struct span name;
    uint64_t directory;
    struct span path; /* once it has been asked for */
};

/* Both count from 0, as in version 5, and directory 0 is the compiler's own. */
struct line_files {
    ARRAY(struct line_file) directories;
    ARRAY(struct line_file) files;
};

/* Damage sets the cursor's error. */
void line_files_take(struct line_files *files, const struct dwarf_unit *unit, struct cursor *header,
                     struct dwarf_encoding encoding);
/* Empty if there is no such file. It stays until dwarf_close(). */
struct span line_files_path(struct line_files *files, const struct dwarf_unit *unit,
                            uint32_t index);
void line_files_free(struct line_files *files);

#endif
