#include "formats/binary/dwarf/exidx.h"

enum {
    WORD = 4,
    ENTRY_SIZE = 8,
    CANNOT_UNWIND = 1,
    OPCODES_MAX = 3 + 255 * WORD,
    FINISH = 0xb0,
};

/* In a word that holds opcodes. Without it, the word is an offset. */
#define COMPACT UINT32_C(0x80000000)

struct exidx_opcodes {
    uint8_t bytes[OPCODES_MAX];
    size_t count;
};

static uint32_t word_at(const struct cfi_section *index, size_t offset)
{
    return load_u32((const uint8_t *)index->bytes.data + offset, index->big_endian);
}

/* What the 31-bit offset at that place points to. */
static uint32_t target_at(const struct cfi_section *index, size_t offset)
{
    return (uint32_t)(index->address + offset + sign_extend(word_at(index, offset), 31));
}

static uint32_t start_of(const struct cfi_section *index, size_t place)
{
    return target_at(index, place * ENTRY_SIZE) & ~UINT32_C(1);
}

uint64_t exidx_first_long_entry(const struct cfi_section *index)
{
    uint64_t first = UINT64_MAX;

    for (size_t at = WORD; at + WORD <= index->bytes.length; at += ENTRY_SIZE)
        if (word_at(index, at) != CANNOT_UNWIND && !(word_at(index, at) & COMPACT))
            first = min_u64(first, target_at(index, at));
    return first;
}

