/* Whether code of 32-bit Arm is in the Arm or the Thumb instruction set. A sample does not say. */
#ifndef UBT_UNWIND_ARM_MODE_H
#define UBT_UNWIND_ARM_MODE_H

#include "tools/ubt-unwind/program.h"

enum arm_mode {
    ARM_MODE_UNKNOWN,
    ARM_MODE_ARM,
    ARM_MODE_THUMB,
};

/* Reads the program's `mode_ranges` from the file that has its symbols, which may be itself. */
void arm_mode_read(struct program *program, struct binary *symbols);
/* `entry` covers the address, and `has_row` is whether it has a rule. */
enum arm_mode arm_mode_at(const struct program *program, const struct exidx_entry *entry,
                          uint64_t address, bool has_row);

#endif
