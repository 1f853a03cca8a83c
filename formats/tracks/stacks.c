#include "formats/tracks/stacks.h"

#include "common/base/diag.h"

struct track_module {
    uint32_t kind;
    uint32_t path;
    uint32_t build_id;
};

uint32_t track_stacks_module(struct track_stacks *stacks, enum module_kind kind, struct span path,
                             struct span build_id)
{
    const uint32_t path_id = names_intern(&stacks->names, path);
    const struct track_module module = {kind, path_id, names_intern(&stacks->names, build_id)};

    return names_intern(&stacks->modules, span_of_bytes(&module, sizeof module));
}

uint32_t track_stacks_frame(struct track_stacks *stacks, struct track_frame frame)
{
    return names_intern(&stacks->frames, span_of_bytes(&frame, sizeof frame));
}

uint32_t track_stacks_named_frame(struct track_stacks *stacks, uint32_t name)
{
    return track_stacks_frame(stacks, (struct track_frame){0, NONE, name, NONE, 0});
}

uint32_t track_stacks_extend(struct track_stacks *stacks, uint32_t parent, uint32_t frame)
{
    const uint32_t id =
        map_find_or_add(&stacks->places, pair_key(parent, frame), stacks->list.count);

    if (id == stacks->list.count) {
        const uint32_t depth = parent == NONE ? 1 : stacks->list.items[parent].depth + 1;

        if (depth > DEPTH_MAX)
            fail("a stack is deeper than the limit of 65,536 frames");
        array_push(&stacks->list, (struct track_stack){parent, frame, .depth = depth});
    }
    return id;
}

static uint32_t write_module(struct track_stacks *stacks, struct writer *writer, uint32_t id)
{
    const uint32_t next = writer->part.modules;
    const uint32_t written =
        id == NONE ? NONE : map_find_or_add(&stacks->written_modules, id, next);
    struct track_module module;

    if (written != next)
        return written;
    memcpy(&module, names_text(&stacks->modules, id).data, sizeof module);
    return writer_module(
        writer, &(struct module){module.kind, .path = track_stacks_text(stacks, module.path),
                                 .build_id = track_stacks_text(stacks, module.build_id)});
}

static uint32_t write_frame(struct track_stacks *stacks, struct writer *writer, uint32_t id)
{
    const uint32_t next = writer->part.frames;
    const uint32_t written = map_find_or_add(&stacks->written_frames, id, next);
    struct track_frame frame;

    if (written != next)
        return written;
    memcpy(&frame, names_text(&stacks->frames, id).data, sizeof frame);
    writer_frame(writer, FRAME_INSTRUCTION, write_module(stacks, writer, frame.module),
                 frame.address);

    const struct span name = track_stacks_text(stacks, frame.name);
    const struct span file = track_stacks_text(stacks, frame.file);

    if (name.length > 0)
        writer_name(writer, written, &(struct frame_name){frame.address, 0, name});
    if (file.length > 0 && frame.line > 0)
        writer_line(writer, written, file, frame.line);
    return written;
}

uint32_t track_stacks_write(struct track_stacks *stacks, struct writer *writer, uint32_t stack)
{
    if (stack == NONE)
        return NONE;

    struct track_stack *list = stacks->list.items;

    stacks->table.writer = writer;
    stack_table_trim(&stacks->table);
    for (; stack != NONE && list[stack].written_for != writer->part.stack_resets + 1;
         stack = list[stack].parent)
        array_push(&stacks->path, stack);

    uint32_t written = stack == NONE ? NONE : list[stack].written;

    while (stacks->path.count > 0) {
        struct track_stack *next = &list[stacks->path.items[--stacks->path.count]];
        const uint32_t frame = write_frame(stacks, writer, next->frame);

        written = next->written = stack_table_extend(&stacks->table, written, &frame, 1);
        next->written_for = writer->part.stack_resets + 1;
    }
    return written;
}

uint32_t track_stacks_site(struct track_stacks *stacks, struct writer *writer, uint32_t name)
{
    if (UNLIKELY(track_stacks_text(stacks, name).length == 0))
        name = names_intern(&stacks->names, span_of("[no name]"));
    array_extend(&stacks->sites, (size_t)name + 1);
    if (stacks->sites.items[name] == 0) {
        const uint32_t frame = writer_frame(writer, FRAME_FUNCTION, NONE, 0);

        writer_name(writer, frame, &(struct frame_name){.text = track_stacks_text(stacks, name)});
        stacks->sites.items[name] = writer_site(writer, frame, NONE) + 1;
    }
    return stacks->sites.items[name] - 1;
}

void track_stacks_free(struct track_stacks *stacks)
{
    names_free(&stacks->names);
    names_free(&stacks->modules);
    names_free(&stacks->frames);
    array_free(&stacks->list);
    map_free(&stacks->places);
    map_free(&stacks->written_modules);
    map_free(&stacks->written_frames);
    array_free(&stacks->sites);
    stack_table_free(&stacks->table);
    array_free(&stacks->path);
}
