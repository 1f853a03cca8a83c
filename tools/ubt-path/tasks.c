#include "tools/ubt-path/tasks.h"

#include "common/base/diag.h"

enum {
    KTHREADD_TID = 2
};

static void add_program(struct tasks *tasks, uint32_t task, uint64_t start, uint32_t file)
{
    uint32_t *latest = &tasks->list.items[task].program;

    array_push(&tasks->programs,
               (struct task_program){start, task, *latest, file, NONE, NONE, NONE});
    *latest = (uint32_t)tasks->programs.count - 1;
}

uint32_t tasks_add(struct tasks *tasks, uint32_t tid)
{
    const uint32_t index = (uint32_t)tasks->list.count;

    array_push(&tasks->list, (struct task){tid, NONE, NONE, NONE, NONE, index, NONE, NONE,
                                           .exit_position = UINT64_MAX});
    add_program(tasks, index, 0, NONE);
    map_put(&tasks->by_tid, tid, index);
    return index;
}

void tasks_set_parent(struct tasks *tasks, uint32_t child, uint32_t parent)
{
    tasks->list.items[child].parent = parent;
    tasks->list.items[child].previous_sibling = tasks->list.items[parent].last_child;
    tasks->list.items[parent].last_child = child;
}

void tasks_rename(struct tasks *tasks, struct trace *trace, uint32_t task, struct span comm)
{
    struct task_program *program = tasks_program(tasks, task);

    if (comm.length == 0 ||
        (program->comm != NONE && span_equal(comm, trace_label(trace, program->comm))))
        return;
    program->earlier_comm = program->comm;
    program->comm = names_intern(&trace->labels, comm);
}

/* The kernel makes a task's name from the start of its file's. */
static bool is_named_after(const struct trace *trace, uint32_t comm, struct span file)
{
    return comm != NONE && span_starts_with(span_basename(file), trace_label(trace, comm).data);
}

void tasks_exec(struct tasks *tasks, struct trace *trace, uint32_t task, uint64_t time,
                struct span file)
{
    struct task_program *old = tasks_program(tasks, task);

    /* An exec renames the task some time before its event. */
    if (old->earlier_comm != NONE && is_named_after(trace, old->comm, file))
        old->comm = old->earlier_comm;
    add_program(tasks, task, time, names_intern(&trace->labels, file));
}

void tasks_attach(struct tasks *tasks, struct trace *trace, uint32_t task, struct span cgroup)
{
    static const char *const KINDS[] = {".service", ".scope", ".mount", ".socket", ".swap"};

    while (cgroup.length > 0) {
        const struct span name = span_take_until(&cgroup, '/');

        for (size_t i = 0; i < COUNT_OF(KINDS); i++)
            if (span_ends_with(name, KINDS[i]))
                tasks->list.items[task].unit = names_intern(&trace->labels, name);
    }
}

uint32_t tasks_find_at(const struct tasks *tasks, uint32_t tid, uint64_t time)
{
    for (size_t i = tasks->list.count; i-- > 0;)
        if (tasks->list.items[i].tid == tid && tasks->list.items[i].fork_time <= time)
            return (uint32_t)i;
    return NONE;
}

/* ftrace gives no pids by default. A task that never execs and leaves no zombie is a thread. */
static uint32_t leader_of(const struct tasks *tasks, uint32_t index)
{
    const struct task *task = &tasks->list.items[index];
    const struct task *parent = task->parent == NONE ? NULL : &tasks->list.items[task->parent];

    if (task->pid == NONE)
        return task->was_reaped && parent && parent->tid != KTHREADD_TID &&
                       tasks_program(tasks, index)->file == NONE
                   ? parent->leader
                   : index;
    if (task->pid == task->tid)
        return index;

    const uint32_t leader = parent ? parent->leader : map_get(&tasks->by_tid, task->pid);

    return leader == NONE ? index : leader;
}

/* False if the trace shows that the unit's main process is not what the unit says. */
static bool assign_main_process(struct tasks *tasks, struct trace *trace, const struct unit *unit)
{
    uint32_t index = tasks_find_at(tasks, unit->main_pid, unit->exec_start + STAMP_DELAY_MAX);

    if (index == NONE)
        return false;

    const struct task *task = &tasks->list.items[index];
    const uint32_t label = names_intern(&trace->labels, unit->name);
    const bool is_on_time =
        !task->has_fork || task->fork_time + STAMP_DELAY_MAX >= unit->exec_start;

    if (task->unit != NONE)
        return task->unit == label && is_on_time;
    if (task->has_exited && task->exit_time + STAMP_DELAY_MAX < unit->start)
        return false;
    /* The main process of a daemon that forks is not the one that systemd started. */
    for (; index != NONE && tasks->list.items[index].tid != INIT_TID &&
           tasks->list.items[index].unit == NONE;
         index = tasks->list.items[index].parent)
        tasks->list.items[index].unit = label;
    return is_on_time;
}

