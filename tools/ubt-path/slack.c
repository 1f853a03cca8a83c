#include "tools/ubt-path/slack.h"

enum edges {
    EDGES_ALL,
    EDGES_WAITED_FOR,
};

/* The goal and the units before it, each after those that it is ordered after. */
struct unit_order {
    ARRAY(uint32_t) list;
    uint32_t *places; /* by unit: one more than its index in the list; 0 if it is not there */
    bool has_cycle;
    uint32_t cycle[2]; /* an edge that was left out to break it */
};

struct unit_visit {
    uint32_t unit;
    size_t next_edge;
};

/* Depth first. A unit that is being visited has the place NONE. */
static struct unit_order order_units(const struct units *units, uint32_t goal, enum edges edges)
{
    const struct unit *list = units->list.items;
    struct unit_order order = {.places = allocate(units->list.count, sizeof *order.places)};
    ARRAY(struct unit_visit) visits = {0};

    array_push(&visits, (struct unit_visit){goal, 0});
    order.places[goal] = NONE;
    while (visits.count > 0) {
        const struct unit_visit visit = *array_last(&visits);

        if (visit.next_edge == list[visit.unit].after_count) {
            array_push(&order.list, visit.unit);
            order.places[visit.unit] = (uint32_t)order.list.count;
            visits.count--;
            continue;
        }

        const uint32_t earlier = list[visit.unit].after[array_last(&visits)->next_edge++];

        if (edges == EDGES_WAITED_FOR && !unit_was_ready_for(&list[earlier], &list[visit.unit]))
            continue;
        if (order.places[earlier] == 0) {
            order.places[earlier] = NONE;
            array_push(&visits, (struct unit_visit){earlier, 0});
        } else if (order.places[earlier] == NONE) {
            order.has_cycle = true;
            order.cycle[0] = visit.unit;
            order.cycle[1] = earlier;
        }
    }
    array_free(&visits);
    return order;
}

static void free_order(struct unit_order *order)
{
    array_free(&order->list);
    free(order->places);
}

static bool waited_for(const struct units *units, const struct unit_order *order, uint32_t unit,
                       uint32_t earlier)
{
    return unit_was_ready_for(&units->list.items[earlier], &units->list.items[unit]) &&
           order->places[earlier] < order->places[unit];
}

static void time_unit(const struct units *units, const struct unit_order *order, uint32_t index,
                      bool takes_no_time, struct unit_timing *timings)
{
    const struct unit *unit = &units->list.items[index];
    struct unit_timing *timing = &timings[index];
    uint64_t recorded_release = 0, release = 0;

    timing->cause = NONE;
    for (size_t i = 0; i < unit->after_count; i++) {
        const uint32_t earlier = unit->after[i];

        if (!waited_for(units, order, index, earlier))
            continue;
        recorded_release = max_u64(recorded_release, units->list.items[earlier].ready);
        if (timing->cause == NONE || timings[earlier].ready > release) {
            timing->cause = earlier;
            release = timings[earlier].ready;
        }
    }
    timing->start = release + (unit->start - recorded_release);
    timing->ready = timing->start + (takes_no_time ? 0 : unit->ready - unit->start);
}

/* The unit's own slack is known, and limits that of the units that it waited for. */
static void limit_slack(const struct units *units, const struct unit_order *order, uint32_t index,
                        struct unit_timing *timings)
{
    const struct unit *unit = &units->list.items[index];
    const struct unit_timing *timing = &timings[index];

    for (size_t i = 0; i < unit->after_count; i++) {
        struct unit_timing *earlier = &timings[unit->after[i]];

        if (waited_for(units, order, index, unit->after[i]))
            earlier->slack = min_u64(earlier->slack,
                                     timings[timing->cause].ready - earlier->ready + timing->slack);
    }
}

struct unit_timing *time_units(const struct units *units, uint32_t goal, struct patterns *without)
{
    struct unit_order order = order_units(units, goal, EDGES_WAITED_FOR);
    struct unit_timing *timings = allocate(units->list.count, sizeof *timings);

    for (size_t i = 0; i < units->list.count; i++)
        timings[i].slack = SLACK_UNLIMITED;
    for (size_t i = 0; i < order.list.count; i++) {
        const struct span name = units->list.items[order.list.items[i]].name;

        time_unit(units, &order, order.list.items[i],
                  name.length > 0 && patterns_match(without, name.data), timings);
    }
    timings[goal].slack = 0;
    for (size_t i = order.list.count; i-- > 0;)
        limit_slack(units, &order, order.list.items[i], timings);
    free_order(&order);
    return timings;
}

bool find_ordering_cycle(const struct units *units, uint32_t goal, uint32_t cycle[2])
{
    struct unit_order order = order_units(units, goal, EDGES_ALL);

    cycle[0] = order.cycle[0];
    cycle[1] = order.cycle[1];
    free_order(&order);
    return order.has_cycle;
}
