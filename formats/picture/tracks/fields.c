#include "formats/picture/tracks/fields.h"

/* All ones in an infinity or a NaN. */
#define EXPONENT_BITS (UINT64_C(0x7ff) << 52)

static bool is_one_of(struct span name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_is(name, names[i]))
            return true;
    return false;
}

const char *viewer_argument_prefix(struct span name)
{
    static const char *const reserved[] = {"repaired", "entry", "exit", "lower_bound", "failed"};

    return is_one_of(name, reserved, COUNT_OF(reserved)) ? "arg_" : "";
}

const char *viewer_field_prefix(struct span name)
{
    static const char *const reserved[] = {"cpu", "weight", "stack", "repaired"};

    return is_one_of(name, reserved, COUNT_OF(reserved)) ? "field_" : "";
}

bool viewer_is_number(uint32_t kind, struct value value)
{
    if (kind == FIELD_REAL)
        return (value.number & EXPONENT_BITS) != EXPONENT_BITS;
    return kind == FIELD_UNSIGNED || kind == FIELD_SIGNED;
}
