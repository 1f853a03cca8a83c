#include "formats/folded/read/read.h"

#include "common/base/diag.h"
#include "common/io/lines.h"
#include "formats/folded/read/count.h"
#include "formats/folded/read/recognise.h"
#include "formats/folded/write/write.h"

enum {
    FEW_SKIPPED = 10, /* lines, which even a file of one stack may have */
    MOST_DECIMALS = 9,
    FRAMES_MAX = DEPTH_MAX + 1, /* a stream's deepest stack, under the name of its thread */
    SNIFF_SIZE = 512,
    SHOWN_SIZE = 60, /* of a line, in a message */
};

static const struct finding_kind SKIPPED_LINES = {
    "skipped_lines", SEVERITY_DAMAGE, "lines skipped",
    "each should be a stack, a space and a count, as in 'main;work 12'"};

static const struct finding_kind ASSUMED_DIFFERENTIAL = {
    "assumed_differentials", SEVERITY_NOTICE, "inputs taken for a differential graph",
    "every line ends in two numbers; if the first is part of a name, use --one-count"};

struct line_tally {
    uint64_t stacks, skipped;
    uint64_t with_callees, only_numbers; /* of the stacks */
};

struct frame_end {
    size_t end; /* where the semicolon after the frame is */
    uint32_t node;
};

/* The stack of the line before, whose start most lines share. */
struct previous_stack {
    struct output text;
    ARRAY(struct frame_end) frames;
};

static size_t shared_length(struct span a, struct span b)
{
    const size_t most = a.length < b.length ? a.length : b.length;
    size_t length = 0;

    while (length + 8 <= most && memcmp(a.data + length, b.data + length, 8) == 0)
        length += 8;
    while (length < most && a.data[length] == b.data[length])
        length++;
    return length;
}

/* Most frames have one callee, which is found without hashing its name. */
static uint32_t find_child(struct folded *folded, uint32_t parent, struct span name)
{
    const struct tree_node *nodes = folded->tree.nodes.items;
    const uint32_t first = nodes[parent].first_child;

    if (first != NONE && span_equal(name, names_text(&folded->labels, nodes[first].label)))
        return first;
    return tree_child(&folded->tree, parent, names_intern(&folded->labels, name));
}

/* The node of a stack; the root if it has only empty frames. */
static uint32_t find_stack(struct folded *folded, struct previous_stack *previous,
                           const struct lines *lines, struct span stack)
{
    const size_t shared = shared_length(stack, output_contents(&previous->text));

    while (previous->frames.count > 0 && array_last(&previous->frames)->end >= shared)
        previous->frames.count--;

    const bool resumes = previous->frames.count > 0;
    uint32_t node = resumes ? array_last(&previous->frames)->node : TREE_ROOT;

    for (size_t at = resumes ? array_last(&previous->frames)->end + 1 : 0; at < stack.length;) {
        const char *semicolon = memchr(stack.data + at, ';', stack.length - at);
        const size_t end = semicolon ? (size_t)(semicolon - stack.data) : stack.length;

        if (end > at) {
            if (UNLIKELY(previous->frames.count == FRAMES_MAX))
                fail("%s:%" PRIu64 ": the stack is deeper than the limit of 65,536 frames and a "
                     "thread's name; are the line ends missing?",
                     lines->in->name, lines->number);
            node = find_child(folded, node, (struct span){stack.data + at, end - at});
            array_push(&previous->frames, (struct frame_end){end, node});
        }
        at = end + 1;
    }
    previous->text.used = shared;
    output_span(&previous->text, span_after(stack, shared));
    return node;
}

/* Gives every count one decimal more, or one fewer. */
static void shift_decimals(struct folded *folded, bool more)
{
    const int exponent = more ? 1 : -1;

    folded->decimals = more ? folded->decimals + 1 : folded->decimals - 1;
    folded->sum = 0;
    for (size_t id = 0; id < folded->tree.nodes.count; id++) {
        struct tree_node *node = &folded->tree.nodes.items[id];

        node->self = folded_count_scaled((struct folded_count){node->self, exponent}, 0);
        folded->sum += node->self;
        if (folded->has_two_counts) {
            node->count = folded_count_scaled((struct folded_count){node->count, exponent}, 0);
            folded->sum += node->count;
        }
    }
}

