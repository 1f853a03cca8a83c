#include "formats/binary/symbols/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io/descriptor.h"
#include "common/source/mapped_file.h"
#include "formats/binary/go/module.h"

/* Opening a device can have side effects, so this comes before any open(). */
static bool is_regular(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static int open_regular(const char *path, struct stat *status)
{
    if (!is_regular(path, status))
        return -1;

    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

    if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
        return fd;
    close(fd);
    return -1;
}

struct input *open_regular_file(const char *path)
{
    struct stat status;
    const int fd = open_regular(path, &status);

    return fd < 0 ? NULL : input_from_descriptor(fd, path);
}

/* A modified program counts as a different file. A JIT map `grows`, and counts as the same. */
static uint32_t identify(struct files *files, const struct stat *status, bool grows)
{
    const uint64_t key[] = {(uint64_t)status->st_dev, (uint64_t)status->st_ino,
                            grows ? 0 : file_version(status)};
    const uint32_t file_id = names_intern(&files->file_ids, span_of_bytes(key, sizeof key));

    array_extend(&files->known, (size_t)file_id + 1);
    return file_id;
}

/*
 * Files in /proc and the like have size 0, and reading some of them consumes their data. A file
 * that `grows` may be empty, since it is read only once it has a size.
 */
static uint32_t identify_path(struct files *files, const char *path, bool grows)
{
    struct stat status;

    return is_regular(path, &status) && (grows || status.st_size > 0)
               ? identify(files, &status, grows)
               : NONE;
}

/* NULL unless the file is unchanged and is ELF. */
static struct input *open_elf(struct files *files, const char *path, uint32_t file_id)
{
    struct stat status;
    const int fd = open_regular(path, &status);
    char magic[4];

    if (fd < 0)
        return NULL;
    if (identify(files, &status, false) == file_id &&
        descriptor_read_at(fd, magic, sizeof magic, 0) == (ssize_t)sizeof magic &&
        elf_recognise(span_of_bytes(magic, sizeof magic)))
        return input_from_descriptor(fd, path);
    close(fd);
    return NULL;
}

static void run_job(struct binary *binary, const struct input *in,
                    void (*job)(struct elf *elf, void *context), void *context)
{
    struct elf elf;

    if (elf_open(&elf, in))
        job(&elf, context);
    if (elf.problem && !binary->problem)
        binary->problem = copy_span(span_of(elf.problem));
    elf_close(&elf);
}

void binary_read(struct files *files, struct binary *binary,
                 void (*job)(struct elf *elf, void *context), void *context)
{
    struct input *in = binary->kept ? binary->kept : open_elf(files, binary->path, binary->file_id);

    if (in)
        run_job(binary, in, job, context);
    if (!binary->kept)
        input_close(in);
}

static void read_identity(struct elf *elf, void *identity)
{
    elf_read_identity(elf, identity);
}

static struct binary *add_binary(struct files *files, const struct input *in)
{
    struct binary *binary = allocate(1, sizeof *binary);

    binary->path = pool_copy(&files->paths, span_of(in->name)).data;
    run_job(binary, in, read_identity, &binary->identity);
    binary->is_readable = !binary->problem;
    array_push(&files->binaries, binary);
    return binary;
}

struct binary *files_binary(struct files *files, const char *path)
{
    const uint32_t file_id = identify_path(files, path, false);

    if (file_id == NONE || files->known.items[file_id].binary)
        return file_id == NONE ? NULL : files->known.items[file_id].binary;

    struct input *in = open_elf(files, path, file_id);

    if (!in)
        return NULL;

    struct binary *binary = add_binary(files, in);

    binary->file_id = file_id;
    files->known.items[file_id].binary = binary;
    input_close(in);
    return binary;
}

struct binary *files_adopt(struct files *files, struct input *in)
{
    struct binary *binary = add_binary(files, in);

    binary->kept = in;
    return binary;
}

static void read_functions(struct elf *elf, void *functions)
{
    elf_read_functions(elf, functions);
}

struct elf_functions *binary_functions(struct files *files, struct binary *binary)
{
    if (!binary->has_functions)
        binary_read(files, binary, read_functions, &binary->functions);
    binary->has_functions = true;
    return &binary->functions;
}

const struct symbol *binary_function_at(struct files *files, struct binary *binary,
                                        uint64_t address)
{
    const struct symbol *function = elf_function_at(binary_functions(files, binary), address);

    if (binary->functions.names.problem && !binary->problem)
        binary->problem = copy_span(span_of(binary->functions.names.problem));
    return function;
}

static void read_packed_functions(struct elf *elf, void *functions)
{
    static const char name[] = ".gnu_debugdata";
    const struct elf_contents contents = elf_xz_contents(elf, name);
    struct input *in = contents.memory ? input_from_memory(contents.bytes, name) : NULL;
    struct elf packed = {0};

    free(contents.memory);
    if (in && !(elf_open(&packed, in) && elf_read_functions(&packed, functions)))
        elf_note_problem(elf, elf->sections.items[elf_find_contents(elf, name)].offset,
                         "in the file that %s holds, %s", name, packed.problem);
    elf_close(&packed);
    input_close(in);
}

struct elf_functions *binary_packed_functions(struct files *files, struct binary *binary)
{
    if (!binary->has_packed_functions)
        binary_read(files, binary, read_packed_functions, &binary->packed_functions);
    binary->has_packed_functions = true;
    return &binary->packed_functions;
}

struct stub_job {
    struct elf_functions *functions;
    struct symbols *stubs;
};

static void read_stubs(struct elf *elf, void *context)
{
    const struct stub_job *job = context;

    elf_read_stubs(elf, job->functions, job->stubs);
}

const struct symbols *binary_stubs(struct files *files, struct binary *binary,
                                   struct elf_functions *functions)
{
    if (!binary->has_stubs)
        binary_read(files, binary, read_stubs, &(struct stub_job){functions, &binary->stubs});
    binary->has_stubs = true;
    return &binary->stubs;
}

static void read_go_table(struct elf *elf, void *context)
{
    struct binary *binary = context;

    binary->go = go_table_read(elf, &binary->problem);
}

bool binary_go_function_at(struct files *files, struct binary *binary, uint64_t address,
                           struct go_function *function)
{
    if (binary->identity.has_go_code && !binary->go)
        binary_read(files, binary, read_go_table, binary);
    return binary->go && go_function_at(binary->go, address, function);
}

static void read_go_trees(struct elf *elf, void *table)
{
    go_table_read_trees(table, elf);
}

struct go_table *binary_go_trees(struct files *files, struct binary *binary)
{
    if (!binary->has_go_trees)
        binary_read(files, binary, read_go_trees, binary->go);
    binary->has_go_trees = true;
    return binary->go;
}

static void read_checksum(struct elf *elf, void *checksum)
{
    *(uint32_t *)checksum = elf_debug_checksum(elf->in);
}

uint32_t binary_checksum(struct files *files, struct binary *binary)
{
    if (!binary->has_checksum)
        binary_read(files, binary, read_checksum, &binary->checksum);
    binary->has_checksum = true;
    return binary->checksum;
}

struct contents_job {
    const char *name; /* of a section; NULL for the range */
    struct elf_segment range;
    struct elf_contents contents;
};

static void read_contents(struct elf *elf, void *context)
{
    struct contents_job *job = context;

    if (job->name) {
        job->contents = elf_section_contents(elf, job->name);
    } else {
        job->contents = elf_range_contents(elf, job->range.offset, job->range.size, "a segment");
        job->contents.address = job->range.address;
    }
}

static struct elf_contents keep_contents(struct files *files, struct binary *binary,
                                         struct contents_job job)
{
    binary_read(files, binary, read_contents, &job);
    array_push(&binary->contents, job.contents.memory);
    job.contents.memory = NULL;
    return job.contents;
}

struct elf_contents binary_section(struct files *files, struct binary *binary, const char *name)
{
    return keep_contents(files, binary, (struct contents_job){.name = name});
}

struct elf_contents binary_segment(struct files *files, struct binary *binary,
                                   enum elf_segment_type type)
{
    for (size_t i = 0; i < binary->identity.other_segments.count; i++) {
        const struct elf_segment *segment = &binary->identity.other_segments.items[i];

        if (segment->type == (uint32_t)type && !binary->identity.lacks_code)
            return keep_contents(files, binary, (struct contents_job){.range = *segment});
    }
    return (struct elf_contents){0};
}

struct elf_contents binary_loaded_from(struct files *files, struct binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->identity.segments.count; i++) {
        const struct elf_segment *load = &binary->identity.segments.items[i];
        const uint64_t place = address - load->address;
        const struct elf_segment rest = {load->offset + place, address, load->size - place, 0};

        if (place < load->size && !binary->identity.lacks_code)
            return keep_contents(files, binary, (struct contents_job){.range = rest});
    }
    return (struct elf_contents){0};
}

