#include "tools/ubt-symbolize/call_sites.h"

#include <sys/stat.h>

#include "formats/binary/elf/calls.h"

enum {
    GRANULE_MAX = 256
};

/* The strongest available evidence decides. */
enum call_evidence {
    EVIDENCE_NONE,
    EVIDENCE_OF_CALL,
    EVIDENCE_OF_CALLEE,
};

bool call_sites_open(struct call_sites *sites, struct search *search, struct debug_files *files,
                     const struct module *image)
{
    const char *path = search->given_paths.count > 0 ? *array_last(&search->given_paths) : NULL;
    struct stat status;

    /* A pipe has already been read, for the names. */
    if (!sites->is_sought && path && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        sites->found = search_binary(
            search, &(struct wanted){.path = span_basename(span_of(path)), .module = image});
    }
    sites->is_sought = true;
    if (sites->found.dwarf) {
        sites->dwarf =
            debug_files_open(files, search, sites->found.dwarf, sites->found.program)->dwarf;
        sites->functions = binary_functions(&search->files, sites->found.symbols);
    }
    return sites->dwarf != NULL;
}

bool call_sites_have(const struct call_sites *sites, const struct frame_name *name)
{
    const uint64_t start = name->address - name->offset;
    const struct symbol *symbol = sites->dwarf ? elf_function_at(sites->functions, start) : NULL;

    return symbol && symbol->address == start && span_equal(symbol->name, name->text);
}

static struct elf_contents code_around(struct call_sites *sites, struct files *files,
                                       uint64_t address)
{
    struct binary *program = sites->found.program;

    array_extend(&sites->segments, program->identity.segments.count);
    for (size_t i = 0; i < sites->segments.count; i++) {
        const struct elf_segment *segment = &program->identity.segments.items[i];

        if (address - segment->address >= segment->size)
            continue;
        if (!sites->segments.items[i].bytes.data)
            sites->segments.items[i] = binary_loaded_from(files, program, segment->address);
        return sites->segments.items[i];
    }
    return (struct elf_contents){0};
}

/* An inlined function is traced with the return address of the function that contains it. */
static enum call_evidence evidence_of_call(const struct call_sites *sites, struct elf_call call,
                                           uint64_t callee)
{
    const struct symbol *target =
        call.may_be_direct ? elf_function_at(sites->functions, call.target) : NULL;

    if (!target || target->address != call.target)
        return call.may_be_indirect ? EVIDENCE_OF_CALL : EVIDENCE_NONE;
    if (call.target == callee)
        return EVIDENCE_OF_CALLEE;
    return span_starts_with(target->name, "__cyg_profile_") ? EVIDENCE_NONE : EVIDENCE_OF_CALL;
}

struct dwarf_line call_sites_line(struct call_sites *sites, struct files *files, uint64_t start,
                                  uint64_t granule, uint64_t callee)
{
    const struct elf_contents code = code_around(sites, files, start);
    const uint16_t machine = sites->found.program->identity.machine;
    enum call_evidence best = EVIDENCE_NONE;
    struct dwarf_line line = {0};

    for (uint64_t i = 0; i < max_u64(granule, 1) && granule <= GRANULE_MAX; i++) {
        const enum call_evidence evidence =
            evidence_of_call(sites, elf_call_before(machine, &code, start + i), callee);
        const struct dwarf_line here = dwarf_line_at(sites->dwarf, start + i - 1);

        if (i == 0 || evidence > best) {
            best = evidence;
            line = here;
        } else if (evidence == best &&
                   (here.number != line.number || !span_equal(here.file, line.file))) {
            line = (struct dwarf_line){0};
        }
    }
    return line;
}

void call_sites_free(struct call_sites *sites)
{
    array_free(&sites->segments);
}
