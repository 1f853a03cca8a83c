/* ubt-flame: a stream, or anyone's folded stacks, to a flame graph. */
#include "common/profile/beside.h"
#include "common/profile/measure_columns.h"
#include "formats/folded/read/read.h"
#include "tools/ubt-flame/settings.h"

static const struct tool_spec SPEC = {
    .name = "ubt-flame",
    .summary = "Draw a stream, or folded stacks, as a flame graph: one SVG with zoom and search.",
    .example = "ubt-read trace.bin | ubt-symbolize -m System.map | ubt-flame -o boot.svg",
    .product = PRODUCT_BINARY,
    .options = FLAME_OPTIONS,
};

struct inputs {
    struct profile profile;
    struct tree beside; /* what ran beside the profile's main calls */
    struct folded folded;
    /* The name of the last input of each kind, or NULL. Zero bytes are of neither. */
    const char *stream;
    const char *text;
    const char *last;
};

/* Also true of a stream that is cut within its magic number, which the stream reader reports. */
static bool starts_like_stream(struct input *in)
{
    const struct span start = input_peek(in, STREAM_MAGIC_SIZE);

    return start.length > 0 && memcmp(start.data, STREAM_MAGIC, start.length) == 0;
}

static void read_inputs(struct tool *tool, struct inputs *inputs)
{
    for (size_t i = 0; i < tool_input_count(tool); i++) {
        struct input *in = tool_open_input(tool, tool_input_path(tool, i));

        inputs->last = in->name;
        if (starts_like_stream(in)) {
            inputs->stream = in->name;
            stream_read(in, &inputs->profile.trace, &PROFILE_HANDLERS, &inputs->profile);
        } else if (input_fill(in, 1) > 0) {
            inputs->text = in->name;
            folded_read(&inputs->folded, in);
        }
        if (inputs->stream && inputs->text)
            fail("%s is a stream and %s is folded stacks, whose units may differ; put the stream "
                 "through ubt-fold first",
                 inputs->stream, inputs->text);
        input_close(in);
    }
}

static struct flame_data data_of_text(struct inputs *inputs, const struct flame_settings *settings)
{
    struct folded *folded = &inputs->folded;
    struct flame_unit unit = settings->unit;

    if (settings->format != PROFILE_DEFAULT || settings->profile.event)
        diag_warn("-f and --event choose from a stream; folded stacks are drawn as they are");
    folded_finish(folded, !settings->has_one_count);
    for (size_t i = 0; i < folded->findings.list.count; i++)
        finding_announce(&folded->findings.list.items[i], NULL);
    if (folded->sum == 0) {
        diag_warn("%s: the input is empty; it has no stack with a count above 0", inputs->text);
        diag_flaw("the input is empty");
    }
    diag_enforce_strict();
    unit.divisor = 1;
    for (unsigned i = 0; i < folded->decimals; i++)
        unit.divisor *= 10;
    return (struct flame_data){.tree = &folded->tree,
                               .labels = &folded->labels,
                               .unit = unit,
                               .is_differential = folded->has_two_counts};
}

/* Calls are counted exactly whatever their lengths, and those of all threads add up. */
static void weigh_by_counts(struct measure *measure)
{
    struct tree *tree = &measure->tree;

    for (size_t id = 0; id < tree->nodes.count; id++)
        tree->nodes.items[id].self = tree->nodes.items[id].count;
    for (size_t id = 0; id < tree->node_marks.list.count; id++)
        tree->node_marks.list.items[id] =
            (struct marks){.failed = tree_marks(tree, (uint32_t)id).failed};
    tree_finish(tree);
}

static struct flame_data data_of_stream(struct inputs *inputs,
                                        const struct flame_settings *settings,
                                        enum measure_choice choice)
{
    struct profile *profile = &inputs->profile;

    if (!profile_finds_named_calls(profile, choice))
        tool_suggest_symbolize(&profile->trace);

    struct measure *measure = profile_choose(profile, choice);
    struct tree *tree = &measure->tree;
    struct flame_data data = {.tree = tree, .labels = &profile->trace.labels};

    if (profile_format_counts(settings->format) || measure->kind == MEASURE_EVENTS ||
        (measure->kind == MEASURE_LIST && settings->format == PROFILE_DEFAULT)) {
        measure_require_counts(measure);
        weigh_by_counts(measure);
        data.unit = (struct flame_unit){0, measure_counted(measure), 1};
    } else {
        data.unit = (struct flame_unit){measure_is_time(measure), measure->unit.data, 1};
        data.counted = measure->lacks_counts ? NULL : measure_counted(measure);
    }
    if (measure_has_data(measure) && tree_total(tree) == 0)
        diag_warn("the trace has no time or weight to draw; use -f %s",
                  measure->kind == MEASURE_SAMPLES ? "samples" : "calls");
    else if (measure_has_data(measure) && settings->unit.name)
        diag_warn("a stream states its own unit; --unit and --countname are for folded stacks");
    if (data.counted && measure->beside > 0) {
        inputs->beside = tree_take_beside(tree);
        data.beside = &inputs->beside;
    }
    return data;
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    const struct flame_settings settings = settings_take(tool);
    const enum measure_choice choice = profile_format_choice(settings.format, &settings.profile);
    struct inputs inputs = {.profile.options = settings.profile};

    read_inputs(tool, &inputs);
    if (!inputs.text)
        tool_judge_input(tool, &inputs.profile.trace, inputs.last);

    struct flame_data data =
        inputs.text ? data_of_text(&inputs, &settings) : data_of_stream(&inputs, &settings, choice);

    if (settings.total) {
        data.whole = settings_total(&settings, &data.unit);
        if (data.whole < tree_total(data.tree))
            diag_warn("--total %s is less than the stacks add up to, and is ignored",
                      settings.total->value);
    }
    flame_write(tool->out, &data, &settings.style);
    folded_free(&inputs.folded);
    tree_free(&inputs.beside);
    profile_free(&inputs.profile);
    return tool_finish(tool, STATUS_DONE);
}
