/*
 * The debug information of ELF files, each loaded when first asked for. A zeroed struct has none.
 */
#ifndef UBT_BINARY_SYMBOLS_DEBUG_FILES_H
#define UBT_BINARY_SYMBOLS_DEBUG_FILES_H

#include "formats/binary/symbols/split_files.h"

struct debug_file {
    struct debug_files *owner;
    struct search *search;
    struct binary *binary;
    const struct binary *program; /* which it was last opened for */
    struct dwarf *dwarf;
    struct elf_contents sections[DWARF_SECTION_COUNT];
    uint64_t size;
    uint64_t code_start;
    char *problem;             /* in loading the sections or a split file, or NULL */
    char *shared_path;         /* as the file states it, or NULL */
    struct debug_file *shared; /* NULL unless that was found */
    bool is_shared_sought;
    bool was_opened; /* since the caller last cleared this */
};

struct debug_files {
    struct map ids; /* by the address of a struct binary */
    ARRAY(struct debug_file *) list;
    struct split_files split_files;
};

/*
 * Never NULL. It also seeks the file that dwz has moved entries to. `binary` is `program` or its
 * debug file. The addresses of a relocatable file count as in relocations.h.
 */
struct debug_file *debug_files_open(struct debug_files *files, struct search *search,
                                    struct binary *binary, const struct binary *program);
/* The first damage met in it so far, or NULL. */
const char *debug_file_damage(const struct debug_file *file);
void debug_files_free(struct debug_files *files);

#endif