static void assign_main_processes(struct tasks *tasks, struct trace *trace,
                                  const struct units *units)
{
    size_t tried = 0, wrong = 0;
    uint64_t first = UINT64_MAX, last = 0;
    const struct unit *example = NULL;

    for (size_t i = 0; i < tasks->list.count; i++) {
        if (tasks->list.items[i].has_fork) {
            first = min_u64(first, tasks->list.items[i].fork_time);
            last = tasks->list.items[i].fork_time;
        }
    }
    for (size_t i = 0; i < units->list.count; i++) {
        const struct unit *unit = &units->list.items[i];

        if (unit->main_pid == NONE || !unit->has_exec_start || unit->exec_start < first ||
            unit->exec_start > last + STAMP_DELAY_MAX)
            continue;
        tried++;
        if (!assign_main_process(tasks, trace, unit) && wrong++ == 0)
            example = unit;
    }
    /* A gap may hide any number of them. */
    if (example && 2 * wrong > tried && trace->part.gaps.all.last_edge == 0)
        fail("the units are of another boot, or on another clock: the trace does not fork the main "
             "process of %zu of %zu when they say, such as pid %" PRIu32 " of %.*s; save systemctl "
             "show in the boot that is traced, and join the two with ubt-merge --auto",
             wrong, tried, example->main_pid, SPAN_ARGS(example->name));
}

void tasks_link(struct tasks *tasks, struct trace *trace, const struct units *units)
{
    assign_main_processes(tasks, trace, units);
    for (uint32_t i = 0; i < tasks->list.count; i++) {
        struct task *task = &tasks->list.items[i];

        task->leader = leader_of(tasks, i);
        if (task->unit == NONE && task->parent != NONE)
            task->unit = tasks->list.items[task->parent].unit;
    }
}

bool tasks_is_descendant(const struct tasks *tasks, uint32_t task, uint32_t ancestor)
{
    const struct task *list = tasks->list.items;
    const uint32_t leader = list[ancestor].leader;
    const bool is_other_process = list[task].leader != leader;

    for (task = list[task].parent; task != NONE && task >= min_u64(leader, ancestor);
         task = list[task].parent)
        if (task == ancestor || (is_other_process && list[task].leader == leader))
            return true;
    return false;
}

uint32_t tasks_last_to_exit(const struct tasks *tasks, uint32_t leader)
{
    const struct task *list = tasks->list.items;
    uint32_t last = leader;

    if (!list[leader].has_exited)
        return NONE;
    for (uint32_t i = leader; i < tasks->list.count; i++)
        if (list[i].leader == leader && list[i].has_exited &&
            list[i].exit_time > list[last].exit_time)
            last = i;
    return last;
}

/* systemd names a child "(name)" while it prepares the exec, in some versions after another exec.
 */
static bool only_prepares_exec(const struct task_program *program, const struct task *task,
                               const struct trace *trace)
{
    return (program->file == NONE && task->parent != NONE && task->tid != INIT_TID) ||
           (program->comm != NONE && span_starts_with(trace_label(trace, program->comm), "("));
}

const struct task_program *tasks_program_at(const struct tasks *tasks, const struct trace *trace,
                                            uint32_t task, uint64_t time)
{
    const struct task_program *chosen = tasks_program(tasks, task);

    for (const struct task_program *program = chosen;
         program->start > time && program->previous != NONE;) {
        program = &tasks->programs.items[program->previous];
        if (!only_prepares_exec(program, &tasks->list.items[task], trace))
            chosen = program;
    }
    return chosen;
}

struct span program_name(const struct task_program *program, const struct trace *trace)
{
    const struct span file =
        program->file == NONE ? (struct span){0} : trace_label(trace, program->file);

    return program->comm == NONE || is_named_after(trace, program->comm, file)
               ? span_basename(file)
               : trace_label(trace, program->comm);
}

void tasks_free(struct tasks *tasks)
{
    array_free(&tasks->list);
    array_free(&tasks->programs);
    map_free(&tasks->by_tid);
}
