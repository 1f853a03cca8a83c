#include "formats/pprof/write/write.h"

#include "common/base/diag.h"
#include "common/base/units.h"
#include "common/profile/measure_columns.h"
#include "common/profile/profile_lines.h"
#include "formats/encoding/protobuf/write.h"
#include "formats/pprof/proto.h"

enum {
    MAPPING_ID = 1,
    ID_SIZE_MAX = 5, /* of 32 bits as a varint */
};

struct encoder {
    struct output *out;
    const struct profile *profile;
    bool has_counts;
    struct output message; /* a field of the profile */
    struct output inner;   /* a field of that, or a string */
    uint64_t string_count;
    struct map function_ids; /* by the labels of a name and a file */
    struct map location_ids; /* by function and line */
    uint32_t *own_locations; /* by label, or 0 */
    struct names label_texts;
    ARRAY(uint64_t) label_strings; /* by id in those */
};

/* Returns its index. Strings must be UTF-8, and pprof prints them to a terminal as they are. */
static uint64_t put_string(struct encoder *encoder, struct span text)
{
    output_escaped(&encoder->inner, text, ESCAPE_TERMINAL);
    protobuf_put_message(encoder->out, PPROF_PROFILE_STRING, &encoder->inner);
    return encoder->string_count++;
}

/* Returns the index of its name. */
static uint64_t put_sample_type(struct encoder *encoder, struct span name, struct span unit)
{
    const uint64_t index = put_string(encoder, name);

    protobuf_put_number(&encoder->message, PPROF_VALUE_TYPE_NAME, index);
    protobuf_put_number(&encoder->message, PPROF_VALUE_TYPE_UNIT, put_string(encoder, unit));
    protobuf_put_message(encoder->out, PPROF_PROFILE_SAMPLE_TYPE, &encoder->message);
    return index;
}

static void put_sample_types(struct encoder *encoder, const struct measure *measure)
{
    const bool of_calls = measure->kind == MEASURE_CALLS || measure->kind == MEASURE_LIST;
    struct span unit = measure->kind == MEASURE_EVENTS ? span_of("count") : measure->unit;

    if (measure_is_time(measure))
        unit = span_of("nanoseconds");

    const uint64_t count =
        measure->lacks_counts
            ? 0
            : put_sample_type(encoder, span_of(measure_counted(measure)), span_of("count"));
    const uint64_t weight =
        put_sample_type(encoder, of_calls ? span_of("time") : measure->name, unit);

    protobuf_put_number(encoder->out, PPROF_PROFILE_DEFAULT_SAMPLE_TYPE,
                        measure->kind == MEASURE_LIST ? count : weight);
}

/* Tells pprof that the names are all there, so that it looks for no program to get them from. */
static void put_mapping(struct encoder *encoder)
{
    struct output *message = &encoder->message;

    protobuf_put_number(message, PPROF_MAPPING_ID, MAPPING_ID);
    protobuf_put_number(message, PPROF_MAPPING_FILE,
                        put_string(encoder, span_of(PPROF_OWN_MAPPING)));
    protobuf_put_number(message, PPROF_MAPPING_HAS_FUNCTIONS, true);
    if (encoder->profile->lines.count > 0) {
        protobuf_put_number(message, PPROF_MAPPING_HAS_FILENAMES, true);
        protobuf_put_number(message, PPROF_MAPPING_HAS_LINE_NUMBERS, true);
    }
    protobuf_put_message(encoder->out, PPROF_PROFILE_MAPPING, message);
}

/*
 * pprof demangles a name that equals its system name, and cuts out of it whatever stands in angle
 * brackets or parentheses. A name that has those gets no system name, and so stays whole.
 */
static bool has_brackets(struct span name)
{
    return span_find(name, "<") < name.length || span_find(name, "(") < name.length;
}

/* These two define what they return when it is first used. `file` may be NONE. */

