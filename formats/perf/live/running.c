#include "formats/perf/live/running.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "formats/linux/kernel_file.h"
#include "formats/perf/live/namespaces.h"

static struct running_tasks list_numbers(const char *path)
{
    struct running_tasks tasks = {0};
    DIR *directory = opendir(path);
    uint64_t number = 0;

    if (!directory)
        return tasks;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (span_to_decimal(span_of(entry->d_name), &number))
            array_push(&tasks.ids, (pid_t)number);
    closedir(directory);
    return tasks;
}

struct running_tasks running_threads(pid_t pid)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%ld/task", (long)pid);
    return list_numbers(path);
}

/* `key` starts with a newline, which the kernel escapes in a name. */
static struct span status_line(const struct output *status, const char *key)
{
    const struct span text = output_contents(status);
    struct span rest = span_after(text, span_find(text, key));

    span_take_prefix(&rest, key);
    return span_take_until(&rest, '\n');
}

static struct span status_value(const struct output *status, const char *key)
{
    struct span line = status_line(status, key);

    return span_take_word(&line);
}

bool running_has_process(pid_t pid)
{
    struct output status = {0};
    const bool runs = kernel_file_read(&status, "/proc/%ld/status", (long)pid) &&
                      !(span_is(status_value(&status, "\nState:"), "Z") &&
                        span_is(status_value(&status, "\nThreads:"), "1"));

    output_free(&status);
    return runs;
}

/* The last number on the line `key` of a task's status, or 0. */
static pid_t status_pid(pid_t task, const char *key)
{
    struct output status = {0};
    uint64_t pid = 0;

    if (kernel_file_read(&status, "/proc/%ld/status", (long)task))
        for (struct span line = status_line(&status, key); line.length > 0;)
            span_to_decimal(span_take_word(&line), &pid);
    output_free(&status);
    return (pid_t)pid;
}

pid_t running_process_of(pid_t thread)
{
    return status_pid(thread, "\nTgid:");
}

pid_t running_parent_of(pid_t pid)
{
    return status_pid(pid, "\nPPid:");
}

