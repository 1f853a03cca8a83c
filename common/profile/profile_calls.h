/*
 * Adds calls to a profile straight from their bytes. The branch between entry and exit is often
 * mispredicted, so one loop is much quicker than one that decodes and another that adds.
 */
#ifndef UBT_PROFILE_PROFILE_CALLS_H
#define UBT_PROFILE_PROFILE_CALLS_H

#include "common/profile/profile.h"
#include "common/stream/call_cursor.h"

/* Where one thread is in the tree of calls. */
struct tree_cursor {
    struct profile *profile;
    struct last_child *last_children;
    struct tree_node *nodes;
    uint32_t node;
};

typedef void exit_observer(void *context, uint32_t label, uint64_t duration);

struct tree_cursor tree_cursor_open(struct profile *profile, uint32_t thread);
/* Finds or adds and caches the child for `site`. Returns the nodes, which may have moved. */
struct tree_node *tree_cursor_find_child(struct profile *profile, uint32_t node, uint32_t site);

static inline void tree_cursor_close(const struct tree_cursor *cursor, uint32_t thread)
{
    cursor->profile->thread_nodes.items[thread] = cursor->node;
}

/* A site usually has the same parent node as last time. */
static ALWAYS_INLINE void tree_cursor_enter(struct tree_cursor *cursor, uint32_t site)
{
    const struct last_child *last = &cursor->last_children[site];
    const uint32_t parent_plus_one = cursor->node + 1;

    if (last->parent_plus_one[0] == parent_plus_one) {
        cursor->node = last->child[0];
    } else if (last->parent_plus_one[1] == parent_plus_one) {
        cursor->node = last->child[1];
    } else {
        cursor->nodes = tree_cursor_find_child(cursor->profile, cursor->node, site);
        cursor->node = last->child[0];
    }
}

/* Until profile_finish(), a node's `self` holds the whole duration of its calls. */
static ALWAYS_INLINE void tree_cursor_exit(struct tree_cursor *cursor, uint64_t duration)
{
    struct tree_node *node = &cursor->nodes[cursor->node];

    node->self += duration;
    node->count++;
    cursor->node = node->parent;
}

/* For a `call_bytes` handler. `observe` may be NULL; otherwise it is to be inlined too. */
static ALWAYS_INLINE void profile_add_calls(struct profile *profile, struct call_bytes *bytes,
                                            exit_observer *observe, void *context)
{
    const uint8_t *const end = bytes->end;
    struct tree_cursor cursor = tree_cursor_open(profile, bytes->thread);
    struct call_cursor place = call_cursor_open(bytes, &profile->trace);

    while (place.at < end) {
        const enum call_step step = call_cursor_next(&place, NULL);

        if (step == CALL_STEP_ENTER) {
            tree_cursor_enter(&cursor, place.top[-1].site);
        } else if (LIKELY(step == CALL_STEP_EXIT)) {
            if (observe)
                observe(context, cursor.nodes[cursor.node].label, place.time - place.top->time);
            tree_cursor_exit(&cursor, place.time - place.top->time);
        } else {
            break;
        }
    }
    call_cursor_close(&place, bytes, &profile->trace);
    tree_cursor_close(&cursor, bytes->thread);
}

#endif
