/*
 * The call tree: one node for each distinct stack. Node 0 is the root, which stands for no frame,
 * and a child always has a greater id than its parent. A zeroed struct becomes a tree by
 * tree_init().
 */
#ifndef UBT_PROFILE_TREE_H
#define UBT_PROFILE_TREE_H

#include "common/base/array.h"
#include "common/base/map.h"
#include "common/profile/marks.h"

enum {
    TREE_ROOT = 0,
    /* So many fit in 1 GB, whatever the shape of the tree. */
    TREE_NODES_MAX = 1 << 23,
};

struct tree_node {
    uint64_t self;  /* the weight of exactly this stack */
    uint64_t count; /* of its calls or samples */
    uint32_t parent;
    uint32_t label;
    /* Complete after tree_finish(). Children are in the order first seen; NONE ends them. */
    uint32_t first_child;
    uint32_t next_sibling;
    uint64_t total; /* with everything below */
};

struct tree {
    ARRAY(struct tree_node) nodes;
    struct map children; /* by parent and label; all but each node's first */
    struct mark_list node_marks;
    struct mark_list omitted; /* by label: of calls that have no node */
    uint8_t common_bound;     /* of every node, as when samples were left out */
};

void tree_init(struct tree *tree);
void tree_free(struct tree *tree);

/* Calls fail(), for nodes past TREE_NODES_MAX. */
_Noreturn void tree_refuse_size(void);
/*
 * Finds or adds the child. Adding moves the nodes, and fails past TREE_NODES_MAX. Children must be
 * in the order first seen.
 */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t label);
/*
 * Adds up the totals, carries lower bounds up to the callers, and links the children. May be called
 * again after more has been added.
 */
void tree_finish(struct tree *tree);

static inline uint64_t tree_total(const struct tree *tree)
{
    return tree->nodes.items[TREE_ROOT].total;
}

/* Those of the root are the total's, and leave out what ran beside the main call. */
static inline struct marks tree_marks(const struct tree *tree, uint32_t node)
{
    struct marks marks = mark_list_get(&tree->node_marks, node);

    if (marks.bound == BOUND_NONE)
        marks.bound = tree->common_bound;
    return marks;
}

/*
 * A depth-first walk of a finished tree, without recursion, that visits each node but the root
 * twice:
 *
 *     for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);)
 */
struct tree_walk {
    const struct tree *tree;
    uint32_t node;
    uint32_t depth;      /* 1 for a child of the root */
    bool leaving;        /* the second visit, after the node's children */
    bool skips_children; /* for the caller to set, on the first visit */
};

static inline bool tree_step(struct tree_walk *walk)
{
    const struct tree_node *node = &walk->tree->nodes.items[walk->node];

    if (!walk->leaving && !walk->skips_children && node->first_child != NONE) {
        walk->node = node->first_child;
        walk->depth++;
    } else if (!walk->leaving) {
        walk->leaving = true;
    } else if (node->next_sibling != NONE) {
        walk->node = node->next_sibling;
        walk->leaving = false;
    } else {
        walk->node = node->parent;
        walk->depth--;
    }
    walk->skips_children = false;
    return walk->node != TREE_ROOT;
}

#endif
