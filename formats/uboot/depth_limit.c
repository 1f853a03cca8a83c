/*
 * A function just above the depth limit appears as a run of entries, its own and then its callees',
 * followed by its own exit. A single longjmp can look the same, so the first such exit gives only a
 * guess, which holds until a call at that level is seen to return.
 */
#include "formats/uboot/depth_limit.h"

#include "common/base/array.h"
#include "common/stream/format.h"

enum {
    RECORDS_PER_READ = 256,
    CONFIRMATIONS = 64,
};

struct limit_search {
    ARRAY(uint64_t) run; /* the entries since the last exit; only the first DEPTH_MAX */
    uint64_t last_entry;
    int64_t run_length;
    int64_t level;   /* at the start of the run */
    int64_t deepest; /* the deepest level that a call has returned from */
    int64_t guess;
    int64_t skipped;        /* entries that the guess has taken to have no exits */
    unsigned confirmations; /* 0 while there is no guess */
};

/* The place in the run of the frame that an exit belongs to, if the guess is right, or -1. */
static int64_t place_by_guess(const struct limit_search *search)
{
    const int64_t place = search->guess - 1 - search->level;

    return search->confirmations > 0 && place >= 0 && place < search->run_length - 1 &&
                   place < (int64_t)search->run.count
               ? place
               : -1;
}

static void take_exit(struct limit_search *search, uint64_t call)
{
    int64_t place = place_by_guess(search);

    if (place >= 0 && search->run.items[place] == call) {
        search->confirmations++;
        search->skipped += search->run_length - 1 - place;
        search->level += place;
        return;
    }
    if (place >= 0 && search->last_entry == call) {
        search->confirmations = 0;
        search->level += search->skipped;
    }
    for (place = 0; search->confirmations == 0 && search->last_entry != call &&
                    place < (int64_t)search->run.count;
         place++) {
        if (search->run.items[place] == call && search->level + place >= search->deepest) {
            search->confirmations = 1;
            search->skipped = search->run_length - 1 - place;
            search->level += place;
            search->guess = search->level + 1;
            return;
        }
    }
    search->level += search->run_length - 1;
    if (search->run_length > 0 && search->last_entry == call && search->level > search->deepest)
        search->deepest = search->level;
}

static void take_call(struct limit_search *search, struct uboot_call call)
{
    const uint64_t key = pair_key(call.function, call.caller);

    if (call.kind == UBOOT_ENTER) {
        if (search->run.count < DEPTH_MAX)
            array_push(&search->run, key);
        search->last_entry = key;
        search->run_length++;
    } else if (call.kind == UBOOT_EXIT && !uboot_call_is_zero(call)) {
        take_exit(search, key);
        search->run.count = 0;
        search->run_length = 0;
    }
}

static void scan(struct limit_search *search, const struct input *in, bool big_endian,
                 uint64_t count)
{
    uint8_t records[RECORDS_PER_READ * UBOOT_CALL_SIZE];

    for (uint64_t offset = input_offset(in); count > 0; offset += sizeof records) {
        const size_t wanted = (size_t)min_u64(count, RECORDS_PER_READ);
        const size_t got =
            input_read_at(in, offset, records, wanted * UBOOT_CALL_SIZE) / UBOOT_CALL_SIZE;

        for (size_t i = 0; i < got; i++) {
            const struct uboot_call call = uboot_call_at(records + i * UBOOT_CALL_SIZE, big_endian);

            if (call.kind == UBOOT_TEXT_BASE || search->confirmations == CONFIRMATIONS)
                return;
            take_call(search, call);
        }
        count = got < wanted ? 0 : count - got;
    }
}

void depth_limit_learn(struct depth_limit *limit, const struct input *in,
                       const struct uboot_layout *layout, uint64_t count)
{
    struct limit_search search = {.level = limit->level, .deepest = INT64_MIN};

    if (limit->sought)
        return;
    scan(&search, in, layout->big_endian, count);
    limit->sought = true;
    limit->known = search.confirmations > 0;
    limit->limit = search.guess;
    array_free(&search.run);
}
