#include "formats/binary/symbols/search.h"

#include "common/base/diag.h"
#include "common/io/output.h"
#include "common/io/unpack.h"
#include "formats/linux/paths.h"

static const char DELETED[] = " (deleted)";

struct binary_lookup {
    struct search *search;
    const struct wanted *wanted;
    struct build_id id; /* the recording's, or else that of the program once it is found */
    struct found found;
    char *own_root; /* of the module's process, if that had another; else NULL */
};

static void open_given(struct search *search)
{
    while (search->given.count < search->given_paths.count) {
        const char *path = search->given_paths.items[search->given.count];
        struct binary *binary = strcmp(path, "-") == 0 ? NULL : files_binary(&search->files, path);

        if (!binary) {
            struct input *in = input_open(path);

            input_unpack(in);
            if (!elf_recognise(input_peek(in, 4)))
                fail("%s: is not an ELF file; give -e a program or a library, and -k a kernel's "
                     "System.map or kallsyms",
                     in->name);
            input_make_seekable(in);
            binary = files_adopt(&search->files, in);
        }
        array_push(&search->given, binary);
    }
}

struct binary *search_file_at(struct search *search, const char *root, const char *path)
{
    char *resolved = path_under(root, path);
    struct binary *binary = files_binary(&search->files, resolved);

    free(resolved);
    return binary;
}

/* Frees `path`. */
static struct binary *binary_at(struct binary_lookup *lookup, const char *root, char *path)
{
    struct binary *binary = search_file_at(lookup->search, root, path);

    free(path);
    return binary;
}

static bool is_usable(struct binary_lookup *lookup, struct binary *binary)
{
    if (binary && !binary->is_readable && !lookup->found.damaged)
        lookup->found.damaged = binary;
    return binary && binary->is_readable;
}

/* A file that is known to be of the right build. */
static void take(struct binary_lookup *lookup, struct binary *binary)
{
    struct found *found = &lookup->found;

    if (!found->program || (found->program->identity.lacks_code && !binary->identity.lacks_code))
        found->program = binary;
    if (!found->symbols && !binary->identity.is_stripped)
        found->symbols = binary;
    if (!found->dwarf && binary->identity.has_dwarf)
        found->dwarf = binary;
    if (lookup->id.length == 0)
        lookup->id = binary->identity.build_id;
}

static bool needs_debug_file(const struct binary_lookup *lookup)
{
    return !lookup->found.symbols || (lookup->search->wants_dwarf && !lookup->found.dwarf);
}

static bool is_done(const struct binary_lookup *lookup)
{
    const struct binary *program = lookup->found.program;

    return program && !needs_debug_file(lookup) && !program->identity.lacks_code;
}

static void offer_by_id(struct binary_lookup *lookup, struct binary *binary)
{
    if (is_usable(lookup, binary) && build_id_equal(&lookup->id, &binary->identity.build_id))
        take(lookup, binary);
}

/* A file that has the module's name, which is enough if the recording has no build-id. */
static void offer_by_name(struct binary_lookup *lookup, struct binary *binary)
{
    if (!is_usable(lookup, binary))
        return;
    if (lookup->id.length == 0 ? !lookup->found.program
                               : build_id_equal(&lookup->id, &binary->identity.build_id))
        take(lookup, binary);
    else if (!lookup->found.other_build)
        lookup->found.other_build = binary;
}

static void try_given_by_id(struct binary_lookup *lookup)
{
    for (size_t i = 0; i < lookup->search->given.count; i++)
        if (lookup->search->given.items[i]->is_readable)
            offer_by_id(lookup, lookup->search->given.items[i]);
}

static void try_given_by_name(struct binary_lookup *lookup, struct span name)
{
    const struct search *search = lookup->search;

    for (size_t i = 0; i < search->given.count; i++)
        if (!search->given.items[i]->is_readable ||
            span_equal(span_basename(span_of(search->given_paths.items[i])), name))
            offer_by_name(lookup, search->given.items[i]);
}

