#include "formats/binary/bpf/link.h"

#include "common/base/diag.h"

enum {
    /* The verifier's limit. */
    INSTRUCTIONS_MAX = 1000000
};

/* A function whose references are being resolved. */
struct link_step {
    const struct bpf_function *function;
    size_t start;
    size_t next_reference;
};

struct linking {
    const struct bpf_object *object;
    bpf_core_source *get_core;
    void *context;
    struct bpf_code code;
    ARRAY(struct link_step) stack;
    struct map starts; /* of each function that has been placed, in bytes */
};

/* Takes over `what`. */
static void leave_unresolved(struct linking *linking, size_t at, char *what)
{
    struct output *instructions = &linking->code.instructions;
    const bool big_endian = linking->object->elf.big_endian;
    const size_t next = at + BPF_INSTRUCTION_SIZE;

    if (instructions->buffer[at] == BPF_LOAD_WIDE && next < instructions->used)
        bpf_replace(instructions->buffer + next, BPF_CALL, BPF_NO_HELPER, big_endian);
    bpf_replace(instructions->buffer + at, BPF_CALL, BPF_NO_HELPER, big_endian);
    array_push(&linking->code.unresolved, (struct bpf_unresolved){.at = at});
    array_last(&linking->code.unresolved)->what = what;
}

static void relocate(struct linking *linking, const struct bpf_function *function, size_t start)
{
    struct bpf_code *code = &linking->code;

    for (size_t i = 0; i < function->relocations.count; i++) {
        const struct core_relocation *relocation = &function->relocations.items[i];
        const size_t at = start + relocation->at;
        char *problem = core_relocate(linking->get_core(linking->context), relocation,
                                      code->instructions.buffer + at, code->instructions.used - at);

        code->has_constants |= relocation->kind != CORE_FIELD_OFFSET;
        if (problem)
            leave_unresolved(linking, at, problem);
    }
}

static void describe(struct linking *linking, const struct bpf_function *function, size_t start)
{
    struct bpf_code *code = &linking->code;
    const uint32_t first = (uint32_t)(start / BPF_INSTRUCTION_SIZE);

    array_push(&code->starts, (struct bpf_function_start){first, function->type});
    if (function->type == 0)
        code->has_types = false;
    else if (start > 0 && btf_type(&linking->object->btf, function->type)->count == BTF_GLOBAL)
        code->calls_globals = true;
    for (size_t i = 0; i < function->lines.count; i++) {
        array_push(&code->lines, function->lines.items[i]);
        array_last(&code->lines)->instruction += first;
    }
}

/* Where the function starts. Only what is called is added: the verifier refuses dead code. */
static uint32_t place(struct linking *linking, uint32_t index)
{
    const struct bpf_function *function = &linking->object->functions.items[index];
    struct output *instructions = &linking->code.instructions;
    const uint32_t start = map_find_or_add(&linking->starts, index, instructions->used);

    if (start < instructions->used)
        return start;
    array_push(&linking->stack, (struct link_step){function, start, 0});
    if ((start + function->code.length) / BPF_INSTRUCTION_SIZE > INSTRUCTIONS_MAX)
        fail("%s: program %.*s has more than the %d instructions that the kernel takes",
             linking->object->name, SPAN_ARGS(linking->stack.items[0].function->name),
             INSTRUCTIONS_MAX);
    output_span(instructions, function->code);
    describe(linking, function, start);
    relocate(linking, function, start);
    return start;
}

static char *describe_missing(const struct bpf_extern *external)
{
    if (external->kind == BPF_EXTERN_CONFIG)
        return format_string("%.*s, which has no known value; add --set %.*s=VALUE",
                             SPAN_ARGS(external->name), SPAN_ARGS(external->name));
    return format_string("the %s %.*s, which the kernel lacks, or has with another type",
                         external->kind == BPF_EXTERN_FUNCTION ? "function" : "variable",
                         SPAN_ARGS(external->name));
}

