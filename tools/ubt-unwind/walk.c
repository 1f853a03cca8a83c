#include "tools/ubt-unwind/walk.h"

#include "common/base/sorted.h"
#include "formats/binary/dwarf/expression.h"
#include "tools/ubt-unwind/machine.h"
#include "tools/ubt-unwind/python.h"

enum {
    /* How far into a function without a rule an instruction is still taken to be in it. */
    LEAF_SIZE_MAX = 4096,
    /* More than the kernel puts on the stack for a signal. */
    SIGNAL_FRAME_MAX = 64 << 10,
    /* In AArch64's signal frame: x0 to x30, sp and pc; and the first of its extensions. */
    AARCH64_SAVED_REGISTERS = 312,
    AARCH64_SAVED_COUNT = 32,
    AARCH64_EXTENSIONS = 592,
    AARCH64_FPSIMD_MAGIC = 0x46508001,
};

struct walk {
    struct locations *locations;
    const struct thread_code *code;
    const struct machine *machine;
    struct stack_memory memory;
    bool is_full;
    uint64_t word_mask;
    uint64_t code_mask; /* the bits of an address that are not its signature */

    struct location *location;
    struct register_set registers;
    uint64_t sp; /* the frame's, or a lower bound if that register is not known */
};

static uint64_t bit(unsigned number)
{
    return UINT64_C(1) << number;
}

static void set_register(struct register_set *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= bit(number);
}

static bool read_word(const struct walk *walk, uint64_t address, uint64_t *value)
{
    return memory_value(&walk->memory, address, walk->memory.word_size, value) == VALUE_KNOWN;
}

static struct location *search_mappings(const struct walk *walk, uint64_t pc, bool is_return)
{
    const struct code_mapping *all = walk->code->mappings.items;
    const size_t count = sorted_count_up_to(all, walk->code->mappings.count, start, pc);

    if (count == 0 || pc >= all[count - 1].end)
        return NULL;
    return locations_find(walk->locations, walk->machine->id, all[count - 1].module,
                          pc - all[count - 1].start + all[count - 1].offset, is_return);
}

/* It is valid until the next call. */
static ALWAYS_INLINE const struct recent_location *find_recent(const struct walk *walk,
                                                               uint64_t signed_pc, bool is_return)
{
    const uint64_t pc = signed_pc & walk->code_mask;
    const uint64_t context = (walk->code->version + 1) * 2 + is_return;
    struct recent_location *recent =
        &walk->locations->recent[pc * HASH_MULTIPLIER >> (64 - RECENT_LOCATION_BITS)];

    if (UNLIKELY(recent->pc != pc || recent->context != context)) {
        struct location *location = search_mappings(walk, pc, is_return);

        *recent = (struct recent_location){
            pc, context, location, location ? location->short_rule : (struct short_rule){0}};
    }
    return recent;
}

/* NULL if no code is mapped there. */
static struct location *locate(const struct walk *walk, uint64_t signed_pc, bool is_return)
{
    return find_recent(walk, signed_pc, is_return)->location;
}

/* The caller that a word would return to, or NULL if it is no return address. */
static struct location *locate_caller(struct walk *walk, uint64_t pc)
{
    struct location *caller = locate(walk, pc, true);

    return caller && location_follows_call(walk->locations, caller) ? caller : NULL;
}

static enum unwind_outcome outcome_of(const struct walk *walk, enum value_status status)
{
    if (status == VALUE_ABOVE_MEMORY)
        return walk->is_full ? UNWIND_CUT : UNWIND_UNREAD;
    if (status == VALUE_BELOW_MEMORY)
        return UNWIND_STRAY;
    return status == VALUE_INVALID ? UNWIND_DAMAGED : UNWIND_NO_RULE;
}

static ALWAYS_INLINE enum value_status apply_rule(const struct walk *walk,
                                                  const struct cfi_rule *rule, const uint64_t *cfa,
                                                  uint64_t *value)
{
    enum value_status status = VALUE_KNOWN;

    if (rule->kind == CFI_UNDEFINED)
        return VALUE_LACKS_REGISTER;
    if (rule->kind == CFI_SAVED_AT_EXPRESSION || rule->kind == CFI_IS_EXPRESSION) {
        status = expression_evaluate((struct span){rule->expression, rule->length},
                                     &walk->registers, &walk->memory, cfa, value);
    } else {
        *value = cfa ? *cfa : 0;
        if (rule->kind == CFI_IS_REGISTER)
            status = register_value(&walk->registers, rule->source, value);
        *value = (*value + rule->offset) & walk->word_mask;
    }
    if (status == VALUE_KNOWN &&
        (rule->kind == CFI_SAVED_AT_OFFSET || rule->kind == CFI_SAVED_AT_EXPRESSION))
        return memory_value(&walk->memory, *value, walk->memory.word_size, value);
    return status;
}

