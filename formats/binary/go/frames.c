#include "formats/binary/go/frames.h"

/* Where x86-64's signal frame has the interrupted registers, from the stack pointer. */
enum {
    X86_64_SAVED_FP = 120,
    X86_64_SAVED_SP = 160,
    X86_64_SAVED_PC = 168,
};

/* DWARF numbers. Without a link register, `lr` is `pc`. */
struct go_machine {
    uint16_t id;
    uint8_t sp, fp, lr, pc;
    uint8_t injected_size; /* what an injected call takes, to save the link register */
};

static const struct go_machine MACHINES[] = {
    {ELF_MACHINE_X86_64, 7, 6, 16, 16, 0},
    {ELF_MACHINE_AARCH64, 31, 29, 30, 32, 16},
    {ELF_MACHINE_ARM, 13, 11, 14, 15, 4},
};

/* The runtime tells these by numbers that change with each release, and Go 1.16 has no flags. */
static const struct {
    const char *name;
    enum go_frame_kind kind;
} RUNTIME_FUNCTIONS[] = {
    {"goexit", GO_FRAME_ROOT},
    {"mstart", GO_FRAME_ROOT},
    {"rt0_go", GO_FRAME_ROOT},
    /* It leaves a goroutine for the scheduler, whose work Go's profiler charges to no goroutine. */
    {"mcall", GO_FRAME_ROOT},
    {"morestack", GO_FRAME_GROWTH},
    {"gopreempt_m", GO_FRAME_YIELD},
    {"goschedImpl", GO_FRAME_YIELD},
    {"preemptPark", GO_FRAME_YIELD},
    /* It is flagged as a top frame, but the kernel's signal frame lies above it. */
    {"sigtramp", GO_FRAME_CALLED},
    {"sigreturn", GO_FRAME_SIGNAL_RETURN},
    {"sigreturn__sigaction", GO_FRAME_SIGNAL_RETURN},
    {"systemstack_switch", GO_FRAME_PLACEHOLDER},
    {"systemstack", GO_FRAME_SWITCH},
    {"asmcgocall", GO_FRAME_SWITCH},
    {"asyncPreempt", GO_FRAME_INJECTED},
    {"sigpanic", GO_FRAME_INJECTED},
    /* It changes stacks, but has a frame of the same size on both. */
    {"cgocallback", GO_FRAME_CALLBACK},
};

enum go_frame_kind go_frame_kind_of(const struct go_function *function)
{
    struct span name = function->symbol.name;

    if (span_is(name, "crosscall2"))
        return GO_FRAME_ENTRY_FROM_C;
    if (span_take_prefix(&name, "runtime."))
        for (size_t i = 0; i < COUNT_OF(RUNTIME_FUNCTIONS); i++)
            if (span_is(name, RUNTIME_FUNCTIONS[i].name))
                return RUNTIME_FUNCTIONS[i].kind;
    if (function->flags & GO_IS_TOP_FRAME)
        return GO_FRAME_ROOT;
    return function->flags & GO_WRITES_SP ? GO_FRAME_SWITCH : GO_FRAME_CALLED;
}

static struct cfi_rule saved_below(uint64_t distance)
{
    return (struct cfi_rule){CFI_SAVED_AT_OFFSET, .offset = 0 - distance};
}

/* A call pushes the return address above the frame. A link register is saved at its bottom. */
static void set_row(const struct go_machine *machine, uint64_t size, enum go_frame_kind kind,
                    struct cfi_row *row)
{
    const bool is_injected = kind == GO_FRAME_INJECTED;
    const bool has_lr = machine->lr != machine->pc;
    const uint64_t above = !has_lr ? 8 : is_injected ? machine->injected_size : 0;

    *row = (struct cfi_row){.cfa = {CFI_IS_REGISTER, machine->sp, .offset = size + above},
                            .return_column = machine->lr,
                            .is_signal_frame = is_injected || kind == GO_FRAME_CALLBACK};
    if (size > 0)
        row->columns[machine->fp].kind = CFI_UNDEFINED;
    if (!has_lr) {
        row->columns[machine->pc] = saved_below(above);
    } else if (is_injected) {
        row->return_column = machine->pc;
        row->columns[machine->pc] = size > 0
                                        ? saved_below(size + above)
                                        : (struct cfi_rule){CFI_IS_REGISTER, .source = machine->lr};
        row->columns[machine->lr] = saved_below(above);
    } else if (size > 0) {
        row->columns[machine->lr] = saved_below(size);
    }
}

/* On the other machines, a handler returns to code of the kernel's. */
static void set_signal_row(const struct go_machine *machine, struct cfi_row *row)
{
    *row = (struct cfi_row){.cfa = {CFI_IS_REGISTER, .source = machine->sp},
                            .return_column = machine->pc,
                            .is_signal_frame = true};
    row->columns[machine->fp] = (struct cfi_rule){CFI_SAVED_AT_OFFSET, .offset = X86_64_SAVED_FP};
    row->columns[machine->sp] = (struct cfi_rule){CFI_SAVED_AT_OFFSET, .offset = X86_64_SAVED_SP};
    row->columns[machine->pc] = (struct cfi_rule){CFI_SAVED_AT_OFFSET, .offset = X86_64_SAVED_PC};
}

enum go_frame_kind go_frame_at(struct go_table *table, const struct go_function *function,
                               uint16_t machine, uint64_t address, struct cfi_row *row)
{
    const enum go_frame_kind kind = go_frame_kind_of(function);
    uint32_t size;

    if (!go_value_at(table, function, function->frame_sizes, address, &size) || size > INT32_MAX)
        return GO_FRAME_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(MACHINES); i++) {
        if (MACHINES[i].id != machine)
            continue;
        if (kind == GO_FRAME_SIGNAL_RETURN && machine == ELF_MACHINE_X86_64)
            set_signal_row(&MACHINES[i], row);
        else
            set_row(&MACHINES[i], size, kind, row);
        return kind;
    }
    return GO_FRAME_UNKNOWN;
}
