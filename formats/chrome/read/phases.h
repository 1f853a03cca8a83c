/* What each phase of trace event means, as records on tracks. */
#ifndef UBT_CHROME_READ_PHASES_H
#define UBT_CHROME_READ_PHASES_H

#include "formats/chrome/read/event.h"

/* For samples that a V8 profile gives no node or no time. */
extern const struct finding_kind FINDING_UNUSABLE_V8_SAMPLES;

struct chrome_phases;

/* `is_own` says that ubt-chrome wrote the file, so that its categories and marks have meaning. */
struct chrome_phases *chrome_phases_new(struct track_log *log, struct findings *findings,
                                        bool is_own);
/* `offset` is where the event ends in the file. */
void chrome_phases_add(struct chrome_phases *phases, const struct chrome_event *event,
                       uint64_t offset);
/* Adds what was held back, names the tracks, and releases `phases`. */
void chrome_phases_finish(struct chrome_phases *phases);

#endif