/* If sp is unknown, use the frame pointer, which points at its own saved value. */
static enum value_status find_cfa(const struct walk *walk, uint64_t *cfa)
{
    const struct location *location = walk->location;
    const enum value_status status = apply_rule(walk, &location->cfa, NULL, cfa);

    if (LIKELY(status != VALUE_LACKS_REGISTER) || location->cfa.source != walk->machine->sp)
        return status;
    for (size_t i = 0; i < location->rule_count; i++) {
        const struct column_rule *saved = &location->rules[i];

        if (saved->column == walk->machine->fp && saved->rule.kind == CFI_SAVED_AT_OFFSET &&
            register_value(&walk->registers, saved->column, cfa) == VALUE_KNOWN) {
            *cfa -= saved->rule.offset;
            return VALUE_KNOWN;
        }
    }
    return status;
}

/* Whether a signal frame has led to another stack, of which every address is below the memory. */
static bool has_left_copy(const struct walk *walk)
{
    return walk->memory.address == UINT64_MAX;
}

/* Sets the caller's registers. Gives the status of its return address. */
static enum value_status restore_registers(struct walk *walk, uint64_t cfa)
{
    const struct location *location = walk->location;
    uint64_t values[CFI_COLUMNS];
    uint64_t restored = 0;
    uint64_t lost = 0;
    /* Only a frame that has made no call can still have its return address in a register. */
    enum value_status result = location->is_return ? VALUE_LACKS_REGISTER : VALUE_KNOWN;

    for (size_t i = 0; i < location->rule_count; i++) {
        const struct column_rule *rule = &location->rules[i];
        const enum value_status status = apply_rule(walk, &rule->rule, &cfa, &values[i]);

        /* In an epilogue, gcc still says that a register is saved where it has been popped from. */
        if (UNLIKELY(status == VALUE_BELOW_MEMORY) && !location->is_return && !has_left_copy(walk))
            continue;
        restored |= status == VALUE_KNOWN ? bit((unsigned)i) : 0;
        lost |= bit(rule->column);
        if (rule->column == location->return_column)
            result = status;
    }
    set_register(&walk->registers, walk->machine->sp, cfa);
    walk->registers.known &= ~lost;
    for (unsigned i = 0; i < location->rule_count; i++)
        if (restored & bit(i))
            set_register(&walk->registers, location->rules[i].column, values[i]);
    return result;
}

/* The same, for nearly every frame. False if this one needs more. */
static bool load_saved_registers(struct walk *walk, uint64_t cfa)
{
    const struct location *location = walk->location;
    const struct stack_memory memory = walk->memory;
    const uint64_t top = cfa - memory.address;

    if (location->saved_size == 0 || cfa < memory.address || top < location->saved_size ||
        top > memory.bytes.length)
        return false;
    set_register(&walk->registers, walk->machine->sp, cfa);
    for (const struct column_rule *saved = location->rules, *end = saved + location->rule_count;
         saved < end; saved++)
        set_register(&walk->registers, saved->column,
                     load_sized((const uint8_t *)memory.bytes.data + (top + saved->rule.offset),
                                memory.word_size, memory.big_endian));
    return true;
}

/* Above a signal frame, the stack may be another: the handler may have had one of its own. */
static enum unwind_outcome enter_interrupted(struct walk *walk, uint64_t pc)
{
    walk->location = locate(walk, pc, false);
    if (walk->sp - walk->memory.address > walk->memory.bytes.length + SIGNAL_FRAME_MAX)
        walk->memory.address = UINT64_MAX;
    return walk->location ? UNWIND_CONTINUES : UNWIND_STRAY;
}

static bool is_aarch64_signal_frame(const struct walk *walk)
{
    uint64_t magic = 0;

    return walk->machine->id == ELF_MACHINE_AARCH64 &&
           memory_value(&walk->memory, walk->sp + AARCH64_EXTENSIONS, 4, &magic) == VALUE_KNOWN &&
           magic == AARCH64_FPSIMD_MAGIC;
}

