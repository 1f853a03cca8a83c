/*
 * Nests probes in the step that ran them. A probe has only a closing line, so an inner probe is
 * seen before the outer one. A probe that cannot be nested is left without a parent.
 */
#ifndef UBT_BOOT_STEPS_PROBES_H
#define UBT_BOOT_STEPS_PROBES_H

#include "formats/boot/boot.h"

/* Adds a probe to `parent`, which must still be open. */
void probes_adopt(struct boot *boot, uint32_t parent, uint32_t probe);
/*
 * Called when `parent` has ended, to make it cover its probes. If its duration `is_known`, it is
 * moved later; otherwise it is extended.
 */
void probes_settle(struct boot *boot, uint32_t parent, bool is_known);

#endif