/* For a process with another root: tries under that root, then the same path on this machine. */
static void try_other_root(struct binary_lookup *lookup, const char *path)
{
    const struct module *module = lookup->wanted->module;
    const char *roots[] = {lookup->own_root, ""};

    for (size_t i = 0; i < COUNT_OF(roots) && !is_done(lookup); i++) {
        char *place = path_under(roots[i], path);
        struct binary *binary = files_binary(&lookup->search->files, place);
        struct stat status;

        if (lookup->id.length > 0)
            offer_by_id(lookup, binary);
        else if (binary && lookup->wanted->origin.same_host && stat(place, &status) == 0 &&
                 (i == 0 || file_has_device(&status, module)) &&
                 !host_file_has_changed(place, module, lookup->wanted->origin))
            offer_by_name(lookup, binary);
        free(place);
    }
}

static void try_local(struct binary_lookup *lookup, const char *path, bool was_deleted)
{
    const struct wanted *wanted = lookup->wanted;
    const bool name_counts = !was_deleted && !wanted->is_of_kernel && !lookup->search->root;

    if (is_done(lookup) || (lookup->id.length == 0 && !name_counts))
        return;

    struct binary *binary = files_binary(&lookup->search->files, path);
    const bool had_program = lookup->found.program != NULL;

    if (binary && binary->is_readable && wanted->origin.other_family != 0 &&
        elf_family_of(binary->identity.machine) != wanted->origin.other_family &&
        wanted->build_id.length == 0)
        return;
    if (binary && lookup->id.length == 0 && !had_program &&
        host_file_has_changed(path, wanted->module, wanted->origin))
        lookup->found.changed = binary;
    else if (name_counts)
        offer_by_name(lookup, binary);
    else
        offer_by_id(lookup, binary);
    lookup->found.is_unverified = !had_program && lookup->found.program &&
                                  wanted->build_id.length == 0 && wanted->origin.is_elsewhere;
}

static void try_vdso(struct binary_lookup *lookup)
{
    struct search *search = lookup->search;
    struct input *in = search->has_sought_vdso ? NULL : host_open_vdso();

    search->has_sought_vdso = true;
    if (in)
        search->vdso = files_adopt(&search->files, in);
    if (lookup->id.length == 0 && lookup->wanted->is_running_kernel)
        offer_by_name(lookup, search->vdso);
    else
        offer_by_id(lookup, search->vdso);
}

/* The first `length` bytes in hexadecimal, with `separator` after the first. */
static char *id_text(const char *prefix, const struct build_id *id, size_t length,
                     const char *separator)
{
    struct output text = {0};

    output_text(&text, prefix);
    for (size_t i = 0; i < length; i++)
        output_format(&text, "%02x%s", id->bytes[i], i == 0 ? separator : "");

    char *path = copy_span(output_contents(&text));

    output_free(&text);
    return path;
}

static char *id_path(const struct build_id *id, size_t length)
{
    return id_text(".build-id/", id, length, "/");
}

/* The value of a variable and then `rest`, or NULL if it is unset or empty. */
static char *path_from(const char *variable, const char *rest)
{
    const char *value = getenv(variable);

    return value && value[0] ? format_string("%s%s", value, rest) : NULL;
}

/* The directory of perf's copies, or NULL. */
static char *cache_directory(void)
{
    char *chosen = path_from("PERF_BUILDID_DIR", "");

    return chosen ? chosen : path_from("HOME", "/.debug");
}

/* What a client of debuginfod, such as gdb, has downloaded. */
static void try_debuginfod_cache(struct binary_lookup *lookup, size_t length)
{
    static const char *const places[][2] = {{"DEBUGINFOD_CACHE_PATH", ""},
                                            {"XDG_CACHE_HOME", "/debuginfod_client"},
                                            {"HOME", "/.cache/debuginfod_client"},
                                            {"HOME", "/.debuginfod_client_cache"}};
    static const char *const kinds[] = {"executable", "debuginfo"};
    char *name = id_text("", &lookup->id, length, "");

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *cache = path_from(places[i][0], places[i][1]);

        for (size_t j = 0; cache && j < COUNT_OF(kinds) && !is_done(lookup); j++)
            offer_by_id(lookup,
                        binary_at(lookup, "", format_string("%s/%s/%s", cache, name, kinds[j])));
        free(cache);
    }
    free(name);
}

