#include "formats/boot/steps/probes.h"

enum {
    NESTING_MAX = 32
};

/* Children are linked newest first until probes_settle(), which reverses the list. */
static void reverse_children(struct boot_step *steps, uint32_t parent)
{
    uint32_t reversed = NONE;

    for (uint32_t child = steps[parent].first_child, next; child != NONE; child = next) {
        next = steps[child].next_sibling;
        steps[child].next_sibling = reversed;
        steps[child].parent = parent;
        reversed = child;
    }
    steps[parent].first_child = reversed;
}

void probes_adopt(struct boot *boot, uint32_t parent, uint32_t probe)
{
    struct boot_step *steps = boot->steps.items;
    uint32_t earlier = steps[parent].first_child, last_inner = NONE;
    uint8_t height = 0;

    for (; earlier != NONE && steps[earlier].start >= steps[probe].start;
         earlier = steps[earlier].next_sibling) {
        if (steps[earlier].end > steps[probe].end || steps[earlier].height == NESTING_MAX)
            return;
        height = (uint8_t)max_u64(height, steps[earlier].height + 1U);
        last_inner = earlier;
    }
    if (earlier != NONE && steps[earlier].end > steps[probe].start)
        return;
    if (last_inner != NONE) {
        steps[probe].first_child = steps[parent].first_child;
        steps[last_inner].next_sibling = NONE;
        reverse_children(steps, probe);
    }
    steps[probe].height = height;
    steps[probe].parent = parent;
    steps[probe].next_sibling = earlier;
    steps[parent].first_child = probe;
}

void probes_settle(struct boot *boot, uint32_t parent, bool is_known)
{
    struct boot_step *steps = boot->steps.items;
    struct boot_step *step = &steps[parent];

    if (step->first_child == NONE)
        return;

    const int64_t excess = later_of(0, steps[step->first_child].end - step->end);

    step->end += excess;
    step->start += is_known ? excess : 0;
    reverse_children(steps, parent);
    while (step->first_child != NONE && steps[step->first_child].start < step->start) {
        struct boot_step *outside = &steps[step->first_child];

        step->first_child = outside->next_sibling;
        outside->parent = outside->next_sibling = NONE;
    }
}
