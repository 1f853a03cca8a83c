/* The machines that are unwound. */
#ifndef UBT_UNWIND_MACHINE_H
#define UBT_UNWIND_MACHINE_H

#include "formats/binary/dwarf/cfi_row.h"

enum {
    NO_REGISTER = CFI_COLUMNS
};

struct machine {
    uint32_t id;
    uint8_t word_size;
    uint8_t sp, fp, lr, pc; /* DWARF numbers */
    int8_t saved_fp;        /* the place of the caller's frame pointer, in words from this one's */
};

/* By its number in an ELF header. NULL for any other. */
const struct machine *machine_of(uint32_t id);

#endif
