#include "formats/picture/timeline/path.h"

#include "common/schedule/units.h"
#include "common/stream/arguments.h"
#include "common/stream/step_names.h"
#include "formats/picture/timeline/states.h"

enum {
    DOMINANT_SHARE =
        3 /* a step is named by its parts if one of them takes 1/DOMINANT_SHARE of it */
};

bool timeline_is_path_site(struct trace *trace, uint32_t site)
{
    return trace->part.sites.items[site].is_main &&
           span_is(trace_label(trace, trace_site_label(trace, site)), PATH_CALL);
}

/* A label for the arguments that are texts, or NONE. */
static uint32_t label_of_arguments(struct trace *trace, const struct call *call)
{
    struct output text = {0};
    struct span list = call_arguments(call);

    for (struct argument argument; arguments_next(&list, &argument);) {
        if (argument.field.kind != FIELD_TEXT)
            continue;
        output_text(&text, text.used > 0 ? "; " : "");
        output_span(&text, argument.field.name);
        output_text(&text, ": ");
        output_span(&text, value_span(argument.value));
    }

    const uint32_t label =
        text.used > 0 ? names_intern(&trace->labels, output_contents(&text)) : NONE;

    output_free(&text);
    return label;
}

void timeline_describe_path_step(struct trace *trace, const struct call *call, struct lane_box *box)
{
    const enum time_state step = time_state_of(trace_label(trace, box->label));

    box->flags |= BOX_ON_PATH;
    for (unsigned state = BOX_RUNNING; state < BOX_STATE_COUNT; state++)
        if (step == STATE_LOOKS[state].step)
            box->state = (uint8_t)state;
    if (step == STATE_UNKNOWN) {
        *box = lane_box_as_unknown(*box);
        box->label = NONE;
    }
    box->detail = label_of_arguments(trace, call);
}

static void mark_units(struct timeline *timeline, const struct lane *path)
{
    struct map on_path = {0};

    for (size_t i = 0; i < path->boxes.count; i++)
        if (path->boxes.items[i].label != NONE)
            map_put(&on_path, path->boxes.items[i].label, 0);
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        const struct lane *lane = &timeline->lanes.items[i];

        if (lane->role != LANE_BOOT_OTHER || lane->section != path->section || lane->comm == NONE ||
            !span_is(trace_label(timeline->trace, lane->comm), UNITS_THREAD))
            continue;
        for (size_t j = 0; j < lane->boxes.count; j++)
            if (map_get(&on_path, lane->boxes.items[j].label) != NONE)
                lane->boxes.items[j].flags |= BOX_ON_PATH;
    }
    map_free(&on_path);
}

/* Maps the start and the end of each of the path's runs to the name of the step that it is in. */
static void find_runs(const struct lane *path, struct map *starts, struct map *ends)
{
    ARRAY(uint32_t) around = {0};

    for (size_t i = path->boxes.count; i-- > 0;) {
        const struct lane_box *box = &path->boxes.items[i];

        array_extend(&around, (size_t)box->depth + 1);
        around.items[box->depth] = box->label;
        if (box->state == BOX_RUNNING && box->depth > 0 && around.items[box->depth - 1] != NONE) {
            map_put(starts, box->start, around.items[box->depth - 1]);
            map_put(ends, box->end, around.items[box->depth - 1]);
        }
    }
    array_free(&around);
}

/* A path has no tids. A task is on it if both have a run of one name that starts or ends at once.
 */
static void mark_tasks(struct timeline *timeline, const struct lane *path)
{
    struct map starts = {0}, ends = {0};

    find_runs(path, &starts, &ends);
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        struct lane *lane = &timeline->lanes.items[i];

        if (lane->kind != LANE_TASK || lane->section != path->section || lane->comm == NONE)
            continue;
        for (size_t j = 0; j < lane->boxes.count; j++) {
            const struct lane_box *box = &lane->boxes.items[j];

            lane->is_on_path |=
                box->state == BOX_RUNNING && (map_get(&starts, box->start) == lane->comm ||
                                              map_get(&ends, box->end) == lane->comm);
        }
    }
    map_free(&starts);
    map_free(&ends);
}

void timeline_mark_path(struct timeline *timeline, const struct lane *path)
{
    mark_units(timeline, path);
    mark_tasks(timeline, path);
}

struct step_contents {
    size_t first;           /* the index of the first box inside it, or else its own */
    uint64_t longest_child; /* of those that are no states */
    uint8_t state;          /* the one that took more than half of it, if any */
};

static struct step_contents look_inside(const struct lane *path, size_t index)
{
    const struct lane_box *boxes = path->boxes.items, *step = &boxes[index];
    struct step_contents contents = {.first = index};
    uint64_t times[BOX_STATE_COUNT] = {0};

    for (; contents.first > 0 && boxes[contents.first - 1].depth > step->depth; contents.first--) {
        const struct lane_box *box = &boxes[contents.first - 1];

        if (box->state != BOX_STATELESS && (times[box->state] += box->busy) > step->busy / 2)
            contents.state = box->state;
        if (box->state == BOX_STATELESS && box->count == 1)
            contents.longest_child = max_u64(contents.longest_child, box->busy);
    }
    return contents;
}

/*
 * The step around a step that says most about it: the nearest unit, which has a dot in its name, or
 * else the one below the outermost task, such as an initcall. `around` is by depth.
 */
static uint32_t context_of(const struct trace *trace, const uint32_t *around, size_t depth)
{
    for (size_t i = depth - 1; i > 0; i--)
        if (around[i] != NONE &&
            span_find(trace_label(trace, around[i]), ".") < trace_label(trace, around[i]).length)
            return around[i];
    return depth > 1 ? around[min_u64(depth - 1, 2)] : NONE;
}

/* "migrate.service: sleep", but not "migrate.service: migrate" */
static uint32_t label_within(struct trace *trace, uint32_t outer, uint32_t inner)
{
    struct output text = {0};
    struct span rest = outer == NONE ? (struct span){0} : trace_label(trace, outer);

    if (outer == NONE || span_equal(span_take_until(&rest, '.'), trace_label(trace, inner)))
        return inner;
    output_span(&text, trace_label(trace, outer));
    output_text(&text, ": ");
    output_span(&text, trace_label(trace, inner));

    const uint32_t label = names_intern(&trace->labels, output_contents(&text));

    output_free(&text);
    return label;
}

/* A box follows those inside it, so going backwards meets a step before its parts. */
void timeline_find_path_steps(struct trace *trace, const struct lane *path, struct lane *steps)
{
    ARRAY(uint32_t) around = {0};

    for (size_t i = path->boxes.count; i-- > 0;) {
        struct lane_box box = path->boxes.items[i];

        array_extend(&around, (size_t)box.depth + 1);
        around.items[box.depth] = box.label;
        if (box.depth == 0 || box.state != BOX_STATELESS || box.label == NONE)
            continue;

        const struct step_contents contents = look_inside(path, i);

        if (contents.longest_child > box.busy / DOMINANT_SHARE)
            continue;
        box.label = label_within(trace, context_of(trace, around.items, box.depth), box.label);
        box.state = contents.state;
        array_push(&steps->boxes, box);
        i = contents.first;
    }
    array_free(&around);
}
