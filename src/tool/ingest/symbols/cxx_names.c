#include "tool/ingest/symbols/cxx_names.h"

#include "common/base/alloc.h"
#include "common/base/vec.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_ARGUMENTS = 20 };

struct shortener {
    const char *at;
    VEC(char) out;
    size_t name_start; /* in `out`, beyond any "non-virtual thunk to " */
};

static void put(struct shortener *s, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        VEC_PUSH(&s->out, text[i]);
}

static void put_text(struct shortener *s, const char *text)
{
    put(s, text, strlen(text));
}

static void copy(struct shortener *s, size_t size)
{
    put(s, s->at, size);
    s->at += size;
}

static bool skip(struct shortener *s, const char *text)
{
    if (strncmp(s->at, text, strlen(text)) != 0)
        return false;
    s->at += strlen(text);
    return true;
}

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || (letter & 0x80);
}

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (is_word(text[length]))
        length++;
    return length;
}

/* The length of the sign after "operator", or 0 if it is a word such as "new". */
static size_t sign_length(const char *text)
{
    static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*",   "<<", ">>",
                                        "<=", ">=", "->",  "<",   ">",   "\"\" ", ","};

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strncmp(text, signs[i], strlen(signs[i])) == 0)
            return strlen(signs[i]);
    return strspn(text, "+-*/%^&|~!=");
}

/* Beyond the bracket that closes the one at `text`. `comma` gets the first comma directly inside.
 * Within round brackets, angles may be comparisons, so they are not counted there. */
static const char *group_end(const char *text, const char **comma)
{
    int angles = 0, others = 0;

    do {
        size_t word = word_length(text);
        if (word) {
            bool is_operator = word == strlen("operator") && memcmp(text, "operator", word) == 0;
            text += word + (is_operator ? sign_length(text + word) : 0);
            continue;
        }
        others += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
        if (!others)
            angles += (*text == '<') - (*text == '>');
        if (comma && !*comma && *text == ',' && angles == 1 && !others)
            *comma = text;
        text++;
    } while (*text && (angles > 0 || others > 0));
    return text;
}

static void take_template_arguments(struct shortener *s)
{
    const char *comma = NULL, *end = group_end(s->at, &comma);

    if (end - s->at <= LONGEST_ARGUMENTS + 2) {
        for (; s->at < end; s->at++)
            if (s->at[0] != ' ' || s->at[1] != '>')
                put(s, s->at, 1);
    } else if (comma && comma - s->at <= LONGEST_ARGUMENTS - 4) {
        put(s, s->at, (size_t)(comma - s->at));
        put_text(s, ", ...>");
    } else {
        put_text(s, "<...>");
    }
    s->at = end;
}

static void skip_parameters(struct shortener *s)
{
    s->at = group_end(s->at, NULL);
    while (skip(s, " const") || skip(s, " volatile") || skip(s, " &&") || skip(s, " &"))
        continue;
}

static void take_operator(struct shortener *s)
{
    size_t sign = sign_length(s->at);

    put_text(s, "operator");
    copy(s, sign);
    if (sign && s->at[0] == ' ' && s->at[1] == '<')
        copy(s, 1);
    /* A conversion or an allocator: its words run up to the parameters. */
    while (!sign && *s->at && *s->at != '(') {
        if (*s->at == '<')
            take_template_arguments(s);
        else if (!skip(s, "__cxx11::") && !skip(s, "[abi:cxx11]"))
            copy(s, 1);
    }
}

/* The closure's name stands for its call operator too. */
static void skip_call_operator(struct shortener *s)
{
    if (skip(s, "::operator()") && *s->at == '<')
        s->at = group_end(s->at, NULL);
}

/* "{lambda(int)#2}", or "{lambda:LINE}" already. */
static void take_lambda(struct shortener *s)
{
    put_text(s, "{lambda");
    while (*s->at == '<' || *s->at == '(')
        s->at = group_end(s->at, NULL);
    copy(s, strcspn(s->at, "}"));
    if (*s->at)
        copy(s, 1);
    skip_call_operator(s);
}

/* Clang calls closures "$_0", "$_1" and so on. */
static bool take_clang_lambda(struct shortener *s, size_t word)
{
    char text[48];

    if (strncmp(s->at, "$_", 2) != 0 || strncmp(s->at + word, "::operator()", 12) != 0)
        return false;
    snprintf(text, sizeof text, "{lambda#%lu}", strtoul(s->at + 2, NULL, 10) + 1);
    put_text(s, text);
    s->at += word;
    skip_call_operator(s);
    return true;
}

static void take_word(struct shortener *s, size_t word)
{
    if (skip(s, "__cxx11::") || skip(s, "__1::") || take_clang_lambda(s, word))
        return;
    if (word == strlen("operator") && skip(s, "operator"))
        take_operator(s);
    else if (word == strlen("decltype") && skip(s, "decltype "))
        return;
    else
        copy(s, word);
}

static void take_next(struct shortener *s)
{
    size_t word = word_length(s->at);

    if (word) {
        take_word(s, word);
    } else if (skip(s, "(anonymous namespace)::")) {
        return;
    } else if (skip(s, "{lambda")) {
        take_lambda(s);
    } else if (skip(s, "(*") || skip(s, "(&") || skip(s, " ")) {
        s->out.count = s->name_start; /* all so far was the return type */
    } else if (*s->at == '(') {
        skip_parameters(s);
        if (*s->at == ')') /* the rest belongs to a returned function pointer */
            s->at += strlen(s->at);
    } else if (*s->at == '<') {
        take_template_arguments(s);
    } else if (*s->at == '[') {
        s->at = group_end(s->at, NULL);
    } else {
        copy(s, *s->at == '{' ? (size_t)(group_end(s->at, NULL) - s->at) : 1);
    }
}

static void take_preamble(struct shortener *s)
{
    static const char *const preambles[] = {"non-virtual thunk to ",      "virtual thunk to ",
                                            "covariant return thunk to ", "TLS init function for ",
                                            "TLS wrapper function for ",  "transaction clone for "};

    for (size_t i = 0; i < COUNT_OF(preambles); i++)
        if (skip(s, preambles[i]))
            put_text(s, preambles[i]);
    s->name_start = s->out.count;
}

const char *cxx_short_name(struct arena *arena, const char *full_name, uint32_t line)
{
    struct shortener s = {.at = full_name};

    take_preamble(&s);
    while (*s.at)
        take_next(&s);
    char *name = arena_copy(arena, s.out.items, s.out.count);
    VEC_FREE(&s.out);

    const char *last = strrchr(name, '{');
    if (line && last && strncmp(last, "{lambda#", 8) == 0 && !last[strcspn(last, ":")])
        return arena_format(arena, "%.*s{lambda:%u}", (int)(last - name), name, line);
    return *name ? name : full_name;
}
