/* The settings after a map's name, as in --map info,unit=us, and the fields that they name. */
#ifndef UBT_TOOL_BPF_MAP_SETTINGS_H
#define UBT_TOOL_BPF_MAP_SETTINGS_H

#include "tools/ubt-bpf/entries.h"

/* Fails unless each is SETTING=VALUE, with a setting in `known`, whose words have ", " between. */
void map_settings_check(const struct bpf_entries *entries, const char *known);
/* Empty if it is not given. */
struct span map_setting(const struct bpf_entries *entries, const char *setting);
/* The field that it names, in full or as a member, or NONE if it is not given. */
uint32_t map_setting_field(const struct bpf_entries *entries, const char *setting, bool is_text);
/* The nanoseconds in "ns", "us", "ms" or "s"; 0 for any other unit. */
uint64_t map_unit_nanoseconds(struct span unit);

/* A field's name without "key." or "value.". */
struct span map_member_name(const struct field *field);

static inline bool field_is_integer(const struct field *field)
{
    return field->kind == FIELD_UNSIGNED || field->kind == FIELD_SIGNED;
}

static inline bool field_is_in_key(const struct field *field)
{
    return span_starts_with(field->name, "key");
}

#endif
