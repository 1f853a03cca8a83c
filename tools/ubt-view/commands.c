/* What each key does. They are those of perf report and uftrace tui, where those have one. */
#include "tools/ubt-view/browser.h"
#include "tools/ubt-view/keys.h"

enum {
    SEARCH_MAX = 200,
    KEY_KILL_LINE = 'U' - '@',
    KEY_REDRAW = 'L' - '@',
};

/* The function or thread under the cursor, or NONE. */
static uint32_t selected_label(const struct browser *browser)
{
    const struct browser_page *page = browser_page(browser);

    if (page->kind == PAGE_SOURCE)
        return page->subject;
    return rows_count(browser) > 0 ? rows_at(browser, page->cursor).label : NONE;
}

static uint32_t selected_function(const struct browser *browser)
{
    return browser_page(browser)->kind == PAGE_THREADS ? NONE : selected_label(browser);
}

static void open_for_function(struct browser *browser, enum page_kind kind)
{
    const struct browser_page *page = browser_page(browser);
    const uint32_t function = selected_function(browser);

    if (function != NONE && (page->kind != kind || page->subject != function))
        browser_open_page(browser, kind, function);
}

/* Goes back to such a page if there is one, so that going to and fro does not pile them up. */
static void show_page(struct browser *browser, enum page_kind kind)
{
    for (size_t i = browser->pages.count; i-- > 0;) {
        if (browser->pages.items[i].kind == kind) {
            browser->pages.count = i + 1;
            browser_fill_page(browser);
            return;
        }
    }
    browser_open_page(browser, kind, TREE_ROOT);
}

static void show_in_table(struct browser *browser, uint32_t function)
{
    output_clear(&browser->search);
    show_page(browser, PAGE_FUNCTIONS);
    for (size_t i = 0; i < rows_count(browser); i++)
        if (rows_at(browser, i).label == function)
            browser_set_cursor(browser, i);
}

/* On the first page, this drops the search, and then the choice of a thread. */
static void go_back(struct browser *browser)
{
    if (browser->pages.count > 1)
        browser->pages.count--;
    else if (browser->search.used > 0)
        output_clear(&browser->search);
    else
        browser_select(browser, browser->measure_index, NONE);
    browser_fill_page(browser);
}

static void choose(struct browser *browser)
{
    const enum page_kind kind = browser_page(browser)->kind;

    if (kind == PAGE_THREADS) {
        const uint32_t thread = selected_label(browser);

        browser->pages.count--;
        browser_select(browser, browser->measure_index, thread);
    } else if (kind == PAGE_HELP || kind == PAGE_FACTS) {
        go_back(browser);
    } else if (kind != PAGE_SOURCE) {
        open_for_function(browser, PAGE_CALLERS);
    }
}

static void switch_measure(struct browser *browser, bool forwards)
{
    const size_t count = browser->profile->measures.count;

    for (size_t step = 1; step < count; step++) {
        const size_t index = (browser->measure_index + (forwards ? step : count - step)) % count;

        if (measure_has_data(&browser->profile->measures.items[index])) {
            browser_select(browser, (uint32_t)index, browser->thread);
            return;
        }
    }
    browser->notice = "the trace has no other event";
}

static void sort_by_next(struct browser *browser)
{
    enum sort_key *sort =
        browser_page(browser)->kind == PAGE_FUNCTIONS ? &browser->sort : &browser->tree_sort;

    do
        *sort = *sort == SORT_NAME ? SORT_SELF : *sort + 1;
    while (*sort == SORT_CALLS && browser->measure.lacks_counts);
    browser_set_cursor(browser, 0);
    browser_fill_page(browser);
}

/* Tries the row that is `first` away from the cursor first, and wraps around. */
static void go_to_match(struct browser *browser, size_t first, bool forwards)
{
    const size_t count = rows_count(browser);

    for (size_t step = first; step < count + first; step++) {
        const size_t at =
            (browser_page(browser)->cursor + (forwards ? step : count - step)) % count;

        if (browser_matches(browser, rows_at(browser, at).text)) {
            browser_set_cursor(browser, at);
            return;
        }
    }
    if (browser->search.used > 0)
        browser->notice = "nothing on this page matches";
}

