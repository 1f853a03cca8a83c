#include "formats/linux/syscalls.h"

#include "common/base/bytes.h"

enum word_size {
    WORDS_UNSEEN,
    WORDS_MAY_BE_32_BIT,
    WORDS_64_BIT,
    WORDS_64_BIT_UNTIL_EXEC, /* the new program may be a 32-bit one */
};

/* The greatest argument. They are 64-bit words, or in text "3, 7ffe0bab, 0". */
static uint64_t greatest_argument(const struct event_type *type, const struct event *event)
{
    const uint32_t field = event_type_field(type, "args");
    const uint32_t kind = field == NONE ? NONE : type->fields[field].kind;
    uint64_t greatest = 0;

    if (kind != FIELD_BYTES && kind != FIELD_TEXT)
        return 0;

    struct span rest = value_span(event->values[field]);

    for (; kind == FIELD_BYTES && rest.length >= 8; rest = span_after(rest, 8))
        greatest = max_u64(greatest, load_u64((const uint8_t *)rest.data, false));
    for (uint64_t value; kind == FIELD_TEXT && rest.length > 0;)
        if (span_to_hex(span_trim(span_take_until(&rest, ',')), &value))
            greatest = max_u64(greatest, value);
    return greatest;
}

/* Nearly every call of a 64-bit process has an address over 4 GiB in one of its six registers. */
static enum word_size after_entry(enum word_size before, uint64_t greatest, struct span name)
{
    if (before != WORDS_64_BIT && greatest > 0 && greatest <= UINT32_MAX)
        return WORDS_MAY_BE_32_BIT;
    return span_starts_with(name, "execve") ? WORDS_64_BIT_UNTIL_EXEC : WORDS_64_BIT;
}

struct span syscall_name(struct syscall_names *names, const struct trace *trace,
                         const struct event *event)
{
    const struct event_type *type = &trace->part.types.items[event->type];
    struct span kind = type->name;

    span_take_prefix(&kind, "raw_syscalls:");

    const bool is_entry = span_is(kind, "sys_enter");
    const uint32_t id = is_entry || span_is(kind, "sys_exit") ? event_type_field(type, "id") : NONE;

    if (id == NONE || type->fields[id].kind >= FIELD_REAL || event->thread == NONE)
        return (struct span){0};
    if (!names->table)
        names->table = syscall_table_new(trace_fact(trace, "arch"));

    const uint64_t number = event->values[id].number;
    const struct span name =
        number < SYSCALL_NUMBERS ? names->table->names[number] : (struct span){0};

    if (!names->table->is_64_bit)
        return name;
    array_extend(&names->threads, (size_t)event->thread + 1);

    uint8_t *words = &names->threads.items[event->thread];

    if (is_entry)
        *words = (uint8_t)after_entry(*words, greatest_argument(type, event), name);
    return *words >= WORDS_64_BIT ? name : (struct span){0};
}

void syscall_names_clear(struct syscall_names *names)
{
    free(names->table);
    names->table = NULL;
    array_free(&names->threads);
}
