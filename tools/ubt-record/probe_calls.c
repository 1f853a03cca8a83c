#include "tools/ubt-record/probe_calls.h"

void probe_calls_add(struct probe_calls *calls, uint32_t event, const struct probe *probe)
{
    uint32_t function = 0;

    while (function < calls->functions.count &&
           !probe_same_place(calls->functions.items[function].probe, probe))
        function++;
    if (function == calls->functions.count)
        array_push(&calls->functions, (struct probed_function){probe, NONE});
    if (!calls->repair)
        calls->repair = repair_new(calls->session->writer);
    array_extend(&calls->hits, (size_t)event + 1);
    calls->hits.items[event] = (struct probe_hit){function + 1, probe->is_return};
}

/* The frame has no module, so that no later stage needs the file, or names it otherwise. */
static uint32_t site_of(struct probe_calls *calls, struct probed_function *function,
                        uint64_t address)
{
    struct writer *writer = calls->session->writer;

    if (function->site == NONE) {
        const uint32_t frame = writer_frame(writer, FRAME_FUNCTION, NONE, address);

        writer_name(writer, frame,
                    &(struct frame_name){address, 0, span_of(function->probe->name)});
        function->site = writer_site(writer, frame, NONE);
    }
    return function->site;
}

static struct moment moment_of(struct probe_calls *calls, const struct perf_sample *sample)
{
    return (struct moment){
        sample->time, threads_id(&calls->session->threads, sample->pid, sample->tid, sample->cpu),
        sample->cpu};
}

static void take_hit(struct probe_calls *calls, struct probe_hit hit,
                     const struct perf_sample *sample)
{
    const uint32_t key = hit.function_plus_one - 1;
    const uint32_t site = site_of(calls, &calls->functions.items[key], sample->ip);
    const struct moment moment = moment_of(calls, sample);

    if (hit.is_return) {
        if (!repair_exit(calls->repair, moment, key))
            repair_orphan(calls->repair, moment, site);
        return;
    }
    /* Calls that were left by longjmp() or an exception accumulate on the stack. */
    if (repair_depth(calls->repair, moment.thread) == DEPTH_MAX)
        repair_lose_exit(calls->repair, moment);
    repair_enter(calls->repair, moment, key, site);
}

/* A thread that ends inside a call never returns from it. */
static void close_calls(struct probe_calls *calls, const struct perf_sample *trailer)
{
    const struct moment moment = moment_of(calls, trailer);

    while (repair_depth(calls->repair, moment.thread) > 0)
        repair_lose_exit(calls->repair, moment);
}

bool probe_calls_intercept(struct probe_calls *calls, uint32_t type, uint32_t event,
                           const struct perf_sample *sample)
{
    if (type == PERF_FORK)
        calls->new_tasks += sample->pid == calls->followed;
    if (type == PERF_EXIT && calls->repair)
        close_calls(calls, sample);
    if (type != PERF_SAMPLE || event >= calls->hits.count ||
        calls->hits.items[event].function_plus_one == 0)
        return false;
    take_hit(calls, calls->hits.items[event], sample);
    return true;
}

void probe_calls_finish(struct probe_calls *calls)
{
    if (calls->repair)
        repair_finish(calls->repair);
    array_free(&calls->functions);
    array_free(&calls->hits);
}