static uint32_t function_of(struct encoder *encoder, uint32_t label, uint32_t file)
{
    const size_t next = encoder->function_ids.count + 1;
    const uint32_t id = map_find_or_add(&encoder->function_ids, pair_key(label, file), next);
    const struct trace *trace = &encoder->profile->trace;
    struct output *message = &encoder->message;

    if (id != next)
        return id;

    const uint64_t name = put_string(encoder, trace_label(trace, label));

    protobuf_put_number(message, PPROF_FUNCTION_ID, id);
    protobuf_put_number(message, PPROF_FUNCTION_NAME, name);
    if (!has_brackets(trace_label(trace, label)))
        protobuf_put_number(message, PPROF_FUNCTION_SYSTEM_NAME, name);
    if (file != NONE)
        protobuf_put_number(message, PPROF_FUNCTION_FILE,
                            put_string(encoder, trace_label(trace, file)));
    protobuf_put_message(encoder->out, PPROF_PROFILE_FUNCTION, message);
    return id;
}

static uint32_t location_of(struct encoder *encoder, uint32_t label, struct source_line line)
{
    const uint32_t function = function_of(encoder, label, line.number > 0 ? line.file : NONE);
    const size_t next = encoder->location_ids.count + 1;
    const uint32_t id =
        map_find_or_add(&encoder->location_ids, pair_key(function, line.number), next);
    struct output *message = &encoder->message;

    if (id != next)
        return id;
    protobuf_put_number(message, PPROF_LOCATION_ID, id);
    protobuf_put_number(message, PPROF_LOCATION_MAPPING, MAPPING_ID);
    protobuf_put_number(&encoder->inner, PPROF_LINE_FUNCTION, function);
    if (line.number > 0)
        protobuf_put_number(&encoder->inner, PPROF_LINE_NUMBER, line.number);
    protobuf_put_message(message, PPROF_LOCATION_LINE, &encoder->inner);
    protobuf_put_message(encoder->out, PPROF_PROFILE_LOCATION, message);
    return id;
}

/* A call's line is the call site in its caller; the line of its self time is unknown. */
static uint32_t own_location(struct encoder *encoder, uint32_t label)
{
    if (encoder->own_locations[label] == 0) {
        const struct labelled_line place = profile_line_of(encoder->profile, label);

        encoder->own_locations[label] = location_of(
            encoder, place.function, place.caller == NONE ? place.line : (struct source_line){0});
    }
    return encoder->own_locations[label];
}

/* The true caller may not have been traced, and its line is then not one of the parent's. */
static uint32_t parent_location(struct encoder *encoder, uint32_t parent, uint32_t child)
{
    const struct labelled_line call = profile_line_of(encoder->profile, child);

    return call.caller == profile_line_of(encoder->profile, parent).function
               ? location_of(encoder, call.caller, call.line)
               : own_location(encoder, parent);
}

static uint64_t label_string(struct encoder *encoder, const char *text)
{
    const uint32_t id = names_intern(&encoder->label_texts, span_of(text));

    if (id == encoder->label_strings.count)
        array_push(&encoder->label_strings, put_string(encoder, span_of(text)));
    return encoder->label_strings.items[id];
}

static void put_label(struct encoder *encoder, const char *key, const char *text)
{
    const uint64_t key_string = label_string(encoder, key);
    const uint64_t text_string = label_string(encoder, text);

    protobuf_put_number(&encoder->inner, PPROF_LABEL_KEY, key_string);
    protobuf_put_number(&encoder->inner, PPROF_LABEL_TEXT, text_string);
    protobuf_put_message(&encoder->message, PPROF_SAMPLE_LABEL, &encoder->inner);
}

static void put_sample(struct encoder *encoder, const struct tree_node *node, struct marks marks,
                       struct span locations)
{
    protobuf_put_bytes(&encoder->message, PPROF_SAMPLE_LOCATIONS, locations);
    if (encoder->has_counts)
        output_varint(&encoder->inner, min_u64(node->count, INT64_MAX));
    output_varint(&encoder->inner, min_u64(node->self, INT64_MAX));
    protobuf_put_message(&encoder->message, PPROF_SAMPLE_VALUES, &encoder->inner);
    if (marks.bound != BOUND_NONE)
        put_label(encoder, "lower_bound", bound_key(marks.bound));
    if (marks.failed)
        put_label(encoder, "failed", "yes");
    if (marks.is_beside)
        put_label(encoder, "beside", "yes");
    protobuf_put_message(encoder->out, PPROF_PROFILE_SAMPLE, &encoder->message);
}

