#include "tools/ubt-symbolize/kernel.h"

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "common/io/unpack.h"
#include "formats/binary/elf/code_symbols.h"
#include "formats/linux/build_ids.h"
#include "formats/linux/paths.h"

enum {
    SNIFF_SIZE = 1024
};

static const char RUNNING_SYMBOLS[] = "/proc/kallsyms";

/* Whether it is met for the first time. If so, `*table` is left NULL, for the caller to fill. */
static bool find_table(struct kernels *kernels, const char *path, struct kallsyms ***table)
{
    const uint32_t id = names_intern(&kernels->paths, span_of(path));
    const bool is_new = id == kernels->tables.count;

    if (is_new)
        array_push(&kernels->tables, NULL);
    *table = &kernels->tables.items[id];
    return is_new;
}

static struct kallsyms *read_listing(struct input *in)
{
    struct kallsyms *table = allocate(1, sizeof *table);
    const bool is_running = strcmp(in->name, RUNNING_SYMBOLS) == 0;

    if (looks_like_text(input_peek(in, SNIFF_SIZE)))
        kallsyms_read(table, in);

    struct input *modules = is_running ? open_regular_file("/proc/modules") : NULL;

    if (modules)
        kallsyms_read_modules(table, modules);
    input_close(modules);
    kallsyms_finish(table);
    return table;
}

/* NULL if there is no such file. */
static struct kallsyms *table_of_listing(struct kernels *kernels, const char *path)
{
    struct kallsyms **table;
    struct input *in = find_table(kernels, path, &table) ? open_regular_file(path) : NULL;

    if (in)
        *table = read_listing(in);
    input_close(in);
    return *table;
}

static void add_elf_symbol(void *table, const struct elf_section *section, struct symbol symbol)
{
    kallsyms_add(table, symbol, section->flags & ELF_FLAG_EXECUTABLE);
}

static void read_elf(struct elf *elf, void *table)
{
    elf_visit_symbols(elf, add_elf_symbol, table);
}

static struct kallsyms *table_of_binary(struct kernels *kernels, struct files *files,
                                        struct binary *binary)
{
    struct kallsyms **table;

    find_table(kernels, binary->path, &table);
    if (!*table) {
        *table = allocate(1, sizeof **table);
        binary_read(files, binary, read_elf, *table);
        kallsyms_finish(*table);
    }
    return *table;
}

void kernels_load_given(struct kernels *kernels, struct files *files)
{
    if (!kernels->given_path)
        return;

    struct input *in = input_open(kernels->given_path);
    const char *name = in->name;
    struct kallsyms **table;

    input_unpack(in);
    if (elf_recognise(input_peek(in, SNIFF_SIZE))) {
        input_make_seekable(in);
        kernels->given_binary = files_adopt(files, in);
        kernels->given = table_of_binary(kernels, files, kernels->given_binary);
        if (kernels->given_binary->problem)
            fail("%s: %s; the ELF file is cut or damaged, so copy it again or use System.map", name,
                 kernels->given_binary->problem);
    } else {
        find_table(kernels, name, &table);
        kernels->given = *table = read_listing(in);
        input_close(in);
    }
    if (kernels->given->is_hidden)
        fail("%s: every address is 0, because kernel.kptr_restrict hid them; copy /proc/kallsyms "
             "as root",
             name);
    if (kernels->given->symbols.list.count == 0)
        fail("%s: found no code symbols; expected a copy of /proc/kallsyms, a System.map, or a "
             "vmlinux that is not stripped",
             name);
}

static bool use_table(struct kernel_view *view, const struct kallsyms *table,
                      const struct module *kernel)
{
    if (!table || table->symbols.list.count == 0)
        return false;

    const uint64_t anchor = kallsyms_anchor(table, kernel->anchor);

    view->table = table;
    view->shift = anchor != 0 && kernel->base != 0 ? anchor - kernel->base : 0;
    view->owner = view->shift == 0 ? NONE : 0;
    return true;
}

/* Many builds share a release, so without build-ids the kernel must also be where it was. */
static bool use_running(struct kernels *kernels, struct search *search, struct kernel_view *view,
                        const struct module *kernel, struct origin origin)
{
    if (!search_kernel_is_running(search, kernel, origin))
        return false;

    const struct kallsyms *table = table_of_listing(kernels, RUNNING_SYMBOLS);
    const bool is_proven =
        build_id_of(kernel->build_id).length > 0 && search_running_id(search)->length > 0;

    view->is_hidden = table && table->is_hidden;
    view->is_running =
        table &&
        (is_proven || (kernel->base != 0 ? kallsyms_anchor(table, kernel->anchor) == kernel->base
                                         : origin.same_host));
    return view->is_running && use_table(view, table, kernel);
}

