/*
 * Logs the calls of code built with -finstrument-functions, and saves them as U-Boot's
 * `trace calls` does. It must not be instrumented itself. For one thread.
 */
#ifndef UBT_DEMO_RECORDER_H
#define UBT_DEMO_RECORDER_H

#include <stdbool.h>
#include <stdint.h>

/* Microseconds on the clock that stamps the calls. */
uint64_t recorder_now(void);

void recorder_start(void);
/* Stops recording. False, with errno set, if the log filled up or the file cannot be written. */
bool recorder_save(const char *path);

#endif
