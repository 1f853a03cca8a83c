#include "formats/binary/dwarf/lines.h"

#include "common/base/sorted.h"
#include "formats/binary/dwarf/forms.h"
#include "formats/binary/dwarf/line_files.h"

enum line_opcode {
    LINE_EXTENDED,
    LINE_COPY,
    LINE_ADVANCE_PC,
    LINE_ADVANCE_LINE,
    LINE_SET_FILE,
    LINE_CONST_ADD_PC = 8,
    LINE_FIXED_ADVANCE_PC,
};

enum extended_line_opcode {
    LINE_END_SEQUENCE = 1,
    LINE_SET_ADDRESS,
};

struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
};

/* Rows whose addresses rise. */
struct line_sequence {
    size_t first;
    size_t count;
    uint64_t end;
};

struct dwarf_lines {
    struct line_files files;
    ARRAY(struct line_row) rows;
    ARRAY(struct line_sequence) sequences;
    struct address_map sequence_map;
    uint64_t discarded_end;
};

struct line_machine {
    const struct dwarf *dwarf;
    struct dwarf_lines *lines;
    struct cursor program;
    /* From the header. */
    uint8_t instruction_size;
    uint32_t line_base; /* signed */
    uint8_t line_range;
    uint8_t opcode_base;
    struct span operand_counts; /* from opcode 1 on */
    /* Of the sequence being read. */
    struct line_row row;
    size_t first_row;
    bool has_address;
    uint64_t start;
    bool is_discarded;
};

static bool read_header(struct line_machine *machine, const struct dwarf_unit *unit)
{
    struct cursor section = dwarf_cursor(unit->dwarf, DWARF_LINE, unit->line_table_offset);
    struct dwarf_encoding encoding = unit->encoding;
    struct cursor *body = &machine->program;

    *body = dwarf_take_unit(&section, &encoding);
    cursor_skip(body, encoding.version >= 5 ? 2 : 0); /* the sizes of addresses and segments */

    struct cursor header =
        cursor_over(cursor_bytes(body, cursor_sized(body, encoding.offset_size)), body->big_endian);
    const size_t size = header.left;

    machine->instruction_size = cursor_u8(&header);
    cursor_skip(&header, encoding.version >= 4 ? 2 : 1); /* operations per instruction, is_stmt */
    machine->line_base = (uint32_t)sign_extend(cursor_u8(&header), 8);
    machine->line_range = cursor_u8(&header);
    machine->opcode_base = cursor_u8(&header);
    machine->operand_counts = cursor_bytes(&header, machine->opcode_base - 1U);
    if (!dwarf_take_steps(unit->dwarf, size + body->left, DWARF_LINE, unit->line_table_offset))
        return false;
    line_files_take(&machine->lines->files, unit, &header, encoding);
    return !header.overrun && machine->line_range > 0;
}

static void begin_sequence(struct line_machine *machine)
{
    machine->row = (struct line_row){.file = 1, .line = 1};
    machine->first_row = machine->lines->rows.count;
    machine->has_address = false;
}

/* The last row at an address wins, and a row that repeats the previous line is dropped. */
static void add_row(struct line_machine *machine)
{
    struct dwarf_lines *lines = machine->lines;
    const struct line_row row = machine->row;

    if (!machine->has_address || machine->is_discarded)
        return;
    if (lines->rows.count > machine->first_row) {
        const struct line_row last = *array_last(&lines->rows);

        if (last.address > row.address)
            cursor_set_error(&machine->program);
        if (last.address == row.address)
            *array_last(&lines->rows) = row;
        if (last.address >= row.address || (last.file == row.file && last.line == row.line))
            return;
    }
    array_push(&lines->rows, row);
}

static void end_sequence(struct line_machine *machine)
{
    struct dwarf_lines *lines = machine->lines;
    const struct line_sequence sequence = {
        machine->first_row, lines->rows.count - machine->first_row, machine->row.address};

    /* A sequence that starts at -1 or -2 overlaps no code. */
    if (machine->has_address && machine->is_discarded &&
        machine->start <= max_u64(machine->dwarf->code.start, 1))
        lines->discarded_end = max_u64(lines->discarded_end, sequence.end);
    if (sequence.count > 0) {
        address_map_add(&lines->sequence_map, lines->rows.items[sequence.first].address,
                        sequence.end, (uint32_t)lines->sequences.count);
        array_push(&lines->sequences, sequence);
    }
    begin_sequence(machine);
}

static void run_extended(struct line_machine *machine)
{
    struct cursor operands =
        cursor_over(cursor_counted(&machine->program), machine->program.big_endian);
    const uint8_t opcode = cursor_u8(&operands);
    const size_t size = operands.left;

    if (opcode == LINE_END_SEQUENCE) {
        end_sequence(machine);
    } else if (opcode == LINE_SET_ADDRESS && size != 4 && size != 8) {
        cursor_set_error(&machine->program);
    } else if (opcode == LINE_SET_ADDRESS) {
        const uint64_t address = cursor_sized(&operands, size);

        /* If each row sets its address, only the first shows that the code was discarded. */
        if (!machine->has_address) {
            machine->start = address;
            machine->is_discarded = dwarf_is_discarded(machine->dwarf, address, (unsigned)size);
        }
        machine->has_address = true;
        machine->row.address = address;
    }
}

