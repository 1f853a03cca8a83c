#include "common/io/failure.h"

#include "common/base/diag.h"

static const struct {
    const char *text;
    const char *error;
} FAILURES[] = {
    [FAILED_BPF] = {BPF_FAILURE_TEXT, "the ubt-bpf that wrote this failed; record it again"},
    [FAILED_DAT] = {DAT_FAILURE_TEXT, "the ubt-ftrace that wrote this failed; make it again"},
    [FAILED_FOLDED] = {FOLDED_FAILURE_LINE "\n",
                       "the command that wrote these stacks failed; make them again"},
};

static bool is_stored(const struct input *in)
{
    return in->seekable || in->unpacker;
}

/* In a pipeline the failed stage has already printed its error. A stored file needs one here. */
static _Noreturn void refuse(const struct input *in, enum failed_output output, bool was_stored)
{
    if (was_stored)
        fail("%s: %s", in->name, FAILURES[output].error);
    diag_cut_input();
    fail_silently();
}

static bool ends_with(const struct input *in, const char *text)
{
    const size_t size = strlen(text);
    char last[32];

    if (!in->seekable)
        return in->ended &&
               span_ends_with(span_of_bytes(input_data(in), in->end - in->start), text);

    const size_t got = input_read_at(in, in->size - min_u64(in->size, size), last, sizeof last);

    return span_is(span_of_bytes(last, (size_t)min_u64(got, size)), text);
}

void failure_refuse(const struct input *in, enum failed_output output)
{
    refuse(in, output, is_stored(in));
}

void failure_check_end(const struct input *in, enum failed_output output)
{
    if (ends_with(in, FAILURES[output].text))
        failure_refuse(in, output);
}

void failure_check_rest(struct input *in, enum failed_output output, size_t distance)
{
    const struct span rest = input_peek(in, distance + 1);

    if (rest.length <= distance && span_ends_with(rest, FAILURES[output].text))
        failure_refuse(in, output);
}

void failure_check_whole(struct input *in, enum failed_output output)
{
    const bool was_stored = is_stored(in);

    input_make_seekable(in);
    if (ends_with(in, FAILURES[output].text))
        refuse(in, output, was_stored);
}
