#include "tool/launch/relay.h"

#include "common/base/decimal.h"
#include "tool/launch/sidekick.h"
#include "tool/launch/signals.h"
#include "tool/launch/witness/question.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Service managers and batch systems signal a job's processes one by one. */
enum { WITNESS_PATIENCE_MS = 50 };

static bool wake_if_stopped(pid_t witness)
{
    siginfo_t change = {0};

    return witness > 0 && waitid(P_PID, (id_t)witness, &change, WSTOPPED | WNOHANG) == 0 &&
           change.si_pid == witness && kill(witness, SIGCONT) == 0;
}

static bool witness_saw(const struct relay *relay, int number, int patience_ms)
{
    struct question question = {number, patience_ms};
    bool seen = false;

    /* SIGSTOP to the job and then SIGCONT to sonde alone leave it stopped. */
    if (wake_if_stopped(relay->witness)) {
        witness_saw(relay, SIGCONT, 0);
        if (number == SIGCONT)
            return false;
    }
    if (send(relay->line, &question, sizeof question, 0) == sizeof question)
        recv(relay->line, &seen, sizeof seen, 0);
    return seen;
}

void relay_start(struct relay *relay)
{
    int ends[2];

    *relay = (struct relay){.line = -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        relay->witness = sidekick_spawn("signal-witness", ends[1]);
        close(ends[1]);
        relay->line = ends[0];
        /* Once it answers, it no longer goes by sonde's name. */
        witness_saw(relay, SIGCHLD, 0);
    }
    sigpending(&relay->early);
}

static bool went_to_whole_job(const struct relay *relay, int number)
{
    if (!witness_saw(relay, number, WITNESS_PATIENCE_MS))
        return false;
    /* A quick repeat may have merged with the first in the witness, but not in sonde. */
    while (number < SIGRTMIN && signals_take(number, 0))
        witness_saw(relay, number, 0);
    return true;
}

static void pass_on(struct relay *relay, pid_t program, const siginfo_t *signal)
{
    int number = signal->si_signo;
    bool is_early = sigismember(&relay->early, number);

    sigdelset(&relay->early, number);
    if (went_to_whole_job(relay, number) && !is_early) {
        /* Bare, the program would lead this group, and so would not have left by making its own. */
        if (getpgrp() == getpid() && getpgid(program) == program)
            kill(-program, number);
    } else if (signal->si_pid == program && !signal_asks_to_end(number)) {
        return; /* a notice for its parent, such as "I am ready" */
    } else if (signal->si_code == SI_QUEUE) {
        sigqueue(program, number, signal->si_value);
    } else {
        kill(program, number);
    }
}

static void handle(struct relay *relay, pid_t program, const siginfo_t *signal)
{
    int number = signal->si_signo;

    if (number == SIGCHLD)
        return;
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
        relay->stop_asked = number;
    if (number == SIGCONT)
        relay->stop_asked = 0;
    pass_on(relay, program, signal);
}

/* The shell watches sonde, so sonde stops when the program has: it may tidy the terminal first. */
static void follow_stop(struct relay *relay)
{
    sigset_t pending;

    if (!relay->is_stopped || !relay->stop_asked)
        return;
    sigpending(&pending);
    if (!sigismember(&pending, SIGCONT))
        signals_suffer(relay->stop_asked);
    relay->stop_asked = 0;
}

/* Zeros where the kernel keeps no such account. */
static struct raw_io own_io(void)
{
    FILE *file = fopen("/proc/self/io", "re");
    struct raw_io io = {0};
    char line[64];

    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "rchar: ", strlen("rchar: ")) == 0)
            io.read_bytes = decimal_second(line);
        if (strncmp(line, "wchar: ", strlen("wchar: ")) == 0)
            io.written_bytes = decimal_second(line);
    }
    if (file)
        fclose(file);
    return io;
}

int relay_wait(struct relay *relay, pid_t program, struct rusage *usage, struct raw_io *io)
{
    for (;;) {
        siginfo_t signal;
        struct raw_io before = own_io();
        int status;

        if (wait4(program, &status, WNOHANG | WUNTRACED | WCONTINUED, usage) == program) {
            if (WIFEXITED(status) || WIFSIGNALED(status)) {
                /* Reaping adds the child's account to its parent's. */
                *io = own_io();
                io->read_bytes -= before.read_bytes;
                io->written_bytes -= before.written_bytes;
                return status;
            }
            relay->is_stopped = WIFSTOPPED(status);
        }
        follow_stop(relay);
        if (signals_await(&signal))
            handle(relay, program, &signal);
    }
}

void relay_end(struct relay *relay)
{
    if (relay->line >= 0)
        close(relay->line);
    sidekick_end(relay->witness);
}
