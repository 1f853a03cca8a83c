#include "formats/binary/elf/symbol_names.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/io/descriptor.h"
#include "common/source/mapped_file.h"
#include "formats/binary/elf/contents.h"
#include "formats/binary/elf/symbol_table.h"

enum {
    LOADED_SIZE_MAX = 4 << 20,
    FIRST_READ_SIZE = 256,
};

static uint64_t version_of(int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 ? file_version(&status) : 0;
}

/* False unless the table is large, and ends with a name's end. */
static bool leave_in_file(struct elf_names *names, const struct elf *elf,
                          const struct elf_section *table)
{
    const struct input *in = elf->in;
    char last = 1;

    if (table->size <= LOADED_SIZE_MAX || in->fd < 0 || table->offset > UINT64_MAX - table->size ||
        input_read_at(in, table->offset + table->size - 1, &last, 1) < 1 || last != '\0')
        return false;
    names->fd = fcntl(in->fd, F_DUPFD_CLOEXEC, 0);
    names->version = version_of(in->fd);
    names->offset = in->origin + table->offset;
    names->size = table->size;
    return names->fd >= 0;
}

uint64_t elf_names_open(struct elf_names *names, struct elf *elf, uint32_t section)
{
    const struct elf_section *table = &elf->sections.items[section];

    names->bytes_left = elf->in->size * ELF_NAME_BYTES_PER_FILE_BYTE;
    names->is_in_file = leave_in_file(names, elf, table);
    if (names->is_in_file)
        return names->size;

    const struct elf_contents contents =
        elf_range_contents(elf, table->offset, table->size, "the symbols' names");

    array_push(&names->pool.chunks, contents.memory);
    names->loaded = contents.bytes;
    return elf_terminated_size(names->loaded);
}

static struct span read_name(struct elf_names *names, uint32_t offset)
{
    const size_t most =
        (size_t)min_u64(min_u64(names->size - offset, names->bytes_left), SIZE_MAX / 8);
    struct span name = {0};
    char *bytes = NULL;
    size_t size = 0;

    while (name.length == size && size < most) {
        size = (size_t)min_u64(max_u64(size * 4, FIRST_READ_SIZE), most);
        bytes = reallocate(bytes, size, 1);
        if (descriptor_read_at(names->fd, bytes, size, names->offset + offset) < (ssize_t)size) {
            names->problem = "a symbol's name cannot be read";
            break;
        }
        name = span_until_nul((struct span){bytes, size});
    }
    if (version_of(names->fd) != names->version)
        names->problem = "the file changed while its symbols were in use";
    name = pool_copy(&names->pool, names->problem ? span_of("") : name);
    free(bytes);
    return name;
}

struct span elf_names_get(struct elf_names *names, uint32_t offset)
{
    if (offset == 0 || names->problem)
        return span_of("");

    const struct span name = names->is_in_file ? read_name(names, offset)
                                               : span_until_nul(span_after(names->loaded, offset));

    names->bytes_left -= min_u64(names->bytes_left, name.length);
    if (names->bytes_left == 0)
        names->problem = "the symbols' names add up to many times the file's size";
    return names->problem ? span_of("") : name;
}

void elf_names_free(struct elf_names *names)
{
    if (names->is_in_file)
        close(names->fd);
    pool_free(&names->pool);
    *names = (struct elf_names){0};
}
