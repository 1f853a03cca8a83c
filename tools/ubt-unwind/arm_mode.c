#include "tools/ubt-unwind/arm_mode.h"

#include "formats/binary/elf/code_symbols.h"
#include "formats/binary/elf/symbol_table.h"

enum {
    WORD = 4,
    WORDS_VOTING = 16,
    VOTES_MIN = 3, /* a smaller majority decides nothing */
    ALWAYS = 0xe,  /* the condition of most Arm instructions */
};

/* A mapping symbol, $a or $t, holds until the next; a function's low bit, for its size. */
static void add_range(struct program *program, const struct elf *elf,
                      const struct elf_symbol *symbol)
{
    const struct elf_section *section = &elf->sections.items[symbol->section];
    struct span name = symbol->name;
    const struct span stem = span_take_until(&name, '.');
    struct mode_range range = {.start = symbol->value & ~UINT64_C(1)};

    if (span_is(stem, "$a") || span_is(stem, "$t")) {
        range.end = section->address + section->size;
        range.is_thumb = span_is(stem, "$t");
    } else if (symbol->type == ELF_SYMBOL_FUNCTION) {
        range.end = range.start + symbol->size;
        range.is_thumb = symbol->value & 1;
    }
    if (range.end > range.start && section->flags & ELF_FLAG_EXECUTABLE)
        array_push(&program->mode_ranges, range);
}

static void read_ranges(struct elf *elf, void *program)
{
    const uint32_t section = elf_find_section(
        elf, elf_is_stripped(elf) ? ELF_SECTION_DYNAMIC_SYMBOLS : ELF_SECTION_SYMBOLS);
    struct elf_symbol_table table;
    struct elf_symbol symbol = {0};

    if (section == NONE || !elf_symbol_table_open(&table, elf, section))
        return;
    for (size_t i = 0; i < table.count && elf_symbol_table_get(&table, i, &symbol); i++)
        if (symbol.section != NONE)
            add_range(program, elf, &symbol);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct mode_range *a = left;
    const struct mode_range *b = right;

    return a->start != b->start ? compare_u64(a->start, b->start) : compare_u64(a->end, b->end);
}

void arm_mode_read(struct program *program, struct binary *symbols)
{
    binary_read(program->owner->files, symbols, read_ranges, program);
    array_sort(&program->mode_ranges, compare_ranges);
}

static enum arm_mode mode_by_symbols(const struct program *program, uint64_t address)
{
    const struct mode_range *ranges = program->mode_ranges.items;
    size_t low = 0;

    for (size_t high = program->mode_ranges.count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || address >= ranges[low - 1].end)
        return ARM_MODE_UNKNOWN;
    return ranges[low - 1].is_thumb ? ARM_MODE_THUMB : ARM_MODE_ARM;
}

/*
 * Most words of Arm code have no condition. Floating-point instructions look the same in both
 * instruction sets, and so do not count.
 */
static int votes_for_arm(const struct program *program, uint64_t address, uint64_t words)
{
    int votes = 0;

    for (uint64_t i = 0; i < words; i++) {
        const uint32_t top = program_word(program, address + i * WORD) >> 24;

        votes += top >> 4 != ALWAYS ? -1 : top < 0xec;
    }
    return votes;
}

/*
 * For the local functions of a stripped file, such as Debian's libc, which has code of both sets.
 * Data may follow the end of a function, so its start votes too; but an entry without a row may
 * cover many functions.
 */
static enum arm_mode mode_by_votes(const struct program *program, const struct exidx_entry *entry,
                                   uint64_t address, bool has_row)
{
    const uint64_t start = entry->start / WORD * WORD;
    const uint64_t first_words = min_u64((entry->end - start) / WORD, has_row ? WORDS_VOTING : 0);
    const int votes =
        votes_for_arm(program, address - (uint64_t)WORDS_VOTING / 4 * WORD, WORDS_VOTING) +
        votes_for_arm(program, start, first_words);

    if (abs(votes) < VOTES_MIN)
        return ARM_MODE_UNKNOWN;
    return votes > 0 ? ARM_MODE_ARM : ARM_MODE_THUMB;
}

enum arm_mode arm_mode_at(const struct program *program, const struct exidx_entry *entry,
                          uint64_t address, bool has_row)
{
    const enum arm_mode mode =
        address % WORD != 0 ? ARM_MODE_THUMB : mode_by_symbols(program, address);

    return mode != ARM_MODE_UNKNOWN ? mode : mode_by_votes(program, entry, address, has_row);
}
