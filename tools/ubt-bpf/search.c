#include "tools/ubt-bpf/search.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "formats/binary/elf/elf.h"

/* 0 if it is no ELF file. */
static unsigned machine_of(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return 0;

    struct input *in = input_from_descriptor(fd, path);
    struct elf elf = {0};
    const unsigned machine =
        in->seekable && elf_recognise(input_peek(in, 4)) && elf_open(&elf, in) ? elf.machine : 0;

    elf_close(&elf);
    input_close(in);
    return machine;
}

/* `directories` have colons between them, and may be NULL. */
static char *search_in(const char *directories, const char *name, unsigned machine)
{
    for (struct span rest = span_of(directories ? directories : ""); rest.length > 0;) {
        char *directory = copy_span(span_take_until(&rest, ':'));
        char *path = format_string("%s/%s", directory, name);

        free(directory);
        if (machine_of(path) == machine)
            return path;
        free(path);
    }
    return NULL;
}

/* Debian keeps libraries in directories such as x86_64-linux-gnu, one for each processor. */
static char *search_multiarch(const char *name, unsigned machine)
{
    DIR *parent = opendir("/usr/lib");
    char *found = NULL;

    for (const struct dirent *entry; parent && !found && (entry = readdir(parent));) {
        if (strstr(entry->d_name, "-linux-")) {
            char *directories = format_string("/lib/%s:/usr/lib/%s", entry->d_name, entry->d_name);

            found = search_in(directories, name, machine);
            free(directories);
        }
    }
    if (parent)
        closedir(parent);
    return found;
}

char *search_for_binary(const char *name)
{
    const unsigned machine = machine_of("/proc/self/exe");

    if (machine == 0)
        return NULL;
    if (!span_ends_with(span_of(name), ".so") && !strstr(name, ".so."))
        return search_in(getenv("PATH"), name, machine);

    char *found = search_in(getenv("LD_LIBRARY_PATH"), name, machine);

    if (!found)
        found = search_multiarch(name, machine);
    return found ? found : search_in("/lib64:/usr/lib64:/lib:/usr/lib", name, machine);
}
