#include "tools/ubt-diff/cells.h"

void put_path(struct output *text, const struct comparison *comparison, uint32_t node,
              bool for_people)
{
    const struct tree_node *nodes = comparison->tree.nodes.items;
    ARRAY(uint32_t) labels = {0};

    for (; node != TREE_ROOT; node = nodes[node].parent)
        array_push(&labels, nodes[node].label);
    for (size_t i = 0; i < labels.count; i++) {
        if (i > 0)
            output_text(text, for_people ? " < " : ";");

        size_t at = text->used;

        output_span(text, names_text(&comparison->labels,
                                     labels.items[for_people ? i : labels.count - 1 - i]));
        for (; !for_people && at < text->used; at++)
            if (text->buffer[at] == ';')
                text->buffer[at] = ':';
    }
    array_free(&labels);
}

void put_figure(struct table *table, const struct change *change, enum figure figure)
{
    const uint64_t *values = change->figures[figure];
    const bool for_people = table_is_for_people(table->style);
    bool is_bound[SIDE_COUNT];

    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        is_bound[side] = figure != FIGURE_CALLS && change->marks[side].bound != BOUND_NONE;
        if (for_people && !change->present[side] && !is_bound[side]) {
            table_blank(table);
        } else {
            table_mark_bound(table, is_bound[side]);
            table_number(table, values[side]);
        }
    }
    if (for_people && distance(values) == 0) {
        table_text(table, span_of(""));
    } else {
        table_mark_bound(table, is_bound[NEW] && !is_bound[OLD]);
        table_change(table, values[OLD], values[NEW]);
    }
}

void put_notes(struct table *table, const struct change *change)
{
    const char *const notes[] = {
        change->present[OLD] && change->present[NEW] ? NULL : presence_text(change),
        change->marks[NEW].failed ? "failed" : NULL, change_is_beside(change) ? "beside" : NULL};
    struct output text = {0};

    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i])
            output_format(&text, "%s%s", text.used > 0 ? ", " : "", notes[i]);
    output_char(&text, '\0');
    table_words(table, output_contents(&text).data);
    output_free(&text);
}
