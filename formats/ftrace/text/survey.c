#include "formats/ftrace/text/survey.h"

#include "formats/ftrace/text/line.h"
#include "formats/ftrace/text/source.h"

enum {
    SNIFF_SIZE = 4096
};

/* A line of lost events, a sign of a buffer that wrapped, or the header of function_graph. */
static bool is_mark(struct span rest)
{
    struct ftrace_line line;

    if (rest.data[0] != '#')
        return span_starts_with(rest, "VENTS");
    ftrace_line_parse(rest, &line);
    return line.kind == LINE_ENTRIES || line.kind == LINE_STARTED ||
           (line.kind == LINE_TRACER && span_is(line.body, "function_graph"));
}

static void note_banner(struct text_survey *survey, uint32_t recording,
                        const struct ftrace_line *line)
{
    const size_t count = survey->first_tasks.count;

    if (map_find_or_add(&survey->first_places, pair_key(recording, line->cpu), count) == count)
        array_push(&survey->first_tasks,
                   (struct first_task){line->tid, pool_copy(&survey->comms, line->comm)});
}

static void pass_over(struct text_survey *survey, struct text_source *source)
{
    struct text_losses *losses = &survey->losses;
    uint32_t recording = 0;
    bool has_records = false;
    struct ftrace_line line;
    struct span text;

    while (text_source_next(source, &text)) {
        ftrace_line_parse(text, &line);
        if (line.kind >= LINE_EVENT) {
            text_losses_note_record(losses, line.cpu, source->lines.number);
            has_records = true;
        } else if (line.kind == LINE_TRACER && has_records) {
            text_losses_end_recording(losses, source->lines.number + 1);
            recording++;
            has_records = false;
        } else if (line.kind == LINE_ENTRIES || line.kind == LINE_STARTED) {
            losses->has_wrapped = true;
        } else if (line.kind == LINE_LOST) {
            text_losses_note_loss(losses, line.cpu, GAP_LOST);
        } else if (line.kind == LINE_BANNER) {
            note_banner(survey, recording, &line);
        }
    }
    text_losses_sort(losses);
}

static bool is_record(struct span text, const void *context)
{
    struct ftrace_line line;

    (void)context;
    ftrace_line_parse(text, &line);
    return line.kind >= LINE_EVENT;
}

void text_survey_make(struct text_survey *survey, struct input *in)
{
    const uint64_t start = input_offset(in);
    struct text_source source = text_source_open(in);
    const struct span first = input_peek(in, SNIFF_SIZE);
    const bool may_have_banners = span_find(first, "|  ") < first.length;

    lines_make_seekable(in, source.place == SOURCE_PLAIN ? is_record : NULL, NULL);
    if (!text_has_mark(in, "#V", is_mark) && !may_have_banners &&
        source.lines.encoding == TEXT_BYTES)
        return;
    pass_over(survey, &source);
    lines_close(&source.lines);
    input_seek(in, start);
}

const struct first_task *text_survey_first_task(const struct text_survey *survey,
                                                uint32_t recording, uint32_t cpu)
{
    const uint32_t place = map_get(&survey->first_places, pair_key(recording, cpu));

    return place == NONE ? NULL : &survey->first_tasks.items[place];
}

void text_survey_free(struct text_survey *survey)
{
    text_losses_free(&survey->losses);
    map_free(&survey->first_places);
    array_free(&survey->first_tasks);
    pool_free(&survey->comms);
}
