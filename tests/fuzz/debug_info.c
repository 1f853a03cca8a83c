#include "formats/binary/dwarf/debug_info.h"

#include "formats/binary/elf/calls.h"
#include "tests/fuzz/parsers.h"

enum {
    ADDRESSES_MAX = 400,
    ADDRESS_STEP = 3,
};

/* The file is its own dwz file, so that references to one lead somewhere. */
void parse_debug_info(struct input *in)
{
    struct span sections[DWARF_SECTION_COUNT];
    struct dwarf_chain chain = {0};
    struct elf elf;

    if (!elf_open(&elf, in))
        return;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        sections[i] = elf_section_contents(&elf, DWARF_SECTION_NAMES[i]).bytes;

    const struct elf_contents code = elf_section_contents(&elf, ".text");
    struct dwarf *dwarf = dwarf_open(sections, elf.big_endian, in->size);

    dwarf_share(dwarf, dwarf);
    for (uint64_t i = 0; i < ADDRESSES_MAX; i++) {
        dwarf_chain_at(dwarf, code.address + i * ADDRESS_STEP, &chain);
        elf_call_before(elf.machine, &code, code.address + i);
    }
    dwarf_close(dwarf);
}
