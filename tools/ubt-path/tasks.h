/* The tasks of one part: their parents, processes, programs and units. A zeroed struct has none. */
#ifndef UBT_PATH_TASKS_H
#define UBT_PATH_TASKS_H

#include "common/base/units.h"
#include "common/schedule/units.h"

enum {
    INIT_TID = 1,
    /* systemd stamps a fork after it, and later still if it is preempted. */
    STAMP_DELAY_MAX = 100 * MILLISECOND,
};

/* A task's life from one exec to the next. Texts are labels, or NONE. */
struct task_program {
    uint64_t start;
    uint32_t task;
    uint32_t previous; /* of the same task, or NONE */
    uint32_t file;     /* NONE before the task's first exec */
    uint32_t comm, earlier_comm;
    uint32_t command_line;
};

/* A position counts the entries of the history. Tasks are indexes; a parent's is the lower. */
struct task {
    uint32_t tid, pid; /* the pid may be NONE */
    uint32_t parent;   /* NONE if the fork was not seen, or was the idle task's */
    uint32_t last_child, previous_sibling;
    uint32_t leader;  /* the main thread of its process; set by tasks_link() */
    uint32_t unit;    /* a label, or NONE; inherited in tasks_link() */
    uint32_t program; /* the latest */
    uint64_t fork_time, exit_time;
    uint64_t fork_position;  /* of the fork, or of the gap that may hide it */
    uint64_t exit_position;  /* its wake-ups from here on are those of its exit */
    uint64_t last_position;  /* of its last entry */
    uint64_t sleep_position; /* of the end of its last wait that a signal could have ended */
    bool has_fork, has_lost_fork, has_exited;
    bool was_reaped; /* it left no zombie, as is so of every thread but the main one */
};

struct tasks {
    ARRAY(struct task) list;
    ARRAY(struct task_program) programs; /* those with a file are in the order of their execs */
    struct map by_tid;                   /* the latest task with it */
};

uint32_t tasks_add(struct tasks *tasks, uint32_t tid);
void tasks_set_parent(struct tasks *tasks, uint32_t child, uint32_t parent);
void tasks_rename(struct tasks *tasks, struct trace *trace, uint32_t task, struct span comm);
void tasks_exec(struct tasks *tasks, struct trace *trace, uint32_t task, uint64_t time,
                struct span file);
/* Puts the task in the unit that a cgroup's path names, if it names one. */
void tasks_attach(struct tasks *tasks, struct trace *trace, uint32_t task, struct span cgroup);
/* After the last event: finds processes and units. Fails if the units are not of this trace. */
void tasks_link(struct tasks *tasks, struct trace *trace, const struct units *units);
void tasks_free(struct tasks *tasks);

/* The task with this tid at this time, or NONE. */
uint32_t tasks_find_at(const struct tasks *tasks, uint32_t tid, uint64_t time);
/* Whether a thread of the ancestor's process started the task, or one of its ancestors. */
bool tasks_is_descendant(const struct tasks *tasks, uint32_t task, uint32_t ancestor);
/* The thread of this process that exited last, or NONE if the process has not ended. */
uint32_t tasks_last_to_exit(const struct tasks *tasks, uint32_t leader);
/* The time between a fork and an exec counts as the new program's. */
const struct task_program *tasks_program_at(const struct tasks *tasks, const struct trace *trace,
                                            uint32_t task, uint64_t time);
/* Empty if it is unknown. */
struct span program_name(const struct task_program *program, const struct trace *trace);

static inline struct task_program *tasks_program(const struct tasks *tasks, uint32_t task)
{
    return &tasks->programs.items[tasks->list.items[task].program];
}

#endif
