#include "formats/linux/kernel_version.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "formats/encoding/text/scan.h"
#include "formats/linux/kernel_file.h"

bool kernel_version_parse(struct span release, uint32_t *version)
{
    uint64_t major, minor, patch = 0;

    if (!scan_digits(&release, &major) || !scan_char(&release, '.') ||
        !scan_digits(&release, &minor))
        return false;
    if (scan_char(&release, '.'))
        scan_digits(&release, &patch);
    *version = (uint32_t)(LINUX_VERSION(min_u64(major, UINT8_MAX), min_u64(minor, UINT8_MAX)) |
                          min_u64(patch, UINT8_MAX));
    return true;
}

/* 0 if it is none. A package's version may start with an epoch, as in 1:6.6.31. */
static uint32_t parse_version(const char *text)
{
    uint32_t version = 0;

    if (text[strcspn(text, ":.")] == ':')
        text = strchr(text, ':') + 1;
    kernel_version_parse(span_trim(span_of(text)), &version);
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
