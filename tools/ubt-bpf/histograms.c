#include "tools/ubt-bpf/histograms.h"

#include "common/base/names.h"
#include "common/profile/histogram_table.h"
#include "tools/ubt-bpf/map_settings.h"

enum {
    SLOTS_MAX = 64
};

struct keyed_histogram {
    struct span key;
    uint64_t total;
    uint64_t slots[SLOTS_MAX];
};

struct bpf_histograms {
    struct bpf_entries entries;
    uint32_t first_count; /* the field of the first slot, or of an entry's only one */
    uint32_t length;      /* of the array in the value; 0 if each entry is one slot */
    uint32_t slot;        /* if so, the field with its number; else NONE */
    uint64_t last_slot;   /* NONE in a hash of single slots, which has no last */
    uint64_t scale;       /* the nanoseconds in the unit; 0 if the values are not times */
    struct names keys;
    ARRAY(struct keyed_histogram) list; /* by key */
    struct output key;
};

static _Noreturn void refuse(const struct bpf_entries *entries, const char *problem)
{
    fail("--histogram: %s %s", entries->name, problem);
}

/* The decoder gives each element of an array a field, NAME[INDEX]. */
static void find_array(struct bpf_histograms *histograms)
{
    const struct bpf_entries *entries = &histograms->entries;
    const struct span wanted = map_setting(entries, "slots");
    struct span chosen = {0};

    for (uint32_t i = 0; i < entries->decoder.fields.count; i++) {
        const struct field *field = &entries->decoder.fields.items[i];
        struct span name = map_member_name(field), index;

        if (field_is_in_key(field) || !field_is_integer(field) || !span_ends_with(name, "]") ||
            !span_take_last(&name, "[", &index) || (wanted.length > 0 && !span_equal(name, wanted)))
            continue;
        if (histograms->length++ == 0) {
            histograms->first_count = i;
            chosen = name;
        }
        if (!span_equal(name, chosen))
            refuse(entries, "has several arrays of integers; add ,slots=MEMBER to its name");
    }
    if (wanted.length > 0 && histograms->length == 0)
        refuse(entries, "has no such array of integers in its value");
    histograms->last_slot = histograms->length - 1;
}

static void find_slot_in_key(struct bpf_histograms *histograms, const struct bpf_object *object)
{
    const struct bpf_entries *entries = &histograms->entries;
    const struct bpf_map *map = &object->maps.items[entries->map];
    const struct field *fields = entries->decoder.fields.items;
    const uint32_t count = (uint32_t)entries->decoder.fields.count;

    for (uint32_t i = 0; i < count; i++)
        if (field_is_integer(&fields[i]) &&
            (span_is(fields[i].name, "key") || span_is(fields[i].name, "key.slot")))
            histograms->slot = i;
    histograms->first_count = count - 1;
    if (histograms->slot == NONE || !span_is(fields[count - 1].name, "value") ||
        !field_is_integer(&fields[count - 1]))
        refuse(entries, "has no slots: its value must have an array of integers, or be an integer "
                        "whose key is the slot or has a member slot");
    if (map->is_section)
        histograms->last_slot = entries->variable.size / entries->element_size - 1;
    else if (map->type == BPF_MAP_ARRAY || map->type == BPF_MAP_ARRAY_PER_CPU)
        histograms->last_slot = map->max_entries - 1;
    else
        histograms->last_slot = NONE;
}

struct bpf_histograms *bpf_histograms_prepare(const struct bpf_object *object, const char *text)
{
    struct bpf_histograms *histograms = allocate(1, sizeof *histograms);
    const struct bpf_entries *entries = &histograms->entries;

    histograms->entries = bpf_entries_prepare(object, "--histogram", text);
    histograms->slot = NONE;
    map_settings_check(entries, "slots, unit");
    histograms->scale = map_unit_nanoseconds(map_setting(entries, "unit"));
    if (histograms->scale == 0 && map_setting(entries, "unit").length > 0)
        refuse(entries, "takes the unit ns, us, ms or s, or none");
    find_array(histograms);
    if (histograms->length == 0)
        find_slot_in_key(histograms, object);
    return histograms;
}

static void put_value(struct output *out, uint32_t kind, struct value value)
{
    if (kind == FIELD_TEXT)
        output_span(out, value_span(value));
    else if (kind == FIELD_SIGNED)
        output_signed(out, (int64_t)value.number);
    else if (kind == FIELD_UNSIGNED)
        output_decimal(out, value.number);
    else if (kind != FIELD_BYTES)
        output_format(out, "0x%" PRIx64, value.number);
    for (size_t i = 0; kind == FIELD_BYTES && i < value.number; i++)
        output_format(out, "%02x", (uint8_t)value.data[i]);
}

