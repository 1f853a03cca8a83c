/* Which addresses in code a call could return to, judged by the bytes before them. */
#ifndef UBT_BINARY_ELF_CALLS_H
#define UBT_BINARY_ELF_CALLS_H

#include "formats/binary/elf/contents.h"

struct elf_call {
    bool may_be_indirect;
    bool may_be_direct;
    uint64_t target; /* of a direct one */
};

/*
 * Finds every call on x86, AArch64, Arm and RISC-V, but may give false positives. On other machines
 * it finds none.
 */
struct elf_call elf_call_before(uint16_t machine, const struct elf_contents *code,
                                uint64_t address);

#endif
