#include "preload/handover.h"

#include "common/base/executable.h"
#include "common/base/syscall.h"
#include "common/stream/address.h"
#include "common/stream/environment.h"
#include "runtime/lifecycle/process.h"
#include "runtime/sampler/sampler.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* A larger environment is built in a mapping, which the child of a vfork leaves behind. */
enum { STACK_COPY_BYTES = 8192 };

/* After a change of user or root the loader would complain on the program's stderr. */
static bool can_reach_files(void)
{
    return faccessat(AT_FDCWD, recording.run->preload, R_OK, AT_EACCESS) == 0 &&
           raw_address_is_reachable(recording.address);
}

static enum raw_miss_cause obstacle_to(const char *path)
{
    switch (executable_kind_of(path)) {
    case EXECUTABLE_STATIC:
        return RAW_MISS_STATIC;
    case EXECUTABLE_SETUID:
        return RAW_MISS_SETUID;
    case EXECUTABLE_FOREIGN:
        return RAW_MISS_FOREIGN;
    default:
        return can_reach_files() ? 0 : RAW_MISS_NO_ACCESS;
    }
}

/* Not inlined, so that its buffer is off the stack when the program starts. */
__attribute__((noinline)) static bool should_inject(const struct handover *handover)
{
    char found[PATH_MAX];
    const char *path = handover->program;

    /* An environment that names a run file comes from another `sonde record`. */
    if (!recording.image || recording.is_abandoned || recording.run->finished || !path ||
        environment_find(handover->environment, RAW_ADDRESS_VARIABLE))
        return false;
    if (handover->is_searched) {
        if (!executable_find(path, environment_find(environ, "PATH"), found, sizeof found))
            return false;
        path = found;
    } else if (access(path, X_OK) != 0 && errno == ENOENT) {
        return !handover->replaces_caller; /* a spawn may change folder first */
    }
    enum raw_miss_cause cause = obstacle_to(path);
    if (cause)
        raw_run_note_miss(recording.run, cause, 0, path);
    /* A static program may start others that can be recorded. */
    return !cause || cause == RAW_MISS_STATIC;
}

static int start_program(const struct handover *handover, char *const environment[])
{
    if (!handover->replaces_caller)
        return handover->start(handover, environment);
    recording_settle(RAW_ENDED_BY_EXEC);
    sampler_before_exec();
    int result = handover->start(handover, environment);
    recording_settle(RAW_NOT_ENDED);
    return result;
}

int handover_run(const struct handover *handover)
{
    int saved_errno = errno;
    bool injects = should_inject(handover);

    errno = saved_errno;
    if (!injects)
        return start_program(handover, handover->environment);

    struct injection injection = {recording.run->preload, recording.address};
    size_t size = environment_injected_size(handover->environment, &injection);
    void *space = size <= STACK_COPY_BYTES ? alloca(size) : map_pages(size);
    if (!space)
        return start_program(handover, handover->environment);
    int result =
        start_program(handover, environment_inject(handover->environment, &injection, space));
    if (size > STACK_COPY_BYTES)
        SYSCALL(munmap, space, size);
    return result;
}
