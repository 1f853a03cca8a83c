#include "common/profile/summary/remedies.h"

static uint64_t time_of_step(const struct summary *summary, const char *name)
{
    const struct tree *tree = &summary->measure->tree;
    const uint32_t label = names_find(&summary->input->profile.trace.labels, span_of(name));
    uint64_t time = 0;

    for (uint32_t node = 1; node < tree->nodes.count; node++)
        if (tree->nodes.items[node].label == label && !tree_marks(tree, node).is_beside)
            add_up(&time, tree->nodes.items[node].total);
    return time;
}

static int compare_costs(const void *left, const void *right)
{
    const struct remedy *a = left, *b = right;

    return a->cost != b->cost ? compare_u64(b->cost, a->cost) : strcmp(a->cause, b->cause);
}

size_t summary_remedies(const struct summary *summary, struct remedy remedies[REMEDIES_MAX])
{
    const struct boot_facts *facts = &summary->input->boot;
    const struct remedy known[REMEDIES_MAX] = {
        {facts->countdown, "U-Boot's countdown", "setenv bootdelay -2; saveenv"},
        {facts->printing_avoidable, "printing the log (an estimate)", "boot with quiet"},
        {time_of_step(summary, "crypto_algapi_init"), "crypto self-tests",
         "boot with cryptomgr.notests"},
        {facts->root_delay, "a fixed wait for the root", "replace rootdelay= by rootwait"},
    };
    size_t count = 0;

    for (size_t i = 0; i < REMEDIES_MAX && summary->kind == SUMMARY_BOOT; i++)
        if (known[i].cost > 0 && known[i].cost >= summary->total / 100)
            remedies[count++] = known[i];
    qsort(remedies, count, sizeof *remedies, compare_costs);
    return count;
}
