/* The keys that move the cursor, fold the tree and zoom the flame graph. */
#include "tools/ubt-view/browser.h"
#include "tools/ubt-view/keys.h"

/* Passes over titles, unless nothing else is that way. */
static void move_by(struct browser *browser, size_t distance, bool is_down)
{
    const size_t from = browser_page(browser)->cursor;
    const size_t room = is_down ? rows_count(browser) - 1 - from : from;

    distance = (size_t)min_u64(distance, room);
    while (distance < room &&
           rows_at(browser, is_down ? from + distance : from - distance).is_title)
        distance++;
    browser_set_cursor(browser, is_down ? from + distance : from - distance);
}

bool move_in_rows(struct browser *browser, int key)
{
    if (rows_count(browser) == 0)
        return false;
    if (key == KEY_UP || key == KEY_DOWN)
        move_by(browser, 1, key == KEY_DOWN);
    else if (key == KEY_PAGE_UP || key == KEY_PAGE_DOWN)
        move_by(browser, browser_body_lines(browser), key == KEY_PAGE_DOWN);
    else if (key == KEY_HOME || key == KEY_END)
        move_by(browser, SIZE_MAX, key == KEY_END);
    else
        return false;
    return true;
}

static void set_fold(struct browser *browser, uint32_t node, enum fold fold)
{
    array_extend(&browser->folds, browser->tree.nodes.count);
    browser->folds.items[node] = (uint8_t)fold;
}

/* A child has a greater id than its parent. */
static void fold_branch(struct browser *browser, uint32_t top, enum fold fold)
{
    const struct tree *tree = &browser->tree;
    bool *is_within = allocate(tree->nodes.count, sizeof *is_within);

    for (uint32_t id = top; id < tree->nodes.count; id++) {
        is_within[id] = id == top || is_within[tree->nodes.items[id].parent];
        if (is_within[id])
            set_fold(browser, id, fold);
    }
    free(is_within);
}

void open_matching_branches(struct browser *browser)
{
    const struct tree *tree = &browser->tree;
    const struct trace *trace = &browser->profile->trace;
    bool *matches = allocate(names_count(&trace->labels), sizeof *matches);
    bool *leads_to_match = allocate(tree->nodes.count, sizeof *leads_to_match);

    for (uint32_t label = 0; label < names_count(&trace->labels); label++)
        matches[label] = browser_matches(browser, trace_label(trace, label));
    for (size_t id = tree->nodes.count; id-- > 1;) {
        const struct tree_node *node = &tree->nodes.items[id];

        if (leads_to_match[id] || matches[node->label]) {
            leads_to_match[node->parent] = true;
            set_fold(browser, node->parent, FOLD_OPEN);
        }
    }
    free(matches);
    free(leads_to_match);
}

/* Goes to the nearest row that way whose depth is `depth`, unless a shallower one comes first. */
static void move_to_depth(struct browser *browser, uint32_t depth, bool is_down)
{
    const struct tree_row *rows = browser->tree_rows.items;
    size_t at = browser_page(browser)->cursor;

    do
        at = is_down ? at + 1 : at - 1;
    while (at < browser->tree_rows.count && rows[at].depth > depth);
    if (at < browser->tree_rows.count && rows[at].depth == depth)
        browser_set_cursor(browser, at);
}

/* NONE for a leaf. */
static uint32_t heaviest_child(const struct tree *tree, uint32_t node)
{
    const struct tree_node *nodes = tree->nodes.items;
    uint32_t best = nodes[node].first_child;

    for (uint32_t id = best; id != NONE; id = nodes[id].next_sibling)
        if (nodes[id].total > nodes[best].total)
            best = id;
    return best;
}

static void go_to_node(struct browser *browser, uint32_t node)
{
    for (size_t i = 0; i < rows_count(browser); i++)
        if (rows_at(browser, i).key == node)
            browser_set_cursor(browser, i);
}

static void go_to_heaviest_child(struct browser *browser, uint32_t node)
{
    set_fold(browser, node, FOLD_OPEN);
    browser_fill_page(browser);
    go_to_node(browser, heaviest_child(&browser->tree, node));
}

static bool fold_by_key(struct browser *browser, uint32_t node, bool is_open, int key)
{
    if (key == KEY_ENTER || key == '+')
        set_fold(browser, node, is_open ? FOLD_CLOSED : FOLD_OPEN);
    else if (key == KEY_RIGHT || key == KEY_LEFT)
        set_fold(browser, node, key == KEY_RIGHT ? FOLD_OPEN : FOLD_CLOSED);
    else if (key == 'e' || key == 'c')
        fold_branch(browser, node, key == 'e' ? FOLD_OPEN : FOLD_CLOSED);
    else if (key == 'E' || key == 'C')
        fold_branch(browser, TREE_ROOT, key == 'E' ? FOLD_OPEN : FOLD_CLOSED);
    else
        return false;
    browser_fill_page(browser);
    return true;
}

bool move_in_tree(struct browser *browser, int key)
{
    if (browser->tree_rows.count == 0)
        return false;

    const struct tree_row row = browser->tree_rows.items[browser_page(browser)->cursor];
    const bool is_open = browser->tree.nodes.items[row.node].first_child != NONE &&
                         rows_node_is_open(browser, row.node);

    if (key == 'u' || (key == KEY_LEFT && !is_open))
        move_to_depth(browser, row.depth - 1, false);
    else if (key == 'n' || key == 'p')
        move_to_depth(browser, row.depth, key == 'n');
    else if (key == 'l')
        go_to_heaviest_child(browser, row.node);
    else
        return fold_by_key(browser, row.node, is_open, key) || move_in_rows(browser, key);
    return true;
}

static void zoom_to(struct browser *browser, uint32_t node)
{
    browser_page(browser)->subject = node;
    browser_fill_page(browser);
}

bool move_in_flame(struct browser *browser, int key)
{
    const struct browser_page *page = browser_page(browser);
    const struct grid_box *boxes = browser->flame.boxes.items;
    const struct grid_box box = boxes[page->cursor];
    const size_t neighbour = key == KEY_RIGHT ? page->cursor + 1 : page->cursor - 1;

    if (key == KEY_UP || key == 'u') {
        go_to_node(browser, browser->tree.nodes.items[box.node].parent);
    } else if (key == KEY_DOWN) {
        go_to_node(browser, heaviest_child(&browser->tree, box.node));
    } else if (key == KEY_LEFT || key == KEY_RIGHT) {
        if (neighbour < browser->flame.boxes.count && boxes[neighbour].depth == box.depth)
            browser_set_cursor(browser, neighbour);
    } else if (key == KEY_HOME) {
        browser_set_cursor(browser, 0);
    } else if (key == KEY_ENTER) {
        zoom_to(browser, box.node);
    } else if (key == KEY_ESCAPE && page->subject != TREE_ROOT) {
        zoom_to(browser, TREE_ROOT);
    } else {
        return false;
    }
    return true;
}
