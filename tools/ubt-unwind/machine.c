#include "tools/ubt-unwind/machine.h"

#include "formats/binary/dwarf/exidx.h"
#include "formats/binary/elf/elf.h"
#include "formats/perf/session/registers.h"

static const struct machine MACHINES[] = {
    {ELF_MACHINE_X86_64, 8, 7, 6, NO_REGISTER, 16, 0},
    {ELF_MACHINE_AARCH64, 8, 31, 29, AARCH64_LINK_REGISTER, 32, 0},
    {ELF_MACHINE_ARM, 4, ARM_SP, ARM_FP, ARM_LR, ARM_PC, -1},
};

const struct machine *machine_of(uint32_t id)
{
    for (size_t i = 0; i < COUNT_OF(MACHINES); i++)
        if (MACHINES[i].id == id)
            return &MACHINES[i];
    return NULL;
}
