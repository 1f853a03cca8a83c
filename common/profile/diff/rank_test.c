#include "common/profile/diff/rank_test.h"

#include "common/base/array.h"
#include "common/base/units.h"

enum {
    EXACT_RUNS_MAX = 50
};

/* U counts the pairs of an old and a new run in which the new is greater, and half of each tie. */
struct ranking {
    ARRAY(size_t) groups; /* how many runs have each distinct value, in rising order */
    uint64_t twice_u;
};

static size_t take_equal(struct run_values *values, uint64_t value)
{
    size_t taken = 0;

    for (; values->count > 0 && values->items[0] == value; taken++)
        *values = (struct run_values){values->items + 1, values->count - 1};
    return taken;
}

static struct ranking rank(struct run_values old, struct run_values new)
{
    struct ranking ranking = {0};

    for (uint64_t old_below = 0; old.count + new.count > 0;) {
        const uint64_t least = min_u64(old.count > 0 ? old.items[0] : UINT64_MAX,
                                       new.count > 0 ? new.items[0] : UINT64_MAX);
        const size_t old_equal = take_equal(&old, least);
        const size_t new_equal = take_equal(&new, least);

        ranking.twice_u += new_equal * (2 * old_below + old_equal);
        old_below += old_equal;
        array_push(&ranking.groups, old_equal + new_equal);
    }
    return ranking;
}

/*
 * `ways` has a row for each number of new runs among the `below` lowest, and in it the number of
 * arrangements that give each value of twice U. This adds a group of equal runs above those.
 */
static void add_group(uint64_t *ways, size_t width, size_t old_count, size_t new_count,
                      size_t below, size_t group)
{
    /* Downwards, so that each row is read before anything is added to it. */
    for (size_t row = (size_t)min_u64(below, new_count) + 1;
         row-- > 0 && below - row <= old_count;) {
        const size_t old_below = below - row;
        uint64_t choices = 1;

        for (size_t added = 1; added <= group && row + added <= new_count; added++) {
            const size_t step = added * (2 * old_below + group - added);

            choices = choices * (group - added + 1) / added;
            for (size_t u = 0; u <= 2 * row * old_below && u + step < width; u++)
                ways[(row + added) * width + u + step] += choices * ways[row * width + u];
        }
    }
}

static uint64_t exact_p(const struct ranking *ranking, size_t old_count, size_t new_count)
{
    const size_t width = 2 * old_count * new_count + 1;
    uint64_t *ways = allocate((new_count + 1) * width, sizeof *ways);
    uint64_t all = 0, up_to = 0, from = 0;

    ways[0] = 1;
    for (size_t i = 0, below = 0; i < ranking->groups.count; below += ranking->groups.items[i++])
        add_group(ways, width, old_count, new_count, below, ranking->groups.items[i]);
    for (size_t u = 0; u < width; u++) {
        const uint64_t count = ways[new_count * width + u];

        all += count;
        up_to += u <= ranking->twice_u ? count : 0;
        from += u >= ranking->twice_u ? count : 0;
    }
    free(ways);
    return min_u64(scale_u64(2 * min_u64(up_to, from), MILLION, all), MILLION);
}

/*
 * The chance that a standard normal variable's square exceeds `square`. libc alone has no erfc().
 */
static double normal_tails(double square)
{
    const double two_over_pi = 0.6366197723675814;
    double term = 1, series = 1, root = 1;

    if (square > 30)
        return 0;
    for (int k = 1; k < 100; k++) {
        term *= -square / (2 * k);
        series += term / (2 * k + 1);
        root = (root + square * two_over_pi / root) / 2;
    }
    return 1 - root * series;
}

/* U is close to normal, with less variance where there are ties. */
static uint64_t approximate_p(const struct ranking *ranking, size_t old_count, size_t new_count)
{
    const uint64_t pairs = (uint64_t)old_count * new_count;
    const double runs = (double)old_count + (double)new_count;
    const double offset = ((double)distance_u64(ranking->twice_u, pairs) - 1) / 2;
    double ties = 0;

    if (offset <= 0)
        return MILLION;
    for (size_t i = 0; i < ranking->groups.count; i++) {
        const double size = (double)ranking->groups.items[i];

        ties += size * size * size - size;
    }

    const double variance = (double)pairs / 12 * (runs + 1 - ties / (runs * (runs - 1)));

    return (uint64_t)(normal_tails(offset * offset / variance) * MILLION);
}

uint64_t rank_test(struct run_values old, struct run_values new)
{
    struct ranking ranking = rank(old, new);
    const uint64_t p = old.count + new.count <= EXACT_RUNS_MAX
                           ? exact_p(&ranking, old.count, new.count)
                           : approximate_p(&ranking, old.count, new.count);

    array_free(&ranking.groups);
    return p;
}

uint64_t rank_test_arrangements(size_t old_count, size_t new_count, uint64_t most)
{
    uint64_t arrangements = 1;

    for (size_t i = 1; i <= new_count && arrangements <= most; i++)
        arrangements = arrangements * (old_count + i) / i;
    return arrangements;
}

bool rank_test_can_tell(size_t old_count, size_t new_count, size_t tests)
{
    /* The two arrangements in which the sides do not overlap must be that rare. */
    const uint64_t needed = (uint64_t)tests * (2 * MILLION / SIGNIFICANCE_PPM);

    return rank_test_arrangements(old_count, new_count, needed) > needed;
}