static enum unwind_outcome step_by_rule(struct walk *walk)
{
    const struct location *location = walk->location;
    const uint64_t least_sp = walk->sp + (location->is_return ? walk->memory.word_size : 0);
    uint64_t cfa = 0;
    uint64_t pc = 0;
    enum value_status status = find_cfa(walk, &cfa);

    if (status == VALUE_KNOWN && !load_saved_registers(walk, cfa))
        status = restore_registers(walk, cfa);
    if (status == VALUE_KNOWN)
        status = register_value(&walk->registers, location->return_column, &pc);
    if (status == VALUE_KNOWN)
        status = register_value(&walk->registers, walk->machine->sp, &walk->sp);
    if (status != VALUE_KNOWN)
        return outcome_of(walk, has_left_copy(walk) ? VALUE_BELOW_MEMORY : status);
    if (location->is_signal_frame)
        return enter_interrupted(walk, pc);
    walk->location = locate(walk, pc, true);
    if (!walk->location || walk->sp < least_sp)
        return UNWIND_STRAY;
    return location_follows_call(walk->locations, walk->location) || is_aarch64_signal_frame(walk)
               ? UNWIND_CONTINUES
               : UNWIND_STRAY;
}

/* AArch64's signal trampoline has no rule, or one that skips the interrupted function. */
static enum unwind_outcome step_by_signal_frame(struct walk *walk)
{
    const uint64_t saved = walk->sp + AARCH64_SAVED_REGISTERS;
    uint64_t value = 0;

    for (unsigned i = 0; i <= AARCH64_SAVED_COUNT; i++) {
        if (!read_word(walk, saved + i * sizeof value, &value))
            return UNWIND_STRAY;
        if (i < AARCH64_SAVED_COUNT)
            set_register(&walk->registers, i, value);
    }
    walk->sp = walk->registers.values[walk->machine->sp];
    return enter_interrupted(walk, value);
}

/*
 * For a function that has not touched the stack. That is assumed for a stub, and for a function
 * that the supposed caller is seen to call.
 */
static bool step_from_leaf(struct walk *walk)
{
    const struct location *leaf = walk->location;
    const unsigned lr = walk->machine->lr;
    uint64_t pc = 0;

    if (lr == NO_REGISTER ? !read_word(walk, walk->sp, &pc)
                          : register_value(&walk->registers, lr, &pc) != VALUE_KNOWN)
        return false;

    struct location *caller = locate_caller(walk, pc);

    if (!caller || !(leaf->is_stub || (caller->module == leaf->module && caller->callee != 0 &&
                                       leaf->address - caller->callee < LEAF_SIZE_MAX)))
        return false;
    walk->location = caller;
    walk->sp += lr == NO_REGISTER ? walk->memory.word_size : 0;
    set_register(&walk->registers, walk->machine->sp, walk->sp);
    return true;
}

struct frame_record {
    uint64_t fp, pc;
    uint64_t end;
};

static enum value_status read_frame_record(const struct walk *walk, struct frame_record *record)
{
    const uint64_t word = walk->memory.word_size;
    uint64_t fp = 0;

    if (register_value(&walk->registers, walk->machine->fp, &fp) != VALUE_KNOWN)
        return VALUE_LACKS_REGISTER;

    const uint64_t start = fp + (uint64_t)(int64_t)walk->machine->saved_fp * word;

    record->end = start + 2 * word;
    if (start % word != 0 || start < walk->sp || start - walk->sp > SIGNAL_FRAME_MAX)
        return VALUE_INVALID;
    return read_word(walk, start, &record->fp) && read_word(walk, start + word, &record->pc)
               ? VALUE_KNOWN
               : VALUE_ABOVE_MEMORY;
}

/* `failure` is why there is no rule. */
static enum unwind_outcome step_without_rule(struct walk *walk, enum unwind_outcome failure)
{
    const struct machine *machine = walk->machine;
    struct frame_record record = {0};
    const enum value_status status = read_frame_record(walk, &record);
    const bool has_saved_lr =
        status == VALUE_KNOWN && machine->lr != NO_REGISTER && !walk->location->is_stub &&
        ((record.pc ^ walk->registers.values[machine->lr]) & walk->code_mask) == 0;

