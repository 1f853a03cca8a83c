/*
 * Finds the symbols of a recording's kernel, and the slide between them and the recorded addresses.
 */
#ifndef UBT_SYMBOLIZE_KERNEL_H
#define UBT_SYMBOLIZE_KERNEL_H

#include "formats/binary/symbols/listing/kallsyms_pieces.h"
#include "formats/binary/symbols/modules.h"
#include "tools/ubt-symbolize/kernel_fit.h"

struct kernels {
    const char *given_path; /* -k, or NULL */
    struct kallsyms *given;
    struct binary *given_binary; /* if that is a vmlinux */
    bool forced;
    struct names paths;
    ARRAY(struct kallsyms *) tables; /* by path; NULL if it cannot be read */
    char *copy_path;                 /* of perf's copy of the running kernel's list, once sought */
    struct kallsyms_pieces *copy;    /* or NULL */
};

struct kernel_view {
    const struct kallsyms *table; /* NULL if there is none */
    uint64_t shift;               /* added to an address in the recording, gives the table's */
    uint32_t owner;               /* of the symbols that count; NONE if any does */
    /* If set, `table` is only for the anchors, and the running kernel may have more symbols. */
    struct kallsyms_pieces *core;
    bool is_running;
    bool is_hidden;       /* by kptr_restrict */
    struct binary *dwarf; /* the vmlinux that the table is from, if it has debug information */
    struct binary *other_build;
    struct binary *damaged;
    enum kernel_fit fit; /* of symbols that were found; unless they fit, there is no table */
};

/* Reads the file that the user gave, if any. Fails if it is of no use. */
void kernels_load_given(struct kernels *kernels, struct files *files);
/*
 * `kernel` is the recording's module of kind MODULE_KERNEL, or a zeroed one if it has none. With
 * `wants_dwarf`, a vmlinux with debug information and the recorded build-id comes first.
 */
struct kernel_view kernel_find(struct kernels *kernels, struct search *search,
                               const struct trace *trace, const struct module *kernel,
                               bool wants_dwarf);
/*
 * The same, but it may have only the kernel's own code, without modules and BPF programs, if that
 * is quicker to read.
 */
struct kernel_view kernel_find_core(struct kernels *kernels, struct search *search,
                                    const struct trace *trace, const struct module *kernel,
                                    bool wants_dwarf);
/* The view of one of that kernel's modules. */
struct kernel_view kernel_find_module(const struct kernel_view *kernel,
                                      const struct module *module);
/* `address` is the table's. */
const struct symbol *kernel_symbol_at(const struct kernel_view *view, uint64_t address);
void kernels_free(struct kernels *kernels);

#endif