bool exidx_find(const struct exidx_table *table, uint64_t address, struct exidx_entry *entry)
{
    const struct cfi_section *index = &table->index;
    const size_t count = index->bytes.length / ENTRY_SIZE;
    size_t low = 0;

    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (start_of(index, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0)
        *entry = (struct exidx_entry){start_of(index, low - 1),
                                      low < count ? start_of(index, low) : UINT64_MAX,
                                      (low - 1) * ENTRY_SIZE};
    return low > 0;
}

static void add_opcodes(struct exidx_opcodes *opcodes, uint32_t word, unsigned count)
{
    while (count-- > 0)
        opcodes->bytes[opcodes->count++] = (uint8_t)(word >> count * 8);
}

static bool gather_opcodes(const struct exidx_table *table, size_t offset,
                           struct exidx_opcodes *opcodes)
{
    const bool is_inline = word_at(&table->index, offset) & COMPACT;
    struct cursor words = cursor_over(
        is_inline ? span_of_bytes(table->index.bytes.data + offset, WORD) : table->entries.bytes,
        table->index.big_endian);
    unsigned more = 0;

    if (!is_inline)
        cursor_skip(&words, target_at(&table->index, offset) - table->entries.address);

    const uint32_t first = cursor_u32(&words);
    const unsigned personality = first >> 24 & 0x7f;

    if (!(first & COMPACT)) {
        /* A personality routine's address. Those of gcc and clang are followed by opcodes. */
        const uint32_t second = cursor_u32(&words);

        more = second >> 24;
        add_opcodes(opcodes, second, 3);
    } else if (personality > 2) {
        return false;
    } else {
        more = personality == 0 ? 0 : first >> 16 & 0xff;
        add_opcodes(opcodes, first, personality == 0 ? 3 : 2);
    }
    while (more-- > 0)
        add_opcodes(opcodes, cursor_u32(&words), WORD);
    return !words.overrun;
}

/* While opcodes run, the CFA is the virtual stack pointer, and offsets count from its register. */
static void pop(struct cfi_row *row, unsigned mask)
{
    for (unsigned column = 0; column <= ARM_PC; column++) {
        if (mask >> column & 1) {
            row->columns[column] =
                (struct cfi_rule){CFI_SAVED_AT_OFFSET, .offset = row->cfa.offset};
            row->cfa.offset += WORD;
        }
    }
}

/* One row cannot say that the stack pointer comes from a register after others were popped. */
static bool set_stack_pointer(struct cfi_row *row, unsigned source)
{
    for (unsigned column = 0; column <= ARM_PC; column++)
        if (row->columns[column].kind != CFI_SAME)
            return false;
    row->cfa = (struct cfi_rule){CFI_IS_REGISTER, .source = (uint8_t)source};
    return source != ARM_SP && source != ARM_PC;
}

static uint64_t count_bits(unsigned mask)
{
    uint64_t count = 0;

    for (; mask != 0; mask &= mask - 1)
        count++;
    return count;
}

/* The bytes that an opcode for floating-point or vector registers pops; 0 for any other opcode. */
static uint64_t coprocessor_bytes(unsigned opcode, struct cursor *code)
{
    if (opcode == 0xb3)
        return ((cursor_u8(code) & 15U) + 1) * 8 + WORD;
    if (opcode == 0xc6 || opcode == 0xc8 || opcode == 0xc9)
        return (uint64_t)((cursor_u8(code) & 15U) + 1) * 8;
    if (opcode == 0xc7)
        return count_bits(cursor_u8(code)) * WORD;
    if ((opcode & 0xf8) == 0xb8)
        return ((opcode & 7) + 1) * 8 + WORD;
    return (opcode & 0xe8) == 0xc0 ? ((opcode & 7) + 1) * 8 : 0;
}

static enum exidx_result run_opcode(unsigned opcode, struct cursor *code, struct cfi_row *row)
{
    if (opcode < 0x80) {
        const uint64_t bytes = (uint64_t)((opcode & 0x3f) + 1) * WORD;

        row->cfa.offset += opcode < 0x40 ? bytes : 0 - bytes;
    } else if (opcode < 0x90) {
        const unsigned mask = (opcode & 15) << 12 | (unsigned)cursor_u8(code) << 4;

        pop(row, mask);
        return mask == 0 ? EXIDX_CANNOT_UNWIND : EXIDX_ROW;
    } else if (opcode < 0xa0) {
        return set_stack_pointer(row, opcode & 15) ? EXIDX_ROW : EXIDX_CANNOT_UNWIND;
    } else if (opcode < 0xb0) {
        pop(row, ((2U << (opcode & 7)) - 1) << 4 | (opcode & 8 ? 1U << ARM_LR : 0));
    } else if (opcode == 0xb1) {
        pop(row, cursor_u8(code) & 15U);
    } else if (opcode == 0xb2) {
        row->cfa.offset += 0x204 + cursor_varint(code) * WORD;
    } else {
        const uint64_t bytes = coprocessor_bytes(opcode, code);

        row->cfa.offset += bytes;
        return bytes > 0 ? EXIDX_ROW : EXIDX_DAMAGED;
    }
    return EXIDX_ROW;
}

enum exidx_result exidx_row(const struct exidx_table *table, const struct exidx_entry *entry,
                            struct cfi_row *row)
{
    struct exidx_opcodes opcodes;
    enum exidx_result result = EXIDX_ROW;

    opcodes.count = 0;
    if (word_at(&table->index, entry->offset + WORD) == CANNOT_UNWIND)
        return EXIDX_CANNOT_UNWIND;
    if (!gather_opcodes(table, entry->offset + WORD, &opcodes))
        return EXIDX_DAMAGED;

    struct cursor code = cursor_over(span_of_bytes(opcodes.bytes, opcodes.count), false);

    *row = (struct cfi_row){.cfa = {CFI_IS_REGISTER, .source = ARM_SP}};
    while (result == EXIDX_ROW && code.left > 0 && *code.at != FINISH)
        result = run_opcode(cursor_u8(&code), &code, row);
    for (unsigned column = 0; column <= ARM_PC; column++)
        if (row->columns[column].kind == CFI_SAVED_AT_OFFSET)
            row->columns[column].offset -= row->cfa.offset;
    row->return_column = row->columns[ARM_PC].kind == CFI_SAME ? ARM_LR : ARM_PC;
    row->is_signal_frame = row->return_column == ARM_PC && row->columns[ARM_SP].kind != CFI_SAME;
    return code.overrun ? EXIDX_DAMAGED : result;
}
