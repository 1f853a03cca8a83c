/* ubt-view: browses a stream on the terminal. */
#include <locale.h>
#include <poll.h>

#include "common/base/clock.h"
#include "common/base/units.h"
#include "common/tool/profile_options.h"
#include "common/tool/signals.h"
#include "common/tool/tool.h"
#include "tools/ubt-view/browser.h"
#include "tools/ubt-view/keys.h"
#include "tools/ubt-view/terminal.h"

enum {
    REFRESH_MS = 1000,
    REFRESH_COST_FACTOR = 10, /* a slow refresh is followed by this many times as much reading */
    TICK_MS = 250,            /* a signal that comes just before a wait is seen after this */
};

static const struct option_spec OPTIONS[] = {
    {OPTION_EVENT, "event", "NAME", "events: start with this type, of several"},
    {OPTION_WITH_PID, "pid", NULL, "tell threads of one name apart by their pid"},
    {OPTION_WITH_TID, "tid", NULL, "and by their tid"},
    {OPTION_MARK_KERNEL, "kernel", NULL, "events: mark kernel frames with _[k]"},
    {0},
};

static const struct tool_spec SPEC = {
    .name = "ubt-view",
    .summary = "Browse a stream on the terminal: functions, tree, callers, flame graph and source.",
    .example = "ubt-read perf.data | ubt-symbolize --lines | ubt-view",
    .options = OPTIONS,
};

struct viewer {
    struct profile profile; /* first, for its handlers */
    struct tool *tool;
    struct keyboard keyboard;
    struct browser *browser; /* NULL until there is something to show */
    uint32_t first_choice;   /* the measure that was the default at the last refresh */
    uint64_t refresh_due;
    bool has_news; /* the profile has grown since the last refresh */
};

static int finish(struct viewer *viewer)
{
    terminal_give_back();
    browser_free(viewer->browser);
    profile_free(&viewer->profile);
    return tool_finish(viewer->tool, STATUS_DONE);
}

/* Until the user chooses a measure, it follows the default: samples may come after other events. */
static void refresh(struct viewer *viewer)
{
    const uint64_t start = clock_now();
    const uint32_t measure = profile_find(&viewer->profile, CHOOSE_ANY);
    struct output *out = viewer->tool->out;

    if (measure == NONE)
        return;
    if (!viewer->browser) {
        viewer->browser = browser_new(
            &viewer->profile, measure,
            (struct screen){out, tool_wants_colour(viewer->tool), .size = terminal_size(out->fd)});
        terminal_take();
    } else if (measure != viewer->first_choice &&
               viewer->browser->measure_index == viewer->first_choice) {
        browser_select(viewer->browser, measure, viewer->browser->thread);
    } else {
        browser_refresh(viewer->browser);
    }
    browser_draw(viewer->browser);
    viewer->first_choice = measure;
    viewer->has_news = false;
    viewer->refresh_due = clock_now() + max_u64((uint64_t)REFRESH_MS * MILLISECOND,
                                                (clock_now() - start) * REFRESH_COST_FACTOR);
}

/* Answers a resize and the keys that have come. False if the user has quit. */
static bool answer(struct viewer *viewer)
{
    struct browser *browser = viewer->browser;
    bool needs_drawing = terminal_needs_drawing();

    if (needs_drawing) {
        browser->screen.size = terminal_size(browser->screen.out->fd);
        browser_fill_page(browser);
    }
    for (; key_is_ready(&viewer->keyboard); needs_drawing = true)
        if (!browser_take_key(browser, read_key(&viewer->keyboard)))
            return false;
    if (needs_drawing)
        browser_draw(browser);
    return true;
}

/* Waits a short while for a key, a signal, or input unless `fd` is -1. True if there is input. */
static bool await(const struct viewer *viewer, int fd)
{
    struct pollfd watched[] = {{fd, .events = POLLIN},
                               {viewer->browser ? viewer->keyboard.fd : -1, .events = POLLIN}};

    return poll(watched, COUNT_OF(watched), TICK_MS) > 0 && watched[0].revents != 0;
}

/* The reader calls this between records. A stream that ends soon is shown only then. */
static void browse_until_input(void *context, int fd)
{
    struct viewer *viewer = context;

    for (bool has_input = false; !has_input;) {
        if (viewer->has_news && clock_now() >= viewer->refresh_due)
            refresh(viewer);
        has_input = await(viewer, fd);
        if (viewer->browser && !answer(viewer)) {
            input_close(viewer->tool->in);
            exit(finish(viewer));
        }
    }
    viewer->has_news = true;
}

static void begin_part(void *context)
{
    struct viewer *viewer = context;

    viewer->tool->in->wait = browse_until_input;
    viewer->tool->in->wait_context = viewer;
    viewer->has_news = true;
    profile_begin_part(context);
}

/* A Ctrl-C during the stream has only stopped its source, and then the next ends the tool. */
static void browse(struct viewer *viewer)
{
    const bool was_interrupted = signals_interrupted();

    refresh(viewer);
    while (answer(viewer)) {
        await(viewer, -1);
        if (!was_interrupted)
            signals_end_if_interrupted();
    }
}

int main(int argc, char *argv[])
{
    struct viewer viewer = {
        .profile.options = {.by_line = true, .by_caller = true, .by_thread = true},
        .tool = tool_start(&SPEC, argc, argv),
        .refresh_due = clock_now() + (uint64_t)REFRESH_MS * MILLISECOND,
    };
    struct stream_handlers handlers = PROFILE_HANDLERS;

    for (const struct given_option *option; (option = tool_next_option(viewer.tool));)
        profile_take_option(&viewer.profile.options, option);
    viewer.keyboard.fd = terminal_find(viewer.tool->out->fd);
    setlocale(LC_CTYPE, "");
    handlers.begin_part = begin_part;
    tool_read(viewer.tool, &viewer.profile.trace, &handlers, &viewer);
    tool_suggest_symbolize(&viewer.profile.trace);
    profile_finish(&viewer.profile);
    if (profile_find(&viewer.profile, CHOOSE_ANY) != NONE)
        browse(&viewer);
    else
        profile_choose(&viewer.profile, CHOOSE_ANY); /* fails if --event is to blame */
    return finish(&viewer);
}