static void edit_search(struct output *search, int key)
{
    search->used -= search->used > 0; /* the NUL */
    if (key == KEY_ESCAPE || key == KEY_KILL_LINE) {
        output_clear(search);
    } else if (key == KEY_BACKSPACE) {
        while (search->used > 0 && (search->buffer[--search->used] & 0xc0) == 0x80)
            continue;
    } else if (key >= ' ' && key <= UINT8_MAX && search->used < SEARCH_MAX) {
        output_char(search, (char)key);
    }
    if (search->used > 0)
        output_char(search, '\0');
}

static void type_key(struct browser *browser, int key)
{
    const enum page_kind kind = browser_page(browser)->kind;

    edit_search(&browser->search, key);
    browser->is_typing = key != KEY_ENTER && key != KEY_ESCAPE;
    if (kind == PAGE_TREE && key == KEY_ENTER)
        open_matching_branches(browser);
    if (kind == PAGE_FUNCTIONS)
        browser_set_cursor(browser, 0);
    if (kind == PAGE_FUNCTIONS || key == KEY_ENTER)
        browser_fill_page(browser);
    if (key == KEY_ENTER)
        go_to_match(browser, 0, true);
}

static bool open_by_key(struct browser *browser, int key)
{
    if (key == 'R')
        show_page(browser, PAGE_FUNCTIONS);
    else if (key == 'r')
        show_in_table(browser, selected_function(browser));
    else if (key == 'G' || key == 'E')
        show_page(browser, PAGE_TREE);
    else if (key == 'f')
        show_page(browser, PAGE_FLAME);
    else if (key == 'g' || key == '+' || key == 'e')
        open_for_function(browser, PAGE_CALLERS);
    else if (key == 'a' || key == 'O')
        open_for_function(browser, PAGE_SOURCE);
    else if (key == 't')
        show_page(browser, PAGE_THREADS);
    else if (key == 'i' || key == 'I')
        show_page(browser, PAGE_FACTS);
    else if (key == '?' || key == 'h' || key == KEY_F1)
        show_page(browser, PAGE_HELP);
    else
        return false;
    if (key == 'E')
        move_in_tree(browser, key);
    return true;
}

static void take_command(struct browser *browser, int key)
{
    if (key == KEY_ENTER || key == KEY_RIGHT) {
        choose(browser);
    } else if (key == KEY_ESCAPE || key == KEY_LEFT || key == KEY_BACKSPACE || key == 'q') {
        go_back(browser);
    } else if (key == KEY_TAB || key == KEY_BACK_TAB) {
        switch_measure(browser, key == KEY_TAB);
    } else if (key == 's') {
        sort_by_next(browser);
    } else if (key == '/') {
        type_key(browser, KEY_KILL_LINE);
    } else if (key == '>' || key == 'N' || key == '<' || key == 'P') {
        go_to_match(browser, 1, key == '>' || key == 'N');
    } else if (!open_by_key(browser, key) && key < KEY_UP && key != KEY_REDRAW) {
        browser->notice = "that key does nothing here; ? shows the keys";
    }
}

static bool move_by_key(struct browser *browser, int key)
{
    const enum page_kind kind = browser_page(browser)->kind;

    if (kind == PAGE_FLAME)
        return move_in_flame(browser, key);
    return kind == PAGE_TREE ? move_in_tree(browser, key) : move_in_rows(browser, key);
}

bool browser_take_key(struct browser *browser, int key)
{
    browser->notice = NULL;
    if (key == KEY_HANG_UP || (key == 'q' && !browser->is_typing && browser->pages.count == 1))
        return false;
    if (browser->is_typing) {
        type_key(browser, key);
        return true;
    }
    if (key == 'j' || key == 'k')
        key = key == 'j' ? KEY_DOWN : KEY_UP;
    if (key == ' ')
        key = KEY_PAGE_DOWN;
    if (!move_by_key(browser, key))
        take_command(browser, key);
    return true;
}
