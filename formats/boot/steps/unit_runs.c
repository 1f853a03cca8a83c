#include "formats/boot/steps/unit_runs.h"

/* These two keep the time linear in the number of lines. */
enum {
    REPEATS_SEARCHED = 8,    /* runs of one unit */
    CUT_NAMES_SEARCHED = 256 /* recent runs, for a name that has no key */
};

/* How much later than one channel another may report the same event. */
static const int64_t DELAY_MAX = 2 * ONE_SECOND;

struct run_search {
    const struct unit_name *name;
    enum unit_channel channel;
    int64_t time;
    bool is_start;
};

static void add_key(struct unit_runs *runs, struct unit_run *run)
{
    const struct span key = unit_name_key(&run->name, &runs->buffer);

    if (key.length == 0)
        return;

    const uint32_t id = names_intern(&runs->keys, key);
    const uint32_t index = (uint32_t)(run - runs->list.items);

    if (id == runs->latest.count)
        array_push(&runs->latest, NONE);
    if (runs->latest.items[id] == NONE || runs->latest.items[id] < index) {
        run->previous = runs->latest.items[id];
        runs->latest.items[id] = index;
    }
}

struct unit_run *unit_runs_add(struct unit_runs *runs, const struct unit_name *name, int64_t time)
{
    array_push(&runs->list, (struct unit_run){.name = *name,
                                              .start = time,
                                              .end = time,
                                              .first_elapsed = NO_TIME,
                                              .last_elapsed = NO_TIME,
                                              .previous = NONE});
    add_key(runs, array_last(&runs->list));
    return array_last(&runs->list);
}

struct unit_run *unit_runs_find_latest(struct unit_runs *runs, const struct unit_name *name)
{
    const uint32_t id = names_find(&runs->keys, unit_name_key(name, &runs->buffer));

    return id == NONE ? NULL : &runs->list.items[runs->latest.items[id]];
}

static bool fits(const struct unit_run *run, const struct run_search *search)
{
    if (!run->ended_on)
        return true;
    return !(run->ended_on & search->channel) && search->time <= run->end + DELAY_MAX &&
           !(search->is_start && (run->begun_on & search->channel));
}

/* The earliest that fits, since a second channel may report all the runs again from the first. */
static struct unit_run *find_by_key(struct unit_runs *runs, const struct run_search *search)
{
    struct unit_run *run = unit_runs_find_latest(runs, search->name), *found = NULL;

    for (size_t i = 0; run && i < REPEATS_SEARCHED; i++) {
        if (fits(run, search))
            found = run;
        run = run->previous == NONE ? NULL : &runs->list.items[run->previous];
    }
    return found;
}

/*
 * Two starts on one channel are of two units, even if their cut names are alike. NULL if an end may
 * be that of several units.
 */
static struct unit_run *find_by_cut_name(struct unit_runs *runs, const struct run_search *search)
{
    struct unit_run *found = NULL;

    for (size_t i = runs->list.count; i-- > 0 && runs->list.count - i <= CUT_NAMES_SEARCHED;) {
        struct unit_run *run = &runs->list.items[i];

        if ((!run->name.is_cut && !search->name->is_cut) || !fits(run, search) ||
            (search->is_start && (run->begun_on & search->channel)) ||
            !unit_names_agree(&run->name, search->name))
            continue;
        if (search->is_start || run->ended_on)
            return run;
        if (found)
            return NULL;
        found = run;
    }
    return found;
}

static struct unit_run *find(struct unit_runs *runs, const struct run_search *search)
{
    const struct unit_name *name = search->name;
    struct unit_run *run = find_by_key(runs, search);

    if (!run)
        run = find_by_cut_name(runs, search);
    if (run && run->name.is_cut && run->name.id.length == 0 &&
        (!name->is_cut || name->id.length > 0)) {
        run->name = *name;
        add_key(runs, run);
    }
    return run;
}

struct unit_run *unit_runs_find_start(struct unit_runs *runs, const struct unit_name *name,
                                      enum unit_channel channel, int64_t time)
{
    return find(runs, &(struct run_search){name, channel, time, true});
}

struct unit_run *unit_runs_find_end(struct unit_runs *runs, const struct unit_name *name,
                                    enum unit_channel channel, int64_t time)
{
    return find(runs, &(struct run_search){name, channel, time, false});
}

void unit_runs_free(struct unit_runs *runs)
{
    array_free(&runs->list);
    array_free(&runs->latest);
    names_free(&runs->keys);
    output_free(&runs->buffer);
}
