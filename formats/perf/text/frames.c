#include "formats/perf/text/frames.h"

#include "common/base/diag.h"
#include "formats/encoding/text/scan.h"
#include "formats/perf/text/line.h"

enum {
    LINES_KEPT = 250000, /* a little under 2^18, past which the map would double */
    INLINED_MAX = 256,
};

static bool is_jit_map(struct span path)
{
    return span_starts_with(span_basename(path), "perf-") && span_ends_with(path, ".map");
}

static bool is_in_kernel_half(uint64_t address)
{
    return address >> 48 == 0xffff;
}

static enum module_kind kind_of_path(struct span path)
{
    const struct span file = span_basename(path);

    if (span_starts_with(path, "[kernel.") || span_starts_with(file, "vmlinux"))
        return MODULE_KERNEL;
    if (span_ends_with(file, ".ko") || span_find(file, ".ko.") < file.length)
        return MODULE_KERNEL_MODULE;
    return is_jit_map(path) || span_starts_with(path, "//anon") ? MODULE_ANONYMOUS : MODULE_FILE;
}

/* Also sets `last_path`. Most new lines are in the module of the one before. */
static bool parse_line(struct script_frames *frames, struct span line, struct script_frame *printed)
{
    if (frames->paths.count > 0 && frames->paths.items[frames->last_path].is_plain &&
        script_parse_frame_in(line, names_text(&frames->path_ids, frames->last_path), printed))
        return true;
    if (!script_parse_frame(line, frames->has_modules, printed))
        return false;

    const struct span path = printed->module;

    frames->last_path = names_intern(&frames->path_ids, path);
    if (frames->last_path == frames->paths.count)
        array_push(&frames->paths, (struct script_path){NONE, kind_of_path(path), is_jit_map(path),
                                                        script_is_plain_module(path)});
    return true;
}

static enum module_kind kind_of_module(const struct script_path *known,
                                       const struct script_frame *frame)
{
    return known->kind != MODULE_KERNEL && is_in_kernel_half(frame->address) &&
                   !span_is(frame->module, "[vsyscall]")
               ? MODULE_KERNEL_MODULE
               : known->kind;
}

static uint32_t module_of(struct script_frames *frames, struct script_path *known,
                          const struct script_frame *frame, enum module_kind kind)
{
    const struct span path = frame->module;

    if (span_is(path, "[unknown]"))
        return NONE;
    if (path.length == 0 || span_is(path, "inlined"))
        return is_in_kernel_half(frame->address) ? text_frames_kernel(frames->kernel) : NONE;
    if (kind == MODULE_KERNEL)
        return text_frames_kernel(frames->kernel);
    if (known->module == NONE)
        known->module = writer_module(frames->kernel->writer, &(struct module){kind, .path = path});
    return known->module;
}

/*
 * A Java agent's map names a method and those inlined in it as "OUTER->INNER". Other maps have
 * arrows in types and regular expressions, where a blank comes before or no name after.
 */
static struct span take_inlined(struct span *symbol)
{
    const struct span outer = {symbol->data, span_find(*symbol, "->")};

    if (outer.length == 0 || outer.length + 2 >= symbol->length ||
        !is_letter(symbol->data[outer.length + 2]) || span_find(outer, " ") < outer.length ||
        span_starts_with(outer, "RegExp:")) {
        const struct span whole = *symbol;

        symbol->length = 0;
        return whole;
    }
    scan_skip(symbol, outer.length + 2);
    return outer;
}

/*
 * An address in a file is an offset in some releases of perf, and absolute in others. So it is
 * kept only in the name's record, where no later stage will look it up.
 */
