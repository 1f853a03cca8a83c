#include "tools/ubt-bpf/entries.h"

#include <errno.h>

#include "common/base/diag.h"
#include "formats/linux/cpus.h"
#include "tools/ubt-bpf/kernel.h"

struct entry_walk {
    struct bpf_entries *entries;
    bpf_entry_visitor *visit;
    void *context;
    struct output entry;
};

/* An array of anything but bytes is taken as a map, with its indexes as the keys. */
static void prepare_variable(struct bpf_entries *entries, const struct btf *btf)
{
    const struct btf_type *type = btf_plain_type(btf, entries->variable.type);
    const uint32_t length = type->kind == BTF_ARRAY ? btf_array_length(btf, type) : 0;
    const bool has_keys = length > 0 && length < entries->variable.size;

    entries->element_size = entries->variable.size / (has_keys ? length : 1);
    if (has_keys)
        bpf_decoder_add(&entries->decoder, "key", 0, 0, sizeof(uint32_t));
    bpf_decoder_add(&entries->decoder, "value",
                    has_keys ? btf_array_element(btf, type) : entries->variable.type,
                    sizeof(uint32_t), entries->element_size);
}

static bool has_value_for_each_cpu(const struct bpf_map *map)
{
    return map->type == BPF_MAP_HASH_PER_CPU || map->type == BPF_MAP_ARRAY_PER_CPU ||
           map->type == BPF_MAP_LRU_HASH_PER_CPU;
}

static bool can_be_listed(const struct bpf_map *map)
{
    return has_value_for_each_cpu(map) || map->type == BPF_MAP_HASH || map->type == BPF_MAP_ARRAY ||
           map->type == BPF_MAP_STACKS || map->type == BPF_MAP_LRU_HASH ||
           map->type == BPF_MAP_PREFIX_TRIE;
}

struct bpf_entries bpf_entries_prepare(const struct bpf_object *object, const char *option,
                                       const char *text)
{
    struct span settings = span_of(text);
    char *name = copy_span(span_take_until(&settings, ','));
    const uint32_t variable = bpf_variable_named(object, span_of(name));
    struct bpf_entries entries = {option, name, settings, bpf_map_named(object, span_of(name)),
                                  .decoder.btf = &object->btf};

    if (variable != NONE && object->variables.items[variable].size > 0) {
        entries.variable = object->variables.items[variable];
        entries.map = entries.variable.map;
        prepare_variable(&entries, &object->btf);
        return entries;
    }
    if (entries.map == NONE || object->maps.items[entries.map].is_section)
        fail("%s: %s has no map or variable %s", option, object->name, name);

    const struct bpf_map *map = &object->maps.items[entries.map];

    if (!can_be_listed(map))
        fail("%s: %s has no entries that can be listed; %s", option, name,
             bpf_has_records(map)
                 ? "for records, use --type"
                 : "it takes a hash, an array, an LPM trie or a map of stack traces");
    bpf_decoder_add(&entries.decoder, "key", map->key_type, 0, map->key_size);
    bpf_decoder_add(&entries.decoder, "value", map->value_type, map->key_size, map->value_size);
    return entries;
}

static void visit_entry(struct entry_walk *walk, struct span key, struct span value, uint32_t cpu)
{
    struct bpf_entries *entries = walk->entries;

    output_clear(&walk->entry);
    output_span(&walk->entry, key);
    output_span(&walk->entry, value);

    const struct value *values = bpf_decode(&entries->decoder, output_contents(&walk->entry));

    if (!values)
        fail("%s: an entry of %s is shorter than its type", entries->option, entries->name);
    walk->visit(walk->context, values, cpu);
}

static void visit_variable(struct entry_walk *walk, const uint8_t *section)
{
    const struct bpf_variable *variable = &walk->entries->variable;
    const uint32_t size = walk->entries->element_size;

    for (uint32_t index = 0; index < variable->size / size; index++)
        visit_entry(walk, span_of_bytes(&index, sizeof index),
                    span_of_bytes(section + variable->offset + (size_t)index * size, size), NONE);
}

/* A per-CPU map gives a value for each possible CPU, each padded to 8 bytes. */
uint64_t bpf_entries_visit(struct bpf_entries *entries, const struct bpf_object *object, int map_fd,
                           bpf_entry_visitor *visit, void *context)
{
    const struct bpf_map *map = &object->maps.items[entries->map];
    struct entry_walk walk = {entries, visit, .context = context};
    const bool is_per_cpu = has_value_for_each_cpu(map);
    struct intervals cpus = cpus_possible();
    const size_t stride = ((size_t)map->value_size + 7) / 8 * 8;
    uint8_t *values = allocate((size_t)array_last(&cpus.list)->to, stride);
    uint8_t *key = allocate(map->key_size, 1);
    uint64_t keys = 0;
    int result = bpf_kernel_next_key(map_fd, NULL, key);

    for (; result == 0; result = bpf_kernel_next_key(map_fd, key, key)) {
        const uint8_t *value = values;
        uint32_t cpu = is_per_cpu ? cpus_from(&cpus, 0) : NONE;

        if (bpf_kernel_look_up(map_fd, key, values) != 0) {
            if (errno == ENOENT)
                continue;
            break;
        }
        keys++;
        if (map->is_section) {
            visit_variable(&walk, values);
            continue;
        }
        do {
            visit_entry(&walk, span_of_bytes(key, map->key_size),
                        span_of_bytes(value, map->value_size), cpu);
            value += stride;
        } while (is_per_cpu && (cpu = cpus_from(&cpus, cpu + 1)) != NONE);
    }
    if (errno != ENOENT)
        fail("%s: cannot list %s: %s", entries->option, entries->name, strerror(errno));
    free(key);
    free(values);
    array_free(&cpus.list);
    output_free(&walk.entry);
    return keys;
}

void bpf_entries_free(struct bpf_entries *entries)
{
    free(entries->name);
    bpf_decoder_free(&entries->decoder);
}
