#include "tools/ubt-symbolize/host.h"

#include <sys/utsname.h>

#include "common/io/lines.h"
#include "tools/ubt-symbolize/files.h"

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
    origin.is_elsewhere =
        release.length > 0 && name.length > 0 && !origin.same_release && !origin.same_host;
    if (family != elf_family_named(span_of(host.machine)))
        origin.other_family = family;
    return origin;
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
