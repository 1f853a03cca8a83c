#include "formats/binary/bpf/core.h"

#include "common/io/output.h"
#include "formats/binary/bpf/compare.h"
#include "formats/binary/bpf/field.h"
#include "formats/binary/bpf/instruction.h"

/* Parts of an opcode. */
enum {
    CLASS_MASK = 0x07,
    CLASS_LOAD = 1,
    CLASS_STORE_REGISTER = 3,
    CLASS_ARITHMETIC = 4,
    CLASS_WIDE_ARITHMETIC = 7,
    FROM_REGISTER = 0x08,
    WIDTH_MASK = 0x18,
    WIDTH_SHIFT = 3,
};

/* In bytes, by an opcode's bits for the width. */
static const uint32_t WIDTHS[] = {4, 2, 1, 8};

/* A relocation, understood in the object's own types. */
struct core_query {
    struct core *core;
    const struct core_relocation *relocation;
    struct core_path path;  /* of a field */
    struct span enumerator; /* or its name */
};

struct core_answer {
    uint64_t value;
    const struct btf *btf; /* of the field */
    struct btf_member field;
};

static bool is_about_field(uint32_t kind)
{
    return kind <= CORE_FIELD_RIGHT_SHIFT;
}

static bool is_about_enumerator(uint32_t kind)
{
    return kind == CORE_ENUMERATOR_EXISTS || kind == CORE_ENUMERATOR_VALUE;
}

static _Noreturn void refuse(const struct core_query *query, const char *found)
{
    btf_refuse(query->core->local, query->relocation->file_offset, found);
}

static void read_query(struct core_query *query)
{
    const struct core_relocation *relocation = query->relocation;
    const struct btf *local = query->core->local;
    const struct btf_type *type = btf_plain_type(local, relocation->type);
    uint64_t index;

    if (relocation->kind >= CORE_KIND_COUNT)
        btf_refuse_newer(local, relocation->file_offset, "a CO-RE relocation of kind",
                         relocation->kind);
    if (is_about_field(relocation->kind) &&
        !core_path_read(&query->path, local, relocation->type, relocation->access))
        refuse(query, "a CO-RE relocation for a field that its own type lacks");
    if (!is_about_enumerator(relocation->kind))
        return;
    if (!btf_is_enum(type) || !span_to_decimal(relocation->access, &index) || index >= type->count)
        refuse(query, "a CO-RE relocation for an enumerator that its own type lacks");
    query->enumerator = btf_without_flavour(btf_enumerator(local, type, (uint32_t)index).name);
}

/* "the field task_struct.scx.slice", and then the problem; to free. */
static char *describe(const struct core_query *query, const char *problem)
{
    const struct btf *local = query->core->local;
    const struct span type = btf_name(local, btf_type(local, query->relocation->type));
    const uint32_t kind = query->relocation->kind;
    struct output text = {0};

    if (is_about_enumerator(kind))
        return format_string("the enumerator %.*s, which %s", SPAN_ARGS(query->enumerator),
                             problem);
    output_format(&text, "the %s %.*s", is_about_field(kind) ? "field" : "type", SPAN_ARGS(type));
    for (size_t i = 0; i < query->path.count; i++) {
        const struct core_step *step = &query->path.steps[i];

        if (step->name.length > 0)
            output_format(&text, ".%.*s", SPAN_ARGS(step->name));
        else
            output_format(&text, "[%" PRIu32 "]", step->index);
    }
    output_format(&text, ", which %s", problem);
    output_char(&text, '\0');
    return (char *)text.buffer;
}

/* Adds the kernel's types of the same kind and name. */
static void add_candidates(struct core *core, const struct btf *btf, const struct btf_type *type)
{
    const struct span name = btf_without_flavour(btf_name(core->local, type));
    const uint32_t kinds =
        btf_is_enum(type) ? 1U << BTF_ENUM | 1U << BTF_WIDE_ENUM : 1U << type->kind;

    for (uint32_t id = 0; (id = btf_find(btf, kinds, name, id)) != 0;)
        array_push(&core->candidates, (struct btf_reference){btf, id});
}

static const struct btf_reference *candidates_for(struct core *core, uint32_t local_id)
{
    const uint32_t start = map_find_or_add(&core->runs, local_id, core->candidates.count);
    const struct btf_type *type = btf_type(core->local, local_id);

    if (start < core->candidates.count)
        return &core->candidates.items[start];
    add_candidates(core, core->kernel, type);
    if (start == core->candidates.count && core->modules) {
        btf_modules_read(core->modules);
        for (size_t i = 0; i < core->modules->list.count; i++)
            add_candidates(core, &core->modules->list.items[i].btf, type);
    }
    array_push(&core->candidates, (struct btf_reference){0});
    return &core->candidates.items[start];
}

/* BTF marks signed enums since Linux 6.0, whose own enums include wide and negative ones. */
static bool has_signed_enums(const struct btf *btf)
{
    const struct btf *kernel = btf->base ? btf->base : btf;

    for (size_t i = 0; i < kernel->types.count; i++) {
        const struct btf_type *type = &kernel->types.items[i];

        if (type->kind == BTF_WIDE_ENUM || (type->kind == BTF_ENUM && type->has_flag))
            return true;
    }
    return false;
}

