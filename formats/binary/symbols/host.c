#include "formats/binary/symbols/host.h"

#include <sys/utsname.h>

#include "common/io/lines.h"
#include "formats/binary/symbols/files.h"
#include "formats/linux/paths.h"

struct origin host_compare(const struct trace *trace)
{
    const struct span release = trace_fact(trace, "os_release");
    const struct span name = trace_fact(trace, "hostname");
    const uint16_t family = elf_family_named(trace_fact(trace, "arch"));
    struct origin origin = {0};
    struct utsname host;

    if (uname(&host) < 0)
        return origin;
    origin.same_release = span_is(release, host.release);
    origin.same_host = span_is(name, host.nodename);
    origin.has_host = name.length > 0;
    origin.is_elsewhere =
        release.length > 0 && name.length > 0 && !origin.same_release && !origin.same_host;
    if (family != elf_family_named(span_of(host.machine)))
        origin.other_family = family;
    return origin;
}

static bool is_after(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

bool host_file_has_changed(const char *path, const struct module *module, struct origin origin)
{
    struct stat status;

    if (module->inode == 0 || stat(path, &status) != 0)
        return false;

    const bool same_device = file_has_device(&status, module);

    /* On another machine, a copy of the same file has another inode. */
    if (origin.same_host ? !origin.same_release && !same_device : origin.has_host || !same_device)
        return false;
    if (!file_has_inode(&status, module))
        return true;

    /* A file system reuses the inode of a deleted file, with a new generation. */
    const uint32_t generation = same_device && module->generation != 0 ? file_generation(path) : 0;

    return (generation != 0 && generation != module->generation) ||
           (module->version != 0 && module->version != file_version(&status)) ||
           (origin.ended_by.tv_sec != 0 && is_after(status.st_mtim, origin.ended_by));
}

struct input *host_open_vdso(void)
{
    struct input *maps = open_regular_file("/proc/self/maps");
    struct input *vdso = NULL;

    if (!maps)
        return NULL;

    struct lines lines = lines_open(maps);

    for (struct span line; !vdso && lines_next(&lines, &line);) {
        uint64_t start, end;

        if (span_ends_with(line, " [vdso]") && span_find(line, "/") == line.length &&
            span_to_hex(span_take_until(&line, '-'), &start) &&
            span_to_hex(span_take_word(&line), &end) && span_starts_with(line, " r")) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number */
            const void *image = (const void *)(uintptr_t)start;

            vdso = input_from_memory(span_of_bytes(image, (size_t)(end - start)), "[vdso]");
        }
    }
    lines_close(&lines);
    input_close(maps);
    return vdso;
}
