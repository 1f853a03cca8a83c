/* Functions, a tracepoint and a type that only the modules watchdog and softdog have. */
#include "tests/bpf/helpers.h"

struct watchdog_device {
    uint32_t max_timeout, timeout;
} RELOCATED;

struct {
    uint32_t entries, exits, typed, raw, timeout, max_timeout;
} pings;

SECTION("fentry/softdog_ping") int on_entry(const struct watchdog_device *const *arguments)
{
    pings.entries++;
    pings.timeout = arguments[0]->timeout;
    return 0;
}

SECTION("fexit/softdog_ping") int on_exit(void)
{
    pings.exits++;
    return 0;
}

SECTION("tp_btf/watchdog_start") int typed(const struct watchdog_device *const *arguments)
{
    const struct watchdog_device *device = arguments[0];

    pings.typed++;
    pings.max_timeout = device ? device->max_timeout : 0;
    return 0;
}

SECTION("raw_tp/watchdog_start") int raw(void)
{
    pings.raw++;
    return 0;
}
