#include "formats/pprof/read/tables.h"

enum {
    FIELD_SIZE_MAX = 8 << 20,
    MESSAGE_ID = 1,
};

static const struct finding_kind BAD_REFERENCES = {
    "bad_profile_references", SEVERITY_DAMAGE,
    "references to a string, location, function or mapping that the profile lacks",
    "names are missing, and such a location is [unknown]"};

bool pprof_next_field(struct input *in, struct protobuf_field *field)
{
    const struct span start = input_peek(in, PROTOBUF_HEAD_MAX);
    struct cursor head = cursor_over(start, false);

    if (!protobuf_next_head(&head, field))
        return false;

    const size_t head_size = start.length - head.left;
    const uint64_t size = field->wire == PROTOBUF_COUNTED ? field->value : 0;

    if (size > FIELD_SIZE_MAX || input_fill(in, head_size + (size_t)size) < head_size + size)
        return false;
    field->bytes = span_of_bytes(input_data(in) + head_size, (size_t)size);
    input_skip(in, head_size + (size_t)size);
    return true;
}

static void add_message(struct pprof_tables *tables, struct pprof_table *table, struct span message)
{
    struct protobuf_field fields[MESSAGE_ID + 1];

    if (!protobuf_gather(message, fields, COUNT_OF(fields))) {
        findings_add(tables->findings, &FINDING_GARBLED_RECORDS, 1, "first at offset %" PRIu64,
                     tables->end);
        return;
    }
    map_put(&table->places, fields[MESSAGE_ID].value, (uint32_t)table->messages.count);
    array_push(&table->messages, pool_copy(&tables->pool, message));
}

static void add_field(struct pprof_tables *tables, const struct protobuf_field *field)
{
    if (field->number == PPROF_PROFILE_STRING)
        array_push(&tables->strings, pool_copy(&tables->pool, field->bytes));
    else if (field->number == PPROF_PROFILE_SAMPLE_TYPE)
        array_push(&tables->sample_types, pool_copy(&tables->pool, field->bytes));
    else if (field->number == PPROF_PROFILE_MAPPING)
        add_message(tables, &tables->mappings, field->bytes);
    else if (field->number == PPROF_PROFILE_LOCATION)
        add_message(tables, &tables->locations, field->bytes);
    else if (field->number == PPROF_PROFILE_FUNCTION)
        add_message(tables, &tables->functions, field->bytes);
    else if (field->number == PPROF_PROFILE_DEFAULT_SAMPLE_TYPE)
        tables->default_type = field->value;
}

struct pprof_tables pprof_tables_read(struct input *in, struct findings *findings)
{
    struct pprof_tables tables = {.findings = findings, .end = input_offset(in)};

    for (struct protobuf_field field; pprof_next_field(in, &field); tables.end = input_offset(in))
        add_field(&tables, &field);
    /* Reading a field that is cut has brought the input to its end. */
    if (input_fill(in, 1) > 0)
        findings_add(findings, in->ended ? &FINDING_CUT_FILE : &FINDING_GARBLED_RECORDS, 1,
                     "at offset %" PRIu64, tables.end);
    return tables;
}

struct span pprof_string(const struct pprof_tables *tables, uint64_t index)
{
    if (index < tables->strings.count)
        return tables->strings.items[index];
    findings_add(tables->findings, &BAD_REFERENCES, index > 0, "first to string %" PRIu64, index);
    return (struct span){0};
}

uint32_t pprof_find(const struct pprof_tables *tables, const struct pprof_table *table, uint64_t id)
{
    const uint32_t place = map_get(&table->places, id);

    if (UNLIKELY(place == NONE))
        findings_add(tables->findings, &BAD_REFERENCES, 1, "first to id %" PRIu64, id);
    return place;
}

static void free_table(struct pprof_table *table)
{
    array_free(&table->messages);
    map_free(&table->places);
}

void pprof_tables_free(struct pprof_tables *tables)
{
    pool_free(&tables->pool);
    array_free(&tables->strings);
    array_free(&tables->sample_types);
    free_table(&tables->mappings);
    free_table(&tables->locations);
    free_table(&tables->functions);
}
