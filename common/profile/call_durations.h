/* The durations of the calls of each label of a profile, for their percentiles. */
#ifndef UBT_PROFILE_CALL_DURATIONS_H
#define UBT_PROFILE_CALL_DURATIONS_H

#include "common/profile/histogram.h"
#include "common/profile/profile.h"

struct call_durations;

/* The profile must outlive it. */
struct call_durations *call_durations_new(struct profile *profile);
/* In place of profile_calls() and profile_call_bytes(): these add to the profile too. */
void call_durations_add(struct call_durations *durations, struct call_run *run);
void call_durations_add_bytes(struct call_durations *durations, struct call_bytes *bytes);
/* Empty for a label without calls. */
const struct histogram *call_durations_of(const struct call_durations *durations, uint32_t label);
/* Accepts NULL. */
void call_durations_free(struct call_durations *durations);

#endif
