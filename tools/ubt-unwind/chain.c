#include "tools/ubt-unwind/chain.h"

#include "formats/binary/dwarf/expression.h"
#include "tools/ubt-unwind/go_call.h"
#include "tools/ubt-unwind/machine.h"

enum {
    /* The default of kernel.perf_event_max_stack, which counts the kernel's frames too. */
    KERNEL_CHAIN_MAX = 127,
    RECORD_SIZE = 16,
    /* The most frames that one step along the chain adds. */
    STEP_FRAMES_MAX = 2,
};

enum agreement {
    CHAIN_AGREES,   /* its next address is from the next frame record */
    CHAIN_DOUBTFUL, /* it has passed code that may use the frame pointer's register for anything */
    CHAIN_LOST,
};

struct merge {
    struct locations *locations;
    const struct recorded_chain *chain;
    size_t left; /* the chain's addresses that are yet to be used */
    enum agreement agreement;
    struct location *gap;
    struct walked_stack *stack;
    bool has_gap;
    enum chain_obstacle obstacle;
    uint32_t culprit; /* the module of the code that is the obstacle */
};

static bool is_go(const struct location *location)
{
    return location->go_kind != GO_FRAME_UNKNOWN;
}

static struct location *outermost(const struct walked_stack *stack)
{
    return stack->frames[stack->count - 1];
}

static void push(struct merge *merge, struct location *location)
{
    merge->stack->frames[merge->stack->count++] = location;
    merge->has_gap |= location == merge->gap;
}

static void blame(struct merge *merge, enum chain_obstacle obstacle, const struct location *code)
{
    merge->obstacle = obstacle;
    merge->culprit = code->module;
}

/* The chain does not lead to the caller of `callee`. Returns false. */
static bool lose_chain(struct merge *merge, const struct location *callee)
{
    if (merge->left == 0 && merge->chain->count >= KERNEL_CHAIN_MAX)
        blame(merge, OBSTACLE_DEPTH, callee);
    else if (merge->agreement == CHAIN_AGREES)
        blame(merge,
              is_go(callee) && callee->frame_pointer != POINTER_UNKNOWN ? OBSTACLE_GO_ASSEMBLY
                                                                        : OBSTACLE_NO_POINTER,
              callee);
    merge->agreement = CHAIN_LOST;
    return false;
}

static const struct frame *next_frame(const struct merge *merge)
{
    return &merge->locations->trace->part.frames.items[merge->chain->frames[merge->left - 1]];
}

static bool is_next(const struct merge *merge, const struct location *location)
{
    return merge->left > 0 && next_frame(merge)->module == location->module &&
           next_frame(merge)->address == location->offset;
}

/* The chain's next address, or NULL if there is none or a call cannot return to it. */
static struct location *peek(const struct merge *merge, bool is_return)
{
    if (merge->left == 0 || next_frame(merge)->module == NONE)
        return NULL;

    struct location *location =
        locations_find(merge->locations, merge->chain->copy->machine, next_frame(merge)->module,
                       next_frame(merge)->address, is_return);

    return location_follows_call(merge->locations, location) ? location : NULL;
}

/* In newer Go on x86-64, crosscall2 has two records, and the first holds no return address. */
static void skip_false_record(struct merge *merge, const struct location *callee)
{
    if (callee->go_kind == GO_FRAME_ENTRY_FROM_C && merge->left > 0 && !peek(merge, true))
        merge->left--;
}

/* The registers settle whether interrupted Go code has made its record. */
static enum frame_pointer_use use_by_registers(const struct merge *merge,
                                               const struct location *location, uint64_t sp,
                                               uint64_t fp)
{
    if (location->frame_pointer != POINTER_EITHER || location->outcome != UNWIND_CONTINUES)
        return location->frame_pointer;

    /* On AArch64 it begins a word below the frame. */
    const uint64_t record = merge->chain->copy->machine == ELF_MACHINE_AARCH64
                                ? sp - RECORD_SIZE / 2
                                : sp + location->cfa.offset - RECORD_SIZE;

    return fp == record ? POINTER_AT_RECORD : POINTER_EITHER;
}

/* Of the merged stack's outermost frame. */
static enum frame_pointer_use current_use(const struct merge *merge)
{
    const struct stack_copy *copy = merge->chain->copy;
    const struct machine *machine = machine_of(copy->machine);
    const struct location *location = outermost(merge->stack);

