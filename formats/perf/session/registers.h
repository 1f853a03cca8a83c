/* The user registers of a sample, which perf numbers in its own way on each processor. */
#ifndef UBT_PERF_SESSION_REGISTERS_H
#define UBT_PERF_SESSION_REGISTERS_H

#include "formats/perf/session/sample.h"

enum {
    AARCH64_LINK_REGISTER = 30 /* its number in DWARF and in perf */
};

/* The mask to ask of a kernel whose uname(1) gives this machine; 0 if it is not unwound. */
uint64_t perf_registers_for_unwinding(struct span machine);
/*
 * For a sample that has a stack copy. `family` is as in elf/identity.h, or 0 if the recording does
 * not say. For a machine that is not unwound, the copy gets neither registers nor bytes.
 */
void perf_stack_copy(const struct perf_event *event, const struct perf_sample *sample,
                     uint16_t family, bool big_endian, struct stack_copy *copy);
/*
 * On AArch64, perf record -g asks for the link register, since the chain lacks the caller of a
 * function that has no frame record. Gives a copy with only that register; false if there is none.
 */
bool perf_link_register(const struct perf_event *event, const struct perf_sample *sample,
                        uint16_t family, bool big_endian, struct stack_copy *copy);

#endif
