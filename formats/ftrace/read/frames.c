#include "formats/ftrace/read/frames.h"

#include "formats/linux/tracepoint/findings.h"

static uint32_t define_kernel(const struct dat_frames *frames)
{
    const uint64_t text = dat_table_last_text(&frames->symbols);

    return writer_module(frames->writer, &(struct module){.kind = MODULE_KERNEL,
                                                          .base = text,
                                                          .path = span_of(KERNEL_PATH),
                                                          .anchor = span_of(text ? "_text" : "")});
}

static void name_kernel_frame(struct dat_frames *frames, uint32_t frame, enum frame_kind kind,
                              uint64_t address)
{
    struct writer *writer = frames->writer;
    /*
     * An instruction frame here is a field printed with %ps, which can name data as well as code.
     */
    const bool may_be_data = kind == FRAME_INSTRUCTION;
    const struct frame_name name = dat_table_name(&frames->symbols, address, may_be_data);

    if (name.text.length > 0)
        writer_name(writer, frame, &name);
    else if (kind == FRAME_FUNCTION)
        findings_add(&writer->findings, &TRACEPOINT_UNNAMED_FUNCTIONS, 1, "first at 0x%" PRIx64,
                     address);
}

uint32_t dat_kernel_frame(struct dat_frames *frames, enum frame_kind kind, uint64_t address)
{
    if (UNLIKELY(frames->kernel.module == NONE))
        frames->kernel.module = define_kernel(frames);

    const uint32_t next = frames->writer->part.frames;
    const uint32_t frame = frame_table_id(&frames->kernel, kind, address);

    if (UNLIKELY(frame == next))
        name_kernel_frame(frames, frame, kind, address);
    return frame;
}

uint32_t dat_user_frame(struct dat_frames *frames, uint64_t address)
{
    return frame_table_id(&frames->user, FRAME_RETURN, address);
}

void dat_frames_begin_part(struct dat_frames *frames)
{
    frames->kernel = frames->user = (struct frame_table){.writer = frames->writer, .module = NONE};
}

void dat_frames_end_part(struct dat_frames *frames)
{
    frame_table_free(&frames->kernel);
    frame_table_free(&frames->user);
}

void dat_frames_free(struct dat_frames *frames)
{
    dat_table_free(&frames->symbols);
}
