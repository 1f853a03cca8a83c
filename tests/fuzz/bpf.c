#include "tests/fuzz/bpf.h"

#include "formats/binary/bpf/assign.h"
#include "formats/binary/bpf/btf_write.h"
#include "formats/binary/bpf/decode.h"
#include "formats/binary/bpf/dwarf_types.h"
#include "formats/binary/bpf/link.h"

enum {
    STRUCTS_MAX = 16
};

static struct core *own_types(void *core)
{
    return core;
}

/* Each record is as short as it may be, in memory of its own, so that reading past it shows. */
static void decode_structs(const struct btf *btf)
{
    for (uint32_t id = 1, count = 0; id < btf->types.count && count < STRUCTS_MAX; id++) {
        struct bpf_decoder decoder = {.btf = btf};
        struct output copied = {0};

        if (!btf_has_members(btf_type(btf, id)))
            continue;
        count++;
        bpf_decoder_add(&decoder, "", id, 0, 0);
        if (decoder.least_size > btf->bytes.length)
            continue;

        const size_t size = (size_t)decoder.least_size;
        const void *record = memcpy(allocate(size, 1), btf->bytes.data, size);
        const struct value *values = bpf_decode(&decoder, span_of_bytes(record, size));

        for (size_t i = 0; i < decoder.fields.count; i++)
            if (decoder.fields.items[i].kind >= FIELD_TEXT)
                output_span(&copied, value_span(values[i]));
    }
}

void parse_bpf(struct input *in)
{
    struct bpf_object object = {0};
    struct core core = {.local = &object.btf, .kernel = &object.btf};

    bpf_object_read(&object, in);
    bpf_assign(&object, span_of("thing.points[1].y=1"));
    bpf_assign(&object, span_of("settings.bits=1"));
    bpf_assign(&object, span_of("settings.text=a"));

    const int *fds = allocate(object.maps.count, sizeof *fds);

    for (uint32_t i = 0; i < object.functions.count; i++) {
        if (bpf_is_program(&object.functions.items[i])) {
            struct bpf_code code = bpf_link(&object, i, own_types, &core);

            bpf_code_set_maps(&code, &object, fds);
        }
    }
    bpf_btf_for_kernel(&object, true);
    decode_structs(&object.btf);
    decode_structs(&dwarf_types_read(&object)->btf);
}