    if (merge->stack->count > 1 || !(copy->known >> machine->fp & 1))
        return location->frame_pointer;
    return use_by_registers(merge, location, copy->registers[machine->sp],
                            copy->registers[machine->fp]);
}

/*
 * Checks the chain against a caller that unwinding has found, and adds that. `last` is where the
 * walk ended: in a recursion that goes on to there, equal addresses do not show which is which.
 */
static void pass_caller(struct merge *merge, struct location *caller, const struct location *last)
{
    const struct location *callee = outermost(merge->stack);
    const enum frame_pointer_use use = current_use(merge);

    push(merge, caller);
    if (merge->agreement == CHAIN_LOST || use == POINTER_UNCHANGED)
        return;
    if (!is_next(merge, caller))
        skip_false_record(merge, callee);
    if (is_next(merge, caller) &&
        (use == POINTER_AT_RECORD || caller != last || last->outcome != UNWIND_CONTINUES)) {
        merge->left--;
        merge->agreement = CHAIN_AGREES;
    } else if (use == POINTER_AT_RECORD || is_next(merge, caller)) {
        lose_chain(merge, callee);
    } else if (use == POINTER_UNKNOWN && merge->agreement == CHAIN_AGREES) {
        blame(merge, OBSTACLE_NO_POINTER, callee);
        merge->agreement = CHAIN_DOUBTFUL;
    }
}

/*
 * The chain skips the caller of a Go function that has no record. That caller is the function which
 * `outer` calls, and the place in it is known if it calls `callee` only once. Returns
 * whether `outer` can be trusted.
 */
static bool add_skipped_caller(struct merge *merge, const struct location *callee,
                               const struct location *outer)
{
    struct location *skipped = go_call_between(merge->locations, outer, callee);

    if (skipped && skipped->frame_pointer == POINTER_AT_RECORD) {
        push(merge, skipped);
        return true;
    }
    blame(merge, OBSTACLE_FRAMELESS, callee);
    /* In the middle of a change of stacks, the chain may be that of the goroutine to be resumed. */
    if (callee->outcome != UNWIND_CONTINUES && !callee->is_return)
        return false;
    push(merge, merge->gap);
    return true;
}

/* Adds the outermost frame's caller from the chain. False if that is not certain. */
static bool add_caller(struct merge *merge, enum frame_pointer_use use)
{
    const struct location *callee = outermost(merge->stack);
    const bool is_known = use == POINTER_AT_RECORD ||
                          (is_go(callee) && use != POINTER_UNKNOWN && !callee->is_signal_frame);

    if (merge->agreement == CHAIN_LOST || !is_known ||
        merge->stack->count + STEP_FRAMES_MAX > WALK_DEPTH_MAX)
        return lose_chain(merge, callee);
    skip_false_record(merge, callee);

    struct location *caller = peek(merge, callee->go_kind != GO_FRAME_INJECTED);
    const bool has_switched = callee->outcome != UNWIND_CONTINUES;

    if (!caller || ((has_switched || use != POINTER_AT_RECORD) && !is_go(caller)) ||
        (merge->agreement == CHAIN_DOUBTFUL && !has_switched))
        return lose_chain(merge, callee);

    const bool calls_it = caller->callee == callee->function;

    /* A function that changes stacks may also have loaded the other stack's frame pointer. */
    if (has_switched && use == POINTER_AT_RECORD && caller->callee != 0 && !calls_it)
        return lose_chain(merge, callee);
    if ((use == POINTER_UNCHANGED || (use == POINTER_EITHER && !calls_it)) &&
        !add_skipped_caller(merge, callee, caller))
        return false;
    push(merge, caller);
    merge->left--;
    merge->agreement = CHAIN_AGREES;
    return true;
}

/*
 * For a call from C to Go: adds the C code, which is on another stack than the goroutine's, up to
 * the function that called it from Go.
 */
static void add_c_callers(struct merge *merge)
{
    while (add_caller(merge, outermost(merge->stack)->frame_pointer))
        if (outermost(merge->stack)->go_kind == GO_FRAME_SWITCH)
            return;
    if (merge->stack->count < WALK_DEPTH_MAX)
        push(merge, merge->gap);
}

