#include "formats/binary/dwarf/line_files.h"

#include "common/io/output.h"
#include "formats/binary/dwarf/forms.h"

enum {
    CONTENT_PATH = 1,
    CONTENT_DIRECTORY_INDEX = 2,
    STEPS_PER_FILE = 8, /* for the memory that it takes */
};

struct file_list_reader {
    const struct dwarf_unit *unit;
    struct cursor *header;
    struct dwarf_encoding encoding;
    /* Of the list being read, in version 5. */
    struct cursor layout; /* a content type and a form for each value */
    unsigned value_count;
    uint64_t left;
};

static bool can_go_on(const struct file_list_reader *reader)
{
    return !reader->header->overrun &&
           dwarf_take_steps(reader->unit->dwarf, STEPS_PER_FILE + reader->value_count, DWARF_LINE,
                            reader->unit->line_table_offset);
}

static void begin_list(struct file_list_reader *reader)
{
    if (reader->encoding.version < 5)
        return;
    reader->value_count = cursor_u8(reader->header);
    reader->layout = *reader->header;
    for (unsigned i = 0; i < 2 * reader->value_count; i++)
        cursor_varint(reader->header);
    reader->left = cursor_varint(reader->header);
}

static struct line_file take_described_file(const struct file_list_reader *reader)
{
    const struct span section = reader->unit->dwarf->sections[DWARF_LINE];
    struct cursor layout = reader->layout;
    struct line_file file = {0};

    for (unsigned i = 0; i < reader->value_count; i++) {
        const uint64_t content = cursor_varint(&layout);
        const struct dwarf_value value = dwarf_take_value(
            reader->header, section, dwarf_form(cursor_varint(&layout)), reader->encoding);

        if (content == CONTENT_PATH)
            file.name = dwarf_text(reader->unit, DWARF_LINE, value);
        else if (content == CONTENT_DIRECTORY_INDEX)
            file.directory = value.number;
    }
    return file;
}

/* False at the end of the list. */
static bool take_file(struct file_list_reader *reader, bool is_directory, struct line_file *file)
{
    if (reader->encoding.version >= 5) {
        if (reader->left-- == 0)
            return false;
        *file = take_described_file(reader);
        return can_go_on(reader);
    }
    *file = (struct line_file){.name = cursor_string(reader->header)};
    if (file->name.length > 0 && !is_directory) {
        file->directory = cursor_varint(reader->header);
        cursor_varint(reader->header); /* time */
        cursor_varint(reader->header); /* size */
    }
    return file->name.length > 0 && can_go_on(reader);
}

void line_files_take(struct line_files *files, const struct dwarf_unit *unit, struct cursor *header,
                     struct dwarf_encoding encoding)
{
    struct file_list_reader reader = {.unit = unit, .header = header, .encoding = encoding};
    struct line_file file;

    if (encoding.version < 5) {
        array_push(&files->directories, (struct line_file){.name = unit->directory});
        array_push(&files->files, (struct line_file){0});
    }
    for (begin_list(&reader); take_file(&reader, true, &file);)
        array_push(&files->directories, file);
    for (begin_list(&reader); take_file(&reader, false, &file);)
        array_push(&files->files, file);
}

/* An absolute part replaces what came before it. */
static void add_to_path(struct output *path, struct span part)
{
    if (span_starts_with(part, "/"))
        output_clear(path);
    else if (path->used > 0 && part.length > 0 && !span_ends_with(output_contents(path), "/"))
        output_char(path, '/');
    output_span(path, part);
}

struct span line_files_path(struct line_files *files, const struct dwarf_unit *unit, uint32_t index)
{
    struct line_file *file = index < files->files.count ? &files->files.items[index] : NULL;
    struct output path = {0};

    if (!file || file->directory >= files->directories.count) {
        dwarf_note_damage(unit->dwarf, DWARF_LINE, unit->line_table_offset,
                          "a file or directory is not in the line table");
        return (struct span){0};
    }
    if (file->path.data || file->name.length == 0 || unit->dwarf->steps_left == 0)
        return file->path;
    add_to_path(&path, files->directories.items[0].name);
    if (file->directory > 0)
        add_to_path(&path, files->directories.items[file->directory].name);
    add_to_path(&path, file->name);
    if (dwarf_take_steps(unit->dwarf, path.used / 8, DWARF_LINE, unit->line_table_offset))
        file->path = pool_copy(&unit->dwarf->paths, output_contents(&path));
    output_free(&path);
    return file->path;
}

void line_files_free(struct line_files *files)
{
    array_free(&files->directories);
    array_free(&files->files);
}
