#include "formats/binary/go/table.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/escape.h"
#include "common/base/sorted.h"
#include "common/io/output.h"

enum {
    /* Which of a function's further tables of values, and which of its data, describe inlining. */
    VALUES_OF_INLINING = 2,
    DATA_OF_INLINING = 3,
    LONGEST_TEXT = 1 << 20,
    PADDING_MAX = 32, /* after a part */
};

bool go_note_damage(struct go_table *table, const char *format, ...)
{
    char text[128];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!*table->problem)
        *table->problem = format_string("in Go's .gopclntab, %s", text);
    return false;
}

static struct cursor cursor_in(const struct go_table *table, enum go_part part, uint64_t offset)
{
    struct cursor cursor = cursor_over(table->parts[part], table->big_endian);

    cursor_skip(&cursor, offset);
    return cursor;
}

/* The table has no checksum. A text follows another, and zeros that overwrite its end are seen. */
struct span go_text_at(struct go_table *table, enum go_part part, uint32_t offset)
{
    struct cursor cursor = cursor_in(table, part, offset > 0 ? offset - 1 : 0);
    const bool follows_text = offset == 0 || cursor_u8(&cursor) == 0;

    cursor.left = (size_t)min_u64(cursor.left, LONGEST_TEXT);

    const struct span text = cursor_string(&cursor);

    if (follows_text && !cursor.overrun && text.length > 0 &&
        (cursor.left < PADDING_MAX || cursor.at[0] != 0) && escape_is_printable(text))
        return text;
    go_note_damage(table, "the %s at offset %" PRIu32 " is garbled",
                   part == GO_NAMES ? "name" : "path", offset);
    return (struct span){0};
}

static struct span without_type_arguments(struct go_table *table, struct span name)
{
    const size_t open = span_find(name, "[");
    struct span start = name;
    struct span rest;
    struct output text = {0};

    if (!span_take_last(&start, "]", &rest) || start.length <= open)
        return name;
    output_span(&text, (struct span){name.data, open});
    output_text(&text, "[...]");
    output_span(&text, rest);
    name = pool_copy(&table->texts, output_contents(&text));
    output_free(&text);
    return name;
}

struct span go_name_at(struct go_table *table, uint32_t offset)
{
    const uint32_t id = map_find_or_add(&table->name_ids, offset, table->names.count);

    if (id == table->names.count)
        array_push(&table->names,
                   without_type_arguments(table, go_text_at(table, GO_NAMES, offset)));
    return table->names.items[id];
}

/* Pairs of a change in the value, which starts at -1, and a number of instructions. */
static struct go_run_list decode_values(struct go_table *table, uint32_t offset)
{
    struct cursor cursor = cursor_in(table, GO_VALUES, offset);
    struct go_run_list list = {table->runs.count, 0};
    struct go_run run = {0, UINT32_MAX};

    /* Sound tables do not overlap, so they have fewer runs than bytes. */
    for (; table->runs.count < table->parts[GO_VALUES].length; list.count++) {
        const uint64_t change = cursor_varint(&cursor);

        if (cursor.overrun)
            break;
        if (change == 0 && list.count > 0)
            return list;
        run.value += (uint32_t)unzigzag(change);
        run.end += (uint64_t)(uint32_t)cursor_varint(&cursor) * table->instruction_size;
        array_push(&table->runs, run);
    }
    return (struct go_run_list){0};
}

static struct go_run_list values_at(struct go_table *table, uint32_t offset)
{
    const uint32_t id = map_find_or_add(&table->list_ids, offset, table->lists.count);

    if (id == table->lists.count)
        array_push(&table->lists, decode_values(table, offset));
    return table->lists.items[id];
}

static uint64_t size_covered(const struct go_table *table, struct go_run_list list)
{
    return list.count > 0 ? table->runs.items[list.first + list.count - 1].end : 0;
}

static bool note_damaged_function(struct go_table *table, uint64_t address)
{
    return go_note_damage(table, "the function at 0x%" PRIx64 " is garbled", address);
}

