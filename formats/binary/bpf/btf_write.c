#include "formats/binary/bpf/btf_write.h"

/* Replaces a type that the kernel would refuse, to keep the ids: a pointer to void. */
static const struct btf_type PLACEHOLDER = {.kind = BTF_POINTER};

void btf_write_word(struct btf_writer *writer, uint32_t word)
{
    store_u32(output_reserve(&writer->types, sizeof word), word, writer->big_endian);
    writer->types.used += sizeof word;
}

void btf_write_type(struct btf_writer *writer, const struct btf_type *type)
{
    btf_write_word(writer, type->name);
    btf_write_word(writer,
                   (uint32_t)type->has_flag << 31 | (uint32_t)type->kind << 24 | type->count);
    btf_write_word(writer, type->size_or_type);
}

struct output btf_write_finish(struct btf_writer *writer, struct span strings)
{
    const uint32_t size = (uint32_t)writer->types.used;
    const uint32_t header[] = {BTF_HEADER_SIZE, 0, size, size, (uint32_t)strings.length};
    struct btf_writer whole = {.big_endian = writer->big_endian};

    /* The magic number, version 1, and no flags. */
    output_span(&whole.types, span_of_bytes(whole.big_endian ? "\xeb\x9f\1" : "\x9f\xeb\1", 4));
    for (size_t i = 0; i < COUNT_OF(header); i++)
        btf_write_word(&whole, header[i]);
    output_span(&whole.types, output_contents(&writer->types));
    output_span(&whole.types, strings);
    output_free(&writer->types);
    return whole.types;
}

static bool is_extern(const struct btf *btf, const struct btf_type *type)
{
    return (type->kind == BTF_FUNCTION && type->count == BTF_EXTERN) ||
           (type->kind == BTF_VARIABLE && btf_detail(btf, type, 0) == BTF_EXTERN);
}

/* With the sizes and offsets that clang leaves out. The kernel needs only those of maps. */
static void write_section(struct btf_writer *writer, const struct bpf_object *object,
                          struct btf_type section, uint32_t id)
{
    uint32_t map = 0;

    while (map < object->maps.count && object->maps.items[map].value_type != id)
        map++;
    section.count = 0;
    for (size_t i = 0; i < object->variables.count; i++)
        if (object->variables.items[i].map == map && object->variables.items[i].size > 0)
            section.count++;
    if (section.count == 0) {
        btf_write_type(writer, &PLACEHOLDER);
        return;
    }
    section.size_or_type = object->maps.items[map].value_size;
    btf_write_type(writer, &section);
    for (size_t i = 0; i < object->variables.count; i++) {
        const struct bpf_variable *variable = &object->variables.items[i];

        if (variable->map != map || variable->size == 0)
            continue;
        btf_write_word(writer, variable->id);
        btf_write_word(writer, variable->offset);
        btf_write_word(writer, variable->size);
    }
}

struct output bpf_btf_for_kernel(const struct bpf_object *object, bool for_old_kernel)
{
    const struct btf *btf = &object->btf;
    struct btf_writer writer = {.big_endian = btf->big_endian};

    for (uint32_t id = 1; id < btf->types.count; id++) {
        const struct btf_type *type = btf_type(btf, id);
        const struct cursor details = btf_details(btf, type);
        const bool is_refused_tag =
            type->kind == BTF_DECLARATION_TAG &&
            (for_old_kernel || is_extern(btf, btf_type(btf, type->size_or_type)));

        if (type->kind == BTF_SECTION) {
            write_section(&writer, object, *type, id);
        } else if (is_extern(btf, type) || is_refused_tag || type->kind == BTF_NEWER) {
            btf_write_type(&writer, &PLACEHOLDER);
        } else if (for_old_kernel && type->kind >= BTF_FLOAT) {
            btf_write_type(&writer, &(struct btf_type){
                                        .kind = type->kind == BTF_TYPE_TAG ? BTF_CONST : BTF_STRUCT,
                                        .size_or_type = type->size_or_type,
                                    });
        } else {
            btf_write_type(&writer, type);
            output_span(&writer.types, span_of_bytes(details.at, details.left));
        }
    }
    return btf_write_finish(&writer, btf->strings);
}
