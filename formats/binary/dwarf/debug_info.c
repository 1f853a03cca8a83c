#include "formats/binary/dwarf/debug_info.h"

#include "formats/binary/dwarf/containers.h"
#include "formats/binary/dwarf/entries.h"
#include "formats/binary/dwarf/lines.h"
#include "formats/binary/dwarf/scopes.h"
#include "formats/binary/dwarf/split.h"

enum {
    STEPS_PER_BYTE = 8,
    STEPS_PER_FILE_BYTE = 128, /* the tighter limit only if sections are very highly compressed */
    STEPS_FOR_ANY_FILE = 1 << 20,
};

const char *const DWARF_SECTION_NAMES[DWARF_SECTION_COUNT] = {
    [DWARF_INFO] = ".debug_info",
    [DWARF_ABBREV] = ".debug_abbrev",
    [DWARF_STR] = ".debug_str",
    [DWARF_LINE_STR] = ".debug_line_str",
    [DWARF_STR_OFFSETS] = ".debug_str_offsets",
    [DWARF_ADDR] = ".debug_addr",
    [DWARF_RANGES] = ".debug_ranges",
    [DWARF_RNGLISTS] = ".debug_rnglists",
    [DWARF_LINE] = ".debug_line",
};

static uint64_t steps_for(const struct dwarf *dwarf, uint64_t file_size)
{
    uint64_t steps = 0;

    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        steps += (uint64_t)dwarf->sections[i].length * STEPS_PER_BYTE;
    return STEPS_FOR_ANY_FILE + min_u64(steps, file_size * STEPS_PER_FILE_BYTE);
}

struct dwarf *dwarf_open(const struct span sections[DWARF_SECTION_COUNT], bool big_endian,
                         uint64_t file_size)
{
    struct dwarf *dwarf = allocate(1, sizeof *dwarf);

    memcpy(dwarf->sections, sections, sizeof dwarf->sections);
    dwarf->big_endian = big_endian;
    dwarf->steps_left = dwarf->steps_allowed = steps_for(dwarf, file_size);
    dwarf_list_units(dwarf);
    return dwarf;
}

void dwarf_set_code(struct dwarf *dwarf, struct dwarf_code code)
{
    dwarf->code = code;
}

void dwarf_share(struct dwarf *dwarf, struct dwarf *shared)
{
    dwarf->shared = shared;
    shared->steps_left += dwarf->steps_allowed;
}

/* NOLINTNEXTLINE(misc-no-recursion): a split unit has none of its own */
void dwarf_close(struct dwarf *dwarf)
{
    if (!dwarf)
        return;
    for (size_t i = 0; i < dwarf->units.count; i++) {
        if (dwarf->units.items[i].split)
            dwarf_close(dwarf->units.items[i].split->dwarf);
        dwarf_lines_free(dwarf->units.items[i].lines);
        dwarf_scopes_free(dwarf->units.items[i].scopes);
        dwarf_containers_free(dwarf->units.items[i].containers);
    }
    array_free(&dwarf->units);
    address_map_free(&dwarf->unit_map);
    dwarf_abbreviations_free(dwarf);
    pool_free(&dwarf->paths);
    array_free(&dwarf->names);
    map_free(&dwarf->name_ids);
    free(dwarf->flaws.damage);
    free(dwarf);
}

struct dwarf_line dwarf_line_at(struct dwarf *dwarf, uint64_t address)
{
    struct dwarf_unit *unit = dwarf_unit_of_address(dwarf, address);

    return unit ? dwarf_unit_line_at(unit, address) : (struct dwarf_line){0};
}

/* False if the split unit is missing or damaged, which may show only as its names are read. */
static bool add_split_functions(struct dwarf_unit *skeleton, uint64_t address,
                                struct dwarf_chain *chain)
{
    if (dwarf_split_of(skeleton))
        dwarf_unit_functions_at(skeleton->split, address, chain);
    if (!dwarf_split_of(skeleton))
        chain->functions.count = 0;
    return chain->functions.count > 0;
}

void dwarf_chain_at(struct dwarf *dwarf, uint64_t address, struct dwarf_chain *chain)
{
    struct dwarf_unit *unit = dwarf_unit_of_address(dwarf, address);

    chain->functions.count = 0;
    if (unit && !(unit->split_name.length > 0 && add_split_functions(unit, address, chain)))
        dwarf_unit_functions_at(unit, address, chain);
    dwarf_chain_finish(chain);
}

void dwarf_chain_finish(struct dwarf_chain *chain)
{
    if (chain->functions.count == 0)
        array_push(&chain->functions, (struct dwarf_function){0});

    struct dwarf_function *functions = chain->functions.items;

    for (size_t low = 0, high = chain->functions.count - 1; low < high; low++, high--) {
        const struct dwarf_function inner = functions[low];

        functions[low] = functions[high];
        functions[high] = inner;
    }
}

const struct dwarf_flaws *dwarf_flaws(const struct dwarf *dwarf)
{
    return &dwarf->flaws;
}
