/* Sections, symbols and functions. */
#include "common/base/sorted.h"
#include "formats/binary/bpf/reading.h"
#include "formats/identify.h"

static const char HOW_TO_BUILD[] = "build one with clang -O2 -g -target bpf -c";

static _Noreturn void refuse_problem(const struct bpf_object *object)
{
    fail("%s: %s; the object is damaged, so build it again", object->name, object->elf.problem);
}

void bpf_refuse_damage(const struct bpf_reading *reading, uint64_t offset, const char *format, ...)
{
    va_list values;

    va_start(values, format);

    char *text = format_string_from(format, values);

    va_end(values);
    elf_note_problem(&reading->object->elf, offset, "%s", text);
    free(text);
    refuse_problem(reading->object);
}

uint32_t bpf_section_named(const struct bpf_reading *reading, struct span name)
{
    for (uint32_t i = 0; i < reading->section_names.count; i++)
        if (span_equal(reading->section_names.items[i], name))
            return i;
    return NONE;
}

struct cursor bpf_section_bytes(struct bpf_reading *reading, uint32_t section)
{
    struct elf *elf = &reading->object->elf;
    struct span bytes;

    if (!elf_load_section(elf, section, "a section", &bytes))
        refuse_problem(reading->object);
    return cursor_over(bytes, elf->big_endian);
}

bool bpf_is_overridden(const struct bpf_object *object, uint32_t section, uint64_t offset)
{
    return offset < object->elf.sections.items[section].size &&
           (object->elf.sections.items[section].flags & ELF_FLAG_EXECUTABLE) &&
           bpf_function_at(object, section, offset) == NONE;
}

static int compare_functions(const void *a, const void *b)
{
    return compare_u64(((const struct bpf_function *)a)->sort_key,
                       ((const struct bpf_function *)b)->sort_key);
}

static bool holds(const struct bpf_function *function, uint32_t section, uint64_t offset)
{
    return function->section == section && offset - function->offset < function->code.length;
}

uint32_t bpf_function_at(const struct bpf_object *object, uint32_t section, uint64_t offset)
{
    const struct bpf_function *functions = object->functions.items;
    const size_t after = sorted_count_up_to(functions, object->functions.count, sort_key,
                                            pair_key(section, (uint32_t)offset));

    return after > 0 && holds(&functions[after - 1], section, offset) ? (uint32_t)after - 1 : NONE;
}

static void open_elf(struct bpf_object *object, struct input *in)
{
    const struct elf *elf = &object->elf;

    if (!elf_recognise(input_peek(in, 4)))
        fail("%s: found %s at offset 0, not a BPF object; %s", in->name, describe_content(in),
             HOW_TO_BUILD);
    if (!elf_open(&object->elf, in))
        refuse_problem(object);
    if (elf->machine != ELF_MACHINE_BPF || elf->type != ELF_TYPE_RELOCATABLE || elf->word_size != 8)
        fail("%s: found an ELF file of type %u for machine %u, not a BPF object; %s", in->name,
             elf->type, elf->machine, HOW_TO_BUILD);
}

static void read_names(struct bpf_reading *reading)
{
    struct elf *elf = &reading->object->elf;
    const uint32_t section = elf_find_section(elf, ELF_SECTION_SYMBOLS);
    struct elf_symbol_table table;

    if (section == NONE)
        fail("%s: the object has no symbols; do not strip it", reading->object->name);
    array_extend(&reading->section_names, elf->sections.count);
    for (uint32_t i = 0; i < elf->sections.count; i++)
        if (!elf_section_name(elf, i, &reading->section_names.items[i]))
            refuse_problem(reading->object);
    if (!elf_symbol_table_open(&table, elf, section))
        refuse_problem(reading->object);
    array_extend(&reading->symbols, table.count);
    for (size_t i = 0; i < table.count; i++)
        if (!elf_symbol_table_get(&table, i, &reading->symbols.items[i]))
            refuse_problem(reading->object);
}

