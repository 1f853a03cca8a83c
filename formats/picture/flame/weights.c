#include "formats/picture/flame/weights.h"

#include "common/base/units.h"

void flame_put_weight(struct output *out, const struct flame_unit *unit, uint64_t weight)
{
    uint64_t fraction = weight % unit->divisor;

    if (unit->nanoseconds > 0) {
        output_text(out, format_duration(scale_u64(weight, unit->nanoseconds, unit->divisor)).text);
        return;
    }
    output_text(out, format_count(weight / unit->divisor).text);
    if (fraction > 0)
        output_char(out, '.');
    for (; fraction > 0; fraction = fraction * 10 % unit->divisor)
        output_decimal(out, fraction * 10 / unit->divisor);
    if (unit->name) {
        output_char(out, ' ');
        output_escaped(out, span_of(unit->name), ESCAPE_XML);
    }
}

void flame_put_change(struct output *out, const struct flame_unit *unit, uint64_t from, uint64_t to)
{
    if (from != to)
        output_char(out, to > from ? '+' : '-');
    flame_put_weight(out, unit, distance_u64(from, to));
}
