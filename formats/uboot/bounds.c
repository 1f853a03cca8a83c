#include "formats/uboot/bounds.h"

/* A function that is absent from the log has no duration, so it gets no lower bound. */
static void mark_hidden_calls(struct recording *recording)
{
    const struct logged_site *logged = recording->logged.items;

    array_extend(&recording->listed, recording->source->writer->part.frames);

    uint64_t *unlogged = recording->listed.items;

    for (size_t site = 0; site < recording->logged.count; site++)
        unlogged[logged[site].function] -=
            min_u64(unlogged[logged[site].function], logged[site].entries);
    for (uint32_t site = 0; site < recording->logged.count; site++) {
        if (unlogged[logged[site].function] == 0)
            continue;
        unlogged[logged[site].function] = 0;
        writer_omitted(
            recording->source->writer,
            &(struct omitted_call){0, recording->thread, site, .bound = BOUND_HIDDEN_CALLS});
    }
}

/*
 * The file does not say whether the log filled up. One that was stopped on purpose ends inside the
 * command `trace`, which only names can show, so the stream lists the calls that are open.
 */
static void mark_end(struct recording *recording)
{
    struct writer *writer = recording->source->writer;
    const size_t depth = repair_depth(recording->repair, recording->thread);
    const enum bound_cause cause = recording->end.at_limit ? BOUND_DEPTH_LIMIT : BOUND_LOG_FULL;

    if (depth == 0) {
        writer_omitted(writer, &(struct omitted_call){recording->clock.time, recording->thread,
                                                      NONE, (uint8_t)cause, .is_outermost = true});
        return;
    }

    uint32_t *functions = allocate(depth, sizeof *functions);

    for (size_t level = 0; level < depth; level++)
        functions[level] =
            frame_table_id(&recording->frames, FRAME_FUNCTION,
                           repair_key_at(recording->repair, recording->thread, level));
    writer_stop(writer, &(struct log_stop){recording->thread, span_of(UBOOT_STOP_FUNCTION),
                                           functions, depth});
    free(functions);
    repair_set_end_cause(recording->repair, cause);
}

void uboot_mark_bounds(struct recording *recording)
{
    if (recording->logged.count == 0)
        return;
    mark_hidden_calls(recording);
    mark_end(recording);
}
