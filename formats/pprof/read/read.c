/* A sample becomes an event for each of its values that is not 0, with its labels as fields. */
#include "formats/pprof/read/read.h"

#include "common/base/diag.h"
#include "common/source/stack_table.h"
#include "common/stream/bounds.h"
#include "common/stream/no_times.h"
#include "common/stream/summed.h"
#include "formats/pprof/read/frames.h"

enum {
    SAMPLE_TYPES_MAX = 256,
    LABELS_MAX = 256,
    LABEL_SIZE_MAX = 16 << 10,
};

static const struct finding_kind NEGATIVE_VALUES = {
    "negative_values", SEVERITY_DAMAGE, "sample values below zero",
    "they were dropped; to compare two profiles, give both to ubt-diff"};

struct pprof_sample_type {
    struct span name;
    struct span unit;
    uint64_t scale; /* from the file's unit to `unit` */
    uint64_t sum;
};

struct pprof_samples {
    const struct input *in;
    const struct pprof_tables *tables;
    struct writer *writer;
    struct pprof_frames *frames;
    struct stack_table stacks;
    ARRAY(struct pprof_sample_type) types;
    size_t default_type;
    struct names label_sets; /* the keys and kinds of a sample's labels */
    struct map event_types;  /* by label set and sample type */
    enum bound_cause bound;
    /* Of the current sample. */
    struct protobuf_numbers locations, values;
    ARRAY(uint32_t) path;
    ARRAY(struct field) fields;
    ARRAY(struct value) labels;
    struct output label_set;
};

static struct pprof_sample_type make_type(struct span name, struct span unit)
{
    static const struct {
        const char *name;
        uint64_t nanoseconds;
    } TIMES[] = {{"nanoseconds", 1},        {"ns", 1},       {"microseconds", 1000}, {"us", 1000},
                 {"milliseconds", 1000000}, {"ms", 1000000}, {"seconds", 1000000000}};

    if (name.length == 0)
        name = span_of("samples");
    for (size_t i = 0; i < COUNT_OF(TIMES); i++)
        if (span_is(unit, TIMES[i].name))
            return (struct pprof_sample_type){name, span_of("ns"), TIMES[i].nanoseconds, 0};
    return (struct pprof_sample_type){name, span_is(unit, "count") ? (struct span){0} : unit, 1, 0};
}

static uint32_t event_type_of(struct pprof_samples *samples, uint32_t label_set, size_t index)
{
    const struct pprof_sample_type *type = &samples->types.items[index];
    const size_t next = samples->event_types.count;
    const uint32_t id =
        map_find_or_add(&samples->event_types, pair_key(label_set, (uint32_t)index), next);

    if (id == next)
        writer_event_type(samples->writer,
                          &(struct event_type){EVENT_SAMPLE, type->name, type->unit,
                                               samples->fields.items, samples->fields.count});
    return id;
}

/* Sinks show the first type. The default is the last, unless the profile names one. */
static void define_types(struct pprof_samples *samples)
{
    const struct pprof_tables *tables = samples->tables;
    const struct span wanted = pprof_string(tables, tables->default_type);
    const uint32_t no_labels = names_intern(&samples->label_sets, span_of(""));
    struct protobuf_field fields[PPROF_VALUE_TYPE_UNIT + 1];

    for (size_t i = 0; i < tables->sample_types.count; i++) {
        protobuf_gather(tables->sample_types.items[i], fields, COUNT_OF(fields));
        array_push(&samples->types,
                   make_type(pprof_string(tables, fields[PPROF_VALUE_TYPE_NAME].value),
                             pprof_string(tables, fields[PPROF_VALUE_TYPE_UNIT].value)));
        if (!span_equal(samples->types.items[samples->default_type].name, wanted))
            samples->default_type = i;
    }
    event_type_of(samples, no_labels, samples->default_type);
    for (size_t i = 0; i < samples->types.count; i++)
        event_type_of(samples, no_labels, i);
}

/* ubt-pprof says with the label lower_bound that the samples are too few or too short. */
static bool add_label(struct pprof_samples *samples, struct span message)
{
    struct protobuf_field fields[PPROF_LABEL_NUMBER + 1];

    if (!protobuf_gather(message, fields, COUNT_OF(fields)) || samples->fields.count == LABELS_MAX)
        return false;

    const bool is_text = fields[PPROF_LABEL_TEXT].value != 0;
    const struct span key = pprof_string(samples->tables, fields[PPROF_LABEL_KEY].value);
    struct span text = pprof_string(samples->tables, fields[PPROF_LABEL_TEXT].value);

    if (span_is(key, "lower_bound"))
        samples->bound = bound_combine(samples->bound, bound_of_key(text));
    text.length = (size_t)min_u64(text.length, LABEL_SIZE_MAX);
    array_push(&samples->fields, (struct field){key, is_text ? FIELD_TEXT : FIELD_SIGNED});
    array_push(&samples->labels, is_text ? value_of_span(text)
                                         : (struct value){fields[PPROF_LABEL_NUMBER].value, NULL});
    output_varint(&samples->label_set, fields[PPROF_LABEL_KEY].value << 1 | is_text);
    return true;
}