static void try_cache(struct binary_lookup *lookup, const char *root, const char *cache,
                      const char *name)
{
    static const char *const cached[] = {"/elf", "/debug", "/vdso", ""};

    for (size_t i = 0; i < COUNT_OF(cached) && !is_done(lookup); i++)
        offer_by_id(lookup,
                    binary_at(lookup, root, format_string("%s/%s%s", cache, name, cached[i])));
}

static void try_id_directories(struct binary_lookup *lookup, size_t length)
{
    const char *root = lookup->search->root;
    const char *roots[] = {root, lookup->own_root, ""};
    char *name = id_path(&lookup->id, length);
    char *cache = cache_directory();

    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (roots[i] && needs_debug_file(lookup))
            offer_by_id(lookup, binary_at(lookup, roots[i],
                                          format_string("%s/%s.debug", DEBUG_DIRECTORY, name)));
    if (root)
        try_cache(lookup, root, "/.debug", name);
    if (cache)
        try_cache(lookup, "", cache, name);
    try_debuginfod_cache(lookup, length);
    free(cache);
    free(name);
}

/* A recording may have padded a short build-id. */
static void try_build_id(struct binary_lookup *lookup)
{
    static const uint8_t padding[BUILD_ID_SIZE];
    static const size_t lengths[] = {16, 8};

    if (lookup->id.length == 0 || is_done(lookup))
        return;
    try_id_directories(lookup, lookup->id.length);
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        if (lengths[i] < lookup->id.length &&
            memcmp(lookup->id.bytes + lengths[i], padding, BUILD_ID_SIZE - lengths[i]) == 0)
            try_id_directories(lookup, lengths[i]);
}

static void offer_by_link(struct binary_lookup *lookup, struct binary *binary)
{
    struct found *found = &lookup->found;

    if (!needs_debug_file(lookup) || !is_usable(lookup, binary) ||
        (binary->identity.is_stripped && !binary->identity.has_dwarf) ||
        binary_checksum(&lookup->search->files, binary) != found->program->identity.debug_checksum)
        return;
    if (!found->symbols && !binary->identity.is_stripped)
        found->symbols = binary;
    if (!found->dwarf && binary->identity.has_dwarf)
        found->dwarf = binary;
}

static void try_link_near(struct binary_lookup *lookup, const char *root, const char *path)
{
    const char *link = lookup->found.program->identity.debug_link;
    const struct span whole = span_of(path);
    char *folder = copy_span((struct span){path, whole.length - span_basename(whole).length});

    offer_by_link(lookup, binary_at(lookup, root, format_string("%s%s", folder, link)));
    offer_by_link(lookup, binary_at(lookup, root, format_string("%s.debug/%s", folder, link)));
    offer_by_link(lookup,
                  binary_at(lookup, root, format_string("%s/%s%s", DEBUG_DIRECTORY, folder, link)));
    free(folder);
}

/* Whether the program was found under that root, which may be NULL. */
static bool try_link_under(struct binary_lookup *lookup, const char *root)
{
    struct span path = span_of(lookup->found.program->path);

    if (!root || !span_take_prefix(&path, root) || !span_starts_with(path, "/"))
        return false;
    try_link_near(lookup, root, path.data);
    return true;
}

static void try_debug_link(struct binary_lookup *lookup, const char *path)
{
    const struct search *search = lookup->search;
    const struct binary *program = lookup->found.program;

    if (!program || !needs_debug_file(lookup) || !program->identity.debug_link)
        return;
    for (size_t i = 0; i < search->given.count; i++)
        if (span_is(span_basename(span_of(search->given_paths.items[i])),
                    program->identity.debug_link))
            offer_by_link(lookup, search->given.items[i]);
    if (!try_link_under(lookup, search->root) && !try_link_under(lookup, lookup->own_root))
        try_link_near(lookup, "", program->path);
    if (path[0] == '/')
        try_link_near(lookup, search->root ? search->root : "", path);
}

