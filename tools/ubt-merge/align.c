#include "tools/ubt-merge/align.h"

#include "common/io/output.h"

enum label_match {
    LABEL_UNTRIED,
    LABEL_MATCHES,
    LABEL_DIFFERS,
};

struct match_search {
    struct trace trace;
    struct patterns *pattern;
    ARRAY(uint8_t) labels; /* enum label_match */
    struct output text;
    uint64_t earliest;
};

static bool label_matches(struct match_search *search, uint32_t label)
{
    array_extend(&search->labels, (size_t)label + 1);
    if (search->labels.items[label] == LABEL_UNTRIED)
        search->labels.items[label] =
            patterns_match(search->pattern, trace_label(&search->trace, label).data)
                ? LABEL_MATCHES
                : LABEL_DIFFERS;
    return search->labels.items[label] == LABEL_MATCHES;
}

static bool text_matches(struct match_search *search, struct span text)
{
    /* What is written to trace_marker ends in a newline, which would keep $ from matching. */
    text.length -= span_ends_with(text, "\n");
    output_clear(&search->text);
    output_span(&search->text, text);
    output_span(&search->text, span_of_bytes("", 1));
    return patterns_match(search->pattern, output_contents(&search->text).data);
}

static void search_calls(void *context, struct call_run *run)
{
    struct match_search *search = context;

    for (const struct call *call = run->calls; call < run->calls + run->count; call++)
        if (call->time < search->earliest && call->kind == CALL_ENTER &&
            call->repair == REPAIR_NONE &&
            label_matches(search, trace_site_label(&search->trace, call->site)))
            search->earliest = call->time;
}

static void search_event(void *context, const struct event *event)
{
    struct match_search *search = context;
    const struct trace_part *part = &search->trace.part;
    const struct event_type *type = &part->types.items[event->type];

    if (event->time >= search->earliest)
        return;

    bool matches = label_matches(search, names_intern(&search->trace.labels, type->name));

    for (size_t i = 0; i < type->field_count && !matches; i++) {
        if (type->fields[i].kind == FIELD_TEXT)
            matches = text_matches(search, value_span(event->values[i]));
        else if (type->fields[i].kind == FIELD_FRAME)
            matches = label_matches(search, part->frames.items[event->values[i].number].label);
    }
    if (matches)
        search->earliest = event->time;
}

void read_and_rewind(struct input *in, struct trace *trace, const struct stream_handlers *handlers,
                     void *context)
{
    const uint64_t start = input_offset(in);

    input_make_seekable(in);
    stream_read(in, trace, handlers, context);
    input_seek(in, start);
}

bool find_first_match(struct input *in, struct patterns *pattern, uint64_t *time)
{
    static const struct stream_handlers handlers = {
        .calls = search_calls, .event = search_event, .allows_large_sums = true};
    struct match_search search = {.pattern = pattern, .earliest = UINT64_MAX};

    read_and_rewind(in, &search.trace, &handlers, &search);
    array_free(&search.labels);
    output_free(&search.text);
    trace_free(&search.trace);
    *time = search.earliest;
    return search.earliest != UINT64_MAX;
}
