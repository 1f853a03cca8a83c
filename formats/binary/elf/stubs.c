#include "formats/binary/elf/stubs.h"

#include "common/base/map.h"
#include "common/io/output.h"
#include "formats/binary/elf/relocations.h"
#include "formats/binary/elf/symbol_table.h"

enum {
    X86_STUB_SIZE = 16,
    NAME_BYTES_PER_FILE_BYTE = 4, /* stubs may share a name, and it may be long */
};

struct stub {
    uint64_t address;
    uint64_t size;
    uint64_t slot;
};

struct stub_decoder {
    struct elf *elf;
    uint64_t table_address; /* what 32-bit x86 code keeps in ebx */
    ARRAY(struct stub) found;
    struct map by_slot;
    struct elf_functions *functions;
    struct symbols *stubs;
    uint64_t name_bytes;
};

/* Instructions are little-endian, whatever the data is. 0 outside the code. */
static uint32_t word_at(struct span code, size_t at)
{
    struct cursor cursor = cursor_over(code, false);

    cursor_skip(&cursor, at);
    return cursor_u32(&cursor);
}

/* Each of these fills in the slot and the size if a stub starts at the start of `code`. */

static void decode_x86(const struct stub_decoder *decoder, struct span code, struct stub *stub)
{
    size_t at = (word_at(code, 0) | 1U << 24) == 0xfb1e0ff3 ? 4 : 0; /* endbr */

    if ((word_at(code, at) & 0xffff) == 0xbb41) /* mov $index, %r11d */
        at += 6;
    if ((word_at(code, at) & 0xff) == 0xf2) /* bnd */
        at++;

    const uint32_t jump = word_at(code, at) & 0xffff;
    const uint32_t operand = word_at(code, at + 2);
    const bool is_wide = decoder->elf->machine == ELF_MACHINE_X86_64;

    if (jump == 0x25ff)
        stub->slot = is_wide ? stub->address + at + 6 + sign_extend(operand, 32) : operand;
    else if (jump == 0xa3ff && !is_wide)
        stub->slot = (uint32_t)(decoder->table_address + operand);
    else
        return;
    /* One that is never bound lazily, and has no endbr, is only the jump and two bytes. */
    stub->size = at <= 1 && (word_at(code, at + 4) >> 16 & 0xff) != 0x68 ? 8 : X86_STUB_SIZE;
}

static void decode_aarch64(struct span code, struct stub *stub)
{
    const size_t at = word_at(code, 0) == 0xd503245f ? 4 : 0; /* bti c */
    const uint32_t page = word_at(code, at);                  /* adrp x16 */
    const uint32_t load = word_at(code, at + 4);              /* ldr x17, [x16, offset] */

    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return;
    stub->slot = ((stub->address + at) & ~UINT64_C(0xfff)) +
                 (sign_extend((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), 21) << 12) +
                 (uint64_t)(load >> 10 & 0xfff) * 8;
    stub->size = at + (word_at(code, at + 12) == 0xd61f0220 ? 16 : 20); /* br, or first autia */
}

static uint32_t arm_immediate(uint32_t instruction)
{
    const uint32_t value = instruction & 0xff;
    const unsigned turn = (instruction >> 8 & 0xf) * 2;

    return value >> turn | value << (32 - turn) % 32;
}

static void decode_arm(struct span code, struct stub *stub)
{
    size_t at = (word_at(code, 0) & 0xffff) == 0x4778 ? 4 : 0; /* Thumb's bx pc */
    uint32_t slot = (uint32_t)(stub->address + at + 8);

    /* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; the distance */
    if (word_at(code, at) == 0xe59fc004 && word_at(code, at + 4) == 0xe08cc00f) {
        stub->slot = (uint32_t)(slot + 4 + word_at(code, at + 12));
        stub->size = at + 16;
        return;
    }
    if ((word_at(code, at) & 0xfffff000) != 0xe28fc000) /* add ip, pc, # */
        return;
    do {
        slot += arm_immediate(word_at(code, at));
        at += 4;
    } while ((word_at(code, at) & 0xfffff000) == 0xe28cc000); /* add ip, ip, # */
    if ((word_at(code, at) & 0xfffff000) != 0xe5bcf000)       /* ldr pc, [ip, #]! */
        return;
    stub->slot = (uint32_t)(slot + (word_at(code, at) & 0xfff));
    stub->size = at + 4;
}

static void decode_riscv(struct span code, struct stub *stub)
{
    const uint32_t upper = word_at(code, 0); /* auipc t3 */
    const uint32_t load = word_at(code, 4);  /* lw or ld t3, offset(t3) */

    if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
        return;
    stub->slot = stub->address + sign_extend(upper & 0xfffff000, 32) + sign_extend(load >> 20, 12);
    stub->size = 16;
}

