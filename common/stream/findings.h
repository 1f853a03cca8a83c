/*
 * What a stage repaired, lost or left out, added up by kind so that each kind gets one warning.
 * A zeroed struct is an empty list.
 */
#ifndef UBT_STREAM_FINDINGS_H
#define UBT_STREAM_FINDINGS_H

#include "common/base/names.h"
#include "common/stream/format.h"

/* Each module defines the kinds that it finds; see struct finding for the texts. */
struct finding_kind {
    const char *key;
    enum severity severity;
    const char *what;
    const char *meaning;
};

struct findings {
    const char *subject; /* the file that warnings name, or NULL; the setter keeps it */
    ARRAY(struct finding) list;
    struct names keys; /* a key's id is its place in the list */
    struct pool texts;
};

/* Kinds that any source may find. */
extern const struct finding_kind FINDING_EMPTY;
extern const struct finding_kind FINDING_CUT_FILE;
extern const struct finding_kind FINDING_GARBLED_RECORDS;
extern const struct finding_kind FINDING_LOST_RECORDS;
extern const struct finding_kind FINDING_THROTTLES;
/*
 * A source counts its stack copies, and ubt-unwind replaces that finding with the other two. Only a
 * sink can tell that ubt-unwind was not run, so the sink gives the warning.
 */
extern const struct finding_kind FINDING_STACK_COPIES;
extern const struct finding_kind FINDING_LINK_REGISTERS;
extern const struct finding_kind FINDING_UNWOUND_STACKS;
extern const struct finding_kind FINDING_COMPLETE_STACKS;

/* Counts `count` more of a kind. Only the first `where` is kept; NULL stands for none. */
void findings_add(struct findings *findings, const struct finding_kind *kind, uint64_t count,
                  const char *where, ...) PRINTF_LIKE(4, 5);
/* The same, for a finding that was read. Copies its texts. */
void findings_merge(struct findings *findings, const struct finding *finding);
/* 0 if there is no such finding. */
uint64_t findings_count(const struct findings *findings, const char *key);
/* The first finding that is damage, or NULL. */
const struct finding *findings_damage(const struct findings *findings);
/* Removes the findings that have one of these keys. */
void findings_subtract(struct findings *findings, const struct names *keys);
/* Releases everything but the subject. */
void findings_clear(struct findings *findings);

/* Prints the finding according to its severity, and calls diag_flaw(). `subject` may be NULL. */
void finding_announce(const struct finding *finding, const char *subject);
/* Only tells diag_flaw(), for a finding that an earlier stage has announced. */
void finding_note_flaw(const struct finding *finding);

#endif
