/*
 * Finds what each instruction refers to: by a relocation or, for some calls, by its operand alone.
 */
#include "formats/binary/bpf/reading.h"

enum {
    RELOCATION_ADDRESS = 1,
    RELOCATION_CALL = 10,
};

struct bpf_relocation {
    uint64_t file_offset;
    uint32_t type;
    const struct elf_symbol *symbol;
};

struct bpf_relocations {
    ARRAY(struct bpf_relocation) list;
    struct map by_place; /* a function's index, and the offset in it */
};

/* An instruction that refers to something. */
struct use {
    struct bpf_function *function;
    size_t at;
    uint64_t file_offset;
    uint64_t operand;
};

static struct span name_of(const struct bpf_reading *reading, const struct elf_symbol *symbol)
{
    return symbol->name.length == 0 && symbol->section != NONE
               ? reading->section_names.items[symbol->section]
               : symbol->name;
}

static void read_relocation(struct bpf_reading *reading, struct bpf_relocations *relocations,
                            uint32_t section, struct cursor *entries, uint64_t file_offset)
{
    const struct bpf_object *object = reading->object;
    const uint64_t offset = cursor_u64(entries);
    const uint64_t info = cursor_u64(entries);
    const uint32_t index = bpf_function_at(object, section, offset);

    if (entries->overrun || info >> 32 >= reading->symbols.count)
        bpf_refuse_damage(reading, file_offset, "a relocation is cut short, or has no symbol");

    const struct elf_symbol *symbol = &reading->symbols.items[info >> 32];

    if (span_is(reading->section_names.items[section], ".maps")) {
        bpf_add_slot(reading, offset, symbol, file_offset);
        return;
    }
    if (!(object->elf.sections.items[section].flags & ELF_FLAG_EXECUTABLE))
        fail("%s: a variable in %.*s starts as a pointer to %.*s, which is not supported; "
             "take the address in the code",
             object->name, SPAN_ARGS(reading->section_names.items[section]),
             SPAN_ARGS(name_of(reading, symbol)));
    if (bpf_is_overridden(object, section, offset))
        return;
    if (index == NONE || offset % BPF_INSTRUCTION_SIZE != 0)
        bpf_refuse_damage(reading, file_offset, "a relocation is for no instruction");
    map_put(&relocations->by_place,
            pair_key(index, (uint32_t)(offset - object->functions.items[index].offset)),
            (uint32_t)relocations->list.count);
    array_push(&relocations->list, (struct bpf_relocation){file_offset, (uint32_t)info, symbol});
}

static void read_relocations(struct bpf_reading *reading, struct bpf_relocations *relocations)
{
    const struct elf *elf = &reading->object->elf;

    for (uint32_t i = 0; i < elf->sections.count; i++) {
        const struct elf_section *table = &elf->sections.items[i];

        if (table->type != ELF_SECTION_RELOCATIONS)
            continue;
        if (table->info >= elf->sections.count)
            bpf_refuse_damage(reading, table->header_offset, "relocations are for no section");
        /* The others are for debugging information. */
        if (!(elf->sections.items[table->info].flags & ELF_FLAG_LOADED))
            continue;
        for (struct cursor entries = bpf_section_bytes(reading, i); entries.left > 0;)
            read_relocation(reading, relocations, table->info, &entries,
                            table->offset + table->size - entries.left);
    }
}

/* The operand counts instructions from the one after `base`. */
static void add_call(const struct bpf_reading *reading, const struct use *use, uint32_t section,
                     uint64_t base)
{
    const uint64_t offset = base + (use->operand + 1) * BPF_INSTRUCTION_SIZE;
    const uint32_t callee = bpf_function_at(reading->object, section, offset);

    if (callee == NONE || reading->object->functions.items[callee].offset != offset)
        bpf_refuse_damage(reading, use->file_offset, "%.*s calls what is not a function",
                          SPAN_ARGS(use->function->name));
    array_push(&use->function->references,
               (struct bpf_reference){BPF_TO_FUNCTION, use->at, callee, 0});
}

