#include "formats/binary/go/module.h"

#include "formats/binary/elf/relocations.h"

static const uint32_t MAGIC_OF_1_2 = 0xfffffffb;
static const uint32_t MAGICS[] = {
    [GO_1_16] = 0xfffffffa, [GO_1_18] = 0xfffffff0, [GO_1_20] = 0xfffffff1};

/* The words of moduledata. A slice has three: an address, a length and a capacity. */
enum module_word {
    WORD_HEADER,
    WORD_PARTS, /* a slice for each */
    WORD_INDEX = WORD_PARTS + 3 * GO_PART_COUNT,
    WORD_LAST_ADDRESS = 21,
    WORD_TEXT,
    WORD_DATA_IN_1_18 = 38,
    WORD_DATA_IN_1_20 = 40,
    WORD_COUNT = 48,
};

enum {
    HEADER_SIZE_MAX = 256 /* with the padding after it */
};

struct go_module {
    uint64_t words[WORD_COUNT];
};

static uint64_t part_start(const struct go_module *module, size_t part)
{
    return module->words[WORD_PARTS + 3 * part];
}

static uint64_t part_length(const struct go_module *module, size_t part)
{
    return module->words[WORD_PARTS + 3 * part + 1];
}

/* With any padding. Releases differ in whether the length of GO_UNIT_FILES is in bytes. */
static uint64_t part_size(const struct go_module *module, size_t part)
{
    return part == GO_FUNCTIONS ? part_length(module, part)
                                : part_start(module, part + 1) - part_start(module, part);
}

/* Its slices are full and in order, and the index starts the last part. */
static bool is_module(const struct go_module *module)
{
    for (size_t part = 0; part < GO_PART_COUNT; part++)
        if (part_length(module, part) - 1 >= part_size(module, part) ||
            part_size(module, part) > UINT32_MAX ||
            part_length(module, part) != module->words[WORD_PARTS + 3 * part + 2])
            return false;
    return module->words[WORD_INDEX] == part_start(module, GO_FUNCTIONS);
}

static bool find_module_in(struct elf *elf, const char *section, struct go_module *module)
{
    struct elf_contents contents = elf_section_contents(elf, section);
    const size_t size = elf->word_size;
    bool is_found = false;

    elf_relocate_pointers(elf, &contents);
    for (struct cursor rest = cursor_over(contents.bytes, elf->big_endian);
         rest.left > 0 && !is_found;) {
        const uint64_t header = cursor_sized(&rest, size);
        struct cursor words = rest;

        if (cursor_sized(&words, size) - header - 1 >= HEADER_SIZE_MAX)
            continue;
        words = rest;
        module->words[WORD_HEADER] = header;
        for (size_t i = WORD_PARTS; i < WORD_COUNT; i++)
            module->words[i] = cursor_sized(&words, size);
        is_found = is_module(module);
    }
    free(contents.memory);
    return is_found;
}

static const struct elf_section *section_at(const struct elf *elf, uint64_t address)
{
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct elf_section *section = &elf->sections.items[i];

        if ((section->flags & ELF_FLAG_LOADED) && section->type != ELF_SECTION_NO_BITS &&
            address - section->address < section->size)
            return section;
    }
    return NULL;
}

/* Up to the end of the section that holds the address. */
static struct elf_contents contents_from(struct elf *elf, uint64_t address)
{
    const struct elf_section *section = section_at(elf, address);

    if (!section)
        return (struct elf_contents){0};

    const uint64_t offset = address - section->address;
    struct elf_contents contents =
        elf_range_contents(elf, section->offset + offset, section->size - offset, "Go's tables");

    contents.address = address;
    return contents;
}

static bool take_version(struct go_table *table, struct cursor *header)
{
    const uint32_t magic = cursor_u32(header);

    for (size_t version = 0; version < COUNT_OF(MAGICS); version++) {
        table->version = (enum go_version)version;
        if (magic == MAGICS[version])
            return true;
    }
    return go_note_damage(table, "the version 0x%08" PRIx32 " is unknown", magic);
}

