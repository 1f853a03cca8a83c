/* What ubt-view shows: a stack of pages over one measure of a profile. */
#ifndef UBT_VIEW_BROWSER_H
#define UBT_VIEW_BROWSER_H

#include "common/profile/flame_view.h"
#include "common/profile/heading.h"
#include "common/profile/row_order.h"
#include "common/profile/selection.h"
#include "tools/ubt-view/screen.h"

enum page_kind {
    PAGE_FUNCTIONS,
    PAGE_TREE,
    PAGE_FLAME,
    PAGE_CALLERS,
    PAGE_SOURCE,
    PAGE_THREADS,
    PAGE_FACTS,
    PAGE_HELP,
};

struct browser_page {
    enum page_kind kind;
    uint32_t subject; /* the function of callers or source; the node that a flame graph zooms to */
    size_t cursor;    /* a row, or a flame graph's box */
    size_t top;       /* the first row or level on the screen */
    uint64_t key;     /* of the cursor's row, to find it again when the rows are made anew */
};

/* A row of any page but the flame graph. */
struct row {
    struct span text;
    uint64_t key;
    uint32_t label; /* of its function or thread, or NONE */
    uint32_t line;  /* in a source file, or 0 */
    uint32_t depth; /* in the tree, from 1; else 0 */
    bool is_title;
    bool has_figures;
    struct flat_row sums;
};

/* A tree may have millions of rows, so they are kept short. */
struct tree_row {
    uint32_t node, depth;
};

enum fold {
    FOLD_BY_SHARE, /* open if it is a large branch */
    FOLD_OPEN,
    FOLD_CLOSED,
};

struct browser {
    const struct profile *profile;
    struct screen screen;

    uint32_t measure_index;
    struct measure measure;
    bool is_snapshot; /* the stream goes on, and the measure's tree is the browser's own */
    struct heading heading;
    uint32_t thread; /* a label, or NONE for all */
    enum sort_key sort, tree_sort;
    struct output search; /* ends in a NUL, unless it is empty */
    bool is_typing;
    const char *notice; /* shown until the next key, or NULL */

    /* The tree of functions is built when a page needs it. Its nodes keep their ids as it grows. */
    struct tree tree;
    ARRAY(uint8_t) folds; /* by node; may be short */

    ARRAY(struct browser_page) pages; /* the last is shown */
    /* Its contents, in one of these three. */
    ARRAY(struct row) rows;
    ARRAY(struct tree_row) tree_rows;
    struct flame_view flame;
    struct pool texts;
};

/* It opens on the table of functions. The profile must outlive it, and may still be read. */
struct browser *browser_new(const struct profile *profile, uint32_t measure, struct screen screen);
/* Accepts NULL. */
void browser_free(struct browser *browser);
/* Takes in what the profile has gained. */
void browser_refresh(struct browser *browser);
/* Shows another measure or thread. */
void browser_select(struct browser *browser, uint32_t measure, uint32_t thread);
void browser_open_page(struct browser *browser, enum page_kind kind, uint32_t subject);
/* Makes the rows of the page anew, with the cursor on the same one. */
void browser_fill_page(struct browser *browser);
void browser_set_cursor(struct browser *browser, size_t cursor);

static inline struct browser_page *browser_page(const struct browser *browser)
{
    return array_last(&browser->pages);
}

static inline struct selection browser_selection(const struct browser *browser)
{
    return (struct selection){browser->profile, &browser->measure, browser->thread};
}

static inline bool browser_matches(const struct browser *browser, struct span text)
{
    return browser->search.used > 0 &&
           span_find(text, (const char *)browser->search.buffer) < text.length;
}

/* In rows.c. A flame graph's boxes count as its rows. */
void rows_make(struct browser *browser);
size_t rows_count(const struct browser *browser);
struct row rows_at(const struct browser *browser, size_t index);
bool rows_node_is_open(const struct browser *browser, uint32_t node);

/* In texts.c. */
void rows_make_help(struct browser *browser);
void rows_make_facts(struct browser *browser);

/* In draw.c. */
void browser_draw(struct browser *browser);
/* How many lines of the screen are for rows. */
size_t browser_body_lines(const struct browser *browser);

/* In commands.c. False if the key ends the tool. */
bool browser_take_key(struct browser *browser, int key);

/* In moves.c. Each is false if the key means nothing there. */
bool move_in_rows(struct browser *browser, int key);
bool move_in_tree(struct browser *browser, int key);
bool move_in_flame(struct browser *browser, int key);
/* Opens the branches of the tree that lead to a match of the search. */
void open_matching_branches(struct browser *browser);

#endif
