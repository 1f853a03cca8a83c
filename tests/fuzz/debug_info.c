#include "formats/binary/dwarf/debug_info.h"

#include "formats/binary/elf/calls.h"
#include "formats/binary/go/frames.h"
#include "formats/binary/go/lines.h"
#include "formats/binary/go/module.h"
#include "formats/binary/symbols/split_files.h"
#include "tests/fuzz/parsers.h"

enum {
    ADDRESSES_MAX = 400,
    ADDRESS_STEP = 3,
};

static void offer_split(void *context, struct dwarf_unit *skeleton)
{
    dwarf_offer_split(skeleton, context);
}

/* The file is its own dwz file and its own .dwo file, so that references to those lead somewhere.
 */
void parse_debug_info(struct input *in)
{
    struct span sections[DWARF_SECTION_COUNT];
    struct dwarf_chain chain = {0};
    struct split_file split = {0};
    struct elf elf;

    if (!elf_open(&elf, in))
        return;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        sections[i] = elf_section_contents(&elf, DWARF_SECTION_NAMES[i]).bytes;

    const struct elf_contents code = elf_section_contents(&elf, ".text");
    struct dwarf *dwarf = dwarf_open(sections, elf.big_endian, in->size);

    split_file_load(&elf, &split);
    split.contents.path = "";
    dwarf_set_code(dwarf,
                   (struct dwarf_code){.seek_split = offer_split, .context = &split.contents});
    dwarf_share(dwarf, dwarf);
    for (uint64_t i = 0; i < ADDRESSES_MAX; i++) {
        dwarf_chain_at(dwarf, code.address + i * ADDRESS_STEP, &chain);
        elf_call_before(elf.machine, &code, code.address + i);
    }
    dwarf_close(dwarf);
}

void parse_go_table(struct input *in)
{
    struct dwarf_chain chain = {0};
    char *problem = NULL;
    struct go_function function;
    struct cfi_row row;
    struct elf elf;

    if (!elf_open(&elf, in))
        return;

    struct go_table *table = go_table_read(&elf, &problem);

    go_table_read_trees(table, &elf);
    for (uint64_t i = 0; i < ADDRESSES_MAX; i++) {
        if (go_function_at(table, table->text + i, &function)) {
            go_chain_at(table, &function, table->text + i, &chain);
            go_frame_at(table, &function, elf.machine, table->text + i, &row);
        }
    }
    go_table_free(table);
}
