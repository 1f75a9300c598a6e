#include "tool/render/fit.h"

#include "common/base/plain.h"

#include <ctype.h>
#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>

enum { DOTS = 2, LEAST_HEAD = 4 };

/* The output is UTF-8 whatever the user's locale is, so widths come from C.UTF-8. */
static size_t character_width(uint32_t character)
{
    static locale_t unicode;

    if (character < 0x300)
        return 1;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(unicode);
    int width = wcwidth((wchar_t)character);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

/* Steps over one character and returns its width. */
static size_t step(const char **text)
{
    uint32_t character = (unsigned char)**text;

    *text += character < 0x80 ? 1 : plain_decode(*text, strnlen(*text, 4), &character);
    return character_width(character);
}

size_t fit_width(const char *plain)
{
    size_t width = 0;

    while (*plain)
        width += step(&plain);
    return width;
}

size_t fit_prefix(const char *plain, size_t width)
{
    const char *end = plain, *next = plain;

    for (size_t used = 0; *next && (used += step(&next)) <= width;)
        end = next;
    return (size_t)(end - plain);
}

/* Keeps at most `head` columns of the start, and fills the rest from the end. */
static void cut(char *plain, size_t width, size_t head)
{
    size_t left = fit_width(plain);
    const char *tail = plain;

    if (left <= width)
        return;
    if (width < DOTS) {
        plain[fit_prefix(plain, width)] = '\0';
        return;
    }
    char *gap = plain + fit_prefix(plain, head);
    while (left > width - DOTS - head)
        left -= step(&tail);
    memmove(gap + DOTS, tail, strlen(tail) + 1);
    memset(gap, '.', DOTS);
}

void fit_cut_end(char *plain, size_t width)
{
    cut(plain, width, width - DOTS);
}

static void drop_template_arguments(char *name)
{
    for (char *open = strchr(name, '<'); open; open = strchr(open + 1, '<')) {
        char *close = open + 1;

        for (int depth = 1; *close; close++)
            if ((depth += (*close == '<') - (*close == '>')) == 0)
                break;
        if (*close && close - open > DOTS + 1) {
            memset(open + 1, '.', DOTS);
            memmove(open + 1 + DOTS, close, strlen(close) + 1);
        }
    }
}

static bool is_name_character(char character)
{
    return character == '_' || isalnum((unsigned char)character);
}

/* Takes "a::" from the first "a::b::c", and returns whether there was one. */
static bool drop_outer_scope(char *plain)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *start = strstr(plain, anonymous), *rest = start ? start + strlen(anonymous) : NULL;

    if (!start) {
        start = strstr(plain, "::");
        if (!start)
            return false;
        rest = start + 2;
        const char *next = rest;
        while (is_name_character(*next))
            next++;
        if (strncmp(next, "::", 2) != 0)
            return false;
        while (start > plain && is_name_character(start[-1]))
            start--;
    }
    memmove(start, rest, strlen(rest) + 1);
    return true;
}

/* The end that is of no use in part: "::method", ":line" or "+0xoffset". NULL if there is none. */
static const char *whole_ending(const char *plain)
{
    const char *colon = strrchr(plain, ':'), *plus = strrchr(plain, '+');

    if (plus && strncmp(plus, "+0x", 3) == 0)
        return plus;
    if (!colon || colon == plain)
        return NULL;
    const char *scope = NULL;
    for (const char *next = strstr(plain, "::"); next; next = strstr(next + 2, "::"))
        scope = next;
    return scope ? scope : isdigit((unsigned char)colon[1]) ? colon : NULL;
}

void fit_cut_name(char *plain, size_t width)
{
    if (fit_width(plain) <= width)
        return;
    drop_template_arguments(plain);
    for (char *mark; fit_width(plain) > width && (mark = strstr(plain, "<..>"));)
        memmove(mark, mark + 4, strlen(mark + 4) + 1);
    while (fit_width(plain) > width && drop_outer_scope(plain))
        continue;
    const char *ending = whole_ending(plain);
    bool is_method = ending && ending[1] == ':';

    if (ending && fit_width(ending) + DOTS + (is_method ? LEAST_HEAD : 1) <= width) {
        cut(plain, width, width - DOTS - fit_width(ending));
        return;
    }
    if (is_method && fit_width(plain) > width)
        memmove(plain, ending + 2, strlen(ending + 2) + 1);
    /* A path's end tells the most, and a name's start. */
    cut(plain, width, (width - DOTS) * (strchr(plain, '/') ? 1 : 3) / 4);
}
