#include "formats/boot/read.h"

#include "common/base/diag.h"
#include "formats/boot/boot.h"
#include "formats/boot/recognise.h"

enum {
    /* Of a stash or a device tree. What follows, as in a dump of memory, is not looked at. */
    BLOB_SIZE_MAX = 8 << 20
};

static void read_boot(struct input *in, struct writer *writer, const struct read_options *options)
{
    struct boot boot = {0};
    bool found;

    if (stash_recognise(in)) {
        stash_read(&boot.bootstage, input_peek(in, BLOB_SIZE_MAX), in->name);
        found = boot_write(&boot, writer, options);
    } else if (device_tree_recognise(in)) {
        device_tree_read(&boot.bootstage, input_peek(in, BLOB_SIZE_MAX), in->name);
        found = boot_write(&boot, writer, options);
    } else {
        found = boot_read_log(&boot, in, writer, options) > 0;
    }

    const bool has_times = boot.clocks.has_times;

    boot_free(&boot);
    if (found)
        return;
    if (!has_times)
        fail("%s: found no boot to measure: the log has no times, and no md dump; capture it with "
             "host stamps (grabserial -t, tio -t), or boot with printk.time=1; see ubt-boot(7), or "
             "ubt-uboot(7) for U-Boot's function trace",
             in->name);
    if (options->mark_count > 0)
        fail("%s: found no boot, and no --mark matches a line that has a time; capture with host "
             "stamps (grabserial -t, tio -t), and see ubt-boot(7)",
             in->name);
    fail("%s: found no boot: no bootstage marks, no start of a kernel, no initcall and no unit; "
         "if this is the log of a system long up, save one after a boot; for "
         "other firmware give --mark; see ubt-boot(7)",
         in->name);
}

const struct reader BOOT_READER = {"boot", CONTENT_BOOT, read_boot};
