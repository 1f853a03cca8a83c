#include "common/profile/elapsed.h"

void elapsed_add_root(struct elapsed *elapsed, const struct tree *calls, uint32_t node,
                      bool is_main)
{
    const uint32_t place = map_find_or_add(&elapsed->root_places, node, elapsed->roots.count);

    if (place == elapsed->roots.count)
        array_push(&elapsed->roots,
                   (struct part_root){node, elapsed->thread,
                                      .time_before = calls->nodes.items[node].self});
    elapsed->roots.items[place].is_main |= is_main;
}

void elapsed_set_main_thread(struct elapsed *elapsed, uint32_t thread)
{
    for (size_t i = 0; i < elapsed->roots.count; i++)
        elapsed->roots.items[i].is_main |= elapsed->roots.items[i].thread == thread;
}

void elapsed_end_part(struct elapsed *elapsed, struct tree *calls)
{
    bool has_main = false;

    for (size_t i = 0; i < elapsed->roots.count; i++)
        has_main |= elapsed->roots.items[i].is_main;
    for (size_t i = 0; i < elapsed->roots.count; i++) {
        const struct part_root root = elapsed->roots.items[i];
        const struct marks marks = mark_list_get(&calls->node_marks, root.node);
        const bool is_beside = has_main && !root.is_main;

        array_extend(&elapsed->is_elapsed, (size_t)root.node + 1);
        elapsed->is_elapsed.items[root.node] |= !is_beside;
        if (is_beside)
            elapsed->beside += calls->nodes.items[root.node].self - root.time_before;
        if (is_beside || marks.is_beside)
            mark_list_at(&calls->node_marks, root.node)->is_beside =
                !elapsed->is_elapsed.items[root.node];
        if (root.is_main && marks.failed)
            mark_list_at(&calls->node_marks, TREE_ROOT)->failed = true;
    }
    if (!has_main && marks_bound_or_failed(elapsed->omitted))
        marks_merge(mark_list_at(&calls->node_marks, TREE_ROOT), elapsed->omitted);
    elapsed->roots.count = 0;
    map_free(&elapsed->root_places);
    elapsed->omitted = (struct marks){0};
}

void elapsed_free(struct elapsed *elapsed)
{
    array_free(&elapsed->is_elapsed);
    array_free(&elapsed->roots);
    map_free(&elapsed->root_places);
}
