/*
 * The source lines and inlined calls at an address, from DWARF 2 to 5. A unit is parsed when an
 * address first falls in it. Damage does not call fail(): what is intact is still found.
 */
#ifndef UBT_BINARY_DWARF_DEBUG_INFO_H
#define UBT_BINARY_DWARF_DEBUG_INFO_H

#include "common/source/symbols.h"

enum dwarf_section {
    DWARF_INFO,
    DWARF_ABBREV,
    DWARF_STR,
    DWARF_LINE_STR,
    DWARF_STR_OFFSETS,
    DWARF_ADDR,
    DWARF_RANGES,
    DWARF_RNGLISTS,
    DWARF_LINE,
    DWARF_SECTION_COUNT,
};

extern const char *const DWARF_SECTION_NAMES[DWARF_SECTION_COUNT];

/* Its texts stay until dwarf_close(). */
struct dwarf_line {
    struct span file;
    uint32_t number; /* 0 if unknown */
};

struct dwarf_function {
    struct span name; /* the linker's, or with its scope; empty for the one that was not inlined */
    struct dwarf_line line; /* where it calls the next, or where the address is */
};

/* The function that holds an address, and then each that was inlined into the one before. */
struct dwarf_chain {
    ARRAY(struct dwarf_function) functions;
};

/* What has been met so far that makes answers incomplete. */
struct dwarf_flaws {
    char *damage;              /* the first, as ".debug_info, offset 12: ...", or NULL */
    bool lacks_shared;         /* a name was in the shared file, and there is none */
    struct span missing_split; /* the first .dwo file that was needed and not found */
};

struct dwarf_unit;

/* What lies outside the sections. Code and symbols serve to recognise discarded functions. */
struct dwarf_code {
    uint64_t start; /* of the lowest section of code */
    /* The function that covers an address, or NULL. Is itself NULL if there are no symbols. */
    const struct symbol *(*symbol_at)(void *context, uint64_t address);
    /* Calls dwarf_offer_split() for each file that may have the unit. May be NULL. */
    void (*seek_split)(void *context, struct dwarf_unit *skeleton);
    void *context;
};

/* The caller keeps the sections, of which any may be empty. The file's size bounds the work. */
struct dwarf *dwarf_open(const struct span sections[DWARF_SECTION_COUNT], bool big_endian,
                         uint64_t file_size);
/* Before the first lookup. */
void dwarf_set_code(struct dwarf *dwarf, struct dwarf_code code);
/* Sets the supplementary file that dwz made of shared entries. The caller keeps it. */
void dwarf_share(struct dwarf *dwarf, struct dwarf *shared);
/* Accepts NULL. */
void dwarf_close(struct dwarf *dwarf);

/* Where the instruction is, whatever function it was inlined from. */
struct dwarf_line dwarf_line_at(struct dwarf *dwarf, uint64_t address);
/* Gives at least one function. An inlined one whose name cannot be read is left out. */
void dwarf_chain_at(struct dwarf *dwarf, uint64_t address, struct dwarf_chain *chain);
/* Reverses a chain that was filled from the innermost function. An empty one gets one function. */
void dwarf_chain_finish(struct dwarf_chain *chain);
const struct dwarf_flaws *dwarf_flaws(const struct dwarf *dwarf);

#endif
