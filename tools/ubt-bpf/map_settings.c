#include "tools/ubt-bpf/map_settings.h"

#include "common/base/diag.h"
#include "common/base/units.h"
#include "common/io/output.h"

static bool is_listed(struct span word, const char *list)
{
    for (struct span rest = span_of(list); rest.length > 0;)
        if (span_equal(span_trim(span_take_until(&rest, ',')), word))
            return true;
    return false;
}

void map_settings_check(const struct bpf_entries *entries, const char *known)
{
    for (struct span rest = entries->settings; rest.length > 0;) {
        const struct span whole = span_take_until(&rest, ',');
        struct span value = whole;

        if (!is_listed(span_take_until(&value, '='), known) || value.length == 0)
            fail("%s %s,%.*s: expected SETTING=VALUE after the comma; the settings are %s",
                 entries->option, entries->name, SPAN_ARGS(whole), known);
    }
}

struct span map_setting(const struct bpf_entries *entries, const char *setting)
{
    struct span found = {0};

    for (struct span rest = entries->settings; rest.length > 0;) {
        struct span value = span_take_until(&rest, ',');

        if (span_is(span_take_until(&value, '='), setting))
            found = value;
    }
    return found;
}

struct span map_member_name(const struct field *field)
{
    struct span name = field->name;

    if (!span_take_prefix(&name, "key."))
        span_take_prefix(&name, "value.");
    return name;
}

uint32_t map_setting_field(const struct bpf_entries *entries, const char *setting, bool is_text)
{
    const struct span name = map_setting(entries, setting);
    struct output others = {0};

    if (name.length == 0)
        return NONE;
    for (uint32_t i = 0; i < entries->decoder.fields.count; i++) {
        const struct field *field = &entries->decoder.fields.items[i];

        if (is_text ? field->kind != FIELD_TEXT : !field_is_integer(field))
            continue;
        if (span_equal(field->name, name) || span_equal(map_member_name(field), name)) {
            output_free(&others);
            return i;
        }
        output_format(&others, "%s%.*s", others.used > 0 ? ", " : "; it has ",
                      SPAN_ARGS(field->name));
    }
    fail("%s %s,%s=%.*s: the map has no such %s%.*s", entries->option, entries->name, setting,
         SPAN_ARGS(name), is_text ? "text" : "integer", SPAN_ARGS(output_contents(&others)));
}

uint64_t map_unit_nanoseconds(struct span unit)
{
    char *one = format_string("1%.*s", SPAN_ARGS(unit));
    uint64_t nanoseconds = 0;
    const bool is_time =
        is_listed(unit, "ns, us, ms, s") && parse_duration(span_of(one), &nanoseconds);

    free(one);
    return is_time ? nanoseconds : 0;
}
