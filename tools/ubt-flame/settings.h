/* ubt-flame's command line. */
#ifndef UBT_FLAME_SETTINGS_H
#define UBT_FLAME_SETTINGS_H

#include "common/tool/profile_options.h"
#include "common/tool/tool.h"
#include "formats/picture/flame/flame.h"

struct flame_settings {
    struct flame_style style;
    struct profile_options profile;
    enum profile_format format;
    struct flame_unit unit;           /* of folded counts */
    const struct given_option *total; /* or NULL; what it means depends on the input */
    bool has_one_count;
};

extern const struct option_spec FLAME_OPTIONS[];

struct flame_settings settings_take(struct tool *tool);
/* What --total stands for among weights of that unit. */
uint64_t settings_total(const struct flame_settings *settings, const struct flame_unit *unit);

#endif
