#include "formats/binary/symbols/modules.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/diag.h"
#include "formats/linux/build_ids.h"

void search_begin_part(struct search *search, const struct input *stream)
{
    struct stat status;

    search->part = (struct search_part){0};
    if (fstat(stream->fd, &status) == 0 && S_ISREG(status.st_mode))
        search->part.ended_by = status.st_mtim;
}

struct origin search_origin(struct search *search, const struct trace *trace)
{
    if (!search->part.has_origin)
        search->part.origin = host_compare(trace);
    search->part.has_origin = true;
    search->part.origin.ended_by = search->part.ended_by;
    return search->part.origin;
}

const struct module *search_kernel_module(struct search *search, const struct trace *trace)
{
    static const struct module unknown;

    for (; search->part.kernel < trace->part.modules.count; search->part.kernel++)
        if (trace->part.modules.items[search->part.kernel].kind == MODULE_KERNEL)
            return &trace->part.modules.items[search->part.kernel];
    return &unknown;
}

const struct build_id *search_running_id(struct search *search)
{
    if (!search->has_running_id)
        search->running_id = build_id_of_kernel(span_of(""));
    search->has_running_id = true;
    return &search->running_id;
}

bool search_kernel_is_running(struct search *search, const struct module *kernel,
                              struct origin origin)
{
    const struct build_id id = build_id_of(kernel->build_id);

    if (id.length > 0 && search_running_id(search)->length > 0)
        return build_id_equal(&id, search_running_id(search));
    return origin.same_release && origin.other_family == 0;
}

struct found search_module(struct search *search, const struct trace *trace,
                           const struct module *module)
{
    struct wanted wanted = {.path = module->path,
                            .build_id = build_id_of(module->build_id),
                            .origin = search_origin(search, trace),
                            .is_of_kernel = module->kind == MODULE_KERNEL_MODULE,
                            .module = module};

    wanted.is_running_kernel =
        module->kind == MODULE_FILE && span_is(module->path, "[vdso]") &&
        search_kernel_is_running(search, search_kernel_module(search, trace), wanted.origin);
    return search_binary(search, &wanted);
}

void search_check_paths(const struct search *search)
{
    struct stat status;

    for (size_t i = 0; i < search->given_paths.count; i++) {
        const char *path = search->given_paths.items[i];

        if (strcmp(path, "-") != 0 && access(path, R_OK) != 0)
            fail("%s: cannot open: %s", path, strerror(errno));
    }
    if (search->root && (stat(search->root, &status) != 0 || !S_ISDIR(status.st_mode)))
        fail("%s: is not a directory; give --symfs a copy of the recorded machine's files",
             search->root);
}
