#include "tools/ubt-diff/runs.h"

#include <stdio.h>

#include "common/base/sorted.h"
#include "common/profile/flat.h"
#include "tools/ubt-diff/rank_test.h"

enum {
    /* Of runs times paths and functions. Each has three figures of 8 bytes. */
    CELLS_MAX = 1 << 24
};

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

/* Gives the comparison's tree the weights of one run. */
static void load_run(struct comparison *comparison, const struct diff_side *side, size_t run)
{
    const struct part_log *log = &side->parts;
    const size_t measure = (size_t)(side->measure - side->profile.measures.items);
    struct tree_node *nodes = comparison->tree.nodes.items;

    for (size_t id = 0; id < comparison->tree.nodes.count; id++)
        nodes[id].self = nodes[id].count = 0;
    for (size_t i = run > 0 ? log->ends.items[run - 1] : 0; i < log->ends.items[run]; i++) {
        const struct node_addition *addition = &log->additions.items[i];

        if (addition->measure != measure)
            continue;

        struct tree_node *node = &nodes[side->places[addition->node]];

        node->self += addition->added.weight;
        node->count += addition->added.count;
        if (side->measure->kind == MEASURE_CALLS && node->parent != TREE_ROOT)
            nodes[node->parent].self -= addition->added.weight;
    }
    tree_finish(&comparison->tree);
}

static void store(const struct comparison *comparison, const struct changes *changes, size_t index,
                  enum side side, size_t run, const uint64_t figures[FIGURE_COUNT])
{
    for (enum figure figure = FIGURE_SELF; figure < FIGURE_COUNT; figure++)
        values_of(comparison, changes, index, figure, side)[run] = figures[figure];
}

static void store_run(struct comparison *comparison, enum side side, size_t run)
{
    load_run(comparison, &comparison->sides[side], run);
    for (size_t id = 0; id < comparison->tree.nodes.count; id++) {
        const struct tree_node *node = &comparison->tree.nodes.items[id];

        store(comparison, &comparison->paths, id, side, run,
              (const uint64_t[]){node->self, node->total, node->count});
    }

    struct flat flat = flat_from_tree(&comparison->tree);

    for (size_t i = 0; i < flat.rows.count; i++) {
        const struct flat_row *row = &flat.rows.items[i];

        store(comparison, &comparison->functions, row->label, side, run,
              (const uint64_t[]){row->self, row->total, row->count});
    }
    flat_free(&flat);
}

/* Sorts the values. */
static uint64_t median(uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_u64_items);
    return values[(count - 1) / 2] + (values[count / 2] - values[(count - 1) / 2]) / 2;
}

static void set_medians(const struct comparison *comparison, struct changes *changes)
{
    for (size_t i = 0; i < changes->list.count; i++)
        for (enum figure figure = FIGURE_SELF; figure < FIGURE_COUNT; figure++)
            for (enum side side = OLD; side < SIDE_COUNT; side++)
                changes->list.items[i].figures[figure][side] = median(
                    values_of(comparison, changes, i, figure, side), runs_count(comparison, side));
}

void runs_take_medians(struct comparison *comparison)
{
    struct changes *const kinds[] = {&comparison->paths, &comparison->functions};

    for (enum side side = OLD; side < SIDE_COUNT; side++)
        if (runs_count(comparison, side) == 0)
            fail("%s: --runs needs runs on both sides, and this trace is empty",
                 comparison->sides[side].name);
    if (kinds[0]->list.count + kinds[1]->list.count > CELLS_MAX / all_runs(comparison))
        fail("--runs: the runs times their call paths and functions are more than the limit of "
             "16,777,216; take fewer runs, or fewer levels with ubt-filter -D");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        kinds[i]->by_run = allocate(kinds[i]->list.count * FIGURE_COUNT * all_runs(comparison),
                                    sizeof *kinds[i]->by_run);
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        for (size_t run = 0; run < runs_count(comparison, side); run++)
            store_run(comparison, side, run);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        set_medians(comparison, kinds[i]);
}

static uint64_t spread_of(struct run_values values, uint64_t middle)
{
    uint64_t *distances = allocate(values.count, sizeof *distances);

    for (size_t i = 0; i < values.count; i++)
        distances[i] = distance_u64(values.items[i], middle);

    const uint64_t spread = median(distances, values.count);

    free(distances);
    return spread;
}

struct noise runs_noise(const struct comparison *comparison, const struct changes *changes,
                        const struct change *change, enum figure figure)
{
    struct run_values values[SIDE_COUNT];
    struct noise noise = {.verdict = CHANGE_TOO_FEW_RUNS};

    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        values[side] = (struct run_values){
            values_of(comparison, changes, (size_t)(change - changes->list.items), figure, side),
            runs_count(comparison, side)};
        noise.spread[side] = spread_of(values[side], change->figures[figure][side]);
    }
    noise.p = rank_test(values[OLD], values[NEW]);
    if (runs_can_tell(comparison))
        noise.verdict = noise.p < SIGNIFICANCE_PPM ? CHANGE_REAL : CHANGE_NOISE;
    return noise;
}

bool runs_can_tell(const struct comparison *comparison)
{
    return rank_test_can_tell(runs_count(comparison, OLD), runs_count(comparison, NEW));
}

char *runs_describe_too_few(const struct comparison *comparison, const char *consequence)
{
    return format_string("%zu old and %zu new runs are too few to tell a change from noise%s; give "
                         "at least 4 on each side",
                         runs_count(comparison, OLD), runs_count(comparison, NEW), consequence);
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