static bool parse_sample(struct pprof_samples *samples, struct span message)
{
    struct cursor cursor = cursor_over(message, false);
    bool valid = true;

    samples->locations.count = samples->values.count = 0;
    samples->fields.count = samples->labels.count = 0;
    output_clear(&samples->label_set);
    for (struct protobuf_field field; valid && protobuf_next(&cursor, &field);) {
        if (field.number == PPROF_SAMPLE_LOCATIONS)
            valid = protobuf_append_numbers(&samples->locations, &field);
        else if (field.number == PPROF_SAMPLE_VALUES)
            valid = protobuf_append_numbers(&samples->values, &field);
        else if (field.number == PPROF_SAMPLE_LABEL)
            valid = add_label(samples, field.bytes);
    }
    return valid && !cursor.overrun && samples->values.count == samples->types.count;
}

static uint32_t define_stack(struct pprof_samples *samples)
{
    samples->path.count = 0;
    for (size_t i = samples->locations.count; i-- > 0;) {
        const struct pprof_location location =
            pprof_frames_of(samples->frames, samples->locations.items[i]);

        if (samples->path.count + location.count > DEPTH_MAX)
            fail("%s: a stack is deeper than the limit of 65,536 frames", samples->in->name);
        for (uint32_t frame = 0; frame < location.count; frame++)
            array_push(&samples->path, location.first + frame);
    }
    return stack_table_whole(&samples->stacks, samples->path.items, samples->path.count);
}

static void write_sample(struct pprof_samples *samples)
{
    const uint32_t label_set =
        names_intern(&samples->label_sets, output_contents(&samples->label_set));
    struct event event = {.thread = NONE,
                          .cpu = NONE,
                          .stack = define_stack(samples),
                          .values = samples->labels.items};

    for (size_t i = 0; i < samples->types.count; i++) {
        struct pprof_sample_type *type = &samples->types.items[i];
        const uint64_t value = samples->values.items[i];

        if (value > INT64_MAX)
            findings_add(&samples->writer->findings, &NEGATIVE_VALUES, 1, "first of %.*s",
                         SPAN_ARGS(type->name));
        if (value > INT64_MAX || value == 0)
            continue;
        if (value > (UINT64_MAX - type->sum) / type->scale)
            fail("%s: the values of %.*s add up to more than 64 bits hold", samples->in->name,
                 SPAN_ARGS(type->name));
        event.weight = value * type->scale;
        event.type = event_type_of(samples, label_set, i);
        type->sum += event.weight;
        writer_event(samples->writer, &event);
    }
}

static void write_samples(struct pprof_samples *samples, struct input *in)
{
    struct protobuf_field field;

    for (uint64_t at;
         (at = input_offset(in)) < samples->tables->end && pprof_next_field(in, &field);) {
        if (field.number != PPROF_PROFILE_SAMPLE)
            continue;
        if (parse_sample(samples, field.bytes))
            write_sample(samples);
        else
            findings_add(&samples->writer->findings, &FINDING_GARBLED_RECORDS, 1,
                         "first a sample at offset %" PRIu64, at);
    }
    if (samples->bound != BOUND_NONE)
        writer_omitted(
            samples->writer,
            &(struct omitted_call){0, NONE, NONE, (uint8_t)samples->bound, .of_samples = true});
}

static void free_samples(struct pprof_samples *samples)
{
    pprof_frames_free(samples->frames);
    stack_table_free(&samples->stacks);
    array_free(&samples->types);
    names_free(&samples->label_sets);
    map_free(&samples->event_types);
    array_free(&samples->locations);
    array_free(&samples->values);
    array_free(&samples->path);
    array_free(&samples->fields);
    array_free(&samples->labels);
    output_free(&samples->label_set);
}

static void read_file(struct input *in, struct writer *writer, const struct read_options *options)
{
    const uint64_t start = input_offset(in);
    const bool is_pipe = !in->seekable;

    (void)options;
    if (is_pipe)
        input_begin_copy(in);

    struct pprof_tables tables = pprof_tables_read(in, &writer->findings);
    struct pprof_samples samples = {in, &tables, writer, .stacks = {.writer = writer}};

    if (tables.sample_types.count == 0)
        fail("%s: found no sample type of a pprof profile in its first %" PRIu64 " bytes", in->name,
             tables.end);
    if (tables.sample_types.count > SAMPLE_TYPES_MAX)
        fail("%s: the profile has more sample types than the limit of 256", in->name);
    if (is_pipe)
        input_end_copy(in);
    input_seek(in, start);
    writer_fact(writer, "source", "pprof profile");
    writer_fact(writer, "format", "pprof");
    writer_no_times(writer);
    writer_summed_samples(writer);
    samples.frames = pprof_frames_new(&tables, writer);
    define_types(&samples);
    write_samples(&samples, in);
    free_samples(&samples);
    pprof_tables_free(&tables);
}

const struct reader PPROF_READER = {"pprof", CONTENT_PPROF, read_file};
