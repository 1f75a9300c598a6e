/* What lasts from one command of `display text` to the next, and the commands themselves. */
#ifndef SONDE_GPROFNG_STATE_H
#define SONDE_GPROFNG_STATE_H

#include "tool/gprofng/loaded.h"

enum comparison { COMPARISON_OFF, COMPARISON_ON, COMPARISON_DELTA, COMPARISON_RATIO };
enum name_form { NAME_LONG, NAME_SHORT, NAME_MANGLED };

struct display {
    VEC(struct loaded) experiments; /* at least one */
    unsigned recorded;              /* the quantities that all of them have */
    struct metric_list metrics;
    struct shown_metric sort;
    bool is_reversed;
    size_t limit; /* 0 for none */
    enum comparison comparison;
    enum name_form name_form;
    bool names_objects;
    char delimiter; /* 0 for aligned text */
    FILE *out;
    char *out_path; /* NULL for a standard stream */
    unsigned script_depth;
    bool has_quit, has_failed;
    struct error error;
};

/* Prints a line on standard error, after all output so far. */
void display_say(const struct display *display, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Prints users' text safely, between two pieces of sonde's own. */
void display_field(const struct display *display, const char *before, const char *text,
                   const char *after);
/* Of all experiments, in the selected threads. */
uint64_t display_total(const struct display *display, enum quantity quantity);
/* Flags the functions called `name`, for each experiment; NULL for one that has none. Returns NULL
 * if none has any. */
bool **display_find_functions(struct display *display, const char *name);
void display_free_functions(const struct display *display, bool **found);

/* A command returns 0, or -1 with `error` set. `argument` is empty if it takes none. */
typedef int display_command(struct display *display, const char *argument);

#define COMMAND(name, arguments, function) display_command function;
#define UNSUPPORTED(name, arguments)
#define ALIAS(name, arguments, function)
#include "tool/gprofng/commands.def"
#undef COMMAND
#undef UNSUPPORTED
#undef ALIAS

/* Sets the default metrics and their order, silently. */
void settings_reset_metrics(struct display *display);

#endif
