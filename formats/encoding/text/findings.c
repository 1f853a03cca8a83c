#include "formats/encoding/text/findings.h"

const struct finding_kind TEXT_FOREIGN_LINES = {
    "foreign_lines", SEVERITY_DAMAGE, "lines that are not part of the trace",
    "they were skipped; if they are damaged records, counts are too low"};

const struct finding_kind TEXT_LATE_LINES = {"late_events", SEVERITY_DAMAGE,
                                             "events out of time order",
                                             "each was given the time of the event before it"};
