#include "tool/render/words.h"

#include "common/base/alloc.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void words_append(char **text, const char *format, ...)
{
    size_t used = *text ? strlen(*text) : 0;
    va_list arguments;

    va_start(arguments, format);
    char *more = alloc_vformat(format, arguments);
    va_end(arguments);
    *text = alloc_resize(*text, used + strlen(more) + 1, 1);
    stpcpy(*text + used, more);
    free(more);
}

char *words_join(const char *const *words, const char *separator)
{
    char *text = alloc_string("");

    for (size_t i = 0; words[i]; i++)
        words_append(&text, "%s%s", i ? separator : "", words[i]);
    return text;
}

static bool needs_quotes(const char *word)
{
    for (const char *next = word; *next; next++)
        if (!isalnum((unsigned char)*next) && !strchr("_-+=./:,@%", *next))
            return true;
    return !*word;
}

char *words_quote(const char *word)
{
    if (!needs_quotes(word))
        return alloc_string(word);
    char *quoted = alloc_array(strlen(word) + 1, strlen("'\\''")), *end = quoted;

    *end++ = '\'';
    for (; *word; word++) {
        if (*word == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *word;
    }
    *end = '\'';
    return quoted;
}
