#include "tool/rocprof/config.h"

#include "common/base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* As in `$ENABLE = ON`. */
struct variable {
    const char *name, *value;
};

struct reader {
    struct settings *settings;
    VEC(struct variable) variables;
};

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static size_t blank_length(const char *text)
{
    return *text == ' ' || *text == '\t' ? 1 : starts_with(text, NO_BREAK_SPACE) ? 2 : 0;
}

static char *skip_blanks(char *text)
{
    while (blank_length(text))
        text += blank_length(text);
    return text;
}

static bool is_only_comment(char *text)
{
    text = skip_blanks(text);
    return !*text || *text == '#';
}

/* Cuts the value out of the rest of its line. A comment after it needs a blank before its '#'. */
static char *cut_value(char *rest, struct error *error)
{
    char *value = skip_blanks(rest), *end = value;

    if (*value == '"' || *value == '\'') {
        end = strchr(value + 1, *value);
        if (!end || !is_only_comment(end + 1)) {
            error_set(error, "the quotes in %s do not enclose the whole value", value);
            return NULL;
        }
        value++;
    } else if (value == rest || *value != '#') {
        while (*end && !(blank_length(end) && is_only_comment(end)))
            end++;
    }
    *end = '\0';
    return value;
}

static const char *resolve(const struct reader *reader, const char *value, struct error *error)
{
    if (*value != '$')
        return value;
    if (starts_with(value, "$env:") && getenv(value + strlen("$env:")))
        return getenv(value + strlen("$env:"));
    for (size_t i = reader->variables.count; i-- > 0;)
        if (strcmp(reader->variables.items[i].name, value) == 0)
            return reader->variables.items[i].value;
    error_set(error, "%s is not defined; for an environment variable in a path, use %%env{NAME}%%",
              value);
    return NULL;
}

static int read_line(struct reader *reader, char *line, struct error *error)
{
    struct arena *text = &reader->settings->text;

    /* Files that were joined have a mark in the middle. */
    line = skip_blanks(line + (starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    if (is_only_comment(line) || *line == ';')
        return 0;
    char *start = starts_with(line, "export ") ? skip_blanks(line + strlen("export ")) : line;
    size_t length = (*start == '$') + strspn(start + (*start == '$'), NAME_LETTERS);
    char *equals = skip_blanks(start + length);
    if (*equals != '=' || !(*start == '$' || starts_with(start, SETTING_PREFIX)))
        return error_set(error, "expected " SETTING_PREFIX "NAME = value, not '%.200s'", line);

    const char *name = arena_copy(text, start, length), *value = cut_value(equals + 1, error);
    if (!value || !(value = resolve(reader, value, error)))
        return -1;
    if (*name != '$')
        return settings_set_named(reader->settings, name, value, FROM_FILE, error);
    VEC_PUSH(&reader->variables, (struct variable){name, arena_string(text, value)});
    return 0;
}

/* A line ends with LF, CR LF or CR. */
static int read_lines(struct reader *reader, const char *path, char *text, struct error *error)
{
    for (unsigned number = 1; *text; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
        struct error cause;

        *end = '\0';
        if (read_line(reader, text, &cause))
            return error_set(error, "%s:%u: %s", path, number, cause.message);
        text = next;
    }
    return 0;
}

static int read_file(struct reader *reader, const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t room = 0;
    ssize_t size = file ? getdelim(&text, &room, '\0', file) : -1;
    int status = 0;

    if (!file || ferror(file))
        status = error_set(error, "cannot read the config file %s: %s", path, strerror(errno));
    else if (size > 0 && !text[size - 1])
        status = error_set(error, "%s is UTF-16 or no text at all; save it as UTF-8", path);
    else if (size > 0)
        status = read_lines(reader, path, text, error);
    if (file)
        fclose(file);
    free(text);
    return status;
}

int config_read(struct settings *settings, struct error *error)
{
    struct reader reader = {.settings = settings};
    const char *list = settings->of[SETTING_CONFIG_FILE].text, *home = getenv("HOME");
    const char **paths = settings_split(settings, list ? list : "", ":;");
    int status = 0;

    for (const char **path = paths; *path && status == 0; path++)
        status = read_file(&reader, *path, error);
    if (!list && home) {
        char *path = alloc_format("%s/.rocprof-sys.cfg", home);

        status = access(path, F_OK) == 0 ? read_file(&reader, path, error) : 0;
        free(path);
    }
    free(paths);
    VEC_FREE(&reader.variables);
    return status;
}
