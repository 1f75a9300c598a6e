#include "tool/diff/runner.h"

#include "common/base/alloc.h"
#include "tool/launch/clock.h"
#include "tool/launch/program.h"
#include "tool/launch/record.h"
#include "tool/launch/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <paths.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROFILE_HZ = 4000, SHOWN_ERROR_BYTES = 1000, ONE_THREAD_PERCENT = 95 };

#define BLANKS " \t"
#define SHELL_OPERATORS ";&|()`\n"
#define SHELL_CHARACTERS SHELL_OPERATORS "<>$\\\"'*?[#~{"

static bool starts_with_program(const char *line)
{
    const char *start = line + strspn(line, BLANKS);
    char *word = alloc_format("%.*s", (int)strcspn(start, BLANKS), start);
    struct program program;
    struct error ignored;
    bool is_found = !strpbrk(word, "=" SHELL_CHARACTERS) &&
                    program_find(&program, (char *[]){word, NULL}, &ignored) == 0;

    free(word);
    return is_found;
}

static bool needs_shell(const char *line)
{
    return strpbrk(line, SHELL_CHARACTERS) || !starts_with_program(line);
}

/* A shell that has one program to run becomes it, so that its waits for a CPU can be read. */
static void split_line(struct runner *runner, enum side side, bool uses_shell)
{
    const char *line = runner->lines[side];
    bool can_exec = uses_shell && !strpbrk(line, SHELL_OPERATORS) && starts_with_program(line);
    char *copy = arena_format(&runner->text, "%s%s", can_exec ? "exec " : "", line), *rest;

    if (uses_shell) {
        VEC_PUSH(&runner->words[side], _PATH_BSHELL);
        VEC_PUSH(&runner->words[side], "-c");
        VEC_PUSH(&runner->words[side], copy);
    } else {
        for (char *word = strtok_r(copy, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest))
            VEC_PUSH(&runner->words[side], word);
    }
    VEC_PUSH(&runner->words[side], NULL);
}

int runner_open(struct runner *runner, const char *const lines[SIDES], struct secrets *secrets,
                struct error *error)
{
    /* Both pay for a shell, or neither does. */
    bool uses_shell = needs_shell(lines[SIDE_A]) || needs_shell(lines[SIDE_B]);

    record_plug_standard_descriptors();
    *runner = (struct runner){
        .lines = {lines[SIDE_A], lines[SIDE_B]},
        .secrets = secrets,
        .null = open("/dev/null", O_RDWR | O_CLOEXEC),
        .errors = memfd_create("stderr", MFD_CLOEXEC),
    };
    bool is_open = runner->null >= 0 && runner->errors >= 0;
    for (int i = 0; i <= STDERR_FILENO; i++) {
        runner->originals[i] = fcntl(i, F_DUPFD_CLOEXEC, 0);
        is_open &= runner->originals[i] >= 0;
    }
    int status = is_open ? 0 : error_set(error, "cannot open a file: %s", strerror(errno));
    for (enum side side = 0; side < SIDES; side++)
        split_line(runner, side, uses_shell);
    signals_hold();
    return status;
}

void runner_close(struct runner *runner)
{
    runner->is_interrupted |= signals_release();
    for (int i = 0; i <= STDERR_FILENO; i++)
        close(runner->originals[i]);
    close(runner->null);
    close(runner->errors);
    for (enum side side = 0; side < SIDES; side++)
        VEC_FREE(&runner->words[side]);
    arena_free(&runner->text);
}

static void hide_output(const struct runner *runner)
{
    if (ftruncate(runner->errors, 0) == 0)
        lseek(runner->errors, 0, SEEK_SET);
    for (int i = 0; i <= STDERR_FILENO; i++)
        dup2(i == STDERR_FILENO ? runner->errors : runner->null, i);
}

static int explain_ending(const struct runner *runner, enum side side, int wait_status,
                          struct error *error)
{
    char said[SHOWN_ERROR_BYTES + 1];
    off_t end = lseek(runner->errors, 0, SEEK_END);
    ssize_t size = pread(runner->errors, said, SHOWN_ERROR_BYTES,
                         end > SHOWN_ERROR_BYTES ? end - SHOWN_ERROR_BYTES : 0);
    bool exited = WIFEXITED(wait_status);