/* Every table of a function covers exactly its code. */
bool go_value_at(struct go_table *table, const struct go_function *function, uint32_t values,
                 uint64_t address, uint32_t *value)
{
    if (values == 0)
        return false;

    const uint64_t size = size_covered(table, values_at(table, function->frame_sizes));
    const struct go_run_list list = values_at(table, values);
    const uint64_t offset = address - function->symbol.address;

    if (size == 0 || size > function->symbol.size || size != size_covered(table, list))
        return note_damaged_function(table, function->symbol.address);
    if (offset >= size)
        return false;

    const struct go_run *runs = &table->runs.items[list.first];

    *value = runs[sorted_count_up_to(runs, list.count, end, offset)].value;
    return true;
}

/* Of an address or offset in the index, and of a record's first field. */
static size_t field_size(const struct go_table *table)
{
    return table->version == GO_1_16 ? table->word_size : 4;
}

/* The index has pairs of a function's start and its record's offset, and then the last's end. */
static uint64_t index_field(const struct go_table *table, uint64_t number)
{
    struct cursor cursor = cursor_in(table, GO_FUNCTIONS, number * field_size(table));

    return cursor_sized(&cursor, field_size(table));
}

static uint64_t start_of(const struct go_table *table, uint64_t index)
{
    return table->text + index_field(table, 2 * index);
}

static uint64_t take_tree_address(const struct go_table *table, struct cursor *record)
{
    const size_t size = field_size(table);

    cursor_skip(record, (size_t)(record->at - (const uint8_t *)table->contents.bytes.data) % size);
    cursor_skip(record, DATA_OF_INLINING * size);

    const uint64_t place = cursor_sized(record, size);

    return table->version > GO_1_16 && place == UINT32_MAX ? 0 : table->data + place;
}

/* What follows the function's start and name. */
static void take_details(const struct go_table *table, struct cursor *record,
                         struct go_function *function)
{
    cursor_skip(record, 8); /* the size of its arguments, and where deferred calls return */
    function->frame_sizes = cursor_u32(record);
    function->files = cursor_u32(record);
    function->lines = cursor_u32(record);

    const uint32_t value_count = cursor_u32(record);

    function->unit = cursor_u32(record);
    cursor_skip(record, table->version >= GO_1_20 ? 5 : 1); /* its first line, and its role */
    function->flags = cursor_u8(record);
    cursor_skip(record, 1);

    const uint8_t data_count = cursor_u8(record);
    struct cursor values =
        cursor_over(cursor_bytes(record, UINT64_C(4) * value_count), table->big_endian);

    cursor_skip(&values, UINT64_C(4) * VALUES_OF_INLINING);
    function->inline_indexes = cursor_u32(&values);
    if (data_count > DATA_OF_INLINING)
        function->tree = take_tree_address(table, record);
}

/* Whether the function's own record agrees with the index on where it starts. */
static bool take_start(const struct go_table *table, uint64_t index, struct cursor *record)
{
    *record = cursor_in(table, GO_FUNCTIONS, index_field(table, 2 * index + 1));
    return cursor_sized(record, field_size(table)) == index_field(table, 2 * index) &&
           !record->overrun;
}

bool go_function_at(struct go_table *table, uint64_t address, struct go_function *function)
{
    uint64_t index = 0;
    struct cursor record, next;

    if (table->function_count == 0 || address < start_of(table, 0) ||
        address >= start_of(table, table->function_count))
        return false;
    for (uint64_t count = table->function_count; count > 1; count -= count / 2)
        if (start_of(table, index + count / 2) <= address)
            index += count / 2;

    const uint64_t start = start_of(table, index);
    const uint64_t end = start_of(table, index + 1);

    if (address >= end || !take_start(table, index, &record) ||
        (index + 1 < table->function_count && !take_start(table, index + 1, &next)))
        return note_damaged_function(table, address);
    *function = (struct go_function){
        .symbol = {start, end - start, .name = go_name_at(table, cursor_u32(&record))}};
    take_details(table, &record, function);
    if (record.overrun)
        return note_damaged_function(table, address);
    return function->symbol.name.length > 0;
}

void go_table_free(struct go_table *table)
{
    if (!table)
        return;
    free(table->contents.memory);
    free(table->trees.memory);
    map_free(&table->list_ids);
    array_free(&table->lists);
    array_free(&table->runs);
    pool_free(&table->texts);
    map_free(&table->name_ids);
    array_free(&table->names);
    free(table);
}
