/* sonde env */
#include "common/base/alloc.h"
#include "tool/cli/messages.h"
#include "tool/cli/options.h"
#include "tool/cli/peers.h"
#include "tool/render/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum shell { SHELL_SH, SHELL_CSH };

/* A peer's folder for a variable is PREFIX/parent/sonde/PEER/child. */
static const struct variable {
    const char *name, *parent, *child;
} variables[] = {
    {"CPATH", "include", ""},       {"LIBRARY_PATH", "lib", ""},
    {"LD_LIBRARY_PATH", "lib", ""}, {"PKG_CONFIG_PATH", "lib", "/pkgconfig"},
    {"PATH", "lib", "/bin"},
};

/* NULL if the peer has none. */
static char *folder_of(const char *prefix, const struct variable *variable, const char *peer)
{
    char *path = alloc_format("%s/%s/sonde/%s%s", prefix, variable->parent, peer, variable->child);
    struct stat status;

    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return path;
    free(path);
    return NULL;
}

static bool is_chosen(const struct invocation *invocation, const char *peer)
{
    for (int i = 0; i < invocation->operand_count; i++)
        if (strcmp(invocation->operands[i], peer) == 0)
            return true;
    return !invocation->operand_count;
}

/* Frees `list`, which may be NULL, and returns it with `folder` at its front and nowhere else. */
static char *put_first(char *list, const char *folder)
{
    char *joined = alloc_string(folder);

    for (char *rest = list, *element; (element = strsep(&rest, ":"));) {
        if (strcmp(element, folder) == 0)
            continue;
        char *longer = alloc_format("%s:%s", joined, element);
        free(joined);
        joined = longer;
    }
    free(list);
    return joined;
}

/* NULL if no chosen peer adds to the variable. */
static char *new_value(const struct invocation *invocation, const struct peers *peers,
                       const struct variable *variable)
{
    const char *old = getenv(variable->name);
    char *value = NULL;

    for (size_t i = peers->names.count; i-- > 0;) {
        const char *peer = peers->names.items[i];
        char *folder =
            is_chosen(invocation, peer) ? folder_of(peers->prefix, variable, peer) : NULL;

        if (folder)
            value = put_first(!value && old && *old ? alloc_string(old) : value, folder);
        free(folder);
    }
    return value;
}

static void print_setting(enum shell shell, const char *name, const char *value)
{
    printf(shell == SHELL_CSH ? "setenv %s '" : "export %s='", name);
    for (; *value; value++) {
        if (*value == '\'')
            fputs("'\\'", stdout);
        else if (shell == SHELL_CSH && (*value == '!' || *value == '\n'))
            putchar('\\');
        putchar(*value);
    }
    puts("';"); /* csh's eval joins the lines */
}

static int check_peer(const struct invocation *invocation, const struct peers *peers,
                      const char *name)
{
    char *known = NULL;

    if (peers_have(peers, name))
        return 0;
    VEC_EACH(peer, &peers->names)
        words_append(&known, "%s%s", known ? ", " : "", *peer);
    int status = command_usage_error(invocation, "unknown tool '%s'; this sonde stands in for %s",
                                     name, known ? known : "none");
    free(known);
    return status;
}

static int print_settings(const struct invocation *invocation, const struct peers *peers)
{
    enum shell shell = (enum shell)option_choice(invocation, "shell", SHELL_SH);

    if (strpbrk(peers->prefix, ":;"))
        return command_fail(invocation,
                            "a search path cannot hold %s, as ':' and ';' would split it; move "
                            "sonde to another folder",
                            peers->prefix);
    for (int i = 0; i < invocation->operand_count; i++)
        if (check_peer(invocation, peers, invocation->operands[i]))
            return STATUS_USAGE;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        char *value = new_value(invocation, peers, &variables[i]);

        if (value)
            print_setting(shell, variables[i].name, value);
        free(value);
    }
    return 0;
}

static int run(const struct invocation *invocation)
{
    struct peers peers;
    struct error error;
    int status = peers_find(&peers, &error) ? command_fail(invocation, "%s", error.message)
                                            : print_settings(invocation, &peers);

    peers_free(&peers);
    return status;
}

static const char *const shells[] = {[SHELL_SH] = "sh", [SHELL_CSH] = "csh", NULL};
static const char *const shell_meanings[] = {
    [SHELL_SH] = "also for bash, ksh, zsh and fish", [SHELL_CSH] = "also for tcsh"};

static const struct command_option options[] = {
    {"shell", 0, "SHELL", "whose syntax to use", .usual = "sh", .choices = shells,
     .meanings = shell_meanings},
    {0},
};

static const struct term examples[] = {
    {"eval \"$(sonde env)\"", "stand in for every tool, in this shell"},
    {"eval \"$(sonde env gprofng)\"", "only for one"},
    {"eval \"`sonde env --shell csh`\"", "in csh"},
    {0},
};

const struct command command_env = {
    .name = "env",
    .summary = "print shell lines that put sonde in place of other tools",
    .operands = "[TOOL]...",
    .subject = SUBJECT_PEER,
    .details = "Puts sonde's headers, libraries, pkg-config files and commands for each TOOL, such "
               "as gptl, first in the present search paths. The default is every tool. Running it "
               "twice changes nothing more.",
    .options = options,
    .examples = examples,
    .run = run,
};