static bool find_enumerator(const struct btf *kernel, uint32_t id, struct span name,
                            uint64_t *value)
{
    const struct btf_type *type = btf_plain_type(kernel, id);

    for (uint32_t i = 0; btf_is_enum(type) && i < type->count; i++) {
        const struct btf_enumerator enumerator = btf_enumerator(kernel, type, i);

        if (!span_equal(btf_without_flavour(enumerator.name), name))
            continue;
        *value = enumerator.value;
        if (type->kind == BTF_ENUM && !type->has_flag && *value > UINT32_MAX &&
            has_signed_enums(kernel))
            *value &= UINT32_MAX;
        return true;
    }
    return false;
}

/* False if this kernel type lacks what the relocation refers to. */
static bool query_candidate(const struct core_query *query, struct btf_reference candidate,
                            struct core_answer *answer)
{
    const struct core *core = query->core;
    const enum core_kind kind = (enum core_kind)query->relocation->kind;
    uint32_t size = 0;
    uint64_t value = 0;

    if (is_about_field(kind))
        return core_path_follow(&query->path, core->local, candidate, &answer->field) &&
               core_field_value(candidate.btf, &answer->field, kind, core->local->big_endian,
                                &answer->value);
    if (is_about_enumerator(kind)) {
        const bool found = find_enumerator(candidate.btf, candidate.id, query->enumerator, &value);

        answer->value = kind == CORE_ENUMERATOR_VALUE ? value : 1;
        return found;
    }
    if (kind == CORE_TYPE_SIZE && !btf_size_of(candidate.btf, candidate.id, &size))
        return false;
    answer->value = kind == CORE_TYPE_SIZE ? size : kind == CORE_TYPE_KERNEL_ID ? candidate.id : 1;
    return btf_compatible(core->local, query->relocation->type, candidate.btf, candidate.id,
                          kind == CORE_TYPE_MATCHES ? BTF_LIKE_WHOLE : BTF_LIKE_SHAPE);
}

/* Returns a problem, or NULL. */
static const char *find_answer(const struct core_query *query, struct core_answer *answer)
{
    const uint32_t kind = query->relocation->kind;
    bool found = false;

    if (kind == CORE_TYPE_LOCAL_ID) {
        answer->value = query->relocation->type;
        return NULL;
    }
    for (const struct btf_reference *type = candidates_for(query->core, query->relocation->type);
         type->id != 0; type++) {
        struct core_answer next = {.btf = type->btf};

        if (!query_candidate(query, *type, &next))
            continue;
        if (found && next.value != answer->value)
            return "differs between several of the kernel's types of that name";
        *answer = next;
        found = true;
    }
    /* If the target does not exist, an existence test gives 0. So do a type's size and id. */
    if (found || kind == CORE_FIELD_EXISTS ||
        (!is_about_field(kind) && kind != CORE_ENUMERATOR_VALUE))
        return NULL;
    return "the kernel lacks, or has with another kind of type";
}

static bool can_be_resized(const struct btf *btf, uint32_t id)
{
    const struct btf_type *type = btf_plain_type(btf, id);

    return type->kind == BTF_POINTER || (type->kind == BTF_INTEGER && !btf_is_signed(btf, type));
}

/* A field as a load at its start sees it: an array stands for its first element. */
struct accessed {
    uint32_t type;
    uint32_t size;
    uint32_t field_size; /* 0 for an array of no stated length */
    bool is_element;
};

static struct accessed accessed_at(const struct btf *btf, struct btf_member field)
{
    struct accessed accessed = {0};

    btf_size_of(btf, field.type, &accessed.field_size);
    for (unsigned depth = 0; depth < BTF_DEPTH_MAX && btf_enter_array(btf, &field, 0); depth++)
        accessed.is_element = true;
    accessed.type = field.type;
    btf_size_of(btf, field.type, &accessed.size);
    return accessed;
}

/* Changes the width of a load or store to `size` bytes. False if there is no such width. */
static bool set_width(uint8_t *code, uint32_t size)
{
    for (unsigned i = 0; i < COUNT_OF(WIDTHS); i++) {
        if (WIDTHS[i] == size) {
            code[0] = (uint8_t)((code[0] & ~(unsigned)WIDTH_MASK) | i << WIDTH_SHIFT);
            return true;
        }
    }
    return false;
}

