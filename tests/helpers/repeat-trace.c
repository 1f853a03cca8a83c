/*
 * usage: repeat-trace TIMES FILE
 * Writes one recording that goes through the calls of FILE, a little-endian U-Boot trace in the
 * current layout, that many times. The clock runs on; frames left open are not closed.
 */
#include "common/tool/tool.h"
#include "formats/uboot/layout.h"

static const struct tool_spec SPEC = {.name = "repeat-trace",
                                      .operands = "TIMES FILE",
                                      .summary = "Make a long U-Boot trace of a short one.",
                                      .example = "repeat-trace 10 trace.bin | ubt-read | wc -c",
                                      .product = PRODUCT_BINARY};

/* Returns the last time written. */
static uint32_t copy_calls(struct input *in, struct output *out, uint32_t count, uint32_t start)
{
    uint32_t first = 0;
    uint32_t time = start;

    input_seek(in, UBOOT_CURRENT_HEADER_SIZE);
    for (uint32_t i = 0; i < count && input_fill(in, UBOOT_CALL_SIZE) >= UBOOT_CALL_SIZE; i++) {
        const struct uboot_call call = uboot_call_at(input_data(in), false);

        first = i == 0 ? call.time : first;
        time = (call.time - first + start) & UBOOT_TIME_MASK;
        output_little_endian(out, pair_key(call.caller, call.function), 8);
        output_little_endian(out, call.kind << 30 | time, 4);
        input_skip(in, UBOOT_CALL_SIZE);
    }
    return time;
}

int main(int argc, char *argv[])
{
    struct tool *tool = tool_start(&SPEC, argc, argv);
    uint64_t times;
    uint32_t time = 1;

    if (tool_input_count(tool) != 2 || !span_to_decimal(span_of(tool_input_path(tool, 0)), &times))
        tool_refuse_usage("expected a number and a file");

    struct input *in = input_open(tool_input_path(tool, 1));
    const struct span header = input_peek(in, UBOOT_CURRENT_HEADER_SIZE);
    const uint32_t count = load_u32(input_data(in) + 8, false);

    store_u32(input_data(in) + 8, (uint32_t)(count * times), false);
    output_span(tool->out, header);
    for (uint64_t i = 0; i < times; i++)
        time = copy_calls(in, tool->out, count, time);
    input_close(in);
    return tool_finish(tool, STATUS_DONE);
}
