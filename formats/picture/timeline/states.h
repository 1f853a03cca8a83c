/* The names and colours of a task's states. */
#ifndef UBT_PICTURE_TIMELINE_STATES_H
#define UBT_PICTURE_TIMELINE_STATES_H

#include "common/stream/step_names.h"
#include "formats/picture/timeline/lane.h"

enum {
    COLOUR_ON_PATH = 0xfcc04a
};

struct state_look {
    const char *name;
    const char *caption;  /* in the legend */
    enum time_state step; /* in a critical path */
    uint32_t colour;
};

extern const struct state_look STATE_LOOKS[BOX_STATE_COUNT];

#endif
