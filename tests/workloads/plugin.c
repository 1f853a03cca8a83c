/* A library for app.c to load. */
#include "tests/workloads/spin.h"

void plugin_run(void);

static void in_plugin(void)
{
    SPIN();
}

void plugin_run(void)
{
    in_plugin();
}
