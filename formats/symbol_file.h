/* A file of symbols in any supported form, told by its content. */
#ifndef UBT_FORMATS_SYMBOL_FILE_H
#define UBT_FORMATS_SYMBOL_FILE_H

#include "common/model/symbols.h"

/* Fills and finishes an empty table. Fails, saying what the file is, unless it has code symbols. */
void symbol_file_load(const char *path, struct symbols *symbols);

#endif
