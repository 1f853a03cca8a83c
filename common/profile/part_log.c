#include "common/profile/part_log.h"

#include "common/base/diag.h"
#include "common/profile/profile_events.h"

enum {
    ADDITIONS_MAX = 1 << 23
};

static void log_measure(struct part_log *log, uint32_t measure, const struct tree *tree)
{
    struct node_weights *earlier = &log->earlier.items[measure];

    array_extend(&earlier->list, tree->nodes.count);
    for (uint32_t node = TREE_ROOT + 1; node < tree->nodes.count; node++) {
        const struct node_weight now = {tree->nodes.items[node].self,
                                        tree->nodes.items[node].count};
        const struct node_weight before = earlier->list.items[node];

        if (now.weight == before.weight && now.count == before.count)
            continue;
        if (log->additions.count == ADDITIONS_MAX)
            fail(
                "--runs: the runs of one trace have more than the limit of 8,388,608 call paths in "
                "all; take fewer runs, or fewer levels with ubt-filter -D");
        array_push(&log->additions,
                   (struct node_addition){
                       measure, node, {now.weight - before.weight, now.count - before.count}});
        earlier->list.items[node] = now;
    }
}

static bool clock_stopped(const struct part_log *log, size_t first)
{
    bool has_calls = false;

    for (size_t i = first; i < log->additions.count; i++) {
        const struct node_addition *addition = &log->additions.items[i];

        if (addition->measure == CALLS_INDEX && addition->added.weight > 0)
            return false;
        has_calls |= addition->measure == CALLS_INDEX;
    }
    return has_calls;
}

void part_log_end_part(struct part_log *log, struct profile *profile)
{
    const size_t first = log->additions.count;

    elapsed_end_part(&profile->elapsed, &profile->measures.items[CALLS_INDEX].tree);
    array_extend(&log->earlier, profile->measures.count);
    for (uint32_t measure = 0; measure < profile->measures.count; measure++)
        log_measure(log, measure, &profile->measures.items[measure].tree);
    if (profile->trace.part.started || log->additions.count > first)
        array_push(&log->runs, (struct logged_run){log->additions.count,
                                                   profile->elapsed.beside - log->earlier_beside,
                                                   clock_stopped(log, first)});
    log->earlier_beside = profile->elapsed.beside;
}

uint64_t part_log_load(const struct part_log *log, size_t run, const struct profile *profile,
                       const struct measure *measure, struct tree *tree, const uint32_t *places)
{
    const struct logged_run *runs = log->runs.items;
    const bool of_calls = measure->kind == MEASURE_CALLS;
    struct tree_node *nodes = tree->nodes.items;

    for (size_t id = 0; id < tree->nodes.count; id++)
        nodes[id].self = nodes[id].count = 0;
    for (size_t i = run > 0 ? runs[run - 1].end : 0; i < runs[run].end; i++) {
        const struct node_addition *addition = &log->additions.items[i];

        if (&profile->measures.items[addition->measure] != measure)
            continue;

        struct tree_node *node = &nodes[places ? places[addition->node] : addition->node];

        node->self += addition->added.weight;
        node->count += addition->added.count;
        if (of_calls && node->parent != TREE_ROOT)
            nodes[node->parent].self -= addition->added.weight;
    }
    tree_finish(tree);
    return tree_total(tree) - (of_calls ? runs[run].beside : 0);
}

bool part_log_has_stopped_clock(const struct part_log *log)
{
    for (size_t run = 0; run < log->runs.count; run++)
        if (log->runs.items[run].clock_stopped)
            return true;
    return false;
}

void part_log_free(struct part_log *log)
{
    for (size_t i = 0; i < log->earlier.count; i++)
        array_free(&log->earlier.items[i].list);
    array_free(&log->earlier);
    array_free(&log->additions);
    array_free(&log->runs);
}
