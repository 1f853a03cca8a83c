#include "common/profile/diff/suffixes.h"

static bool drop_ending(struct span *name, const char *ending)
{
    if (name->length <= strlen(ending) || !span_ends_with(*name, ending))
        return false;
    name->length -= strlen(ending);
    return true;
}

/* ".12", and the word that it numbers. */
static bool drop_number(struct span *name)
{
    static const char *const words[] = {".lto_priv", ".constprop", ".isra",
                                        ".part",     ".llvm",      ".__uniq"};
    struct span rest = *name;

    while (rest.length > 0 && is_digit(rest.data[rest.length - 1]))
        rest.length--;
    if (rest.length == name->length || !drop_ending(&rest, "."))
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (drop_ending(&rest, words[i]))
            break;
    *name = rest;
    return true;
}

struct span without_suffixes(struct span name)
{
    /* This is how a demangler shows them, one or several. */
    const size_t clone = span_find(name, " [clone ");

    if (clone > 0 && span_ends_with(name, "]"))
        name.length = clone;
    while (drop_number(&name) || drop_ending(&name, ".cold") || drop_ending(&name, ".localalias"))
        continue;
    return name;
}