/* Writes an id so that it ends at `top`, and returns its size. */
static size_t store_before(uint8_t *top, uint32_t id)
{
    uint8_t bytes[VARINT_MAX];
    const size_t size = (size_t)(store_varint(bytes, id) - bytes);

    memcpy(top - size, bytes, size);
    return size;
}

/* A node's callers grow down from the end of a buffer, already encoded, the innermost first. */
static void put_samples(struct encoder *encoder, const struct tree *tree)
{
    uint8_t *const buffer = allocate(tree->nodes.count, ID_SIZE_MAX);
    uint8_t *const end = buffer + tree->nodes.count * ID_SIZE_MAX;
    ARRAY(size_t) sizes = {0}; /* of the callers, by depth */

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        const struct tree_node *node = &tree->nodes.items[walk.node];

        if (walk.leaving)
            continue;
        array_extend(&sizes, (size_t)walk.depth + 1);

        uint8_t *top = end - sizes.items[walk.depth - 1];

        if (node->parent != TREE_ROOT)
            top -= store_before(
                top, parent_location(encoder, tree->nodes.items[node->parent].label, node->label));
        sizes.items[walk.depth] = (size_t)(end - top);
        top -= store_before(top, own_location(encoder, node->label));
        if (node->count > 0 || node->self > 0)
            put_sample(encoder, node, tree_marks(tree, walk.node),
                       span_of_bytes(top, (size_t)(end - top)));
    }
    array_free(&sizes);
    free(buffer);
}

/* Frees `text`. */
static void put_comment(struct encoder *encoder, char *text)
{
    protobuf_put_number(encoder->out, PPROF_PROFILE_COMMENT, put_string(encoder, span_of(text)));
    free(text);
}

static void put_comments(struct encoder *encoder, const struct measure *measure)
{
    const struct marks marks = measure_marks(measure);

    if (marks.bound != BOUND_NONE)
        put_comment(encoder,
                    format_string("The total is a lower bound: %s", bound_reason(marks.bound)));
    if (measure->beside > 0)
        put_comment(
            encoder,
            format_string("Elapsed: %s%s; -tagignore=beside=yes leaves out what ran beside that",
                          marks_prefix(marks), format_duration(measure_total(measure)).text));
}

/* The format's numbers are signed, and pprof adds them up without a check. */
static void warn_of_large_sums(const struct tree *tree)
{
    uint64_t count = 0;

    for (size_t i = 0; i < tree->nodes.count; i++)
        add_up(&count, tree->nodes.items[i].count);
    if (max_u64(count, tree_total(tree)) > INT64_MAX) {
        diag_warn("the counts or weights add up to 2^63 or more, which is more than a profile can "
                  "hold, so pprof will show wrong figures; use ubt-report");
        diag_flaw("sums of 2^63 or more");
    }
}

void pprof_write(struct output *out, const struct measure *measure, const struct profile *profile)
{
    const struct trace *trace = &profile->trace;
    struct encoder encoder = {
        out, profile, !measure->lacks_counts,
        .own_locations = allocate(names_count(&trace->labels), sizeof *encoder.own_locations)};

    warn_of_large_sums(&measure->tree);
    put_string(&encoder, span_of("")); /* index 0 must be the empty string */
    put_sample_types(&encoder, measure);
    protobuf_put_number(out, PPROF_PROFILE_DURATION,
                        min_u64(trace_elapsed(trace, trace->part.end), INT64_MAX));
    put_mapping(&encoder);
    put_comments(&encoder, measure);
    put_samples(&encoder, &measure->tree);
    output_free(&encoder.message);
    output_free(&encoder.inner);
    map_free(&encoder.function_ids);
    map_free(&encoder.location_ids);
    names_free(&encoder.label_texts);
    array_free(&encoder.label_strings);
    free(encoder.own_locations);
}
