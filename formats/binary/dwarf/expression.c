#include "formats/binary/dwarf/expression.h"

enum {
    STACK_SIZE = 32,
    STEPS_MAX = 128,
};

enum expression_opcode {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONST2U = 0x0a,
    OP_CONST4U = 0x0c,
    OP_CONST8U = 0x0e,
    OP_CONST8S,
    OP_CONSTU,
    OP_CONSTS,
    OP_DUP,
    OP_DROP,
    OP_OVER,
    OP_PICK,
    OP_SWAP,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_NEG,
    OP_NOT,
    OP_OR,
    OP_PLUS,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_SHR,
    OP_XOR = 0x27,
    OP_BRA,
    OP_EQ,
    OP_GE,
    OP_GT,
    OP_LE,
    OP_LT,
    OP_NE,
    OP_SKIP,
    OP_LIT0,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96,
};

struct evaluation {
    struct span expression;
    const struct register_set *registers;
    const struct stack_memory *memory;
    struct cursor code; /* anything invalid sets its error */
    enum value_status status;
    uint64_t stack[STACK_SIZE];
    size_t depth;
};

static void push(struct evaluation *state, uint64_t value)
{
    if (state->depth == STACK_SIZE)
        cursor_set_error(&state->code);
    else
        state->stack[state->depth++] = state->memory->word_size == 4 ? (uint32_t)value : value;
}

static uint64_t pick(struct evaluation *state, size_t place)
{
    if (place < state->depth)
        return state->stack[state->depth - 1 - place];
    cursor_set_error(&state->code);
    return 0;
}

static uint64_t pop(struct evaluation *state)
{
    const uint64_t value = pick(state, 0);

    state->depth -= state->depth > 0;
    return value;
}

static void push_register(struct evaluation *state, uint64_t number)
{
    uint64_t value = 0;

    state->status = register_value(state->registers, number, &value);
    push(state, value + cfi_take_signed(&state->code));
}

static void push_memory(struct evaluation *state, size_t size)
{
    uint64_t value = 0;

    if (size == 1 || size == 2 || size == 4 || size == 8)
        state->status = memory_value(state->memory, pop(state), size, &value);
    else
        cursor_set_error(&state->code);
    push(state, value);
}

static void jump(struct evaluation *state, bool is_taken)
{
    const uint64_t distance = sign_extend(cursor_u16(&state->code), 16);
    const uint64_t target = state->expression.length - state->code.left + distance;

    if (is_taken && !state->code.overrun) {
        state->code = cursor_over(state->expression, state->memory->big_endian);
        cursor_skip(&state->code, target);
    }
}

static uint64_t combine(struct evaluation *state, unsigned opcode, uint64_t a, uint64_t b)
{
    const uint64_t sign = UINT64_C(1) << (state->memory->word_size * 8 - 1);

    switch (opcode) {
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_PLUS:
        return a + b;
    case OP_MINUS:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_SHL:
        return b < 64 ? a << b : 0;
    case OP_SHR:
        return b < 64 ? a >> b : 0;
    case OP_EQ:
    case OP_NE:
        return (a == b) == (opcode == OP_EQ);
    case OP_LT:
    case OP_GE:
        return ((a ^ sign) < (b ^ sign)) == (opcode == OP_LT);
    case OP_GT:
    case OP_LE:
        return ((a ^ sign) > (b ^ sign)) == (opcode == OP_GT);
    default:
        cursor_set_error(&state->code);
        return 0;
    }
}

static void run_binary(struct evaluation *state, unsigned opcode)
{
    const uint64_t b = pop(state);
    const uint64_t a = pop(state);

    if (opcode == OP_SWAP)
        push(state, b);
    push(state, opcode == OP_SWAP ? a : combine(state, opcode, a, b));
}

static void run_operation(struct evaluation *state, unsigned opcode)
{
    struct cursor *code = &state->code;

    if (opcode >= OP_LIT0 && opcode <= OP_LIT31) {
        push(state, opcode - OP_LIT0);
    } else if ((opcode >= OP_BREG0 && opcode <= OP_BREG31) || opcode == OP_BREGX) {
        push_register(state, opcode == OP_BREGX ? cursor_varint(code) : opcode - OP_BREG0);
    } else if (opcode >= OP_CONST1U && opcode <= OP_CONST8S) {
        const unsigned size = opcode < OP_CONST2U   ? 1
                              : opcode < OP_CONST4U ? 2
                              : opcode < OP_CONST8U ? 4
                                                    : 8;
        const uint64_t value = cursor_sized(code, size);

        push(state, opcode & 1 ? sign_extend(value, size * 8) : value);
    } else if (opcode == OP_CONSTU || opcode == OP_CONSTS) {
        push(state, opcode == OP_CONSTU ? cursor_varint(code) : cfi_take_signed(code));
    } else if (opcode == OP_DEREF || opcode == OP_DEREF_SIZE) {
        push_memory(state, opcode == OP_DEREF ? state->memory->word_size : cursor_u8(code));
    } else if (opcode == OP_DUP || opcode == OP_OVER || opcode == OP_PICK) {
        push(state, pick(state, opcode == OP_PICK ? cursor_u8(code) : opcode == OP_OVER));
    } else if (opcode == OP_DROP) {
        pop(state);
    } else if (opcode == OP_NEG || opcode == OP_NOT) {
        push(state, ~pop(state) + (opcode == OP_NEG));
    } else if (opcode == OP_PLUS_UCONST) {
        const uint64_t value = pop(state);

        push(state, value + cursor_varint(code));
    } else if (opcode == OP_SKIP || opcode == OP_BRA) {
        jump(state, opcode == OP_SKIP || pop(state) != 0);
    } else if (opcode != OP_NOP) {
        run_binary(state, opcode);
    }
}

enum value_status expression_evaluate(struct span expression, const struct register_set *registers,
                                      const struct stack_memory *memory, const uint64_t *first,
                                      uint64_t *value)
{
    struct evaluation state = {expression, registers, memory,
                               .code = cursor_over(expression, memory->big_endian)};

    if (first)
        push(&state, *first);
    for (size_t steps = 0; state.code.left > 0 && state.status == VALUE_KNOWN; steps++) {
        if (steps == STEPS_MAX)
            return VALUE_INVALID;
        run_operation(&state, cursor_u8(&state.code));
    }
    *value = pop(&state);
    return state.code.overrun ? VALUE_INVALID : state.status;
}
