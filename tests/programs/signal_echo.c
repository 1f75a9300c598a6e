/* Prints its process id, then the number of each signal that it gets, until it reads a byte or
 * the end of its input. With an argument it first makes a process group of its own. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void echo(int number)
{
    char line[] = {(char)('0' + number / 10), (char)('0' + number % 10), '\n'};

    if (write(STDOUT_FILENO, line, sizeof line) < 0)
        _exit(1);
}

int main(int argc, char **argv)
{
    const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGRTMIN + 1};
    struct sigaction action = {.sa_handler = echo};
    char byte;

    (void)argv;
    if (argc > 1)
        setpgid(0, 0);
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
    printf("%d\n", getpid());
    fflush(stdout);
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    return 0;
}
