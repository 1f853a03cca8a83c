/* A file of symbols in any supported form, recognised by its content. */
#ifndef UBT_BINARY_SYMBOLS_SYMBOL_FILE_H
#define UBT_BINARY_SYMBOLS_SYMBOL_FILE_H

#include "formats/binary/symbols/listing/listing.h"

/* Why a file that has code symbols may still lack some. */
struct symbol_file_report {
    bool is_stripped; /* an ELF file that names only what it exports */
    struct listing_report listing;
};

/* Whether the input starts as an ELF file or a listing does. Consumes nothing. */
bool symbol_file_recognise(struct input *in);

/* Fills and finishes an empty table. Fails, saying what the file is, unless it has code symbols. */
struct symbol_file_report symbol_file_load(const char *path, struct symbols *symbols);

#endif