static void define_frames(struct script_frames *frames, struct script_frame printed, bool is_leaf)
{
    struct writer *writer = frames->kernel->writer;
    struct script_path *known = &frames->paths.items[frames->last_path];
    const enum module_kind kind = kind_of_module(known, &printed);
    const uint32_t module =
        printed.was_sought || kind != MODULE_FILE ? module_of(frames, known, &printed, kind) : NONE;
    const uint64_t address = module != NONE && kind == MODULE_FILE ? 0 : printed.address;
    const uint32_t first = writer->part.frames;
    uint32_t count = 0;

    do {
        const bool may_split = known->is_jit_map && count + 1 < INLINED_MAX;
        struct frame_name name = {printed.address, printed.offset, printed.symbol};

        if (may_split)
            name.text = take_inlined(&printed.symbol);
        else
            printed.symbol.length = 0;
        writer_frame(writer, is_leaf ? FRAME_INSTRUCTION : FRAME_RETURN, module, address);
        if (printed.was_sought)
            writer_name(writer, first + count, &name);
        count++;
    } while (printed.symbol.length > 0);
    if (count > 1)
        map_put(&frames->inlined, first, count);
}

/* The first, and outermost, of the line's frames; NONE if it is no frame. */
static uint32_t define_line(struct script_frames *frames, struct span line, bool is_leaf,
                            uint64_t key)
{
    const struct writer *writer = frames->kernel->writer;
    const uint32_t first = writer->part.frames;
    struct script_frame printed;

    if (!parse_line(frames, line, &printed))
        return NONE;
    if (frames->by_line.count >= LINES_KEPT)
        map_free(&frames->by_line);
    define_frames(frames, printed, is_leaf);
    map_put_densely(&frames->by_line, key, first);
    frames->newest = writer->part.frames;
    return first;
}

static bool add_line(struct script_frames *frames, struct span line, uint64_t hash)
{
    const uint64_t key = script_line_key(hash, frames->stack.count == 0);
    uint32_t first = map_get(&frames->by_line, key);

    frames->newest = 0;
    if (first == NONE && (first = define_line(frames, line, frames->stack.count == 0, key)) == NONE)
        return false;

    const uint32_t count = map_get(&frames->inlined, first);

    for (uint32_t i = count == NONE ? 1 : count; i > 0; i--)
        array_push(&frames->stack, first + i - 1);
    if (frames->stack.count > DEPTH_MAX)
        fail("%s: a stack is deeper than the limit of 65,536 frames; are blank lines missing?",
             frames->kernel->writer->findings.subject);
    return true;
}

bool script_frames_take(struct script_frames *frames, struct span line)
{
    return add_line(frames, line, script_hash_line(line));
}

/* The lines from `first` on that are known, each as one frame. Returns the first that is not. */
static size_t add_known_lines(struct script_frames *frames, const struct hashed_line *lines,
                              size_t first, size_t count)
{
    const struct map by_line = frames->by_line;
    const size_t depth = frames->stack.count;
    size_t i = first;

    if (frames->inlined.count > 0 || depth + count > DEPTH_MAX)
        return first;
    array_reserve(&frames->stack, depth + count);
    for (uint32_t *top = frames->stack.items + depth;
         i < count && (*top = map_get(&by_line, script_line_key(lines[i].hash, false))) != NONE;
         top++)
        i++;
    frames->stack.count += i - first;
    if (i > first)
        frames->newest = 0;
    return i;
}

size_t script_frames_take_lines(struct script_frames *frames, const struct hashed_lines *hashed,
                                size_t first, size_t end)
{
    size_t i = first;

    while (i < end && add_line(frames, indexed_line(&hashed->index, i), hashed->lines[i].hash))
        if (++i < end)
            i = add_known_lines(frames, hashed->lines, i, end);
    return i;
}

void script_frames_take_source(struct script_frames *frames, struct span line)
{
    struct span file = span_trim(line);
    uint32_t number;

    if (span_ends_with(file, " (inlined)"))
        file.length -= strlen(" (inlined)");

    struct span digits = file;

    while (file.length > 0 && file.data[--file.length] != ':')
        continue;
    digits = span_after(digits, file.length);
    if (frames->newest > 0 && file.length > 0 && !span_is(file, "??") && scan_char(&digits, ':') &&
        scan_id(&digits, &number) && number > 0)
        writer_line(frames->kernel->writer, frames->newest - 1, file, number);
    frames->newest = 0;
}

void script_frames_free(struct script_frames *frames)
{
    map_free(&frames->by_line);
    map_free(&frames->inlined);
    names_free(&frames->path_ids);
    array_free(&frames->paths);
    array_free(&frames->stack);
}
