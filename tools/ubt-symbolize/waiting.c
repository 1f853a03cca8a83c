#include "tools/ubt-symbolize/waiting.h"

#include <errno.h>
#include <signal.h>

#include "common/base/diag.h"
#include "common/stream/hold.h"

struct jit_process {
    uint64_t pid;
    char *map_path;
};

struct wait {
    struct search *search;
    ARRAY(struct jit_process) processes; /* in the order in which they appear */
};

static bool is_of_running_jit(struct search *search, const struct trace *trace, uint32_t frame)
{
    const uint32_t id = trace->part.frames.items[frame].module;
    const struct module *module = id == NONE ? NULL : &trace->part.modules.items[id];
    const uint64_t pid = module && module->kind == MODULE_ANONYMOUS ? module->base : 0;

    return pid > 0 && pid <= INT32_MAX && search_origin(search, trace).same_host &&
           (kill((pid_t)pid, 0) == 0 || errno == EPERM);
}

static void see_module(void *context, const struct module *module)
{
    struct wait *wait = context;

    search_keep_root(wait->search, module);
    if (module->kind == MODULE_ANONYMOUS)
        array_push(&wait->processes, (struct jit_process){module->base, copy_span(module->path)});
}

void wait_for_jit_map(struct native *native, const struct trace *trace, uint32_t frame,
                      struct input *in)
{
    struct wait wait = {.search = &native->search};

    if (in->seekable || !is_of_running_jit(wait.search, trace, frame))
        return;
    diag_info("a running process may still add to its JIT map, so the rest of the stream is held "
              "until it ends; --no-wait passes it on with the names that are known so far");
    for (size_t i = 0; i < trace->part.modules.count; i++)
        see_module(&wait, &trace->part.modules.items[i]);
    stream_hold(in, see_module, &wait);
    /* A container that is started again has the same pids inside, and overwrites its maps. */
    for (size_t i = 0; i < wait.processes.count; i++) {
        const struct jit_process *process = &wait.processes.items[i];
        struct jit_file *map = search_jit_map(wait.search, span_of(process->map_path),
                                              search_origin(wait.search, trace));

        if (map)
            map->last_writer = process->pid;
        free(process->map_path);
    }
    array_free(&wait.processes);
    /* The files that were read may have grown. */
    native->batches++;
}
