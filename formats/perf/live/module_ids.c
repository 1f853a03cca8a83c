#include "formats/perf/live/module_ids.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "formats/linux/build_ids.h"
#include "formats/linux/paths.h"

struct file_facts {
    struct build_id build_id;
    bool has_go_code;
};

static struct file_facts read_from_file(const char *path)
{
    struct elf_identity identity = {0};
    struct stat status;
    struct elf elf;

    if (path[0] != '/' || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (struct file_facts){0};

    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return (struct file_facts){0};

    struct input *in = input_from_descriptor(fd, path);

    if (in->seekable) {
        if (elf_open(&elf, in))
            elf_read_identity(&elf, &identity);
        elf_close(&elf);
    }

    const struct file_facts facts = {identity.build_id, identity.has_go_code};

    elf_identity_free(&identity);
    input_close(in);
    return facts;
}

/* The path of a kernel module is "[name]". */
static struct build_id read_from_kernel(const struct module *module)
{
    struct span name = module->kind == MODULE_KERNEL ? span_of("") : module->path;

    span_take_prefix(&name, "[");
    return build_id_of_kernel(span_take_until(&name, ']'));
}

static bool is_as_mapped(const struct stat *status, const struct module *module)
{
    return file_has_inode(status, module) &&
           (module->version == 0 || module->version == file_version(status));
}

/*
 * Reads only the file that was mapped: its path may name another file by now, or in this namespace.
 */
static struct file_facts read_from_mapped(const struct module *module)
{
    char *root = copy_span(module->anchor);
    char *path = copy_span(module->path);
    char *own = path_under(root, path);
    struct file_facts facts = {0};
    struct stat status;

    if (stat(own, &status) == 0 && (module->inode == 0 || is_as_mapped(&status, module)))
        facts = read_from_file(own);
    else if (stat(path, &status) == 0 && file_has_device(&status, module) &&
             is_as_mapped(&status, module))
        facts = read_from_file(path);
    free(own);
    free(path);
    free(root);
    return facts;
}

struct build_id build_id_of_module(const struct module *module)
{
    if (module->kind == MODULE_ANONYMOUS)
        return (struct build_id){0};
    return module->kind == MODULE_FILE ? read_from_mapped(module).build_id
                                       : read_from_kernel(module);
}

bool module_has_go_code(const struct module *module)
{
    return module->kind == MODULE_FILE && read_from_mapped(module).has_go_code;
}
