#include "common/profile/source_view.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/io/lines.h"
#include "common/profile/profile_lines.h"

enum {
    CONTEXT_LINES = 4, /* before and after each line with a cost */
    GAP_LEAST = 12,    /* fewer lines than this are not left out */
    FILE_SIZE_MAX = 64 << 20,
    TAB_WIDTH = 8,
};

struct line_cost {
    uint32_t function;
    struct source_line line;
    uint64_t function_total; /* these two are for sorting */
    struct span file;
    struct flat_row sums;
};

struct line_costs {
    ARRAY(struct line_cost) list;
    struct map files;  /* by function and file: a number for the pair */
    struct map places; /* by that number and line */
};

static uint32_t place_of(struct line_costs *costs, uint32_t function, struct source_line line)
{
    const uint32_t file =
        map_find_or_add(&costs->files, pair_key(function, line.file), costs->files.count);
    const uint32_t place =
        map_find_or_add(&costs->places, pair_key(file, line.number), costs->list.count);

    if (place >= costs->list.count)
        array_push(&costs->list, (struct line_cost){function, .line = line});
    return place;
}

/* The function whose line makes a call. It is not the parent's if it is inlined or hidden. */
static uint32_t calling_function(const struct trace *trace, struct labelled_line call,
                                 uint32_t parent)
{
    const struct namesake function = namesakes_at(&trace->namesakes, parent);

    return call.line.number == 0 || (function.is_shared && function.first == call.caller)
               ? parent
               : call.caller;
}

static void add_lines(struct line_costs *costs, struct selection selection, const bool *is_wanted)
{
    const struct tree *tree = &selection.measure->tree;
    uint32_t *groups = selection_node_functions(selection);

    /* Backwards, so that a parent still holds its function. */
    for (size_t id = tree->nodes.count; id-- > 1;) {
        const struct tree_node *node = &tree->nodes.items[id];
        const struct labelled_line place = profile_line_of(selection.profile, node->label);
        const uint32_t function =
            groups[id] != NONE && selection.measure->kind == MEASURE_CALLS
                ? calling_function(&selection.profile->trace, place, groups[node->parent])
                : groups[id];

        groups[id] =
            function != NONE && is_wanted[function] ? place_of(costs, function, place.line) : NONE;
    }

    struct flat flat = flat_from_groups(tree, groups);

    for (uint32_t place = 0; place < costs->list.count; place++) {
        struct flat_row *sums = &costs->list.items[place].sums;

        *sums = flat.rows.items[flat.places.items[place] - 1];
        /* That is the self time of the callees. */
        if (selection.measure->kind == MEASURE_CALLS)
            sums->self = sums->self_beside = 0;
    }
    flat_free(&flat);
    free(groups);
}

/* Calls do not say at which line a function spent its own time. */
static void add_self_times(struct line_costs *costs, const struct flat *functions,
                           const bool *is_wanted)
{
    for (size_t i = 0; i < functions->rows.count; i++) {
        const struct flat_row *row = &functions->rows.items[i];

        if (!is_wanted[row->label])
            continue;

        const uint32_t place = place_of(costs, row->label, (struct source_line){0});
        struct flat_row *sums = &costs->list.items[place].sums;

        sums->self = row->self;
        sums->self_beside = row->self_beside;
        /* With recursion, the calls at no line already hold some of the self time. */
        sums->total = min_u64(add_saturating(sums->total, row->self), row->total);
        sums->total_beside =
            min_u64(add_saturating(sums->total_beside, row->self_beside), sums->total);
        marks_merge(&sums->marks, row->marks);
        sums->marks.is_beside = row->marks.is_beside;
    }
}

static int compare_costs(const void *left, const void *right)
{
    const struct line_cost *a = left;
    const struct line_cost *b = right;

    if (a->function_total != b->function_total)
        return compare_u64(b->function_total, a->function_total);
    if (a->function != b->function)
        return compare_u64(a->function, b->function);
    return span_equal(a->file, b->file) ? compare_u64(a->line.number, b->line.number)
                                        : span_compare(a->file, b->file);
}

static struct line_costs sorted_costs(struct selection selection, const bool *is_wanted)
{
    struct flat functions = selection_functions(selection);
    struct line_costs costs = {0};

