#include "formats/folded/write.h"

void folded_write(struct output *out, const struct tree *tree, const struct names *labels,
                  folded_numbers *put_numbers, void *context)
{
    struct output path = {0};
    struct output numbers = {0};
    ARRAY(size_t) lengths = {0}; /* of the path, at each depth */

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        if (walk.leaving)
            continue;
        array_extend(&lengths, (size_t)walk.depth + 1);
        path.used = lengths.items[walk.depth - 1];
        if (walk.depth > 1)
            output_char(&path, ';');
        output_escaped(&path, names_text(labels, tree->nodes.items[walk.node].label),
                       ESCAPE_FOLDED);
        lengths.items[walk.depth] = path.used;
        output_clear(&numbers);
        put_numbers(context, walk.node, &numbers);
        if (numbers.used > 0) {
            output_span(out, output_contents(&path));
            output_char(out, ' ');
            output_span(out, output_contents(&numbers));
            output_char(out, '\n');
        }
    }
    array_free(&lengths);
    output_free(&numbers);
    output_free(&path);
}
