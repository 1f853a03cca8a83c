#include "formats/chrome/read/cpu_profile.h"

#include "formats/encoding/text/scan.h"

/* NONE unless it is a whole number from 0 up. */
static uint32_t id_of(const struct json_value *value)
{
    uint64_t id;

    return value->kind == JSON_NUMBER && !value->number.negative &&
                   json_number_magnitude(value->number, &id)
               ? (uint32_t)min_u64(id, NONE)
               : NONE;
}

static uint32_t read_id(struct json *json)
{
    struct json_value value;

    json_read_scalar(json, &value);
    return id_of(&value);
}

/* A script is a module, so that functions of one name in two scripts stay apart. */
static uint32_t make_frame(struct v8_chunk *chunk, uint32_t url, uint32_t line)
{
    struct track_stacks *stacks = track_log_stacks(chunk->log);
    struct span path = track_stacks_text(stacks, url);
    struct track_frame frame = {0, NONE, NONE, NONE, line};

    span_take_prefix(&path, "file://");
    if (path.length == 0 && span_is(output_contents(&chunk->function), "(root)"))
        return NONE;
    if (chunk->function.used == 0 && path.length > 0)
        output_format(&chunk->function, "(anonymous %.*s:%" PRIu32 ")",
                      SPAN_ARGS(span_basename(path)), line);
    else if (chunk->function.used == 0)
        output_text(&chunk->function, "(anonymous)");
    frame.name = track_log_name(chunk->log, output_contents(&chunk->function));
    if (path.length > 0) {
        frame.module = track_stacks_module(stacks, MODULE_FILE, path, (struct span){0});
        frame.file = track_log_name(chunk->log, path);
    }
    return track_stacks_frame(stacks, frame);
}

static uint32_t read_call_frame(struct v8_chunk *chunk, struct json *json)
{
    uint32_t url = NONE, line = 0;
    struct json_value value;

    output_clear(&chunk->function);
    if (!json_enter(json, JSON_OBJECT))
        return NONE;
    for (struct span key; json_read_key(json, &key);) {
        if (span_is(key, "functionName")) {
            json_read_scalar(json, &value);
            output_span(&chunk->function, value.text);
        } else if (span_is(key, "url")) {
            json_read_scalar(json, &value);
            url = track_log_name(chunk->log, value.text);
        } else if (span_is(key, "lineNumber")) {
            line = read_id(json) + 1; /* V8 counts from 0, and NONE becomes unknown */
        } else {
            json_skip(json);
        }
    }
    return make_frame(chunk, url, line);
}

static void read_node(struct v8_chunk *chunk, struct json *json)
{
    const size_t first_link = chunk->links.count;
    struct v8_node node = {NONE, NONE, 0};
    uint32_t parent = NONE;
    struct json_value value;

    for (struct span key; json_read_key(json, &key);) {
        if (span_is(key, "id"))
            node.id = read_id(json);
        else if (span_is(key, "parent"))
            parent = read_id(json);
        else if (span_is(key, "hitCount"))
            node.hits = read_id(json);
        else if (span_is(key, "callFrame"))
            node.frame = read_call_frame(chunk, json);
        else if (!span_is(key, "children"))
            json_skip(json);
        else if (json_enter(json, JSON_ARRAY))
            while (json_read_scalar(json, &value) != JSON_END)
                array_push(&chunk->links, (struct v8_link){NONE, id_of(&value)});
    }
    if (json_error(json)->fault != JSON_INTACT || node.id == NONE) {
        chunk->links.count = first_link;
        return;
    }
    for (size_t i = first_link; i < chunk->links.count; i++)
        chunk->links.items[i].parent = node.id;
    if (parent != NONE)
        array_push(&chunk->links, (struct v8_link){parent, node.id});
    array_push(&chunk->nodes, node);
}

static void read_nodes(struct v8_chunk *chunk, struct json *json)
{
    for (struct json_value value; json_read(json, &value) != JSON_END;)
        if (value.kind == JSON_OBJECT)
            read_node(chunk, json);
        else if (value.kind == JSON_ARRAY)
            json_leave(json);
}

static void read_samples(struct v8_chunk *chunk, struct json *json)
{
    for (struct json_value value; json_read_scalar(json, &value) != JSON_END;)
        array_push(&chunk->samples, id_of(&value));
}

/* The times after a delta that is no number are unknown. */
static void read_deltas(struct v8_chunk *chunk, struct json *json)
{
    struct json_value value;
    int64_t delta;

    while (json_read_scalar(json, &value) == JSON_NUMBER &&
           json_number_scale(value.number, MICROSECOND_DIGITS, &delta) &&
           delta < TRACK_TIME_LIMIT && delta > -TRACK_TIME_LIMIT)
        array_push(&chunk->deltas, delta);
    if (value.kind != JSON_END)
        json_leave(json);
}

bool v8_read_list(struct v8_chunk *chunk, struct json *json, struct span key)
{
    if (span_is(key, "nodes"))
        read_nodes(chunk, json);
    else if (span_is(key, "samples"))
        read_samples(chunk, json);
    else if (span_is(key, "timeDeltas"))
        read_deltas(chunk, json);
    else
        return false;
    return true;
}

