/* How to find the caller of a Go function, from the size of its frame. */
#ifndef UBT_BINARY_GO_FRAMES_H
#define UBT_BINARY_GO_FRAMES_H

#include "formats/binary/dwarf/cfi_row.h"
#include "formats/binary/go/table.h"

enum go_frame_kind {
    GO_FRAME_UNKNOWN, /* C code, damage, or a machine whose registers are not known here */
    GO_FRAME_CALLED,
    GO_FRAME_INJECTED, /* the runtime has made it look as if an interrupted function called it */
    GO_FRAME_CALLBACK, /* from C; it returns to where the goroutine was left, not after a call */
    GO_FRAME_ROOT,
    GO_FRAME_SWITCH,        /* it changes stacks, so its caller may be on another */
    GO_FRAME_GROWTH,        /* it leaves a goroutine's stack, to grow it or to preempt it */
    GO_FRAME_YIELD,         /* it hands a preempted goroutine to the scheduler */
    GO_FRAME_PLACEHOLDER,   /* on a goroutine's stack, it stands for the function that left it */
    GO_FRAME_ENTRY_FROM_C,  /* C code calls it, and it calls GO_FRAME_CALLBACK */
    GO_FRAME_SIGNAL_RETURN, /* a signal handler returns to its first instruction */
};

enum go_frame_kind go_frame_kind_of(const struct go_function *function);
/*
 * The row leads to no caller for a root, nor for a function that has changed stacks. In a function
 * that has made its frame, the frame pointer's rule is CFI_UNDEFINED.
 */
enum go_frame_kind go_frame_at(struct go_table *table, const struct go_function *function,
                               uint16_t machine, uint64_t address, struct cfi_row *row);

#endif
