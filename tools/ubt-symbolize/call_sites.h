/*
 * The source lines of a firmware image's functions and calls. A return address is rounded down, so
 * the calls that it could belong to are found in the code. A zeroed struct is ready for use.
 */
#ifndef UBT_SYMBOLIZE_CALL_SITES_H
#define UBT_SYMBOLIZE_CALL_SITES_H

#include "formats/binary/symbols/debug_files.h"

struct call_sites {
    bool is_sought;
    struct found found;
    struct dwarf *dwarf; /* NULL if there are no lines to be had */
    struct elf_functions *functions;
    ARRAY(struct elf_contents) segments; /* as in the program's identity; each once it is needed */
};

/* Takes the last file given with -e. Returns whether it has debug information. */
bool call_sites_open(struct call_sites *sites, struct search *search, struct debug_files *files,
                     const struct module *image);
/* Whether the file has the function that the map gave this name from. */
bool call_sites_have(const struct call_sites *sites, const struct frame_name *name);
/*
 * For a call of `callee` that returns into the granule at `start`. None if several lines could be.
 */
struct dwarf_line call_sites_line(struct call_sites *sites, struct files *files, uint64_t start,
                                  uint64_t granule, uint64_t callee);
void call_sites_free(struct call_sites *sites);

#endif
