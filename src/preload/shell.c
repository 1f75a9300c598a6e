/* system and popen start their shell with `environ`. If the process has one thread, that has
 * sonde's variables for the call. Otherwise other threads may be reading it, so the command is
 * wrapped in one that starts a second shell with them. */
#include "common/base/syscall.h"
#include "preload/handover.h"
#include "preload/timed.h"

#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <unistd.h>

NEXT(system);
NEXT(popen);

enum { ARGUMENT_MOST = 128 * 1024 }; /* Linux's limit for one argument */

struct shell_call {
    const char *command;
    const char *mode; /* NULL for system */
    FILE **stream;
};

/* Each returns the new end of the text, or NULL once it is too long. */
static char *put(char *at, const char *limit, const char *text)
{
    return at && strlen(text) < (size_t)(limit - at) ? stpcpy(at, text) : NULL;
}

static char *put_quoted(char *at, const char *limit, const char *text)
{
    for (at = put(at, limit, "'"); *text; text++)
        at = put(at, limit, *text == '\'' ? "'\\''" : (char[]){*text, '\0'});
    return put(at, limit, "' ");
}

static bool wrap_command(char *text, const char *command, char *const own[], char *const wanted[])
{
    const char *limit = text + ARGUMENT_MOST;
    char *at = put(text, limit, "export ");
    bool is_past_own = !own;

    for (size_t i = 0; wanted[i]; i++) {
        is_past_own = is_past_own || !own[i];
        if (is_past_own || wanted[i] != own[i])
            at = put_quoted(at, limit, wanted[i]);
    }
    at = put_quoted(put(at, limit, "; exec " _PATH_BSHELL " -c "), limit, command);
    return put(at, limit, "sh");
}

static int call_libc(const struct shell_call *call, const char *command)
{
    if (!call->mode)
        return REAL(system)(command);
    *call->stream = REAL(popen)(command, call->mode);
    return 0;
}

static int start_one_shell(const struct handover *handover, char *const environment[])
{
    const struct shell_call *call = handover->details;

    environ = (char **)environment;
    int status = call_libc(call, call->command);
    environ = (char **)handover->environment;
    return status;
}

static int start_two_shells(const struct handover *handover, char *const environment[])
{
    const struct shell_call *call = handover->details;
    char *text = environment != handover->environment ? map_pages(ARGUMENT_MOST) : NULL;
    bool is_wrapped = text && wrap_command(text, call->command, handover->environment, environment);
    int status = call_libc(call, is_wrapped ? text : call->command);

    if (text)
        SYSCALL(munmap, text, ARGUMENT_MOST);
    return status;
}

static int run_shell(const struct shell_call *call)
{
    bool is_alone = __libc_single_threaded;

    return handover_run(&(struct handover){.program = _PATH_BSHELL,
                                           .environment = environ,
                                           .start = is_alone ? start_one_shell : start_two_shells,
                                           .details = call,
                                           .lends_environment = is_alone});
}

INTERPOSED int system(const char *command)
{
    struct shell_call call = {command, NULL, NULL};

    TIMED("system", WAIT_CHILD, 0, command ? run_shell(&call) : REAL(system)(NULL), 0);
    return result;
}

INTERPOSED FILE *popen(const char *command, const char *mode)
{
    FILE *stream = NULL;

    run_shell(&(struct shell_call){command, mode, &stream});
    return stream;
}
