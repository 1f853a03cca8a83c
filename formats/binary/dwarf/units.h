/* What the parsers behind debug_info.h share: the file's units, and what is known of each. */
#ifndef UBT_BINARY_DWARF_UNITS_H
#define UBT_BINARY_DWARF_UNITS_H

#include "common/base/cursor.h"
#include "common/base/map.h"
#include "common/source/address_map.h"
#include "common/source/symbols.h"
#include "formats/binary/dwarf/debug_info.h"

/* What the sizes of forms depend on. */
struct dwarf_encoding {
    uint16_t version;
    uint8_t address_size;
    uint8_t offset_size;
};

struct dwarf_unit {
    struct dwarf *dwarf;
    uint64_t offset; /* these three in .debug_info */
    uint64_t root_offset;
    uint64_t end;
    uint64_t abbreviations_offset;
    struct dwarf_encoding encoding;

    /* From the root entry. */
    bool has_root;
    bool has_line_table;
    bool is_c;              /* so its functions have no scope */
    uint32_t abbreviations; /* the table's id */
    uint64_t base_address;
    uint64_t addr_base, str_offsets_base, rnglists_base; /* 0 if there is none */
    uint64_t line_table_offset;
    struct span directory;

    /* Of a skeleton. Its split unit has the same id. */
    uint64_t split_id;
    struct span split_name;
    uint64_t split_ranges_base; /* what offsets in .debug_ranges count from in the split unit */
    bool is_split_sought;
    struct dwarf_unit *split; /* or NULL; its struct dwarf is closed with the skeleton's */

    /* Each is NULL until an address falls in the unit. */
    struct dwarf_lines *lines;
    struct dwarf_scopes *scopes;
    struct dwarf_containers *containers; /* NULL until a name in the unit needs its scope */
};

struct dwarf {
    struct span sections[DWARF_SECTION_COUNT];
    bool big_endian;
    struct dwarf_code code;
    struct dwarf *shared;        /* or NULL */
    struct dwarf_unit *skeleton; /* for the units of a split file; else NULL */
    const char *path;            /* of that file */
    struct dwarf_flaws flaws;
    uint64_t steps_allowed;
    uint64_t steps_left;
    ARRAY(struct dwarf_unit) units;
    struct address_map unit_map;
    bool has_unit_map;
    bool is_mapped_by_lines; /* and not by the ranges of the units */
    struct dwarf_abbreviations *abbreviations;
    struct pool paths;        /* and the texts of `names` */
    ARRAY(struct span) names; /* of functions, with their scopes */
    struct map name_ids;      /* by the offset of the declaration */
};

/* Keeps the first damage. Returns false. */
bool dwarf_note_damage(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset,
                       const char *what);
/*
 * Tables may overlap or be shared, so a small file could ask for any amount of time and memory.
 * Every loop therefore counts its steps, of which a file gets a number in proportion to its size.
 * False, with damage noted, once they are used up.
 */
bool dwarf_take_steps(struct dwarf *dwarf, uint64_t count, enum dwarf_section section,
                      uint64_t offset);

/* From an offset to the end of the section; overrun if the offset is past that. */
struct cursor dwarf_cursor(const struct dwarf *dwarf, enum dwarf_section section, uint64_t offset);
/* Takes a length, which gives the size of offsets, and that many bytes. */
struct cursor dwarf_take_unit(struct cursor *cursor, struct dwarf_encoding *encoding);

static inline uint64_t dwarf_offset(const struct dwarf *dwarf, enum dwarf_section section,
                                    const struct cursor *cursor)
{
    return (uintptr_t)cursor->at - (uintptr_t)dwarf->sections[section].data;
}

/* Whether this is what linkers leave as the start of a section that they have discarded. */
bool dwarf_is_discarded(const struct dwarf *dwarf, uint64_t address, unsigned address_size);

void dwarf_list_units(struct dwarf *dwarf);
/* These give a unit whose root has been read, or NULL. */
struct dwarf_unit *dwarf_unit_of_entry(struct dwarf *dwarf, uint64_t offset);
struct dwarf_unit *dwarf_unit_of_address(struct dwarf *dwarf, uint64_t address);

#endif