/* The data of other events may have the names of the two lists that cpuProfile holds. */
bool v8_read_event_data(struct v8_chunk *chunk, struct json *json, struct span key,
                        enum json_kind kind)
{
    struct json_value value;

    if (kind == JSON_ARRAY && span_is(key, "timeDeltas"))
        return v8_read_list(chunk, json, key);
    if (kind != JSON_OBJECT || !span_is(key, "cpuProfile"))
        return false;
    while (json_read_member(json, &key, &value))
        if (value.kind != JSON_ARRAY || !v8_read_list(chunk, json, key))
            json_pass(json, &value);
    return true;
}

void v8_chunk_free(struct v8_chunk *chunk)
{
    array_free(&chunk->nodes);
    array_free(&chunk->links);
    array_free(&chunk->samples);
    array_free(&chunk->deltas);
    output_free(&chunk->function);
}

static void add_tree(struct v8_profile *profile, const struct v8_chunk *chunk)
{
    for (size_t i = 0; i < chunk->nodes.count; i++)
        map_put(&profile->frames, chunk->nodes.items[i].id, chunk->nodes.items[i].frame + 1);
    for (size_t i = 0; i < chunk->links.count; i++)
        map_put(&profile->parents, chunk->links.items[i].child, chunk->links.items[i].parent);
}

/*
 * In `stacks`, a node has its stack plus FIRST_STACK, where no stack counts as -1. It is UNUSABLE
 * while it is being resolved, and stays so if an ancestor is missing or the parents form a loop.
 */
enum {
    UNUSABLE,
    FIRST_STACK = 2,
};

static bool stack_of(struct v8_profile *profile, struct track_log *log, uint32_t node,
                     uint32_t *stack)
{
    ARRAY(uint32_t) path = {0};

    for (; node != NONE && map_get(&profile->stacks, node) == NONE;
         node = map_get(&profile->parents, node)) {
        map_put(&profile->stacks, node, UNUSABLE);
        if (map_get(&profile->frames, node) == NONE)
            break;
        array_push(&path, node);
    }

    const uint32_t known = node == NONE ? FIRST_STACK - 1 : map_get(&profile->stacks, node);
    const bool usable = known != UNUSABLE && (node != NONE || path.count > 0);

    *stack = known - FIRST_STACK;
    while (usable && path.count > 0) {
        const uint32_t id = path.items[--path.count];
        const uint32_t frame = map_get(&profile->frames, id) - 1;

        if (frame != NONE)
            *stack = track_stacks_extend(track_log_stacks(log), *stack, frame);
        map_put(&profile->stacks, id, *stack + FIRST_STACK);
    }
    array_free(&path);
    return usable;
}

static struct track_record make_sample(const struct v8_profile *profile, struct track_log *log,
                                       const char *name, const char *unit)
{
    struct track_record sample = track_event_record(TRACK_RECORD_SAMPLE, 0, profile->track,
                                                    track_log_name(log, span_of(name)));

    sample.unit = track_log_name(log, span_of(unit));
    return sample;
}

static void end_sample(struct v8_profile *profile, struct track_log *log, int64_t end)
{
    if (!profile->has_sample)
        return;
    profile->sample.weight =
        end > profile->sample.time ? (uint64_t)(end - profile->sample.time) : 0;
    track_log_add(log, &profile->sample, (struct span){0});
    profile->has_sample = false;
}

uint64_t v8_profile_add(struct v8_profile *profile, const struct v8_chunk *chunk)
{
    struct track_record sample = make_sample(profile, chunk->log, "v8", "ns");
    uint64_t added = 0;

    add_tree(profile, chunk);
    for (size_t i = 0; i < min_u64(chunk->samples.count, chunk->deltas.count); i++) {
        const int64_t time = profile->time + chunk->deltas.items[i];

        if (time >= TRACK_TIME_LIMIT || time <= -TRACK_TIME_LIMIT)
            break;
        profile->time = time;
        /* V8 may write a sample late. It then takes the time of the one before. */
        sample.time =
            profile->has_sample && profile->sample.time > time ? profile->sample.time : time;
        end_sample(profile, chunk->log, sample.time);
        profile->has_sample = stack_of(profile, chunk->log, chunk->samples.items[i], &sample.stack);
        profile->sample = sample;
        added += profile->has_sample;
    }
    return chunk->samples.count - added;
}

void v8_profile_add_hits(struct v8_profile *profile, const struct v8_chunk *chunk)
{
    struct track_record sample = make_sample(profile, chunk->log, "v8-hits", "");

    add_tree(profile, chunk);
    for (size_t i = 0; i < chunk->nodes.count; i++) {
        sample.weight = chunk->nodes.items[i].hits;
        if (sample.weight > 0 && sample.weight != NONE &&
            stack_of(profile, chunk->log, chunk->nodes.items[i].id, &sample.stack))
            track_log_add(chunk->log, &sample, (struct span){0});
    }
}

void v8_profile_finish(struct v8_profile *profile, struct track_log *log, int64_t end)
{
    end_sample(profile, log, end);
    map_free(&profile->frames);
    map_free(&profile->parents);
    map_free(&profile->stacks);
}
