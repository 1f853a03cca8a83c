#include "tools/ubt-view/browser.h"

static void release_measure(struct browser *browser)
{
    if (browser->is_snapshot)
        tree_free(&browser->measure.tree);
    tree_free(&browser->tree);
    browser->tree = (struct tree){0};
}

static void release_rows(struct browser *browser)
{
    browser->rows.count = browser->tree_rows.count = 0;
    flame_view_free(&browser->flame);
    pool_free(&browser->texts);
}

static void take_measure(struct browser *browser)
{
    const struct profile *profile = browser->profile;

    release_measure(browser);
    browser->is_snapshot = !profile->finished;
    browser->measure = profile->finished ? profile->measures.items[browser->measure_index]
                                         : profile_snapshot(profile, browser->measure_index);
    browser->heading = heading_of(&browser->measure);
}

struct browser *browser_new(const struct profile *profile, uint32_t measure, struct screen screen)
{
    struct browser *browser = allocate(1, sizeof *browser);

    *browser = (struct browser){
        profile, screen, measure, .thread = NONE, .sort = SORT_SELF, .tree_sort = SORT_TOTAL};
    take_measure(browser);
    browser_open_page(browser, PAGE_FUNCTIONS, NONE);
    return browser;
}

void browser_free(struct browser *browser)
{
    if (!browser)
        return;
    release_measure(browser);
    release_rows(browser);
    output_free(&browser->search);
    array_free(&browser->folds);
    array_free(&browser->pages);
    array_free(&browser->rows);
    array_free(&browser->tree_rows);
    free(browser);
}

void browser_refresh(struct browser *browser)
{
    take_measure(browser);
    browser_fill_page(browser);
}

void browser_select(struct browser *browser, uint32_t measure, uint32_t thread)
{
    browser->measure_index = measure;
    browser->thread = thread;
    browser->folds.count = 0;
    for (size_t i = 0; i < browser->pages.count; i++) {
        struct browser_page *page = &browser->pages.items[i];

        *page = (struct browser_page){
            page->kind, .subject = page->kind == PAGE_FLAME ? TREE_ROOT : page->subject};
    }
    browser_refresh(browser);
}

/* Source opens on its costliest line. */
static size_t first_cursor(const struct browser *browser)
{
    const struct row *rows = browser->rows.items;
    size_t best = 0;

    for (size_t i = 0; browser_page(browser)->kind == PAGE_SOURCE && i < browser->rows.count; i++)
        if (rows[i].line > 0 &&
            (rows[best].line == 0 || rows[i].sums.total > rows[best].sums.total))
            best = i;
    return best;
}

void browser_open_page(struct browser *browser, enum page_kind kind, uint32_t subject)
{
    array_push(&browser->pages, (struct browser_page){kind, .subject = subject});
    browser_fill_page(browser);
    browser_set_cursor(browser, first_cursor(browser));

    struct browser_page *page = browser_page(browser);

    page->top = page->cursor - (size_t)min_u64(page->cursor, browser_body_lines(browser) / 2);
}

void browser_fill_page(struct browser *browser)
{
    const struct browser_page *page = browser_page(browser);

    release_rows(browser);
    rows_make(browser);

    size_t cursor = page->cursor;

    /* On the first row the cursor stays put, so that the top of a live table stays in view. */
    for (size_t i = 0; page->cursor > 0 && i < rows_count(browser); i++) {
        if (rows_at(browser, i).key == page->key) {
            cursor = i;
            break;
        }
    }
    browser_set_cursor(browser, cursor);
}

void browser_set_cursor(struct browser *browser, size_t cursor)
{
    struct browser_page *page = browser_page(browser);
    const size_t count = rows_count(browser);

    page->cursor = count > 0 ? (size_t)min_u64(cursor, count - 1) : 0;
    page->key = count > 0 ? rows_at(browser, page->cursor).key : 0;
}
