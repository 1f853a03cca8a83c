#include "formats/chrome/write/slices.h"

#include "common/base/diag.h"
#include "common/stream/arguments.h"

enum {
    /*
     * The step that breaks a tie must exceed four rounding errors of a double, so it grows by 1 ps
     * for each 2^40 ns (18 min).
     */
    STEP_SHIFT = 40,
    /* Threads can share one deep stack in the stream, and each has its own slices for it here. */
    SLICE_CAPACITY_MAX = 1 << 24,
    WAITING_ARGUMENTS_MAX = 1 << 20, /* bytes, on one track */
};

struct chrome_time slices_next_time(struct slices *slices, uint64_t time)
{
    struct chrome_time *last = &slices->last;
    const uint64_t step = 1 + (last->nanoseconds >> STEP_SHIFT);
    const uint64_t picoseconds = last->picoseconds + step;

    /* The first time is never 0, which DevTools treats as absent. */
    last->nanoseconds += picoseconds / PICOSECONDS_IN_NANOSECOND;
    last->picoseconds = (uint32_t)(picoseconds % PICOSECONDS_IN_NANOSECOND);
    if (time > last->nanoseconds)
        *last = (struct chrome_time){time, 0};
    return *last;
}

static struct chrome_time duration_of(const struct slice *slice)
{
    const uint32_t borrow = slice->end.picoseconds < slice->start.picoseconds;

    return (struct chrome_time){slice->end.nanoseconds - slice->start.nanoseconds - borrow,
                                slice->end.picoseconds + borrow * PICOSECONDS_IN_NANOSECOND -
                                    slice->start.picoseconds};
}

/* An ordinary slice gets no arguments: speedscope takes them as part of the name. */
static void put_repairs(struct chrome_file *file, const struct slice *slice)
{
    static const char *const texts[2][3] = {
        {NULL, "exit lost", "open at end"},
        {"entry lost", "entry lost, exit lost", "entry lost, open at end"},
    };
    const char *text = texts[slice->start_repair != REPAIR_NONE][slice->end_repair];

    if (text) {
        chrome_begin_argument(file, "", span_of("repaired"));
        chrome_put_string(file, span_of(text));
    }
}

static void put_outcome(struct slices *slices, const struct slice *slice)
{
    struct chrome_file *file = slices->file;

    if (slice->bound != BOUND_NONE)
        chrome_put_bound(file, slice->bound);
    if (slice->failed)
        chrome_put_number(file, "failed", 1);
    if (slice->arguments_size == 0)
        return;

    struct span arguments = {output_contents(&slices->arguments).data + slice->arguments_start,
                             slice->arguments_size};

    for (struct argument argument; arguments_next(&arguments, &argument);) {
        chrome_begin_argument(file, viewer_argument_prefix(argument.field.name),
                              argument.field.name);
        chrome_put_value(file, argument.field.kind, argument.value);
    }
}

static int compare_starts(const void *first, const void *second)
{
    const struct chrome_time a = ((const struct slice *)first)->start;
    const struct chrome_time b = ((const struct slice *)second)->start;

    return a.nanoseconds != b.nanoseconds ? compare_u64(a.nanoseconds, b.nanoseconds)
                                          : compare_u64(a.picoseconds, b.picoseconds);
}

/*
 * Callers are written first: a reader that rounds to nanoseconds nests ties by their order.
 */
static void write_ended(struct slices *slices)
{
    struct chrome_file *file = slices->file;

    array_sort(&slices->ended, compare_starts);
    for (size_t i = 0; i < slices->ended.count; i++) {
        const struct slice *slice = &slices->ended.items[i];

        chrome_begin_event(file,
                           &(struct chrome_head){CHROME_SLICE, slices->category,
                                                 trace_label(file->trace, slice->label),
                                                 slices->place, slice->start, duration_of(slice)});
        put_repairs(file, slice);
        put_outcome(slices, slice);
        chrome_end_event(file);
    }
    slices->ended.count = 0;
    output_clear(&slices->arguments);
}

static size_t capacity_of(const struct slices *slices)
{
    return slices->open.capacity + slices->ended.capacity;
}

static void count_capacity(struct slices *slices, size_t before)
{
    slices->file->slice_capacity += capacity_of(slices) - before;
    if (UNLIKELY(slices->file->slice_capacity > SLICE_CAPACITY_MAX))
        fail("the tracks' stacks need more slices at once than the limit of 16,777,216; take "
             "fewer threads or fewer levels with ubt-filter");
}

void slices_enter(struct slices *slices, uint64_t time, uint32_t label, enum call_repair repair)
{
    const size_t capacity = capacity_of(slices);

    array_push(&slices->open, (struct slice){.start = slices_next_time(slices, time),
                                             .label = label,
                                             .start_repair = (uint8_t)repair});
    count_capacity(slices, capacity);
}

void slices_exit(struct slices *slices, uint64_t time, const struct call *exit)
{
    const size_t capacity = capacity_of(slices);
    struct slice slice = slices->open.items[--slices->open.count];

    /* The limits bound the memory if the clock does not advance. */
    if (time != slices->end_time || slices->ended.count == DEPTH_MAX ||
        slices->arguments.used > WAITING_ARGUMENTS_MAX)
        write_ended(slices);
    slices->end_time = time;
    slice.end = slices_next_time(slices, time);
    slice.end_repair = exit->repair;
    slice.bound = exit->bound;
    slice.failed = exit->failed;
    if (exit->arguments) {
        slice.arguments_start = (uint32_t)slices->arguments.used;
        slice.arguments_size = (uint32_t)exit->arguments->length;
        output_span(&slices->arguments, *exit->arguments);
    }
    array_push(&slices->ended, slice);
    count_capacity(slices, capacity);
}

void slices_begin_unnested(struct slices *slices, uint64_t start, uint64_t end, struct span name)
{
    struct slice slice = {.start = slices_next_time(slices, start)};

    slice.end = slices_next_time(slices, end);
    chrome_begin_event(slices->file,
                       &(struct chrome_head){CHROME_SLICE, slices->category, name, slices->place,
                                             slice.start, duration_of(&slice)});
}

void slices_finish(struct slices *slices)
{
    write_ended(slices);
    slices->file->slice_capacity -= capacity_of(slices);
    array_free(&slices->open);
    array_free(&slices->ended);
    output_free(&slices->arguments);
}
