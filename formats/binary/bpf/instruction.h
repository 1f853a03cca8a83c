/* The few parts of a BPF instruction that linking reads or changes, in either byte order. */
#ifndef UBT_BINARY_BPF_INSTRUCTION_H
#define UBT_BINARY_BPF_INSTRUCTION_H

#include "common/base/bytes.h"

enum {
    BPF_INSTRUCTION_SIZE = 8
};

enum bpf_opcode {
    BPF_LOAD_WIDE = 0x18, /* takes the room of two instructions */
    BPF_CALL = 0x85,
    BPF_MOVE = 0xb7,
};

/* What the source register says of the operand. */
enum bpf_source {
    BPF_SOURCE_NUMBER = 0,
    BPF_SOURCE_FUNCTION = 1, /* in a call: not a helper of the kernel's */
    BPF_SOURCE_KERNEL_FUNCTION = 2,
    BPF_SOURCE_MAP = 1, /* in a wide load */
    BPF_SOURCE_VARIABLE = 2,
    BPF_SOURCE_KERNEL_SYMBOL = 3,
    BPF_SOURCE_CALLBACK = 4,
};

static inline unsigned bpf_source(const uint8_t *instruction, bool big_endian)
{
    return big_endian ? instruction[1] & 0xfU : (unsigned)instruction[1] >> 4;
}

static inline void bpf_set_source(uint8_t *instruction, enum bpf_source source, bool big_endian)
{
    instruction[1] = (uint8_t)(big_endian ? (instruction[1] & 0xf0U) | source
                                          : (instruction[1] & 0xfU) | (unsigned)source << 4);
}

/* With its sign extended, so that adding it can also subtract. */
static inline uint64_t bpf_operand(const uint8_t *instruction, bool big_endian)
{
    return sign_extend(load_u32(instruction + 4, big_endian), 32);
}

static inline void bpf_set_operand(uint8_t *instruction, uint32_t operand, bool big_endian)
{
    store_u32(instruction + 4, operand, big_endian);
}

static inline void bpf_set_wide(uint8_t *instruction, enum bpf_source source, uint64_t operand,
                                bool big_endian)
{
    bpf_set_source(instruction, source, big_endian);
    bpf_set_operand(instruction, (uint32_t)operand, big_endian);
    bpf_set_operand(instruction + BPF_INSTRUCTION_SIZE, (uint32_t)(operand >> 32), big_endian);
}

/* With register 0 as its destination. */
static inline void bpf_replace(uint8_t *instruction, enum bpf_opcode opcode, uint32_t operand,
                               bool big_endian)
{
    memset(instruction, 0, BPF_INSTRUCTION_SIZE);
    instruction[0] = (uint8_t)opcode;
    bpf_set_operand(instruction, operand, big_endian);
}

#endif
