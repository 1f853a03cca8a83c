#include "formats/perf/session/registers.h"

#include "formats/binary/elf/identity.h"

/* What perf asks for. On x86-64 that leaves out ds, es, fs and gs, which the kernel refuses. */
#define X86_64_MASK UINT64_C(0xff0fff)
#define AARCH64_MASK UINT64_C(0x1ffffffff)
#define AARCH64_LR_MASK (UINT64_C(1) << AARCH64_LINK_REGISTER)
#define ARM_MASK UINT64_C(0xffff)

enum {
    ABI_32 = 1,
    /* In the tables below, which give the DWARF number of each of perf's registers. */
    PC = 64,
    UNUSED = 65,
    AARCH64_PC_BIT = 32,
    AARCH64_VG = 46,
};

static const uint8_t X86_64_NUMBERS[] = {0,  3,      2,      1,      4,      5,      6,      7,
                                         PC, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED,
                                         8,  9,      10,     11,     12,     13,     14,     15};

uint64_t perf_registers_for_unwinding(struct span machine)
{
    if (span_is(machine, "x86_64"))
        return X86_64_MASK;
    /* A 64-bit kernel is armv8l to a process with a 32-bit personality. */
    if (span_starts_with(machine, "aarch64") || span_starts_with(machine, "armv8"))
        return AARCH64_MASK;
    return span_starts_with(machine, "arm") ? ARM_MASK : 0;
}

/* A perf that was killed has not written the name of its machine. */
static uint16_t family_by_mask(uint64_t mask)
{
    if (mask == X86_64_MASK)
        return ELF_MACHINE_386;
    if (mask == ARM_MASK || mask == AARCH64_LR_MASK || (mask & AARCH64_MASK) == AARCH64_MASK)
        return ELF_MACHINE_ARM;
    return 0;
}

static uint16_t machine_of(uint16_t family, uint64_t abi)
{
    if (family == ELF_MACHINE_386 && abi != ABI_32)
        return ELF_MACHINE_X86_64;
    return family == ELF_MACHINE_ARM && abi != ABI_32 ? ELF_MACHINE_AARCH64 : family;
}

static unsigned number_of(uint32_t machine, uint64_t mask, unsigned bit)
{
    if (machine == ELF_MACHINE_X86_64)
        return bit < COUNT_OF(X86_64_NUMBERS) ? X86_64_NUMBERS[bit] : UNUSED;
    if (bit == AARCH64_PC_BIT)
        return PC;
    if (machine == ELF_MACHINE_AARCH64)
        return bit < AARCH64_PC_BIT || bit == AARCH64_VG ? bit : UNUSED;
    /* A 64-bit kernel gives the pc of a 32-bit task at its own place; older ones only there. */
    if (bit == 15)
        return mask >> AARCH64_PC_BIT & 1 ? UNUSED : PC;
    return bit < 15 ? bit : UNUSED;
}

void perf_stack_copy(const struct perf_event *event, const struct perf_sample *sample,
                     uint16_t family, bool big_endian, struct stack_copy *copy)
{
    const uint64_t mask = event->user_registers;
    struct cursor words = cursor_over(sample->registers, big_endian);
    const uint32_t machine =
        machine_of(family != 0 ? family : family_by_mask(mask), cursor_u64(&words));

    copy->machine = machine;
    copy->big_endian = big_endian;
    copy->is_full = sample->is_stack_full;
    copy->pc = copy->known = 0;
    copy->bytes = (struct span){0};
    if (machine != ELF_MACHINE_X86_64 && machine != ELF_MACHINE_AARCH64 &&
        machine != ELF_MACHINE_ARM)
        return;
    for (uint64_t left = mask; left != 0 && words.left > 0; left &= left - 1) {
        const unsigned number = number_of(machine, mask, lowest_bit(left));
        const uint64_t value = cursor_u64(&words);

        if (number == PC) {
            copy->pc = value;
        } else if (number != UNUSED) {
            copy->registers[number] = value;
            copy->known |= UINT64_C(1) << number;
        }
    }
    copy->bytes = sample->stack;
}

bool perf_link_register(const struct perf_event *event, const struct perf_sample *sample,
                        uint16_t family, bool big_endian, struct stack_copy *copy)
{
    perf_stack_copy(event, sample, family, big_endian, copy);
    copy->known &= AARCH64_LR_MASK;
    copy->is_full = false;
    return copy->machine == ELF_MACHINE_AARCH64 && copy->known != 0;
}
