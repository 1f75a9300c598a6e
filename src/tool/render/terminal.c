#include "tool/render/terminal.h"

#include "common/base/plain.h"
#include "tool/render/fit.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LEAST_ROOM = 20, HOT_PERCENT = 20, WARM_PERCENT = 5 };

struct terminal terminal_open(FILE *out)
{
    const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    struct winsize size;

    if (!isatty(fileno(out)))
        return (struct terminal){.out = out};
    bool has_size = ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col;
    return (struct terminal){
        .out = out,
        .has_colour = !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0),
        .width = has_size ? size.ws_col : TERMINAL_USUAL_WIDTH,
    };
}

void terminal_colour(const struct terminal *terminal, enum colour colour)
{
    static const char *const codes[] = {
        [COLOUR_NONE] = "0",   [COLOUR_STRONG] = "1", [COLOUR_FAINT] = "2",
        [COLOUR_HOT] = "1;31", [COLOUR_WARM] = "33",  [COLOUR_COMMAND] = "36",
    };

    if (terminal->has_colour)
        fprintf(terminal->out, "\033[%sm", codes[colour]);
}

enum colour colour_of_percent(double percent)
{
    if (percent >= HOT_PERCENT)
        return COLOUR_HOT;
    return percent >= WARM_PERCENT ? COLOUR_WARM : COLOUR_NONE;
}

void terminal_print(const struct terminal *terminal, enum colour colour, const char *format, ...)
{
    va_list arguments;

    if (colour != COLOUR_NONE)
        terminal_colour(terminal, colour);
    va_start(arguments, format);
    vfprintf(terminal->out, format, arguments);
    va_end(arguments);
    if (colour != COLOUR_NONE)
        terminal_colour(terminal, COLOUR_NONE);
}

void terminal_label(const struct terminal *terminal, const char *label, enum colour colour)
{
    terminal_print(terminal, *label ? colour : COLOUR_NONE, "%-*s", TERMINAL_LABEL_WIDTH, label);
}

void terminal_field(const struct terminal *terminal, const char *label, enum colour colour,
                    const char *text)
{
    size_t indent = TERMINAL_LABEL_WIDTH;
    size_t width = terminal->width ? terminal->width : TERMINAL_USUAL_WIDTH;
    size_t room = width > indent + LEAST_ROOM ? width - indent : LEAST_ROOM;
    char *plain = plain_copy(text, strlen(text));

    terminal_label(terminal, label, colour);
    for (const char *line = plain;;) {
        size_t length = fit_prefix(line, room);
        const char *space = line[length] ? memrchr(line, ' ', length + 1) : NULL;

        if (space && space > line)
            length = (size_t)(space - line);
        fprintf(terminal->out, "%.*s\n", (int)length, line);
        line += length + strspn(line + length, " ");
        if (!*line)
            break;
        terminal_label(terminal, "", COLOUR_NONE);
    }
    free(plain);
}
