/* The kallsyms in a trace.dat, which is parsed only once a name is needed. */
#ifndef UBT_FTRACE_READ_SYMBOLS_H
#define UBT_FTRACE_READ_SYMBOLS_H

#include "common/stream/format.h"
#include "formats/binary/symbols/listing/kallsyms.h"
#include "formats/ftrace/read/file.h"

/* Set `file` in a zeroed struct. */
struct dat_symbol_table {
    const struct dat_file *file;
    bool is_loaded;
    bool is_from_ubt; /* ubt-ftrace wrote it, so every address in the trace has a symbol */
    struct kallsyms code;
    struct symbols data;
    bool is_of_last_boot;     /* the current instance was recorded by an earlier boot */
    struct symbols last_boot; /* where that boot loaded the kernel and each module */
};

/* `last_boot` is the text of the instance's last_boot_info; empty if it is of this boot. */
void dat_table_begin_instance(struct dat_symbol_table *table, struct span last_boot);
/* Where the earlier boot had _text; 0 if there is none, or it is unknown. */
uint64_t dat_table_last_text(const struct dat_symbol_table *table);
/* What a recorded address is in the boot that saved the file; 0 if that is unknown. */
uint64_t dat_table_rebase(struct dat_symbol_table *table, uint64_t address);
/* The text is empty unless the name is certain. With `or_data`, a variable's start has one too. */
struct frame_name dat_table_name(struct dat_symbol_table *table, uint64_t address, bool or_data);
void dat_table_free(struct dat_symbol_table *table);

#endif