static void add_address(struct bpf_reading *reading, const struct use *use,
                        const struct elf_symbol *symbol)
{
    const struct bpf_object *object = reading->object;
    const struct span section = reading->section_names.items[symbol->section];
    const uint64_t offset = symbol->value + use->operand;
    const uint32_t callback = bpf_function_at(object, symbol->section, offset);
    struct bpf_reference reference = {BPF_TO_VARIABLE, use->at,
                                      map_get(&reading->maps, pair_key(symbol->section, 0)),
                                      (uint32_t)offset};

    if (callback != NONE && object->functions.items[callback].offset == offset) {
        reference.kind = BPF_TO_CALLBACK;
        reference.target = callback;
    } else if (span_is(section, ".maps")) {
        reference.kind = BPF_TO_MAP;
        reference.target = map_get(&reading->maps, pair_key(symbol->section, (uint32_t)offset));
    } else if (reference.target == NONE) {
        fail("%s: %.*s uses %.*s in the section %.*s; variables belong in .data, .rodata or .bss",
             object->name, SPAN_ARGS(use->function->name), SPAN_ARGS(name_of(reading, symbol)),
             SPAN_ARGS(section));
    }
    if (reference.target == NONE || offset > object->elf.sections.items[symbol->section].size)
        bpf_refuse_damage(reading, use->file_offset, "%.*s uses what is not in %.*s",
                          SPAN_ARGS(use->function->name), SPAN_ARGS(section));
    array_push(&use->function->references, reference);
}

static void add_extern(const struct bpf_reading *reading, const struct use *use,
                       const struct elf_symbol *symbol, bool is_call)
{
    const struct bpf_object *object = reading->object;
    const uint32_t index = bpf_extern_named(object, symbol->name);

    if (index == NONE || (is_call && object->externs.items[index].kind != BPF_EXTERN_FUNCTION))
        fail("%s: %.*s uses %.*s, which the object does not define; "
             "if it is the kernel's, declare it with __ksym or __kconfig, and build with clang -g",
             object->name, SPAN_ARGS(use->function->name), SPAN_ARGS(symbol->name));
    array_push(&use->function->references,
               (struct bpf_reference){BPF_TO_EXTERN, use->at, index,
                                      is_call ? 0 : (uint32_t)use->operand});
}

static void apply(struct bpf_reading *reading, const struct use *use,
                  const struct bpf_relocation *relocation, bool is_call, bool is_wide)
{
    const struct elf_symbol *symbol = relocation->symbol;

    if (symbol->section == NONE && (is_call || is_wide))
        add_extern(reading, use, symbol, is_call);
    else if (relocation->type == RELOCATION_CALL && is_call)
        add_call(reading, use, symbol->section, symbol->value);
    else if (relocation->type == RELOCATION_ADDRESS && is_wide)
        add_address(reading, use, symbol);
    else
        bpf_refuse_damage(reading, relocation->file_offset,
                          "a relocation of type %" PRIu32 " does not suit its instruction in %.*s",
                          relocation->type, SPAN_ARGS(use->function->name));
}

static void scan(struct bpf_reading *reading, const struct bpf_relocations *relocations,
                 uint32_t index)
{
    const struct elf *elf = &reading->object->elf;
    struct bpf_function *function = &reading->object->functions.items[index];
    const uint64_t start = elf->sections.items[function->section].offset + function->offset;

    for (size_t at = 0; at < function->code.length; at += BPF_INSTRUCTION_SIZE) {
        const uint8_t *instruction = (const uint8_t *)function->code.data + at;
        const uint32_t found = map_get(&relocations->by_place, pair_key(index, (uint32_t)at));
        const struct use use = {function, at, start + at,
                                bpf_operand(instruction, elf->big_endian)};
        const bool is_call = instruction[0] == BPF_CALL &&
                             bpf_source(instruction, elf->big_endian) == BPF_SOURCE_FUNCTION;
        const bool is_wide =
            instruction[0] == BPF_LOAD_WIDE && function->code.length - at > BPF_INSTRUCTION_SIZE;

        if (found < relocations->list.count)
            apply(reading, &use, &relocations->list.items[found], is_call, is_wide);
        else if (is_call)
            add_call(reading, &use, function->section, function->offset + at);
    }
}

void bpf_read_references(struct bpf_reading *reading)
{
    struct bpf_relocations relocations = {0};

    read_relocations(reading, &relocations);
    for (uint32_t i = 0; i < reading->object->functions.count; i++)
        scan(reading, &relocations, i);
    array_free(&relocations.list);
    map_free(&relocations.by_place);
}