/* The access may be of part of our field, or of several elements. Returns a problem, or NULL. */
static const char *patch_width(const struct core_query *query, const struct core_answer *answer,
                               uint8_t *code)
{
    const struct btf *local = query->core->local;
    const struct accessed ours = accessed_at(local, query->path.field);
    const struct accessed theirs = accessed_at(answer->btf, answer->field);
    const uint32_t width = WIDTHS[(code[0] & WIDTH_MASK) >> WIDTH_SHIFT];
    const bool is_part = width < ours.size;
    /* On a big-endian machine, numbers of different sizes do not start with the same bits. */
    const bool starts_alike =
        !local->big_endian || btf_has_members(btf_plain_type(local, ours.type));

    /* BPF_CORE_READ_BITFIELD has a load of each width, and picks one by another relocation. */
    if (query->relocation->is_shifted && width != ours.size)
        return NULL;
    if (ours.size == theirs.size) {
        const bool overruns =
            theirs.field_size > 0 && theirs.field_size < width && width <= ours.field_size;

        return overruns ? "is shorter in the kernel than an access to it" : NULL;
    }
    if (is_part && starts_alike && width <= theirs.size)
        return NULL;
    if (width > ours.size || (is_part && !starts_alike))
        return "has another size in the kernel, and is not accessed as one number";
    if (can_be_resized(local, ours.type) && can_be_resized(answer->btf, theirs.type) &&
        set_width(code, theirs.size))
        return NULL;
    return "has another size in the kernel, and is not unsigned";
}

/* A load or a store gets the field's offset, and its width. Returns a problem, or NULL. */
static const char *patch_access(const struct core_query *query, const struct core_answer *answer,
                                uint8_t *code)
{
    if (answer->value > INT16_MAX)
        return "lies too far into the kernel's type for a direct load";
    store_u16(code + 2, (uint16_t)answer->value, query->core->local->big_endian);
    if (query->relocation->kind != CORE_FIELD_OFFSET || query->path.field.bit_size > 0 ||
        answer->field.bit_size > 0)
        return NULL;
    return patch_width(query, answer, code);
}

/* Code that takes the address of an array of numbers steps through it by the size that it knows. */
static bool has_same_stride(const struct core_query *query, const struct core_answer *answer)
{
    const struct btf *local = query->core->local;
    const struct accessed ours = accessed_at(local, query->path.field);

    return !ours.is_element || btf_has_members(btf_plain_type(local, ours.type)) ||
           ours.size == accessed_at(answer->btf, answer->field).size;
}

/* Whether code compiled for our field reads the same bits if only the offset is relocated. */
static bool has_same_bits(const struct core_query *query, const struct core_answer *answer)
{
    const struct btf *local = query->core->local;
    const struct btf_member *ours = &query->path.field, *theirs = &answer->field;
    uint64_t our_offset = 0;

    core_field_value(local, ours, CORE_FIELD_OFFSET, local->big_endian, &our_offset);
    return ours->bit_size == theirs->bit_size &&
           ours->bit_offset - our_offset * 8 == theirs->bit_offset - answer->value * 8;
}

/* The instruction should hold the local field's offset or size, except for a bitfield. */
static void check_old_value(const struct core_query *query, uint64_t found)
{
    const struct btf *local = query->core->local;
    const enum core_kind kind = (enum core_kind)query->relocation->kind;
    uint64_t expected;

    if (kind <= CORE_FIELD_SIZE && query->path.field.bit_size == 0 &&
        core_field_value(local, &query->path.field, kind, local->big_endian, &expected) &&
        expected != found)
        refuse(query, "a CO-RE relocation for an instruction that is about something else");
}

static const char *patch(const struct core_query *query, const struct core_answer *answer,
                         uint8_t *code, size_t size)
{
    const bool big_endian = query->core->local->big_endian;
    const unsigned class = code[0] & CLASS_MASK;
    const bool is_access = class >= CLASS_LOAD && class <= CLASS_STORE_REGISTER;

    check_old_value(query,
                    is_access ? load_u16(code + 2, big_endian) : load_u32(code + 4, big_endian));
    if (query->relocation->kind == CORE_FIELD_OFFSET && !query->relocation->is_shifted &&
        !has_same_bits(query, answer))
        return "has other bits in the kernel, so that only BPF_CORE_READ_BITFIELD can read it";
    if (is_access)
        return patch_access(query, answer, code);
    if (query->relocation->kind == CORE_FIELD_OFFSET && !has_same_stride(query, answer))
        return "has elements of another size in the kernel, so that only a constant may index it";
    if (code[0] == BPF_LOAD_WIDE && size > BPF_INSTRUCTION_SIZE)
        bpf_set_wide(code, BPF_SOURCE_NUMBER, answer->value, big_endian);
    else if ((class == CLASS_ARITHMETIC || class == CLASS_WIDE_ARITHMETIC) &&
             !(code[0] & FROM_REGISTER))
        bpf_set_operand(code, (uint32_t)answer->value, big_endian);
    else
        refuse(query, "a CO-RE relocation for an instruction that holds no number");
    return NULL;
}

char *core_relocate(struct core *core, const struct core_relocation *relocation, uint8_t *code,
                    size_t size)
{
    struct core_query query = {.core = core, .relocation = relocation};
    struct core_answer answer = {0};

    read_query(&query);

    const char *problem = find_answer(&query, &answer);

    if (!problem)
        problem = patch(&query, &answer, code, size);
    return problem ? describe(&query, problem) : NULL;
}

void core_free(struct core *core)
{
    array_free(&core->candidates);
    map_free(&core->runs);
}
