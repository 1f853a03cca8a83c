/* One row of U-Boot's `md`, "ADDRESS: WORD...  ASCII", among whatever else is on a line. */
#ifndef UBT_UBOOT_MD_ROW_H
#define UBT_UBOOT_MD_ROW_H

#include "common/io/output.h"

enum {
    ROW_SIZE = 16
};

/* What the ASCII column says of the words. */
enum column_match {
    COLUMN_UNCLEAR, /* missing, or not whole */
    COLUMN_DISAGREES,
    COLUMN_AGREES, /* in either byte order */
    COLUMN_LITTLE,
    COLUMN_BIG,
};

struct md_row {
    uint64_t address;
    uint8_t bytes[ROW_SIZE]; /* as printed: each word's most significant byte first */
    uint8_t size;
    uint8_t width;  /* of a word */
    uint8_t digits; /* of the address */
    uint8_t column; /* enum column_match */
    bool isolated;  /* adjoins neither neighbour in memory, and is not a command's only row */
};

static inline uint64_t row_end(const struct md_row *row)
{
    return row->address + row->size;
}

static inline uint8_t row_byte(const struct md_row *row, size_t index, bool big_endian)
{
    return row->bytes[big_endian ? index : index ^ (row->width - 1U)];
}

/* Takes the next whole row, and what precedes it, off a clean line. Garbled ones are passed by. */
bool row_take(struct span *line, struct md_row *row);

#endif
