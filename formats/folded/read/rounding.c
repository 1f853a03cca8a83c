#include "formats/folded/read/rounding.h"

#include "common/base/diag.h"
#include "common/base/units.h"

uint64_t folded_unit(const struct measure *measure, uint64_t asked)
{
    if (asked != 0 && measure_is_time(measure))
        return asked;
    return measure->kind == MEASURE_CALLS ? 1000 : 1;
}

uint64_t folded_round(struct folded_rounding *rounding, uint64_t weight)
{
    const uint64_t rounded = scale_u64(weight, 1, rounding->unit);

    rounding->printed += rounded;
    if (rounded == 0)
        rounding->dropped += weight;
    return rounded;
}

void folded_warn_of_rounding(const struct folded_rounding *rounding, uint64_t total,
                             const char *subject)
{
    const uint64_t error = distance_u64(scale_u64(rounding->printed, rounding->unit, 1), total);
    const uint64_t lost = max_u64(rounding->dropped, error);

    if (lost > total / 100)
        diag_warn("%s%srounding to microseconds lost %s of the time; use --unit ns",
                  subject ? subject : "", subject ? ": " : "", format_share(lost, total).text);
}
