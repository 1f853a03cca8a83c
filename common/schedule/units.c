#include "common/schedule/units.h"

#include "common/stream/arguments.h"

bool thread_has_units(const struct trace *trace, uint32_t thread)
{
    const uint32_t comm = trace_thread(trace, thread)->comm;

    return comm != NONE && trace_thread(trace, thread)->tid == NONE &&
           span_is(trace_label(trace, comm), UNITS_THREAD);
}

static void take_argument(struct unit *unit, const struct argument *argument)
{
    const struct span name = argument->field.name;
    const uint64_t number = argument->value.number;

    if (argument->field.kind == FIELD_TEXT && span_is(name, UNIT_AFTER)) {
        unit->has_ordering = true;
        unit->after_names = value_span(argument->value);
    } else if (argument->field.kind == FIELD_SIGNED && span_is(name, UNIT_MAIN_PID)) {
        unit->main_pid = (uint32_t)min_u64(number, NONE);
    } else if (argument->field.kind == FIELD_SIGNED && span_is(name, UNIT_EXEC_START)) {
        unit->exec_start = unit->start + number;
        unit->has_exec_start = unit->exec_start <= TIME_MAX;
    } else if (span_is(name, UNIT_EXEC_HANDOFF)) {
        unit->has_exec_handoff = true;
    }
}

static void take_unit(struct units *units, struct span name, const struct call *exit)
{
    const uint32_t index = names_intern(&units->names, name);
    struct unit unit = {.name = names_text(&units->names, index),
                        .start = exit->time - exit->duration,
                        .ready = exit->time,
                        .bound = exit->bound,
                        .failed = exit->failed,
                        .main_pid = NONE};
    struct span list = call_arguments(exit);

    for (struct argument argument; arguments_next(&list, &argument);)
        take_argument(&unit, &argument);
    if (index < units->list.count && (units->list.items[index].has_ordering || !unit.has_ordering))
        return;
    unit.after_names = pool_copy(&units->pool, unit.after_names);
    array_extend(&units->list, (size_t)index + 1);
    units->list.items[index] = unit;
    units->has_ordering |= unit.has_ordering;
    units->stamps_before_fork |= unit.has_exec_handoff;
}

bool units_take_calls(struct units *units, const struct trace *trace, const struct call_run *run)
{
    if (!thread_has_units(trace, run->thread))
        return false;
    for (const struct call *call = run->calls; call < run->calls + run->count; call++)
        if (call->kind == CALL_EXIT && call->level == 0)
            take_unit(units, trace_label(trace, trace_site_label(trace, call->site)), call);
    return true;
}

void units_link(struct units *units)
{
    for (size_t i = 0; i < units->list.count; i++) {
        struct unit *unit = &units->list.items[i];
        size_t words = 0;

        for (struct span names = unit->after_names; span_take_word(&names).length > 0;)
            words++;

        uint32_t *after = pool_allocate(&units->pool, (words + 1) * sizeof *after);

        unit->after = after;
        unit->after_count = 0;
        for (struct span names = unit->after_names; words > 0; words--) {
            after[unit->after_count] = units_find(units, span_take_word(&names));
            unit->after_count += after[unit->after_count] != NONE;
        }
    }
}

uint32_t units_cause(const struct units *units, uint32_t unit)
{
    const struct unit *list = units->list.items;
    uint32_t cause = NONE;

    for (size_t i = 0; i < list[unit].after_count; i++) {
        const uint32_t other = list[unit].after[i];

        if (unit_was_ready_for(&list[other], &list[unit]) &&
            (cause == NONE || list[other].ready > list[cause].ready))
            cause = other;
    }
    return cause;
}

void units_free(struct units *units)
{
    array_free(&units->list);
    names_free(&units->names);
    pool_free(&units->pool);
    units->has_ordering = units->stamps_before_fork = false;
}
