#include "common/profile/diff/runs.h"

#include <stdio.h>

#include "common/base/diag.h"
#include "common/profile/diff/rank_test.h"
#include "common/profile/medians.h"

static size_t all_runs(const struct comparison *comparison)
{
    return runs_count(comparison, OLD) + runs_count(comparison, NEW);
}

/* One figure of one path or function, in each run of a side. */
static uint64_t *values_of(const struct comparison *comparison, const struct changes *changes,
                           size_t index, enum figure figure, enum side side)
{
    return changes->by_run + (index * FIGURE_COUNT + figure) * all_runs(comparison) +
           (side == NEW ? runs_count(comparison, OLD) : 0);
}

static void store(const struct comparison *comparison, const struct changes *changes, size_t index,
                  enum side side, size_t run, const uint64_t figures[FIGURE_COUNT])
{
    for (enum figure figure = FIGURE_SELF; figure < FIGURE_COUNT; figure++)
        values_of(comparison, changes, index, figure, side)[run] = figures[figure];
}

static void store_run(struct comparison *comparison, enum side side, size_t run)
{
    const struct diff_side *input = &comparison->sides[side];
    const uint64_t total = part_log_load(&input->parts, run, &input->profile, input->measure,
                                         &comparison->tree, input->places);

    for (size_t id = 0; id < comparison->tree.nodes.count; id++) {
        const struct tree_node *node = &comparison->tree.nodes.items[id];

        store(comparison, &comparison->paths, id, side, run,
              (const uint64_t[]){node->self, id == TREE_ROOT ? total : node->total, node->count});
    }

    struct flat flat = flat_from_tree(&comparison->tree);

    for (size_t i = 0; i < flat.rows.count; i++) {
        const struct flat_row *row = &flat.rows.items[i];

        store(comparison, &comparison->functions, row->label, side, run,
              (const uint64_t[]){row->self, row->total, row->count});
    }
    flat_free(&flat);
}

static void set_medians(const struct comparison *comparison, struct changes *changes)
{
    for (size_t i = 0; i < changes->list.count; i++)
        for (enum figure figure = FIGURE_SELF; figure < FIGURE_COUNT; figure++)
            for (enum side side = OLD; side < SIDE_COUNT; side++)
                changes->list.items[i].figures[figure][side] = median_of(
                    values_of(comparison, changes, i, figure, side), runs_count(comparison, side));
}

void runs_take_medians(struct comparison *comparison)
{
    struct changes *const kinds[] = {&comparison->paths, &comparison->functions};

    for (enum side side = OLD; side < SIDE_COUNT; side++)
        if (runs_count(comparison, side) == 0)
            fail("%s: --runs needs runs on both sides, and this trace is empty",
                 comparison->sides[side].name);
    medians_require_room(all_runs(comparison), kinds[0]->list.count + kinds[1]->list.count);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        kinds[i]->by_run = allocate(kinds[i]->list.count * FIGURE_COUNT * all_runs(comparison),
                                    sizeof *kinds[i]->by_run);
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        for (size_t run = 0; run < runs_count(comparison, side); run++)
            store_run(comparison, side, run);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        set_medians(comparison, kinds[i]);
}

const uint64_t *runs_values(const struct comparison *comparison, const struct changes *changes,
                            const struct change *change, enum figure figure)
{
    return values_of(comparison, changes, (size_t)(change - changes->list.items), figure, OLD);
}

struct noise runs_noise(const struct comparison *comparison, const struct series *series)
{
    const size_t old_runs = runs_count(comparison, OLD);
    struct noise noise = {
        {median_absolute_deviation(series->values, old_runs),
         median_absolute_deviation(series->values + old_runs, runs_count(comparison, NEW))},
        series->p,
        CHANGE_TOO_FEW_RUNS};

    if (runs_can_tell(comparison) && series->p < SIGNIFICANCE_PPM)
        noise.verdict = CHANGE_REAL;
    else if (runs_can_tell(comparison) && series->p_alone >= SIGNIFICANCE_PPM)
        noise.verdict = CHANGE_NOISE;
    return noise;
}

bool runs_can_tell(const struct comparison *comparison)
{
    return rank_test_can_tell(runs_count(comparison, OLD), runs_count(comparison, NEW), 1);
}

char *runs_describe_too_few(const struct comparison *comparison, size_t figures)
{
    size_t needed = (size_t)min_u64(runs_count(comparison, OLD), runs_count(comparison, NEW)) + 1;

    while (!rank_test_can_tell(needed, needed, figures))
        needed++;
    return format_string("%zu old and %zu new are too few runs to tell a change from noise; "
                         "give at least %zu on each side",
                         runs_count(comparison, OLD), runs_count(comparison, NEW), needed);
}

struct numeral format_p_value(uint64_t p)
{
    const unsigned thousandths = (unsigned)scale_u64(p, 1000, MILLION);
    struct numeral result = {"p<0.001"};

    if (p >= MILLION / 1000)
        snprintf(result.text, sizeof result.text, "p=%u.%03u", thousandths / 1000,
                 thousandths % 1000);
    return result;
}
