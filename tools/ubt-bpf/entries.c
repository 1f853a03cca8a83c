#include "tools/ubt-bpf/entries.h"

#include <errno.h>

#include "common/base/diag.h"
#include "formats/linux/cpus.h"
#include "tools/ubt-bpf/kernel.h"

struct entry_writing {
    struct bpf_entries *entries;
    struct writer *writer;
    struct event event;
    struct output entry;
    uint64_t count;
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

struct bpf_entries bpf_entries_prepare(const struct bpf_object *object, const char *name)
{
    const uint32_t variable = bpf_variable_named(object, span_of(name));
    struct bpf_entries entries = {name, bpf_map_named(object, span_of(name)),
                                  .decoder.btf = &object->btf};

    if (variable != NONE && object->variables.items[variable].size > 0) {
        entries.variable = object->variables.items[variable];
        entries.map = entries.variable.map;
        prepare_variable(&entries, &object->btf);
        return entries;
    }
    if (entries.map == NONE || object->maps.items[entries.map].is_section)
        fail("--map: %s has no map or variable %s", object->name, name);

    const struct bpf_map *map = &object->maps.items[entries.map];

    if (!can_be_listed(map))
        fail("--map: %s has no entries that can be listed; %s", name,
             bpf_has_records(map)
                 ? "for records, use --type"
                 : "it takes a hash, an array, an LPM trie or a map of stack traces");
    bpf_decoder_add(&entries.decoder, "key", map->key_type, 0, map->key_size);
    bpf_decoder_add(&entries.decoder, "value", map->value_type, map->key_size, map->value_size);
    return entries;
}

static void write_entry(struct entry_writing *writing, struct span key, struct span value)
{
    output_clear(&writing->entry);
    output_span(&writing->entry, key);
    output_span(&writing->entry, value);
    writing->event.values =
        bpf_decode(&writing->entries->decoder, output_contents(&writing->entry));
    if (!writing->event.values)
        fail("--map: an entry of %s is shorter than its type", writing->entries->name);
    writer_event(writing->writer, &writing->event);
    writing->count++;
}

static void write_variable(struct entry_writing *writing, const uint8_t *section)
{
    const struct bpf_variable *variable = &writing->entries->variable;
    const uint32_t size = writing->entries->element_size;

    for (uint32_t index = 0; index < variable->size / size; index++)
        write_entry(writing, span_of_bytes(&index, sizeof index),
                    span_of_bytes(section + variable->offset + (size_t)index * size, size));
}

/* A per-CPU map gives a value for each possible CPU, each padded to 8 bytes. */
static void write_map(struct entry_writing *writing, const struct bpf_map *map, int fd)
{
    const bool is_per_cpu = has_value_for_each_cpu(map);
    struct intervals cpus = cpus_possible();
    const size_t stride = ((size_t)map->value_size + 7) / 8 * 8;
    uint8_t *values = allocate((size_t)array_last(&cpus.list)->to, stride);
    uint8_t *key = allocate(map->key_size, 1);
    int result = bpf_kernel_next_key(fd, NULL, key);

    for (; result == 0; result = bpf_kernel_next_key(fd, key, key)) {
        const uint8_t *value = values;
        struct event *event = &writing->event;

        if (bpf_kernel_look_up(fd, key, values) != 0) {
            if (errno == ENOENT)
                continue;
            break;
        }
        if (map->is_section) {
            write_variable(writing, values);
            continue;
        }
        event->cpu = is_per_cpu ? cpus_from(&cpus, 0) : NONE;
        do {
            write_entry(writing, span_of_bytes(key, map->key_size),
                        span_of_bytes(value, map->value_size));
            value += stride;
        } while (is_per_cpu && (event->cpu = cpus_from(&cpus, event->cpu + 1)) != NONE);
    }
    if (errno != ENOENT)
        fail("--map: cannot list %s: %s", writing->entries->name, strerror(errno));
    free(key);
    free(values);
    array_free(&cpus.list);
}

uint64_t bpf_entries_write(struct bpf_entries *entries, const struct bpf_object *object, int map_fd,
                           struct writer *writer, uint64_t time)
{
    const struct event_type type = {.name = span_of(entries->name),
                                    .fields = entries->decoder.fields.items,
                                    .field_count = entries->decoder.fields.count};
    struct entry_writing writing = {
        entries, writer,
        .event = {time, .type = writer_event_type(writer, &type), NONE, NONE, NONE}};

    write_map(&writing, &object->maps.items[entries->map], map_fd);
    output_free(&writing.entry);
    return writing.count;
}
