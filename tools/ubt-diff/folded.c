/* The two-count lines of a differential flame graph. */
#include "common/base/units.h"
#include "formats/folded/write.h"
#include "tools/ubt-diff/print.h"

struct folding {
    const struct change *paths;
    uint64_t unit;
    uint64_t dropped[SIDE_COUNT]; /* the weight that was rounded to nothing */
};

static void put_weights(void *context, uint32_t node, struct output *numbers)
{
    struct folding *folding = context;
    const uint64_t *weights = folding->paths[node].figures[FIGURE_SELF];
    uint64_t rounded[SIDE_COUNT];

    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        rounded[side] = scale_u64(weights[side], 1, folding->unit);
        folding->dropped[side] += rounded[side] == 0 ? weights[side] : 0;
    }
    if (rounded[OLD] > 0 || rounded[NEW] > 0)
        output_format(numbers, "%" PRIu64 " %" PRIu64, rounded[OLD], rounded[NEW]);
}

void print_folded(struct output *out, const struct comparison *comparison, uint64_t unit)
{
    const struct measure *measure = comparison->measure;
    const uint64_t *totals = comparison_totals(comparison);
    struct folding folding = {comparison->paths.list.items, unit, {0}};

    if (measure->kind == MEASURE_LIST)
        fail("--folded: function lists have no times; compare their calls without it");
    if (unit == 0 || !measure_is_time(measure))
        folding.unit = measure->kind == MEASURE_CALLS ? 1000 : 1;
    folded_write(out, &comparison->tree, &comparison->labels, put_weights, &folding);
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        if (folding.dropped[side] > totals[side] / 100)
            diag_warn("%s: rounding to microseconds lost %s of the time; use --unit ns",
                      comparison->runs[side].name,
                      format_share(folding.dropped[side], totals[side]).text);
}