static void advance(struct line_machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->instruction_size;
}

static void run_standard(struct line_machine *machine, uint8_t opcode)
{
    struct cursor *program = &machine->program;

    switch (opcode) {
    case LINE_EXTENDED:
        run_extended(machine);
        break;
    case LINE_COPY:
        add_row(machine);
        break;
    case LINE_ADVANCE_PC:
        advance(machine, cursor_varint(program));
        break;
    case LINE_ADVANCE_LINE:
        machine->row.line += (uint32_t)cfi_take_signed(program);
        break;
    case LINE_SET_FILE:
        machine->row.file = (uint32_t)cursor_varint(program);
        break;
    case LINE_CONST_ADD_PC:
        advance(machine, (255U - machine->opcode_base) / machine->line_range);
        break;
    case LINE_FIXED_ADVANCE_PC:
        machine->row.address += cursor_u16(program);
        break;
    default:
        for (uint8_t left = (uint8_t)machine->operand_counts.data[opcode - 1]; left > 0; left--)
            cursor_varint(program);
    }
}

/* False at damage, which loses the sequence that it is in and those after it. */
static bool run_program(struct line_machine *machine)
{
    begin_sequence(machine);
    while (machine->program.left > 0) {
        const uint8_t opcode = cursor_u8(&machine->program);
        const unsigned special = (unsigned)opcode - machine->opcode_base;

        if (opcode < machine->opcode_base) {
            run_standard(machine, opcode);
            continue;
        }
        advance(machine, special / machine->line_range);
        machine->row.line += machine->line_base + special % machine->line_range;
        add_row(machine);
    }
    return !machine->program.overrun && machine->lines->rows.count == machine->first_row;
}

/* A split unit's lines are its skeleton's. */
static struct dwarf_unit *owner_of_lines(struct dwarf_unit *unit)
{
    return unit->dwarf->skeleton ? unit->dwarf->skeleton : unit;
}

static struct dwarf_lines *lines_of(struct dwarf_unit *unit)
{
    unit = owner_of_lines(unit);
    if (unit->lines)
        return unit->lines;
    unit->lines = allocate(1, sizeof *unit->lines);

    struct line_machine machine = {unit->dwarf, .lines = unit->lines};

    if (unit->has_line_table && !(read_header(&machine, unit) && run_program(&machine)))
        dwarf_note_damage(unit->dwarf, DWARF_LINE, unit->line_table_offset,
                          "a line table is cut or garbled");
    address_map_finish(&unit->lines->sequence_map);
    return unit->lines;
}

struct dwarf_line dwarf_unit_line_in(struct dwarf_unit *unit, uint32_t file, uint32_t number)
{
    if (number == 0 || number == NONE)
        return (struct dwarf_line){0};

    const struct span path = line_files_path(&lines_of(unit)->files, owner_of_lines(unit), file);

    return (struct dwarf_line){path, path.length > 0 ? number : 0};
}

struct dwarf_line dwarf_unit_line_at(struct dwarf_unit *unit, uint64_t address)
{
    const struct dwarf_lines *lines = lines_of(unit);
    const uint32_t id = address_map_find(&lines->sequence_map, address);

    if (id == NONE)
        return (struct dwarf_line){0};

    const struct line_sequence sequence = lines->sequences.items[id];
    const struct line_row *rows = &lines->rows.items[sequence.first];
    const struct line_row row =
        rows[sorted_count_up_to(rows, sequence.count, address, address) - 1];

    return dwarf_unit_line_in(unit, row.file, row.line);
}

uint64_t dwarf_unit_discarded_end(struct dwarf_unit *unit)
{
    return lines_of(unit)->discarded_end;
}

bool dwarf_unit_has_lines_for(struct dwarf_unit *unit, uint64_t start, uint64_t end)
{
    const struct dwarf_lines *lines = lines_of(unit);
    const uint32_t id = address_map_find(&lines->sequence_map, start);

    return id != NONE && end <= lines->sequences.items[id].end;
}

void dwarf_unit_add_sequences(struct dwarf_unit *unit, struct address_map *map, uint32_t id)
{
    const struct dwarf_lines *lines = lines_of(unit);

    for (size_t i = 0; i < lines->sequences.count; i++) {
        const struct line_sequence *sequence = &lines->sequences.items[i];

        address_map_add(map, lines->rows.items[sequence->first].address, sequence->end, id);
    }
}

void dwarf_lines_free(struct dwarf_lines *lines)
{
    if (!lines)
        return;
    line_files_free(&lines->files);
    array_free(&lines->rows);
    array_free(&lines->sequences);
    address_map_free(&lines->sequence_map);
    free(lines);
}