struct found search_binary(struct search *search, const struct wanted *wanted)
{
    struct binary_lookup lookup = {search, wanted, wanted->build_id, {0}, NULL};
    const bool was_deleted = span_ends_with(wanted->path, DELETED);
    char *path = copy_span((struct span){
        wanted->path.data, wanted->path.length - (was_deleted ? strlen(DELETED) : 0)});
    const struct span name = span_basename(span_of(path));

    if (wanted->module->kind == MODULE_FILE && wanted->module->anchor.length > 0)
        lookup.own_root = copy_span(kept_roots_path(&search->kept_roots, wanted->module->anchor));
    open_given(search);
    try_given_by_id(&lookup);
    try_given_by_name(&lookup, name);
    if (search->root && !is_done(&lookup))
        offer_by_name(&lookup, binary_at(&lookup, search->root, copy_span(span_of(path))));
    if (search->root && !lookup.found.program)
        offer_by_name(&lookup, binary_at(&lookup, search->root, copy_span(name)));
    if (lookup.own_root)
        try_other_root(&lookup, path);
    else if (path[0] == '/')
        try_local(&lookup, path, was_deleted);
    else if (strcmp(path, "[vdso]") == 0)
        try_vdso(&lookup);
    try_given_by_id(&lookup);
    try_build_id(&lookup);
    try_debug_link(&lookup, path);
    if (!lookup.found.symbols)
        lookup.found.symbols = lookup.found.program;
    if (lookup.found.program)
        lookup.found.other_build = lookup.found.changed = NULL;
    free(lookup.own_root);
    free(path);
    return lookup.found;
}

struct binary *search_build_id(struct search *search, struct build_id id)
{
    struct binary_lookup lookup = {.search = search, .id = id};

    try_build_id(&lookup);
    return lookup.found.program;
}

static struct jit_file *jit_map_at(struct search *search, struct span root, struct span path)
{
    char *texts[] = {copy_span(kept_roots_path(&search->kept_roots, root)), copy_span(path)};
    char *resolved = path_under(texts[0], texts[1]);
    struct jit_file *file = files_jit_map(&search->files, resolved);

    free(resolved);
    free(texts[0]);
    free(texts[1]);
    return file;
}

/* A map's path starts with its process's root, if that is another. Otherwise this is empty. */
static struct span root_of_jit_map(struct span path)
{
    return (struct span){path.data,
                         span_starts_with(path, "/proc/") ? span_find(path, "/tmp/") : 0};
}

static struct jit_file *find_jit_file(struct search *search, struct span own_root,
                                      struct span own_path, struct origin origin)
{
    struct jit_file *file =
        search->root ? jit_map_at(search, span_of(search->root), own_path) : NULL;

    if (!file && (own_root.length == 0 || origin.same_host))
        file = jit_map_at(search, own_root, own_path);
    return file;
}

struct jit_file *search_jit_map(struct search *search, struct span path, struct origin origin)
{
    const struct span own_root = root_of_jit_map(path);
    const struct span own_path = span_after(path, own_root.length);

    return jit_map_is_named(span_until_nul(own_path))
               ? find_jit_file(search, own_root, own_path, origin)
               : NULL;
}

struct jit_file *search_jitdump(struct search *search, struct span path, struct span map_path,
                                struct origin origin)
{
    return jitdump_is_named(span_until_nul(path))
               ? find_jit_file(search, root_of_jit_map(map_path), path, origin)
               : NULL;
}

void search_keep_root(struct search *search, const struct module *module)
{
    const struct span root =
        module->kind == MODULE_FILE ? module->anchor : root_of_jit_map(module->path);

    if (kept_roots_add(&search->kept_roots, root))
        files_move(&search->files, root, kept_roots_path(&search->kept_roots, root));
}

char *search_cached_kallsyms(const struct build_id *id)
{
    char *cache = cache_directory();
    char *name = id_path(id, id->length);
    char *path = cache && id->length > 0 ? format_string("%s/%s/kallsyms", cache, name) : NULL;

    free(cache);
    free(name);
    return path;
}

void search_free(struct search *search)
{
    array_free(&search->given_paths);
    array_free(&search->given);
    files_free(&search->files);
    kept_roots_free(&search->kept_roots);
}
