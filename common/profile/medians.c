#include "common/profile/medians.h"

#include "common/base/diag.h"
#include "common/base/sorted.h"

enum {
    CELLS_MAX = 1 << 24
};

uint64_t median_of(const uint64_t *values, size_t count)
{
    uint64_t *sorted = memcpy(allocate(count, sizeof *sorted), values, count * sizeof *sorted);

    qsort(sorted, count, sizeof *sorted, compare_u64_items);

    const uint64_t median = median_of_sorted(sorted, count);

    free(sorted);
    return median;
}

uint64_t median_absolute_deviation(const uint64_t *values, size_t count)
{
    const uint64_t middle = median_of(values, count);
    uint64_t *distances = allocate(count, sizeof *distances);

    for (size_t i = 0; i < count; i++)
        distances[i] = distance_u64(values[i], middle);

    const uint64_t spread = median_of(distances, count);

    free(distances);
    return spread;
}

uint64_t median_beside(const struct part_log *log)
{
    uint64_t *times = allocate(log->runs.count, sizeof *times);

    for (size_t run = 0; run < log->runs.count; run++)
        times[run] = log->runs.items[run].beside;

    const uint64_t median = median_of(times, log->runs.count);

    free(times);
    return median;
}

void medians_require_room(size_t runs, size_t rows)
{
    if (rows > CELLS_MAX / runs)
        fail("--runs: the runs times their call paths and functions are more than the limit of "
             "16,777,216; take fewer runs, or fewer levels with ubt-filter -D");
}

static void summarize(struct run_summary *summary, uint64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_u64_items);
    summary->median = median_of_sorted(values, count);
    summary->least = values[0];
    summary->most = values[count - 1];
}

struct run_medians medians_of_runs(const struct part_log *log, const struct profile *profile,
                                   const struct measure *measure)
{
    const size_t runs = log->runs.count;
    struct flat whole = flat_from_tree(&measure->tree);
    const size_t rows = whole.rows.count;

    flat_free(&whole);
    medians_require_room(runs, measure->tree.nodes.count + rows);

    struct run_medians medians = {.total.is_in_every_run = true,
                                  .functions = allocate(rows, sizeof *medians.functions)};
    uint64_t *values = allocate((rows + 1) * runs, sizeof *values); /* by row; last, the total */
    struct tree tree = {0};

    for (size_t id = 0; id < measure->tree.nodes.count; id++)
        array_push(&tree.nodes, measure->tree.nodes.items[id]);
    for (size_t run = 0; run < runs; run++) {
        values[rows * runs + run] = part_log_load(log, run, profile, measure, &tree, NULL);

        struct flat flat = flat_from_tree(&tree);

        for (size_t row = 0; row < rows; row++) {
            bool *is_in_every_run = &medians.functions[row].is_in_every_run;

            values[row * runs + run] = flat.rows.items[row].total;
            *is_in_every_run =
                (run == 0 || *is_in_every_run) && flat.rows.items[row].total_count > 0;
        }
        flat_free(&flat);
    }
    for (size_t row = 0; row < rows; row++)
        summarize(&medians.functions[row], values + row * runs, runs);
    summarize(&medians.total, values + rows * runs, runs);
    tree_free(&tree);
    free(values);
    return medians;
}

void medians_free(struct run_medians *medians)
{
    free(medians->functions);
}
