#include "tools/ubt-filter/stage.h"

struct stage *stage_new(stage_function *take, struct rule_matches *matches, struct stage *next)
{
    struct stage *stage = allocate(1, sizeof *stage);

    stage->take = take;
    stage->matches = matches;
    stage->next = next;
    stage->omitted = next ? next->omitted : NULL;
    stage->emitted.calls = stage->buffer;
    return stage;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the chain is long */
static void pass_on(struct stage *stage, struct call_run *run)
{
    if (run->count > 0 && stage->next)
        stage_run(stage->next, run);
    run->count = 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void stage_run(struct stage *stage, struct call_run *run)
{
    array_extend(&stage->threads, (size_t)run->thread + 1);
    stage->emitted.thread = run->thread;
    stage->take(stage, &stage->threads.items[run->thread], run);
    pass_on(stage, &stage->emitted);
    pass_on(stage, run);
}

void stage_begin_part(struct stage *stage)
{
    for (; stage; stage = stage->next) {
        for (size_t i = 0; i < stage->threads.count; i++)
            array_free(&stage->threads.items[i].open);
        array_free(&stage->threads);
    }
}

void stage_free(struct stage *stage)
{
    stage_begin_part(stage);
    while (stage) {
        struct stage *next = stage->next;

        free(stage);
        stage = next;
    }
}

void stage_emit(struct stage *stage, struct stage_thread *thread, uint32_t cpu, struct call call)
{
    struct call_run *run = &stage->emitted;

    if (run->cpu != cpu || run->count == STAGE_BUFFER_SIZE)
        pass_on(stage, run);
    run->cpu = cpu;
    run->calls[run->count++] = call;
    thread->time = call.time;
}

void stage_release(struct stage *stage, struct stage_thread *thread, size_t count, uint64_t from)
{
    for (; thread->passed < count; thread->passed++) {
        struct open_entry entry = thread->open.items[thread->passed];

        if (entry.call.time < from) {
            entry.call.time = from;
            entry.call.repair = REPAIR_NONE;
        }
        stage_emit(stage, thread, entry.cpu, entry.call);
    }
}

struct omitted_call stage_omission(const struct stage *stage, const struct stage_thread *thread,
                                   const struct call *exit)
{
    return (struct omitted_call){array_last(&thread->open)->call.time,
                                 stage->emitted.thread,
                                 exit->site,
                                 exit->bound,
                                 exit->failed,
                                 .is_outermost = thread->open.count == 1};
}

void stage_close(struct stage *stage, struct stage_thread *thread, const struct call *exit,
                 uint32_t cpu)
{
    if (thread->passed == thread->open.count) {
        stage_emit(stage, thread, cpu, *exit);
        thread->passed--;
    }
    thread->open.count--;
}
