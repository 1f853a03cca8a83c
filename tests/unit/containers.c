/* The array, map, names and heap, each against a plain model. */
#include "common/base/heap.h"
#include "common/base/names.h"
#include "tests/unit/check.h"

enum {
    KEYS = 50000
};

static void test_array(void)
{
    ARRAY(size_t) array = {0};

    for (size_t i = 0; i < 1000; i++)
        array_push(&array, i + 1);
    array.count = 500;
    array_extend(&array, 3000);
    array_extend(&array, 10);
    CHECK(array.count == 3000);
    for (size_t i = 0; i < array.count; i++)
        CHECK(array.items[i] == (i < 500 ? i + 1 : 0));
    array_free(&array);
}

static void test_map(void)
{
    static uint32_t model[KEYS];
    struct map map = {0};
    size_t count = 0;

    memset(model, 0xff, sizeof model);
    for (uint32_t value = 0; value < 2 * KEYS; value++) {
        const size_t index = random_below(KEYS);
        const uint64_t key = (uint64_t)index << 44;

        CHECK(map_get(&map, key) == model[index]);
        count += model[index] == NONE;
        map_put(&map, key, model[index] = value);
    }
    CHECK(map.count == count);
    map_free(&map);
    CHECK(map_get(&map, 0) == NONE);
}

/* Texts of zeros differ only in their length. */
static void test_names(void)
{
    static const char zeros[1000];
    struct names names = {0};
    const char *first = names_text(&names, names_intern(&names, span_of("first"))).data;

    for (uint32_t i = 0; i < sizeof zeros; i++) {
        CHECK(names_find(&names, (struct span){zeros, i}) == NONE);
        CHECK(names_intern(&names, (struct span){zeros, i}) == i + 1);
    }
    for (uint32_t i = 0; i < sizeof zeros; i++) {
        CHECK(names_intern(&names, (struct span){zeros, i}) == i + 1);
        CHECK(names_text(&names, i + 1).length == i);
    }
    CHECK(names_text(&names, 0).data == first && strcmp(first, "first") == 0);
    names_free(&names);
}

static void test_heap(void)
{
    uint64_t model[200]; /* the key of each value, or UINT64_MAX once it is popped */
    struct heap heap = {0};

    for (size_t i = 0; i < COUNT_OF(model); i++)
        heap_push(&heap, model[i] = random_below(50), i);
    for (size_t left = COUNT_OF(model); left > 0;) {
        size_t least = 0;

        for (size_t i = 0; i < COUNT_OF(model); i++)
            least = model[i] < model[least] ? i : least;
        CHECK(heap_top(&heap).value == least && heap_top(&heap).key == model[least]);
        if (random_below(4) > 0) {
            heap_rekey_top(&heap, model[least] = random_below(50));
        } else {
            heap_pop(&heap);
            model[least] = UINT64_MAX;
            left--;
        }
    }
    CHECK(heap_is_empty(&heap));
    heap_free(&heap);
}

int main(void)
{
    test_array();
    test_map();
    test_names();
    test_heap();
    return 0;
}
