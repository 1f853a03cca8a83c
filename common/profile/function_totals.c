#include "common/profile/function_totals.h"

struct function_totals {
    const struct tree *tree;
    const struct run_medians *medians;
    struct flat flat;
};

struct function_totals *function_totals_new(const struct measure *measure,
                                            const struct run_medians *medians)
{
    struct function_totals *totals = allocate(1, sizeof *totals);

    *totals = (struct function_totals){&measure->tree, medians, flat_from_tree(&measure->tree)};
    return totals;
}

bool function_totals_find(const struct function_totals *totals, uint32_t label,
                          struct function_total *found)
{
    const struct flat_row *row = flat_find(&totals->flat, label);

    if (!row) {
        *found = (struct function_total){.marks = mark_list_get(&totals->tree->omitted, label)};
        return marks_bound_or_failed(found->marks);
    }
    *found = (struct function_total){.total = row->total, .marks = row->marks};
    if (totals->medians)
        found->runs = &totals->medians->functions[row - totals->flat.rows.items];
    return true;
}

void function_totals_free(struct function_totals *totals)
{
    if (!totals)
        return;
    flat_free(&totals->flat);
    free(totals);
}
