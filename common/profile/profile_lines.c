#include "common/profile/profile_lines.h"

#include "common/io/output.h"
#include "common/profile/profile_threads.h"

static uint32_t label_of(struct profile *profile, struct labelled_line place)
{
    struct trace *trace = &profile->trace;
    struct output text = {0};

    output_span(&text, trace_label(trace, place.function));
    /* No function's name has a NUL. What follows it makes labels sort by file and line. */
    output_char(&text, '\0');
    output_span(&text, trace_label(trace, place.line.file));
    output_format(&text, " %10" PRIu32, place.line.number);
    if (place.caller != NONE)
        output_span(&text, trace_label(trace, place.caller));

    const uint32_t label = names_intern(&trace->labels, output_contents(&text));

    output_free(&text);
    array_extend(&profile->lines, (size_t)label + 1);
    profile->lines.items[label] = place;
    return label;
}

uint32_t profile_line_label(struct profile *profile, uint32_t function, uint32_t frame)
{
    const struct source_line line = trace_frame_line(&profile->trace, frame);

    if (line.number == 0)
        return function;
    array_extend(&profile->frame_labels, (size_t)frame + 1);
    if (profile->frame_labels.items[frame] == 0)
        profile->frame_labels.items[frame] =
            label_of(profile, (struct labelled_line){function, line, NONE}) + 1;
    return profile->frame_labels.items[frame] - 1;
}

static uint32_t module_label(struct trace *trace, uint32_t module)
{
    struct output text = {0};

    output_char(&text, '[');
    output_span(&text, module == NONE ? span_of("unknown")
                                      : module_short_name(&trace->part.modules.items[module]));
    output_char(&text, ']');

    const uint32_t label = names_intern(&trace->labels, output_contents(&text));

    output_free(&text);
    return label;
}

uint32_t profile_file_label(struct profile *profile, uint32_t frame)
{
    struct trace *trace = &profile->trace;
    const struct source_line line = trace_frame_line(trace, frame);

    if (line.number > 0)
        return line.file;
    array_extend(&profile->frame_labels, (size_t)frame + 1);
    if (profile->frame_labels.items[frame] == 0)
        profile->frame_labels.items[frame] =
            module_label(trace, trace->part.frames.items[frame].module) + 1;
    return profile->frame_labels.items[frame] - 1;
}

uint32_t profile_site_label(struct profile *profile, uint32_t site)
{
    const struct trace_part *part = &profile->trace.part;
    const struct site *called = &part->sites.items[site];
    const struct source_line line = trace_frame_line(&profile->trace, called->caller);

    if (profile->options.by_file)
        return profile_file_label(profile, called->function);
    if (!profile->options.by_line || line.number == 0)
        return called->label;

    const uint32_t caller =
        profile->options.by_caller ? part->frames.items[called->caller].label : NONE;

    array_extend(&profile->site_labels, (size_t)site + 1);
    if (profile->site_labels.items[site] == 0)
        profile->site_labels.items[site] =
            label_of(profile, (struct labelled_line){called->label, line, caller}) + 1;
    return profile->site_labels.items[site] - 1;
}

struct labelled_line profile_line_of(const struct profile *profile, uint32_t label)
{
    label = profile_inner_label(profile, label);
    return label < profile->lines.count && profile->lines.items[label].line.number > 0
               ? profile->lines.items[label]
               : (struct labelled_line){.function = label, .caller = NONE};
}
