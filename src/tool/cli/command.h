/* What a subcommand declares. Parsing, --help and usage errors all come from this one table. */
#ifndef SONDE_CLI_COMMAND_H
#define SONDE_CLI_COMMAND_H

#include "common/base/exit_status.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct command_option {
    const char *name;  /* without the dashes; NULL ends a list */
    char letter;       /* its short form, or 0 */
    const char *value; /* what --help calls its value, or NULL if it takes none */
    const char *help;  /* may hold newlines */
};

/* A parsed command line. */
struct invocation {
    const struct command *command;
    char **operands; /* ends with NULL */
    int operand_count;
    struct given_option *given;
    int given_count;
};

struct command {
    const char *name;
    const char *summary;  /* one line */
    const char *operands; /* for the usage line, such as "[FILE] FUNCTION" */
    const char *details;  /* the rest of --help, with examples */
    const struct command_option *options;
    bool wraps_program; /* options end at the first operand, and failures exit with 125 */
    bool parses_itself; /* all words are operands, and `options` is only for --help */
    int (*run)(const struct invocation *invocation);
};

/* Parses the arguments after the command's name, runs it and returns the exit status. */
int command_run(const struct command *command, int argc, char **argv);
void command_print_help(const struct command *command, FILE *out);

/* The option's last value ("" if it takes none), or NULL if it was not given. */
const char *option_value(const struct invocation *invocation, const char *name);
/* Its value the `index`th time that it was given, or NULL. */
const char *option_value_at(const struct invocation *invocation, const char *name, int index);

/* Leaves `number` alone if the option is absent. Prints a usage error and returns false if its
 * value is no whole number from `least` to `most`. */
bool option_number(const struct invocation *invocation, const char *name, uint64_t least,
                   uint64_t most, uint64_t *number);
/* The same for one of `choices`, which end with NULL; letter case does not matter. */
bool option_choice(const struct invocation *invocation, const char *name,
                   const char *const *choices, int *index);

/* Each prints "sonde: MESSAGE" on stderr as plain text and returns the status to exit with. */
int command_fail(const struct invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int command_usage_error(const struct invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
