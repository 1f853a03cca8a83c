#include "common/source/threads.h"

static uint64_t key_of(uint32_t tid, uint32_t cpu)
{
    return pair_key(tid, tid == 0 ? cpu : 0);
}

static void add(struct threads *threads, uint32_t tid)
{
    array_push(&threads->known, tid == 0 ? (struct known_thread){NONE, 0, span_of("swapper")}
                                         : (struct known_thread){NONE, .pid = NONE});
}

static ALWAYS_INLINE struct known_thread *find(struct threads *threads, uint32_t tid, uint32_t cpu)
{
    const uint32_t place =
        map_find_or_add(&threads->places, key_of(tid, cpu), threads->known.count);

    if (UNLIKELY(place == threads->known.count))
        add(threads, tid);
    return &threads->known.items[place];
}

static ALWAYS_INLINE void update(struct threads *threads, struct known_thread *thread, uint32_t pid,
                                 struct span comm)
{
    const bool moved = pid != NONE && pid != thread->pid;
    const bool renamed = comm.length > 0 && !span_equal(comm, thread->comm);

    if (moved)
        thread->pid = pid;
    if (renamed)
        thread->comm = names_text(&threads->comms, names_intern(&threads->comms, comm));
    if ((moved || renamed) && thread->id != NONE)
        writer_rename(threads->writer, thread->id, thread->pid, thread->comm);
}

uint32_t threads_id(struct threads *threads, uint32_t pid, uint32_t tid, uint32_t cpu)
{
    struct known_thread *thread = find(threads, tid, cpu);

    if (UNLIKELY(pid != thread->pid))
        update(threads, thread, pid, (struct span){0});
    if (thread->id == NONE)
        thread->id = writer_thread(threads->writer, thread->pid, tid, thread->comm);
    return thread->id;
}

void threads_describe(struct threads *threads, uint32_t pid, uint32_t tid, uint32_t cpu,
                      struct span comm)
{
    update(threads, find(threads, tid, cpu), pid, comm);
}

uint32_t threads_named_id(struct threads *threads, uint32_t pid, uint32_t tid, uint32_t cpu,
                          struct span comm, bool renames)
{
    struct known_thread *thread = find(threads, tid, cpu);

    update(threads, thread, pid, renames || thread->comm.length == 0 ? comm : (struct span){0});
    if (thread->id == NONE)
        thread->id = writer_thread(threads->writer, thread->pid, tid, thread->comm);
    return thread->id;
}

void threads_create(struct threads *threads, uint32_t pid, uint32_t tid, struct span comm)
{
    struct known_thread *thread = find(threads, tid, NONE);

    *thread = (struct known_thread){NONE, .pid = NONE};
    update(threads, thread, pid, comm);
}

struct span threads_comm(const struct threads *threads, uint32_t tid, uint32_t cpu)
{
    const uint32_t place = map_get(&threads->places, key_of(tid, cpu));

    return place == NONE ? (struct span){0} : threads->known.items[place].comm;
}

uint32_t threads_pid(const struct threads *threads, uint32_t tid)
{
    const uint32_t place = map_get(&threads->places, key_of(tid, NONE));

    return place == NONE ? NONE : threads->known.items[place].pid;
}

void threads_free(struct threads *threads)
{
    array_free(&threads->known);
    map_free(&threads->places);
    names_free(&threads->comms);
}
