#include "formats/linux/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/binary/elf/code_symbols.h"
#include "formats/binary/elf/symbol_table.h"
#include "formats/linux/paths.h"

const char PROBE_FORMS[] = "kprobe/FUNC, kretprobe/FUNC, uprobe/PATH:FUNC, uretprobe/PATH:FUNC "
                           "or tracepoint/GROUP/NAME";

struct probe_prefix {
    const char *word;
    enum probe_kind kind;
    bool is_return;
};

static const struct probe_prefix PREFIXES[] = {
    {"kprobe", PROBE_KERNEL, false},         {"kretprobe", PROBE_KERNEL, true},
    {"uprobe", PROBE_USER, false},           {"uretprobe", PROBE_USER, true},
    {"tracepoint", PROBE_TRACEPOINT, false},
};

static const struct probe_prefix *find_prefix(struct span word)
{
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (span_is(word, PREFIXES[i].word))
            return &PREFIXES[i];
    return NULL;
}

/* The kernel gets these names in commands and in paths, where other characters have a meaning. */
static char *check_kernel_name(struct span name, const char *what, const char *punctuation)
{
    if (name.length == 0)
        return format_string("the %s name is missing", what);
    if (name.length > PROBE_NAME_MAX)
        return format_string("the %s name is too long: %zu bytes, and the limit is %d", what,
                             name.length, PROBE_NAME_MAX);
    for (size_t i = 0; i < name.length; i++) {
        const char c = name.data[i];

        if (!is_letter(c) && !is_digit(c) && (c == '\0' || !strchr(punctuation, c)))
            return format_string("the %s name has '%c' in it; use letters, digits and \"%s\"", what,
                                 c, punctuation);
    }
    return NULL;
}

static char *parse_user_place(struct span place, struct probe *probe)
{
    struct span name;

    if (!span_take_last(&place, ":", &name) || name.length == 0)
        return format_string("the function name is missing; write PATH:FUNC");
    if (place.length == 0)
        return format_string("the path is missing; write PATH:FUNC");
    probe->path = copy_span(place);
    probe->name = copy_span(name);
    return NULL;
}

char *probe_parse(struct span text, struct probe *probe)
{
    *probe = (struct probe){.text = copy_span(text)};

    const struct span word = span_take_until(&text, '/');
    const struct probe_prefix *prefix = find_prefix(word);

    if (!prefix)
        return format_string("unknown prefix \"%.*s\"; write %s", (int)min_u64(word.length, 64),
                             word.data, PROBE_FORMS);
    probe->kind = prefix->kind;
    probe->is_return = prefix->is_return;
    if (probe->kind == PROBE_USER)
        return parse_user_place(text, probe);
    if (probe->kind == PROBE_KERNEL) {
        probe->name = copy_span(text);
        return check_kernel_name(text, "function", "_.$");
    }

    const struct span group = span_take_until(&text, '/');
    char *problem = check_kernel_name(group, "group", "_-");

    probe->group = copy_span(group);
    probe->name = copy_span(text);
    return problem ? problem : check_kernel_name(text, "tracepoint", "_-");
}

/* A linker may leave the version in a name, as in "read@@GLIBC_2.2.5". */
static bool is_function(const struct elf *elf, const struct elf_symbol *entry, const char *name)
{
    struct span rest = entry->name;

    return entry->section != NONE &&
           (elf->sections.items[entry->section].flags & ELF_FLAG_EXECUTABLE) &&
           span_take_prefix(&rest, name) && (rest.length == 0 || span_starts_with(rest, "@@"));
}

/*
 * Of several with the name, the one that a program linked today would call: not local, and of the
 * default version. False if there is none, or on damage.
 */
static bool find_function(struct elf *elf, const char *name, struct elf_symbol *found)
{
    const uint32_t section = elf_find_section(
        elf, elf_is_stripped(elf) ? ELF_SECTION_DYNAMIC_SYMBOLS : ELF_SECTION_SYMBOLS);
    struct elf_symbol_table table;
    const struct cursor versions = elf_load_versions(elf);
    int best = 0;

    if (section == NONE || !elf_symbol_table_open(&table, elf, section))
        return false;
    for (size_t i = 0; i < table.count; i++) {
        struct elf_symbol entry = {0};

        if (!elf_symbol_table_get(&table, i, &entry))
            return false;

        const int rank =
            entry.binding == ELF_BINDING_LOCAL ? 1 : 3 - elf_version_is_hidden(versions, i);

        if (rank > best && is_function(elf, &entry, name)) {
            *found = entry;
            best = rank;
        }
    }
    return best > 0;
}

static char *locate_in(struct elf *elf, const struct input *in, struct probe *probe)
{
    struct elf_symbol symbol = {0};

    if (!elf_open(elf, in) || !find_function(elf, probe->name, &symbol)) {
        if (elf->problem)
            return format_string("%s: %s", probe->path, elf->problem);
        return format_string("%s has no function %s%s", probe->path, probe->name,
                             elf_is_stripped(elf) ? "; it is stripped, so only those that it "
                                                    "exports can be probed"
                                                  : "; nm lists those that it has");
    }
    if (symbol.type == ELF_SYMBOL_INDIRECT_FUNCTION)
        return format_string("%s is an indirect function, which only picks an implementation at "
                             "start-up; probe the implementation",
                             probe->name);

    const struct elf_section *section = &elf->sections.items[symbol.section];
    /* The lowest bit of an Arm function's value says that it is Thumb code. */
    const uint64_t address =
        elf->machine == ELF_MACHINE_ARM ? symbol.value & ~UINT64_C(1) : symbol.value;

    if (section->type == ELF_SECTION_NO_BITS || address - section->address >= section->size)
        return format_string("%s names %s but lacks its code; give the file that is run",
                             probe->path, probe->name);
    probe->offset = address - section->address + section->offset;
    return NULL;
}

/* realpath() resolves /proc/PID/root to "/", which would lose that process's root directory. */
static char *absolute_path(const char *given)
{
    char *path = realpath(given, NULL);
    struct stat status;

    if (given[0] != '/' || stat(given, &status) != 0 || (path && paths_are_one_file(given, path)))
        return path;
    free(path);
    return copy_span(span_of(given));
}

char *probe_locate(struct probe *probe)
{
    if (probe->kind != PROBE_USER)
        return NULL;

    char *path = absolute_path(probe->path);
    struct stat status;
    struct elf elf;

    if (!path)
        return format_string("%s: %s%s", probe->path, strerror(errno),
                             probe->path[0] == '/' ? ""
                                                   : "; an absolute path makes two slashes, as in "
                                                     "uprobe//bin/sh:main");
    free(probe->path);
    probe->path = path;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return format_string("%s is not a regular file", path);

    const int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return format_string("%s: %s", path, strerror(errno));

    struct input *in = input_from_descriptor(fd, path);
    char *problem = NULL;

    if (elf_recognise(input_peek(in, 4))) {
        problem = locate_in(&elf, in, probe);
        elf_close(&elf);
    } else {
        problem = format_string("%s is not an ELF file", path);
    }
    input_close(in);
    return problem;
}

bool probe_same_place(const struct probe *a, const struct probe *b)
{
    return a->kind == b->kind && strcmp(a->name, b->name) == 0 &&
           (a->kind != PROBE_USER || strcmp(a->path, b->path) == 0) &&
           (a->kind != PROBE_TRACEPOINT || strcmp(a->group, b->group) == 0);
}

void probe_free(struct probe *probe)
{
    free(probe->text);
    free(probe->name);
    free(probe->group);
    free(probe->path);
    *probe = (struct probe){0};
}
