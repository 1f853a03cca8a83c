// The names and colours of a task's states, as in states.c.

export const STATE_RUNNING = 1;
export const STATE_RUNNABLE = 2;
export const COLOUR_ON_PATH = 0xfcc04a;
export const STATES = [
    { name: '', colour: 0 },
    { name: 'running', colour: 0x4fbf86 },
    { name: 'runnable', colour: 0xf58273 },
    { name: 'sleeping', colour: 0xd3e0ef },
    { name: 'uninterruptible', colour: 0x76aaf0 },
    { name: 'blocked', colour: 0xddd2bd },
];
