#include "tools/ubt-unwind/arm_scan.h"

#include "tools/ubt-unwind/arm_mode.h"

enum {
    WORD = 4,
    STEPS_MAX = 256,
    THUMB_FP = 7,
    ALWAYS = 0xe, /* the condition of most Arm instructions */
};

enum scan_status {
    SCAN_CONTINUES,
    SCAN_IN_BODY, /* at a call, or at what cannot be followed */
    SCAN_RETURNS,
};

/* A register's value at the first instruction, plus an offset. */
struct symbolic {
    uint8_t source;
    uint64_t offset;
};

struct arm_scan {
    const struct exidx_entry *entry;
    uint64_t next; /* the address of the next instruction */
    struct symbolic sp, fp;
    unsigned pushed; /* registers that still hold the caller's values at the first instruction */
    unsigned popped;
    struct symbolic slots[ARM_PC + 1]; /* where those were popped from */
};

static struct symbolic plus(struct symbolic value, uint64_t offset)
{
    return (struct symbolic){value.source, value.offset + offset};
}

static enum scan_status set(struct symbolic *target, struct symbolic value, uint64_t offset)
{
    *target = plus(value, offset);
    return SCAN_CONTINUES;
}

static enum scan_status push(struct arm_scan *scan, unsigned mask)
{
    scan->pushed |= mask & ~scan->popped;
    for (; mask != 0; mask &= mask - 1)
        scan->sp.offset -= WORD;
    return SCAN_CONTINUES;
}

static enum scan_status pop(struct arm_scan *scan, unsigned mask)
{
    for (unsigned column = 0; column <= ARM_PC; column++) {
        const unsigned saved = column == ARM_PC ? ARM_LR : column;

        if (!(mask >> column & 1))
            continue;
        if (!((scan->pushed | scan->popped) >> saved & 1)) {
            scan->popped |= 1U << saved;
            scan->slots[saved] = scan->sp;
        }
        scan->sp.offset += WORD;
    }
    return mask >> ARM_PC & 1 ? SCAN_RETURNS : SCAN_CONTINUES;
}

/* A jump out of the entry is a tail call, which leaves the stack as a return does. */
static enum scan_status jump(struct arm_scan *scan, uint64_t target)
{
    scan->next = (uint32_t)target;
    return scan->entry->start <= scan->next && scan->next < scan->entry->end ? SCAN_CONTINUES
                                                                             : SCAN_RETURNS;
}

/* bx: through another register than lr it is a tail call only once the frame has been popped. */
static enum scan_status jump_through(const struct arm_scan *scan, unsigned source)
{
    return source == ARM_LR || scan->popped >> ARM_LR & 1 ? SCAN_RETURNS : SCAN_IN_BODY;
}

/* bl or blx. The first half is 0 for an instruction of two bytes. */
static bool is_thumb_call(uint32_t first_half, uint32_t second_half)
{
    return ((first_half & 0xf800) == 0xf000 && (second_half & 0xc000) == 0xc000) ||
           (first_half == 0 && (second_half & 0xff87) == 0x4780);
}

static bool is_arm_call(uint32_t word)
{
    return (word & 0x0f000000) == 0x0b000000 || (word & 0xfe000000) == 0xfa000000 ||
           (word & 0x0ffffff0) == 0x012fff30;
}

static uint32_t rotate_right(uint32_t value, unsigned bits)
{
    return value >> bits | value << (32 - bits) % 32;
}

static enum scan_status step_thumb_short(struct arm_scan *scan, uint32_t code)
{
    const unsigned low = code & 0xff;

    if ((code & 0xfe00) == 0xb400)
        return push(scan, low | (code & 0x100 ? 1U << ARM_LR : 0));
    if ((code & 0xfe00) == 0xbc00)
        return pop(scan, low | (code & 0x100 ? 1U << ARM_PC : 0));
    if ((code & 0xff00) == 0xb000) /* add or sub sp, #n */
        return set(&scan->sp, scan->sp, (low & 0x80 ? 0 - (uint64_t)(low & 0x7f) : low) * WORD);
    if ((code & 0xff00) == 0xaf00 || code == 0x466f) /* add r7, sp, #n; mov r7, sp */
        return set(&scan->fp, scan->sp, code == 0x466f ? 0 : low * WORD);
    if ((code & 0xff00) == 0x3700) /* adds r7, #n */
        return set(&scan->fp, scan->fp, low);
    if (code == 0x46bd) /* mov sp, r7 */
        return set(&scan->sp, scan->fp, 0);
    if ((code & 0xf800) == 0xe000)
        return jump(scan, scan->next + 2 + sign_extend(code, 11) * 2);
    if ((code & 0xff87) == 0x4700)
        return jump_through(scan, code >> 3 & 15);
    /* The second is any other add or mov to sp or pc. */
    return is_thumb_call(0, code) || (code & 0xfd85) == 0x4485 ? SCAN_IN_BODY : SCAN_CONTINUES;
}

