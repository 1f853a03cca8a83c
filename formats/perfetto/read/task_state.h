/* Finds how prev_state is encoded, from the kernel that a trace names. */
#ifndef UBT_PERFETTO_READ_TASK_STATE_H
#define UBT_PERFETTO_READ_TASK_STATE_H

#include "common/base/span.h"
#include "common/schedule/task_state.h"

/* Takes a SystemInfo, and sets `encoding` if that names a release of Linux. False if malformed. */
bool task_state_take_system(enum state_encoding *encoding, struct span message);

#endif
