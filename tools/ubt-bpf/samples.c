#include "tools/ubt-bpf/samples.h"

#include "common/base/diag.h"
#include "common/base/names.h"
#include "common/source/stack_table.h"
#include "tools/ubt-bpf/kernel.h"
#include "tools/ubt-bpf/processes.h"

/* Stack ids that mean no stack: Linux's -EFAULT, and what programs put for one not asked for. */
enum {
    NO_SUCH_STACK = -14,
    STACK_NOT_TAKEN = -1,
};

static const struct finding_kind LOST_STACKS = {
    "lost_stacks", SEVERITY_DAMAGE, "stacks that found no room in their map",
    "their weight is under [lost user stack] or [lost kernel stack]; raise max_entries with --set"};

struct bpf_samples {
    struct writer *writer;
    const struct bpf_loader *loader;
    struct stack_table stacks;
    struct names thread_keys;
    ARRAY(uint32_t) threads; /* by key */
    ARRAY(uint64_t) addresses;
    ARRAY(uint32_t) frames;  /* the leaf first */
    uint32_t lost_frames[2]; /* in the kernel and in user code; NONE until defined */
    uint64_t sum;
};

struct bpf_samples *bpf_samples_new(struct writer *writer, const struct bpf_loader *loader)
{
    struct bpf_samples *samples = allocate(1, sizeof *samples);

    *samples =
        (struct bpf_samples){writer, loader, .stacks.writer = writer, .lost_frames = {NONE, NONE}};
    return samples;
}

static struct bpf_task task_of(const struct sample_fields *fields, const struct value *values)
{
    const uint64_t both =
        fields->pid_and_tid != NONE ? values[fields->pid_and_tid].number : pair_key(NONE, NONE);

    return processes_complete_task((struct bpf_task){
        (uint32_t)(fields->pid != NONE ? values[fields->pid].number : both >> 32),
        (uint32_t)(fields->tid != NONE ? values[fields->tid].number : both),
        fields->comm != NONE ? value_span(values[fields->comm]) : span_of(""),
        fields->kernel_stack == NONE ||
            (int32_t)values[fields->kernel_stack].number != NO_SUCH_STACK,
    });
}

/* Entries have no order in time, so a task that had two names is two threads. */
static uint32_t thread_of(struct bpf_samples *samples, const struct bpf_task *task)
{
    struct output key = {0};

    if (task->pid == NONE && task->tid == NONE && task->comm.length == 0)
        return NONE;
    output_varint(&key, pair_key(task->pid, task->tid));
    output_span(&key, task->comm);

    const uint32_t place = names_intern(&samples->thread_keys, output_contents(&key));

    output_free(&key);
    if (place == samples->threads.count)
        array_push(&samples->threads,
                   writer_thread(samples->writer, task->pid, task->tid, task->comm));
    return samples->threads.items[place];
}

static void add_lost_frame(struct bpf_samples *samples, const struct bpf_map *map, bool is_user)
{
    uint32_t *frame = &samples->lost_frames[is_user];

    if (*frame == NONE) {
        *frame = writer_frame(samples->writer, FRAME_RETURN, NONE, 0);
        writer_name(samples->writer, *frame,
                    &(struct frame_name){
                        .text = span_of(is_user ? "[lost user stack]" : "[lost kernel stack]")});
    }
    array_push(&samples->frames, *frame);
    findings_add(&samples->writer->findings, &LOST_STACKS, 1,
                 "first in %.*s, of %" PRIu32 " entries", SPAN_ARGS(map->name), map->max_entries);
}

/* `task` is NULL for a stack in the kernel. The kernel fills the rest of a value with zeros. */
static void add_frames(struct bpf_samples *samples, uint32_t stack_map, struct value stack_id,
                       const struct bpf_task *task)
{
    const struct bpf_map *map = &samples->loader->plan->object->maps.items[stack_map];
    const int32_t id = (int32_t)stack_id.number;
    const size_t most = map->value_size / sizeof(uint64_t);
    size_t count = 0;

    if (id == NO_SUCH_STACK || id == STACK_NOT_TAKEN)
        return;
    array_reserve(&samples->addresses, most);

    uint64_t *addresses = samples->addresses.items;

    if (id < 0 || bpf_kernel_look_up(samples->loader->maps.items[stack_map], &id, addresses) != 0) {
        add_lost_frame(samples, map, task != NULL);
        return;
    }
    while (count < most && count < DEPTH_MAX / 2 && addresses[count] != 0)
        count++;
    if (count == 0)
        return;
    array_extend(&samples->frames, samples->frames.count + count);

    uint32_t *frames = samples->frames.items + samples->frames.count - count;

    if (task)
        processes_user_frames(task, addresses, count, frames);
    else
        processes_kernel_frames(addresses, count, frames);
}

static uint32_t stack_of(struct bpf_samples *samples, const struct sample_fields *fields,
                         const struct value *values, const struct bpf_task *task)
{
    samples->frames.count = 0;
    if (fields->kernel_stack != NONE)
        add_frames(samples, fields->stack_map, values[fields->kernel_stack], NULL);
    if (fields->user_stack != NONE)
        add_frames(samples, fields->stack_map, values[fields->user_stack], task);

    const size_t count = samples->frames.count;

    return stack_table_whole(&samples->stacks, frames_root_first(samples->frames.items, count),
                             count);
}

bool bpf_samples_complete(struct bpf_samples *samples, const struct bpf_entries *entries,
                          const struct sample_fields *fields, struct event *event)
{
    const uint64_t weight = fields->weight != NONE ? event->values[fields->weight].number : 1;

    if (weight == 0 ||
        (weight > INT64_MAX && entries->decoder.fields.items[fields->weight].kind == FIELD_SIGNED))
        return false;
    if (weight > (UINT64_MAX - samples->sum) / fields->scale)
        fail("--map: the weights of %s add up to more than 64 bits hold; check weight= and unit=",
             entries->name);

    const struct bpf_task task = task_of(fields, event->values);

    event->weight = weight * fields->scale;
    event->thread = thread_of(samples, &task);
    event->stack = stack_of(samples, fields, event->values, &task);
    samples->sum += event->weight;
    return true;
}

void bpf_samples_free(struct bpf_samples *samples)
{
    if (!samples)
        return;
    stack_table_free(&samples->stacks);
    names_free(&samples->thread_keys);
    array_free(&samples->threads);
    array_free(&samples->addresses);
    array_free(&samples->frames);
    free(samples);
}
