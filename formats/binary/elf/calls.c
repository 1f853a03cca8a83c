#include "formats/binary/elf/calls.h"

enum {
    X86_INDIRECT_CALL_SIZE_MAX = 7
};

/* Instructions are little-endian, whatever the data is. 0 outside the code. */
static uint32_t bytes_at(const struct elf_contents *code, uint64_t address, size_t size)
{
    struct cursor cursor = cursor_over(code->bytes, false);

    cursor_skip(&cursor, address - code->address);
    return (uint32_t)cursor_sized(&cursor, size);
}

static struct elf_call direct(uint64_t target)
{
    return (struct elf_call){.may_be_direct = true, .target = target};
}

/* Of an instruction with an opcode of one byte, a ModRM byte and perhaps a SIB byte. */
static unsigned x86_size(uint32_t modrm, uint32_t sib)
{
    const uint32_t mode = modrm >> 6;
    const bool has_sib = mode != 3 && (modrm & 7) == 4;
    const bool has_long_offset = mode == 2 || (mode == 0 && ((has_sib ? sib : modrm) & 7) == 5);

    return 2U + has_sib + (mode == 1) + (has_long_offset ? 4 : 0);
}

static struct elf_call decode_x86(const struct elf_contents *code, uint64_t address)
{
    struct elf_call call = {0};

    if (bytes_at(code, address - 5, 1) == 0xe8)
        call = direct(address + sign_extend(bytes_at(code, address - 4, 4), 32));
    for (unsigned size = 2; size <= X86_INDIRECT_CALL_SIZE_MAX; size++) {
        const uint32_t start = bytes_at(code, address - size, 2);

        call.may_be_indirect |= (start & 0x38ff) == 0x10ff &&
                                x86_size(start >> 8, bytes_at(code, address - size + 2, 1)) == size;
    }
    return call;
}

static struct elf_call decode_aarch64(const struct elf_contents *code, uint64_t address)
{
    const uint32_t last = address % 4 == 0 ? bytes_at(code, address - 4, 4) : 0;

    if (last >> 26 == 0x25) /* bl */
        return direct(address - 4 + (sign_extend(last, 26) << 2));
    /* blr, with or without authentication */
    return (struct elf_call){.may_be_indirect = (last & 0xfefff000) == 0xd63f0000};
}

static uint64_t thumb_distance(uint32_t first, uint32_t second)
{
    const uint32_t sign = first >> 10 & 1;
    const uint32_t upper = (~(second >> 13 ^ sign) & 1) << 1 | (~(second >> 11 ^ sign) & 1);

    return sign_extend(sign << 24 | upper << 22 | (first & 0x3ff) << 12 | (second & 0x7ff) << 1,
                       25);
}

/* The code may be Arm or Thumb. */
static struct elf_call decode_arm(const struct elf_contents *code, uint64_t address)
{
    const uint32_t last = address % 2 == 0 ? bytes_at(code, address - 4, 4) : 0;
    const uint32_t word = address % 4 == 0 ? last : 0;
    struct elf_call call = {0};

    if ((last & 0xc000f800) == 0xc000f000) /* Thumb's bl and blx */
        call = direct((last >> 28 & 1 ? address : address & ~UINT64_C(3)) +
                      thumb_distance(last & 0xffff, last >> 16));
    else if (word >> 25 == 0x7d) /* blx */
        call = direct(address + 4 + (sign_extend(word, 24) << 2) + (word >> 23 & 2));
    else if ((word >> 24 & 0xf) == 0xb) /* bl */
        call = direct(address + 4 + (sign_extend(word, 24) << 2));
    /* blx with a register, in both sets; or mov lr, pc before a jump */
    call.may_be_indirect = (last >> 16 & 0xff87) == 0x4780 || (word & 0x0ffffff0) == 0x012fff30 ||
                           (word && (bytes_at(code, address - 8, 4) & 0x0fffffff) == 0x01a0e00f);
    return call;
}

static uint64_t riscv_distance(uint32_t jal)
{
    return sign_extend(
        (jal >> 31) << 20 | (jal & 0xff000) | (jal >> 20 & 1) << 11 | (jal >> 21 & 0x3ff) << 1, 21);
}

static struct elf_call decode_riscv(const struct elf_contents *code, uint64_t address)
{
    const uint32_t last = address % 2 == 0 ? bytes_at(code, address - 4, 4) : 0;
    const uint32_t before = bytes_at(code, address - 8, 4);

    if ((last & 0xfff) == 0x0ef) /* jal ra */
        return direct(address - 4 + riscv_distance(last));
    if ((last & 0xfffff) == 0x080e7 && (before & 0xfff) == 0x097) /* auipc ra; jalr ra */
        return direct(address - 8 + sign_extend(before & 0xfffff000, 32) +
                      sign_extend(last >> 20, 12));
    /* jalr ra, c.jalr, or c.jal, whose target is not worked out */
    return (struct elf_call){.may_be_indirect = (last & 0x7fff) == 0x00e7 ||
                                                (last >> 16 & 0xf07f) == 0x9002 ||
                                                (last >> 16 & 0xe003) == 0x2001};
}

struct elf_call elf_call_before(uint16_t machine, const struct elf_contents *code, uint64_t address)
{
    switch (machine) {
    case ELF_MACHINE_386:
    case ELF_MACHINE_X86_64:
        return decode_x86(code, address);
    case ELF_MACHINE_AARCH64:
        return decode_aarch64(code, address);
    case ELF_MACHINE_ARM:
        return decode_arm(code, address);
    case ELF_MACHINE_RISCV:
        return decode_riscv(code, address);
    default:
        return (struct elf_call){0};
    }
}