/* The header repeats where the parts are. Returns the number of functions, or 0 at damage. */
static uint64_t take_header(struct go_table *table, struct cursor *header,
                            const struct go_module *module)
{
    const size_t size = table->word_size;
    bool is_sound = cursor_u16(header) == 0;

    table->instruction_size = cursor_u8(header);
    is_sound &= cursor_u8(header) == size;

    const uint64_t count = cursor_sized(header, size);

    cursor_skip(header, table->version == GO_1_16 ? size : 2 * size); /* of files, and the text */
    for (size_t part = 0; part < GO_PART_COUNT; part++) {
        const uint64_t offset = cursor_sized(header, size);
        struct cursor bytes = cursor_over(table->contents.bytes, false);

        cursor_skip(&bytes, offset);
        table->parts[part] = cursor_bytes(&bytes, part_size(module, part));
        is_sound &= !bytes.overrun && table->contents.address + offset == part_start(module, part);
    }
    if (is_sound && count + 1 == module->words[WORD_INDEX + 1] &&
        count < table->parts[GO_FUNCTIONS].length / 8)
        return count;
    return go_note_damage(table, "the header does not agree with the program's module data");
}

/* From Go 1.26 on, the data is at the end of the table's own section, and its word may move. */
static uint64_t data_address(const struct go_table *table, const struct go_module *module,
                             bool has_own_section)
{
    for (size_t i = WORD_DATA_IN_1_20; has_own_section && i < WORD_COUNT; i++)
        if (module->words[i] - table->contents.address < table->contents.bytes.length)
            return module->words[i];
    return module->words[table->version == GO_1_18 ? WORD_DATA_IN_1_18 : WORD_DATA_IN_1_20];
}

/* An outside linker may move parts of a very large program's code, which the index does not show.
 */
static bool ends_as_linked(const struct go_table *table, const struct go_module *module)
{
    struct cursor index = cursor_over(table->parts[GO_FUNCTIONS], table->big_endian);

    cursor_skip(&index, table->function_count * 8);
    return table->text + cursor_u32(&index) == module->words[WORD_LAST_ADDRESS];
}

static void read_table(struct go_table *table, struct elf *elf, const struct go_module *module)
{
    const uint32_t own_section = elf_find_contents(elf, ".gopclntab");

    table->contents = contents_from(elf, module->words[WORD_HEADER]);

    struct cursor header = cursor_over(table->contents.bytes, elf->big_endian);

    if (!take_version(table, &header))
        return;
    table->function_count = take_header(table, &header, module);
    if (table->version == GO_1_16) {
        elf_relocate_pointers(elf, &table->contents);
        return;
    }
    table->text = module->words[WORD_TEXT];
    table->data = data_address(table, module, own_section != NONE && table->version >= GO_1_20);
    if (table->function_count > 0 && !ends_as_linked(table, module))
        table->function_count = go_note_damage(table, "the index does not end where the code does");
}

static bool is_before_1_16(struct elf *elf)
{
    const struct elf_contents old = elf_section_contents(elf, ".gopclntab");
    struct cursor header = cursor_over(old.bytes, elf->big_endian);
    const uint32_t magic = cursor_u32(&header);

    free(old.memory);
    return magic == MAGIC_OF_1_2;
}

struct go_table *go_table_read(struct elf *elf, char **problem)
{
    struct go_table *table = allocate(1, sizeof *table);
    struct go_module module;

    table->word_size = elf->word_size;
    table->big_endian = elf->big_endian;
    table->problem = problem;
    if (find_module_in(elf, ".go.module", &module) || find_module_in(elf, ".noptrdata", &module))
        read_table(table, elf, &module);
    else if (!is_before_1_16(elf))
        go_note_damage(table, "the module data that describes it cannot be found");
    return table;
}

void go_table_read_trees(struct go_table *table, struct elf *elf)
{
    if (table->version == GO_1_16)
        table->trees = elf_section_contents(elf, ".rodata");
    else if (table->data - table->contents.address >= table->contents.bytes.length)
        table->trees = contents_from(elf, table->data);
}
