#include "tools/ubt-symbolize/kernel_fit.h"

enum {
    /* A tracer's hook comes after a landing pad, or with mcount after the function's prologue. */
    HOOK_OFFSET_USUAL = 16,
    HOOK_OFFSET_MAX = 64,
    /* Fewer hooks could be at the starts of other functions by chance. */
    ENTRIES_MIN = 8,
    SMALLEST_PAGE = 4096,
    /* A longer mapping is not the kernel's size: some versions of perf run it on to the next. */
    KERNEL_SIZE_MAX = 256 << 20,
    /* arm64 and RISC-V link the kernel at a multiple of this, plus a header of under 1 MiB. */
    LINK_ALIGNMENT = 128 << 20,
    HEADER_SIZE_MAX = 1 << 20,
};

static const uint64_t X86_64_START = 0xffffffff81000000;
static const uint64_t I386_START = 0xc1000000;

static uint64_t address_of(const struct kallsyms *table, const char *name)
{
    return kallsyms_anchor(table, span_of(name));
}

/* perf ends the kernel's mapping at _etext or, in later versions, at _edata if that is listed. */
static bool has_other_size(const struct kallsyms *table, const struct module *kernel)
{
    const uint64_t start = kallsyms_anchor(table, kernel->anchor);
    const uint64_t end = start + kernel->size;
    const uint64_t text_end = address_of(table, "_etext");
    const uint64_t data_end = address_of(table, "_edata");
    /* A list with only a few symbols cannot show where a longer mapping ends. */
    const bool is_excerpt = data_end == 0 && address_of(table, "_stext") == 0;

    if (start == 0 || text_end == 0 || kernel->size == 0 || kernel->size > KERNEL_SIZE_MAX)
        return false;
    return end != text_end && end != data_end &&
           !(is_excerpt && end > text_end && end % SMALLEST_PAGE == 0);
}

/* As in a System.map or a vmlinux. Only a running kernel lists modules. */
static bool is_as_linked(const struct kallsyms *table)
{
    const uint64_t start = address_of(table, "_text");

    if (names_count(&table->modules) > 0)
        return false;
    return start == X86_64_START || start == I386_START ||
           (start >> 48 == 0xffff && start < X86_64_START &&
            start % LINK_ALIGNMENT < HEADER_SIZE_MAX);
}

struct entry_counts {
    uint64_t all;
    uint64_t at_starts;
    uint64_t elsewhere;
};

/* Addresses outside the list's code may be a module's, and show nothing. */
static struct entry_counts count_entries(const struct kallsyms *table,
                                         const struct trace_part *part)
{
    struct entry_counts counts = {0};

    for (size_t i = 0; i < part->frames.count; i++) {
        const struct frame *frame = &part->frames.items[i];

        if ((frame->kind != FRAME_FUNCTION && frame->kind != FRAME_LEFT) || frame->module == NONE ||
            part->modules.items[frame->module].kind != MODULE_KERNEL)
            continue;

        const struct symbol *symbol = kallsyms_find(table, frame->address);

        if (!symbol)
            continue;
        counts.all++;
        counts.at_starts += frame->address - symbol->address <= HOOK_OFFSET_USUAL;
        counts.elsewhere += frame->address - symbol->address > HOOK_OFFSET_MAX;
    }
    return counts;
}

enum kernel_fit kernel_fit_of(const struct kallsyms *table, const struct module *kernel,
                              const struct trace_part *part)
{
    if (has_other_size(table, kernel))
        return KERNEL_OTHER_SIZE;
    if (kernel->base != 0)
        return KERNEL_FITS;

    const struct entry_counts entries = count_entries(table, part);

    if (entries.elsewhere > entries.all / 2)
        return KERNEL_OTHER_ENTRIES;
    if (entries.at_starts >= ENTRIES_MIN && entries.at_starts > entries.all / 2)
        return KERNEL_FITS;
    return is_as_linked(table) ? KERNEL_UNKNOWN_SLIDE : KERNEL_FITS;
}