    if (!walk->location->is_return && !has_saved_lr && step_from_leaf(walk))
        return UNWIND_CONTINUES;
    if (status != VALUE_KNOWN)
        return status == VALUE_ABOVE_MEMORY && walk->is_full ? UNWIND_CUT : failure;
    walk->location = locate_caller(walk, record.pc);
    walk->sp = record.end;
    walk->registers.known = 0;
    set_register(&walk->registers, machine->fp, record.fp);
    /* On AArch64 the record may lie anywhere in its frame. */
    if (machine->id != ELF_MACHINE_AARCH64)
        set_register(&walk->registers, machine->sp, walk->sp);
    return walk->location ? UNWIND_CONTINUES : failure;
}

/* One that keeps no frame pointer has only a word of padding under its return address. */
static bool step_over_trampoline(struct walk *walk, const struct location *callee)
{
    const struct machine *machine = walk->machine;
    uint64_t fp = 0, pc = 0;

    if (machine->id != ELF_MACHINE_X86_64 || !callee ||
        (register_value(&walk->registers, machine->fp, &fp) == VALUE_KNOWN && fp == walk->sp) ||
        !is_python_trampoline(walk->locations, walk->location, callee) ||
        !read_word(walk, walk->sp + sizeof pc, &pc) || !locate_caller(walk, pc))
        return false;
    walk->location = locate_caller(walk, pc);
    walk->sp += 2 * sizeof pc;
    set_register(&walk->registers, machine->sp, walk->sp);
    return true;
}

/* `callee` is NULL for the first frame. */
static enum unwind_outcome step(struct walk *walk, const struct location *callee)
{
    const struct location *location = walk->location;
    const enum unwind_outcome outcome = location->outcome;

    if (LIKELY(outcome == UNWIND_CONTINUES && !location->is_in_vdso) || outcome == UNWIND_COMPLETE)
        return outcome == UNWIND_COMPLETE ? outcome : step_by_rule(walk);
    if (is_aarch64_signal_frame(walk))
        return step_by_signal_frame(walk);
    if (outcome == UNWIND_CONTINUES)
        return step_by_rule(walk);
    if (outcome == UNWIND_NO_RULE && step_over_trampoline(walk, callee))
        return UNWIND_CONTINUES;
    /* The vdso of another machine is seldom available, but it is built with frame pointers. */
    return outcome == UNWIND_NO_RULE || location->is_in_vdso ? step_without_rule(walk, outcome)
                                                             : outcome;
}

/*
 * Passes the frames that have a short rule, up to the stack's depth `most`. Every other register is
 * unknown afterwards. Whatever is unusual is left to step().
 */
static void take_short_steps(struct walk *walk, struct walked_stack *stack, size_t most)
{
    const struct machine *machine = walk->machine;
    const struct stack_memory memory = walk->memory;
    const uint64_t needed = bit(machine->sp) | bit(machine->fp);
    struct location *location = walk->location;
    struct short_rule rule = location->short_rule;
    uint64_t sp = walk->sp;
    uint64_t fp = walk->registers.values[machine->fp];
    size_t count = stack->count;

    if ((walk->registers.known & needed) != needed)
        return;
    while (rule.return_depth > 0 && count + 1 < most) {
        const uint64_t cfa = (rule.is_from_fp ? fp : sp) + rule.cfa_offset;
        const uint64_t top = cfa - memory.address;

        if (top > memory.bytes.length || top < rule.return_depth || top < rule.fp_depth ||
            cfa < memory.address || cfa < sp + sizeof sp)
            break;

        const uint8_t *frame = (const uint8_t *)memory.bytes.data + top;
        const struct recent_location *caller =
            find_recent(walk, load_u64(frame - rule.return_depth, memory.big_endian), true);

        if (caller->rule.return_depth == 0 &&
            (!caller->location || !caller->location->is_plausible))
            break;
        /* Assembly code may claim an empty frame throughout, whatever it has pushed. */
        if (rule.cfa_offset <= sizeof sp &&
            !location_follows_call(walk->locations, caller->location))
            break;
        if (rule.fp_depth > 0)
            fp = load_u64(frame - rule.fp_depth, memory.big_endian);
        sp = cfa;
        stack->frames[count++] = location;
        location = caller->location;
        rule = caller->rule;
    }
    if (count == stack->count)
        return;
    stack->count = count;
    walk->location = location;
    walk->registers.known = needed;
    walk->registers.values[machine->sp] = walk->sp = sp;
    walk->registers.values[machine->fp] = fp;
}