/* Frees `path`, which may be NULL. */
static bool use_listing(struct kernels *kernels, struct kernel_view *view,
                        const struct module *kernel, char *path)
{
    const bool used = path && use_table(view, table_of_listing(kernels, path), kernel);

    view->is_running = false;
    free(path);
    return used;
}

/*
 * The kernel is slow to print its symbols, and perf's copy has the same for its own code. The
 * copy's modules are those of the day that it was made.
 */
static bool use_copy_of_running(struct kernels *kernels, struct search *search,
                                struct kernel_view *view, const struct module *kernel)
{
    const struct build_id id = build_id_of(kernel->build_id);

    if (id.length == 0 || kernel->base == 0 || !build_id_equal(&id, search_running_id(search)))
        return false;
    if (!kernels->copy_path) {
        kernels->copy_path = search_cached_kallsyms(&id);

        struct input *in = kernels->copy_path ? open_regular_file(kernels->copy_path) : NULL;

        kernels->copy = in ? kallsyms_pieces_open(in) : NULL;
    }
    if (!kernels->copy || kallsyms_anchor(&kernels->copy->first_lines, kernel->anchor) == 0 ||
        !use_table(view, &kernels->copy->first_lines, kernel))
        return false;
    view->core = kernels->copy;
    view->owner = 0;
    return true;
}

static struct kernel_view view_given(const struct kernels *kernels, const struct module *kernel)
{
    const struct build_id id = build_id_of(kernel->build_id);
    struct binary *binary = kernels->given_binary;
    struct kernel_view view = {0};

    if (binary && !kernels->forced && id.length > 0 && binary->identity.build_id.length > 0 &&
        !build_id_equal(&id, &binary->identity.build_id))
        view.other_build = binary;
    else if (use_table(&view, kernels->given, kernel) && binary && binary->identity.has_dwarf)
        view.dwarf = binary;
    return view;
}

static void use_vmlinux(struct kernels *kernels, struct kernel_view *view, struct search *search,
                        const struct module *kernel, struct origin origin)
{
    const struct wanted wanted = {
        span_of("vmlinux"), build_id_of(kernel->build_id), origin, true, false, kernel};
    const struct found found = search_binary(search, &wanted);

    view->other_build = found.other_build;
    view->damaged = found.damaged;
    if (!found.symbols)
        return;
    if (use_table(view, table_of_binary(kernels, &search->files, found.symbols), kernel))
        view->dwarf = found.dwarf;
    if (found.symbols->problem)
        view->damaged = found.symbols;
}

static struct kernel_view find_first(struct kernels *kernels, struct search *search,
                                     const struct module *kernel, struct origin origin,
                                     bool core_will_do)
{
    const struct build_id id = build_id_of(kernel->build_id);
    struct kernel_view view = {0};

    if (kernels->given)
        return view_given(kernels, kernel);
    if (!use_listing(kernels, &view, kernel,
                     search->root ? path_under(search->root, RUNNING_SYMBOLS) : NULL) &&
        !(core_will_do && use_copy_of_running(kernels, search, &view, kernel)) &&
        !use_running(kernels, search, &view, kernel, origin) &&
        !use_listing(kernels, &view, kernel, search_cached_kallsyms(&id)))
        use_vmlinux(kernels, &view, search, kernel, origin);
    return view;
}

/* Whether a symbol list is a copy of this machine's, judged by the address of the kernel's code. */
static bool is_like_running(struct kernels *kernels, const struct kallsyms *table)
{
    const struct kallsyms *running = table_of_listing(kernels, RUNNING_SYMBOLS);
    const struct span end = span_of("_etext");

    return running && kallsyms_anchor(table, end) != 0 &&
           kallsyms_anchor(table, end) == kallsyms_anchor(running, end);
}

/* As in /boot/System.map-RELEASE and /lib/modules/RELEASE/build/System.map. */
static bool path_names_release(const char *path, struct span release)
{
    const char *found = release.length > 0 ? strstr(path, release.data) : NULL;
    const char *after = found ? found + release.length : NULL;

    return after && (*after == '\0' || *after == '/' || (*after == '.' && is_letter(after[1])));
}

/*
 * On x86-64 most builds of a release have code of one size. So where a recording is of a known
 * build, a list counts only if it has the addresses of that boot, or its path has the release.
 */