/*
 * Adds a count to one of the tree's, with as many decimals as it needs and the sum has room for.
 * False if the sum has no room even for whole numbers.
 */
static bool add_count(struct folded *folded, uint64_t *to, struct folded_count count)
{
    while (count.exponent + (int)folded->decimals < 0 && folded->decimals < MOST_DECIMALS &&
           max_u64(folded->sum, folded_count_scaled(count, folded->decimals)) < UINT64_MAX / 1000)
        shift_decimals(folded, true);
    while (folded_count_scaled(count, folded->decimals) >= UINT64_MAX - folded->sum) {
        if (folded->decimals == 0)
            return false;
        shift_decimals(folded, false);
    }

    const uint64_t value = folded_count_scaled(count, folded->decimals);

    *to += value;
    folded->sum += value;
    return true;
}

static bool add_line(struct folded *folded, struct previous_stack *previous,
                     const struct lines *lines, struct span line)
{
    struct folded_count count;
    const uint32_t id =
        folded_take_count(&line, &count) ? find_stack(folded, previous, lines, line) : TREE_ROOT;
    struct tree_node *node = &folded->tree.nodes.items[id];

    if (id == TREE_ROOT)
        return false;
    if (!add_count(folded, &node->self, count))
        fail("%s:%" PRIu64 ": the counts add up to more than 64 bits hold; use a larger unit",
             lines->in->name, lines->number);
    node->count++; /* its lines, until folded_finish() */
    return true;
}

static bool has_only_numbers(struct span line)
{
    for (size_t i = 0; i < line.length; i++)
        if (is_letter(line.data[i]) || (uint8_t)line.data[i] >= 0x80)
            return false;
    return true;
}

/* Refuses text that only resembles folded stacks, such as a log or a table of numbers. */
static void refuse_other_text(const struct line_tally *tally, const struct input *in,
                              const char *advice)
{
    const bool is_table = tally->with_callees == 0 && tally->only_numbers > tally->stacks / 2 &&
                          (tally->skipped > 0 || tally->only_numbers > FEW_SKIPPED);

    if (is_table ||
        tally->skipped > (tally->stacks == 0 ? 0 : max_u64(tally->with_callees, FEW_SKIPPED)))
        fail("%s: found text, but %s a stack, a space and a count, as in 'main;work 12'%s",
             in->name, tally->stacks == 0 ? "no line is" : "most lines are not", advice);
}

void folded_add_lines(struct folded *folded, struct input *in, const char *advice)
{
    struct lines lines = lines_open(in);
    struct previous_stack previous = {0};
    struct line_tally tally = {0};
    uint64_t last_stack = 0;

    if (folded->tree.nodes.count == 0)
        tree_init(&folded->tree);
    for (struct span line; lines_next(&lines, &line);) {
        line = span_trim(line);
        /* It may follow a line that was left unfinished. */
        if (span_ends_with(line, FOLDED_FAILURE_LINE))
            failure_refuse(in, FAILED_FOLDED);
        if (lines.unfinished)
            diag_cut_input();
        if (line.length == 0 || (line.length > 1 && line.data[0] == '#' && is_blank(line.data[1])))
            continue;
        if (add_line(folded, &previous, &lines, line)) {
            tally.stacks++;
            tally.with_callees += previous.frames.count > 1;
            tally.only_numbers += previous.frames.count == 1 && has_only_numbers(line);
            last_stack = lines.number;
            folded->unended_line = lines.unfinished ? lines.number : 0;
        } else if (line.data[0] != '#') {
            tally.skipped++;
            lines_check_distance(&lines, last_stack);
            findings_add(&folded->findings, &SKIPPED_LINES, 1,
                         "the first is %s:%" PRIu64 ": '%.*s'", in->name, lines.number,
                         (int)min_u64(line.length, SHOWN_SIZE), line.data);
        }
    }
    refuse_other_text(&tally, in, advice);
    array_free(&previous.frames);
    output_free(&previous.text);
    lines_close(&lines);
}

