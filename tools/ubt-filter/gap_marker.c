#include "tools/ubt-filter/gap_marker.h"

/* What has become of a thread's latest events. */
enum thread_history {
    THREAD_UNSEEN,
    THREAD_DROPPED, /* so far all of them, which needs no gap yet */
    THREAD_KEPT,
    THREAD_IN_GAP,
};

struct gap_marker gap_marker_of(struct trace *trace, const struct intervals *windows,
                                struct writer *writer)
{
    static const struct schedule_handlers none = {0};

    return (struct gap_marker){writer, windows, .input = {trace, .handlers = &none}};
}

void gap_marker_begin_part(struct gap_marker *marker)
{
    schedule_begin_part(&marker->input);
    map_free(&marker->marked_cpus);
    marker->threads.count = 0;
    marker->has_kept = marker->has_dropped_cpu = false;
    marker->dropped = 0;
    marker->window = NONE;
}

void gap_marker_note_record(struct gap_marker *marker, const struct record *record)
{
    schedule_record(&marker->input, record);
}

/* Dropping a whole type of event is like not recording it, and leaves no gap. */
static bool affects_schedule(const struct gap_marker *marker, const struct event *event,
                             enum event_selection selection)
{
    return marker->input.types.items[event->type].role != ROLE_NONE && selection != DROPPED_BY_TYPE;
}

/* Counters are never paired, nor are profile samples, which unlike tracepoints have no fields. */
static bool may_be_paired(const struct gap_marker *marker, const struct event *event)
{
    const struct event_type *type = &marker->input.trace->part.types.items[event->type];

    return type->class == EVENT_PLAIN || (type->class == EVENT_SAMPLE && type->field_count > 0);
}

/* Writes a gap between a thread's kept events and any dropped ones that ubt-pair might pair. */
static void mark_thread(struct gap_marker *marker, const struct event *event, bool is_kept)
{
    if (event->thread == NONE)
        return;
    array_extend(&marker->threads, (size_t)event->thread + 1);

    uint8_t *history = &marker->threads.items[event->thread];

    if (*history == (is_kept ? THREAD_DROPPED : THREAD_KEPT)) {
        const uint32_t tid = trace_thread(marker->input.trace, event->thread)->tid;

        writer_gap(marker->writer, &(struct gap){event->cpu, GAP_FILTERED, GAP_WHOLE, true, tid,
                                                 .lacks_own_events = true});
    }
    *history = is_kept ? THREAD_KEPT : *history <= THREAD_DROPPED ? THREAD_DROPPED : THREAD_IN_GAP;
}

void gap_marker_before_event(struct gap_marker *marker, const struct event *event,
                             enum event_selection selection)
{
    const bool is_scheduling = affects_schedule(marker, event, selection);

    if (selection == KEPT ||
        (selection == DROPPED_BY_TASK_OR_STACK && may_be_paired(marker, event)))
        mark_thread(marker, event, selection == KEPT);
    /* Any event of a later window would lengthen a call that is open. */
    if (selection != KEPT ||
        (marker->window == NONE && !is_scheduling && !may_be_paired(marker, event)))
        return;

    const uint32_t window = intervals_find(marker->windows, event->time);

    if (marker->window != NONE && window != marker->window) {
        writer_gap(marker->writer, &(struct gap){NONE, GAP_CLIPPED, .edge = GAP_WHOLE});
        marker->dropped = marker->input.now.serial;
        marker->cause = GAP_CLIPPED;
    }
    marker->window = window;
    if (!is_scheduling)
        return;
    marker->has_kept = true;
    marker->kept = (marker->kept + 1) & INT32_MAX;
}

/* A dropped CPU stays dropped. Events without a CPU are dropped one by one. */
static void mark_cpu(struct gap_marker *marker, uint32_t cpu, enum event_selection selection)
{
    const bool is_permanent = selection == DROPPED_BY_CPU && cpu != NONE;
    const uint32_t marked = map_get(&marker->marked_cpus, cpu);

    if (is_permanent ? marked != NONE : marked == marker->kept || !marker->has_kept)
        return;
    writer_gap(marker->writer,
               &(struct gap){cpu, GAP_FILTERED, .edge = is_permanent ? GAP_BEGINS : GAP_WHOLE});
    map_put(&marker->marked_cpus, cpu, marker->kept);
    marker->has_dropped_cpu |= is_permanent;
}

/*
 * A later stage would start a wait at the wrong event if its wake-up is dropped, or if a redundant
 * wake-up is kept while the true one may have been dropped.
 */
static void mark_wakeup(struct gap_marker *marker, const struct event *event, bool is_kept)
{
    const struct schedule *input = &marker->input;
    const uint32_t tid = schedule_id(event, input->types.items[event->type].tid);
    const uint32_t index = map_get(&input->by_tid, tid);

    if (index == NONE || marker->has_dropped_cpu || !marker->has_kept)
        return;

    const struct schedule_task *task = &input->tasks.items[index];

    if (task->cause != WAIT_NONE &&
        (is_kept ? task->ready.serial <= marker->dropped : task->ready.serial == marker->dropped))
        writer_gap(marker->writer,
                   &(struct gap){event->cpu, marker->cause, GAP_WHOLE, true, .tid = tid});
}

void gap_marker_after_event(struct gap_marker *marker, const struct event *event,
                            enum event_selection selection)
{
    if (!affects_schedule(marker, event, selection)) {
        if (selection == DROPPED_BY_CPU && may_be_paired(marker, event))
            mark_cpu(marker, event->cpu, selection);
        return;
    }

    const enum schedule_role role = marker->input.types.items[event->type].role;
    const bool wakes = role == ROLE_WAKEUP || role == ROLE_WAKING || role == ROLE_WAKEUP_NEW;

    if (selection != KEPT) {
        marker->dropped = marker->input.now.serial + 1;
        marker->cause = selection == DROPPED_BY_TIME ? GAP_CLIPPED : GAP_FILTERED;
    }
    schedule_event(&marker->input, event);
    if (selection == DROPPED_BY_TIME)
        return;
    if (selection == DROPPED_BY_CPU || (selection != KEPT && !wakes && role != ROLE_FORK))
        mark_cpu(marker, event->cpu, selection);
    else if (wakes)
        mark_wakeup(marker, event, selection == KEPT);
}

void gap_marker_free(struct gap_marker *marker)
{
    schedule_free(&marker->input);
    map_free(&marker->marked_cpus);
    array_free(&marker->threads);
}
