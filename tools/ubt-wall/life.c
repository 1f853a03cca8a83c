#include "tools/ubt-wall/life.h"

enum {
    HELD_MAX = 64 /* for each waker */
};

void life_see(struct life *life, uint64_t time)
{
    if (!life->has_begun)
        life->accounted = time;
    life->has_begun = true;
    life->last_seen = max_u64(life->last_seen, time);
}

uint64_t life_advance(struct life *life, struct wall_samples *samples, uint64_t start, uint64_t end)
{
    life_see(life, start);
    if (start > life->accounted)
        life_write_state(life, samples, STATE_UNKNOWN, start - life->accounted);
    start = max_u64(start, life->accounted);
    life->accounted = max_u64(start, end);
    return life->accounted - start;
}

void life_write(struct life *life, struct wall_samples *samples, struct wall_sample sample)
{
    sample.thread = life->thread_plus_one - 1;
    if (!life->is_named)
        life->unnamed[sample.state] += sample.weight;
    else if (life->is_selected && sample.weight > 0)
        wall_samples_write(samples, &sample);
}

void life_write_after_waker(struct life *life, struct wall_samples *samples,
                            struct wall_sample sample, struct life *waker)
{
    if (!life->is_selected || sample.weight == 0 || waker->woken.count == HELD_MAX) {
        life_write(life, samples, sample);
        return;
    }

    struct held_sample held = {.sample = sample};

    held.sample.thread = life->thread_plus_one - 1;
    for (size_t i = 0; i < sample.stack->ids.count; i++)
        array_push(&held.stack.ids, sample.stack->ids.items[i]);
    array_push(&waker->woken, held);
}

void life_write_woken(struct life *waker, struct wall_samples *samples)
{
    if (waker->woken.count == 0)
        return;
    for (size_t i = 0; i < waker->woken.count; i++) {
        struct held_sample *held = &waker->woken.items[i];

        held->sample.stack = &held->stack;
        wall_samples_write(samples, &held->sample);
        array_free(&held->stack.ids);
    }
    array_free(&waker->woken);
}

void life_write_state(struct life *life, struct wall_samples *samples, enum time_state state,
                      uint64_t weight)
{
    life_write(life, samples, (struct wall_sample){NONE, NONE, state, weight, .waker = NO_WAKER});
}

void life_write_running(struct life *life, struct wall_samples *samples, uint64_t kept)
{
    if (life->running <= kept)
        return;
    life_write_state(life, samples, STATE_RUNNING, life->running - kept);
    life->running = kept;
}

void life_name(struct life *life, struct wall_samples *samples, const struct thread *name,
               bool is_selected)
{
    const bool was_named = life->is_named;

    life->pid = name->pid;
    life->comm = name->comm;
    life->is_named = true;
    life->is_selected = is_selected;
    if (is_selected)
        life->thread_plus_one = 1 + wall_samples_thread(samples, life->thread_plus_one - 1, name);
    for (size_t state = 0; !was_named && state < STATE_COUNT; state++)
        life_write_state(life, samples, (enum time_state)state, life->unnamed[state]);
}

void life_finish(struct life *life, struct wall_samples *samples)
{
    life_advance(life, samples, life->last_seen, life->last_seen);
    life_write_running(life, samples, 0);
    life_write_woken(life, samples);
    array_free(&life->stack.ids);
}
