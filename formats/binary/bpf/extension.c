/* The section .BTF.ext: three lists, each with a run of records for each section of code. */
#include "formats/binary/bpf/reading.h"

enum extension_list {
    FUNCTION_TYPES,
    SOURCE_LINES,
    CORE_RELOCATIONS,
    LIST_COUNT,
};

static void add_record(struct bpf_object *object, enum extension_list list, uint32_t section,
                       struct cursor *record, uint64_t file_offset)
{
    const uint32_t offset = cursor_u32(record);
    const uint32_t index = bpf_function_at(object, section, offset);
    uint32_t words[3] = {0};

    for (size_t i = 0; i < (list == FUNCTION_TYPES ? 1 : COUNT_OF(words)); i++)
        words[i] = cursor_u32(record);
    if (section != NONE && !record->overrun && bpf_is_overridden(object, section, offset))
        return;
    if (record->overrun || offset % BPF_INSTRUCTION_SIZE != 0 || index == NONE)
        btf_refuse(&object->btf, file_offset, "a record that is cut short, or for no instruction");

    struct bpf_function *function = &object->functions.items[index];
    const uint32_t at = offset - (uint32_t)function->offset;

    if (list == FUNCTION_TYPES) {
        if (btf_type(&object->btf, words[0])->kind != BTF_FUNCTION)
            btf_refuse(&object->btf, file_offset, "a function whose type is not a function's");
        function->type = words[0];
    } else if (list == SOURCE_LINES) {
        array_push(&function->lines,
                   (struct bpf_line){at / BPF_INSTRUCTION_SIZE, words[0], words[1], words[2]});
    } else {
        array_push(&function->relocations,
                   (struct core_relocation){at, words[0], btf_string(&object->btf, words[1]),
                                            words[2], .file_offset = file_offset});
    }
}

static void read_list(struct bpf_reading *reading, enum extension_list list, struct cursor runs,
                      uint64_t file_offset)
{
    struct bpf_object *object = reading->object;
    const uint64_t end = file_offset + runs.left;
    const uint32_t record_size = runs.left > 0 ? cursor_u32(&runs) : 0;

    while (runs.left > 0) {
        const uint32_t section =
            bpf_section_named(reading, btf_string(&object->btf, cursor_u32(&runs)));

        for (uint32_t count = cursor_u32(&runs); count > 0; count--) {
            const uint64_t offset = end - runs.left;
            struct cursor record = cursor_over(cursor_bytes(&runs, record_size), runs.big_endian);

            add_record(object, list, section, &record, offset);
        }
    }
    if (runs.overrun)
        btf_refuse(&object->btf, file_offset, "a list that is cut short");
}

static uint64_t field_key(const struct btf *btf, const struct core_relocation *relocation)
{
    return pair_key(relocation->type, (uint32_t)(relocation->access.data - btf->strings.data));
}

static void mark_shifted_fields(const struct btf *btf, struct bpf_function *function)
{
    struct core_relocation *relocations = function->relocations.items;
    struct map shifted = {0};

    for (size_t i = 0; i < function->relocations.count; i++)
        if (relocations[i].kind == CORE_FIELD_LEFT_SHIFT)
            map_put(&shifted, field_key(btf, &relocations[i]), 0);
    for (size_t i = 0; i < function->relocations.count; i++)
        relocations[i].is_shifted = map_get(&shifted, field_key(btf, &relocations[i])) != NONE;
    map_free(&shifted);
}

void bpf_read_extension(struct bpf_reading *reading)
{
    const struct btf *btf = &reading->object->btf;
    const uint32_t section = bpf_section_named(reading, span_of(".BTF.ext"));

    if (section == NONE)
        return;

    const uint64_t offset = reading->object->elf.sections.items[section].offset;
    const struct cursor whole = bpf_section_bytes(reading, section);
    struct cursor header = whole;
    const uint32_t header_size = btf_read_header(btf, &header, offset);

    /* An older header lacks the last list. */
    for (unsigned list = 0; list < LIST_COUNT && whole.left - header.left < header_size; list++) {
        const struct span part = btf_take_part(&header, whole, header_size);

        if (header.overrun)
            btf_refuse(btf, offset, "a list that lies outside its section");
        read_list(reading, (enum extension_list)list, cursor_over(part, whole.big_endian),
                  offset + (uint64_t)((const uint8_t *)part.data - whole.at));
    }
    for (size_t i = 0; i < reading->object->functions.count; i++)
        mark_shifted_fields(btf, &reading->object->functions.items[i]);
}
