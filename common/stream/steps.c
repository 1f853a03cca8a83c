#include "common/stream/steps.h"

static uint32_t define_function(struct writer *writer, struct span name)
{
    const uint64_t address = writer->part.frames;
    const uint32_t frame = writer_frame(writer, FRAME_FUNCTION, NONE, address);

    writer_name(writer, frame, &(struct frame_name){address, 0, name});
    return frame;
}

uint32_t step_site(struct writer *writer, struct span name)
{
    return writer_site(writer, define_function(writer, name), NONE);
}

uint32_t step_main_site(struct writer *writer, struct span name)
{
    return writer_main_site(writer, define_function(writer, name));
}

void step_enter(struct writer *writer, uint32_t thread, uint32_t site, uint64_t time)
{
    struct call entry = {.time = time, .site = site, .kind = CALL_ENTER};

    writer_calls(writer, &(struct call_run){thread, NONE, &entry, 1});
}

void step_exit(struct writer *writer, uint32_t thread, struct call exit)
{
    exit.kind = CALL_EXIT;
    writer_calls(writer, &(struct call_run){thread, NONE, &exit, 1});
}

void step_write(struct writer *writer, uint32_t thread, struct span name, uint64_t start,
                struct call exit)
{
    exit.site = step_site(writer, name);
    step_enter(writer, thread, exit.site, start);
    step_exit(writer, thread, exit);
}

uint32_t step_free_thread(struct writer *writer, struct step_threads *threads, uint32_t tid,
                          const char *comm, uint64_t start, uint64_t end)
{
    uint32_t thread;

    for (; !heap_is_empty(&threads->busy) && heap_top(&threads->busy).key <= start;
         heap_pop(&threads->busy))
        heap_push(&threads->idle, heap_top(&threads->busy).value, heap_top(&threads->busy).value);
    if (heap_is_empty(&threads->idle)) {
        thread = writer_thread(writer, NONE, tid, span_of(comm));
    } else {
        thread = (uint32_t)heap_top(&threads->idle).value;
        heap_pop(&threads->idle);
    }
    heap_push(&threads->busy, end, thread);
    return thread;
}

void step_threads_free(struct step_threads *threads)
{
    heap_free(&threads->busy);
    heap_free(&threads->idle);
}
