#include "formats/picture/timeline/states.h"

const struct state_look STATE_LOOKS[BOX_STATE_COUNT] = {
    [BOX_RUNNING] = {"running", "running", STATE_RUNNING, 0x4fbf86},
    [BOX_RUNNABLE] = {"runnable", "waiting for a CPU", STATE_RUNNABLE, 0xf58273},
    [BOX_SLEEPING] = {"sleeping", "sleeping", STATE_SLEEP, 0xd3e0ef},
    [BOX_UNINTERRUPTIBLE] = {"uninterruptible", "I/O or uninterruptible", STATE_IO, 0x76aaf0},
    [BOX_BLOCKED] = {"blocked", "blocked", STATE_BLOCKED, 0xddd2bd},
};
