#include "tools/ubt-bpf/sample_fields.h"

#include "common/base/diag.h"
#include "tools/ubt-bpf/map_settings.h"

enum {
    MAP_HAS_BUILD_IDS = 1 << 5
};

typedef bool field_test(const struct field *field);

static bool has(const struct field *field, const char *part)
{
    return span_find(field->name, part) < field->name.length;
}

static bool is_stack_id(const struct field *field)
{
    return field_is_in_key(field) && field_is_integer(field) &&
           (span_ends_with(field->name, "stack_id") || span_ends_with(field->name, "stackid") ||
            span_ends_with(field->name, "stack"));
}

static bool is_user_stack_id(const struct field *field)
{
    return is_stack_id(field) &&
           (has(field, "user") || has(field, "ustack") || has(field, "u_stack"));
}

static bool is_kernel_stack_id(const struct field *field)
{
    return is_stack_id(field) &&
           (has(field, "kern") || has(field, "kstack") || has(field, "k_stack"));
}

static bool is_comm(const struct field *field)
{
    return field->kind == FIELD_TEXT &&
           (span_is(map_member_name(field), "comm") || span_is(map_member_name(field), "name") ||
            span_is(map_member_name(field), "task"));
}

static bool is_weight(const struct field *field)
{
    return !field_is_in_key(field) && field_is_integer(field);
}

/* NONE unless exactly one field passes. */
static uint32_t only_field(const struct bpf_entries *entries, field_test *passes)
{
    uint32_t found = NONE;

    for (uint32_t i = 0; i < entries->decoder.fields.count; i++) {
        if (!passes(&entries->decoder.fields.items[i]))
            continue;
        if (found != NONE)
            return NONE;
        found = i;
    }
    return found;
}

static uint32_t choose(const struct bpf_entries *entries, const char *setting, field_test *passes)
{
    const uint32_t given = map_setting_field(entries, setting, passes == is_comm);

    return given != NONE ? given : only_field(entries, passes);
}

static uint32_t integer_named(const struct bpf_entries *entries, const char *name)
{
    for (uint32_t i = 0; i < entries->decoder.fields.count; i++)
        if (field_is_integer(&entries->decoder.fields.items[i]) &&
            span_is(map_member_name(&entries->decoder.fields.items[i]), name))
            return i;
    return NONE;
}

/* Beside a `tgid`, a `pid` is a thread's, as in the kernel. */
static void choose_task(const struct bpf_entries *entries, struct sample_fields *fields)
{
    const uint32_t tgid = integer_named(entries, "tgid"), pid = integer_named(entries, "pid");

    fields->pid = map_setting_field(entries, "pid", false);
    fields->tid = map_setting_field(entries, "tid", false);
    fields->pid_and_tid = integer_named(entries, "pid_tgid");
    fields->comm = choose(entries, "comm", is_comm);
    if (fields->pid == NONE)
        fields->pid = tgid != NONE ? tgid : pid;
    if (fields->tid == NONE)
        fields->tid = integer_named(entries, "tid");
    if (fields->tid == NONE && fields->pid == tgid && tgid != NONE)
        fields->tid = pid;
}

static void choose_weight(const struct bpf_entries *entries, struct sample_fields *fields)
{
    fields->weight = choose(entries, "weight", is_weight);
    fields->unit = map_setting(entries, "unit");
    if (fields->weight == NONE) {
        diag_warn("each entry of %s counts once, since its value is not one integer; "
                  "to weigh by a member, use --map %s,weight=MEMBER",
                  entries->name, entries->name);
        fields->unit = span_of("entries");
    } else if (fields->unit.length == 0) {
        struct span name = entries->decoder.fields.items[fields->weight].name, suffix;

        if (span_take_last(&name, "_", &suffix) && map_unit_nanoseconds(suffix) > 0)
            fields->unit = suffix;
    }
    fields->scale = max_u64(map_unit_nanoseconds(fields->unit), 1);
    if (map_unit_nanoseconds(fields->unit) > 0)
        fields->unit = span_of("ns");
}

/* Returns why there is none to use, or NULL. */
static const char *choose_stack_map(const struct bpf_entries *entries,
                                    const struct bpf_object *object, uint32_t *chosen)
{
    const struct span name = map_setting(entries, "stacks");

    *chosen = NONE;
    for (uint32_t i = 0; i < object->maps.count; i++) {
        const struct bpf_map *map = &object->maps.items[i];

        if (map->type != BPF_MAP_STACKS || (name.length > 0 && !span_equal(map->name, name)))
            continue;
        if (*chosen != NONE)
            return "the object has several maps of stack traces; add ,stacks=MAP to its name";
        *chosen = i;
    }
    if (*chosen == NONE)
        return name.length > 0 ? "stacks= names no map of stack traces"
                               : "the object has no map of stack traces";
    if (object->maps.items[*chosen].flags & MAP_HAS_BUILD_IDS)
        return "its stack traces have build-ids; build it without BPF_F_STACK_BUILD_ID";
    return NULL;
}

struct sample_fields sample_fields_choose(const struct bpf_entries *entries,
                                          const struct bpf_object *object)
{
    bool has_stack_id = false;

    map_settings_check(entries, "user, kernel, stacks, pid, tid, comm, weight, unit");
    for (size_t i = 0; i < entries->decoder.fields.count; i++)
        has_stack_id |= is_stack_id(&entries->decoder.fields.items[i]);

    struct sample_fields fields = {.user_stack = choose(entries, "user", is_user_stack_id),
                                   .kernel_stack = choose(entries, "kernel", is_kernel_stack_id)};
    const char *problem =
        fields.user_stack == NONE && fields.kernel_stack == NONE
            ? "no member is known as a stack id; add ,user=MEMBER or ,kernel=MEMBER to its name"
            : choose_stack_map(entries, object, &fields.stack_map);

    if (problem && entries->settings.length > 0)
        fail("--map: %s gives no samples: %s", entries->name, problem);
    if (problem && has_stack_id)
        diag_warn("%s gives no samples: %s", entries->name, problem);
    if (problem)
        return (struct sample_fields){.stack_map = NONE};
    choose_task(entries, &fields);
    choose_weight(entries, &fields);
    return fields;
}
