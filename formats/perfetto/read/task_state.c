#include "formats/perfetto/read/task_state.h"

#include "formats/encoding/protobuf/read.h"

enum {
    SYSTEM_UTSNAME = 1,
    UTSNAME_RELEASE = 3,
};

static bool take_number(struct span *text, uint64_t *number)
{
    size_t digits = 0;

    while (digits < text->length && text->data[digits] >= '0' && text->data[digits] <= '9')
        digits++;

    const struct span word = span_of_bytes(text->data, digits);

    *text = span_after(*text, digits);
    return span_to_decimal(word, number);
}

bool task_state_take_system(enum state_encoding *encoding, struct span message)
{
    struct protobuf_field system[SYSTEM_UTSNAME + 1], utsname[UTSNAME_RELEASE + 1];
    uint64_t major, minor;

    if (!protobuf_gather(message, system, COUNT_OF(system)) ||
        !protobuf_gather(system[SYSTEM_UTSNAME].bytes, utsname, COUNT_OF(utsname)))
        return false;

    struct span release = utsname[UTSNAME_RELEASE].bytes;

    if (release.length == 0 || !take_number(&release, &major) || !span_take_prefix(&release, ".") ||
        !take_number(&release, &minor))
        return true;
    if (major < 3 || (major == 3 && minor < 9))
        *encoding = STATES_BEFORE_3_9;
    else if (major < 4 || (major == 4 && minor < 14))
        *encoding = STATES_BEFORE_4_14;
    else
        *encoding = STATES_REPORTED;
    return true;
}