pid_t running_own_pid(pid_t pid)
{
    return status_pid(pid, "\nNStgid:");
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void add_mapping(struct memory_map *map, pid_t pid, struct span line)
{
    struct new_mapping mapping = {.pid = (uint32_t)pid};
    struct span range = span_take_word(&line);
    const struct span permissions = span_take_word(&line);
    uint64_t end = 0;

    if (span_find(permissions, "x") == permissions.length ||
        !span_to_hex(span_take_until(&range, '-'), &mapping.start) || !span_to_hex(range, &end) ||
        !span_to_hex(span_take_word(&line), &mapping.file_offset))
        return;

    struct span device = span_take_word(&line);
    uint64_t major = 0;

    if (span_to_hex(span_take_until(&device, ':'), &major) && span_to_hex(device, &mapping.device))
        mapping.device |= major << 32;
    span_to_decimal(span_take_word(&line), &mapping.inode);
    mapping.length = end - mapping.start;
    mapping.path = namespaces_own_path((uint32_t)pid, span_trim(line));
    memory_map_add(map, &mapping);
}

bool running_describe_process(struct perf_session *session, pid_t pid)
{
    struct running_tasks threads = running_threads(pid);
    struct output maps = {0};
    bool is_allowed = true;

    for (size_t i = 0; i < threads.ids.count; i++) {
        const long tid = threads.ids.items[i];
        char *comm = kernel_file_line("/proc/%ld/task/%ld/comm", (long)pid, tid);

        if (comm)
            threads_describe(&session->threads, (uint32_t)pid, (uint32_t)tid, NONE, span_of(comm));
        free(comm);
        /* The first thread has none if it has ended before the others. */
        if (is_allowed && maps.used == 0 &&
            !kernel_file_read(&maps, "/proc/%ld/task/%ld/maps", (long)pid, tid))
            is_allowed = errno != EACCES && errno != EPERM;
    }
    for (struct span rest = output_contents(&maps); rest.length > 0;)
        add_mapping(&session->map, pid, span_take_until(&rest, '\n'));
    output_free(&maps);
    array_free(&threads.ids);
    return is_allowed;
}

uint64_t running_describe_all(struct perf_session *session)
{
    struct running_tasks processes = list_numbers("/proc");
    uint64_t refused = 0;

    for (size_t i = 0; i < processes.ids.count; i++)
        refused += !running_describe_process(session, processes.ids.items[i]);
    array_free(&processes.ids);
    return refused;
}

/* Read a line at a time, since the kernel takes a while to print them all. */
bool running_kernel_symbol(const char *name, uint64_t *address)
{
    FILE *file = fopen("/proc/kallsyms", "r");
    char *text = NULL;
    size_t capacity = 0;
    bool is_found = false;

    *address = 0;
    if (!file)
        return true;
    for (ssize_t length; !is_found && (length = getline(&text, &capacity, file)) > 0;) {
        struct span line = {text, (size_t)length - 1};
        const struct span digits = span_take_word(&line);

        span_take_word(&line);
        is_found = span_is(span_take_word(&line), name) && span_to_hex(digits, address);
    }
    free(text);
    fclose(file);
    return is_found;
}

/* NAME SIZE USERS DEPENDENTS STATE ADDRESS */
static void add_kernel_module(struct memory_map *map, struct span line)
{
    const struct span name = span_take_word(&line);
    struct new_mapping mapping = {.in_kernel = true};

    span_to_decimal(span_take_word(&line), &mapping.length);
    for (int skipped = 0; skipped < 3; skipped++)
        span_take_word(&line);
    if (!span_to_hex(span_take_word(&line), &mapping.start) || mapping.start == 0)
        return;

    char *path = format_string("[%.*s]", SPAN_ARGS(name));

    mapping.path = span_of(path);
    memory_map_add(map, &mapping);
    free(path);
}

/*
 * On x86-64 a line of /proc/iomem, FIRST-LAST : Kernel code, spans _text to _etext. Returns 0 on
 * other processors, where it has other bounds, and without CAP_SYS_ADMIN, which sees only zeros.
 */
static uint64_t x86_text_size(void)
{
    struct utsname system;
    struct output text = {0};
    uint64_t size = 0;

    if (uname(&system) < 0 || strcmp(system.machine, "x86_64") != 0)
        return 0;
    if (kernel_file_read(&text, "/proc/iomem"))
        for (struct span rest = output_contents(&text); rest.length > 0 && size == 0;) {
            struct span line = span_take_until(&rest, '\n');
            struct span range = span_take_word(&line);
            uint64_t first = 0;
            uint64_t last = 0;

            if (span_is(span_trim(line), ": Kernel code") &&
                span_to_hex(span_take_until(&range, '-'), &first) && span_to_hex(range, &last) &&
                last > first)
                size = last - first + 1;
        }
    output_free(&text);
    return size;
}

/*
 * The address of _etext, or 0. /proc/kallsyms has _text at once, but takes 50 ms to reach _etext.
 */
static uint64_t kernel_text_end(void)
{
    const uint64_t size = x86_text_size();
    uint64_t address;

    running_kernel_symbol(size > 0 ? "_text" : "_etext", &address);
    return address != 0 ? address + size : 0;
}

void running_describe_kernel(struct memory_map *map)
{
    struct new_mapping kernel = {.in_kernel = true, .path = span_of(KERNEL_PATH "_stext")};
    struct output text = {0};

    running_kernel_symbol("_stext", &kernel.file_offset);
    kernel.start = kernel.file_offset;

    const uint64_t end = kernel.start != 0 ? kernel_text_end() : 0;

    if (end > kernel.start)
        kernel.length = end - kernel.start;
    memory_map_add(map, &kernel);
    if (kernel_file_read(&text, "/proc/modules"))
        for (struct span rest = output_contents(&text); rest.length > 0;)
            add_kernel_module(map, span_take_until(&rest, '\n'));
    output_free(&text);
}
