#include "formats/folded/write/write.h"

/* Names repeat, so `is_plain` caches whether one needs escaping. */
static void put_frame(struct output *path, const struct names *labels, uint32_t label,
                      bool *is_plain)
{
    const struct span name = names_text(labels, label);

    if (!is_plain[label])
        is_plain[label] = escape_plain_length(name, ESCAPE_FOLDED) == name.length;
    if (is_plain[label])
        output_span(path, name);
    else
        output_escaped(path, name, ESCAPE_FOLDED);
}

void folded_write(struct output *out, const struct tree *tree, const struct names *labels,
                  folded_numbers *put_numbers, void *context)
{
    struct output path = {0};
    struct output numbers = {0};
    ARRAY(size_t) lengths = {0}; /* of the path, at each depth */
    bool *is_plain = allocate(names_count(labels), sizeof *is_plain);

    for (struct tree_walk walk = {.tree = tree}; tree_step(&walk);) {
        if (walk.leaving)
            continue;
        array_extend(&lengths, (size_t)walk.depth + 1);
        path.used = lengths.items[walk.depth - 1];
        if (walk.depth > 1)
            output_char(&path, ';');
        put_frame(&path, labels, tree->nodes.items[walk.node].label, is_plain);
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
    free(is_plain);
    array_free(&lengths);
    output_free(&numbers);
    output_free(&path);
}
