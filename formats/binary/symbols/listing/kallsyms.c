#include "formats/binary/symbols/listing/kallsyms.h"

#include "common/io/lines.h"

enum {
    SMALLEST_PAGE = 4096,
    /* The size assumed for the last function of the kernel, of a module or before a gap. */
    LAST_FUNCTION_SIZE = 64 << 10,
    /* Functions that are further apart have a gap between them. */
    FUNCTION_SIZE_MAX = 256 << 10,
    MODULE_ADDRESS_COLUMN = 5,
    USUAL_LINE_LEAST = 36, /* on average, in bytes */
};

static const char *const ANCHORS[KALLSYMS_ANCHORS] = {"_text", "_stext", "stext", "_etext",
                                                      "_edata"};

static size_t find_anchor(struct span name)
{
    size_t i = span_ends_with(name, "text") || span_ends_with(name, "data") ? 0 : KALLSYMS_ANCHORS;

    while (i < KALLSYMS_ANCHORS && !span_is(name, ANCHORS[i]))
        i++;
    return i;
}

void kallsyms_add(struct kallsyms *table, struct symbol symbol, bool is_code)
{
    const size_t anchor = symbol.owner == 0 ? find_anchor(symbol.name) : KALLSYMS_ANCHORS;

    if (anchor < KALLSYMS_ANCHORS)
        table->anchors[anchor] = symbol.address;
    if (is_code && symbol.address == 0)
        table->is_hidden = true;
    else if (is_code)
        symbols_add(&table->symbols, symbol);
}

uint32_t kallsyms_note_owner(struct kallsyms *table, struct span line,
                             const struct listing_row *row)
{
    const struct span name = row->symbol.name;
    const uint64_t address = row->symbol.address;
    struct span rest = span_after(line, (size_t)(name.data - line.data) + name.length);

    if (rest.length > 0)
        rest = span_take_word(&rest);
    if (!span_take_prefix(&rest, "["))
        return 0;

    const uint32_t id = names_intern(&table->modules, span_take_until(&rest, ']'));

    if (id == table->module_bases.count)
        array_push(&table->module_bases, UINT64_MAX);
    if (row->kind == ROW_CODE)
        table->module_bases.items[id] =
            min_u64(table->module_bases.items[id], address - address % SMALLEST_PAGE);
    return id + 1;
}

void kallsyms_read(struct kallsyms *table, struct input *in)
{
    struct lines lines = lines_open(in);
    struct span line;
    struct listing_row row;

    array_reserve(&table->symbols.list, (size_t)min_u64(in->size / USUAL_LINE_LEAST, 1 << 18));
    while (lines_next(&lines, &line)) {
        if (!row_parse_nm(line, LAYOUT_BSD, &row) || row.symbol.name.length == 0)
            continue;
        if (row.kind == ROW_CODE)
            row.symbol.owner = kallsyms_note_owner(table, line, &row);
        else if (row.kind == ROW_DATA)
            array_push(&table->data, row.symbol.address);
        kallsyms_add(table, row.symbol, row.kind == ROW_CODE);
    }
    lines_close(&lines);
}

void kallsyms_read_modules(struct kallsyms *table, struct input *in)
{
    struct lines lines = lines_open(in);
    struct span line;

    while (lines_next(&lines, &line)) {
        const uint32_t id = names_find(&table->modules, span_take_word(&line));
        uint64_t base;

        for (int column = 1; column < MODULE_ADDRESS_COLUMN; column++)
            span_take_word(&line);
        if (id != NONE && span_to_hex(span_take_word(&line), &base) && base != 0)
            table->module_bases.items[id] = base;
    }
    lines_close(&lines);
}

/* A function ends where a variable begins. */
static void end_functions_at_data(struct kallsyms *table)
{
    struct symbol *list = table->symbols.list.items;

    for (size_t i = 0; i < table->data.count; i++) {
        const struct symbol *below = symbols_at_or_below(&table->symbols, table->data.items[i]);
        const uint64_t size = below ? table->data.items[i] - below->address : 0;

        if (size > 0 && size <= FUNCTION_SIZE_MAX && (below->size == 0 || size < below->size))
            list[below - list].size = size;
    }
    array_free(&table->data);
}

void kallsyms_finish(struct kallsyms *table)
{
    symbols_finish(&table->symbols);
    end_functions_at_data(table);
    table->is_hidden &= table->symbols.list.count == 0;
}

void kallsyms_free(struct kallsyms *table)
{
    symbols_free(&table->symbols);
    array_free(&table->data);
    names_free(&table->modules);
    array_free(&table->module_bases);
}

uint64_t kallsyms_anchor(const struct kallsyms *table, struct span name)
{
    const size_t anchor = find_anchor(name);

    return anchor < KALLSYMS_ANCHORS ? table->anchors[anchor] : 0;
}

char *kallsyms_module_name(struct span path)
{
    struct span file = span_basename(path);

    if (span_take_prefix(&file, "["))
        file = span_take_until(&file, ']');
    file.length = span_find(file, ".ko");

    char *name = copy_span(file);

    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

const struct symbol *kallsyms_find(const struct kallsyms *table, uint64_t address)
{
    const struct symbol *symbol = symbols_at_or_below(&table->symbols, address);

    if (!symbol || span_is(symbol->name, "_etext") || span_is(symbol->name, "_einittext"))
        return NULL;
    if (symbol->size > 0)
        return address - symbol->address < symbol->size ? symbol : NULL;
    if (symbol != array_last(&table->symbols.list) && symbol[1].owner == symbol->owner &&
        symbol[1].address - symbol->address <= FUNCTION_SIZE_MAX)
        return symbol;
    return address - symbol->address < LAST_FUNCTION_SIZE ? symbol : NULL;
}
