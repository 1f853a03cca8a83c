/*
 * .ARM.exidx is right only where a function makes a call. For any other instruction, this follows
 * the code on to the next call or return, and allows for what it does to the stack on the way.
 */
#ifndef UBT_UNWIND_ARM_SCAN_H
#define UBT_UNWIND_ARM_SCAN_H

#include "tools/ubt-unwind/program.h"

/*
 * Changes the entry's row into that of `address`. With `has_row` false the entry has none, and then
 * there is a result only if the code returns before it calls. There is none if the instruction
 * set is unknown.
 */
bool arm_scan_row(struct program *program, const struct exidx_entry *entry, uint64_t address,
                  bool has_row, struct cfi_row *row);

#endif
