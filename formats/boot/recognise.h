/* Recognises boot logs, bootstage stashes and device trees by their content. */
#ifndef UBT_BOOT_RECOGNISE_H
#define UBT_BOOT_RECOGNISE_H

#include "common/io/input.h"

#define STASH_MAGIC UINT32_C(0xb00757a3)

enum boot_evidence {
    EVIDENCE_NONE,
    EVIDENCE_OF_CONSOLE, /* a banner or the like, and nothing more */
    EVIDENCE_OF_BOOT,
};

/* None of these consumes any input. */
bool stash_recognise(struct input *in);
bool device_tree_recognise(struct input *in);
/* A quick test for the banner of a loader or a kernel among the first lines. */
bool boot_log_has_banner(struct input *in);
enum boot_evidence boot_log_evidence(struct input *in);

#endif
