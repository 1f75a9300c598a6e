/* A stream that a person reads: its width, its colours, and users' text fitted to it. */
#ifndef SONDE_RENDER_TERMINAL_H
#define SONDE_RENDER_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum colour { COLOUR_NONE, COLOUR_STRONG, COLOUR_FAINT, COLOUR_HOT, COLOUR_WARM, COLOUR_COMMAND };

enum { TERMINAL_USUAL_WIDTH = 80, TERMINAL_LABEL_WIDTH = 9 };

struct terminal {
    FILE *out;
    bool has_colour; /* only on a terminal, and not under NO_COLOR or TERM=dumb */
    size_t width;    /* 0 in a file or pipe, where nothing is cut */
};

struct terminal terminal_open(FILE *out);
/* Sets the colour of what follows, until it is set to COLOUR_NONE. */
void terminal_colour(const struct terminal *terminal, enum colour colour);
/* How a share of the time stands out, if at all. */
enum colour colour_of_percent(double percent);

/* Prints sonde's own text, in a colour. */
void terminal_print(const struct terminal *terminal, enum colour colour, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints a label, which may be empty, and leaves the cursor in column TERMINAL_LABEL_WIDTH. */
void terminal_label(const struct terminal *terminal, const char *label, enum colour colour);
/* Prints a label and, beside it, any text as plain text, broken into lines at its spaces. */
void terminal_field(const struct terminal *terminal, const char *label, enum colour colour,
                    const char *text);

#endif
