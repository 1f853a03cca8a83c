/*
 * The table of functions that a Go program keeps for its own runtime (.gopclntab), from Go 1.16 on.
 * It outlasts stripping. Addresses are as the file's symbols count. Damage does not call fail():
 * the function that it touches is not found.
 */
#ifndef UBT_BINARY_GO_TABLE_H
#define UBT_BINARY_GO_TABLE_H

#include "common/base/map.h"
#include "common/source/symbols.h"
#include "formats/binary/elf/contents.h"

/* Each is the first release with that layout. */
enum go_version {
    GO_1_16,
    GO_1_18,
    GO_1_20,
};

/* The parts of the table, in the order in which its header lists them. */
enum go_part {
    GO_NAMES,
    GO_UNIT_FILES, /* for each compilation unit, offsets in GO_FILES */
    GO_FILES,
    GO_VALUES,    /* tables that give a number for each address of a function */
    GO_FUNCTIONS, /* an index by address, and then a record for each */
    GO_PART_COUNT,
};

enum go_function_flag {
    GO_IS_TOP_FRAME = 1,
    GO_WRITES_SP = 2,
};

/* A number that holds from the end of the last run up to `end`, an offset in the function. */
struct go_run {
    uint64_t end;
    uint32_t value;
};

struct go_run_list {
    size_t first;
    size_t count; /* 0 if its table is damaged */
};

struct go_table {
    enum go_version version;
    size_t word_size;
    bool big_endian;
    uint8_t instruction_size;
    uint64_t function_count; /* 0 if there is no table that can be used */
    uint64_t text;           /* what the addresses of functions count from */
    uint64_t data;           /* what the addresses of their trees of inlined calls count from */
    struct span parts[GO_PART_COUNT];
    struct elf_contents contents;
    struct elf_contents trees; /* a section that holds those trees, if the table does not */
    char **problem;            /* where the first damage is described */

    /* Tables of values, each decoded when it is first needed. */
    struct map list_ids; /* by offset */
    ARRAY(struct go_run_list) lists;
    ARRAY(struct go_run) runs;
    struct pool texts;
    struct map name_ids; /* by offset */
    ARRAY(struct span) names;
};

struct go_function {
    struct symbol symbol;
    uint8_t flags;
    /* Offsets in GO_VALUES, or 0. C code that Go's linker has put among Go's has none. */
    uint32_t frame_sizes, files, lines, inline_indexes;
    uint32_t unit; /* its first entry in GO_UNIT_FILES */
    uint64_t tree; /* the address of its inlined calls, or 0 */
};

/* False if no function holds the address. */
bool go_function_at(struct go_table *table, uint64_t address, struct go_function *function);
/* `values` is one of the function's offsets. False if there is no value for the address. */
bool go_value_at(struct go_table *table, const struct go_function *function, uint32_t values,
                 uint64_t address, uint32_t *value);
/* As Go prints it, with [...] for a generic function's types. Empty if it is damaged. */
struct span go_name_at(struct go_table *table, uint32_t offset);
/* A text in GO_NAMES or GO_FILES. Empty if it is damaged. */
struct span go_text_at(struct go_table *table, enum go_part part, uint32_t offset);
/* Returns false. */
bool go_note_damage(struct go_table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* Accepts NULL. */
void go_table_free(struct go_table *table);

#endif