    add_lines(&costs, selection, is_wanted);
    if (selection.measure->kind == MEASURE_CALLS)
        add_self_times(&costs, &functions, is_wanted);
    for (size_t i = 0; i < costs.list.count; i++) {
        struct line_cost *cost = &costs.list.items[i];
        const struct flat_row *function = flat_find(&functions, cost->function);

        cost->function_total = function ? function->total : 0;
        if (cost->line.number > 0)
            cost->file = trace_label(&selection.profile->trace, cost->line.file);
    }
    array_sort(&costs.list, compare_costs);
    flat_free(&functions);
    map_free(&costs.files);
    map_free(&costs.places);
    return costs;
}

/* The path is the trace's, so it may name a device, a FIFO or a file of /proc. NULL for those. */
static struct input *open_source(struct span path)
{
    struct stat status;

    if (stat(path.data, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > FILE_SIZE_MAX)
        return NULL;

    const int fd = open(path.data, O_RDONLY | O_NOCTTY | O_CLOEXEC);

    return fd < 0 ? NULL : input_from_descriptor(fd, path.data);
}

static void add_row(struct source_view *view, struct source_row row, size_t first_row)
{
    row.starts_file = view->rows.count == first_row;
    row.follows_gap = !row.starts_file && row.text.data &&
                      array_last(&view->rows)->line.number + 1 < row.line.number;
    array_push(&view->rows, row);
}

/* `cost` is the next with a cost, or `end`; `start` is the file's first. */
static bool is_shown(uint64_t number, const struct line_cost *start, const struct line_cost *cost,
                     const struct line_cost *end)
{
    if (cost > start && cost < end &&
        cost->line.number - cost[-1].line.number <= 2 * CONTEXT_LINES + GAP_LEAST)
        return true;
    return (cost < end && number + CONTEXT_LINES >= cost->line.number) ||
           (cost > start && number <= (uint64_t)cost[-1].line.number + CONTEXT_LINES);
}

/* Adds the lines around the costs of one function and file. Returns the first cost that is left. */
static const struct line_cost *add_text(struct source_view *view, struct input *in,
                                        const struct line_cost *start, const struct line_cost *end)
{
    const size_t first_row = view->rows.count;
    const struct line_cost *cost = start;
    struct lines lines = lines_open(in);

    for (struct span text; lines_next(&lines, &text);) {
        struct source_row row = {start->function,
                                 .line = {start->line.file, (uint32_t)lines.number}};

        if (!is_shown(lines.number, start, cost, end)) {
            if (cost == end)
                break;
            continue;
        }
        row.text = pool_copy(&view->texts, text);
        row.has_cost = cost < end && cost->line.number == lines.number;
        if (row.has_cost)
            row.sums = cost++->sums;
        add_row(view, row, first_row);
    }
    lines_close(&lines);
    return cost;
}

static void add_file(struct source_view *view, const struct line_cost *start,
                     const struct line_cost *end)
{
    const size_t first_row = view->rows.count;
    const bool has_line = start->line.number > 0;
    struct input *in = has_line ? open_source(start->file) : NULL;

    view->has_lines |= has_line;
    if (has_line && !in && view->unread_file == NONE)
        view->unread_file = start->line.file;
    for (const struct line_cost *cost = in ? add_text(view, in, start, end) : start; cost < end;
         cost++)
        add_row(
            view,
            (struct source_row){cost->function, cost->line, .has_cost = true, .sums = cost->sums},
            first_row);
    input_close(in);
}

struct source_view source_view_new(struct selection selection, const bool *is_wanted)
{
    struct line_costs costs = sorted_costs(selection, is_wanted);
    const struct line_cost *list = costs.list.items;
    struct source_view view = {.unread_file = NONE};

    for (size_t start = 0, end = 0; start < costs.list.count; start = end) {
        while (end < costs.list.count && list[end].function == list[start].function &&
               span_equal(list[end].file, list[start].file))
            end++;
        add_file(&view, &list[start], &list[end]);
    }
    array_free(&costs.list);
    return view;
}

void source_view_free(struct source_view *view)
{
    array_free(&view->rows);
    pool_free(&view->texts);
}

void source_put_text(struct output *out, const struct source_row *row)
{
    const size_t start = out->used;

    for (size_t i = 0; i < row->text.length; i++) {
        if (row->text.data[i] == '\t')
            output_repeat(out, ' ', TAB_WIDTH - (out->used - start) % TAB_WIDTH);
        else
            output_char(out, row->text.data[i]);
    }
}
