/* What a subcommand declares. Its parser, --help, manual page and completion all come from this
 * one table. Prose in it is not wrapped; a newline starts a paragraph. */
#ifndef SONDE_CLI_COMMAND_H
#define SONDE_CLI_COMMAND_H

#include "common/base/exit_status.h"

#include <stdbool.h>

/* What a value or an operand names, for completion. */
enum subject {
    SUBJECT_OTHER,
    SUBJECT_FILE,
    SUBJECT_FOLDER,
    SUBJECT_RESULT,
    SUBJECT_FUNCTION,
    SUBJECT_RESULT_THEN_FUNCTION,
    SUBJECT_EVENTS,
    SUBJECT_PEER,
    SUBJECT_PROGRAM,
    SUBJECT_GPROFNG,
};

struct command_option {
    const char *name;  /* without the dashes; NULL ends a list */
    char letter;       /* its short form, or 0 */
    const char *value; /* what help calls its value, or NULL if it takes none */
    const char *help;
    const char *usual;           /* its default, in words; or NULL */
    const char *const *choices;  /* the only values, ending with NULL; or NULL for any */
    const char *const *meanings; /* one for each choice, or NULL if their names say enough */
    enum subject subject;
};

/* A row of a list in help. A NULL `text` ends the list. */
struct term {
    const char *text, *meaning;
};

struct invocation;

struct command {
    const char *name;
    const char *summary;  /* fits a line of the overview */
    const char *operands; /* for the usage, such as "[FILE] FUNCTION"; a line for each form */
    enum subject subject; /* of the operands */
    const char *details;
    const struct command_option *options;
    const char *terms_title;
    const struct term *terms;
    const struct term *examples;
    bool wraps_program; /* options end at the first operand, and failures exit with 125 */
    bool parses_itself; /* all words are operands, and `options` only describes them */
    int (*run)(const struct invocation *invocation);
};

/* Parses the arguments after the command's name, runs it and returns the exit status. */
int command_run(const struct command *command, int argc, char **argv);

#endif