static void resolve_extern(struct linking *linking, struct bpf_reference reference, bool is_call)
{
    const struct bpf_extern *external = &linking->object->externs.items[reference.target];
    const bool big_endian = linking->object->elf.big_endian;
    const bool has_id = external->state == BPF_EXTERN_BTF_ID;
    uint8_t *instruction = linking->code.instructions.buffer + reference.at;

    linking->code.has_constants |= !is_call;
    if (external->state == BPF_EXTERN_MISSING && (is_call || !external->is_weak)) {
        leave_unresolved(linking, reference.at, describe_missing(external));
    } else if (external->kind == BPF_EXTERN_CONFIG) {
        const struct bpf_variable *variable = &linking->object->variables.items[external->variable];

        array_push(&linking->code.references,
                   (struct bpf_reference){BPF_TO_VARIABLE, reference.at, variable->map,
                                          variable->offset + reference.offset});
    } else if (is_call) {
        bpf_replace(instruction, has_id ? BPF_CALL : BPF_MOVE, (uint32_t)external->value,
                    big_endian);
        bpf_set_source(instruction, has_id ? BPF_SOURCE_KERNEL_FUNCTION : BPF_SOURCE_NUMBER,
                       big_endian);
    } else {
        /* A function whose result the user has set has no address. */
        bpf_set_wide(instruction, has_id ? BPF_SOURCE_KERNEL_SYMBOL : BPF_SOURCE_NUMBER,
                     has_id || external->kind == BPF_EXTERN_VARIABLE ? external->value : 0,
                     big_endian);
    }
}

static void resolve(struct linking *linking, struct link_step step)
{
    const struct bpf_object *object = linking->object;
    struct bpf_code *code = &linking->code;
    struct bpf_reference reference = step.function->references.items[step.next_reference];
    const bool is_call = (uint8_t)step.function->code.data[reference.at] == BPF_CALL;

    reference.at += step.start;
    if (reference.kind == BPF_TO_FUNCTION || reference.kind == BPF_TO_CALLBACK) {
        const uint32_t distance = place(linking, reference.target) / BPF_INSTRUCTION_SIZE -
                                  (uint32_t)(reference.at / BPF_INSTRUCTION_SIZE) - 1;
        uint8_t *instruction = code->instructions.buffer + reference.at;

        if (is_call)
            bpf_set_operand(instruction, distance, object->elf.big_endian);
        else
            bpf_set_wide(instruction, BPF_SOURCE_CALLBACK, distance, object->elf.big_endian);
        return;
    }
    array_push(&code->references, reference);
    if (reference.kind == BPF_TO_EXTERN)
        resolve_extern(linking, reference, is_call);
    else
        code->has_constants |= object->maps.items[reference.target].is_constant;
}

struct bpf_code bpf_link(const struct bpf_object *object, uint32_t program,
                         bpf_core_source *get_core, void *context)
{
    struct linking linking = {object, get_core, context, .code.has_types = true};

    place(&linking, program);
    while (linking.stack.count > 0) {
        const struct link_step step = *array_last(&linking.stack);

        array_last(&linking.stack)->next_reference++;
        if (step.next_reference == step.function->references.count)
            linking.stack.count--;
        else
            resolve(&linking, step);
    }
    array_free(&linking.stack);
    map_free(&linking.starts);
    return linking.code;
}

void bpf_code_set_maps(struct bpf_code *code, const struct bpf_object *object, const int *map_fds)
{
    for (size_t i = 0; i < code->references.count; i++) {
        const struct bpf_reference *reference = &code->references.items[i];
        const bool is_map = reference->kind == BPF_TO_MAP;

        if (reference->kind != BPF_TO_EXTERN)
            bpf_set_wide(
                code->instructions.buffer + reference->at,
                is_map ? BPF_SOURCE_MAP : BPF_SOURCE_VARIABLE,
                pair_key(is_map ? 0 : reference->offset, (uint32_t)map_fds[reference->target]),
                object->elf.big_endian);
    }
}

void bpf_code_free(struct bpf_code *code)
{
    for (size_t i = 0; i < code->unresolved.count; i++)
        free(code->unresolved.items[i].what);
    output_free(&code->instructions);
    array_free(&code->starts);
    array_free(&code->lines);
    array_free(&code->references);
    array_free(&code->unresolved);
}
