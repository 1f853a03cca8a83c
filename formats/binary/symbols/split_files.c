#include "formats/binary/symbols/split_files.h"

#include "common/io/output.h"

struct split_lookup {
    struct split_files *files;
    struct search *search;
    struct dwarf_unit *skeleton;
    const struct binary *damaged;
};

static struct span keep(struct split_file *file, struct elf_contents contents)
{
    array_push(&file->memory, contents.memory);
    return contents.bytes;
}

/* gcc gives each type unit a section of its own, with the same name as the compilation unit's. */
static struct span join_units(struct elf *elf, struct split_file *file)
{
    const char *wanted = DWARF_SPLIT_SECTION_NAMES[DWARF_INFO];
    struct output units = {0};
    uint64_t stored = 0;
    struct span name;

    for (uint32_t i = 0; i < elf->sections.count && elf_section_name(elf, i, &name); i++) {
        if (!span_is(name, wanted) || stored >= elf->in->size)
            continue;

        const struct elf_contents part = elf_contents_at(elf, i, wanted);

        stored += elf->sections.items[i].size;
        output_span(&units, part.bytes);
        free(part.memory);
    }
    return keep(file, (struct elf_contents){output_contents(&units), .memory = units.buffer});
}

void split_file_load(struct elf *elf, struct split_file *file)
{
    struct dwarf_split_file *contents = &file->contents;

    contents->size = elf->in->size;
    contents->index = keep(file, elf_section_contents(elf, ".debug_cu_index"));
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        if (i == DWARF_INFO && contents->index.length == 0)
            contents->sections[i] = join_units(elf, file);
        else if (DWARF_SPLIT_SECTION_NAMES[i])
            contents->sections[i] =
                keep(file, elf_section_contents(elf, DWARF_SPLIT_SECTION_NAMES[i]));
    }
}

static void load(struct elf *elf, void *file)
{
    split_file_load(elf, file);
}

static const struct dwarf_split_file *contents_of(const struct split_lookup *lookup,
                                                  struct binary *binary)
{
    struct split_files *files = lookup->files;
    const uint32_t id = map_find_or_add(&files->ids, (uintptr_t)binary, files->list.count);

    if (id == files->list.count) {
        array_push(&files->list, allocate(1, sizeof(struct split_file)));
        files->list.items[id]->contents.path = binary->path;
        binary_read(&lookup->search->files, binary, load, files->list.items[id]);
    }
    return &files->list.items[id]->contents;
}

static void offer(struct split_lookup *lookup, struct binary *binary)
{
    if (!binary || lookup->skeleton->split)
        return;

    const struct dwarf_split_file *contents = contents_of(lookup, binary);

    if (binary->problem)
        lookup->damaged = binary;
    else
        dwarf_offer_split(lookup->skeleton, contents);
}

/* The id tells whether a file has the unit, so a given file may have any name. */
static void offer_renamed(struct split_lookup *lookup)
{
    for (size_t i = 0; i < lookup->search->given.count && !lookup->skeleton->split; i++) {
        struct binary *binary = lookup->search->given.items[i];

        if (contents_of(lookup, binary)->sections[DWARF_INFO].length > 0 && !binary->problem)
            offer(lookup, binary);
    }
}

/* An empty root is this machine's. Frees `path`. */
static void offer_at(struct split_lookup *lookup, const char *root, char *path)
{
    if (!lookup->skeleton->split)
        offer(lookup, search_file_at(lookup->search, root, path));
    free(path);
}

/* `name` is the .dwo file's, as the compiler was given it. */
static void offer_near(struct split_lookup *lookup, const struct binary *binary, const char *name)
{
    const struct span path = span_of(binary->path);
    const int folder = (int)(path.length - span_basename(path).length);

    offer_at(lookup, "", format_string("%s.dwp", path.data));
    offer_at(lookup, "", format_string("%.*s%s", folder, path.data, name));
    offer_at(lookup, "",
             format_string("%.*s%s", folder, path.data, span_basename(span_of(name)).data));
}

const struct binary *split_files_seek(struct split_files *files, struct search *search,
                                      const struct binary *holder, const struct binary *program,
                                      struct dwarf_unit *skeleton)
{
    struct split_lookup lookup = {files, search, skeleton, NULL};
    const char *roots[] = {search->root, ""};
    char *name = copy_span(skeleton->split_name);
    char *directory = copy_span(name[0] == '/' ? span_of("") : skeleton->directory);

    for (size_t i = 0; i < search->given.count; i++) {
        const struct span given = span_basename(span_of(search->given_paths.items[i]));

        if (span_find(given, ".dwp") < given.length ||
            span_equal(given, span_basename(skeleton->split_name)))
            offer(&lookup, search->given.items[i]);
    }
    offer_near(&lookup, program, name);
    if (holder != program)
        offer_near(&lookup, holder, name);
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (roots[i])
            offer_at(&lookup, roots[i],
                     format_string("%s%s%s", directory, directory[0] ? "/" : "", name));
    offer_renamed(&lookup);
    free(directory);
    free(name);
    return skeleton->split ? NULL : lookup.damaged;
}

void split_files_free(struct split_files *files)
{
    for (size_t i = 0; i < files->list.count; i++) {
        struct split_file *file = files->list.items[i];

        for (size_t j = 0; j < file->memory.count; j++)
            free(file->memory.items[j]);
        array_free(&file->memory);
        free(file);
    }
    array_free(&files->list);
    map_free(&files->ids);
}