static void add_function(struct bpf_reading *reading, const struct elf_symbol *symbol)
{
    struct bpf_object *object = reading->object;
    struct cursor bytes = bpf_section_bytes(reading, symbol->section);
    struct bpf_function function = {
        .name = symbol->name,
        .section_name = reading->section_names.items[symbol->section],
        .section = symbol->section,
        .offset = symbol->value,
        .sort_key = pair_key(symbol->section, (uint32_t)symbol->value),
    };

    cursor_skip(&bytes, symbol->value);
    function.code = cursor_bytes(&bytes, symbol->size);
    if (function.code.length == 0 || (symbol->value | symbol->size) % BPF_INSTRUCTION_SIZE != 0)
        bpf_refuse_damage(reading, object->elf.sections.items[symbol->section].offset,
                          "function %.*s is not whole instructions inside its section",
                          SPAN_ARGS(symbol->name));
    array_push(&object->functions, function);
}

static void read_functions(struct bpf_reading *reading)
{
    struct bpf_object *object = reading->object;

    for (size_t i = 0; i < reading->symbols.count; i++) {
        const struct elf_symbol *symbol = &reading->symbols.items[i];

        if (symbol->type == ELF_SYMBOL_FUNCTION && symbol->section != NONE)
            add_function(reading, symbol);
    }
    array_sort(&object->functions, compare_functions);
    for (size_t i = 1; i < object->functions.count; i++) {
        const struct bpf_function *function = &object->functions.items[i];

        if (holds(function - 1, function->section, function->offset))
            bpf_refuse_damage(reading, object->elf.sections.items[function->section].offset,
                              "function %.*s overlaps another", SPAN_ARGS(function->name));
    }
}

static struct span contents_of(struct bpf_reading *reading, uint32_t section)
{
    struct cursor bytes = bpf_section_bytes(reading, section);

    return cursor_bytes(&bytes, bytes.left);
}

static void read_types(struct bpf_reading *reading)
{
    struct bpf_object *object = reading->object;
    const uint32_t types = bpf_section_named(reading, span_of(".BTF"));

    object->btf.file = object->name;
    if (types == NONE)
        return;
    object->btf = btf_read(contents_of(reading, types), object->elf.big_endian, object->name,
                           object->elf.sections.items[types].offset);
    btf_check(&object->btf);
}

void bpf_object_read(struct bpf_object *object, struct input *in)
{
    struct bpf_reading reading = {.object = object};

    *object = (struct bpf_object){.name = in->name};
    open_elf(object, in);
    read_names(&reading);
    read_functions(&reading);
    read_types(&reading);
    bpf_read_maps(&reading);
    bpf_read_variables(&reading);
    bpf_read_references(&reading);
    bpf_read_extension(&reading);

    const uint32_t licence = bpf_section_named(&reading, span_of("license"));

    if (licence != NONE)
        object->licence = span_until_nul(contents_of(&reading, licence));
    array_free(&reading.section_names);
    array_free(&reading.symbols);
    map_free(&reading.maps);
}

void bpf_object_free(struct bpf_object *object)
{
    for (size_t i = 0; i < object->functions.count; i++) {
        array_free(&object->functions.items[i].references);
        array_free(&object->functions.items[i].relocations);
        array_free(&object->functions.items[i].lines);
    }
    for (size_t i = 0; i < object->maps.count; i++) {
        free(object->maps.items[i].inner);
        free(object->maps.items[i].contents);
        array_free(&object->maps.items[i].slots);
    }
    array_free(&object->functions);
    array_free(&object->maps);
    array_free(&object->variables);
    array_free(&object->externs);
    btf_free(&object->btf);
    elf_close(&object->elf);
}

/* `found` is the index of an earlier one of that name, or NONE. */
static uint32_t only_one(const struct bpf_object *object, uint32_t found, uint32_t index,
                         const char *kind, struct span name)
{
    if (found != NONE)
        fail("%s has several static %s named %.*s; rename all but one", object->name, kind,
             SPAN_ARGS(name));
    return index;
}

uint32_t bpf_map_named(const struct bpf_object *object, struct span name)
{
    uint32_t found = NONE;

    for (uint32_t i = 0; i < object->maps.count; i++)
        if (span_equal(object->maps.items[i].name, name))
            found = only_one(object, found, i, "maps", name);
    return found;
}

uint32_t bpf_variable_named(const struct bpf_object *object, struct span name)
{
    uint32_t found = NONE;

    for (uint32_t i = 0; i < object->variables.count; i++)
        if (span_equal(object->variables.items[i].name, name))
            found = only_one(object, found, i, "variables", name);
    return found;
}

uint32_t bpf_extern_named(const struct bpf_object *object, struct span name)
{
    for (uint32_t i = 0; i < object->externs.count; i++)
        if (span_equal(object->externs.items[i].name, name))
            return i;
    return NONE;
}