/* add or sub of a constant, in either of the long forms. */
static enum scan_status step_thumb_sum(struct arm_scan *scan, uint32_t first, uint32_t second)
{
    const unsigned source = first & 15;
    const unsigned target = second >> 8 & 15;
    const uint32_t field = (first & 0x400) << 1 | (second & 0x7000) >> 4 | (second & 0xff);
    const uint64_t size =
        first & 0x200 || field < 0x400 ? field : rotate_right(0x80 | (field & 0x7f), field >> 7);

    if ((source != ARM_SP && source != THUMB_FP) || (target != ARM_SP && target != THUMB_FP))
        return SCAN_CONTINUES;
    return set(target == ARM_SP ? &scan->sp : &scan->fp, source == ARM_SP ? scan->sp : scan->fp,
               first & 0xa0 ? 0 - size : size);
}

static uint64_t thumb_jump_distance(uint32_t first, uint32_t second)
{
    const uint32_t sign = first >> 10 & 1;
    const uint32_t high = ((second >> 12 & 2) | (second >> 11 & 1)) ^ (sign ? 0 : 3);

    return sign_extend(sign << 24 | high << 22 | (first & 0x3ff) << 12 | (second & 0x7ff) << 1, 25);
}

static enum scan_status step_thumb_long(struct arm_scan *scan, uint32_t first, uint32_t second)
{
    const uint64_t words = (uint64_t)(second & 0xff) * WORD;

    if (first == 0xe92d || first == 0xe8bd)
        return (first == 0xe92d ? push : pop)(scan, second);
    if (first == 0xf84d && (second & 0xfff) == 0xd04) /* str r, [sp, #-4]! */
        return push(scan, 1U << (second >> 12));
    if (first == 0xf85d && (second & 0xfff) == 0xb04) /* ldr r, [sp], #4 */
        return pop(scan, 1U << (second >> 12));
    if ((first & 0xffbf) == 0xed2d || first == 0xe96d) /* vpush; strd r, r, [sp, #-n]! */
        return set(&scan->sp, scan->sp, 0 - words);
    if ((first & 0xffbf) == 0xecbd || first == 0xe8fd) /* vpop; ldrd r, r, [sp], #n */
        return set(&scan->sp, scan->sp, words);
    if (second < 0x8000 && ((first & 0xfbe0) == 0xf100 || (first & 0xfbe0) == 0xf1a0 ||
                            (first & 0xfbf0) == 0xf200 || (first & 0xfbf0) == 0xf2a0))
        return step_thumb_sum(scan, first, second);
    if ((first & 0xf800) == 0xf000 && (second & 0xd000) == 0x9000)
        return jump(scan, scan->next + thumb_jump_distance(first, second));
    /* The second is a jump through a table. */
    return is_thumb_call(first, second) || first == 0xe8df ? SCAN_IN_BODY : SCAN_CONTINUES;
}

static enum scan_status step_thumb(struct arm_scan *scan, uint32_t word)
{
    const bool is_long = (word & 0xffff) >= 0xe800;

    scan->next += is_long ? WORD : 2;
    return is_long ? step_thumb_long(scan, word & 0xffff, word >> 16)
                   : step_thumb_short(scan, word & 0xffff);
}

/* An instruction with a condition counts as run, as the rest of its epilogue has the same. */
static enum scan_status step_arm(struct arm_scan *scan, uint32_t word)
{
    const uint32_t code = word & 0x0fffffff;
    const unsigned source = code >> 16 & 15;
    const unsigned target = code >> 12 & 15;
    const bool is_sum = code >> 20 == 0x28 || code >> 20 == 0x24;
    const uint64_t size = rotate_right(code & 0xff, (code >> 8 & 15) * 2);

