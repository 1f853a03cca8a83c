#include "formats/tracks/marks.h"

#include "common/stream/arguments.h"
#include "common/stream/bounds.h"
#include "formats/picture/tracks/fields.h"
#include "formats/picture/tracks/tracks.h"

static bool take_bound(struct track_record *record, struct span text)
{
    const enum bound_cause cause = bound_of_key(text);

    if (cause != BOUND_NONE)
        record->bound = (uint8_t)cause;
    return cause != BOUND_NONE;
}

/* "entry lost, open at end" and the like. */
static bool take_repairs(struct track_record *slice, struct span text)
{
    const bool entry_lost = span_take_prefix(&text, "entry lost");

    span_take_prefix(&text, ", ");
    if (span_is(text, "exit lost") || span_is(text, "open at end"))
        slice->repair = span_is(text, "exit lost") ? REPAIR_LOST : REPAIR_OPEN;
    else if (!entry_lost)
        return false;
    slice->entry_lost = entry_lost;
    return true;
}

static bool is_count(const struct argument *argument)
{
    return argument->field.kind == FIELD_UNSIGNED ||
           (argument->field.kind == FIELD_SIGNED && argument->value.number <= INT64_MAX);
}

static struct span text_of(const struct argument *argument)
{
    return argument->field.kind == FIELD_TEXT ? value_span(argument->value) : (struct span){0};
}

static bool take_slice_mark(struct track_record *slice, const struct argument *argument)
{
    const struct span name = argument->field.name, text = text_of(argument);

    if (span_is(name, "lower_bound"))
        return take_bound(slice, text);
    if (span_is(name, "repaired"))
        return take_repairs(slice, text);
    if (span_is(name, "failed") && is_count(argument) && argument->value.number == 1)
        slice->failed = true;
    else if (span_is(name, "entry") && span_is(text, "lost"))
        slice->entry_lost = true;
    else if (span_is(name, "exit"))
        return take_repairs(slice, span_is(text, "lost") ? span_of("exit lost") : text);
    else
        return false;
    return true;
}

static bool take_event_mark(struct track_log *log, struct track_record *event,
                            const struct argument *argument)
{
    const struct span name = argument->field.name, text = text_of(argument);
    struct track_stacks *stacks = track_log_stacks(log);

    if (span_is(name, "cpu") && is_count(argument) && argument->value.number < NONE)
        event->cpu = (uint32_t)argument->value.number;
    else if (span_is(name, "weight") && is_count(argument))
        event->weight = argument->value.number;
    else if (span_is(name, "weight")) /* too large for a JSON number */
        return span_to_decimal(text, &event->weight);
    else if (span_is(name, "repaired") && span_is(text, "event lost"))
        event->repair = REPAIR_LOST;
    else if (span_starts_with(name, "stack["))
        event->stack = track_stacks_extend(
            stacks, event->stack, track_stacks_named_frame(stacks, track_log_name(log, text)));
    else if (span_is(name, "lower_bound") &&
             span_is(track_stacks_text(stacks, event->name), "omitted") && take_bound(event, text))
        event->kind = TRACK_RECORD_OMITTED;
    else
        return false;
    return true;
}

static struct span without_prefix(struct span name, bool of_slice)
{
    struct span rest = name;

    if (!span_take_prefix(&rest, of_slice ? "arg_" : "field_"))
        return name;
    return *(of_slice ? viewer_argument_prefix(rest) : viewer_field_prefix(rest)) ? rest : name;
}

struct span track_take_marks(struct track_log *log, struct track_record *record,
                             struct span arguments, struct output *kept)
{
    const bool is_slice = record->kind <= TRACK_RECORD_SLICE;

    output_clear(kept);
    for (struct argument argument; arguments_next(&arguments, &argument);) {
        if (is_slice ? take_slice_mark(record, &argument) : take_event_mark(log, record, &argument))
            continue;
        argument.field.name = without_prefix(argument.field.name, is_slice);
        arguments_add(kept, argument);
    }
    return output_contents(kept);
}

void track_forget_made_up_owner(struct track_log *log, uint32_t track)
{
    struct track_owner *owner = track_log_owner(log, track);
    const struct span name = track_stacks_text(track_log_stacks(log), owner->name);

    if (owner->pid >= TRACKS_FIRST_SPARE && owner->tid >= TRACKS_FIRST_SPARE &&
        owner->tid != NONE &&
        (span_is(name, "trace") || span_is(name, "events") || span_is(name, "thread")))
        owner->pid = owner->tid = owner->name = NONE;
}

uint32_t track_sample_unit(struct track_log *log, struct span event)
{
    const struct span name = span_take_until(&event, ':');

    return span_is(name, "cpu-clock") || span_is(name, "task-clock")
               ? track_log_name(log, span_of("ns"))
               : NONE;
}