struct jit_file *files_jit_map(struct files *files, const char *path)
{
    const uint32_t file_id = identify_path(files, path, true);

    if (file_id == NONE)
        return NULL;

    struct known_file *known = &files->known.items[file_id];

    if (!known->jit) {
        known->jit = allocate(1, sizeof *known->jit);
        known->jit->path = pool_copy(&files->paths, span_of(path)).data;
    }
    return known->jit;
}

void jit_file_update(struct jit_file *file, uint64_t batch)
{
    struct stat status;

    if (file->updated_in_batch == batch)
        return;
    file->updated_in_batch = batch;
    if (!is_regular(file->path, &status) || status.st_size == 0 ||
        (uint64_t)status.st_size == file->map.size)
        return;

    struct input *in = open_regular_file(file->path);

    if (in && in->seekable && jitdump_is_named(span_of(file->path)))
        jitdump_update(&file->dump, &file->map, in);
    else if (in && in->seekable)
        jit_map_update(&file->map, in);
    input_close(in);
}

static void move_path(struct files *files, const char **path, struct span from, struct span to)
{
    if (strncmp(*path, from.data, from.length) != 0 || (*path)[from.length] != '/')
        return;

    char *moved = format_string("%.*s%s", SPAN_ARGS(to), *path + from.length);

    *path = pool_copy(&files->paths, span_of(moved)).data;
    free(moved);
}

void files_move(struct files *files, struct span from, struct span to)
{
    for (size_t i = 0; i < files->known.count; i++) {
        const struct known_file *known = &files->known.items[i];

        if (known->binary)
            move_path(files, &known->binary->path, from, to);
        if (known->jit)
            move_path(files, &known->jit->path, from, to);
    }
}

void files_free(struct files *files)
{
    for (size_t i = 0; i < files->binaries.count; i++) {
        struct binary *binary = files->binaries.items[i];

        for (size_t j = 0; j < binary->contents.count; j++)
            free(binary->contents.items[j]);
        array_free(&binary->contents);
        input_close(binary->kept);
        elf_identity_free(&binary->identity);
        elf_functions_free(&binary->functions);
        elf_functions_free(&binary->packed_functions);
        symbols_free(&binary->stubs);
        go_table_free(binary->go);
        free(binary->problem);
        free(binary);
    }
    for (size_t i = 0; i < files->known.count; i++) {
        struct jit_file *jit = files->known.items[i].jit;

        if (jit) {
            jit_map_free(&jit->map);
            jitdump_free(&jit->dump);
            free(jit);
        }
    }
    array_free(&files->binaries);
    array_free(&files->known);
    names_free(&files->file_ids);
    pool_free(&files->paths);
}
