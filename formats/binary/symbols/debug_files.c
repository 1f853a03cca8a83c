#include "formats/binary/symbols/debug_files.h"

#include "formats/binary/elf/relocations.h"
#include "formats/linux/paths.h"

/* How a file names the one that dwz has moved entries to. */
struct shared_link {
    struct span path;
    struct span checksum; /* a build-id, or what .debug_sup has in both files */
};

static uint64_t code_start_of(const struct elf *elf)
{
    uint64_t start = UINT64_MAX;

    for (size_t i = 0; i < elf->sections.count; i++)
        if (elf->sections.items[i].flags & ELF_FLAG_EXECUTABLE)
            start = min_u64(start, elf->sections.items[i].address);
    return start == UINT64_MAX ? 0 : start;
}

static const struct symbol *symbol_at(void *context, uint64_t address)
{
    struct debug_file *file = context;

    return binary_function_at(&file->search->files, file->binary, address);
}

static void seek_split(void *context, struct dwarf_unit *skeleton)
{
    struct debug_file *file = context;
    const struct binary *damaged = split_files_seek(&file->owner->split_files, file->search,
                                                    file->binary, file->program, skeleton);

    if (damaged && !file->problem)
        file->problem = format_string("%s: %s", damaged->path, damaged->problem);
}

static void load_sections(struct elf *elf, void *context)
{
    struct debug_file *file = context;

    file->size = elf->in->size;
    file->code_start = code_start_of(elf);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        file->sections[i] = elf_relocated_contents(elf, DWARF_SECTION_NAMES[i]);
    /* Damage to the debug information does not affect the file's symbols. */
    file->problem = elf->problem;
    elf->problem = NULL;
}

static struct debug_file *load(struct debug_files *files, struct search *search,
                               struct binary *binary)
{
    const uint32_t id = map_find_or_add(&files->ids, (uintptr_t)binary, files->list.count);
    struct span sections[DWARF_SECTION_COUNT];

    if (id < files->list.count)
        return files->list.items[id];

    struct debug_file *file = allocate(1, sizeof *file);

    array_push(&files->list, file);
    file->owner = files;
    file->search = search;
    file->program = file->binary = binary;
    binary_read(&search->files, binary, load_sections, file);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        sections[i] = file->sections[i].bytes;
    file->dwarf = dwarf_open(sections, binary->identity.big_endian, file->size);
    dwarf_set_code(file->dwarf, (struct dwarf_code){file->code_start, symbol_at, seek_split, file});
    return file;
}

static struct shared_link read_standard_link(struct search *search, struct binary *binary)
{
    struct cursor cursor =
        cursor_over(binary_section(&search->files, binary, ".debug_sup").bytes, false);
    struct shared_link link;

    cursor_skip(&cursor, 3); /* the version, and whether this is the shared file */
    link.path = cursor_string(&cursor);
    link.checksum = cursor_counted(&cursor);
    return link;
}

static struct shared_link read_link(struct search *search, struct binary *binary)
{
    struct cursor cursor =
        cursor_over(binary_section(&search->files, binary, ".gnu_debugaltlink").bytes, false);
    const struct span path = cursor_string(&cursor);

    return cursor.overrun ? read_standard_link(search, binary)
                          : (struct shared_link){path, cursor_bytes(&cursor, cursor.left)};
}

static bool is_linked(struct search *search, struct binary *binary, struct shared_link link)
{
    const struct build_id id = build_id_of(link.checksum);

    if (!binary || !binary->is_readable || id.length == 0)
        return false;
    if (build_id_equal(&id, &binary->identity.build_id))
        return true;

    const struct shared_link own = read_standard_link(search, binary);

    return own.path.length == 0 && span_equal(own.checksum, link.checksum);
}

/* Frees `path`. */
static struct binary *linked_at(struct search *search, char *path, struct shared_link link)
{
    struct binary *binary = files_binary(&search->files, path);

    free(path);
    return is_linked(search, binary, link) ? binary : NULL;
}

/* A relative path counts from where the debug file really is, which a link may lead to. */
static struct binary *linked_near(struct search *search, const struct debug_file *file,
                                  struct shared_link link)
{
    const struct span own = span_of(file->binary->path);
    char *real = realpath(own.data, NULL);
    const struct span path = real ? span_of(real) : own;
    const int folder_length = (int)(path.length - span_basename(path).length);
    char *root = copy_span((struct span){own.data, span_find(own, DEBUG_DIRECTORY)});
    struct binary *found =
        linked_at(search,
                  file->shared_path[0] == '/'
                      ? path_under(root, file->shared_path)
                      : format_string("%.*s%s", folder_length, path.data, file->shared_path),
                  link);

    free(root);
    free(real);
    return found;
}

static struct binary *find_shared(struct search *search, const struct debug_file *file,
                                  struct shared_link link)
{
    struct binary *found = NULL;

    for (size_t i = 0; i < search->given.count && !found; i++)
        if (is_linked(search, search->given.items[i], link))
            found = search->given.items[i];
    if (!found)
        found = linked_near(search, file, link);
    if (!found && search->root)
        found = linked_at(search, path_under(search->root, file->shared_path), link);
    if (!found)
        found = linked_at(search, copy_span(link.path), link);
    return found ? found : search_build_id(search, build_id_of(link.checksum));
}

struct debug_file *debug_files_open(struct debug_files *files, struct search *search,
                                    struct binary *binary, const struct binary *program)
{
    struct debug_file *file = load(files, search, binary);

    file->program = program;
    file->was_opened = true;
    if (file->shared)
        file->shared->was_opened = true;
    if (file->is_shared_sought)
        return file;
    file->is_shared_sought = true;

    const struct shared_link link = read_link(search, binary);

    if (link.path.length == 0)
        return file;
    file->shared_path = copy_span(link.path);

    struct binary *shared = find_shared(search, file, link);

    if (shared) {
        file->shared = load(files, search, shared);
        file->shared->was_opened = true;
        dwarf_share(file->dwarf, file->shared->dwarf);
    }
    return file;
}

const char *debug_file_damage(const struct debug_file *file)
{
    return file->problem ? file->problem : dwarf_flaws(file->dwarf)->damage;
}

void debug_files_free(struct debug_files *files)
{
    for (size_t i = 0; i < files->list.count; i++) {
        struct debug_file *file = files->list.items[i];

        dwarf_close(file->dwarf);
        for (size_t j = 0; j < DWARF_SECTION_COUNT; j++)
            free(file->sections[j].memory);
        free(file->problem);
        free(file->shared_path);
        free(file);
    }
    array_free(&files->list);
    map_free(&files->ids);
    split_files_free(&files->split_files);
}
