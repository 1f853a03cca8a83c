#include "common/profile/diff/function_labels.h"

#include "common/profile/diff/suffixes.h"

static uint32_t name_label(struct names *labels, struct span name)
{
    const char *mark = span_ends_with(name, KERNEL_MARK) ? KERNEL_MARK : "";
    struct output text = {0};

    name.length -= strlen(mark);
    output_span(&text, without_suffixes(name));
    output_text(&text, mark);

    const uint32_t label = names_intern(labels, output_contents(&text));

    output_free(&text);
    return label;
}

/* Not by the trace's own `is_shared`, since names that differ in a suffix are one here. */
void function_labels_survey(struct function_labels *functions, struct names *labels,
                            const struct trace *trace)
{
    struct map modules = {0};
    struct map programs = {0};

    for (size_t i = 0; i < trace->namesakes.functions.count; i++) {
        const struct namesake *function = &trace->namesakes.functions.items[i];

        if (function->name.length == 0)
            continue;

        const uint32_t name = name_label(labels, function->name);

        if (map_find_or_add(&modules, name, function->module) != function->module)
            map_put(&functions->shared, name, true);
        if (function->is_in_program &&
            map_find_or_add(&programs, name, function->module) != function->module)
            map_put(&functions->in_two_programs, name, true);
    }
    map_free(&modules);
    map_free(&programs);
}

uint32_t function_labels_find(struct function_labels *functions, struct names *labels,
                              const struct trace *trace, uint32_t own_label)
{
    const struct namesake function = namesakes_at(&trace->namesakes, own_label);

    if (function.name.length == 0)
        return name_label(labels, trace_label(trace, own_label));

    const uint32_t name = name_label(labels, function.name);
    struct output text = {0};

    if (map_get(function.is_in_program ? &functions->in_two_programs : &functions->shared, name) ==
        NONE)
        return name;
    namesakes_put(&text, names_text(labels, name),
                  names_text(&trace->namesakes.modules, function.module));

    const uint32_t label = names_intern(labels, output_contents(&text));

    output_free(&text);
    map_put(&functions->names, label, name);
    return label;
}

bool function_labels_match(const struct function_labels *functions, const struct names *labels,
                           uint32_t label, struct patterns *patterns)
{
    const uint32_t name = map_get(&functions->names, label);

    return patterns_match(patterns, names_text(labels, label).data) ||
           (name != NONE && patterns_match(patterns, names_text(labels, name).data));
}

void function_labels_free(struct function_labels *functions)
{
    map_free(&functions->shared);
    map_free(&functions->in_two_programs);
    map_free(&functions->names);
}
