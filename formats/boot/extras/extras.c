#include "formats/boot/extras/extras.h"

void boot_extras_take(struct boot_extras *extras, struct writer *writer,
                      const struct boot_line *line, struct span text)
{
    if (line->prefix.source != SOURCE_UNKNOWN) {
        suspend_log_take(&extras->suspends, line, text);
        return;
    }
    if (coreboot_begins_next(&extras->coreboot, text))
        extras->parts += coreboot_write(&extras->coreboot, writer, true);
    coreboot_take_line(&extras->coreboot, text);
    blame_take_line(&extras->blame, text);
}

static bool has_units(const struct boot *boot)
{
    for (size_t i = 0; boot && i < boot->steps.count; i++)
        if (boot->steps.items[i].kind == STEP_UNIT)
            return true;
    return false;
}

void boot_extras_write(struct boot_extras *extras, struct writer *writer, const struct boot *boot)
{
    extras->parts += coreboot_write(&extras->coreboot, writer, !boot);
    if (!has_units(boot))
        extras->parts += blame_write(&extras->blame, writer);
    blame_free(&extras->blame);
    extras->parts += suspend_log_write(&extras->suspends, writer, boot != NULL);
}
