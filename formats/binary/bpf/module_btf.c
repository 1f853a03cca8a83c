#include "formats/binary/bpf/module_btf.h"

#include <dirent.h>
#include <errno.h>

#include "common/base/diag.h"
#include "common/io/input.h"

const char BTF_KERNEL_NAME[] = "vmlinux";

static int is_module(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, BTF_KERNEL_NAME) != 0;
}

/* The bytes are copied, since hundreds of modules may be loaded and an input has a large buffer. */
static struct btf_module read_module(const struct btf_modules *modules, const char *name)
{
    struct btf_module module = {.path = format_string("%s/%s", modules->directory, name)};
    struct input *in = input_open(module.path);
    const struct span bytes = input_peek(in, INT32_MAX);

    module.name = strrchr(module.path, '/') + 1;
    module.bytes = copy_span(bytes);
    module.btf =
        btf_read_split((struct span){module.bytes, bytes.length}, modules->base, module.path);
    input_close(in);
    return module;
}

void btf_modules_read(struct btf_modules *modules)
{
    struct dirent **entries;

    if (modules->is_read || !modules->base)
        return;

    const int count = scandir(modules->directory, &entries, is_module, alphasort);

    if (count < 0)
        fail("cannot list %s: %s", modules->directory, strerror(errno));
    for (int i = 0; i < count; i++) {
        array_push(&modules->list, read_module(modules, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    modules->is_read = true;
}

void btf_modules_free(struct btf_modules *modules)
{
    for (size_t i = 0; i < modules->list.count; i++) {
        btf_free(&modules->list.items[i].btf);
        free(modules->list.items[i].bytes);
        free(modules->list.items[i].path);
    }
    array_free(&modules->list);
}
