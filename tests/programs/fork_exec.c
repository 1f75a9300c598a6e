/* Starts processes by fork, a second fork, vfork, posix_spawn, system and exec
 * with an empty environment, and finally replaces itself by exec.
 * A right profile shows 150 ms in each of the eight functions named in_*. */
#define _GNU_SOURCE
#include "burn.h"
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

NAMED void in_parent(void)
{
    BURN(150 * MS);
}
NAMED void in_fork(void)
{
    BURN(150 * MS);
}
NAMED void in_grandchild(void)
{
    BURN(150 * MS);
}
NAMED void in_vfork(void)
{
    BURN(150 * MS);
}
NAMED void in_spawn(void)
{
    BURN(150 * MS);
}
NAMED void in_system(void)
{
    BURN(150 * MS);
}
NAMED void in_empty_env(void)
{
    BURN(150 * MS);
}
NAMED void in_last_exec(void)
{
    BURN(150 * MS);
}

static int play(const char *role)
{
    static const struct {
        const char *role;
        void (*work)(void);
    } roles[] = {
        {"vfork", in_vfork},         {"spawn", in_spawn},         {"system", in_system},
        {"empty_env", in_empty_env}, {"last_exec", in_last_exec},
    };
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++) {
        if (strcmp(role, roles[i].role) == 0) {
            roles[i].work();
            return 0;
        }
    }
    return 2;
}

static void await(const char *what, pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    printf("%s: status %d\n", what, status);
}

int main(int argc, char **argv)
{
    static char self[PATH_MAX];
    pid_t child;

    if (argc > 1)
        return play(argv[1]);
    setvbuf(stdout, NULL, _IONBF, 0);
    CHECK(readlink("/proc/self/exe", self, sizeof self - 1) > 0);

    if ((child = fork()) == 0) {
        if ((child = fork()) == 0) {
            in_grandchild();
            _exit(0);
        }
        in_fork();
        await("grandchild", child);
        exit(0);
    }
    await("fork", child);

    if ((child = vfork()) == 0) {
        execl(self, self, "vfork", (char *)NULL);
        _exit(127);
    }
    await("vfork", child);

    CHECK(posix_spawn(&child, self, NULL, NULL, (char *[]){self, "spawn", NULL}, environ) == 0);
    await("spawn", child);

    CHECK(setenv("SELF", self, 1) == 0);
    printf("system: status %d\n", system("\"$SELF\" system"));

    if ((child = fork()) == 0) {
        execve(self, (char *[]){self, "empty_env", NULL}, (char *[]){NULL});
        _exit(127);
    }
    await("empty_env", child);

    in_parent();
    execl(self, self, "last_exec", (char *)NULL);
    return 127;
}
