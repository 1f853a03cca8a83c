/* The two-count lines of a differential flame graph. */
#include "formats/folded/read/rounding.h"
#include "formats/folded/write/write.h"
#include "tools/ubt-diff/print.h"

struct folding {
    const struct change *paths;
    struct folded_rounding rounding[SIDE_COUNT];
    uint64_t
        totals[SIDE_COUNT]; /* of the lines, since medians need not add up to the median total */
};

static void put_weights(void *context, uint32_t node, struct output *numbers)
{
    struct folding *folding = context;
    const uint64_t *weights = folding->paths[node].figures[FIGURE_SELF];
    uint64_t rounded[SIDE_COUNT];

    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        rounded[side] = folded_round(&folding->rounding[side], weights[side]);
        folding->totals[side] += weights[side];
    }
    if (rounded[OLD] > 0 || rounded[NEW] > 0)
        output_format(numbers, "%" PRIu64 " %" PRIu64, rounded[OLD], rounded[NEW]);
}

void print_folded(struct output *out, const struct comparison *comparison, uint64_t unit)
{
    const struct measure *measure = comparison->measure;
    const struct folded_rounding rounding = {.unit = folded_unit(measure, unit)};
    struct folding folding = {comparison->paths.list.items, {rounding, rounding}, {0}};

    if (measure->kind == MEASURE_LIST)
        fail("--folded: function lists have no times; compare their calls without it");
    folded_write(out, &comparison->tree, &comparison->labels, put_weights, &folding);
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        folded_warn_of_rounding(&folding.rounding[side], folding.totals[side],
                                comparison->sides[side].name);
}