void folded_read(struct folded *folded, struct input *in)
{
    const struct span start = input_peek(in, SNIFF_SIZE);

    /* An odd byte in a name does not make a short file binary. */
    if (!looks_like_text(start) && span_until_nul(start).length < start.length)
        fail("%s: found binary data, not a ubt stream or folded stacks; for a trace, put ubt-read "
             "in front: ubt-read FILE | %s",
             in->name, diag_program());
    if (stack_map_recognise(in))
        fail("%s: found the stack maps of bpftrace or bcc, not folded stacks; put ubt-read in "
             "front: ubt-read FILE | %s",
             in->name, diag_program());
    folded_add_lines(folded, in, "; for a trace, put ubt-read in front");
}

/* A line with two counts is first read as having one. Takes the other off its last frame's name. */
static bool split_label(const struct folded *folded, const struct tree_node *node,
                        struct span *name, struct folded_count *count)
{
    *name = names_text(&folded->labels, node->label);
    return folded_take_count(name, count);
}

static bool all_lines_have_two_counts(const struct folded *folded)
{
    struct folded_count count;
    struct span name;

    for (size_t id = 1; id < folded->tree.nodes.count; id++) {
        const struct tree_node *node = &folded->tree.nodes.items[id];

        if (node->count > 0 && !split_label(folded, node, &name, &count))
            return false;
    }
    return folded->tree.nodes.count > 1;
}

/*
 * "main;worker 1 10" may have one count or two. Numbered names come in series, so a file has two
 * counts if it has several stacks and no such series; or a last count of 0; or a function that is
 * followed by a number as a leaf, but not as a caller.
 */
static bool clearly_has_two_counts(const struct folded *folded)
{
    struct names leaves = {0};
    size_t stacks = 0;
    bool is_shown = false;

    for (size_t id = 1; id < folded->tree.nodes.count && !is_shown; id++) {
        const struct tree_node *node = &folded->tree.nodes.items[id];
        struct folded_count count;
        struct span name;

        if (node->count == 0 || !split_label(folded, node, &name, &count))
            continue;
        stacks++;
        names_intern(&leaves, name);
        is_shown = node->self == 0 || names_find(&folded->labels, name) != NONE;
    }
    is_shown |= stacks > 1 && names_count(&leaves) == stacks;
    names_free(&leaves);
    return is_shown;
}

struct two_counts {
    uint32_t node;
    uint64_t lines;
    struct folded_count first; /* of each line */
    uint64_t second;           /* of all of them */
};

/* Moves each line from the frame "name 2" to the frame "name". */
static void split_counts(struct folded *folded)
{
    struct tree *tree = &folded->tree;
    ARRAY(struct two_counts) moves = {0};

    for (size_t id = tree->nodes.count; id-- > 1;) {
        struct tree_node *node = &tree->nodes.items[id];
        struct two_counts move = {.lines = node->count, .second = node->self};
        struct span name;

        if (node->count == 0 || !split_label(folded, node, &name, &move.first))
            continue;
        node->self = node->count = 0;
        move.node = tree_child(tree, node->parent, names_intern(&folded->labels, name));
        array_push(&moves, move);
    }
    folded->has_two_counts = true;
    for (size_t i = 0; i < moves.count; i++)
        tree->nodes.items[moves.items[i].node].self += moves.items[i].second;
    for (size_t i = 0; i < moves.count; i++)
        for (uint64_t line = 0; line < moves.items[i].lines; line++)
            if (!add_count(folded, &tree->nodes.items[moves.items[i].node].count,
                           moves.items[i].first))
                fail("the counts add up to more than 64 bits hold; use a larger unit");
    array_free(&moves);
}

void folded_finish(struct folded *folded, bool allows_two_counts)
{
    if (allows_two_counts && all_lines_have_two_counts(folded)) {
        findings_add(&folded->findings, &ASSUMED_DIFFERENTIAL, !clearly_has_two_counts(folded),
                     NULL);
        split_counts(folded);
    }
    tree_finish(&folded->tree);
}

void folded_free(struct folded *folded)
{
    tree_free(&folded->tree);
    names_free(&folded->labels);
    findings_clear(&folded->findings);
}
