#include "tool/annotate/body.h"

#include <ctype.h>
#include <string.h>

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool starts_with_word(const char *text, const char *word)
{
    return strncasecmp(text, word, strlen(word)) == 0;
}

static bool is_fortran_end(const char *line)
{
    if (!starts_with_word(after_blanks(line), "end"))
        return false;
    const char *rest = after_blanks(after_blanks(line) + strlen("end"));
    return !*rest || *rest == '!' || starts_with_word(rest, "subroutine") ||
           starts_with_word(rest, "function") || starts_with_word(rest, "procedure") ||
           starts_with_word(rest, "program");
}

/* Returns the closing quote, or the line's last character. */
static const char *skip_literal(const char *next)
{
    char quote = *next;

    while (next[1] && *++next != quote) {
        if (*next == '\\' && next[1])
            next++;
    }
    return next;
}

bool body_ends_on(struct body_scan *scan, const char *line)
{
    for (const char *next = line; *next; next++) {
        bool after_digit = next > line && isdigit((unsigned char)next[-1]);
        if (strncmp(next, scan->in_comment ? "*/" : "/*", 2) == 0) {
            scan->in_comment = !scan->in_comment;
            next++;
        } else if (scan->in_comment) {
            continue;
        } else if (strncmp(next, "//", 2) == 0) {
            break;
        } else if (*next == '"' || (*next == '\'' && !after_digit)) {
            next = skip_literal(next);
        } else if (*next == '{' || *next == '}') {
            scan->depth += *next == '{' ? 1 : -1;
            scan->has_braces = true;
        }
    }
    return scan->has_braces ? scan->depth <= 0 : is_fortran_end(line);
}
