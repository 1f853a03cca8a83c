#include "formats/picture/timeline/states.h"

const struct state_look STATE_LOOKS[BOX_STATE_COUNT] = {
    [BOX_RUNNING] = {"running", "running", "[running]", 0x4fbf86},
    [BOX_RUNNABLE] = {"runnable", "waiting for a CPU", "[runnable]", 0xf58273},
    [BOX_SLEEPING] = {"sleeping", "sleeping", "[sleep]", 0xd3e0ef},
    [BOX_UNINTERRUPTIBLE] = {"uninterruptible", "I/O or uninterruptible", "[io]", 0x76aaf0},
    [BOX_BLOCKED] = {"blocked", "blocked", "[blocked]", 0xddd2bd},
};
