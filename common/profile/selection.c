#include "common/profile/selection.h"

#include "common/profile/beside.h"
#include "common/profile/profile_lines.h"
#include "common/profile/profile_threads.h"

/* By node. A child comes after its parent. */
static uint32_t *node_threads(struct selection selection)
{
    const struct tree *tree = &selection.measure->tree;
    uint32_t *threads = reallocate(NULL, tree->nodes.count, sizeof *threads);

    threads[TREE_ROOT] = NONE;
    for (size_t id = 1; id < tree->nodes.count; id++) {
        const struct tree_node *node = &tree->nodes.items[id];

        threads[id] = node->parent == TREE_ROOT ? profile_thread_of(selection.profile, node->label)
                                                : threads[node->parent];
    }
    return threads;
}

uint32_t *selection_node_functions(struct selection selection)
{
    const struct tree *tree = &selection.measure->tree;
    const size_t label_count = names_count(&selection.profile->trace.labels);
    uint32_t *by_label = allocate(label_count, sizeof *by_label);
    uint32_t *threads = selection.thread == NONE ? NULL : node_threads(selection);
    uint32_t *functions = reallocate(NULL, tree->nodes.count, sizeof *functions);

    for (uint32_t label = 0; label < label_count; label++)
        by_label[label] = profile_line_of(selection.profile, label).function;
    functions[TREE_ROOT] = NONE;
    for (size_t id = 1; id < tree->nodes.count; id++)
        functions[id] = threads && threads[id] != selection.thread
                            ? NONE
                            : by_label[tree->nodes.items[id].label];
    free(by_label);
    free(threads);
    return functions;
}

/* Frees `groups`. */
static struct flat add_up_groups(struct selection selection, uint32_t *groups)
{
    const struct flat flat = flat_from_groups(&selection.measure->tree, groups);

    free(groups);
    return flat;
}

struct flat selection_functions(struct selection selection)
{
    return add_up_groups(selection, selection_node_functions(selection));
}

struct flat selection_threads(struct selection selection)
{
    const struct tree *tree = &selection.measure->tree;
    struct flat flat = add_up_groups(selection, node_threads(selection));

    /* A thread's time is that of its outermost calls, which may be exact when a callee's is not. */
    for (size_t i = 0; i < flat.rows.count; i++)
        flat.rows.items[i].marks.bound = BOUND_NONE;
    for (uint32_t id = tree->nodes.items[TREE_ROOT].first_child; id != NONE;
         id = tree->nodes.items[id].next_sibling) {
        const uint32_t thread = profile_thread_of(selection.profile, tree->nodes.items[id].label);

        if (thread != NONE)
            marks_add(&flat.rows.items[flat.places.items[thread] - 1].marks,
                      tree_marks(tree, id).bound, false);
    }
    return flat;
}

static struct flat add_up_neighbours(struct selection selection, uint32_t function, bool of_callers)
{
    const struct tree *tree = &selection.measure->tree;
    uint32_t *groups = selection_node_functions(selection);

    /* Backwards, so that a parent still holds its function. */
    for (size_t id = tree->nodes.count; id-- > 1;) {
        const uint32_t caller = groups[tree->nodes.items[id].parent];

        if (of_callers)
            groups[id] = groups[id] == function ? caller : NONE;
        else if (caller != function)
            groups[id] = NONE;
    }
    return add_up_groups(selection, groups);
}

struct flat selection_callers(struct selection selection, uint32_t function)
{
    return add_up_neighbours(selection, function, true);
}

struct flat selection_callees(struct selection selection, uint32_t function)
{
    return add_up_neighbours(selection, function, false);
}

struct tree selection_tree(struct selection selection)
{
    const struct tree *from = &selection.measure->tree;
    uint32_t *places = selection_node_functions(selection); /* each becomes its node in the tree */
    struct tree tree = {.common_bound = from->common_bound};
    struct map beside_roots = {0};

    tree_init(&tree);
    array_reserve(&tree.nodes, from->nodes.count);
    for (uint32_t id = 0; id < from->nodes.count; id++) {
        if (places[id] == NONE) {
            places[id] = TREE_ROOT;
            continue;
        }

        const struct tree_node *node = &from->nodes.items[id];
        const struct marks marks = mark_list_get(&from->node_marks, id);

        places[id] = places[node->parent] == TREE_ROOT
                         ? tree_add_root(&tree, &beside_roots, places[id], marks.is_beside)
                         : tree_child(&tree, places[node->parent], places[id]);
        tree.nodes.items[places[id]].self += node->self;
        tree.nodes.items[places[id]].count += node->count;
        if (marks_bound_or_failed(marks) || marks.is_beside) {
            marks_merge(mark_list_at(&tree.node_marks, places[id]), marks);
            mark_list_at(&tree.node_marks, places[id])->is_beside = marks.is_beside;
        }
    }
    tree_finish(&tree);
    map_free(&beside_roots);
    free(places);
    return tree;
}