static bool is_from_other_boot(const struct kernels *kernels, const struct kernel_view *view,
                               const struct trace *trace, const struct module *kernel)
{
    return kernels->given && !kernels->given_binary && kernel->build_id.length > 0 &&
           view->shift != 0 && strcmp(kernels->given_path, RUNNING_SYMBOLS) != 0 &&
           !path_names_release(kernels->given_path, trace_fact(trace, "os_release"));
}

static enum kernel_fit check_fit(struct kernels *kernels, struct search *search,
                                 const struct kernel_view *view, const struct trace *trace,
                                 const struct module *kernel)
{
    const struct build_id id = build_id_of(kernel->build_id);

    if (kernels->given && strcmp(kernels->given_path, RUNNING_SYMBOLS) == 0 && id.length > 0 &&
        search_running_id(search)->length > 0 && !build_id_equal(&id, search_running_id(search)))
        return KERNEL_OTHER_BUILD;

    const enum kernel_fit fit = kernel_fit_of(view->table, kernel, &trace->part);

    if (fit == KERNEL_FITS && is_from_other_boot(kernels, view, trace, kernel))
        return KERNEL_OTHER_BOOT;
    /*
     * A list that was found automatically has already been matched by its build-id or its address.
     */
    if (fit == KERNEL_OTHER_SIZE && !kernels->given && !search->root)
        return KERNEL_FITS;
    /* A kernel that runs where it was linked has no slide. */
    return fit == KERNEL_UNKNOWN_SLIDE && is_like_running(kernels, view->table) ? KERNEL_FITS : fit;
}

static struct kernel_view find(struct kernels *kernels, struct search *search,
                               const struct trace *trace, const struct module *kernel,
                               bool wants_dwarf, bool core_will_do)
{
    const struct origin origin = search_origin(search, trace);
    struct kernel_view view = {0};

    if (wants_dwarf && !kernels->given && build_id_of(kernel->build_id).length > 0)
        use_vmlinux(kernels, &view, search, kernel, origin);
    if (!view.dwarf)
        view = find_first(kernels, search, kernel, origin, core_will_do);

    const enum kernel_fit fit = view.table && !kernels->forced
                                    ? check_fit(kernels, search, &view, trace, kernel)
                                    : KERNEL_FITS;

    return fit == KERNEL_FITS ? view : (struct kernel_view){.fit = fit};
}

struct kernel_view kernel_find(struct kernels *kernels, struct search *search,
                               const struct trace *trace, const struct module *kernel,
                               bool wants_dwarf)
{
    return find(kernels, search, trace, kernel, wants_dwarf, false);
}

struct kernel_view kernel_find_core(struct kernels *kernels, struct search *search,
                                    const struct trace *trace, const struct module *kernel,
                                    bool wants_dwarf)
{
    return find(kernels, search, trace, kernel, wants_dwarf, true);
}

static bool is_other_build(const char *name, const struct module *module)
{
    const struct build_id recorded = build_id_of(module->build_id);
    const struct build_id loaded =
        recorded.length > 0 ? build_id_of_kernel(span_of(name)) : recorded;

    return loaded.length > 0 && !build_id_equal(&recorded, &loaded);
}

struct kernel_view kernel_find_module(const struct kernel_view *kernel, const struct module *module)
{
    char *name = kallsyms_module_name(module->path);
    const uint32_t id = kernel->table ? names_find(&kernel->table->modules, span_of(name)) : NONE;
    struct kernel_view view = {.is_hidden = kernel->is_hidden, .fit = kernel->fit};

    if (id != NONE && !(kernel->is_running && is_other_build(name, module))) {
        view.table = kernel->table;
        view.owner = id + 1;
        /*
         * A copy with the recorded kernel address is from the same boot, so no slide has to be
         * guessed.
         */
        if (module->base != 0 && (kernel->is_running || kernel->shift != 0))
            view.shift = kernel->table->module_bases.items[id] - module->base;
    }
    free(name);
    return view;
}

const struct symbol *kernel_symbol_at(const struct kernel_view *view, uint64_t address)
{
    const struct symbol *symbol = view->core ? kallsyms_pieces_find(view->core, address)
                                             : kallsyms_find(view->table, address);

    return symbol && (view->owner == NONE || symbol->owner == view->owner) ? symbol : NULL;
}

void kernels_free(struct kernels *kernels)
{
    for (size_t i = 0; i < kernels->tables.count; i++) {
        if (kernels->tables.items[i])
            kallsyms_free(kernels->tables.items[i]);
        free(kernels->tables.items[i]);
    }
    array_free(&kernels->tables);
    names_free(&kernels->paths);
    kallsyms_pieces_free(kernels->copy);
    free(kernels->copy_path);
}
