#include "exact/debugger.h"

#include "common/base/syscall.h"
#include "exact/blocks.h"
#include "exact/engine.h"
#include "exact/signals.h"
#include "runtime/core/aside.h"
#include "runtime/core/clock.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/recording.h"

#include <fcntl.h>
#include <string.h>
#include <sys/single_threaded.h>

/* A debugger takes longer than the first to attach, and than the second to set a breakpoint. */
enum { UNTRACED_PAUSE_NS = 100000000, TRACED_PAUSE_NS = 500000, COST_DIVISOR = 10 };

/* Asking may start a task, which a debugger reports to its user. */
static const uint64_t DETACH_PAUSE_NS = 30000000000;

static _Atomic uint64_t next_check_ns;
static uint64_t next_question_ns;

struct status {
    long caller;
    char text[512];
};

/* Not kernel_file_read, since under an observer a thread need not have libc's thread pointer. */
static long read_status(void *data)
{
    struct status *status = data;
    long file = SYSCALL(openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? file : SYSCALL(read, file, status->text, sizeof status->text);

    if (file >= 0)
        SYSCALL(close, file);
    if (length > 0 && !engine.observer && SYSCALL(gettid) == status->caller)
        own_read_bytes += length;
    return length;
}

static bool is_traced(void)
{
    static const char key[] = "\nTracerPid:\t";
    struct status status = {.caller = SYSCALL(gettid)};
    const char *text = status.text;
    long length = recording.is_abandoned ? 0 : run_aside(read_status, &status);

    for (long at = 0; at + (long)sizeof key <= length; at++)
        if (strncmp(text + at, key, strlen(key)) == 0)
            return text[at + (long)strlen(key)] != '0';
    return false;
}

/* With no handler, it ends the program or is the kernel's own probe: both are right natively. */
bool debugger_is_trap_the_programs(void)
{
    return signals_is_handled(SIGTRAP) && !engine.is_traced && !is_traced();
}

bool debugger_is_check_due(uint64_t now_ns)
{
    return now_ns >= next_check_ns;
}

void debugger_check(bool is_interrupted)
{
    uint64_t start_ns = clock_now();

    if (start_ns < next_check_ns)
        return;
    if (start_ns >= next_question_ns) {
        engine.is_traced = is_traced();
        next_question_ns = engine.is_traced ? start_ns + DETACH_PAUSE_NS : 0;
    }
    if (!engine.is_traced) {
        next_check_ns = start_ns + UNTRACED_PAUSE_NS;
        return;
    }
    blocks_kill_changed(is_interrupted || !__libc_single_threaded);
    next_check_ns = start_ns + TRACED_PAUSE_NS + (clock_now() - start_ns) * COST_DIVISOR;
}
