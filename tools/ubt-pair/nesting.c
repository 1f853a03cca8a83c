#include "tools/ubt-pair/nesting.h"

enum {
    HELD_KEPT = 64 /* a thread with no open call keeps room for so many */
};

void held_call_write(const struct held_call *call, struct writer *writer, uint32_t thread)
{
    struct call whole = {call->time, .site = call->site, .kind = call->kind, .repair = call->repair,
                         .bound = call->bound};

    writer_calls(writer, &(struct call_run){thread, call->cpu, &whole, 1});
}

static void write_if_due(struct nesting *nesting, struct writer *writer)
{
    if (nesting->held.count == 0 || (nesting->open.count > 0 && nesting->held.count < HELD_MAX))
        return;
    for (size_t i = 0; i < nesting->held.count; i++)
        held_call_write(&nesting->held.items[i], writer, nesting->thread);
    for (size_t i = 0; i < nesting->open.count; i++)
        nesting->open.items[i].place = NONE;
    nesting->last_written = *array_last(&nesting->held);
    nesting->held.count = 0;
    if (nesting->open.count == 0 && nesting->held.capacity > HELD_KEPT)
        array_free(&nesting->held);
}

void nesting_enter(struct nesting *nesting, struct writer *writer, struct started_call call,
                   struct held_call entry)
{
    write_if_due(nesting, writer);
    call.place = (uint32_t)nesting->held.count;
    entry.kind = CALL_ENTER;
    array_push(&nesting->open, call);
    array_push(&nesting->held, entry);
}

void nesting_exit(struct nesting *nesting, struct writer *writer, struct held_call exit)
{
    exit.kind = CALL_EXIT;
    nesting->open.count--;
    array_push(&nesting->held, exit);
    write_if_due(nesting, writer);
}

struct held_call nesting_remove(struct nesting *nesting, size_t level)
{
    const uint32_t place = nesting->open.items[level].place;
    struct held_call *held = nesting->held.items + place;
    const struct held_call entry = *held;

    memmove(held, held + 1, (--nesting->held.count - place) * sizeof *held);
    for (nesting->open.count--; level < nesting->open.count; level++) {
        nesting->open.items[level] = nesting->open.items[level + 1];
        nesting->open.items[level].place--;
    }
    return entry;
}

struct held_call nesting_last(const struct nesting *nesting)
{
    return nesting->held.count > 0 ? *array_last(&nesting->held) : nesting->last_written;
}

static struct held_call lost_exit_at(struct held_call call)
{
    return (struct held_call){call.time, .cpu = call.cpu, .kind = CALL_EXIT, .repair = REPAIR_LOST,
                              .bound = BOUND_LOST};
}

void nesting_leave_out(struct nesting *nesting, struct writer *writer)
{
    if (array_last(&nesting->open)->place == NONE) {
        nesting_exit(nesting, writer, lost_exit_at(nesting_last(nesting)));
        return;
    }
    nesting_remove(nesting, nesting->open.count - 1);
    write_if_due(nesting, writer);
}

void nesting_end_at_start(struct nesting *nesting, struct writer *writer)
{
    const uint32_t place = array_last(&nesting->open)->place;

    if (place == NONE) {
        nesting_exit(nesting, writer, lost_exit_at(nesting_last(nesting)));
        return;
    }
    array_extend(&nesting->held, nesting->held.count + 1);

    struct held_call *entry = nesting->held.items + place;

    memmove(entry + 2, entry + 1, (nesting->held.count - place - 2) * sizeof *entry);
    entry[1] = lost_exit_at(*entry);
    nesting->open.count--;
    write_if_due(nesting, writer);
}

void nesting_free(struct nesting *nesting)
{
    array_free(&nesting->open);
    array_free(&nesting->held);
}
