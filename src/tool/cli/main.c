/* The sonde command: finds the subcommand and runs it. */
#include "common/base/alloc.h"
#include "common/base/nearest.h"
#include "tool/cli/commands.h"
#include "tool/cli/complete.h"
#include "tool/cli/help.h"
#include "tool/cli/messages.h"
#include "tool/doctor/probe.h"

#include <fnmatch.h>
#include <string.h>

/* NULL if nothing is near. */
static const char *guess_command(const char *typed)
{
    /* What other profilers call them. */
    static const struct term synonyms[] = {
        {"run", "record"},  {"profile", "record"}, {"collect", "record"}, {"stat", "count"},
        {"show", "report"}, {"view", "report"},    {"list", "events"},
    };
    struct nearest nearest = {.typed = typed};

    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (strcmp(typed, synonyms[i].text) == 0)
            return synonyms[i].meaning;
    for (const struct command *const *command = commands; *command; command++)
        nearest_offer(&nearest, (*command)->name);
    nearest_offer(&nearest, "--help");
    nearest_offer(&nearest, "--version");
    return nearest.count ? nearest.names[0] : NULL;
}

static int reject_command(const char *name)
{
    const char *guess = guess_command(name), *kind = *name == '-' ? "option" : "command";

    if (guess)
        return command_usage_error(NULL, "unknown %s '%s'; did you mean '%s'?", kind, name, guess);
    return command_usage_error(NULL, "unknown %s '%s'; %s", kind, name,
                               *name == '-' ? "options come after the command's name"
                               : fnmatch("*.sonde", name, 0) == 0
                                   ? "to read a result, use 'sonde report FILE'"
                                   : "to profile a program, use 'sonde record -- PROGRAM'");
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int print_help(const char *topic)
{
    if (!topic || asks_for_help(topic))
        help_print_overview(stdout);
    else if (command_named(topic))
        help_print(command_named(topic), stdout);
    else
        return reject_command(topic);
    return 0;
}

/* For a first word that is no command's name. Those with underscores are for sonde's own use. */
static int run_other(char **words)
{
    if (asks_for_help(words[0]))
        return print_help(words[1]);
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0)
        puts("sonde " SONDE_VERSION);
    else if (strcmp(words[0], "__complete") == 0)
        complete_words(words + 1);
    else if (strcmp(words[0], SELF_TEST_WORD) == 0)
        self_test_spin();
    else
        return reject_command(words[0]);
    return 0;
}

int main(int argc, char **argv)
{
    /* `sonde env` offers links to sonde under the names of other tools' commands. */
    const struct command *linked = argc > 0 ? command_named(basename(argv[0])) : NULL;

    if (linked && linked->parses_itself)
        return command_run(linked, argc - 1, argv + 1);
    if (argc < 2) {
        help_print_overview(stderr);
        return STATUS_USAGE;
    }
    const struct command *command = command_named(argv[1]);
    if (command)
        return command_run(command, argc - 2, argv + 2);
    int status = run_other(argv + 1);
    return command_finish_output() ? status : STATUS_FAILED;
}
