/* All the subcommands. */
#ifndef SONDE_CLI_COMMANDS_H
#define SONDE_CLI_COMMANDS_H

#include "tool/cli/command.h"

#define HEADING(title)
#define COMMAND(name) extern const struct command command_##name;
#include "tool/cli/commands.def"
#undef COMMAND
#undef HEADING

/* Ends with NULL. */
extern const struct command *const commands[];

/* NULL if there is none. */
const struct command *command_named(const char *name);

#endif
