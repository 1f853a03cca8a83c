#include "formats/boot/side_threads.h"

/* Keeps the order of times that may be negative. */
static uint64_t key_of_time(int64_t time)
{
    return (uint64_t)time ^ (UINT64_C(1) << 63);
}

uint32_t side_threads_take(struct side_threads *threads, struct writer *writer,
                           const struct boot_step *step, const char *name)
{
    const uint32_t index =
        map_find_or_add(&threads->by_key, pair_key(step->kind, step->tid), threads->groups.count);

    array_extend(&threads->groups, (size_t)index + 1);

    struct thread_group *group = &threads->groups.items[index];
    uint32_t id;

    while (!heap_is_empty(&group->busy) && heap_top(&group->busy).key <= key_of_time(step->start)) {
        heap_push(&group->idle, heap_top(&group->busy).value, heap_top(&group->busy).value);
        heap_pop(&group->busy);
    }
    if (heap_is_empty(&group->idle)) {
        id = writer_thread(writer, NONE, step->tid, span_of(name));
    } else {
        id = (uint32_t)heap_top(&group->idle).value;
        heap_pop(&group->idle);
    }
    heap_push(&group->busy, key_of_time(step->end), id);
    return id;
}

void side_threads_free(struct side_threads *threads)
{
    for (size_t i = 0; i < threads->groups.count; i++) {
        heap_free(&threads->groups.items[i].busy);
        heap_free(&threads->groups.items[i].idle);
    }
    array_free(&threads->groups);
    map_free(&threads->by_key);
}
