/*
 * The text of trace_printk(). A record has the address of its format, which the file's
 * printk_formats lists, and the arguments as the kernel's vbin_printf() packed them.
 */
#ifndef UBT_FTRACE_READ_PRINTK_H
#define UBT_FTRACE_READ_PRINTK_H

#include "formats/ftrace/read/symbols.h"

/* Set `file` and `symbols` in a zeroed struct. */
struct dat_printk {
    const struct dat_file *file;
    struct dat_symbol_table *symbols;
    bool is_loaded;
    uint32_t kernel_version; /* 0 if unknown */
    struct names formats;
    struct map ids; /* of the formats, by address */
    struct output text;
};

/*
 * These give the text without its last newline, good until the next call. If it is unknown, they
 * count a finding and give none.
 */
struct span dat_printk_string(struct dat_printk *printk, uint64_t address);
struct span dat_printk_format(struct dat_printk *printk, uint64_t address, struct span arguments);
void dat_printk_free(struct dat_printk *printk);

#endif
