/* sonde env. A peer is a subfolder of lib/sonde or include/sonde, so a new one needs no change. */
#include "common/base/alloc.h"
#include "tool/cli/command.h"
#include "tool/launch/installation.h"

#include <dirent.h>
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

    if (*peer && *peer != '.' && !strchr(peer, '/') && stat(path, &status) == 0 &&
        S_ISDIR(status.st_mode))
        return path;
    free(path);
    return NULL;
}

static bool is_peer(const char *prefix, const char *name)
{
    bool is_found = false;

    for (size_t i = 0; i < COUNT_OF(variables) && !is_found; i++) {
        char *folder = folder_of(prefix, &variables[i], name);

        is_found = folder != NULL;
        free(folder);
    }
    return is_found;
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
static char *new_value(const struct invocation *invocation, const char *prefix,
                       const struct variable *variable)
{
    char *parent = alloc_format("%s/%s/sonde", prefix, variable->parent), *value = NULL;
    const char *old = getenv(variable->name);
    struct dirent **entries = NULL;

    for (int i = scandir(parent, &entries, NULL, alphasort); i-- > 0;) {
        const char *peer = entries[i]->d_name;
        char *folder = is_chosen(invocation, peer) ? folder_of(prefix, variable, peer) : NULL;

        if (folder)
            value = put_first(!value && old && *old ? alloc_string(old) : value, folder);
        free(folder);
        free(entries[i]);
    }
    free(entries);
    free(parent);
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

static int run(const struct invocation *invocation)
{
    static const char *const shells[] = {[SHELL_SH] = "sh", [SHELL_CSH] = "csh", NULL};
    struct installation installation;
    struct error error;
    int shell = SHELL_SH;

    if (!option_choice(invocation, "shell", shells, &shell))
        return STATUS_USAGE;
    if (installation_find(&installation, &error))
        return command_fail(invocation, "%s", error.message);
    char *prefix = installation.lib;
    prefix[strlen(prefix) - strlen("/lib")] = '\0';

    if (strpbrk(prefix, ":;"))
        return command_fail(invocation,
                            "a search path cannot hold %s, as ':' and ';' would split it; move "
                            "sonde to another folder",
                            prefix);
    for (int i = 0; i < invocation->operand_count; i++)
        if (!is_peer(prefix, invocation->operands[i]))
            return command_usage_error(invocation, "'%s' is no folder of %s/lib/sonde",
                                       invocation->operands[i], prefix);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        char *value = new_value(invocation, prefix, &variables[i]);

        if (value)
            print_setting(shell, variables[i].name, value);
        free(value);
    }
    return 0;
}

static const struct command_option options[] = {
    {"shell", 0, "SHELL", "sh (the default; also for bash, ksh and zsh) or csh"},
    {0},
};

const struct command command_env = {
    .name = "env",
    .summary = "print shell lines that put sonde in place of other tools",
    .operands = "[TOOL]...",
    .details = "Puts sonde's headers, libraries, pkg-config files and commands for each TOOL,\n"
               "such as gptl, first in the present search paths. The default is every tool.\n"
               "Running it twice changes nothing more.\n"
               "\n"
               "  eval \"$(sonde env)\"\n"
               "  eval \"`sonde env --shell csh`\"\n",
    .options = options,
    .run = run,
};
