/* Evaluates the DWARF expressions of call frame information. */
#ifndef UBT_BINARY_DWARF_EXPRESSION_H
#define UBT_BINARY_DWARF_EXPRESSION_H

#include "formats/binary/dwarf/cfi_row.h"

struct register_set {
    uint64_t known; /* a bit for each that has a value */
    uint64_t values[CFI_COLUMNS];
};

/* All that is known of a thread's memory. */
struct stack_memory {
    struct span bytes;
    uint64_t address;
    size_t word_size;
    bool big_endian;
};

enum value_status {
    VALUE_KNOWN,
    VALUE_ABOVE_MEMORY,
    VALUE_BELOW_MEMORY,
    VALUE_LACKS_REGISTER,
    VALUE_INVALID, /* the expression is damaged, loops, or has an operation that is not known */
};

static inline enum value_status register_value(const struct register_set *registers,
                                               uint64_t number, uint64_t *value)
{
    if (number >= CFI_COLUMNS || !(registers->known >> number & 1))
        return VALUE_LACKS_REGISTER;
    *value = registers->values[number];
    return VALUE_KNOWN;
}

/* `size` is 1, 2, 4 or 8. */
static inline enum value_status memory_value(const struct stack_memory *memory, uint64_t address,
                                             size_t size, uint64_t *value)
{
    if (address < memory->address)
        return VALUE_BELOW_MEMORY;
    if (memory->bytes.length < size || address - memory->address > memory->bytes.length - size)
        return VALUE_ABOVE_MEMORY;
    *value = load_sized((const uint8_t *)memory->bytes.data + (address - memory->address), size,
                        memory->big_endian);
    return VALUE_KNOWN;
}

/* `first`, unless it is NULL, starts on the expression's stack. */
enum value_status expression_evaluate(struct span expression, const struct register_set *registers,
                                      const struct stack_memory *memory, const uint64_t *first,
                                      uint64_t *value);

#endif
