#include "common/source/symbols.h"

#include "common/base/sorted.h"

enum {
    /* The size assumed for the last function when nothing shows where it ends. */
    ASSUMED_SIZE = 4096,
    INSERTION_SORT_MAX = 32,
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

static bool is_wanted(struct span name)
{
    return name.length > 0 && !is_assembler_mark(name);
}

void symbols_add(struct symbols *symbols, struct symbol symbol)
{
    if (!is_wanted(symbol.name))
        return;
    symbol.name = pool_copy(&symbols->names, symbol.name);
    array_push(&symbols->list, symbol);
}

void symbols_add_uncopied(struct symbols *symbols, struct symbol symbol)
{
    if (is_wanted(symbol.name))
        array_push(&symbols->list, symbol);
}

void symbols_add_other(struct symbols *symbols, uint64_t address)
{
    array_push(&symbols->others, address);
}

static int compare_addresses(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;

    return compare_u64(a->address, b->address);
}

static bool is_sorted(const struct symbols *symbols)
{
    for (size_t i = 1; i < symbols->list.count; i++)
        if (symbols->list.items[i - 1].address > symbols->list.items[i].address)
            return false;
    return true;
}

static void sort_bucket(struct symbol *list, size_t count)
{
    if (count > INSERTION_SORT_MAX) {
        qsort(list, count, sizeof *list, compare_addresses);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const struct symbol symbol = list[i];
        size_t place = i;

        for (; place > 0 && list[place - 1].address > symbol.address; place--)
            list[place] = list[place - 1];
        list[place] = symbol;
    }
}

/* Functions are spread evenly over a program, so equal ranges of addresses hold a few each. */
static void sort_by_address(struct symbols *symbols)
{
    const size_t count = symbols->list.count;
    const struct symbol *list = symbols->list.items;
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    unsigned shift = 0;

    for (size_t i = 0; i < count; i++) {
        lowest = min_u64(lowest, list[i].address);
        highest = max_u64(highest, list[i].address);
    }
    while ((highest - lowest) >> shift >= count)
        shift++;

    uint32_t *next = allocate(count + 1, sizeof *next); /* by bucket: its next place in `sorted` */
    struct symbol *sorted =
        make_resident(reallocate(NULL, count, sizeof *sorted), count * sizeof *sorted);

    for (size_t i = 0; i < count; i++)
        next[((list[i].address - lowest) >> shift) + 1]++;
    for (size_t bucket = 0; bucket < count; bucket++)
        next[bucket + 1] += next[bucket];
    for (size_t i = 0; i < count; i++)
        sorted[next[(list[i].address - lowest) >> shift]++] = list[i];
    for (size_t bucket = 0, start = 0; bucket < count; start = next[bucket++])
        sort_bucket(sorted + start, next[bucket] - start);
    free(next);
    free(symbols->list.items);
    symbols->list.items = sorted;
    symbols->list.capacity = count;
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

static void merge_alias(struct symbol *kept, const struct symbol *alias)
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
    if (!is_sorted(symbols))
        sort_by_address(symbols);

    struct symbol *list = symbols->list.items;
    size_t kept = 0;

    for (size_t i = 0; i < symbols->list.count; i++) {
        if (kept > 0 && list[kept - 1].address == list[i].address)
            merge_alias(&list[kept - 1], &list[i]);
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
    size_t first, end;

    key_ranges_find(&symbols->ranges, address, &first, &end);

    const size_t count =
        first + sorted_count_up_to(symbols->list.items + first, end - first, address, address);

    return count > 0 ? &symbols->list.items[count - 1] : NULL;
}
