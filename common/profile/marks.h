/* What qualifies a figure of a profile. A zeroed struct qualifies nothing. */
#ifndef UBT_PROFILE_MARKS_H
#define UBT_PROFILE_MARKS_H

#include "common/base/array.h"
#include "common/stream/bounds.h"

struct marks {
    uint8_t bound;  /* why the total is only a lower bound */
    bool failed;    /* some call did */
    bool is_beside; /* all its calls ran beside the main call, and add no elapsed time */
};

/* Indexed by node, label or bucket. Indexes past its end have no marks. */
struct mark_list {
    ARRAY(struct marks) list;
};

static inline struct marks mark_list_get(const struct mark_list *marks, uint32_t id)
{
    return id < marks->list.count ? marks->list.items[id] : (struct marks){0};
}

/* Extends the list. The pointer is valid until the next call. */
static inline struct marks *mark_list_at(struct mark_list *marks, uint32_t id)
{
    array_extend(&marks->list, (size_t)id + 1);
    return &marks->list.items[id];
}

/* For a figure that gains a call with this outcome. */
static inline void marks_add(struct marks *marks, enum bound_cause bound, bool failed)
{
    marks->bound = (uint8_t)bound_combine(marks->bound, bound);
    marks->failed |= failed;
}

/* For a figure that gains the calls of another. Leaves `is_beside` as it is. */
static inline void marks_merge(struct marks *marks, struct marks other)
{
    marks_add(marks, other.bound, other.failed);
}

static inline bool marks_bound_or_failed(struct marks marks)
{
    return marks.bound != BOUND_NONE || marks.failed;
}

/* What goes before a figure for people. */
static inline const char *marks_prefix(struct marks marks)
{
    return marks.bound != BOUND_NONE ? "at least " : "";
}

#endif
