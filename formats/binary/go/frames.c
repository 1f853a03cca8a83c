#include "formats/binary/go/frames.h"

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
    {"sigtramp", GO_FRAME_ROOT},
    /* These two leave a goroutine for the scheduler, and never return to it. */
    {"mcall", GO_FRAME_ROOT},
    {"morestack", GO_FRAME_ROOT},
    {"systemstack", GO_FRAME_SWITCH},
    {"asmcgocall", GO_FRAME_SWITCH},
    {"asyncPreempt", GO_FRAME_INJECTED},
    {"sigpanic", GO_FRAME_INJECTED},
    /* It changes stacks, but has a frame of the same size on both. */
    {"cgocallback", GO_FRAME_CALLBACK},
};

static enum go_frame_kind kind_of(const struct go_function *function)
{
    struct span name = function->symbol.name;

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

enum go_frame_kind go_frame_at(struct go_table *table, const struct go_function *function,
                               uint16_t machine, uint64_t address, struct cfi_row *row)
{
    const enum go_frame_kind kind = kind_of(function);
    uint32_t size;

    if (!go_value_at(table, function, function->frame_sizes, address, &size) || size > INT32_MAX)
        return GO_FRAME_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(MACHINES); i++) {
        if (MACHINES[i].id == machine) {
            set_row(&MACHINES[i], size, kind, row);
            return kind;
        }
    }
    return GO_FRAME_UNKNOWN;
}
