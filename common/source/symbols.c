#include "common/source/symbols.h"

#include "common/base/bucket_sort.h"

enum {
    /* The size assumed for the last function when nothing shows where it ends. */
    ASSUMED_SIZE = 4096
};

static bool is_assembler_mark(struct span name)
{
    if (name.length < 2)
        return false;
    if (name.data[0] == '.')
        return name.data[1] == 'L';
    return name.data[0] == '$' && name.data[1] != '\0' && strchr("adtx", name.data[1]) &&
           (name.length == 2 || name.data[2] == '.' || span_starts_with(name, "$xrv"));
}

bool symbol_name_is_wanted(struct span name)
{
    return name.length > 0 && !is_assembler_mark(name);
}

void symbols_add(struct symbols *symbols, struct symbol symbol)
{
    if (!symbol_name_is_wanted(symbol.name))
        return;
    symbol.name = pool_copy(&symbols->names, symbol.name);
    array_push(&symbols->list, symbol);
}

void symbols_add_other(struct symbols *symbols, uint64_t address)
{
    array_push(&symbols->others, address);
}

/* The preferred one comes first. */
static int compare_aliases(const struct symbol *a, const struct symbol *b)
{
    int order = compare_u64(strspn(a->name.data, "_"), strspn(b->name.data, "_"));

    if (order == 0)
        order = compare_u64(strchr(a->name.data, '.') != NULL, strchr(b->name.data, '.') != NULL);
    if (order == 0)
        order = compare_u64(a->binding, b->binding);
    return order != 0 ? order : span_compare(a->name, b->name);
}

void symbol_merge_alias(struct symbol *kept, const struct symbol *alias)
{
    const uint64_t size = max_u64(kept->size, alias->size);

    if (compare_aliases(alias, kept) < 0)
        *kept = *alias;
    kept->size = size;
}

static uint64_t find_end(const struct symbols *symbols)
{
    const struct symbol *last = array_last(&symbols->list);
    uint64_t size = last->size > 0 ? last->size : UINT64_MAX;

    for (size_t i = 0; last->size == 0 && i < symbols->others.count; i++)
        if (symbols->others.items[i] > last->address)
            size = min_u64(size, symbols->others.items[i] - last->address);
    if (size == UINT64_MAX)
        size = ASSUMED_SIZE;
    return add_saturating(last->address, size);
}

void symbols_finish(struct symbols *symbols)
{
    array_bucket_sort(&symbols->list);

    struct symbol *list = symbols->list.items;
    size_t kept = 0;

    for (size_t i = 0; i < symbols->list.count; i++) {
        if (kept > 0 && list[kept - 1].address == list[i].address)
            symbol_merge_alias(&list[kept - 1], &list[i]);
        else
            list[kept++] = list[i];
    }
    symbols->list.count = kept;
    symbols->end = kept > 0 ? find_end(symbols) : 0;
    array_free(&symbols->others);
    key_ranges_free(&symbols->ranges);
    if (kept > 0)
        symbols->ranges = key_ranges_of(list[0].address, list[kept - 1].address, kept);
    for (size_t i = 0; i < kept; i++)
        key_ranges_add(&symbols->ranges, list[i].address);
}

void symbols_free(struct symbols *symbols)
{
    key_ranges_free(&symbols->ranges);
    array_free(&symbols->list);
    array_free(&symbols->others);
    pool_free(&symbols->names);
}

const struct symbol *symbols_at_or_below(const struct symbols *symbols, uint64_t address)
{
    const size_t count =
        key_ranges_count_up_to(&symbols->ranges, symbols->list.items, address, address);

    return count > 0 ? &symbols->list.items[count - 1] : NULL;
}
