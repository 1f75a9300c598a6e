#include "compat/gptl/fortran/namelist_syntax.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n\f"
#define WORD_ENDS BLANKS ",;/!=(&$"

static void advance(struct namelist *namelist, size_t count)
{
    for (; count--; namelist->next++)
        if (*namelist->next == '\n' || (*namelist->next == '\r' && namelist->next[1] != '\n'))
            namelist->line++;
}

/* Skips comments too. */
static void skip(struct namelist *namelist, const char *characters)
{
    advance(namelist, strspn(namelist->next, characters));
    while (*namelist->next == '!') {
        advance(namelist, strcspn(namelist->next, "\r\n"));
        advance(namelist, strspn(namelist->next, characters));
    }
}

static enum token_kind fault(struct namelist *namelist, const char *cause)
{
    snprintf(namelist->token, sizeof namelist->token, "%s", cause);
    return TOKEN_FAULT;
}

static enum token_kind take_value(struct namelist *namelist, size_t length)
{
    const char *start = namelist->next;

    advance(namelist, length);
    if (length > TOKEN_MOST)
        return fault(namelist, "a word is too long");
    while (length && start[length - 1] == ' ')
        length--;
    snprintf(namelist->token, sizeof namelist->token, "%.*s", (int)length, start);
    return TOKEN_VALUE;
}

static enum token_kind take_quoted(struct namelist *namelist)
{
    const char ends[] = {*namelist->next++, '\r', '\n', '\0'};
    enum token_kind kind = take_value(namelist, strcspn(namelist->next, ends));

    if (*namelist->next != ends[0])
        return fault(namelist, "a string has no closing quote");
    namelist->next++;
    return kind;
}

static enum token_kind take_word(struct namelist *namelist)
{
    if (take_value(namelist, 1 + strcspn(namelist->next + 1, WORD_ENDS "'\"")) == TOKEN_FAULT)
        return TOKEN_FAULT;
    struct namelist ahead = *namelist;

    skip(&ahead, BLANKS "(0123456789:)");
    if (*ahead.next != '=')
        return TOKEN_VALUE;
    ahead.next++;
    *namelist = ahead;
    return TOKEN_NAME;
}

enum token_kind namelist_next(struct namelist *namelist)
{
    skip(namelist, BLANKS ",;");
    size_t digits = strspn(namelist->next, "0123456789");

    if (digits && namelist->next[digits] == '*') { /* a repeat count: once is enough here */
        advance(namelist, digits + 1);
        skip(namelist, BLANKS ",;");
    }
    switch (*namelist->next) {
    case '\0':
        return fault(namelist, "the group has no closing /");
    case '&':
    case '$':
        if (strncasecmp(namelist->next + 1, "end", 3) != 0 &&
            strcspn(namelist->next + 1, WORD_ENDS) > 0)
            return fault(namelist, "the group has no closing /");
        return TOKEN_GROUP_END;
    case '/':
        return TOKEN_GROUP_END;
    case '\'':
    case '"':
        return take_quoted(namelist);
    default:
        return take_word(namelist);
    }
}

bool namelist_open(struct namelist *namelist, const char *text, const char *group)
{
    size_t length = strlen(group);

    *namelist = (struct namelist){.next = text, .line = 1};
    for (skip(namelist, BLANKS); *namelist->next; skip(namelist, BLANKS)) {
        char first = *namelist->next;

        if (first == '\'' || first == '"') { /* another group's string may hold anything */
            take_quoted(namelist);
        } else if (first == '#') {
            advance(namelist, strcspn(namelist->next, "\r\n"));
        } else {
            namelist->next++;
            if ((first == '&' || first == '$') && strcspn(namelist->next, WORD_ENDS) == length &&
                strncasecmp(namelist->next, group, length) == 0) {
                namelist->next += length;
                return true;
            }
        }
    }
    return false;
}
