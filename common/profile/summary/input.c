#include "common/profile/summary/input.h"

#include "common/schedule/units.h"
#include "common/stream/arguments.h"
#include "common/stream/step_names.h"

static struct span *detail_named(struct call_details *details, struct span name)
{
    if (span_is(name, ARGUMENT_FAILURE) || span_is(name, ARGUMENT_RESULT))
        return &details->failure;
    if (span_is(name, ARGUMENT_COMMAND_LINE))
        return &details->command_line;
    if (span_is(name, ARGUMENT_RAN))
        return &details->ran;
    if (span_is(name, ARGUMENT_INTERRUPT))
        return &details->interrupt;
    return span_is(name, ARGUMENT_UNCERTAIN) ? &details->uncertain : NULL;
}

static void take_details(struct summary_input *input, uint32_t node, const struct call *exit)
{
    const struct call_details before = summary_details(input, node);
    struct call_details details = {.duration = exit->duration, .failure = before.failure};
    struct span list = call_arguments(exit);

    if (exit->duration < before.duration)
        return;
    for (struct argument argument; arguments_next(&list, &argument);) {
        struct span *detail = detail_named(&details, argument.field.name);

        input->has_ordering |= span_is(argument.field.name, UNIT_AFTER);
        if (detail && argument.field.kind == FIELD_TEXT)
            *detail =
                names_text(&input->texts, names_intern(&input->texts, value_span(argument.value)));
    }
    array_extend(&input->details, (size_t)node + 1);
    input->details.items[node] = details;
}

/* The run is split before each exit with arguments, where the profile is at that call's node. */
static void take_calls(void *context, struct call_run *run)
{
    struct summary_input *input = context;
    struct call_run piece = *run;

    for (size_t i = 0; i < run->count; i++) {
        if (run->calls[i].kind != CALL_EXIT || !run->calls[i].arguments)
            continue;
        piece.count = (size_t)(run->calls + i - piece.calls);
        profile_calls(&input->profile, &piece);
        take_details(input, input->profile.thread_nodes.items[run->thread], &run->calls[i]);
        piece.calls += piece.count;
    }
    piece.count = (size_t)(run->calls + run->count - piece.calls);
    profile_calls(&input->profile, &piece);
}

static void end_part(void *context)
{
    struct summary_input *input = context;
    const struct trace *trace = &input->profile.trace;

    profile_end_part(&input->profile);
    input->span = trace_elapsed(trace, trace->part.end);
    boot_facts_end_part(&input->boot, trace);
    for (size_t i = 0; i < trace->part.sites.count; i++)
        input->has_main_call |= trace->part.sites.items[i].is_main;
    for (uint32_t thread = 0; thread < trace->part.threads.count; thread++)
        input->has_units |= thread_has_units(trace, thread);
}

/* The calls that `call_bytes` takes have no arguments. */
const struct stream_handlers SUMMARY_HANDLERS = {
    .begin_part = profile_begin_part,
    .record = profile_record,
    .calls = take_calls,
    .call_bytes = profile_call_bytes,
    .event = profile_event,
    .end_part = end_part,
};

void summary_input_free(struct summary_input *input)
{
    profile_free(&input->profile);
    array_free(&input->details);
    names_free(&input->texts);
}
