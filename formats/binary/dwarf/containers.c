#include "formats/binary/dwarf/containers.h"

#include "common/base/sorted.h"
#include "formats/binary/dwarf/entries.h"

enum {
    TAG_CLASS = 0x02,
    TAG_STRUCTURE = 0x13,
    TAG_UNION = 0x17,
    TAG_NAMESPACE = 0x39,
};

/* The entries from `start` up to that of the next run are in one container. */
struct entry_run {
    uint64_t start;
    uint32_t container; /* or NONE */
};

struct dwarf_containers {
    ARRAY(struct dwarf_container) list;
    ARRAY(struct entry_run) runs;
};

struct unnamed_type {
    uint32_t container;
    uint32_t parent;
    uint64_t position; /* its line and column */
};

struct container_reader {
    struct dwarf_unit *unit;
    struct dwarf_containers *containers;
    ARRAY(struct unnamed_type) unnamed;
    uint32_t around;
};

static bool is_type(uint32_t tag)
{
    return tag == TAG_CLASS || tag == TAG_STRUCTURE || tag == TAG_UNION;
}

/* Returns whether it has no name. */
static bool note_if_unnamed(struct container_reader *reader, uint64_t offset, uint32_t id)
{
    struct cursor cursor = dwarf_entries_from(reader->unit, offset);
    struct dwarf_entry type;

    if (!dwarf_take_entry(reader->unit, &cursor, DWARF_VALUES_OF_ANY, &type) ||
        type.values[DWARF_AT_NAME].class != DWARF_ABSENT)
        return false;

    const uint64_t position = pair_key((uint32_t)type.values[DWARF_AT_DECL_LINE].number,
                                       (uint32_t)type.values[DWARF_AT_DECL_COLUMN].number);

    array_push(&reader->unnamed, (struct unnamed_type){id, reader->around, position});
    return true;
}

/* Returns the container that the entry's children are in. */
static uint32_t add_container(struct container_reader *reader, const struct dwarf_entry *entry)
{
    const uint32_t id = (uint32_t)reader->containers->list.count;
    struct dwarf_container container = {entry->offset, .kind = CONTAINER_TYPE};

    if (entry->tag == TAG_NAMESPACE)
        container.kind = CONTAINER_NAMESPACE;
    else if (entry->tag == DWARF_TAG_SUBPROGRAM)
        container.kind = CONTAINER_FUNCTION;
    else if (is_type(entry->tag))
        container.number = note_if_unnamed(reader, entry->offset, id);
    else
        return reader->around;
    array_push(&reader->containers->list, container);
    dwarf_take_steps(reader->unit->dwarf, sizeof container / 2, DWARF_INFO, entry->offset);
    return id;
}

static void note_member(struct container_reader *reader, const struct dwarf_entry *function)
{
    struct dwarf_container *around = &reader->containers->list.items[reader->around];

    if (around->number > 0 &&
        span_starts_with(dwarf_text(reader->unit, DWARF_INFO, function->values[DWARF_AT_NAME]),
                         "operator()"))
        around->kind = CONTAINER_LAMBDA;
}

static int compare_unnamed(const void *left, const void *right)
{
    const struct unnamed_type *a = left, *b = right;

    if (a->parent != b->parent)
        return compare_u64(a->parent, b->parent);
    return a->position != b->position ? compare_u64(a->position, b->position)
                                      : compare_u64(a->container, b->container);
}

/* In the order of the source, which is not always that of the entries. */
static void number_unnamed(struct container_reader *reader)
{
    uint32_t lambdas = 0, others = 0;

    array_sort(&reader->unnamed, compare_unnamed);
    for (size_t i = 0; i < reader->unnamed.count; i++) {
        const struct unnamed_type *type = &reader->unnamed.items[i];
        struct dwarf_container *container = &reader->containers->list.items[type->container];

        if (i > 0 && type->parent != type[-1].parent)
            lambdas = others = 0;
        container->number = container->kind == CONTAINER_LAMBDA ? ++lambdas : ++others;
    }
}

static void read_containers(struct dwarf_unit *unit)
{
    struct container_reader reader = {unit, allocate(1, sizeof *unit->containers), .around = NONE};
    struct cursor cursor = dwarf_entries_from(unit, unit->root_offset);
    ARRAY(uint32_t) outer = {0};
    struct dwarf_entry entry;

    unit->containers = reader.containers;
    while (cursor.left > 0 && dwarf_take_entry(unit, &cursor, DWARF_VALUES_OF_FUNCTIONS, &entry)) {
        const uint32_t before = reader.around;

        if (entry.tag == DWARF_TAG_SUBPROGRAM && reader.around != NONE)
            note_member(&reader, &entry);
        if (entry.has_children) {
            array_push(&outer, reader.around);
            reader.around = add_container(&reader, &entry);
        } else if (entry.tag == 0 && outer.count > 0) {
            reader.around = outer.items[--outer.count];
        }
        if (reader.around != before)
            array_push(&unit->containers->runs,
                       (struct entry_run){entry.offset + 1, reader.around});
    }
    number_unnamed(&reader);
    array_free(&reader.unnamed);
    array_free(&outer);
}

const struct dwarf_container *dwarf_container_of(struct dwarf_unit *unit, uint64_t offset)
{
    if (!unit->containers)
        read_containers(unit);

    const struct dwarf_containers *all = unit->containers;
    const size_t count = sorted_count_up_to(all->runs.items, all->runs.count, start, offset);
    const uint32_t id = count > 0 ? all->runs.items[count - 1].container : NONE;

    return id == NONE ? NULL : &all->list.items[id];
}

void dwarf_containers_free(struct dwarf_containers *containers)
{
    if (!containers)
        return;
    array_free(&containers->list);
    array_free(&containers->runs);
    free(containers);
}
