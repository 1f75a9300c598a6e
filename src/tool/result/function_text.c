#include "tool/result/function_text.h"

#include "common/base/alloc.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { MOST_CONDITIONALS = 63, LONGEST_DELIMITER = 16, LONGEST_CHARACTER = 12 };

/* Reads C and its like, and gives only the characters that are code. */
struct lexer {
    const struct source_lines *lines;
    const char *next, *end;
    uint32_t line;
    /* Of #if and #else only one branch is read, since each may open the same brace. */
    int conditionals;
    uint64_t skipping, was_read; /* a bit for each level of those */
};

struct search {
    const struct function *function;
    const struct source_lines *lines;
    const struct known_lines *known;
};

static bool has_extension(const char *path, const char *list)
{
    const char *dot = strrchr(path, '.');
    char *word = alloc_format(" %s ", dot && !strchr(dot, '/') ? dot + 1 : "");
    bool has = strcasestr(list, word) != NULL;

    free(word);
    return has;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static const char *after_blanks(const char *next, const char *end)
{
    while (next < end && (*next == ' ' || *next == '\t' || !*next))
        next++;
    return next;
}

static bool begins(const char *next, const char *end, const char *text)
{
    return (size_t)(end - next) >= strlen(text) && strncasecmp(next, text, strlen(text)) == 0;
}

static const char *after(const char *next, const char *end, const char *text, size_t length)
{
    const char *found = memmem(next, (size_t)(end - next), text, length);

    return found ? found + length : end;
}

static struct source_line line_of(const struct lexer *lexer)
{
    return lexer->lines->list.items[lexer->line - 1];
}

static void move_to(struct lexer *lexer, const char *next)
{
    lexer->next = next;
    while (lexer->line < lexer->lines->list.count &&
           lexer->lines->list.items[lexer->line].start <= next)
        lexer->line++;
}

static void follow_conditional(struct lexer *lexer, const char *word, const char *end)
{
    if (begins(word, end, "if") && lexer->conditionals < MOST_CONDITIONALS) {
        uint64_t level = 1ULL << ++lexer->conditionals;
        bool is_off = begins(word, end, "if 0");

        lexer->skipping |= is_off ? level : 0;
        lexer->was_read = is_off ? lexer->was_read & ~level : lexer->was_read | level;
    } else if (begins(word, end, "el")) {
        uint64_t level = 1ULL << lexer->conditionals;

        lexer->skipping = (lexer->skipping & ~level) | (lexer->was_read & level);
        lexer->was_read |= level;
    } else if (begins(word, end, "endif")) {
        lexer->skipping &= ~(1ULL << lexer->conditionals);
        lexer->conditionals -= lexer->conditionals > 0;
    }
}

static void skip_directive(struct lexer *lexer)
{
    struct source_line line = line_of(lexer);

    follow_conditional(lexer, after_blanks(lexer->next + 1, line.end), line.end);
    while (line.end > line.start && line.end[-1] == '\\' && lexer->line < lexer->lines->list.count)
        line = lexer->lines->list.items[lexer->line++];
    move_to(lexer, line.end);
}

/* C++'s R"x(...)x", or Rust's r#"..."#; else NULL. */
static const char *after_raw_string(const char *quote, const char *start, const char *end)
{
    char closing[LONGEST_DELIMITER + 2];
    size_t length = 0;

    if (quote > start && quote[-1] == 'R') {
        closing[length++] = ')';
        for (const char *next = quote + 1; next < end && *next != '('; next++) {
            if (length > LONGEST_DELIMITER)
                return NULL;
            closing[length++] = *next;
        }
        closing[length++] = '"';
    } else {
        closing[length++] = '"';
        while (length <= LONGEST_DELIMITER && quote - length > start && *(quote - length) == '#')
            closing[length++] = '#';
        if (quote - length < start || *(quote - length) != 'r')
            return NULL;
    }
    return after(quote + 1, end, closing, length);
}

static const char *after_string(const char *quote, const char *end)
{
    const char *next = quote + 1;

    while (next < end && *next != *quote)
        next += *next == '\\' && next + 1 < end ? 2 : 1;
    return next + (next < end);
}

/* What follows the comment or literal that starts here, or NULL. A lone ' is a digit separator or
 * one of Rust's lifetimes. */
static const char *after_inert(const struct lexer *lexer)
{
    const char *next = lexer->next, *end = lexer->end;
    struct source_line line = line_of(lexer);

    if (begins(next, end, "//"))
        return line.end;
    if (begins(next, end, "/*"))
        return after(next + 2, end, "*/", 2);
    if (*next == '`')
        return after(next + 1, end, "`", 1);
    if (*next == '"') {
        const char *raw_end = after_raw_string(next, line.start, end);

        return raw_end ? raw_end : after_string(next, end);
    }
    if (*next == '\'' && line.end - next > 2 && (next[1] == '\\' || next[2] == '\''))
        return after_string(next, line.end - next > LONGEST_CHARACTER ? next + LONGEST_CHARACTER
                                                                      : line.end);
    return NULL;
}

/* The next character of code, or NULL at the end. */
static const char *next_code(struct lexer *lexer)
{
    while (lexer->next < lexer->end) {
        const char *here = lexer->next, *inert_end;

        move_to(lexer, here);
        if (*here == '#' && here == after_blanks(line_of(lexer).start, lexer->end)) {
            skip_directive(lexer);
        } else if (lexer->skipping || !*here || isspace((unsigned char)*here)) {
            lexer->next++;
        } else if ((inert_end = after_inert(lexer))) {
            lexer->next = inert_end;
        } else {
            return lexer->next++;
        }
    }
    return NULL;
}

/* "step" of ns::Grid<T>::step<double> and of main.(*Grid).step; empty for a lambda. */
static struct source_line own_name(const char *name)
{
    const char *end = name + strlen(name);

    for (int depth = 0; end > name && (depth || end[-1] == '>'); end--)
        depth += (end[-1] == '>') - (end[-1] == '<');
    const char *start = end;
    while (start > name && is_word_character(start[-1]))
        start--;
    return (struct source_line){start, end};
}

static bool is_mention(const char *code, struct source_line line, struct source_line name)
{
    size_t length = (size_t)(name.end - name.start);

    return length && (size_t)(line.end - code) >= length && memcmp(code, name.start, length) == 0 &&
           (code == line.start || !is_word_character(code[-1])) &&
           (code + length == line.end || !is_word_character(code[length]));
}

/* On the line of its definition, a function starts after whatever ends before its name. Of several
 * mentions the outermost that has a body is taken, since others are declarations and calls. */
static const char *find_start(struct lexer lexer, const char *function_name)
{
    struct source_line name = own_name(function_name), line = line_of(&lexer);
    const char *statement = line.start, *named = NULL, *found = NULL;
    int depth = 0, found_depth = INT_MAX;

    lexer.end = line.end;
    for (const char *code; (code = next_code(&lexer));) {
        if (is_mention(code, line, name))
            named = statement;
        if (!strchr(";{}", *code))
            continue;
        if (*code == '{' && named && depth < found_depth) {
            found = named;
            found_depth = depth;
        }
        depth += (*code == '{') - (*code == '}');
        statement = after_blanks(code + 1, line.end);
        named = NULL;
    }
    return found ? found : named ? named : line.start;
}

/* A member that the compiler wrote is defined where its class is, whose heading has no parameters
 * and no captures. */
static bool starts_class(struct lexer lexer, const char *function_name)
{
    const char *code;

    while ((code = next_code(&lexer)) && !strchr("{([|;", *code))
        continue;
    return code && *code == '{' && !strstr(function_name, "{OpenMP");
}

static bool knows_a_line(const struct search *search, uint32_t first, uint32_t last)
{
    VEC_EACH(line, &search->known->list)
        if (*line >= first && *line <= last)
            return true;
    return false;
}

/* Braces that a macro hides upset the count, but not the layout. */
static bool closes_by_layout(const struct search *search, const struct lexer *lexer,
                             const char *brace)
{
    struct source_line first = search->lines->list.items[search->function->line - 1];
    struct source_line line = line_of(lexer);

    return brace == after_blanks(line.start, line.end) &&
           brace - line.start <= after_blanks(first.start, first.end) - first.start &&
           !knows_a_line(search, lexer->line + 1, UINT32_MAX);
}

/* Whether the brace that was just closed was part of the heading: `a{1}, b{2} {`, `interface{} {`.
 */
static bool heading_goes_on(struct lexer lexer, bool has_initializers)
{
    const char *code = next_code(&lexer);

    return code && (*code == '{' || (*code == ',' && has_initializers) ||
                    begins(code, lexer.end, "catch ") || begins(code, lexer.end, "catch("));
}

/* Up to the brace or semicolon that ends a definition or, for a lambda or an OpenMP region, a
 * statement. `body_line` is the first line that must be the function's own if any is. */
static const char *find_end(const struct search *search, struct lexer *lexer, uint32_t *body_line)
{
    int braces = 0, brackets = 0;
    bool has_initializers = false;
    char before = '\0';

    for (const char *code; (code = next_code(lexer)); before = *code) {
        if (*code == '{') {
            *body_line = *body_line ? *body_line : lexer->line;
            braces++;
        } else if (*code == '}') {
            if (--braces < 0 || (braces > 0 && closes_by_layout(search, lexer, code)) ||
                (braces == 0 && brackets <= 0 && !heading_goes_on(*lexer, has_initializers)))
                return code + 1;
        } else if (braces == 0) {
            brackets += (*code == '(' || *code == '[') - (*code == ')' || *code == ']');
            has_initializers |= *code == ':' && before != ':' && !begins(code, lexer->end, "::");
            if (*code == ';' && brackets <= 0)
                return code + 1;
        }
    }
    return NULL;
}

/* With what follows on its line, unless that is another's code or a comment on it. */
static const char *end_with_trail(struct lexer lexer, const char *end)
{
    const char *code;

    lexer.end = line_of(&lexer).end;
    while ((code = next_code(&lexer)))
        if (!strchr(");,", *code))
            return end;
    return lexer.end;
}

static struct function_text find_in_braces(const struct search *search)
{
    uint32_t first = search->function->line, body_line = 0;
    struct lexer lexer = {.lines = search->lines,
                          .next = search->lines->list.items[first - 1].start,
                          .end = VEC_LAST(&search->lines->list)->end,
                          .line = first,
                          .was_read = 1};
    const char *start = lexer.next = find_start(lexer, search->function->name);
    const char *end =
        starts_class(lexer, search->function->name) ? NULL : find_end(search, &lexer, &body_line);

    /* After a macro that defines a function, what was found is the next definition. */
    if (!end || (lexer.line > first &&
                 !knows_a_line(search, body_line ? body_line : first + 1, lexer.line)))
        return (struct function_text){0};
    return (struct function_text){start, end_with_trail(lexer, end), lexer.line};
}

static bool ends_procedure(struct source_line line)
{
    static const char *const kinds[] = {"!", "subroutine", "function", "procedure", "program"};
    const char *next = line.start;

    while (next < line.end && (isdigit((unsigned char)*next) || *next == ' ' || *next == '\t'))
        next++;
    bool is_contains = begins(next, line.end, "contains");
    if (!is_contains && !begins(next, line.end, "end"))
        return false;
    next = after_blanks(next + strlen(is_contains ? "contains" : "end"), line.end);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (begins(next, line.end, kinds[i]))
            return true;
    return next == line.end;
}

/* Up to its END or CONTAINS. One in an interface block comes before the procedure's code. */
static struct function_text find_in_fortran(const struct search *search)
{
    const struct source_line *lines = search->lines->list.items;
    uint32_t first = search->function->line;
    int interfaces = 0;

    for (uint32_t number = first; number <= search->lines->list.count; number++) {
        struct source_line line = lines[number - 1];
        const char *word = after_blanks(line.start, line.end);
        const char *rest = after_blanks(word + (begins(word, line.end, "end") ? 3 : 0), line.end);

        if (begins(rest, line.end, "interface") && !memchr(rest, '=', (size_t)(line.end - rest)))
            interfaces += rest == word ? 1 : -1;
        else if (interfaces <= 0 && ends_procedure(line))
            return (struct function_text){lines[first - 1].start, line.end, number};
    }
    return (struct function_text){0};
}

struct function_text function_text_find(const struct profile *profile,
                                        const struct function *function,
                                        const struct source_lines *lines,
                                        const struct known_lines *known)
{
    struct search search = {function, lines, known};

    if (function->file == NONE || !function->line || function->line > lines->list.count ||
        source_line_is_left_out(lines->list.items[function->line - 1]))
        return (struct function_text){0};
    const char *path = profile->files.items[function->file].path;
    if (has_extension(path, " f for ftn fpp f77 f90 f95 f03 f08 f18 cuf "))
        return find_in_fortran(&search);
    if (has_extension(path, " s asm py pyx pxi adb ads pas pp ml hs nim jl cr y l "))
        return (struct function_text){0};
    return find_in_braces(&search);
}
