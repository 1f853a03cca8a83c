#include "formats/ftrace/read/options.h"

#include "common/base/diag.h"
#include "formats/linux/tracepoint/format_text.h"

enum {
    LAST_BOOT_SIZE_MAX = 256 << 10 /* a line for each module */
};

/* Decimal or 0x hexadecimal, with any sign, in two's complement; 0 if it is no number. */
static uint64_t number_in(struct span text)
{
    const bool negative = span_take_prefix(&text, "-");
    uint64_t value = 0;

    if (!span_to_number(text, &value))
        return 0;
    return negative ? 0 - value : value;
}

static struct dat_instance_options *options_of(struct dat_file *file, struct span name)
{
    const uint32_t id = names_intern(&file->instance_names, name);

    if (id == DAT_INSTANCES_MAX)
        dat_refuse_instances(file);
    array_extend(&file->instance_options, (size_t)id + 1);
    return &file->instance_options.items[id];
}

/* The top instance's statistics come first. Any other's follow an option that names it. */
static void take_statistics(struct dat_file *file, struct span text)
{
    const struct span name = format_text_line(text, "Buffer:");
    const struct span number = format_text_line(text, "CPU:");
    const uint64_t dropped = number_in(format_text_line(text, "dropped events:"));
    const struct dat_cpu cpu = {.number = (uint32_t)number_in(number),
                                .overwritten = number_in(format_text_line(text, "overrun:")),
                                .has_dropped = dropped > 0};

    if (name.length > 0)
        file->statistics_of = pool_copy(&file->texts, name);
    /* These two kinds of loss are only in the statistics; no page is flagged for them. */
    findings_add(file->findings, &DAT_LOST_EVENTS,
                 add_saturating(dropped, number_in(format_text_line(text, "commit overrun:"))),
                 "first on CPU %.*s", SPAN_ARGS(number));
    if (number.length == 0 || (cpu.overwritten == 0 && !cpu.has_dropped))
        return;

    struct dat_instance_options *options = options_of(file, file->statistics_of);

    if (options->full_cpus.count == DAT_CPU_COUNT_MAX)
        fail("%s: has statistics for more CPUs than the limit of %d; the file is damaged",
             file->in->name, DAT_CPU_COUNT_MAX);
    array_push(&options->full_cpus, cpu);
}

/* The instance's name, a colon, and the text. */
static void take_last_boot(struct dat_file *file, struct span text)
{
    const struct span name = span_take_until(&text, ':');

    if (text.length > LAST_BOOT_SIZE_MAX)
        fail("%s: its last_boot_info is larger than the limit of 256 KiB; the file is damaged",
             file->in->name);
    if (!span_starts_with(text, "# Current"))
        options_of(file, name)->last_boot = pool_copy(&file->texts, text);
}

/* Like trace-cmd report, this ignores the option's third number. */
static void take_scale(struct dat_file *file, struct cursor body)
{
    const uint32_t multiplier = cursor_u32(&body);
    const uint32_t shift = cursor_u32(&body);

    if (body.overrun || shift > 32)
        fail("%s: its TSC2NSEC option is damaged, so no time in it can be trusted", file->in->name);
    file->timing.multiplier = multiplier;
    file->timing.shift = shift;
}

void dat_take_option(struct dat_file *file, uint32_t id, struct span body)
{
    const struct span text = span_until_nul(body);
    struct cursor numbers = cursor_over(body, file->big_endian);

    switch (id) {
    case DAT_OPTION_DATE:
        file->timing.offset += number_in(span_trim(text)) * 1000;
        break;
    case DAT_OPTION_OFFSET:
        file->timing.offset += number_in(span_trim(text));
        break;
    case DAT_OPTION_TSC2NSEC:
        take_scale(file, numbers);
        break;
    case DAT_OPTION_TRACECLOCK:
        file->clock = dat_chosen_clock(file, text);
        break;
    case DAT_OPTION_CPUCOUNT:
        file->cpu_count = cursor_u32(&numbers);
        break;
    case DAT_OPTION_UNAME:
        file->uname = pool_copy(&file->texts, text);
        break;
    case DAT_OPTION_CPUSTAT:
        take_statistics(file, text);
        break;
    case DAT_OPTION_LAST_BOOT_INFO:
        take_last_boot(file, text);
        break;
    default:
        break;
    }
}

void dat_apply_statistics(const struct dat_file *file, struct dat_instance *instance)
{
    const uint32_t id = names_find(&file->instance_names, instance->name);
    struct map places = {0};

    if (id == NONE)
        return;

    const struct dat_instance_options *options = &file->instance_options.items[id];

    for (uint32_t i = 0; i < instance->cpus.count; i++)
        map_put(&places, instance->cpus.items[i].number, i);
    for (size_t i = 0; i < options->full_cpus.count; i++) {
        const struct dat_cpu *full = &options->full_cpus.items[i];
        const uint32_t place = map_get(&places, full->number);

        /* If the CPU that lost events is not known, add one without data to carry the loss. */
        if (place == NONE || instance->renumbered) {
            array_push(&instance->cpus, *full);
        } else {
            instance->cpus.items[place].overwritten = full->overwritten;
            instance->cpus.items[place].has_dropped = full->has_dropped;
        }
    }
    map_free(&places);
}

struct span dat_last_boot(const struct dat_file *file, const struct dat_instance *instance)
{
    const uint32_t id = names_find(&file->instance_names, instance->name);

    if (id != NONE && file->instance_options.items[id].last_boot.length > 0)
        return file->instance_options.items[id].last_boot;
    /* A file's only instance may have lost its name, as when the file is cut. */
    for (size_t i = 0; i < file->instance_options.count && file->instances.count == 1; i++)
        if (file->instance_options.items[i].last_boot.length > 0)
            return file->instance_options.items[i].last_boot;
    return span_of(NULL);
}
