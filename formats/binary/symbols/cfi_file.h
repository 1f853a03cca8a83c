/* The unwind tables of a program or library, of every kind. A zeroed struct has none. */
#ifndef UBT_BINARY_SYMBOLS_CFI_FILE_H
#define UBT_BINARY_SYMBOLS_CFI_FILE_H

#include "formats/binary/dwarf/exidx.h"
#include "formats/binary/symbols/files.h"

struct cfi_file {
    struct cfi_table eh_frame;
    struct cfi_table debug_frame;
    struct exidx_table exidx;
};

/* Reads the tables that the program has itself. Their bytes stay until files_free(). */
void cfi_file_read(struct cfi_file *file, struct files *files, struct binary *program);
/* Takes .debug_frame from the program's debug file, unless the program had one. */
void cfi_file_add_debug(struct cfi_file *file, struct files *files, struct binary *debug);
/*
 * The bounds of the function around an address, in the symbol table's terms. False if no table
 * covers it. On 32-bit Arm, adjacent functions with equal rules may be merged.
 */
bool cfi_file_bounds(const struct cfi_file *file, uint64_t address, uint64_t *start, uint64_t *end);
void cfi_file_free(struct cfi_file *file);

#endif
