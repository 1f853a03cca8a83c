/*
 * How systemd names a unit in a message: "a.service - Description", "a.service" or "Description".
 * On a console, an ellipsis replaces the middle of a line that is too long.
 */
#ifndef UBT_BOOT_MESSAGE_UNIT_NAME_H
#define UBT_BOOT_MESSAGE_UNIT_NAME_H

#include "common/io/output.h"

struct unit_name {
    struct span id;         /* "a.service", or empty */
    struct span head, tail; /* before and after the ellipsis; each is the whole if there is none */
    bool is_cut;
};

struct unit_name unit_name_of(struct span text);
/* Whether two names, of which one or both are cut, agree in all that they show. */
bool unit_names_agree(const struct unit_name *a, const struct unit_name *b);
/*
 * What is the same in each whole name of a unit: its id, or its description. A device's path gives
 * its id, which is kept in `buffer`. Empty if the name is cut and shows no id.
 */
struct span unit_name_key(const struct unit_name *name, struct output *buffer);

static inline bool unit_name_is(const struct unit_name *name, const char *id,
                                const char *description)
{
    return span_is(name->id, id) || (!name->is_cut && span_is(name->head, description));
}

#endif
