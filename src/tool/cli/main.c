/* The sonde command: finds the subcommand and runs it. */
#include "common/base/nearest.h"
#include "common/base/plain.h"
#include "tool/cli/command.h"

#include <string.h>

#define COMMAND(name) extern const struct command command_##name;
#include "tool/cli/commands.def"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "tool/cli/commands.def"
#undef COMMAND
    NULL,
};

static void print_overview(FILE *out)
{
    fputs("Usage: sonde COMMAND [OPTIONS]\nSay where a program's time went.\n\nCommands:\n", out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nStart with 'sonde record -- ./program ARGUMENTS'.\n"
          "'sonde COMMAND --help' describes a command; 'sonde --version' gives the version.\n",
          out);
}

static int reject_command(const char *name)
{
    struct nearest nearest = {.typed = name};

    for (const struct command *const *command = commands; *command; command++)
        nearest_offer(&nearest, (*command)->name);
    fputs("sonde: unknown command '", stderr);
    plain_write(stderr, name);
    if (nearest.count)
        fprintf(stderr, "'; did you mean '%s'?\n", nearest.names[0]);
    else
        fputs("'; to profile a program, use 'sonde record -- PROGRAM'\n", stderr);
    fputs("Try 'sonde --help'.\n", stderr);
    return STATUS_USAGE;
}

static const struct command *find_command(const char *name)
{
    const struct command *const *command = commands;

    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static int print_help(const char *topic)
{
    if (!topic)
        print_overview(stdout);
    else if (find_command(topic))
        command_print_help(find_command(topic), stdout);
    else
        return reject_command(topic);
    return 0;
}

int main(int argc, char **argv)
{
    /* `sonde env` offers links to sonde under the names of other tools' commands. */
    const struct command *linked = argc > 0 ? find_command(basename(argv[0])) : NULL;

    if (linked && linked->parses_itself)
        return command_run(linked, argc - 1, argv + 1);
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        return print_help(argv[2]);
    if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0) {
        puts("sonde " SONDE_VERSION);
        return 0;
    }
    const struct command *command = find_command(name);
    return command ? command_run(command, argc - 2, argv + 2) : reject_command(name);
}
