/* What a wait was for: by the interrupt that ended it, or else by the stacks or the task's state.
 */
#ifndef UBT_PATH_WAITS_H
#define UBT_PATH_WAITS_H

#include "tools/ubt-path/event_kinds.h"
#include "tools/ubt-path/states.h"

struct interrupt {
    bool is_open;
    uint8_t state; /* of a wait that it ends */
    uint32_t name; /* a label, or NONE */
};

/* The handlers that one CPU is in. A zeroed struct is in none. */
struct interrupts {
    struct interrupt irq, timer, softirq;
};

/* For the entries and exits of handlers. */
void interrupts_take(struct interrupts *interrupts, struct trace *trace,
                     const struct path_type *type, const struct event *event);
/* The handler in which an event of this context happened, or NULL. */
const struct interrupt *interrupts_current(const struct interrupts *interrupts, uint8_t context);

/* Remembers what each frame says of a wait. A zeroed struct is empty; it serves one part. */
struct wait_frames {
    ARRAY(uint8_t) states; /* plus one */
};

/* By the stack of a switch or of a wake-up. STATE_UNKNOWN if it does not say. */
enum time_state wait_of_stack(struct wait_frames *frames, const struct trace *trace,
                              uint32_t stack);
enum time_state wait_of_leaving_state(enum leaving_state state);

#endif
