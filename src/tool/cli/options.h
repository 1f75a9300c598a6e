/* Parses a command line by its command's table, and reads the values. */
#ifndef SONDE_CLI_OPTIONS_H
#define SONDE_CLI_OPTIONS_H

#include "common/base/vec.h"
#include "tool/cli/command.h"

#include <stdint.h>

struct given_option {
    const struct command_option *option;
    const char *value;
};

struct invocation {
    const struct command *command;
    char **operands; /* ends with NULL */
    int operand_count;
    VEC(struct given_option) given;
};

/* Every command has it, without declaring it. */
extern const struct command_option help_option;

/* Declares `option`, a pointer to each of the command's options in turn, --help last. */
#define OPTION_EACH(option, command)                                                  \
    for (const struct command_option *option = option_after((command), NULL); option; \
         option = option_after((command), option))
const struct command_option *option_after(const struct command *command,
                                          const struct command_option *option);
/* The option that "--name", "--name=VALUE" or "-x" stands for, or NULL. */
const struct command_option *option_spelled(const struct command *command, const char *word);

/* Returns 0, or the status of a usage error that it has printed. Either way it is to be freed. */
int invocation_parse(struct invocation *invocation, const struct command *command, int argc,
                     char **argv);
void invocation_free(struct invocation *invocation);

/* The option's last value ("" if it takes none), or NULL if it was not given. */
const char *option_value(const struct invocation *invocation, const char *name);
/* Its value the `index`th time that it was given, or NULL. */
const char *option_value_at(const struct invocation *invocation, const char *name, int index);
/* The index of its value among its choices, or `absent`. */
int option_choice(const struct invocation *invocation, const char *name, int absent);

/* Leaves `number` alone if the option is absent. Prints a usage error and returns false if its
 * value is no whole number from `least` to `most`. */
bool option_number(const struct invocation *invocation, const char *name, uint64_t least,
                   uint64_t most, uint64_t *number);

/* Reads seconds such as "1.5", or a time with a unit such as "200ms", from `length` bytes. */
bool parse_duration(const char *text, size_t length, uint64_t *ns);

/* "a, b or c", for the caller to free. */
char *choices_in_words(const char *const *choices);

#endif