    while (size > 0 && said[size - 1] == '\n')
        size--;
    said[size > 0 ? size : 0] = '\0';
    return error_set(error, "command %c, '%.500s', %s %d%s%s", 'A' + side,
                     secrets_mask_line(runner->secrets, runner->lines[side]),
                     exited ? "exited with status" : "was ended by signal",
                     exited ? WEXITSTATUS(wait_status) : WTERMSIG(wait_status),
                     *said ? ". It said:\n" : "", secrets_mask_line(runner->secrets, said));
}

/* `start_status` is not 0 if it did not run, and `error` then says why. */
static int finish_run(struct runner *runner, enum side side, int start_status, int wait_status,
                      struct error *error)
{
    for (int i = 0; i <= STDERR_FILENO; i++)
        dup2(runner->originals[i], i);
    runner->is_interrupted |= signals_asked_to_end();
    if (runner->is_interrupted)
        return error_set(error, "interrupted");
    if (start_status)
        return -1;
    return wait_status ? explain_ending(runner, side, wait_status, error) : 0;
}

struct scheduling {
    uint64_t running_ns, queued_ns;
};

/* Of a process's first thread; zero where the kernel does not tell. */
static struct scheduling read_scheduling(pid_t pid)
{
    char *path = alloc_format("/proc/%d/schedstat", pid);
    FILE *file = fopen(path, "re");
    struct scheduling times = {0};

    if (file && fscanf(file, "%" SCNu64 " %" SCNu64, &times.running_ns, &times.queued_ns) != 2)
        times = (struct scheduling){0};
    if (file)
        fclose(file);
    free(path);
    return times;
}

/* Leaves the process unreaped, so that its times can still be read. */
static void await_end(pid_t pid)
{
    siginfo_t end = {0}, signal;

    while (waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && !end.si_pid) {
        if (!signals_await(&signal))
            continue;
        if (signal_asks_to_end(signal.si_signo))
            kill(pid, signal.si_signo);
        else if (signal.si_signo == SIGTSTP)
            signals_suffer(SIGTSTP);
    }
}

static int time_program(pid_t pid, uint64_t start_ns, struct timing *timing)
{
    uint64_t own_queued_ns = read_scheduling(getpid()).queued_ns;
    struct rusage usage = {0};
    int wait_status = 0;

    await_end(pid);
    timing->wall_ns = clock_now_ns(CLOCK_MONOTONIC) - start_ns;
    struct scheduling first = read_scheduling(pid);
    /* sonde too must wait for a CPU before it can stop the clock. */
    uint64_t queued_ns = first.queued_ns + read_scheduling(getpid()).queued_ns - own_queued_ns;

    wait4(pid, &wait_status, 0, &usage);
    timing->cpu_ns = (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
                     (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
    timing->unqueued_ns = timing->wall_ns > queued_ns + first.running_ns
                              ? timing->wall_ns - queued_ns
                              : first.running_ns;
    timing->is_one_thread =
        first.running_ns && 100 * first.running_ns >= ONE_THREAD_PERCENT * timing->cpu_ns;
    return wait_status;
}

int runner_time(struct runner *runner, enum side side, struct timing *timing, struct error *error)
{
    struct program program;

    *timing = (struct timing){0};
    if (program_find(&program, runner->words[side].items, error))
        return -1;
    hide_output(runner);
    uint64_t start_ns = clock_now_ns(CLOCK_MONOTONIC);
    int status = program_start(&program, environ, error);
    int wait_status = status ? 0 : time_program(program.pid, start_ns, timing);
    return finish_run(runner, side, status, wait_status, error);
}

int runner_record(struct runner *runner, enum side side, bool counts_exactly,
                  struct profile *profile, struct error *error)
{
    /* Never written, but it must be writable, which the working folder need not be. */
    char *output = alloc_format("%s/compare-%d.sonde", raw_folder_place(), getpid());
    struct record_options options = {
        .command = runner->words[side].items,
        .output = output,
        .hz = counts_exactly ? 0 : PROFILE_HZ,
        .counts_exactly = counts_exactly,
        .save = {.omit_source = true, .in_memory = true, .quiet = true},
    };
    struct recording recording;

    hide_output(runner);
    int status = record_run(&options, &recording, error);
    signals_hold();
    runner->is_interrupted |= recording.interrupted;
    *profile = recording.profile;
    recording.profile = (struct profile){0};
    status = finish_run(runner, side, status, recording.wait_status, error);
    recording_free(&recording);
    free(output);
    return status;
}