/* Histograms are told apart by the rest of their key, and by any text in their value. */
static struct keyed_histogram *histogram_of(struct bpf_histograms *histograms,
                                            const struct value *values)
{
    const struct bpf_decoder *decoder = &histograms->entries.decoder;
    struct output *key = &histograms->key;

    output_clear(key);
    for (uint32_t i = 0; i < decoder->fields.count; i++) {
        const struct field *field = &decoder->fields.items[i];

        if (field_is_in_key(field) ? i == histograms->slot
                                   : field->kind != FIELD_TEXT || values[i].number == 0)
            continue;
        if (key->used > 0)
            output_char(key, ' ');
        if (!span_is(field->name, "key"))
            output_format(key, "%.*s=", SPAN_ARGS(map_member_name(field)));
        put_value(key, field->kind, values[i]);
    }

    const uint32_t id = names_intern(&histograms->keys, output_contents(key));

    array_extend(&histograms->list, (size_t)id + 1);
    histograms->list.items[id].key = names_text(&histograms->keys, id);
    return &histograms->list.items[id];
}

/* The values of a per-CPU map add up. */
static void add_entry(void *context, const struct value *values, uint32_t cpu)
{
    struct bpf_histograms *histograms = context;
    struct keyed_histogram *histogram = NULL;

    (void)cpu;
    for (uint32_t i = 0; i < max_u64(histograms->length, 1); i++) {
        const uint64_t slot = histograms->slot != NONE ? values[histograms->slot].number : i;
        const uint64_t count = values[histograms->first_count + i].number;

        if (count == 0)
            continue;
        if (slot >= SLOTS_MAX || max_u64(histograms->scale, 1) > UINT64_MAX >> slot)
            fail("--histogram: %s counts in slot %" PRIu64 ", whose values 64 bits cannot hold; "
                 "if its slots are not powers of two, use --map",
                 histograms->entries.name, slot);
        histogram = histogram ? histogram : histogram_of(histograms, values);
        add_up(&histogram->slots[slot], count);
        add_up(&histogram->total, count);
    }
}

static int compare_histograms(const void *first, const void *second)
{
    const struct keyed_histogram *a = first, *b = second;

    return a->total != b->total ? compare_u64(b->total, a->total) : span_compare(a->key, b->key);
}

/* A row for each slot from the first in use to the last. */
static void put_rows(const struct bpf_histograms *histograms,
                     const struct keyed_histogram *histogram, struct table *table)
{
    const uint64_t scale = max_u64(histograms->scale, 1);
    uint32_t first = SLOTS_MAX, last = 0;
    uint64_t most = 0;

    for (uint32_t slot = 0; slot < SLOTS_MAX; slot++) {
        if (histogram->slots[slot] == 0)
            continue;
        first = (uint32_t)min_u64(first, slot);
        last = slot;
        most = max_u64(most, histogram->slots[slot]);
    }
    for (uint32_t slot = first; slot <= last; slot++) {
        table_text(table, histogram->key);
        table_number(table, slot == 0 ? 0 : scale << slot);
        if (slot == histograms->last_slot || scale << slot > UINT64_MAX / 2)
            table_blank(table);
        else
            table_number(table, (scale << slot) * 2);
        table_number(table, histogram->slots[slot]);
        table_text(table, histogram_bar(histogram->slots[slot], most));
    }
}

void bpf_histograms_print(struct bpf_histograms *histograms, const struct bpf_loader *loader,
                          const struct tool *tool, const struct table_options *options)
{
    struct bpf_entries *entries = &histograms->entries;
    const struct bpf_object *object = loader->plan->object;
    const uint64_t keys =
        bpf_entries_visit(entries, object, loader->maps.items[entries->map], add_entry, histograms);
    const bool has_keys = histograms->list.count > 0 && histograms->list.items[0].key.length > 0;
    const bool is_time = histograms->scale > 0;
    const struct column columns[] = {
        {"key", has_keys || histograms->list.count > 1 ? "key" : NULL, COLUMN_TEXT},
        {is_time ? "from_ns" : "from", "from", is_time ? COLUMN_DURATION : COLUMN_COUNT},
        {is_time ? "below_ns" : "below", "below", is_time ? COLUMN_DURATION : COLUMN_COUNT},
        {"count", "count", COLUMN_COUNT},
        {NULL, "", COLUMN_TEXT},
    };
    struct table table = tool_table(tool, options, columns, COUNT_OF(columns));

    if (bpf_is_full(&object->maps.items[entries->map], keys)) {
        diag_warn("%s was full, so counts may be missing; raise %s.max_entries with --set",
                  entries->name, entries->name);
        diag_flaw("a map was full");
    }
    if (histograms->list.count == 0) {
        diag_warn("%s has counted nothing", entries->name);
        diag_flaw("there were no counts");
    } else {
        qsort(histograms->list.items, histograms->list.count, sizeof *histograms->list.items,
              compare_histograms);
    }
    for (size_t i = 0; i < histograms->list.count; i++)
        put_rows(histograms, &histograms->list.items[i], &table);
    table_end(&table);
}

void bpf_histograms_free(struct bpf_histograms *histograms)
{
    if (!histograms)
        return;
    bpf_entries_free(&histograms->entries);
    names_free(&histograms->keys);
    array_free(&histograms->list);
    output_free(&histograms->key);
    free(histograms);
}
