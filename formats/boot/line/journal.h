/* The journal: its text forms with dates, which syslog files share, its JSON and its export. */
#ifndef UBT_BOOT_LINE_JOURNAL_H
#define UBT_BOOT_LINE_JOURNAL_H

#include "common/io/input.h"
#include "common/stream/findings.h"
#include "formats/boot/line/prefix.h"

/*
 * Takes "DATE TIME HOST kernel:" off a line, with the date in any language. Another speaker's tag
 * stays in the text. Takes nothing if it returns false.
 */
bool journal_take_prefix(struct journal_state *state, struct span *text, struct prefix *prefix);

struct journal_entries;

/* NULL unless the input is the journal's JSON or export. The caller keeps `in` and `findings`. */
struct journal_entries *journal_entries_open(struct input *in, struct findings *findings);
/* An entry as `journalctl -o short-monotonic` shows it. `text` is valid until the next call. */
bool journal_entries_next(struct journal_entries *entries, struct prefix *prefix,
                          struct span *text);
/* Accepts NULL. */
void journal_entries_close(struct journal_entries *entries);

#endif
