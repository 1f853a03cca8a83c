/* The walk's stack of tasks, and the steps that it writes. */
#include "tools/ubt-path/walker.h"

enum {
    RIVALS_NAMED = 3
};

enum time_state walker_state(const struct walker *walker, uint32_t task)
{
    const struct walked_task *walked = &walker->walked[task];

    return walked->state >= STATE_COUNT ||
                   ((walked->flags & STRETCH_SINCE_GAP) && walker->gap_position < walked->position)
               ? STATE_UNKNOWN
               : (enum time_state)walked->state;
}

void walker_count_rival(struct walker *walker, uint32_t cpu)
{
    const struct walked_task *top = &walker->walked[walker_top(walker)->task];

    if (top->state != STATE_RUNNABLE || cpu == NONE || top->detail != cpu)
        return;

    const uint32_t rival = walker->running[cpu];

    if (rival != NONE && walker->counted_to > walker->time) {
        if (walker->walked[rival].ran == 0)
            array_push(&walker->rivals, rival);
        walker->walked[rival].ran += walker->counted_to - walker->time;
    }
    walker->counted_to = walker->time;
}

static void write_rivals(struct walker *walker)
{
    uint32_t *rivals = walker->rivals.items;
    const size_t named = (size_t)min_u64(walker->rivals.count, RIVALS_NAMED);

    for (size_t i = 0; i < named; i++) {
        for (size_t j = i + 1; j < walker->rivals.count; j++) {
            const uint32_t rival = rivals[j];

            if (walker->walked[rival].ran > walker->walked[rivals[i]].ran) {
                rivals[j] = rivals[i];
                rivals[i] = rival;
            }
        }
    }
    for (size_t i = named; i-- > 0;) {
        const uint64_t ran = walker->walked[rivals[i]].ran;

        spool_append(&walker->path.steps,
                     (struct spool_entry){walker->time, rivals[i], (uint32_t)(ran >> 32),
                                          (uint32_t)ran, STEP_RAN, 0});
    }
}

/*
 * Whether a thread waits for the top one, of its own process, while a third runs for all of the
 * top's present stretch. A pool's worker that a timer thread wakes looks like that, and it may then
 * take over the third's work with no wake-up between them.
 */
static bool may_be_idle_in_pool(const struct walker *walker)
{
    const struct level *top = walker_top(walker);
    const uint32_t leader = walker->tasks[top->task].leader;

    if (!top->is_awaited || walker->tasks[top[-1].task].leader != leader)
        return false;
    for (size_t cpu = 0; cpu < walker->history->cpus.count; cpu++) {
        const uint32_t other = walker->running[cpu];

        if (other != NONE && walker->tasks[other].leader == leader &&
            walker->walked[other].position > walker->walked[top->task].position)
            return true;
    }
    return false;
}

void walker_end_step(struct walker *walker)
{
    const uint32_t task = walker_top(walker)->task;
    const struct walked_task *walked = &walker->walked[task];
    struct spool_entry step = {walker->step_end, task, NONE, NONE, STATE_UNKNOWN, DOUBT_NONE};

    if (walker->position < walker->unknown_until)
        step.kind = (uint8_t)walker_state(walker, task);
    if (path_state_is_wait(step.kind)) {
        step.detail = walked->detail;
        step.flags = walked->flags & STRETCH_DOUBT;
        step.kind = walker->awaited_child == NONE ? step.kind : STATE_RUNNABLE;
    }
    if (step.kind == STATE_SLEEP && step.flags == DOUBT_NONE && may_be_idle_in_pool(walker))
        step.flags = DOUBT_THREAD_POOL;
    walker_count_rival(walker, walked->detail);
    if (walker->step_end > walker->time) {
        spool_append(&walker->path.steps, step);
        if (step.kind == STATE_RUNNABLE)
            write_rivals(walker);
    }
    while (walker->rivals.count > 0)
        walker->walked[walker->rivals.items[--walker->rivals.count]].ran = 0;
    walker->step_end = walker->counted_to = walker->time;
}

static void forget_top(struct walker *walker)
{
    walker->unknown_until = UINT64_MAX;
    walker->awaited_child = NONE;
}

void walker_push(struct walker *walker, struct level level)
{
    if (level.is_awaited)
        walker->walked[walker_top(walker)->task].waiting_level = (uint32_t)walker->stack.count;
    array_push(&walker->stack, level);
    spool_append(&walker->path.steps,
                 (struct spool_entry){walker->time, NONE, NONE, NONE, STEP_POP, 0});
    forget_top(walker);
}

void walker_pop_to(struct walker *walker, size_t count)
{
    while (walker->stack.count > count) {
        const struct level level = walker->stack.items[--walker->stack.count];
        const uint8_t flags = level.doubt | (level.is_awaited ? STEP_IS_AWAITED : 0);

        spool_append(&walker->path.steps,
                     (struct spool_entry){walker->time, level.task, NONE, NONE, STEP_PUSH, flags});
        if (level.is_awaited)
            walker->walked[walker_top(walker)->task].waiting_level = 0;
        forget_top(walker);
    }
    if (walker->handover_level > count)
        walker->handover_level = 0;
}

void walker_move_to(struct walker *walker, uint32_t task)
{
    struct level level = *walker_top(walker);

    walker_pop_to(walker, walker->stack.count - 1);
    if (!level.is_awaited && walker->stack.count > 0 && walker_top(walker)->task == task)
        return;
    level.task = task;
    walker_push(walker, level);
}
