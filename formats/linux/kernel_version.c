#include "formats/linux/kernel_version.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "formats/linux/kernel_file.h"

static uint32_t parse_version(const char *text)
{
    uint32_t version = 0;

    /* A package's version may start with an epoch, as in 1:6.6.31. */
    if (text[strcspn(text, ":.")] == ':')
        text = strchr(text, ':') + 1;
    for (int i = 0; i < 3; i++) {
        char *end;

        version = version << 8 | (uint32_t)min_u64(strtoul(text, &end, 10), UINT8_MAX);
        text = *end == '.' ? end + 1 : "";
    }
    return version;
}

/* Debian and Ubuntu put a third number of their own in the release, and the true one elsewhere. */
uint32_t kernel_version_from(const char *release, const char *version, const char *signature)
{
    const char *debian = strstr(version, "Debian ");
    const char *ubuntu = signature ? strrchr(signature, ' ') : NULL;
    const uint32_t released = parse_version(release);
    const uint32_t packaged = parse_version(ubuntu ? ubuntu : debian ? strchr(debian, ' ') : "");

    return packaged >> 8 == released >> 8 ? packaged : released;
}

uint32_t kernel_version_running(void)
{
    struct utsname system = {0};
    char *signature = kernel_file_line("/proc/version_signature");

    uname(&system);

    const uint32_t version = kernel_version_from(system.release, system.version, signature);

    free(signature);
    return version;
}
