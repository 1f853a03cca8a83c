#include "common/base/patterns.h"

#include <regex.h>

#include "common/base/diag.h"

struct pattern {
    regex_t compiled;
    char *description;
    bool matched;
};

/* Signs of a glob: a leading "*" repeats nothing, and a final "x*" adds nothing to a match. */
static bool looks_like_glob(const char *expression)
{
    const size_t length = strlen(expression);

    return expression[0] == '*' || (length >= 2 && expression[length - 1] == '*' &&
                                    !strchr(".])\\", expression[length - 2]));
}

void patterns_add(struct patterns *patterns, const char *expression, enum pattern_syntax syntax,
                  const char *origin)
{
    struct pattern *pattern = allocate(1, sizeof *pattern);
    const int flags = (syntax == PATTERN_WITH_GROUP ? 0 : REG_NOSUB) |
                      (syntax == PATTERN_BASIC ? 0 : REG_EXTENDED);

    array_push(&patterns->list, pattern);
    pattern->description = format_string("%s: '%s'", origin, expression);

    const int error = regcomp(&pattern->compiled, expression, flags);

    if (error != 0) {
        char reason[128];

        regerror(error, &pattern->compiled, reason, sizeof reason);
        fail("%s is not a POSIX %s regular expression: %s%s", pattern->description,
             syntax == PATTERN_BASIC ? "basic" : "extended", reason,
             looks_like_glob(expression) ? "; the shell's * is .* here" : "");
    }
    if (syntax != PATTERN_BASIC && looks_like_glob(expression))
        diag_warn("%s is taken as a regular expression, not a shell pattern; "
                  "for names that start with mem, write ^mem",
                  pattern->description);
}

static bool matches(struct pattern *pattern, const char *text, size_t count, regmatch_t *groups)
{
    const int result = regexec(&pattern->compiled, text, count, groups, 0);

    if (result != 0 && result != REG_NOMATCH)
        fail("out of memory");
    pattern->matched |= result == 0;
    return result == 0;
}

uint32_t patterns_last_match(struct patterns *patterns, const char *text)
{
    uint32_t last = NONE;

    for (size_t i = 0; i < patterns->list.count; i++)
        if (matches(patterns->list.items[i], text, 0, NULL))
            last = (uint32_t)i;
    return last;
}

bool patterns_find_group(struct patterns *patterns, const char *text, struct span *group)
{
    regmatch_t groups[2];

    for (size_t i = 0; i < patterns->list.count; i++) {
        if (!matches(patterns->list.items[i], text, COUNT_OF(groups), groups))
            continue;

        const regmatch_t *found = &groups[groups[1].rm_eo > groups[1].rm_so];

        *group = (struct span){text + found->rm_so, (size_t)(found->rm_eo - found->rm_so)};
        return true;
    }
    return false;
}

void patterns_warn_unmatched(const struct patterns *patterns, const char *noun)
{
    for (size_t i = 0; i < patterns->list.count; i++)
        if (!patterns->list.items[i]->matched)
            diag_warn("%s matches no %s", patterns->list.items[i]->description, noun);
}

void patterns_free(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->list.count; i++) {
        regfree(&patterns->list.items[i]->compiled);
        free(patterns->list.items[i]->description);
        free(patterns->list.items[i]);
    }
    array_free(&patterns->list);
}