    scan->next += WORD;
    if (is_arm_call(word) || word >> 28 > ALWAYS)
        return is_arm_call(word) ? SCAN_IN_BODY : SCAN_CONTINUES;
    if (code >> 16 == 0x92d || code >> 16 == 0x8bd)
        return (code >> 16 == 0x92d ? push : pop)(scan, code & 0xffff);
    if ((code & 0xfff0fff) == 0x52d0004 || (code & 0xfff0fff) == 0x49d0004) /* of one register */
        return (code >> 16 == 0x52d ? push : pop)(scan, 1U << target);
    if ((code & 0xfbf0e00) == 0xd2d0a00 || (code & 0xfbf0e00) == 0xcbd0a00) /* vpush, vpop */
        return set(&scan->sp, scan->sp,
                   (code >> 24 == 0xd ? 0 - (uint64_t)(code & 0xff) : code & 0xff) * WORD);
    if ((code & 0xfff00f0) == 0x16d00f0) /* strd r, r, [sp, #-n]! */
        return set(&scan->sp, scan->sp, 0 - (uint64_t)((code >> 4 & 0xf0) | (code & 15)));
    if (is_sum && (source == ARM_SP || source == ARM_FP) && (target == ARM_SP || target == ARM_FP))
        return set(target == ARM_SP ? &scan->sp : &scan->fp, source == ARM_SP ? scan->sp : scan->fp,
                   code >> 20 == 0x24 ? 0 - size : size);
    if (code == 0x1a0b00d || code == 0x1a0d00b) /* mov between fp and sp */
        return code == 0x1a0b00d ? set(&scan->fp, scan->sp, 0) : set(&scan->sp, scan->fp, 0);
    if (code >> 4 == 0x12fff1 || code >> 4 == 0x1a0f00) /* bx; mov pc */
        return jump_through(scan, code & 15);
    if (word >> 24 == 0xea)
        return jump(scan, scan->next + WORD + sign_extend(code, 24) * WORD);
    /* Any other sum or load that sets sp or pc. */
    return code >> 27 == 0 && (target == ARM_SP || target == ARM_PC) && code >> 16 != 0x320
               ? SCAN_IN_BODY
               : SCAN_CONTINUES;
}

static void set_cfa(struct cfi_row *row, struct symbolic value)
{
    row->cfa = (struct cfi_rule){CFI_IS_REGISTER, value.source, .offset = value.offset};
}

bool arm_scan_row(struct program *program, const struct exidx_entry *entry, uint64_t address,
                  bool has_row, struct cfi_row *row)
{
    const enum arm_mode mode = arm_mode_at(program, entry, address, has_row);
    const bool in_thumb = mode == ARM_MODE_THUMB;
    const uint8_t fp = in_thumb ? THUMB_FP : ARM_FP;
    struct arm_scan scan = {entry, address, .sp = {ARM_SP, 0}, .fp = {fp, 0}};
    enum scan_status status = SCAN_CONTINUES;

    if (mode == ARM_MODE_UNKNOWN)
        return false;
    for (size_t steps = 0; status == SCAN_CONTINUES && steps < STEPS_MAX && scan.next < entry->end;
         steps++)
        status = (in_thumb ? step_thumb : step_arm)(&scan, program_word(program, scan.next));
    if (status == SCAN_RETURNS) {
        *row = (struct cfi_row){.return_column = ARM_LR};
        set_cfa(row, scan.sp);
    } else if (!has_row) {
        return false;
    } else if (row->cfa.source == ARM_SP || row->cfa.source == fp) {
        set_cfa(row, plus(row->cfa.source == fp ? scan.fp : scan.sp, row->cfa.offset));
    }
    for (unsigned column = 0; column < ARM_PC; column++) {
        const struct symbolic slot = scan.slots[column];

        if (scan.pushed >> column & 1)
            row->columns[column] = (struct cfi_rule){.kind = CFI_SAME};
        else if (scan.popped >> column & 1 && slot.source == row->cfa.source)
            row->columns[column] =
                (struct cfi_rule){CFI_SAVED_AT_OFFSET, .offset = slot.offset - row->cfa.offset};
    }
    return true;
}
