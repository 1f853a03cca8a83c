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

void elapsed_end_part(struct elapsed *elapsed, struct tree *calls)
{
    for (size_t i = 0; i < elapsed->roots.count; i++) {
        const struct part_root root = elapsed->roots.items[i];

        total_bound_add_outermost(&elapsed->total, root.thread, root.is_main,
                                  mark_list_get(&calls->node_marks, root.node));
    }
    for (size_t i = 0; i < elapsed->roots.count; i++) {
        const struct part_root root = elapsed->roots.items[i];
        const struct marks marks = mark_list_get(&calls->node_marks, root.node);
        const bool is_beside = total_bound_is_beside(&elapsed->total, root.thread, root.is_main);

        array_extend(&elapsed->is_elapsed, (size_t)root.node + 1);
        elapsed->is_elapsed.items[root.node] |= !is_beside;
        if (is_beside)
            elapsed->beside += calls->nodes.items[root.node].self - root.time_before;
        if (is_beside || marks.is_beside)
            mark_list_at(&calls->node_marks, root.node)->is_beside =
                !elapsed->is_elapsed.items[root.node];
    }

    const struct marks of_total = total_bound_marks(&elapsed->total);

    if (marks_bound_or_failed(of_total))
        marks_merge(mark_list_at(&calls->node_marks, TREE_ROOT), of_total);
    elapsed->roots.count = 0;
    map_free(&elapsed->root_places);
    total_bound_clear(&elapsed->total);
}

struct elapsed elapsed_copy(const struct elapsed *elapsed)
{
    struct elapsed copy = {.beside = elapsed->beside, .total = elapsed->total};

    array_copy(&copy.is_elapsed, &elapsed->is_elapsed);
    array_copy(&copy.roots, &elapsed->roots);
    array_copy(&copy.total.threads, &elapsed->total.threads);
    return copy;
}

void elapsed_free(struct elapsed *elapsed)
{
    array_free(&elapsed->is_elapsed);
    array_free(&elapsed->roots);
    total_bound_clear(&elapsed->total);
    map_free(&elapsed->root_places);
}
