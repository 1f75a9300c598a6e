/* Every way to start a program. The one started, `show`, prints all that it inherited. */
#include "awkward.h"

#include <spawn.h>

CASE(show)
{
    work();
    for (char **word = arguments + 1; *word; word++)
        puts(*word);
    for (char **entry = environ; *entry; entry++)
        puts(*entry);
    for (int file = 0; file < 100; file++)
        if (fcntl(file, F_GETFD) >= 0)
            printf("descriptor %d\n", file);
}

#define WORDS arguments[0], "show", "it's \"quoted\"", NULL
#define LIST ((char *[]){WORDS})

static char *own[] = {"A=b c", "LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=", "Z=", NULL};

#define EXEC_CASE(function, ...)           \
    CASE(by_##function)                    \
    {                                      \
        CHECK(function(__VA_ARGS__) == 0); \
    }

EXEC_CASE(execl, arguments[0], WORDS)
EXEC_CASE(execlp, arguments[0], WORDS)
EXEC_CASE(execle, arguments[0], WORDS, own)
EXEC_CASE(execv, arguments[0], LIST)
EXEC_CASE(execvp, arguments[0], LIST)
EXEC_CASE(execve, arguments[0], LIST, (char *[]){NULL})
EXEC_CASE(execvpe, arguments[0], LIST, own)
EXEC_CASE(execveat, AT_FDCWD, arguments[0], LIST, own, 0)
EXEC_CASE(fexecve, open(arguments[0], O_RDONLY | O_CLOEXEC), LIST, own)

CASE(by_posix_spawnp)
{
    pid_t child;

    CHECK(posix_spawnp(&child, "no such program", NULL, NULL, LIST, own) == ENOENT);
    CHECK(posix_spawnp(&child, arguments[0], NULL, NULL, LIST, own) == 0);
    await(child);
}

static const char *shell_command(void)
{
    CHECK(setenv("SELF", arguments[0], 1) == 0);
    return "\"$SELF\" show 'a  b' \"it's\" \\$0 \"$0\" $#; exit 3";
}

CASE(by_system)
{
    CHECK(system(NULL) && system(shell_command()) == W_EXITCODE(3, 0));
}

CASE(by_popen)
{
    FILE *output = popen(shell_command(), "r");

    for (int byte; (byte = getc(output)) != EOF;)
        putchar(byte);
    CHECK(pclose(output) == W_EXITCODE(3, 0));
}

CASE(failed_exec)
{
    CHECK(execv("/no/such/program", LIST) == -1 && errno == ENOENT);
    CHECK(execv("/", LIST) == -1 && errno == EACCES);
    show();
}