static void decode_section(struct stub_decoder *decoder, const char *name)
{
    struct elf *elf = decoder->elf;
    const uint32_t section = elf_find_named_section(elf, name);
    const bool is_x86 = elf->machine == ELF_MACHINE_X86_64 || elf->machine == ELF_MACHINE_386;
    struct span code;

    if (section == NONE || !elf_load_section(elf, section, "the linkage table", &code))
        return;
    for (size_t at = 0; at < code.length;) {
        struct stub stub = {.address = elf->sections.items[section].address + at};

        if (is_x86)
            decode_x86(decoder, span_after(code, at), &stub);
        else if (elf->machine == ELF_MACHINE_AARCH64)
            decode_aarch64(span_after(code, at), &stub);
        else if (elf->machine == ELF_MACHINE_ARM)
            decode_arm(span_after(code, at), &stub);
        else if (elf->machine == ELF_MACHINE_RISCV)
            decode_riscv(span_after(code, at), &stub);
        if (stub.size > 0) {
            map_put(&decoder->by_slot, stub.slot, (uint32_t)decoder->found.count);
            array_push(&decoder->found, stub);
        }
        at += stub.size > 0 ? (size_t)stub.size : is_x86 ? X86_STUB_SIZE : 4;
    }
}

static void name_stub(struct stub_decoder *decoder, const struct stub *stub, struct span function)
{
    struct output name = {0};

    decoder->name_bytes += function.length;
    output_span(&name, function);
    output_text(&name, "@plt");
    if (function.length > 0)
        symbols_add(decoder->stubs, (struct symbol){.address = stub->address,
                                                    .size = stub->size,
                                                    .name = output_contents(&name)});
    output_free(&name);
}

/* A relocation without a symbol is for an indirect function, whose address is the addend. */
static struct span target_of(const struct stub_decoder *decoder,
                             const struct elf_symbol_table *table, uint64_t index, uint64_t addend)
{
    const struct symbol *own = index == 0 ? elf_function_at(decoder->functions, addend) : NULL;
    struct elf_symbol entry = {0};

    if (own && own->address == addend)
        return own->name;
    if (index < table->count)
        elf_symbol_table_get(table, (size_t)index, &entry);
    return entry.name;
}

static void read_relocations(struct stub_decoder *decoder, const char *name)
{
    struct elf *elf = decoder->elf;
    const uint32_t section = elf_find_named_section(elf, name);
    const uint32_t symbols = elf_find_section(elf, ELF_SECTION_DYNAMIC_SYMBOLS);
    struct elf_symbol_table table = {0};
    struct span bytes;

    if (section == NONE || decoder->stubs->list.count >= decoder->found.count ||
        (symbols != NONE && !elf_symbol_table_open(&table, elf, symbols)) ||
        !elf_load_section(elf, section, "the relocations", &bytes))
        return;

    struct cursor cursor = cursor_over(bytes, elf->big_endian);

    while (cursor.left > 0 && !elf->problem &&
           decoder->name_bytes / NAME_BYTES_PER_FILE_BYTE < elf->in->size) {
        const struct elf_relocation relocation =
            elf_take_relocation(elf, &elf->sections.items[section], &cursor);
        const uint32_t stub = map_get(&decoder->by_slot, relocation.offset);

        if (stub != NONE && !cursor.overrun)
            name_stub(decoder, &decoder->found.items[stub],
                      target_of(decoder, &table, relocation.symbol, relocation.addend));
    }
}

/* They take megabytes in a large C++ library. */
static void reuse_names(struct elf *elf, struct span names)
{
    const uint32_t symbols = elf_find_section(elf, ELF_SECTION_DYNAMIC_SYMBOLS);
    const uint32_t link = symbols == NONE ? NONE : elf->sections.items[symbols].link;

    if (link < elf->sections.count && elf->sections.items[link].size == names.length)
        elf->sections.items[link].contents = names;
}

bool elf_read_stubs(struct elf *elf, struct elf_functions *functions, struct symbols *stubs)
{
    static const char *const code[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    static const char *const relocations[] = {".rela.plt", ".rel.plt", ".rela.dyn", ".rel.dyn"};
    struct stub_decoder decoder = {.elf = elf, .functions = functions, .stubs = stubs};
    uint32_t table = elf_find_named_section(elf, ".got.plt");

    if (functions->is_dynamic)
        reuse_names(elf, functions->names.loaded);
    if (table == NONE)
        table = elf_find_named_section(elf, ".got");
    if (table != NONE)
        decoder.table_address = elf->sections.items[table].address;
    for (size_t i = 0; i < COUNT_OF(code); i++)
        decode_section(&decoder, code[i]);
    for (size_t i = 0; i < COUNT_OF(relocations); i++)
        read_relocations(&decoder, relocations[i]);
    array_free(&decoder.found);
    map_free(&decoder.by_slot);
    symbols_finish(stubs);
    return !elf->problem;
}

const struct symbol *elf_stub_at(const struct symbols *stubs, uint64_t address)
{
    const struct symbol *stub = symbols_at_or_below(stubs, address);

    return stub && address - stub->address < stub->size ? stub : NULL;
}
