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

uint32_t step_free_thread(struct writer *writer, struct heap *threads, const char *comm,
                          uint64_t start, uint64_t end)
{
    if (!heap_is_empty(threads) && heap_top(threads).key <= start) {
        const uint32_t thread = (uint32_t)heap_top(threads).value;

        heap_rekey_top(threads, end);
        return thread;
    }

    const uint32_t thread = writer_thread(writer, NONE, NONE, span_of(comm));

    heap_push(threads, end, thread);
    return thread;
}
