/*
 * The symbols of a Linux kernel and its modules, as one boot placed them. A zeroed struct has none:
 * add to it, then call kallsyms_finish().
 */
#ifndef UBT_BINARY_SYMBOLS_LISTING_KALLSYMS_H
#define UBT_BINARY_SYMBOLS_LISTING_KALLSYMS_H

#include "common/base/names.h"
#include "common/io/input.h"
#include "formats/binary/symbols/listing/row.h"

enum {
    KALLSYMS_ANCHORS = 5
};

struct kallsyms {
    struct symbols symbols;
    uint64_t anchors[KALLSYMS_ANCHORS]; /* see kallsyms_anchor() */
    struct names modules;               /* a module's id is one less than its symbols' owner */
    ARRAY(uint64_t) module_bases;       /* by id */
    ARRAY(uint64_t) data;               /* until it is finished: the addresses of variables */
    bool is_hidden;                     /* there were symbols, and all at address 0 */
};

/* Adds those of /proc/kallsyms or a System.map. A module is taken to start at its first page. */
void kallsyms_read(struct kallsyms *table, struct input *in);
/* Corrects where the modules start from /proc/modules. */
void kallsyms_read_modules(struct kallsyms *table, struct input *in);
/*
 * The owner of the symbol that `line` was parsed into: the module in brackets after its name, which
 * is added if it is new, or 0 for the kernel.
 */
uint32_t kallsyms_note_owner(struct kallsyms *table, struct span line,
                             const struct listing_row *row);
void kallsyms_add(struct kallsyms *table, struct symbol symbol, bool is_code);
void kallsyms_finish(struct kallsyms *table);
void kallsyms_free(struct kallsyms *table);

/* The address of _text, _stext, stext, _etext or _edata; 0 for any other name, or if unlisted. */
uint64_t kallsyms_anchor(const struct kallsyms *table, struct span name);
/* The name that a module has here, from the path of its file or "[name]". The caller frees it. */
char *kallsyms_module_name(struct span path);
/* NULL if the address is outside the code. */
const struct symbol *kallsyms_find(const struct kallsyms *table, uint64_t address);

#endif
