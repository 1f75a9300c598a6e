/* Describes commands from their tables: as --help, or in another layout such as a manual page. */
#ifndef SONDE_CLI_HELP_H
#define SONDE_CLI_HELP_H

#include "tool/cli/command.h"

#include <stdio.h>

/* How the parts of a description are written. */
struct help_layout {
    void (*usage)(FILE *out, const char *form, bool is_first);
    void (*heading)(FILE *out, const char *title);
    void (*summary)(FILE *out, const char *sentence);
    void (*paragraph)(FILE *out, const char *text);
    void (*term)(FILE *out, const struct term *term);
    void (*example)(FILE *out, const struct term *example);
};

void help_describe(const struct command *command, const struct help_layout *layout, FILE *out);

void help_print(const struct command *command, FILE *out);
void help_print_overview(FILE *out);

#endif
