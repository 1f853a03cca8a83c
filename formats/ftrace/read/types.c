#include "formats/ftrace/read/types.h"

#include "common/stream/trace.h"

struct wanted_field {
    const char *name;
    bool is_bytes;
};

/* A type that lacks one of its role's fields is an ordinary event. */
static const struct role_row {
    const char *name;
    enum dat_role role;
    struct wanted_field fields[DAT_ROLE_FIELDS_MAX];
} ROLES[] = {
    {"sched:sched_switch",
     DAT_ROLE_SWITCH,
     {{"prev_pid", false}, {"prev_comm", true}, {"next_pid", false}, {"next_comm", true}}},
    {"sched:sched_wakeup", DAT_ROLE_SENDS_TO_CPU, {{"pid", false}, {"target_cpu", false}}},
    {"sched:sched_wakeup_new", DAT_ROLE_SENDS_TO_CPU, {{"pid", false}, {"target_cpu", false}}},
    {"sched:sched_waking", DAT_ROLE_NAMES_LAST_CPU, {{"pid", false}, {"target_cpu", false}}},
    {"sched:sched_migrate_task",
     DAT_ROLE_MIGRATE,
     {{"pid", false}, {"dest_cpu", false}, {"orig_cpu", false}}},
    {"ftrace:bprint", DAT_ROLE_BPRINT, {{"fmt", false}, {"buf", true}}},
    {"ftrace:bputs", DAT_ROLE_BPUTS, {{"str", false}}},
    {"task:task_rename", DAT_ROLE_RENAME, {{"pid", false}, {"newcomm", true}}},
    {"ftrace:function", DAT_ROLE_FUNCTION, {{"ip", false}, {"parent_ip", false}}},
    {"ftrace:func_repeats",
     DAT_ROLE_REPEATS,
     {{"ip", false},
      {"parent_ip", false},
      {"count", false},
      {"top_delta_ts", false},
      {"bottom_delta_ts", false}}},
    {"ftrace:funcgraph_entry", DAT_ROLE_ENTRY, {{"func", false}, {"depth", false}}},
    {"ftrace:fgraph_retaddr_entry", DAT_ROLE_ENTRY, {{"func", false}, {"depth", false}}},
    {"ftrace:funcgraph_exit",
     DAT_ROLE_TIMED_EXIT,
     {{"func", false}, {"depth", false}, {"calltime", false}, {"rettime", false}}},
    {"ftrace:funcgraph_exit", DAT_ROLE_EXIT, {{"func", false}}},
    {"ftrace:kernel_stack", DAT_ROLE_KERNEL_STACK, {{"caller", true}, {"size", false}}},
    {"ftrace:user_stack", DAT_ROLE_USER_STACK, {{"caller", true}}},
};

static bool fits(const struct role_row *row, const struct event_type *type, uint32_t *places)
{
    if (!span_is(type->name, row->name))
        return false;
    for (size_t i = 0; i < DAT_ROLE_FIELDS_MAX && row->fields[i].name; i++) {
        places[i] = event_type_field(type, row->fields[i].name);
        if (places[i] == NONE ||
            (type->fields[places[i]].kind >= FIELD_TEXT) != row->fields[i].is_bytes)
            return false;
    }
    return true;
}

struct dat_type *dat_type_new(const struct event_format *format)
{
    struct dat_type *type = allocate(1, sizeof *type);

    *type = (struct dat_type){
        .role = format ? DAT_ROLE_EVENT : DAT_ROLE_UNKNOWN, .format = format, .id = NONE};
    if (!format)
        return type;

    const struct event_type *declared = event_format_type(format);

    for (size_t i = 0; i < COUNT_OF(ROLES) && type->role == DAT_ROLE_EVENT; i++)
        if (fits(&ROLES[i], declared, type->places))
            type->role = ROLES[i].role;
    for (uint32_t place = 0; place < declared->field_count; place++) {
        array_push(&type->fields, declared->fields[place]);
        if (event_format_is_symbol(format, place)) {
            array_last(&type->fields)->kind = FIELD_FRAME;
            array_push(&type->frame_places, place);
        }
    }
    if (type->role == DAT_ROLE_BPRINT || type->role == DAT_ROLE_BPUTS)
        array_push(&type->fields, (struct field){span_of("text"), FIELD_TEXT});
    return type;
}

void dat_type_define(struct dat_type *type, struct writer *writer)
{
    struct event_type declared = *event_format_type(type->format);

    declared.fields = type->fields.items;
    declared.field_count = type->fields.count;
    if (type->role == DAT_ROLE_REPEATS) {
        declared.name = span_of("ftrace:function");
        declared.field_count = (size_t)max_u64(type->places[0], type->places[1]) + 1;
    }
    type->id = writer_event_type(writer, &declared);
}

void dat_type_free(struct dat_type *type)
{
    if (!type)
        return;
    array_free(&type->fields);
    array_free(&type->frame_places);
    free(type);
}
