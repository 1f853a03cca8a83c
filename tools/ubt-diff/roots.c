#include "tools/ubt-diff/roots.h"

#include "common/base/diag.h"
#include "common/io/output.h"

enum {
    OUTER_FRAMES_MAX = 8
};

void warn_of_other_roots(const struct comparison *comparison)
{
    const struct tree_node *nodes = comparison->tree.nodes.items;

    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        uint32_t node = comparison_outer_path(comparison, side);
        struct output pattern = {0};

        for (int i = 0; node != TREE_ROOT && i < OUTER_FRAMES_MAX; i++, node = nodes[node].parent)
            output_format(&pattern, "%s%.*s", i > 0 ? "|" : "",
                          SPAN_ARGS(names_text(&comparison->labels, nodes[node].label)));
        if (pattern.used > 0)
            diag_warn(
                "%s: its stacks start further out than the other run's, so no paths match and "
                "self times shift at a depth limit; line them up with ubt-filter -H '^(%.*s)$', "
                "and the same -D on both",
                comparison->sides[side].name, SPAN_ARGS(output_contents(&pattern)));
        output_free(&pattern);
    }
}
