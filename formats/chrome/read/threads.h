/* The tracks of a file's processes and threads, and their names. A zeroed struct has none. */
#ifndef UBT_CHROME_READ_THREADS_H
#define UBT_CHROME_READ_THREADS_H

#include "formats/chrome/read/event.h"

struct chrome_process {
    struct chrome_task id;
    uint32_t name; /* these two may be NONE */
    uint32_t async_track;
};

struct chrome_thread {
    struct chrome_task process;
    struct chrome_task id;
    uint32_t track;
};

struct chrome_tasks {
    struct chrome_thread last; /* that was asked for; writers put a thread's events together */
    ARRAY(struct chrome_process) processes;
    struct map process_places;
    struct map tracks;               /* by process and thread */
    ARRAY(uint32_t) track_processes; /* by track */
};

struct chrome_process *chrome_process_of(struct chrome_tasks *tasks, struct chrome_task process);
/* An event without a tid is of the thread whose tid is the pid. */
uint32_t chrome_thread_track(struct chrome_tasks *tasks, struct track_log *log,
                             struct chrome_task process, struct chrome_task thread);
uint32_t chrome_async_track(struct chrome_tasks *tasks, struct track_log *log,
                            struct chrome_task process);
/* Gives each thread without a name that of its process, and releases the tasks. */
void chrome_tasks_finish(struct chrome_tasks *tasks, struct track_log *log);

#endif
