#include "formats/ftrace/read/symbols.h"

#include "common/base/diag.h"
#include "common/base/sorted.h"

enum {
    SYMBOL_COUNT_MAX = 2 << 20,
    /* Symbols that are further apart have a gap between them. */
    FUNCTION_SIZE_MAX = 256 << 10,
    SMALLEST_PAGE = 4096,
};

static const char KERNEL_NAME[] = "[kernel]";

/* ubt-ftrace writes a blank in a name as \x20, since trace-cmd would end the name there. */
static struct span restore_blanks(struct span name, struct output *copy)
{
    if (name.length == 0 || !memchr(name.data, '\\', name.length))
        return name;
    output_clear(copy);
    while (name.length > 0) {
        if (span_take_prefix(&name, "\\x20")) {
            output_char(copy, ' ');
        } else {
            output_char(copy, name.data[0]);
            name = span_after(name, 1);
        }
    }
    return output_contents(copy);
}

/* "ffffffffc0001000 t name\t[module]" */
static void add_symbol(struct dat_symbol_table *table, struct span line, struct output *copy)
{
    struct listing_row row;

    /* Every address is 0 for a user who may not see them. */
    if (!row_parse_bsd(line, &row) || row.kind == ROW_NO_ADDRESS || row.symbol.address == 0)
        return;
    if (table->code.symbols.list.count + table->data.list.count == SYMBOL_COUNT_MAX)
        fail("%s: has more symbols than the limit of 2,097,152", table->file->in->name);
    row.symbol.owner = kallsyms_note_owner(&table->code, line, &row);
    row.symbol.name = restore_blanks(row.symbol.name, copy);
    table->is_from_ubt |= span_is(row.symbol.name, DAT_LAST_SYMBOL);
    kallsyms_add(&table->code, row.symbol, row.kind == ROW_CODE);
    if (row.kind != ROW_CODE)
        symbols_add(&table->data, row.symbol);
}

static void load(struct dat_symbol_table *table)
{
    struct output bytes = {0};
    struct output name = {0};

    if (table->is_loaded)
        return;
    for (struct span text = dat_load_text(table->file, DAT_OPTION_KALLSYMS, &bytes);
         text.length > 0;)
        add_symbol(table, span_take_until(&text, '\n'), &name);
    output_free(&bytes);
    output_free(&name);
    kallsyms_finish(&table->code);
    symbols_finish(&table->data);
    table->is_loaded = true;
}

/* Its lines are "ffffffff81000000\t[kernel]" and "ffffffffc0001000\tmodule". */
void dat_table_begin_instance(struct dat_symbol_table *table, struct span last_boot)
{
    symbols_free(&table->last_boot);
    table->last_boot = (struct symbols){0};
    table->is_of_last_boot = last_boot.length > 0;
    while (last_boot.length > 0) {
        struct span line = span_take_until(&last_boot, '\n');
        uint64_t address = 0;

        if (span_to_hex(span_take_word(&line), &address) && address != 0)
            symbols_add(&table->last_boot,
                        (struct symbol){.address = address, .name = span_take_word(&line)});
    }
    symbols_finish(&table->last_boot);
}

uint64_t dat_table_last_text(const struct dat_symbol_table *table)
{
    for (size_t i = 0; i < table->last_boot.list.count; i++)
        if (span_is(table->last_boot.list.items[i].name, KERNEL_NAME))
            return table->last_boot.list.items[i].address;
    return 0;
}

/* Also gives the owner that a symbol at the address must have. */
static uint64_t rebase(const struct dat_symbol_table *table, uint64_t address, uint32_t *owner)
{
    const struct symbol *start = symbols_at_or_below(&table->last_boot, address);
    uint64_t base = kallsyms_anchor(&table->code, span_of("_text"));

    if (!start)
        return 0;
    *owner = 0;
    if (!span_is(start->name, KERNEL_NAME)) {
        const uint32_t id = names_find(&table->code.modules, start->name);

        if (id == NONE)
            return 0;
        *owner = id + 1;
        base = table->code.module_bases.items[id];
    }
    return base == 0 || base == UINT64_MAX ? 0 : address - start->address + base;
}

uint64_t dat_table_rebase(struct dat_symbol_table *table, uint64_t address)
{
    uint32_t owner = NONE;

    if (!table->is_of_last_boot)
        return address;
    load(table);
    return rebase(table, address, &owner);
}

/* The first symbol above the address, or NULL. */
static const struct symbol *symbol_above(const struct symbols *symbols, uint64_t address)
{
    const size_t index =
        sorted_count_up_to(symbols->list.items, symbols->list.count, address, address);

    return index < symbols->list.count ? &symbols->list.items[index] : NULL;
}

/* Whether the function is the last symbol at or below the address, and can reach that far. */
static bool covers(const struct dat_symbol_table *table, const struct symbol *function,
                   uint64_t address)
{
    const struct symbol *next = symbol_above(&table->code.symbols, function->address);
    const struct symbol *data = symbol_above(&table->data, function->address);

    if (table->is_from_ubt)
        return !span_is(function->name, DAT_LAST_SYMBOL);
    if (span_is(function->name, "_etext") || span_is(function->name, "_einittext"))
        return false;
    if (data && (!next || data->address < next->address))
        next = data;
    if (next && next->address <= address)
        return false;
    if (next && next->owner == function->owner &&
        next->address - function->address <= FUNCTION_SIZE_MAX)
        return true;
    /*
     * The symbol is the last before a gap. Code is loaded in whole pages, so its page has no other.
     */
    return address / SMALLEST_PAGE == function->address / SMALLEST_PAGE;
}

struct frame_name dat_table_name(struct dat_symbol_table *table, uint64_t address, bool or_data)
{
    uint32_t owner = NONE;

    load(table);
    if (table->is_of_last_boot)
        address = rebase(table, address, &owner);

    const struct symbol *symbol = symbols_at_or_below(&table->code.symbols, address);

    if (!symbol || !covers(table, symbol, address)) {
        symbol = or_data ? symbols_at_or_below(&table->data, address) : NULL;
        if (!symbol || symbol->address != address)
            return (struct frame_name){0};
    }
    if (owner != NONE && symbol->owner != owner)
        return (struct frame_name){0};
    return (struct frame_name){address, address - symbol->address, symbol->name};
}

void dat_table_free(struct dat_symbol_table *table)
{
    kallsyms_free(&table->code);
    symbols_free(&table->data);
    symbols_free(&table->last_boot);
}
