#include "formats/binary/dwarf/cfi_row.h"

enum {
    /* Compilers nest one remembered state, and hand-written code a few. */
    STATES_MAX = 8,
    /* Bounds the time for one row. */
    INSTRUCTION_BYTES_MAX = 1 << 18,
};

enum cfi_opcode {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_ARGS_SIZE = 0x2e,
    /* These have an operand in their low bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_MASK = 0x3f,
};

struct cfi_program {
    const struct cfi_section *section;
    const struct cfi_cie *cie;
    struct cursor code;
    uint64_t location;
    struct cfi_row *row;
    struct cfi_row initial;
    struct cfi_row states[STATES_MAX];
    size_t state_count;
};

static struct cfi_rule take_expression(struct cfi_program *program, enum cfi_rule_kind kind)
{
    const struct span bytes = cursor_counted(&program->code);

    return (struct cfi_rule){(uint8_t)kind, .length = (uint32_t)bytes.length,
                             .expression = bytes.data};
}

static uint64_t take_factored(struct cfi_program *program, bool is_signed)
{
    return (is_signed ? cfi_take_signed(&program->code) : cursor_varint(&program->code)) *
           program->cie->data_factor;
}

/* CFI_COLUMNS stands for any register that has no column. */
static uint8_t take_register(struct cfi_program *program)
{
    return (uint8_t)min_u64(cursor_varint(&program->code), CFI_COLUMNS);
}

static struct cfi_rule take_rule(struct cfi_program *program, unsigned opcode, unsigned column)
{
    switch (opcode) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        return (struct cfi_rule){CFI_SAVED_AT_OFFSET,
                                 .offset = take_factored(program, opcode != CFA_OFFSET_EXTENDED)};
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        return (struct cfi_rule){CFI_IS_OFFSET,
                                 .offset = take_factored(program, opcode != CFA_VAL_OFFSET)};
    case CFA_RESTORE_EXTENDED:
        return program->initial.columns[column < CFI_COLUMNS ? column : 0];
    case CFA_UNDEFINED:
        return (struct cfi_rule){.kind = CFI_UNDEFINED};
    case CFA_REGISTER:
        return (struct cfi_rule){CFI_IS_REGISTER, .source = take_register(program)};
    case CFA_EXPRESSION:
        return take_expression(program, CFI_SAVED_AT_EXPRESSION);
    case CFA_VAL_EXPRESSION:
        return take_expression(program, CFI_IS_EXPRESSION);
    default:
        if (opcode != CFA_SAME_VALUE)
            cursor_set_error(&program->code);
        return (struct cfi_rule){.kind = CFI_SAME};
    }
}

static void set_rule(struct cfi_program *program, unsigned opcode, unsigned column)
{
    const struct cfi_rule rule = take_rule(program, opcode, column);

    if (column < CFI_COLUMNS)
        program->row->columns[column] = rule;
}

static void set_cfa(struct cfi_program *program, unsigned opcode)
{
    struct cfi_rule *cfa = &program->row->cfa;

    if (opcode == CFA_DEF_CFA_EXPRESSION) {
        *cfa = take_expression(program, CFI_IS_EXPRESSION);
        return;
    }
    if (cfa->kind != CFI_IS_REGISTER)
        *cfa = (struct cfi_rule){CFI_IS_REGISTER, .source = CFI_COLUMNS};
    if (opcode != CFA_DEF_CFA_OFFSET && opcode != CFA_DEF_CFA_OFFSET_SF)
        cfa->source = take_register(program);
    if (opcode == CFA_DEF_CFA || opcode == CFA_DEF_CFA_OFFSET)
        cfa->offset = cursor_varint(&program->code);
    else if (opcode != CFA_DEF_CFA_REGISTER)
        cfa->offset = take_factored(program, true);
}

static void move_state(struct cfi_program *program, bool remembers)
{
    if (program->state_count == (remembers ? STATES_MAX : 0))
        cursor_set_error(&program->code);
    else if (remembers)
        program->states[program->state_count++] = *program->row;
    else
        *program->row = program->states[--program->state_count];
}

static void advance(struct cfi_program *program, uint64_t delta)
{
    program->location = add_saturating(program->location, delta * program->cie->code_factor);
}

static void run_extended(struct cfi_program *program, unsigned opcode)
{
    switch (opcode) {
    /* The unwinder strips pointer authentication from every return address, signed or not. */
    case CFA_NEGATE_RA_STATE:
    case CFA_NEGATE_RA_STATE_WITH_PC:
    case CFA_NOP:
        break;
    case CFA_SET_LOC:
        program->location =
            cfi_take_address(&program->code, program->section, program->cie->encoding);
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        advance(program, cursor_sized(&program->code, (size_t)1 << (opcode - CFA_ADVANCE_LOC1)));
        break;
    case CFA_REMEMBER_STATE:
    case CFA_RESTORE_STATE:
        move_state(program, opcode == CFA_REMEMBER_STATE);
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
    case CFA_DEF_CFA_EXPRESSION:
        set_cfa(program, opcode);
        break;
    case CFA_ARGS_SIZE:
        cursor_varint(&program->code);
        break;
    default:
        set_rule(program, opcode, take_register(program));
    }
}

static bool run(struct cfi_program *program, struct span instructions, uint64_t address)
{
    program->code = cursor_over(instructions, program->section->big_endian);
    while (program->code.left > 0 && program->location <= address) {
        const unsigned byte = cursor_u8(&program->code);
        const unsigned operand = byte & CFA_OPERAND_MASK;

        if (instructions.length - program->code.left > INSTRUCTION_BYTES_MAX)
            return false;
        if (byte >= CFA_RESTORE)
            set_rule(program, CFA_RESTORE_EXTENDED, operand);
        else if (byte >= CFA_OFFSET)
            set_rule(program, CFA_OFFSET_EXTENDED, operand);
        else if (byte >= CFA_ADVANCE_LOC)
            advance(program, operand);
        else
            run_extended(program, byte);
    }
    return !program->code.overrun;
}

bool cfi_row_at(const struct cfi_section *section, const struct cfi_fde *fde, uint64_t address,
                struct cfi_row *row)
{
    struct cfi_program program;

    if (fde->cie.return_column >= CFI_COLUMNS)
        return false;
    *row = (struct cfi_row){.function_end = fde->end,
                            .return_column = (uint8_t)fde->cie.return_column,
                            .is_signal_frame = fde->cie.is_signal_frame};
    program.section = section;
    program.cie = &fde->cie;
    program.location = fde->start;
    program.row = row;
    program.initial = *row;
    program.state_count = 0;
    if (!run(&program, fde->cie.instructions, address))
        return false;
    program.initial = *row;
    return run(&program, fde->instructions, address) &&
           (row->cfa.kind != CFI_SAME || row->columns[row->return_column].kind == CFI_UNDEFINED);
}
