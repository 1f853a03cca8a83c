#include "tools/ubt-path/waits.h"

#include "common/schedule/softirqs.h"

enum {
    /* The kernel's frames that say what a wait is for are this near the top of a stack. */
    FRAMES_SEARCHED = 10
};

static enum time_state wait_of_softirq(struct span name)
{
    if (span_is(name, "TIMER") || span_is(name, "HRTIMER"))
        return STATE_SLEEP;
    return span_is(name, "RCU") || span_is(name, "SCHED") || name.length == 0 ? STATE_BLOCKED
                                                                              : STATE_IO;
}

static struct interrupt open_interrupt(struct trace *trace, enum time_state state, struct span name)
{
    return (struct interrupt){true, (uint8_t)state,
                              name.length > 0 ? names_intern(&trace->labels, name) : NONE};
}

/* On Arm and RISC-V the clock and the interrupts between CPUs have handlers as devices do. */
static enum time_state wait_of_irq(struct span name)
{
    if (span_starts_with(name, "IPI"))
        return STATE_UNKNOWN;
    return span_find(name, "timer") < name.length ? STATE_SLEEP : STATE_IO;
}

void interrupts_take(struct interrupts *interrupts, struct trace *trace,
                     const struct path_type *type, const struct event *event)
{
    struct span name = event_text(trace, event, type->text);

    switch (type->kind) {
    case KIND_IRQ_ENTRY:
        interrupts->irq = open_interrupt(trace, wait_of_irq(name), name);
        break;
    case KIND_TIMER_ENTRY:
        interrupts->timer = open_interrupt(trace, STATE_SLEEP, name);
        break;
    case KIND_SOFTIRQ_ENTRY:
        name = span_of(softirq_name(schedule_number(event, type->schedule.vector, UINT64_MAX)));
        interrupts->softirq = open_interrupt(trace, wait_of_softirq(name), name);
        break;
    case KIND_IRQ_EXIT:
        interrupts->irq.is_open = false;
        break;
    case KIND_TIMER_EXIT:
        interrupts->timer.is_open = false;
        break;
    default:
        interrupts->softirq.is_open = false;
    }
}

const struct interrupt *interrupts_current(const struct interrupts *interrupts, uint8_t context)
{
    if (context == CONTEXT_TASK)
        return NULL;
    if (interrupts->timer.is_open)
        return &interrupts->timer;
    if (interrupts->irq.is_open && context != CONTEXT_SOFTIRQ)
        return &interrupts->irq;
    return interrupts->softirq.is_open && context != CONTEXT_HARDIRQ ? &interrupts->softirq : NULL;
}

static enum time_state wait_of_function(struct span name)
{
    static const struct {
        const char *prefix;
        enum time_state state;
    } FUNCTIONS[] = {
        {"hrtimer_wakeup", STATE_SLEEP},    {"process_timeout", STATE_SLEEP},
        {"do_nanosleep", STATE_SLEEP},      {"msleep", STATE_SLEEP},
        {"usleep_range", STATE_SLEEP},      {"io_schedule", STATE_IO},
        {"handle_irq_event", STATE_IO},     {"net_rx_action", STATE_IO},
        {"synchronize_rcu", STATE_BLOCKED}, {"rcu_core", STATE_BLOCKED},
    };

    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (span_starts_with(name, FUNCTIONS[i].prefix))
            return FUNCTIONS[i].state;
    return STATE_UNKNOWN;
}

enum time_state wait_of_stack(struct wait_frames *frames, const struct trace *trace, uint32_t stack)
{
    for (unsigned depth = 0; stack != NONE && depth < FRAMES_SEARCHED; depth++) {
        const uint32_t frame = trace->part.stacks.items[stack].frame;

        array_extend(&frames->states, (size_t)frame + 1);

        uint8_t *known = &frames->states.items[frame];

        if (*known == 0)
            *known = (uint8_t)(1 + wait_of_function(trace_frame_label(trace, frame)));
        if (*known - 1 != STATE_UNKNOWN)
            return (enum time_state)(*known - 1);
        stack = trace->part.stacks.items[stack].parent;
    }
    return STATE_UNKNOWN;
}

enum time_state wait_of_leaving_state(enum leaving_state state)
{
    if (state == LEAVES_SLEEPING || state == LEAVES_IDLE)
        return STATE_SLEEP;
    return state == LEAVES_UNINTERRUPTIBLE ? STATE_IO : STATE_BLOCKED;
}
