/* The /bootstage node of a flattened device tree. Its children are numbered newest first. */
#include "common/base/cursor.h"
#include "common/base/diag.h"
#include "formats/boot/bootstage/bootstage.h"

enum {
    TOKEN_BEGIN_NODE = 1,
    TOKEN_END_NODE = 2,
    TOKEN_PROPERTY = 3,
    TOKEN_NOP = 4,
    TOKEN_END = 9,
    RECORD_DEPTH = 3, /* the root, /bootstage, a child */
};

struct bootstage_node {
    uint64_t number;
    struct span name;
    uint32_t time;
    bool has_time, is_accumulator;
};

struct device_tree_walk {
    struct cursor structure;
    struct span strings;
    uint64_t depth;
    bool in_bootstage, in_record;
    ARRAY(struct bootstage_node) nodes;
};

static void skip_padding(struct cursor *cursor, size_t length)
{
    cursor_skip(cursor, -length % 4);
}

static void begin_node(struct device_tree_walk *walk)
{
    const struct span name = cursor_string(&walk->structure);
    uint64_t number;

    skip_padding(&walk->structure, name.length + 1);
    if (++walk->depth == RECORD_DEPTH - 1)
        walk->in_bootstage = span_is(name, "bootstage");
    walk->in_record =
        walk->in_bootstage && walk->depth == RECORD_DEPTH && span_to_decimal(name, &number);
    if (walk->in_record)
        array_push(&walk->nodes, (struct bootstage_node){.number = number});
}

static void take_property(struct device_tree_walk *walk)
{
    const uint32_t length = cursor_u32(&walk->structure);
    struct cursor strings = cursor_over(walk->strings, true);

    cursor_skip(&strings, cursor_u32(&walk->structure));

    const struct span value = cursor_bytes(&walk->structure, length);

    skip_padding(&walk->structure, length);
    if (!walk->in_record)
        return;

    const struct span key = cursor_string(&strings);
    struct bootstage_node *node = array_last(&walk->nodes);

    if (span_is(key, "name")) {
        node->name = span_until_nul(value);
    } else if ((span_is(key, "mark") || span_is(key, "accum")) && value.length == 4) {
        node->time = load_u32((const uint8_t *)value.data, true);
        node->has_time = true;
        node->is_accumulator = span_is(key, "accum");
    }
}

/* False if the structure is garbled or cut. */
static bool walk_tree(struct device_tree_walk *walk)
{
    for (;;) {
        const uint32_t token = cursor_u32(&walk->structure);

        if (token == TOKEN_BEGIN_NODE) {
            begin_node(walk);
        } else if (token == TOKEN_END_NODE && walk->depth > 0) {
            walk->depth--;
            walk->in_record = false;
        } else if (token == TOKEN_PROPERTY) {
            take_property(walk);
        } else if (token != TOKEN_NOP) {
            return token == TOKEN_END;
        }
    }
}

static int oldest_first(const void *a, const void *b)
{
    return compare_u64(((const struct bootstage_node *)b)->number,
                       ((const struct bootstage_node *)a)->number);
}

static void add_nodes(struct bootstage *records, struct device_tree_walk *walk)
{
    bool has_reset = false;

    array_sort(&walk->nodes, oldest_first);
    for (size_t i = 0; i < walk->nodes.count; i++) {
        const struct bootstage_node *node = &walk->nodes.items[i];

        if (node->has_time && node->name.length > 0)
            bootstage_add(records, node->name, node->time, node->is_accumulator);
        else
            records->lost++;
        has_reset |= node->has_time && span_is(node->name, "reset");
    }
    /* U-Boot adds the oldest record last, and stops silently if the tree is full. */
    records->lost += !has_reset;
}

void device_tree_read(struct bootstage *records, struct span bytes, const char *name)
{
    struct cursor header = cursor_over(span_after(bytes, 4), true);
    const uint32_t size = cursor_u32(&header);
    const uint32_t structure = cursor_u32(&header);
    const uint32_t strings = cursor_u32(&header);
    struct device_tree_walk walk = {
        .structure = cursor_over(span_after(bytes, (size_t)min_u64(structure, bytes.length)), true),
        .strings = span_after(bytes, (size_t)min_u64(strings, bytes.length)),
    };
    const bool is_whole = walk_tree(&walk);

    if (header.overrun || size > bytes.length)
        diag_cut_input();
    add_nodes(records, &walk);
    array_free(&walk.nodes);
    records->lost = max_u64(records->lost, !is_whole);
    if (records->marks.count > 0)
        return;
    bootstage_free(records);
    if (header.overrun || size > bytes.length)
        fail("%s: the device tree is cut after %zu bytes, and no bootstage mark is left; copy "
             "/sys/firmware/fdt again",
             name, bytes.length);
    if (!is_whole)
        fail("%s: the device tree is garbled, and no bootstage mark is left", name);
    fail("%s: found a device tree with no marks under /bootstage; build U-Boot with "
         "CONFIG_BOOTSTAGE_FDT, and copy /sys/firmware/fdt from the running system",
         name);
}