/* Adds the unwound frames. False if the last of them were no true callers, and are left out. */
static bool pass_walked(struct merge *merge, const struct walked_stack *walked)
{
    push(merge, walked->frames[0]);
    for (size_t i = 1; i < walked->count; i++) {
        struct location *caller = walked->frames[i];
        const bool is_from_c = walked->frames[i - 1]->go_kind == GO_FRAME_CALLBACK;

        /* A thread that C has started borrows a goroutine, which has only its root. */
        if ((is_from_c && caller->go_kind == GO_FRAME_ROOT) ||
            merge->stack->count == WALK_DEPTH_MAX)
            return false;
        if (is_from_c && caller->go_kind == GO_FRAME_PLACEHOLDER)
            add_c_callers(merge);
        else
            pass_caller(merge, caller, outermost(walked));
    }
    return true;
}

/* How many of the chain's return addresses the kernel read from inside the copy. */
static size_t records_in_copy(const struct recorded_chain *chain)
{
    const struct stack_copy *copy = chain->copy;
    const struct machine *machine = machine_of(copy->machine);
    const struct stack_memory memory = {copy->bytes, copy->registers[machine->sp],
                                        machine->word_size, copy->big_endian};
    uint64_t fp = copy->known >> machine->fp & 1 ? copy->registers[machine->fp] : 0;
    uint64_t pc;
    size_t count = 0;

    while (count < chain->user_count &&
           memory_value(&memory, fp + memory.word_size, memory.word_size, &pc) == VALUE_KNOWN &&
           memory_value(&memory, fp, memory.word_size, &fp) == VALUE_KNOWN)
        count++;
    return count;
}

/*
 * A function that may have no record is taken to have one if the chain has its caller next. In a
 * recursion that address may be from an outer record, and the chain would then skip a level.
 */
static void check_place_in_chain(struct merge *merge, const struct location *last)
{
    if (!is_go(last) && last->frame_pointer == POINTER_AT_RECORD &&
        merge->chain->user_count - merge->left != 1 + records_in_copy(merge->chain))
        lose_chain(merge, last);
}

static bool reaches_root(struct merge *merge, enum frame_pointer_use use)
{
    while (outermost(merge->stack)->outcome != UNWIND_COMPLETE) {
        if (!add_caller(merge, use))
            return false;
        use = outermost(merge->stack)->frame_pointer;
    }
    return true;
}

/* Whether runtime.morestack, through runtime.newstack, has gone on to the scheduler. */
static bool has_yielded(const struct walked_stack *walked)
{
    return walked->count >= 3 && walked->frames[walked->count - 3]->go_kind == GO_FRAME_YIELD;
}

/* How a stack ended that has not reached its root, if the walk ended with `outcome`. */
static enum unwind_outcome outcome_without_root(const struct walked_stack *walked,
                                                enum unwind_outcome outcome)
{
    const struct location *last = outermost(walked);
    /* Go's signal handlers have a stack of their own. */
    const bool has_left_handler = walked->count > 1 && is_go(last) && !last->is_return &&
                                  (outcome == UNWIND_STRAY || outcome == UNWIND_UNREAD);

    return outcome == UNWIND_COMPLETE || has_left_handler ? UNWIND_SWITCHED : outcome;
}

bool chain_merge(struct locations *locations, const struct recorded_chain *chain,
                 const struct walked_stack *walked, struct location *gap,
                 struct walked_stack *merged, struct stack_ending *ending)
{
    /* The chain's first address is that of the interrupted function. */
    struct merge merge = {locations,  chain,           chain->user_count - (chain->user_count > 0),
                          .gap = gap, .stack = merged, .culprit = ending->module};
    const struct location *last = outermost(walked);

    if (ending->outcome == UNWIND_GROWING && has_yielded(walked)) {
        ending->outcome = UNWIND_COMPLETE;
        return false;
    }
    if (merge.left == 0 && !is_go(last) && !is_go(walked->frames[0]))
        return false;
    merged->count = 0;

    const bool ends_as_walked = pass_walked(&merge, walked) && outermost(merged) == last;

    if (ends_as_walked)
        check_place_in_chain(&merge, last);
    if (reaches_root(&merge, ends_as_walked ? use_by_registers(&merge, last, walked->sp, walked->fp)
                                            : outermost(merged)->frame_pointer))
        ending->outcome = merge.has_gap ? UNWIND_GAPPED : UNWIND_COMPLETE;
    else
        ending->outcome = outcome_without_root(walked, ending->outcome);
    merged->count -= outermost(merged) == gap;
    ending->obstacle = merge.obstacle;
    if (ending->outcome == UNWIND_SWITCHED || ending->outcome == UNWIND_GAPPED)
        ending->module = merge.culprit;
    return true;
}
