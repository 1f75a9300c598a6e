#include "tool/cli/commands.h"

#include <string.h>

const struct command *const commands[] = {
#define HEADING(title)
#define COMMAND(name) &command_##name,
#include "tool/cli/commands.def"
    NULL,
};

const struct command *command_named(const char *name)
{
    const struct command *const *command = commands;

    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