/* A sample does not say how many bits an address has, but the stack is at the top. */
static uint64_t code_mask_of(const struct walk *walk)
{
    const struct thread_code *code = walk->code;
    uint64_t mask =
        walk->sp | (code->mappings.count > 0 ? array_last(&code->mappings)->end - 1 : 0);

    for (unsigned shift = 1; shift < 64; shift *= 2)
        mask |= mask >> shift;
    return walk->machine->id == ELF_MACHINE_AARCH64 ? mask : walk->word_mask;
}

bool is_link_register_only(const struct stack_copy *copy)
{
    return copy->machine == ELF_MACHINE_AARCH64 && copy->known == bit(AARCH64_LINK_REGISTER) &&
           copy->bytes.length == 0;
}

static void begin_walk(struct walk *walk, const struct stack_copy *copy)
{
    walk->word_mask = walk->machine->word_size == 4 ? UINT32_MAX : UINT64_MAX;
    walk->registers.known = copy->known;
    for (uint64_t left = copy->known % bit(CFI_COLUMNS); left != 0; left &= left - 1)
        walk->registers.values[lowest_bit(left)] =
            copy->registers[lowest_bit(left)] & walk->word_mask;
    set_register(&walk->registers, walk->machine->pc, copy->pc);
    walk->sp = copy->known & bit(walk->machine->sp) ? walk->registers.values[walk->machine->sp] : 0;
    walk->memory =
        (struct stack_memory){copy->bytes, walk->sp, walk->machine->word_size, copy->big_endian};
    walk->code_mask = code_mask_of(walk);
    walk->location = locate(walk, copy->pc, false);
    if (!walk->location)
        walk->location = locations_find(walk->locations, copy->machine, NONE, copy->pc, false);
}

static enum unwind_outcome walk_once(struct locations *locations, const struct thread_code *code,
                                     const struct stack_copy *copy, struct walked_stack *stack,
                                     bool keeps_all_registers)
{
    struct walk walk = {locations, code, machine_of(copy->machine), .is_full = copy->is_full};
    /* Bounds the walk for rules that never read the stack, and for cycles of signal frames. */
    const size_t most = (size_t)min_u64(copy->bytes.length / 4 + 4, WALK_DEPTH_MAX);
    enum unwind_outcome outcome = UNWIND_CONTINUES;

    stack->count = 0;
    if (!walk.machine || !(copy->known & bit(walk.machine->sp)))
        return UNWIND_OTHER_MACHINE;
    begin_walk(&walk, copy);
    while (outcome == UNWIND_CONTINUES && stack->count < most) {
        if (!keeps_all_registers)
            take_short_steps(&walk, stack, most);
        stack->frames[stack->count++] = walk.location;
        outcome = step(&walk, stack->count > 1 ? stack->frames[stack->count - 2] : NULL);
    }
    stack->sp = walk.sp;
    stack->fp = walk.registers.values[walk.machine->fp];
    return outcome == UNWIND_CONTINUES ? UNWIND_STRAY : outcome;
}

/*
 * Few rules need more than short rules restore, and a wrong return address seldom leads on to
 * another. So only a stack that ends badly is walked again, with every register and every check.
 */
enum unwind_outcome walk_stack(struct locations *locations, const struct thread_code *code,
                               const struct stack_copy *copy, struct walked_stack *stack)
{
    const enum unwind_outcome outcome = walk_once(locations, code, copy, stack, false);

    return outcome == UNWIND_COMPLETE ||
                   (outcome == UNWIND_CUT &&
                    location_follows_call(locations, stack->frames[stack->count - 1]))
               ? outcome
               : walk_once(locations, code, copy, stack, true);
}

struct location *walk_link_register(struct locations *locations, const struct thread_code *code,
                                    const struct stack_copy *copy, struct location **leaf)
{
    struct walk walk = {locations, code, .machine = machine_of(ELF_MACHINE_AARCH64)};

    begin_walk(&walk, copy);
    *leaf = walk.location;

    struct location *caller = locate_caller(&walk, copy->registers[AARCH64_LINK_REGISTER]);

    return caller && location_returns_to(*leaf, caller) ? caller : NULL;
}
